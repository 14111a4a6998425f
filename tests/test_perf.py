"""perf.data: real recordings against what `perf script --ns` printed for them, and built ones."""
import collections
import random
import re
import shutil
from pathlib import Path

from perf_builder import KERNEL, USER, Recording
from screen_support import PaneTest
from support import EXAMPLES, ProgramTest

SAMPLE = EXAMPLES / "perf-profile"
JIT = {"main": 0x1000, "parse": 0x2000, "lex": 0x3000, "emit": 0x4000}


class PerfTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.env["HOME"] = str(self.scratch)

    def write(self, data, name="perf.data"):
        (self.scratch / name).write_bytes(data)
        return self.scratch / name

    def profile(self):
        """The arguments that open five samples of time and one of faults, in code that a map file names."""
        recording = Recording("cpu-clock", "page-faults")
        recording.comm(0, 5, "demo")
        recording.map(0, 5, 0x1000, 0x8000, "//anon")
        for time, (period, event, stack) in enumerate([
                (7, 1, "main emit"), (100, 0, "main parse lex"), (200, 0, "main parse parse lex"),
                (400, 0, "main parse"), (800, 0, "main emit lex"), (1600, 0, "main")], 1):
            recording.sample(time, 5, USER, *(JIT[name] + 8 for name in reversed(stack.split())), period=period, event=event)
        (self.scratch / "tmp").mkdir(exist_ok=True)
        (self.scratch / "tmp/perf-5.map").write_text("".join(f"{start:x} 100 {name}\n" for name, start in JIT.items()))
        return "--sysroot", self.scratch, self.write(recording.as_file())

    def folded(self, *args):
        lines = self.output("export", "--format", "folded", *args).splitlines()
        return {stack: int(weight) for stack, weight in (line.rsplit(" ", 1) for line in lines)}


