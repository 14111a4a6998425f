"""The kernel's trace text: layouts, wrappers, damage, and the same answers as from a trace.dat."""
import gzip
import re
import subprocess
import zlib

from ftrace_builder import GRAPH, GRAPH_WITH_SWITCHES, STORY, line, mark, switch
from support import EXAMPLES, ProgramTest

SAMPLE = EXAMPLES / "atrace-markers.txt"
BINARY = EXAMPLES / "sched-wakeup.dat"


class TextTest(ProgramTest):
    def write(self, text, name="trace"):
        path = self.scratch / name
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    def events(self, text, *args, status=0):
        return self.objects("dump", *args, self.write(text), status=status)

    def column(self, key, text, *args, status=0):
        return [event.get(key) for event in self.events(text, *args, status=status)]


class Layouts(TextTest):
    def test_columns(self):
        for text, wanted in [
            ("    io-7 [002] x-183     (    179) [003] .....    28.060236: a: b=1", ("io-7 [002] x-183", 3, "28.060236000")),
            ("<7952>-7952  (-----) [000] ...1   538.064761: a: b=1", ("<...>-7952", 0, "538.064761000")),
            ("          <idle>-0     [004] 12.991316512: a:     b=1", ("<idle>-0", 4, "12.991316512")),
            ("      sh-136      12dn.h4..  278us*: a: b=1", ("sh-136", 12, "0.000278000")),
            ("      sh-136       1d..1    278: a: b=1", ("sh-136", 1, "278")),
            ("   53.329088 |   3)     sh-15     |  d..1. |               |  /* a: b=1 */", ("sh-15", 3, "53.329088000")),
        ]:
            with self.subTest(text):
                event, = self.events(text + "\n")
                self.assertEqual((event["task"], event["cpu"], event["time"]), wanted)
                self.assertEqual((event["name"], event["text"], event["fields"]), ("a", "a: b=1", {"b": 1}))

    def test_flags(self):
        text = "".join(line(i, "a: b=1", flags=flags) for i, flags in enumerate(["....", "d.s2.", "dNH3.", "d..Za..", "b..1."]))
        for where, numbers in [("context == task", [0, 4]), ("context == softirq", [1]), ("context == hardirq", [2]),
                               ("context == nmi", [3]), ("irqs_off", [1, 2, 3]), ("preempt_count == 10", [3])]:
            self.assertEqual(self.column("number", text, "--where", where), numbers, where)

    def test_fields(self):
        for body, name, fields in [
            ("sched_waking: comm=a pid=1 x pid=9 prio=120 target_cpu=008", "sched_waking",
             {"comm": "a pid=1 x", "pid": 9, "prio": 120, "target_cpu": 8}),
            ("sched_switch:   B:6_2:151 [120] S ==> swapper/3:0 [120]", "sched_switch",
             {"prev_comm": "B:6_2", "prev_pid": 151, "prev_prio": 120, "prev_state": "S", "next_comm": "swapper/3",
              "next_pid": 0, "next_prio": 120}),
            ("sched_stat_runtime: comm=12 pid=9 runtime=25 [ns]", "sched_stat_runtime", {"comm": "12", "pid": 9, "runtime": 25}),
            ("kfree: ptr=0000000062007012 node=-1", "kfree", {"ptr": 0x62007012, "node": -1}),
            ("task_newtask: pid=9 comm=sh clone_flags=1200000", "task_newtask", {"pid": 9, "comm": "sh", "clone_flags": 0x1200000}),
            ("sys_openat(dfd: ffffff9c, flags: 80000)", "sys_enter_openat", {"dfd": 0xffffff9c, "flags": 0x80000}),
            ("sys_openat -> 0xfffffffffffffffe", "sys_exit_openat", {"ret": -2, "retval": -2}),
            ("sys_enter: NR 33 (b, 10)", "sys_enter", {"id": 33, "args": [11, 16]}),
            ("block_rq_issue: 254,1 RS 512 () 8 + 1 [dd]", "block_rq_issue",
             {"dev": 254 << 20 | 1, "rwbs": "RS", "bytes": 512, "cmd": "", "sector": 8, "nr_sector": 1, "comm": "dd"}),
            ("vfs_write <-ksys_write", "function", {"ip": "vfs_write", "parent_ip": "ksys_write"}),
            ("<stack trace>\n => a\n => b", "kernel_stack", {"caller": ["a", "b"]}),
            ("<user stack trace>\n =>  <0000000000460a63>", "user_stack", {"caller": [0x460a63]}),
            ("print: tracing_mark_write: C|7|queue|3", "print", {"buf": "C|7|queue|3", "pid": 7, "name": "queue", "value": 3}),
            ("  19: 98:R   + [000]    20:120:R rcuc/0", "wakeup",
             {"prev_pid": 19, "prev_prio": 98, "prev_state": "R", "next_cpu": 0, "next_pid": 20, "next_prio": 120,
              "next_state": "R", "next_comm": "rcuc/0"}),
        ]:
            with self.subTest(body):
                event, = self.events(line(0, body))
                self.assertEqual((event["name"], event["fields"]), (name, fields))

    def test_instances_and_losses(self):
        events = self.events("cpus=2\ncalls:             ping-142   [000]    12.000001: a: b=1\n"
                             "calls: CPU:1 [29 EVENTS DROPPED]\nCPU:0 [LOST EVENTS]\n"
                             "           x: y-14   [001]    12.000005: a: b=2\n")
        self.assertEqual((events[0]["task"], events[0]["fields"]["common_instance"]), ("ping-142", "calls"))
        self.assertEqual([(e["kind"], e["cpu"], e.get("lost"), e["time"]) for e in events[1:3]],
                         [("lost", 1, 29, "12.000005000"), ("lost", 0, None, "12.000005000")])
        self.assertEqual(events[3]["task"], "x: y-14")

    def test_a_system_call_that_is_recorded_twice_nests(self):
        bodies = ["sys_openat(dfd: 1)", "sys_enter: NR 257 (1)", "sys_openat -> 0x3", "sys_exit: NR 257 = 3"]
        rows = self.objects("report", self.write("".join(line(i, body) for i, body in enumerate(bodies))))
        self.assertEqual([(row["name"], row["calls"], row["total_ns"], row["self_ns"]) for row in rows],
                         [("openat", 1, 3000, 2000), ("syscall_257", 1, 1000, 1000)])

    def test_function_graph_without_a_clock(self):
        for self.env["TRACENAV_SLICE_EVENTS"] in ("1", "4096"):
            events = self.events(GRAPH)
            self.assertEqual([(e["tid"], e["kind"], e.get("function"), e.get("duration_ns")) for e in events], [
                (20, "enter", "vfs_read", None), (20, "enter", "rw_verify_area", None), (20, "exit", "rw_verify_area", 1500),
                (20, "enter", "schedule", None), (0, "event", None, None), (20, "exit", "schedule", 213696100),
                (20, "event", None, None), (20, "exit", "vfs_read", 213700000)])
        self.assertFalse(any("time" in event for event in events))
        self.assertEqual((events[6]["text"], events[7]["fields"]["retval"]), ("two\nlines", -22))
        self.assertEqual(self.output("dump", self.write(GRAPH)), re.sub(" +\n", "\n", GRAPH.split("#\n")[1]))
        row = self.objects("report", self.write(GRAPH))[0]
        self.assertEqual((row["name"], row["total_ns"], row["self_ns"]), ("vfs_read", 213700000, 2400))
        self.assertEqual(self.column("number", GRAPH, "--where", "duration < 2us"), [1, 2])

    def test_without_a_clock_events_are_never_taken_for_nanoseconds(self):
        text = GRAPH + " 1)               |  /* B|20|step */\n 1)               |  /* E|20 */\n"
        self.assertEqual([(e["kind"], e.get("duration_ns")) for e in self.events(text)[-2:]], [("enter", None), ("exit", None)])

    def test_without_a_clock_waits_have_no_length(self):
        trace = self.write(GRAPH_WITH_SWITCHES)
        self.assertEqual(len(self.objects("dump", "--spans", "runnable", trace)), 2)
        self.assertNotRegex(str(self.objects("info", trace)[0]["tasks"]), "_ns")
        self.assertEqual(self.objects("why", trace), [])
        self.assertRegex(self.output("why", trace), "\\Athe trace has no clock.* record timestamps.*\n\\Z")
        self.assertIn("record timestamps", self.errors("why", "--at", "#1", trace, status=1))
        self.assertRegex(self.output("stacks", "--at", "#3", trace), r"a-20 +runnable for 2 events\n")
        self.assertIn("spans have no duration", self.errors("dump", "--spans", "runnable", "-t", "1us", trace, status=2))

    def test_without_a_clock_recorded_durations_still_cut_and_give_self_times(self):
        never_ends = GRAPH + " 1)               |  last() {\n 1)   1.000 us    |    short();\n 1) ! 500.000 us  |    long();\n"
        for self.env["TRACENAV_SLICE_EVENTS"] in ("1", "4096"):
            self.assertEqual([e["function"] for e in self.events(never_ends, "-t", "100us") if e["kind"] == "enter"],
                             ["vfs_read", "schedule", "last", "long"])
            self.assertEqual(self.column("function", GRAPH, "--where", "self == 2400ns"), ["vfs_read"] * 2)

    def test_the_exit_of_a_leaf_keeps_the_order_of_times(self):
        text = "".join(f"   5.{time:06} |   {cpu})   sh-{cpu + 1}   | + 10.000 us   |  f();\n" for time, cpu in [(0, 0), (4, 1), (30, 1)])
        self.assertEqual([time[5:8] for time in self.column("time", text)], ["000", "004", "004", "014", "030", "040"])
        self.assertEqual(self.column("duration_ns", text)[1::2], [10000] * 3)


