"""Real uftrace recordings, and the values that uftrace itself gets wrong in them."""
import re
import unittest

from support import EXAMPLES
from uftrace_support import UftraceTest

SAMPLE = EXAMPLES / "uftrace-stall"


class Sample(UftraceTest):
    def test_layout(self):
        lines = self.dump(SAMPLE).splitlines()
        self.assertEqual(lines[0], "# DURATION     TID        TIMESTAMP       FUNCTION")
        self.assertRegex("\n".join(lines), r"(?m)^   1\.913 us \[ 26699\] [ \d]{8}\.\d{9} \| __monstartup\(\);$")

    def test_the_stall_is_found(self):
        waits = self.objects("dump", "--where", 'name == "pthread_mutex_lock" && duration > 50ms', SAMPLE)
        self.assertEqual(sorted(e["task"] for e in waits if e["kind"] == "exit"),
                         ["worker-1-26701", "worker-2-26702", "worker-3-26703"])

    def test_report(self):
        rows = {row["name"]: row for row in self.objects("report", SAMPLE)}
        self.assertEqual(rows["load_entry"]["calls"], 240)
        self.assertEqual((rows["flush_store"]["total_ns"] // 1000, rows["flush_store"]["self_ns"]), (79730, 316803))

    def test_info(self):
        text = self.output("info", SAMPLE)
        for fact in ("uftrace v0.13", "/tmp/kvserver/kvserver", "exited with code 0", "64-bit"):
            self.assertIn(fact, text)

    def test_any_of_its_files_opens_it(self):
        whole = self.output("dump", SAMPLE)
        for name in ("info", "task.txt", "26699.dat", "kvserver.sym", "perf-cpu0.dat"):
            self.assertEqual(self.output("dump", SAMPLE / name), whole)

    def test_default_path(self):
        (self.scratch / "uftrace.data").symlink_to(SAMPLE)
        self.assertIn(b"flush_store", self.run_program("dump", cwd=self.scratch).stdout)

    def test_seeks_agree_with_a_scan(self):
        self.env["TRACENAV_SLICE_EVENTS"] = "7"
        events = self.objects("dump", SAMPLE)
        self.run_program("index", SAMPLE)
        for number in range(0, len(events), 499):
            self.assertEqual(self.objects("dump", "--from", f"#{number}", "--limit", 9, SAMPLE),
                             events[number:number + 9])


class Arguments(UftraceTest):
    def test_explicit_formats(self):
        self.assert_all_in([
            "signed_ints(-128, -32768, -2147483648, -4611686018427387904) = -4611686016279937152;",
            "unsigned_ints(255, 65535, 100000, 0x186a1) = 0x40e3f;",
            "hex_ints(0, 0, 0, 0) = 0;",
            "plain(-100000) = 0xfffe7960;",
            "plain(-65535) = -65535;",
            r'text("new\nline") = "new\nline";',
            r'text("bell\x07 esc\x1b[0m bs\b") = "bell\x07 esc\x1b[0m bs\b";',
            "text_mix('q', \"one\", -2, \"three\");",
            r"letter('\0') = '\0';",
            "single(1.500000, -0.250000) = -0.375000;",
            "extended(1.125000) = 2.250000;",
            "pointer(&table) = &table;",
            "open_mode(O_TRUNC|O_CREAT|O_RDWR);",
            "on_stack(blob{...}, 9);",
            r"reordered('\x03', 1, 0x2);",
        ], self.bare_rows("explicit-args"))

    def test_automatic_formats(self):
        self.assert_all_in([
            "pick_colour(GREEN, F_GIFT|F_SALE) = BLUE;",
            "pick_colour(BLACK, F_HEAVY|F_SALE|F_NEW+0x5) = BLACK;",
            "nothing(none{}, 3) = none{};",
            "precise(10.000000) = 3.333333;",
            'open("/dev/null", O_CLOEXEC|O_WRONLY) = 4;',
        ], self.bare_rows("auto-args"))

    def test_patterns_and_modules(self):
        self.assert_all_in(['greet_person("Ada") {', "greet_person(0) {", 'buf_append("Hi ") {',
                            'buf_append(0x55b2de4e0620, "Hi ") {', 'strcat("Hi ", "Ada") = "Hi Ada";'],
                           self.bare_rows("nest-libcall-regex"))

    def test_typed_fields(self):
        events = self.objects("dump", self.unpack("uftrace/explicit-args"))
        first = {(e["name"], e["kind"]): e for e in reversed(events)}
        self.assertEqual(first["text_mix", "enter"]["fields"], {"arg1": "q", "arg2": "one", "arg3": -2, "arg4": "three"})
        self.assertEqual(first["single", "enter"]["fields"], {"fparg1": 1.5, "fparg2": -0.25})
        self.assertEqual(first["only_result", "exit"]["fields"], {"retval": -1})
        self.assertEqual(first["only_result", "exit"]["text"], "only_result() = -1")
        self.assertEqual(first["only_args", "enter"]["text"], "only_args(4, 5)")

    def test_newer_recorder(self):
        self.assert_all_in(["set_mode(0100644) = 0644;", "book(CREDIT, 500) { /* from earn+0x23 */",
                            "/* watch:var (balance=1f4) */", "plugin_run(2) {"], self.bare_rows("new-features"))


class Names(UftraceTest):
    def names(self, fixture):
        return {row["name"] for row in self.objects("report", self.unpack(f"uftrace/{fixture}"))}

    def test_cxx(self):
        self.assertLessEqual({"_GLOBAL__N_1::Guard::~Guard", "_GLOBAL__sub_I_geo::scale", "geo::Square::name::cxx11",
                              "geo::Vec::operator(cast)", "geo::Vec::operator<<=", "main::$_0::operator()",
                              "operator new[]", "std::__cxx11::basic_string::basic_string"}, self.names("cxx"))

    def test_python(self):
        self.assertLessEqual({"__main__.<module>", "Account.total.<locals>.<genexpr>"}, self.names("python"))

    def test_libraries_loaded_at_one_address(self):
        names = self.names("dlopen")
        self.assertLessEqual({"double_init", "twice", "plugin_run"}, names)
        self.assertEqual([name for name in names if name.startswith("<")], [])


class Stacks(UftraceTest):
    def test_a_forked_child_has_no_duration_for_inherited_calls(self):
        events = self.objects("dump", self.unpack("uftrace/fork"))
        exits = [e for e in events if e["name"] == "fork" and e["kind"] == "exit"]
        entries = [e for e in events if e["name"] == "fork" and e["kind"] == "enter"]
        self.assertEqual(len(exits), 2 * len(entries))
        self.assertEqual(sum("duration_ns" in e for e in exits), len(entries))

    def test_a_failed_exec_returns(self):
        events = self.objects("dump", self.unpack("uftrace/fork-exec"))
        entry, leave = (e for e in events if e["tid"] == 23428 and e["name"] == "execl")
        self.assertEqual((entry["text"], entry["depth"], leave["depth"]), ('execl("./missing")', 3, 3))
        self.assertLess(leave["duration_ns"], 1_000_000)

    def test_exec_starts_another_program(self):
        trace = self.unpack("uftrace/fork-exec")
        self.assertIn("  count_letters() {", self.rows(trace, tid=23426))
        self.assertIn('  hash_word("second") {', self.rows(trace, tid=23427))
        mains = [e["task"] for e in self.objects("dump", trace) if e["text"] == "main()" and e["kind"] == "enter"]
        self.assertEqual((mains[0], mains[-1]), ("launcher-23424", "tool-23424"))

    def test_longjmp_to_an_older_buffer(self):
        trace = self.unpack("uftrace/longjmp-signals")
        self.assertEqual([row for row in self.rows(trace) if "linux:" not in row][-5:],
                         ["    } /* _setjmp */", "    note();", "  } /* nested_recovery */", "  note();", "} /* main */"])
        self.assertNotIn("remaining functions", self.dump(trace))

    def test_calls_left_open(self):
        self.assertIn("task: 23536\n[1] wait_forever\n[0] idler\n\n", self.dump(self.unpack("uftrace/exit-deep")))


class Events(UftraceTest):
    def test_counters_probes_and_notes(self):
        self.assert_all_in(["/* watch:cpu (cpu=1) */", "/* read:page-fault (major=0 minor=772) */",
                            "/* diff:page-fault (major=+0 minor=+256) */", "/* pages:allocated */",
                            "/* diff:proc/statm (vmsize=-1028KB vmrss=-1028KB shared=+0KB) */",
                            "/* external-data: first round */"], self.bare_rows("events"))

    def test_schedule_events(self):
        text = self.dump(self.unpack("uftrace/threads-sched"))
        self.assertIn("  72.727 us [ 23379]     1538.808057067 | /* linux:schedule (pre-empted) */\n", text)
        self.assertIn(" 332.153 us [ 23379]     1538.812461837 |     /* linux:sched-in */\n", text)
        self.assertIn('|     /* linux:task-name (comm="eater-one") */\n', text)

    def test_minutes(self):
        self.assertRegex(self.dump(self.unpack("uftrace/time-filter")), r"1\.00\d  m .* \| \} /\* main \*/")

    def test_kernel_calls_nest_under_the_programs(self):
        rows = self.rows(self.unpack("uftrace/kernel-calls"))
        at = rows.index("    open() {")
        self.assertEqual(rows[at + 1:at + 4], ["      x64_sys_call() {", "        __x64_sys_openat() {",
                                               "          do_sys_openat2();"])
        self.assertIn("        /* sched:sched_waking (comm=rcu_preempt pid=15 prio=120 target_cpu=000) */", rows)
        self.assertIn("            /* sched:sched_waking (comm=copyfile pid=136 prio=120 target_cpu=001) */", rows)

    def test_a_kernel_function_with_several_names(self):
        trace = self.unpack("uftrace/kernel-calls")
        symbols = (trace / "kallsyms").read_text()
        (line,) = re.findall(r"(?m)^.* do_sys_openat2\n", symbols)
        for aliases, wanted in (("t __do_sys_f,T __ia32_sys_f,T __x64_sys_f", "__x64_sys_f"),
                                ("T __ia32_sys_f,T __x64_sys_g", "__ia32_sys_f"), ("T SyS_f,T sys_f", "sys_f"),
                                ("t a,T bb,T c", "bb"), ("t a,T bb,t c", "c"), ("T a,W bb", "a")):
            lines = "".join(f"{line.split()[0]} {alias}\n" for alias in aliases.split(","))
            (trace / "kallsyms").write_text(symbols.replace(line, lines))
            rows = self.rows(trace)
            self.assertEqual(rows[rows.index("        __x64_sys_openat() {") + 1].strip(), f"{wanted}();")


if __name__ == "__main__":
    unittest.main()
