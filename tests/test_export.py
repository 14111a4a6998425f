"""tracenav export."""
import collections
import json
import os
import resource
from decimal import Decimal

from support import EXAMPLES
from uftrace_builder import START, Recording
from uftrace_support import UftraceTest

STALL = EXAMPLES / "uftrace-stall"
OPENGL = EXAMPLES / "gl-wrong-texture.trace"


def nested():
    """main 1-8 us, holding a 2-5 (which holds b 3-4) and b 6-7."""
    recording = Recording("main", "a", "b")
    recording.enter("main")
    recording.enter("a")
    recording.call("b")
    recording.leave("a")
    recording.call("b")
    recording.leave("main")
    return recording


class ExportTest(UftraceTest):
    def chrome(self, *args):
        return json.loads(self.run_program("export", "--format", "chrome", *args).stdout, parse_float=Decimal)

    def calls(self, *args):
        """Name, start, end and arguments of each call. They must nest."""
        stacks, calls = collections.defaultdict(list), []
        for event in self.chrome(*args)["traceEvents"]:
            if event["ph"] == "B":
                stacks[event["tid"]].append(event)
            elif event["ph"] in "EX":
                begin = stacks[event["tid"]].pop() if event["ph"] == "E" else event
                self.assertEqual(begin["name"], event["name"])
                calls.append((event["name"], begin["ts"] - START // 1000,
                              event["ts"] + event.get("dur", 0) - START // 1000,
                              {**begin.get("args", {}), **event.get("args", {})}))
        self.assertFalse(any(stacks.values()))
        return sorted(calls, key=lambda call: call[1:3])

    def folded(self, *args):
        weights = collections.Counter()
        for line in self.output("export", "--format", "folded", *args).splitlines():
            path, _, weight = line.rpartition(" ")
            weights[path] += int(weight)
        return weights

    def test_calls_and_self_times(self):
        trace = self.build(nested())
        self.assertEqual(self.calls(trace), [("main", 1, 8, {}), ("a", 2, 5, {}), ("b", 3, 4, {}), ("b", 6, 7, {})])
        self.assertEqual(self.folded(trace), {"main": 3000, "main;a": 2000, "main;a;b": 1000, "main;b": 1000})

    def test_calls_are_clipped_to_the_range(self):
        args = "--from", "#2", "--to", "#5", self.build(nested())
        self.assertEqual(self.calls(*args), [
            ("b", 3, 4, {}), ("a", 3, 5, {"began": "earlier"}),
            ("main", 3, 6, {"began": "earlier", "ended": "unseen"}), ("b", 6, 6, {"ended": "unseen"})])
        self.assertEqual(self.folded(*args), {"main": 1000, "main;a": 1000, "main;a;b": 1000})

    def test_no_call_is_empty_while_others_follow(self):
        self.assertEqual(self.calls("--from", "#3", self.build(nested()))[0][:3], ("b", 4, Decimal("4.001")))

    def test_filters(self):
        trace = self.build(nested())
        self.assertEqual(self.folded("--grep", "^b", trace), {"main;a;b": 1000, "main;b": 1000})
        self.assertEqual(self.folded("--grep", "^a", trace), {"main;a": 3000})
        self.assertEqual(self.folded("--where", 'name != "a"', trace), {"main": 5000, "main;a;b": 1000, "main;b": 1000})
        self.assertEqual(self.chrome("--grep", "nothing", trace)["traceEvents"], [])

    def test_arguments_survive_however_a_call_is_selected(self):
        trace = self.unpack("merge/both") / "uftrace"
        (call,) = self.calls("--where", "arg1 == 101", trace)
        self.assertEqual(call[3], {"arg1": 101, "retval": 202})
        self.assertEqual(self.calls("--grep", "= 202", trace), [call])
        (end,) = self.objects("dump", "--grep", "= 202", trace)
        self.assertIn({**call[3], "began": "earlier"}, [c[3] for c in self.calls("--from", end["time"], trace)])

    def test_both_formats_agree_with_the_report(self):
        for selection in [], ["--from", "30%", "--to", "60%"]:
            report = [row for row in self.objects("report", *selection, STALL) if "min_ns" in row]
            self.assertEqual(collections.Counter(call[0] for call in self.calls(*selection, STALL)),
                             {row["name"]: row["calls"] for row in report})
            self.assertEqual(sum(self.folded(*selection, STALL).values()), sum(row["self_ns"] for row in report))

    def test_threads_and_processes_are_named(self):
        names = [(e["name"], e["pid"], e["tid"], e["args"]["name"])
                 for e in self.chrome(STALL)["traceEvents"] if e["ph"] == "M"]
        self.assertIn(("thread_name", 26699, 26704, "flusher"), names)
        self.assertEqual([n[3] for n in names if n[0] == "process_name"], ["kvserver"])

    def test_instants_keep_nanoseconds_far_from_zero(self):
        trace = self.unpack("merge/both") / "lttng"
        export = self.chrome(trace)
        origin = Decimal(export["otherData"]["origin"])
        instants = [e for e in export["traceEvents"] if e["ph"] == "i"]
        self.assertEqual([(origin + e["ts"] / 10**6, e["args"]["msg"]) for e in instants],
                         [(Decimal(e["time"]), e["fields"]["msg"]) for e in self.objects("dump", trace)])
        self.assertLess(instants[-1]["ts"], 2 * 10**6)

    def test_an_integer_that_viewers_would_misread_is_a_string(self):
        recording = Recording("f")
        recording.info["argspec"] = "f@arg1/x,arg2/x"
        recording.call("f", recording.pack("QQ", 2**63 - 1, 0xff110000049bde00))
        trace = self.build(recording)
        self.assertEqual(self.calls(trace)[0][3], {"arg1": 2**63 - 1, "arg2": "0xff110000049bde00"})
        self.assertEqual(self.objects("dump", trace)[0]["fields"]["arg2"], 0xff110000049bde00)

    def test_names_stay_text(self):
        recording = Recording('q"\\;\x1b', "pass 2")
        for name in recording.offsets:
            recording.call(name)
        trace = self.build(recording)
        self.assertEqual([call[0] for call in self.calls(trace)], ['q"\\;\\x1b', "pass 2"])
        self.assertEqual(list(self.folded(trace)), ['q"\\:\\x1b', "pass_2"])

    def test_more_paths_than_are_held_at_once(self):
        names = [f"f{i}" for i in range(720)]
        recording = Recording("main", *names)
        recording.enter("main")
        for outer in names:
            recording.enter(outer)
            for inner in names:
                recording.call(inner)
            recording.leave(outer)
        recording.leave("main")
        self.assertTrue(self.folded(self.build(recording)) == {
            "main": 721_000, **{f"main;{a}": 721_000 for a in names},
            **{f"main;{a};{b}": 1000 for a in names for b in names}})

    def test_a_trace_with_no_clock(self):
        self.assertIn("has no clock", self.errors("export", "--format", "chrome", OPENGL, status=1))
        clears = sum(weight for path, weight in self.folded(OPENGL).items() if path.split(";")[-1] == "glClear")
        self.assertEqual(clears, int(self.output("dump", "--count", "--grep", r"^glClear\(", OPENGL)))
        self.assertGreater(clears, 0)

    def test_a_file_is_replaced_whole_or_not_at_all(self):
        folder = self.scratch / "out"
        folder.mkdir()
        target, link = folder / "file", folder / "link"
        target.write_text("old")
        target.chmod(0o640)
        link.symlink_to("file")
        wanted = self.output("export", STALL)
        for path in link, folder / "new":
            done = self.run_program("export", "-o", path, STALL, status=1,
                                    preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000)))
            self.assertIn(b"cannot be written", done.stderr)
        self.assertEqual(target.read_text(), "old")
        self.assertEqual(self.output("export", "-o", link, STALL), "")
        self.assertEqual((target.read_text(), target.stat().st_mode & 0o777), (wanted, 0o640))
        self.assertEqual(sorted(os.listdir(folder)), ["file", "link"])
        self.assertTrue(link.is_symlink())

    def test_a_misspelt_field_writes_nothing(self):
        target = self.scratch / "file"
        target.write_text("old")
        for place in target, self.scratch / "new", "-":
            done = self.run_program("export", "--where", "agr1 == 1", "-o", place, STALL, status=2)
            self.assertIn(b"did you mean 'arg1'?", done.stderr)
            self.assertEqual(done.stdout, b"")
        self.assertEqual((target.read_text(), (self.scratch / "new").exists()), ("old", False))

    def test_an_unknown_field_is_no_error_if_the_rest_matches(self):
        self.assertEqual(self.folded("--where", 'agr1 == 1 || name == "b"', self.build(nested())),
                         {"main;a;b": 1000, "main;b": 1000})

    def test_devices_and_bad_places(self):
        self.assertEqual(self.output("export", "-o", "/dev/stdout", STALL), self.output("export", "-o", "-", STALL))
        for path in self.scratch, self.scratch / "no" / "file", "":
            self.assertIn("cannot be written", self.errors("export", "-o", path, STALL, status=1))

    def test_the_trace_is_never_written(self):
        trace = self.build(nested())
        (self.scratch / "link").symlink_to(trace / "100.dat")
        for path in trace / "info", trace / "101.dat", self.scratch / "link":
            self.assertIn("would change the trace", self.errors("export", "-o", path, trace, status=1))
        single = self.scratch / "kernel.dat"
        single.write_bytes((EXAMPLES / "sched-wakeup.dat").read_bytes())
        self.assertIn("would change the trace", self.errors("export", "-o", single, single, status=1))
        self.run_program("export", "-o", self.scratch / "beside.json", single)
