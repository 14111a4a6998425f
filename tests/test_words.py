"""Arithmetic, the words of calls and of the kernel, and the messages for what has no meaning."""
import re
from collections import defaultdict

from scan_support import CALLS, FRAMES, JOBS, KERNEL, ScanTest, nanoseconds, pair_calls
from terminal import ScreenTest
from tracedat_builder import FORMATS, Buffer, Trace
from uftrace_builder import Recording

TEXT = 0xffffffff81000000
FLAGS = '{ 0xc0, "GFP_KERNEL" }, { 0x40, "__GFP_IO" }, { 0x80, "__GFP_FS" }, { 0x100, "__GFP_ZERO" }, { 2, "__GFP_DMA" }'
STATE = ('"state=%s%s", REC->state & 255 ? __print_flags(REC->state & 255, "|", { 1, "S" }, { 2, "D" }) : "R", '
         'REC->state & 256 ? "+" : ""')
OWN_FORMATS = {
    "alloc": ("kmem", [("unsigned long site", "Q"), ("void * ptr", "Q"), ("int wanted", "i"), ("int given", "i"),
                       ("unsigned int gfp", "I")],
              '"site=%pS ptr=%p wanted=%d given=%d gfp=%s", (void *)REC->site, REC->ptr, REC->wanted, REC->given, '
              f'__print_flags(REC->gfp, "|", {FLAGS})'),
    "issue": ("block", [("unsigned int dev", "I"), ("int ret", "i"), ("unsigned int node", "I")],
              '"%d,%d ret=%s node=%d", REC->dev >> 20, REC->dev & 0xfffff, REC->ret ? "handled" : "unhandled", REC->node'),
    "leave": ("demo", [("long state", "q"), ("int target_cpu", "i"), ("int line", "i")], STATE),
    "renamed": ("demo", [("int vec", "i"), ("unsigned int dev", "I"), ("int cpu_id", "i")],
                '"[action=%s] device=%d,%d major=%d mask=0x%x cpu=%d both=%d/%d", '
                '__print_symbolic(REC->vec, { 1, "TIMER" }, { 3, "NET_RX" }, { 9, "RCU" }), REC->dev >> 20, '
                'REC->dev & 0xfffff, REC->dev >> 20, REC->dev, REC->cpu_id, REC->vec, REC->cpu_id'),
    "timer": ("demo", [("void * function", "Q")], '"function=%ps", REC->function'),
    "print": ("ftrace", [("unsigned long ip", "Q"), ("char buf[48]", "48s")], '"%ps: %s", (void *)REC->ip, REC->buf'),
}


def write_trace(path, rows):
    """Each row is a time, then the arguments of Trace.payload(), then perhaps a dict of more."""
    trace = Trace(formats={**FORMATS, **OWN_FORMATS}, commands={1: "init", 2: "other"},
                  kallsyms=f"{TEXT:x} T outer\n{TEXT + 256:x} T inner\n{TEXT + 512:x} T last\n")
    events = [(time, trace.payload(*args[:-1], **args[-1]) if isinstance(args[-1], dict) else trace.payload(*args))
              for time, *args in rows]
    trace.buffers = [Buffer(cpus={0: trace.pages(events)})]
    return trace.write(path)


def switch(time, old, state, new):
    return time, "sched_switch", old, b"t%d" % old, old, state, b"t%d" % new, new