class Recorded(PerfTest):
    def test_the_dump_is_perfs(self):
        for name in "lost", "group-read", "switch-events", "samples-library-exec", "pipe-tracepoints", "threads-directory":
            with self.subTest(name):
                trace = self.unpack(f"perf/{name}")
                wanted = (trace.parent / "reference.txt").read_text().splitlines()
                found = self.output("dump", "--sysroot", trace.parent / "sysroot", trace).splitlines()
                self.assertEqual(len(found), len(wanted))
                # perf does not know who a dying thread is.
                self.assertEqual([], [pair for pair in zip(wanted, found) if pair[0] != pair[1] and ":-1 " not in pair[0]])

    def test_a_dying_thread_keeps_its_tid(self):
        events = self.objects("dump", "--where", 'name == "sched_switch"', self.unpack("perf/pipe-tracepoints"))
        self.assertIn(16, [event["fields"]["prev_state"] for event in events])
        self.assertEqual([event["tid"] for event in events], [event["fields"]["prev_pid"] for event in events])

    def test_any_file_of_a_folder_opens_it_and_a_missing_one_is_damage(self):
        trace = self.unpack("perf/threads-directory")
        for path in trace, trace / "data", trace / "data.2":
            self.assertEqual(self.output("dump", "--count", path), "1799\n")
        (trace / "data.1").unlink()
        self.assertIn("are missing", self.errors("dump", trace, status=3))

    def test_a_killed_recorder_leaves_samples_with_kernel_symbols(self):
        trace = self.unpack("perf/killed")
        self.assertIn("killed", self.errors("dump", trace, status=3))
        events = self.objects("dump", trace, status=3)
        self.assertEqual((len(events), {event["name"] for event in events}), (1207, {"cpu-clock"}))
        self.assertTrue(any("do_syscall_64" in event["fields"]["callchain"] for event in events))

    def test_symbols_follow_the_files_on_disk(self):
        trace = self.unpack("perf/samples-library-exec")
        root = trace.parent / "sysroot"

        def leaf():
            return self.objects("dump", "--limit", 1, "--sysroot", root, trace)[0]["fields"]["callchain"][0]

        self.assertEqual(leaf(), "mix")
        shutil.copy(root / "usr/local/bin/packer", root / "usr/local/lib/libdigest.so")  # another build id
        self.assertEqual(leaf(), "[libdigest.so]")

    def test_a_missing_program_is_named_once(self):
        for _ in "making the index", "reading it":
            [warning] = self.errors("report", SAMPLE / "perf.data", status=0).splitlines()
            self.assertRegex(warning, "sorter: no such ELF file.*--sysroot")
        self.assertEqual(self.errors("report", "--sysroot", SAMPLE, SAMPLE / "perf.data", status=0), "")

    def test_system_calls_are_calls_that_cuts_and_tables_take(self):
        trace = self.unpack("perf/pipe-tracepoints")
        entries = (trace.parent / "reference.txt").read_text().count("sys_enter_openat")
        self.assertEqual([(row["name"], row["calls"]) for row in self.objects("report", "-F", "openat", trace)][0],
                         ("openat", entries))
        self.assertNotIn("sys_enter_openat", self.output("dump", "-N", "openat", trace))
        switches = collections.Counter(re.findall(r"next_pid=(\d+)", (trace.parent / "reference.txt").read_text()))
        rows = self.objects("report", "--where", 'name == "sched_switch"', "--by", "next_pid", trace)
        self.assertEqual({str(row["by"]["next_pid"]): row["count"] for row in rows}, switches)

    def test_switch_records_give_spans_and_why(self):
        trace = self.unpack("perf/switch-events")
        spans = self.objects("dump", "--spans", "running", "--tid", 15, trace)
        self.assertEqual((spans[0]["time"], spans[0]["duration_ns"]), ("44.425217850", 44432876055 - 44425217850))
        waits = self.objects("dump", "--spans", "runnable", trace)
        longest = max(waits, key=lambda span: span["duration_ns"])
        self.assertIn(longest["task"], self.output("why", "--at", f"#{longest['end_number']}", trace))

    def test_losses(self):
        trace = self.unpack("perf/lost")
        counts = re.findall(r"LOST lost (\d+)", (trace.parent / "reference.txt").read_text())
        self.assertEqual(self.objects("info", trace)[0]["lost_events"], sum(map(int, counts)))

    def test_it_is_a_default_trace(self):
        self.assertEqual(self.run_program("dump", "--count", cwd=SAMPLE).stdout, b"589\n")

    def test_it_merges_with_another_format(self):
        traces = SAMPLE / "perf.data", EXAMPLES / "sched-wakeup.dat"
        times = [[event["time"] for event in self.objects("dump", *args)] for args in (traces, traces[:1], traces[1:])]
        self.assertEqual(times[0], sorted(times[1] + times[2], key=float))