class Wrappers(TextTest):
    def test_every_wrapper_gives_the_same_events(self):
        plain, data = self.events(STORY), STORY.encode()
        page = "<!DOCTYPE html>\n<title>Android System Trace</title>\n<script>\n" + "x" * 1_500_000 + "\n</script>\n"
        for name, wrapped in {
            "crlf": data.replace(b"\n", b"\r\n"),
            "padded": data.replace(b"\n", b"   \n"),
            "byte order mark": b"\xef\xbb\xbf" + data,
            "utf-16": STORY.replace("\n", "\r\n").encode("utf-16"),
            "no last line end": data[:-1],
            "terminal": b"/ # cat trace\n# tracer: nop\n#\n" + data + b"/ # ",
            "gzip": gzip.compress(data[:300]) + gzip.compress(data[300:]),
            "zstd": subprocess.run(["zstd", "-c"], input=data, stdout=subprocess.PIPE, check=True).stdout,
            "atrace": b"capturing trace... done\nTRACE:\n" + zlib.compress(data) + b"junk",
            "atrace through an old adb": (b"TRACE:\n" + zlib.compress(data, 0)).replace(b"\n", b"\r\n"),
            "page": page + f'<script class="trace-data" type="application/text">\n{STORY}  </script>\n{{"a": 1}}\n</html>\n',
            "old page": page + 'var linuxPerfData = "\\\n' + ("# tracer: nop\n" + STORY).replace("\n", "\\n\\\n") +
                        '   dummy-0000  [000] 0.0: 0: trace_event_clock_sync: parent_ts=0.0\\n";\n</script>\n',
        }.items():
            with self.subTest(name):
                self.assertEqual(self.events(wrapped), plain)
                self.assertEqual(self.output("dump", self.write(wrapped)), STORY)

    def test_a_header_alone_is_an_empty_trace(self):
        self.assertEqual(self.events("# tracer: nop\n#\n"), [])

    def test_lines_that_end_in_cr_alone_are_refused(self):
        self.assertIn("CR alone", self.errors("dump", self.write(STORY.replace("\n", "\r")), status=1))

    def test_a_layout_without_columns_names_the_options(self):
        self.assertIn("context-info", self.errors("dump", self.write("# tracer: nop\n" + "cpu_idle: state=1\n" * 3), status=1))