class KernelWords(ScanTest):
    ROWS = [
        ("alloc", 1, TEXT + 4, 0xff11000004bde00, 10, 16, 0xc0),                                      # 0
        ("alloc", 1, TEXT + 260, 0x1234, 32, 32, 0x140, {"flags": 0x09, "preempt_count": 0x12}),      # 1
        ("alloc", 2, TEXT + 8, 0, -7, 2, 0x80, {"flags": 0x10}),                                      # 2
        ("issue", 1, 254 << 20 | 16, 1, 2**32 - 1, {"flags": 0x49}),                                  # 3
        ("issue", 1, 8 << 20, 0, 3),                                                                  # 4
        ("leave", 1, 256, 0, 12), ("leave", 1, 0, 3, 13), ("leave", 2, 2, 9, 14),                     # 5, 6, 7
        ("timer", 1, TEXT + 256),                                                                     # 8
        ("print", 1, TEXT, b"job id=7 took=1.5, who=bob pid=9\n"),                                    # 9
        ("print", 1, TEXT, b'(id=-3,at=0x1f) who="a b" x.id=8 line=40\n'),                            # 10
    ]

    def setUp(self):
        super().setUp()
        self.trace = write_trace(self.scratch / "words.dat", [(1000 + 100 * n, *row) for n, row in enumerate(self.ROWS)])

    def expect(self, cases):
        for mode in self.modes(self.trace):
            for where, numbers in cases.items():
                with self.subTest(where, mode=mode):
                    done = self.run_program("dump", "--format=json", f"--where={where}", self.trace)
                    found = [int(number) for number in re.findall(rb'^{"number":(\d+)', done.stdout, re.M)]
                    self.assertEqual((found, done.stderr), (numbers, b""))

    def test_arithmetic(self):
        self.expect({
            "given - wanted == 6": [0], "given-wanted*2 == -4": [0], "(given - wanted) * 2 == 18": [2],
            "wanted / 2 == -4": [2], "given / -3 == -6": [0], "-wanted == 7": [2], "20 < wanted": [1],
            "wanted * 1.5 == 15": [0], "given == 2*8": [0], "given == wanted+6": [0], "given == (wanted)": [1],
            "(gfp & 0xc0) / 64 == 2": [2], "time - 0.000001 == 200ns": [2], "time > 0.0000018 + 100ns": [10],
            "time / 500ns == 4": [10], "site - 5 > 0xffffffff81000000": [1, 2],
            # With no result, it is neither true nor false.
            "!(1 / (given - wanted) == 5)": [0, 2], "given * 4611686018427387903 > 0": [2],
        })

    def test_fields_on_both_sides(self):
        self.expect({"given > wanted": [0, 2], "given == wanted": [1], "given != wanted": [0, 2],
                     "common_cpu != target_cpu": [6, 7], "target_cpu == cpu": [5], "gfp & given": [], "given & wanted": [1]})

    def test_what_a_row_shows(self):
        self.expect({
            'state == "R+"': [5], "state == R+": [5], "state == R": [5, 6], "state != D": [5, 6], "state == S": [],
            "gfp & __GFP_IO": [0, 1], "gfp & GFP_KERNEL": [0], "gfp & __GFP_DMA": [], "gfp == GFP_KERNEL": [0],
            "site == outer": [0, 2], "site.function == inner": [1], 'site == "outer+0x4"': [0], "site != outer": [1],
            "ptr == ff11000004bde00": [0], "ptr == 0000000000001234": [1], "ptr == NULL": [2],
            'dev == "254,16"': [3], "dev == 254,16": [3], "ret == handled": [3], "ret != handled": [4], "node == -1": [3],
            'given > "16"': [1], "target_cpu & CPUS{0-2,9}": [5, 7], ".function == inner": [8],
        })

    def test_a_label_in_two_parts(self):
        self.expect({'state ~ "R+"': [5], 'state =~ "^R$"': [6]})
        self.assertCountEqual([group["by"]["state"] for group in self.objects("report", "--by", "state", "-w", "state >= 0", self.trace)],
                              ["R+", "R", "D"])

    def test_printed_keys_that_name_no_field(self):
        self.trace = write_trace(self.scratch / "keys.dat", [
            (1000, "renamed", 1, 1, 8 << 20 | 1, 7), (1100, "renamed", 1, 3, 254 << 20, 0), (1200, "renamed", 1, 1, 0, 0)])
        self.expect({"action == TIMER": [0, 2], "action != TIMER": [1], "action == 3": [1], "action == RCU": [],
                     "device == 8,1": [0], "major > 8": [1], "mask & 0x100000": [], "mask & 1": [0], 'both == "3/0"': [1],
                     "cpu == 7": [], "cpu == 0": [0, 1, 2]})
        self.assertEqual([(group["by"]["action"], group["sum"]) for group in
                          self.objects("report", "--by", "action", "--of", "major", self.trace)], [("NET_RX", 254), ("TIMER", 8)])

    def test_errors_and_signals_by_name(self):
        self.trace = write_trace(self.scratch / "errors.dat", [
            (1000, "sys_exit", 1, 0, -2), (1100, "sys_exit", 1, 0, -512), (1200, "tick", 1, 14), (1300, "tick", 1, 2),
            (1400, "issue", 1, 0, 0, 2**32 - 11)])
        self.expect({"retval == -ENOENT": [0], "retval != -ENOENT": [1], "retval == -ERESTARTSYS": [1], "n == SIGALRM": [2],
                     "n == ENOENT": [3], "n == SIGKILL": [], "node == -EWOULDBLOCK": [4]})
        self.assertIn("SIGALARM", self.errors("dump", "-w", "n == SIGALARM", self.trace, status=2))

    def test_past_the_limits_on_symbols_and_names_there_is_one_warning(self):
        trace = Trace(formats={**FORMATS, **OWN_FORMATS}, kallsyms="1 T a\n" * (4194304 + 1))
        trace.buffers = [Buffer(cpus={0: trace.pages((time, trace.payload("timer", 1, 1)) for time in (1, 2))})]
        self.assertEqual(self.errors("dump", trace.write(self.scratch / "symbols.dat"), status=0).count("limit of 4194304"), 1)
        recording = Recording("a" * 5000, "b" * 5000)
        for name in "a" * 5000, "b" * 5000:
            recording.enter(name)
            recording.leave(name)
        self.assertEqual(self.errors("report", recording.write(self.scratch / "names"), status=0).count("limit of 4096 bytes"), 1)

    def test_the_flags(self):
        self.expect({"context == hardirq": [1], "context == softirq": [2], "context == nmi": [3],
                     "context != task": [1, 2, 3], "irqs_off": [1, 3], "irqs_off == true": [1, 3],
                     "preempt_count == 2": [1], "common_flags & 8": [1, 3], "task == other-2": [2, 7]})

    def test_the_words_of_a_marker(self):
        self.expect({"id == 7": [9], "id < 0": [10], "id == 8": [], "took > 1": [9], "who == bob": [9], 'who == "a b"': [10],
                     "at + id == 28": [10], "line == 40 || line == 12": [5, 10], "pid == 9": [], ".pid == 9": [9]})

    def test_text_that_is_also_the_name_of_a_field_stays_text(self):
        self.trace = write_trace(self.scratch / "kinds.dat", [
            (1000 + n, "print", 1, TEXT, text) for n, text in enumerate([b"kind=url path=url", b"kind=path path=a", b"kind=x"])])
        self.expect({"kind == path": [1], "kind != path": [0, 2], "kind == (path)": [0]})

    def test_a_message_at_the_column(self):
        for before, after, status, message in [
            ("given != ", "ping", 2, "'given' is a number, and no event shows it as 'ping'"),
            ("given > ", "1K", 2, "neither a number nor a field"), ("given > ", "wantde", 2, "did you mean 'wanted'?"),
            ("given + ", "wantde > 1", 2, "did you mean 'wanted'?"), ("1 + ", "who > 1", 2, "'who' is not a number"),
            ("who > ", "5", 2, "'who' is text"), ("id == ", "(who)", 2, "of different types"),
            ("given == ", "(dev)", 2, "no event has values for both"), ("", "running > 0", 2, "the switches of their tasks"),
            ("", "givn == 1 || cpu == 0", 0, "did you mean 'given'?"), ("name == ", "aloc", 0, "did you mean 'alloc'?"),
            ("name == ", "kmem:alloc", 0, "did you mean 'alloc'?"), ("name ~ ", "x*", 0, "no event's name matches"),
            ("gfp & ", "GFP_KERNL", 0, "did you mean 'GFP_KERNEL'?"), ("dev < ", "0", 0, "never negative"),
            ("context == ", "irq", 0, "did you mean 'hardirq'?"), ("task == ", "init", 0, 'task ~ "*init*"'),
            ("name == timer && ", "function == inner", 0, "did you mean '.function'?"),
            ("name == issue && ", "given > 0", 0, "where name == issue: no event has a field 'given'"),
            ("who == ", "b*", 0, 'who ~ "b*"'), ("who == ", "wantde", 0, "did you mean 'wanted'?"),
            ("dev == ", "9,0", 0, "no event shows it as 9,0"),
            ("", "frame == 1", 0, "no event has a value for 'frame'"), ("target_cpu == ", "011", 0, "octal"),
        ]:
            with self.subTest(before + after):
                done = self.run_program("dump", "--count", "--where", before + after, self.trace, status=status)
                first = done.stderr.decode().split("\n")[0]
                self.assertIn(message, first)
                self.assertTrue(first.endswith(f"at column {len(before) + 1}"), first)
                self.assertEqual(bool(done.stdout), not status)

    def test_a_calls_time_is_split_by_its_tasks_state(self):
        trace = write_trace(self.scratch / "split.dat", [
            (1000, "sys_enter", 1, 0), switch(1010, 1, 1, 2),
            *((1020 + n, "tick", 2, n) for n in range(30)),
            (1110, "sched_waking", 2, b"t1", 1), switch(1140, 2, 0, 1), switch(1145, 1, 0, 2),
            *((1150, "tick", 2, n) for n in range(30)),
            switch(1152, 2, 1, 1), (1160, "sys_exit", 1, 0, 0)])
        for mode in self.modes(trace):
            found = self.objects("dump", "--where", "asleep == 100 && runnable == 37 && running == 23", trace)
            self.assertEqual([event["name"] for event in found], ["sys_enter", "sys_exit"], mode)


