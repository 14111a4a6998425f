"""A range of time is as long as was asked for, wherever the events lie, and a wait lasts to the end."""
import json

import ctf_builder
from screen_support import words
from terminal import ScreenTest
from test_ctf_meaning import SWITCH as SCHED_SWITCH, switch
from uftrace_builder import Recording
from uftrace_support import UftraceTest

MS = 10**6
SWITCH, SWITCH_OUT = 14, 0x2000


class TimeRanges(UftraceTest):
    def setUp(self):
        """From the first event: main at 0, sleep from 10 to 90 ms, and main returns at 100."""
        super().setUp()
        recording = Recording("main", "sleep")
        for step, function, pause in ((recording.enter, "main", 10), (recording.enter, "sleep", 80),
                                      (recording.leave, "sleep", 10), (recording.leave, "main", 0)):
            step(function)
            recording.time += pause * MS - 1000
        self.trace = self.build(recording)

    def totals(self, *args):
        return {row["name"]: row["total_ns"] / MS for row in self.objects("report", *args, self.trace)}

    def test_a_report_covers_the_times_that_were_asked_for(self):
        for bounds, expected in ((("@20ms", "@50ms"), {"main": 30, "sleep": 30}),
                                 (("@20ms", "+5ms"), {"main": 5, "sleep": 5}),
                                 (("@5ms", "@50ms"), {"main": 45, "sleep": 40}),
                                 (("50%", "95%"), {"main": 45, "sleep": 40}),
                                 (("#1", "@50ms"), {"main": 40, "sleep": 40}),
                                 (("@-1", "@1"), {"main": 100, "sleep": 80}),
                                 (("@50ms", "@20ms"), {}), (("@1", "@2"), {}), (("@-2", "@-1"), {}),
                                 (("#2", "#1"), {}), (("@20ms", "#1"), {})):
            self.assertEqual(self.totals("--from", bounds[0], "--to", bounds[1]), expected, bounds)
        self.assertEqual(self.totals("--from", "@50ms"), {"main": 50, "sleep": 40})
        self.assertEqual(self.totals("--to", "@50ms"), {"main": 50, "sleep": 40})

    def test_exports_of_a_range_with_no_event(self):
        bounds = ("--from", "@20ms", "--to", "@50ms", self.trace)
        self.assertRegex(self.output("export", "--format", "folded", *bounds), r"main;sleep 30000000\n$")
        events = json.loads(self.output("export", *bounds))["traceEvents"]
        self.assertEqual([(e["ph"], e["name"], e["ts"] - 100_000_001) for e in events if e["ph"] != "M"],
                         [("B", "main", 20000), ("B", "sleep", 20000), ("E", "sleep", 50000), ("E", "main", 50000)])

    def test_a_thread_that_is_asleep_at_the_end_waits_until_then(self):
        recording = Recording("main", "stuck", "busy")
        recording.enter("main")
        recording.enter("busy", tid=102)
        recording.enter("stuck", tid=101)
        recording.perf(SWITCH, SWITCH_OUT, tid=101)
        recording.time += 100 * MS - 2000
        recording.leave("main")
        self.trace = self.build(recording)
        self.assertEqual(self.totals(), {"main": 100.002, "stuck": 100, "linux:schedule": 99.999, "busy": 0})
        self.assertEqual(self.totals("--from", "@20ms", "--to", "@50ms"),
                         {"main": 30, "stuck": 30, "linux:schedule": 30})


class Browser(ScreenTest):
    def test_a_range_of_time_between_two_switches(self):
        """Task 7 runs from 1 to 101 ms, with no event in between."""
        trace = ctf_builder.Trace(self.scratch / "trace", {"sched_switch": SCHED_SWITCH}, ctf_builder.lttng_kernel())
        trace.write("c0", trace.packet([switch(1 * MS, ("idle", 9), ("runner", 7)),
                                        switch(101 * MS, ("runner", 7), ("idle", 9))]))
        terminal = self.browse("--from", "@20ms", "--to", "@50ms", trace.folder)
        terminal.wait_for(words("range", "30.000 ms"))
        terminal.type("4")
        terminal.wait_for(words("runner", "30.000 ms"))
