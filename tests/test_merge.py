"""Several traces on one time axis."""
import heapq
import random
import shutil

from support import EXAMPLES
from uftrace_builder import START, Recording
from uftrace_support import UftraceTest


def nanoseconds(event):
    return int(event["time"].replace(".", ""))


class MergeTest(UftraceTest):
    def both(self):
        trace = self.unpack("merge/both")
        return trace / "uftrace", trace / "lttng"

    def timeline(self, *args):
        return [(nanoseconds(e), e["tid"], e["text"]) for e in self.objects("dump", *args)]

    def test_two_recorders_line_up_as_one_task(self):
        calls, notes = self.both()
        for order in (calls, notes), (notes, calls):
            self.assertEqual(len(self.objects("info", *order)[0]["tasks"]), 2)
            self.assertIn("by the monotonic clock", self.output("info", *order))
            self.assertEqual(self.errors("report", *order, status=0), "")
            found = [e for e in self.objects("dump", *order) if e["trace"] == str(notes)]
            self.assertEqual(len(found), 10)
            for note in found:
                stacks = {s["tid"]: s["stack"] for s in self.objects("stacks", "--at", f"#{note['number']}", *order)}
                self.assertEqual(stacks[note["tid"]][-1]["text"], f"step({note['fields']['msg'].split()[1]})")

    def test_order_is_that_of_a_linear_merge(self):
        chance, traces = random.Random(1), []
        for first_tid in 100, 200, 300:
            recording = Recording("f", "g")
            for _ in range(300):
                recording.time += chance.choice([0, 0, 1000, 50_000])  # many ties between the traces
                recording.call(chance.choice("fg"), tid=first_tid + chance.randrange(3))
            traces.append(self.build(recording))
        traces.append(EXAMPLES / "sched-wakeup.dat")
        alone = [self.timeline(trace) for trace in traces]
        shift = START - alone[3][0][0]
        alone[3] = [(time + shift, *rest) for time, *rest in alone[3]]
        wanted = list(heapq.merge(*alone, key=lambda row: row[0]))
        args = [*traces, "--shift", f"sched-wakeup.dat={shift}ns"]
        for slice_events in "7", "4096":
            self.env["TRACENAV_SLICE_EVENTS"] = slice_events
            self.assertEqual(self.timeline(*args), wanted)
            self.run_program("index", "--rebuild", *args)
            self.assertEqual(self.timeline("--from", "#901", *args), wanted[901:])

    def test_shift_moves_one_trace(self):
        calls, notes = self.both()
        before = self.objects("dump", "--from", "#0", calls, notes)
        after = self.objects("dump", "--from", "#0", "--shift", "lttng=-1.5ms", calls, notes)
        for trace, delta in (calls, 0), (notes, -1_500_000):
            self.assertEqual([nanoseconds(e) for e in after if e["trace"] == str(trace)],
                             [nanoseconds(e) + delta for e in before if e["trace"] == str(trace)])
        self.assertIn("not one of the traces", self.errors("dump", "--shift", "x=1s", calls, notes, status=2))

    def test_the_overlap_warning_gives_a_shift_that_works(self):
        traces = self.both()[0], EXAMPLES / "uftrace-stall"
        warning = self.errors("report", *traces, status=0)
        self.assertIn("does not overlap", warning)
        shift = warning.split("--shift ")[1].strip()
        self.assertEqual(self.errors("report", "--shift", shift, *traces, status=0), "")
        first, second = self.objects("dump", "--limit", 2, "--shift", shift, *traces)
        self.assertEqual(first["time"], second["time"])

    def test_every_command_that_reads_to_the_end_warns_once_of_no_overlap(self):
        traces = self.both()[0], EXAMPLES / "uftrace-stall"
        for command in (["dump"], ["dump", "-c"], [], ["info"], ["index"], ["export"], ["stacks", "--at", "#0"]):
            shutil.rmtree(self.cache, ignore_errors=True)
            for _ in "building the index", "finding it":
                self.assertEqual(self.errors(*command, *traces, status=0).count("does not overlap"), 1, command)

    def test_a_trace_with_no_clock_is_refused(self):
        traces = EXAMPLES / "uftrace-stall", EXAMPLES / "gl-wrong-texture.trace"
        for order in traces, traces[::-1]:
            self.assertIn("gl-wrong-texture.trace: has no clock", self.errors("dump", *order, status=1))