class CallWords(ScanTest):
    def calls(self, trace):
        """The events, with what is known of the call that each opens or closes."""
        events, stacks = self.objects("dump", trace), defaultdict(dict)
        for event in events:
            stack, depth = stacks[event["tid"]], event.get("depth", 0)
            event["parent"] = stack.get(depth - 1)
            if "function" in event or event["kind"] == "enter":
                stack[depth] = event
        calls = [call for call in pair_calls(events) if call[1]]
        for entry, leave in calls:
            entry["call"] = leave["call"] = {"self": leave["duration_ns"], "asleep": 0, "runnable": 0}
        for entry, leave in calls:
            if entry["parent"] and "call" in entry["parent"]:
                entry["parent"]["call"]["self"] -= leave["duration_ns"]
            around = entry if "sched-out" in entry["name"] else None
            while around:
                state = "runnable" if "pre-empted" in entry["name"] else "asleep"
                around.get("call", defaultdict(int))[state] += nanoseconds(leave) - nanoseconds(entry)
                around = around["parent"]
        return events

    def test_self_and_caller(self):
        events = self.calls(CALLS)
        own = next(e for e in events if e["name"] == "main")["call"]["self"]
        self.assert_selects(CALLS, "--where", {
            f"self == {own}": lambda e: e.get("call", {}).get("self") == own,
            "self / 8 * 8 == self": lambda e: e.get("call", {}).get("self", 1) % 8 == 0,
            "caller == main": lambda e: e["parent"] and e["parent"]["name"] == "main",
            'caller ~ "*_*"': lambda e: e["parent"] and "_" in e["parent"]["name"],
        }, events)

    def test_module_file_and_line(self):
        source = (CALLS.parent / "uftrace-stall.c").read_text().split("\n")
        start = next(number for number, text in enumerate(source, 1) if re.match(r"static .*\bhash_key\(", text))
        own = set(re.findall(r"^\w.*?\b(\w+)\(.*\)$", "\n".join(source), re.M))
        self.assert_selects(CALLS, "--where", {
            f"line == {start}": lambda e: e["name"] == "hash_key",
            'file == "uftrace-stall.c"': lambda e: e["name"] in own,
            f'module == kvserver && line == {start}': lambda e: e["name"] == "hash_key",
        })
        groups = self.objects("report", "--by", "module,function", self.unpack("uftrace/dlopen"))
        modules = {group["by"]["function"]: group["by"]["module"] for group in groups}
        self.assertEqual([modules[name] for name in ("main", "twice", "count_down")], ["host", "libdouble.so", "libcount.so"])

    def test_running_runnable_and_asleep(self):
        trace = self.unpack("uftrace/threads-sched")
        events = self.calls(trace)
        longest = max(e.get("call", {}).get("asleep", 0) for e in events)
        self.assert_selects(trace, "--where", {
            f"asleep == {longest}": lambda e: e.get("call", {}).get("asleep") == longest,
            "asleep > 0": lambda e: e.get("call", {}).get("asleep"),
            "asleep - asleep / 2 * 2 == 1": lambda e: e.get("call", {}).get("asleep", 0) % 2,
            "running < duration": lambda e: "call" in e and e["call"]["asleep"] + e["call"]["runnable"],
        }, events)
        self.assertEqual(self.output("dump", "--where", "running + runnable + asleep != duration", trace), "")

    def test_a_word_that_is_also_built_in_stays_text(self):
        self.assertIn("no event's name is 'time'", self.errors("dump", "--where", "name == time", CALLS, status=0))
        self.assertEqual(self.output("dump", "--where", "comm != task", KERNEL), self.output("dump", "-w", 'comm != "task"', KERNEL))
        self.assert_selects(KERNEL, "--where", {
            "common_comm != next_comm": lambda e: e["fields"].get("next_comm") not in (None, e["task"].rsplit("-", 1)[0]),
            "next_comm == swapper/1": lambda e: e["fields"].get("next_comm") == "swapper/1",
        })

    def test_what_a_trace_does_not_record(self):
        self.assertIn("the switches of their tasks", self.errors("dump", "--where", "asleep == 0", JOBS, status=2))
        self.assertIn("the kernel's flags", self.errors("dump", "--where", "irqs_off", FRAMES, status=2))