class Built(PerfTest):
    def test_every_container_and_byte_order_reads_alike(self):
        for order, compressed, container in ((o, z, c) for o in "<>" for z in (0, 1) for c in ("as_file", "as_pipe")):
            with self.subTest(order=order, compressed=compressed, container=container):
                recording = Recording("cycles", "note", order=order)
                recording.comm(0, 5, "demo")
                recording.sample(2000, 5, USER, 0x10, period=9)
                recording.sample(1000, 5, event=1, value=-3)
                if compressed:
                    recording.compress(13)
                events = self.objects("dump", self.write(getattr(recording, container)(), f"{order}{compressed}{container}"))
                self.assertEqual([(event["time"], event["task"], event["text"]) for event in events],
                                 [("0.000001000", "demo-5", "note: value=-3"), ("0.000002000", "demo-5", "cycles: [unknown]+0x10")])

    def test_records_come_out_in_time_order_however_late_and_ties_as_they_lie(self):
        pick = random.Random(1)
        times = [at * 10 + pick.randrange(300) * 10 + 1 for at in range(30000)]
        for late in [], [(29000, 50)]:
            for at, time in late:
                times[at] = time
            recording = Recording("note")
            for number, time in enumerate(times):
                recording.sample(time, 5, value=number)
            text = self.output("dump", self.write(recording.as_file(), f"late{len(late)}"))
            self.assertEqual(list(map(int, re.findall(r"value=(\d+)", text))), sorted(range(30000), key=times.__getitem__))

    def test_records_that_are_later_than_memory_holds_are_sorted_too(self):
        pick = random.Random(2)
        times = [at * 10 + pick.randrange(300) * 10 + 1 for at in range(60000)]
        times[25000], times[1000] = 50, times[-1]  # 40 MB late, and as much too early
        recording = Recording("cycles")
        for number, time in enumerate(times):
            recording.sample(time, 5, USER, *[0x10] * (200 if number < 25000 else 1), period=number)
        rows = self.objects("dump", "--where", "period & 1 && period & 2 && period & 4", self.write(recording.as_file()))
        self.assertEqual([(row["number"], row["fields"]["period"]) for row in rows],
                         [pair for pair in enumerate(sorted(range(60000), key=times.__getitem__)) if pair[1] & 7 == 7])

    def test_bytes_in_the_middle_that_look_like_records_are_none(self):
        inner = Recording("cycles")
        for time in range(900):
            inner.sample(10**9, 5)
        recording = Recording("cycles")
        times = [*range(10, 24000), 5]
        for number, time in enumerate(times):
            recording.sample(time, 5, period=number)
            if time == 12000:  # a record of the recorder's own, in which the second half of the file starts
                recording.records.append(recording.framed(79, b"".join(inner.records)))
        text = self.output("dump", self.write(recording.as_file()))
        self.assertEqual(list(map(int, re.findall(r"(\d+) cycles", text))), sorted(range(len(times)), key=times.__getitem__))

    def test_events_that_differ_only_in_time_share_their_bytes_in_the_index(self):
        recording = Recording("cycles")
        for time in range(1, 20001):
            recording.sample(time, 5, USER, *[0x10 + time % 3] * 20)
        trace = self.write(recording.as_file())
        lines = self.output("dump", trace).split("\n\n")[:-1]
        self.assertEqual([(int(line.split(".")[1][:9]), int(line.split()[-3], 16)) for line in lines],
                         [(time, 0x10 + time % 3) for time in range(1, 20001)])
        cache = sum(path.stat().st_size for path in Path(self.env["XDG_CACHE_HOME"]).rglob("*"))
        self.assertLess(cache, trace.stat().st_size / 8)

    def test_names_and_maps_change_in_time_order(self):
        recording = Recording("cycles")
        for time, pid, address in (15, 5, 0x2800), (25, 5, 0x2800), (25, 5, 0x3800), (35, 6, 0x1800), (45, 6, 0x1800):
            recording.sample(time, pid, USER, address)
        recording.comm(40, 6, "child", by_exec=True)
        recording.fork(30, 6, 5)
        recording.map(20, 5, 0x2000, 0x1000, "/absent/new")
        recording.map(10, 5, 0x1000, 0x3000, "/absent/old", offset=0x10000)
        recording.comm(0, 5, "parent")
        self.assertEqual([(event["task"], event["text"]) for event in self.objects("dump", self.write(recording.as_file()))],
                         [("parent-5", "cycles: [old]+0x11800"), ("parent-5", "cycles: [new]+0x800"),
                          ("parent-5", "cycles: [old]+0x12800"), ("parent-6", "cycles: [old]+0x10800"),
                          ("child-6", "cycles: [unknown]+0x1800")])

    def test_kernel_symbols_of_another_boot_are_shifted_and_a_return_address_names_its_call(self):
        recording = Recording("cycles")
        recording.map(0, -1, 0x9000, 0x1000, "[kernel.kallsyms]_text", offset=0x9000)
        recording.sample(1, 5, KERNEL, 0x9200, 0x9200)
        self.write(b"1000 T _text\n1100 T caller\n1200 T leaf\n1300 T _etext\n", "kallsyms")
        self.assertEqual(self.objects("dump", self.write(recording.as_file()))[0]["fields"]["callchain"], ["leaf", "caller"])

    def test_damage_is_marked_and_the_rest_is_read(self):
        recording = Recording("cycles")
        for time in range(1, 21):
            recording.sample(time, 5, USER, 0x10)
        recording.records[9] = bytes(len(recording.records[9]))
        trace = self.write(recording.as_file())
        self.assertRegex(self.errors("dump", trace, status=3), r"perf\.data: .*header is damaged, at byte 944")
        self.assertEqual([event["kind"] for event in self.objects("dump", trace, status=3)],
                         ["event"] * 9 + ["lost"] + ["event"] * 10)

    def test_a_cut_file_keeps_its_whole_records(self):
        recording = Recording("note")
        for time in range(1, 11):
            recording.sample(time, 5)
        data = recording.as_file()
        events = self.objects("dump", self.write(data[:data.index(recording.records[8]) + 20]), status=3)
        self.assertEqual([event.get("tid") for event in events if event["kind"] == "event"], [5] * 8)

    def test_the_recorders_messages_in_a_pipe_are_no_damage(self):
        recording = Recording("cycles")
        recording.sample(1, 5, USER, 0x10)
        trace = self.write(recording.as_pipe() + b"[ perf record: Woken up 1 times to write data ]\n")
        self.assertEqual(self.output("dump", "--count", trace), "1\n")

    def test_too_many_events_are_refused(self):
        self.assertIn("limit of 16384", self.errors("dump", self.write(Recording(*["cycles"] * 16385).as_pipe()), status=1))


