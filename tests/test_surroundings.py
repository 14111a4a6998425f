"""Limits and passing failures: the answer is right or comes with a message, and only a sound index is kept."""
import json
import os
import resource
import struct

import ctf_builder
from uftrace_builder import Recording
from uftrace_support import UftraceTest


def limit(kind, most):
    return lambda: resource.setrlimit(kind, (most, most))


def recursion(depth, descents=1):
    recording = Recording("dive")
    recording.max_stack = 65535
    for _ in range(descents):
        for step in (recording.enter, recording.leave):
            for _ in range(depth):
                step("dive")
    return recording


class Descriptors(UftraceTest):
    def setUp(self):
        super().setUp()
        recording = Recording("work")
        for tid in range(100, 400):
            recording.call("work", tid=tid)
        self.trace = self.build(recording)

    def test_those_that_the_parent_left_open_cost_no_thread(self):
        spare = [os.open(os.devnull, os.O_RDONLY) for _ in range(100)]
        try:
            done = self.run_program("report", "--format", "json", self.trace, pass_fds=spare,
                                    preexec_fn=limit(resource.RLIMIT_NOFILE, 256))
        finally:
            for descriptor in spare:
                os.close(descriptor)
        self.assertEqual(json.loads(done.stdout)["calls"], 300)

    def test_a_read_that_was_refused_is_not_kept_as_damage(self):
        (self.trace / "250.dat").chmod(0)
        self.give_up_root()
        self.assertIn("the index was not kept, because a file could not be read",
                      self.errors("index", self.trace, status=1))
        self.assertEqual(self.objects("report", self.trace, status=3)[0]["calls"], 299)
        self.assertEqual(list(self.cache.rglob("*.index")), [])


class Depth(UftraceTest):
    def test_the_deepest_call_is_timed(self):
        done = self.run_program("report", "--format", "json", self.build(recursion(65534)))
        row = json.loads(done.stdout)
        self.assertEqual((row["calls"], row["min_ns"], done.stderr), (65534, 1000, b""))

    def test_a_deeper_one_gets_a_warning_and_no_time(self):
        trace = self.build(recursion(65535))
        for _ in ("first pass", "from the index"):
            done = self.run_program("report", "--format", "json", trace)
            row = json.loads(done.stdout)
            self.assertEqual((row["calls"], row["min_ns"]), (65535, 3000))
            self.assertIn(b"deeper than the limit of 65534", done.stderr)

    def test_durations_of_calls_that_leave_their_slice(self):
        """The call at depth d lasts 2 * (9000 - d) - 1 microseconds."""
        trace = self.build(recursion(9000, 3))
        for microseconds, calls in ((1, 8999), (9000, 4500), (17997, 1)):
            self.assertEqual(self.output("dump", "--count", "--where", f"duration > {microseconds}us", trace),
                             f"{calls * 2 * 3}\n")
            self.assertEqual(self.output("dump", "--count", "--time-filter", f"{microseconds + 1}us", trace),
                             f"{calls * 2 * 3}\n")


class Tasks(UftraceTest):
    def test_calls_of_tasks_past_the_limit_do_not_pair_with_each_other(self):
        """Each thread's call lasts 3 ns, and overlaps that of its neighbour."""
        trace = ctf_builder.Trace(self.scratch / "trace", {"job_begin": "", "job_end": "", "start": ""},
                                  context="s32 vtid;")
        first = 2**20 - 200
        starts = [(0, "start", struct.pack("<i", tid)) for tid in range(1, first)]
        steps = [(name, tid + other) for tid in range(first, first + 400, 2) for name in ("job_begin", "job_end")
                 for other in (0, 1)]
        events = [(at + at // 2, name, struct.pack("<i", tid)) for at, (name, tid) in enumerate(steps)]
        trace.write("s", trace.packet(starts + events))
        done = self.run_program("report", "--format", "json", trace.folder)
        row = next(row for row in map(json.loads, done.stdout.splitlines()) if row["name"] == "job")
        self.assertEqual((row["min_ns"], row["max_ns"]), (3, 3))
        self.assertEqual(row["calls"], 200)
        self.assertIn(b"more tasks than the limit of 1048576", done.stderr)