class InTheBrowser(ScreenTest):
    def test_a_value_with_no_meaning_is_refused(self):
        terminal = self.browse(KERNEL)
        terminal.enter("=", "next_pid != ping")
        terminal.wait_for("'next_pid' is a number")

    def test_a_misspelt_name_runs_and_is_reported(self):
        terminal = self.browse(KERNEL)
        terminal.enter("=", "name == sched_swich")
        terminal.wait_for("did you mean 'sched_switch'?")

    def test_the_report_splits_each_total_by_state(self):
        trace = write_trace(self.scratch / "split.dat", [
            (10**6, "sys_enter_read", 1, 0, 3), switch(2 * 10**6, 1, 1, 2), (9 * 10**6, "sched_waking", 2, b"t1", 1),
            switch(12 * 10**6, 2, 0, 1), (13 * 10**6, "sys_exit_read", 1, 0, 0)])
        terminal = self.browse(trace, size=(110, 24))
        terminal.press("6")
        terminal.wait_for(re.compile(r"running +runnable +asleep"), re.compile(r" 2(.0+)?ms +3(.0+)?ms +7(.0+)?ms +read"))
        terminal.resize(80, 24)
        terminal.wait_for(re.compile(r"running 2(.0+)?ms +runnable 3(.0+)?ms +asleep 7(.0+)?ms"))

    def test_the_report_sorts_by_state_and_leaves_room_for_names(self):
        long_name = "a_function_whose_name_takes_forty_columns"
        trace = write_trace(self.scratch / "sorted.dat", [
            (10**6, "sys_enter_read", 1, 0, 3), switch(2 * 10**6, 1, 1, 2), (9 * 10**6, "sched_waking", 2, b"t1", 1),
            (10 * 10**6, "print", 2, TEXT, b"B|2|" + long_name.encode()), (15 * 10**6, "print", 2, TEXT, b"E|2"),
            switch(16 * 10**6, 2, 0, 1), (17 * 10**6, "sys_exit_read", 1, 0, 0)])
        terminal = self.browse(trace, size=(120, 24))
        terminal.press("6")
        read_first, long_first = (re.compile(rf" {a} *\n.* {b} *$", re.M) for a, b in (("read", long_name), (long_name, "read")))
        terminal.wait_for(read_first, re.compile(r" 7(.0+)?ms +7(.0+)?ms +read"))
        terminal.press(*"SSSSSS")
        terminal.wait_for(long_first)
        terminal.press("S")
        terminal.wait_for(read_first)