class Profiles(PerfTest):
    def test_the_report_weighs_one_event_and_counts_a_recursion_once(self):
        rows = self.objects("report", *self.profile())
        self.assertEqual({row["name"]: (row["samples"], row["total_weight"], row["self_weight"]) for row in rows if "samples" in row},
                         {"main": (5, 3100, 1600), "parse": (3, 700, 400), "lex": (3, 1100, 1100), "emit": (1, 800, 0)})
        self.assertEqual({(row["calls"], row["total_ns"], row["sampled_event"]) for row in rows if "samples" in row},
                         {(0, 0, "cpu-clock")})
        self.assertIn("samples of cpu-clock", self.errors("report", *self.profile(), status=0))

    def test_a_selection_chooses_the_event(self):
        self.assertEqual(self.folded("--where", 'name == "page-faults"', *self.profile()), {"demo;main;emit": 7})
        self.assertEqual(self.folded("--from", "#4", *self.profile()), {"demo;main;emit;lex": 800, "demo;main": 1600})

    def test_cuts_apply_to_each_stack(self):
        arguments = self.profile()
        for cut, wanted in [
                (["-F", "parse"], {"parse;lex": 100, "parse;parse;lex": 200, "parse": 400}),
                (["-N", "parse"], {"main": 2300, "main;emit;lex": 800}),
                (["-H", "parse"], {"main;lex": 300, "main": 2000, "main;emit;lex": 800}),
                (["-C", "emit"], {"main;emit": 800}),
                (["-D", "2"], {"main;parse": 700, "main;emit": 800, "main": 1600})]:
            with self.subTest(cut):
                self.assertEqual(self.folded(*cut, *arguments), {f"demo;{stack}": weight for stack, weight in wanted.items()})

    def test_the_graph_down_and_up(self):
        def paths(*args):
            return [(";".join(row["path"]), row["samples"], row["total_weight"]) for row in self.objects("graph", *args, *self.profile())]

        self.assertEqual(paths(), [("main", 5, 3100), ("main;emit", 1, 800), ("main;emit;lex", 1, 800), ("main;parse", 3, 700),
                                   ("main;parse;parse", 1, 200), ("main;parse;parse;lex", 1, 200), ("main;parse;lex", 1, 100)])
        self.assertEqual(paths("--root", "lex", "--callers")[:4],
                         [("lex", 3, 1100), ("lex;emit", 1, 800), ("lex;emit;main", 1, 800), ("lex;parse", 2, 300)])

    def test_a_table_by_symbol(self):
        rows = self.objects("report", "--where", 'name == "cpu-clock"', "--by", "symbol", "--of", "period", *self.profile())
        self.assertEqual({row["by"]["symbol"]: row["sum"] for row in rows}, {"main": 1600, "lex": 1100, "parse": 400})

    def test_samples_are_never_calls(self):
        self.assertEqual({(event["kind"], "duration_ns" in event) for event in self.objects("dump", *self.profile())},
                         {("event", False)})


class Screen(PaneTest):
    def test_the_report_the_callers_and_the_graph_show_samples(self):
        terminal = self.browse("--sysroot", SAMPLE, "--open", "report", SAMPLE / "perf.data")
        terminal.wait_for("Samples of cpu-clock by function", "merge_sort", "samples")
        terminal.type("\r")
        terminal.wait_for("Callers and callees of", "to a sample")
        terminal.type(":graph\r")
        terminal.wait_for("Samples of cpu-clock by path", "thread_start")
