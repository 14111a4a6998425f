"""What one more task, thread, process or name costs, in memory and in bytes of index."""
import json
import os
import random
import re
import struct
import subprocess
import sys
from pathlib import Path

import ctf_builder
from support import PROGRAM
from terminal import ScreenTest
from uftrace_builder import START, Recording
from uftrace_support import UftraceTest

IS_SANITIZED = re.search(b"__[at]san_init", PROGRAM.read_bytes())
# A child's peak starts at its parent's size, so a small process stands between. One CPU makes it repeatable.
MEASURE = """
import os, sys
os.sched_setaffinity(0, {int(sys.argv[1])})
_, status, usage = os.wait4(os.posix_spawn(sys.argv[2], sys.argv[2:], os.environ), 0)
print(status, usage.ru_maxrss * 1024)
"""


class Memory(UftraceTest, ScreenTest):
    def setUp(self):
        if IS_SANITIZED:
            self.skipTest("a sanitizer keeps what is freed")
        super().setUp()

    def peak(self, *arguments):
        cpu = random.choice(sorted(os.sched_getaffinity(0)))
        output = subprocess.check_output([sys.executable, "-S", "-c", MEASURE, str(cpu), PROGRAM, *arguments],
                                         env=self.env)
        status, peak = map(int, output.split()[-2:])
        self.assertEqual(status, 0)
        return peak

    def assert_bytes_each(self, write, small, large, most):
        """Of building the index, and of a scan."""
        traces = [write(self.scratch / str(size), size) for size in (small, large)]
        for command in (["index"], ["dump", "--count", "--where", "duration > 1ns"]):
            low, high = (self.peak(*command, trace) for trace in traces)
            self.assertLess((high - low) / (large - small), most, command)

    def test_tasks_that_have_ended(self):
        self.assert_bytes_each(write_jobs, 80_000, 200_000, 350)

    def test_tasks_in_the_browser(self):
        def peak(size):
            terminal = self.browse(write_jobs(self.scratch / str(size), size))
            for pane in "3421":
                terminal.press(pane)
                terminal.wait_for(f"[{pane} ")
                terminal.wait_until(terminal.activity, "the work to end")
            return 1024 * int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{terminal.pid()}/status").read_text())[1])

        self.assertLess((peak(300_000) - peak(100_000)) / 200_000, 350)

    def test_threads_that_have_ended(self):
        def write(folder, size):
            recording = Recording("serve")
            for tid in range(100, 100 + size):
                for _ in range(20):
                    recording.call("serve", tid=tid)
            return recording.write(folder)

        self.assert_bytes_each(write, 5000, 10_000, 1500)

    def test_more_cores_do_not_each_hold_every_thread(self):
        threads, calls = 5000, 100
        recording = Recording("serve")
        recording.call("serve")
        words = struct.unpack("<4Q", recording.records[100])[1::2]
        for tid in range(threads):
            recording.records[100 + tid] = struct.pack(f"<{4 * calls}Q", *(
                number for at in range(2 * calls) for number in (START + at * threads + tid, words[at % 2])))
        trace = recording.write(self.scratch / "trace")
        self.output("index", trace)
        scan = ("dump", "--count", "--where", "duration > 1ns", trace)
        alone = self.peak(*scan)
        self.env |= self.preloading("many_cores")
        self.assertLess(self.peak(*scan), 3 * alone)

    def test_names(self):
        def write(folder, size):
            recording = Recording(*(f"function{number}" for number in range(size)))
            for name in recording.offsets:
                recording.call(name)
            return recording.write(folder)

        self.assert_bytes_each(write, 70_000, 140_000, 500)

    def test_processes_with_a_trace_each(self):
        self.assert_bytes_each(write_processes, 1100, 2200, 20_000)


def write_jobs(folder, count, calls=1):
    """Each task lives for so many calls."""
    trace = ctf_builder.Trace(folder, {"job_begin": "", "job_end": ""}, context="s32 vtid;")
    trace.write("s", trace.packet((10 * (tid * calls + call) + 3 * end, name, struct.pack("<i", tid))
                                  for tid in range(1, count) for call in range(calls) for end, name in enumerate(trace.ids)))
    return folder


def write_processes(folder, count, fields=""):
    for pid in range(1, count + 1):
        trace = ctf_builder.Trace(folder / str(pid), {"job_begin": fields, "job_end": ""}, env=f"vpid = {pid};")
        metadata = trace.folder / "metadata"
        metadata.write_text(metadata.read_text().replace("00000000-", f"{pid:08x}-"))
        trace.write("s", trace.packet([(10 * pid, "job_begin", bytes(fields.count(";"))), (10 * pid + 3, "job_end", b"")]))
    return folder


class Limits(UftraceTest):
    def test_each_process_may_have_fields_of_its_own(self):
        trace = write_processes(self.scratch / "trace", 600, "".join(f"u8 f{number};" for number in range(700)))
        row = json.loads(self.output("report", "--format", "json", trace))
        self.assertEqual((row["calls"], row["total_ns"]), (600, 1800))


class IndexSize(UftraceTest):
    def index_bytes(self, trace):
        self.output("index", trace)
        size = sum(path.stat().st_size for path in self.scratch.rglob("*.index"))
        self.assertGreater(size, 0)
        return size

    def percent(self, recording):
        return 100 * self.index_bytes(recording.write(self.scratch / "trace")) / sum(map(len, recording.records.values()))

    def test_tasks_that_come_and_go(self):
        self.assertLess(self.index_bytes(write_jobs(self.scratch / "trace", 20_000, calls=6)) / 20_000, 20)

    def test_threads_that_all_take_turns(self):
        recording = Recording("serve")
        for _ in range(40):
            for step in (recording.enter, recording.leave):
                for tid in range(100, 3100):
                    step("serve", tid=tid)
        self.assertLess(self.percent(recording), 5)

    def test_deep_recursion(self):
        recording = Recording("dive")
        recording.max_stack = 65535
        for step in (recording.enter, recording.leave) * 20:
            for _ in range(10_000):
                step("dive")
        self.assertLess(self.percent(recording), 5)