class Damage(TextTest):
    def test_a_cut_line_is_damage_and_a_prompt_is_not(self):
        path = self.write(STORY + "              sh-7       [00")
        self.assertRegex(self.errors("dump", path, status=3), f"cut short, at byte {len(STORY)}")
        self.assertEqual(self.output("dump", path, status=3), STORY)
        text = line(0, "cpu_idle: state=1 cpu_id=0")
        done = self.run_program("dump", self.write(text + "host-1 # exit\nlogout\nme@pc-2:~$ "))
        self.assertEqual((done.stdout.decode(), done.stderr), (text, b""))

    def test_no_call_is_timed_across_wiped_bytes(self):
        text = mark(0, "B|7|a") + mark(1, "E")[:50] + "\0" * 99 + "\n" + mark(9, "E")
        events = self.events(text, status=3)
        self.assertEqual([(e["kind"], e.get("duration_ns")) for e in events], [("enter", None), ("lost", None), ("exit", None)])

    def test_spoilt_and_wrapped_lines(self):
        whole = switch(0, "sh-7", "S", "io-8")
        self.assertIn("columns", self.errors("dump", self.write(whole + whole.replace("[", "{") + whole), status=3))
        self.assertIn("wrapped", self.errors("dump", self.write(whole[:80] + "\n" + whole[80:] + whole), status=3))

    def test_cut_compressed_text_gives_its_start(self):
        text = "".join(line(i, f"a: b={i * 7919}") for i in range(3000))
        packed = gzip.compress(text.encode())
        done = self.run_program("dump", self.write(packed[:len(packed) // 2]), status=3)
        self.assertIn(b"gzip data is cut short", done.stderr)
        self.assertTrue(done.stdout.decode().startswith(text[:len(text) // 3]))

    def test_limits(self):
        long = self.write(mark(0, "x" * 2_000_000) + mark(1, "end"))
        self.assertIn("longer than the limit", self.errors("dump", long, status=3))
        self.assertEqual(self.objects("dump", long, status=3)[-1]["fields"]["buf"], "end")
        bomb = subprocess.run(["zstd", "-c"], input=(STORY + ("#" * 99_999 + "\n") * 700).encode(), stdout=subprocess.PIPE, check=True)
        self.assertIn("1000 times", self.errors("dump", self.write(bomb.stdout), status=3))

    def test_text_cannot_act_on_the_terminal(self):
        self.assertIn("\\x1b[2J", self.output("dump", self.write(mark(0, "\x1b[2J"))))


class Questions(TextTest):
    def test_text_answers_as_the_binary_that_it_was_printed_from(self):
        text = self.write(self.output("dump", BINARY))

        def essence(path):
            return [(e["time"], e["tid"], e["cpu"], e["kind"], e["name"], e.get("duration_ns"),
                     {key: value for key, value in e["fields"].items() if key not in ("prev_state", "ip", "buf")})
                    for e in self.objects("dump", path)]

        for ours, theirs in zip(essence(text), essence(BINARY), strict=True):
            self.assertEqual(ours, theirs)
        question = ("report", "--spans", "runnable", "--by", "tid", "--of", "duration")
        self.assertGreater(len(self.objects(*question, text)), 3)
        self.assertEqual(self.objects(*question, text), self.objects(*question, BINARY))

    def test_cuts_tables_and_spans(self):
        path = self.write(STORY)
        self.assertEqual([(row["name"], row["total_ns"]) for row in self.objects("report", "-F", "draw", path)],
                         [("draw", 100000), ("sched_switch", 0)])
        rows = self.objects("report", "--where", 'name == "sched_switch"', "--by", "prev_state", path)
        self.assertEqual(len(rows), 2)
        for kind, duration in [("runnable", 20000), ("asleep", 60000)]:
            span = self.objects("dump", "--spans", kind, "--where", "tid == 7", path)[0]
            self.assertEqual(span["duration_ns"], duration)
        self.assertEqual(self.column("number", STORY, "--where", "asleep == 60us && running == 20us"), [1, 5])

    def test_why_follows_the_waker(self):
        answer, = self.objects("why", "--at", "#1", self.write(STORY))
        self.assertEqual([answer[key] for key in ("name", "running_ns", "runnable_ns", "asleep_ns")], ["draw", 20000, 20000, 60000])
        self.assertEqual([(step["tid"], step["state"], step["duration_ns"]) for step in answer["path"]],
                         [(7, "running", 10000), (8, "running", 60000), (7, "runnable", 20000), (7, "running", 10000)])

    def test_a_jump_needs_no_index_and_slices_change_nothing(self):
        lines = [mark(i // 3 * 10, f"n={i}\n more") for i in range(3000)]
        path = self.write("".join(lines))
        for first in (0, 1500, 2997):
            self.assertEqual(self.output("dump", "--from", f"10.{first // 3 * 10:06}", "--limit", 3, path), "".join(lines[first:first + 3]))
        self.assertEqual([file for file in self.cache.rglob("*") if file.is_file()], [])
        whole = self.objects("dump", SAMPLE)
        self.env["TRACENAV_SLICE_EVENTS"] = "7"
        self.assertEqual(self.objects("dump", "--from", "#101", SAMPLE), whole[101:])

    def test_merging_puts_a_thread_on_one_stack(self):
        text = self.write(mark(82_831_000, "B|200|outer", "seq-200") + mark(82_832_000, "E", "seq-200"))
        events = self.objects("dump", "--limit", 4, text, BINARY)
        self.assertEqual([(e["name"], e["tid"]) for e in events], [("print", 200), ("sys_exit", 200), ("sys_enter", 200), ("print", 200)])
        self.assertEqual((events[2]["depth"], events[3]["duration_ns"]), (1, 1_000_000))

    def test_the_sample(self):
        self.assertEqual(self.objects("info", SAMPLE)[0]["format"], "ftrace")
        self.assertEqual(self.output("dump", SAMPLE), re.sub(r"(?m)^#.*\n", "", SAMPLE.read_text()))
