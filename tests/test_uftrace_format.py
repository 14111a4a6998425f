"""Parts of the uftrace format that are written here rather than recorded."""
import re
import resource
import unittest

from uftrace_builder import BASE, ENTRY, EXIT, LOST, MAX_STACK, SESSION, START, Recording, pad, seconds
from uftrace_support import UftraceTest


class Machines(UftraceTest):
    def test_every_byte_order_and_word_size(self):
        for order, word in (("<", 4), (">", 4), ("<", 8), (">", 8)):
            with self.subTest(order=order, word=word):
                r = Recording("main", "mix", order=order, word=word)
                long = "i" if word == 4 else "q"
                r.info |= {"argspec": "mix@arg1,arg2/s,arg3/i16,fparg1,arg4/p", "retspec": "mix@retval/x32"}
                r.enter("main")
                r.call("mix", r.pack(long, -5) + r.string(b"abc") + pad(r.pack("h", -2), 4) + r.pack("d", 2.5)
                       + r.pack(long, r.address("main")), r.pack("I", 0xcafe))
                r.event(100011, r.pack("i", 3))
                r.perf(14, 0x2000)
                r.perf(14)
                r.leave("main")
                self.assertEqual(self.rows(r), ["main() {", '  mix(-5, "abc", -2, 2.500000, &main) = 0xcafe;',
                                                "  /* watch:cpu (cpu=3) */", "  /* linux:schedule */", "} /* main */"])

    def test_long_double_on_32_bit_arm(self):
        r = Recording("half", word=4)
        r.info |= {"argspec": "half@fparg1/80,arg1", "cpuinfo": "desc=ARMv7 Processor rev 4 (v7l)"}
        r.call("half", r.pack("di", 0.5, 7))
        self.assertEqual(self.rows(r), ["half(0.500000, 7);"])


class Symbols(UftraceTest):
    def test_a_map_with_a_line_for_each_segment(self):
        r = Recording("main")
        r.files[f"sid-{SESSION}.map"] = (f"{BASE:x}-{BASE + 0x1000:x} r--p 00000000 08:01 7    /bin/demo\n"
                                         f"{BASE + 0x1000:x}-{BASE + 0x2000:x} r-xp 00001000 08:01 7    /bin/demo\n"
                                         f"{BASE + 0x2000:x}-{BASE + 0x3000:x} rw-p 00000000 00:00 0 \n"
                                         "7ffd00000000-7ffd00021000 rw-p 00000000 00:00 0    [stack]\n")
        r.call("main")
        r.call(0x7ffd00000010)
        self.assertEqual(self.rows(r), ["main();", "<7ffd00000010>();"])

    def test_absolute_symbols(self):
        r = Recording("main", "other")
        r.features, r.files["demo.sym"] = MAX_STACK, r.symbols(bias=BASE)
        r.call("other")
        self.assertEqual(self.rows(r), ["other();"])

    def test_sizes_aliases_and_markers(self):
        r = Recording()
        r.files["demo.sym"] = ("0000000000002000 T late\n0000000000002010 ? __func_end\n"
                               "0000000000001000 00000010 T sized\n0000000000001000 00000010 T alias\n")
        for offset in (0x100f, 0x1010, 0x2008, 0x2010):
            r.call(BASE + offset)
        self.assertEqual(self.rows(r), ["sized();", f"<{BASE + 0x1010:x}>();", "late();", f"<{BASE + 0x2010:x}>();"])

    def test_a_library_replaces_the_one_at_its_address(self):
        r = Recording()
        for name in ("one", "two"):
            r.tasks.append(f'DLOP timestamp={seconds(r.time + 1)} tid=100 sid={SESSION} base=7f0000000000 '
                           f'libname="{name}/lib.so"')
            r.call(0x7f0000001004)
        r.files["lib.so.sym"] = "# path name: two/lib.so\n0000000000001000 00000010 T second\n"
        r.files["lib.so-0123.sym"] = "# path name: one/lib.so\n0000000000001000 00000010 T first\n"
        self.assertEqual(self.rows(r), ["first();", "second();"])

    def test_demangling(self):
        names = {
            "_ZN3foo3barIiEEvT_.isra.0": "foo::bar",
            "_ZThn8_N3Foo3runEv": "Foo::run",
            "_ZNSsC1Ev": "std::basic_string<>::basic_string<>",
            "_ZNSo5flushEv": "std::basic_ostream::flush",
            "_ZTV3Foo": "__vtable__Foo",
            "_ZN5words4main17h0123456789abcdefE": "words::main",
            "_ZN5words14Tally$LT$K$GT$3add17h0123456789abcdefE": "words::Tally<K>::add",
            "_RNvCsfLfy6EI15iL_5words4main": "words::main",
            "_RNvC1a1bINvC1a1bFGzzzzzzzzzz_EuE": "_RNvC1a1bINvC1a1bFGzzzzzzzzzz_EuE",
            "_ZZN1AcvT_IiEEvE1x": "A::operator(cast)::x",
            (nested := "_ZN1Acv" + "T_I" * 40 + "i" + "E" * 41 + "v"): nested,
            "_Znot_a_name": "_Znot_a_name",
            "evil\x1b[2J": "evil\\x1b[2J",
        }
        r = Recording(*names)
        for name in names:
            r.call(name)
        self.assertEqual(self.rows(r), [f"{name}();" for name in names.values()])

    def test_text_files_that_went_through_windows(self):
        r = Recording("main")
        r.info["argspec"] = "main"
        r.files |= {"demo.dbg": "E: enum e {A,B}\nF: 1000 main\nA: @arg1/e:e\n", "extern.dat": "100.5 a note\n",
                    "demo.sym": "0000000000001000 00000040 T main\n"}
        r.call("main", r.pack("q", 1))
        trace = self.build(r)
        for name in ("task.txt", f"sid-{SESSION}.map", "demo.sym", "demo.dbg", "extern.dat"):
            (trace / name).write_bytes(b"\xef\xbb\xbf" + (trace / name).read_bytes().replace(b"\n", b"\r\n"))
        self.assertEqual(self.rows(trace), ["main(B);", "/* external-data: a note */"])


class Specs(UftraceTest):
    def matched(self, pattern, kind="regex"):
        names = ("get_a", "get_b", "forget_it", "_ZN1VixEi", "_Znam")
        r = Recording(*names)
        r.info |= {"argspec": f".*@arg1/x;*@arg1/x;{pattern}@arg1/i", "pattern_type": kind}
        for name in names:
            r.call(name, r.pack("q", 1))
        return [row.removesuffix("(1);") for row in self.rows(r) if row.endswith("(1);")]

    def test_patterns(self):
        self.assertEqual(self.matched("get_a"), ["get_a"])
        self.assertEqual(self.matched("get_."), ["get_a", "get_b", "forget_it"])
        self.assertEqual(self.matched(r"\<get_[[:lower:]]$"), ["get_a", "get_b"])
        self.assertEqual(self.matched("V::operator[]"), ["V::operator[]"])
        self.assertEqual(self.matched("operator new[]"), ["operator new[]"])
        self.assertEqual(self.matched("get_?", "glob"), ["get_a", "get_b"])

    def test_a_pattern_does_not_replace_what_a_name_set(self):
        r = Recording("f")
        r.info["argspec"] = "f@arg2/x;.@arg1,arg2/i"
        r.call("f", r.pack("qq", 16, 1))
        self.assertEqual(self.rows(r), ["f(0x10, 1);"])

    def test_a_spec_with_no_payload(self):
        r = Recording("f")
        r.info["argspec"] = "f@arg1"
        r.call("f")
        self.assertEqual(self.rows(r), ["f();"])

    def test_enums(self):
        r = Recording("f")
        r.info |= {"argspec": "f@arg1/e:e,arg2/e:unknown", "enumauto": "enum e { A = 0x8, B = 020, B2 = 16, };"}
        for value in (16, 25, 3, -200000, 0x1234_0000_0008):
            r.call("f", r.pack("qq", value, 200000))
        self.assertEqual(self.rows(r), [f"f({text}, 200000);" for text in ("B2", "B2|A+0x1", "3", "0xfffcf2c0", "A")])


class Records(UftraceTest):
    def test_counters_of_the_processor(self):
        r = Recording()
        for number in range(100005, 100011):
            r.event(number, r.pack("qq", 7, 9))
        r.event(1000005)
        self.assertEqual(self.rows(r), [
            "/* read:pmu-cycle (cycle=7 instructions=9) */", "/* diff:pmu-cycle (cycle=+7 instructions=+9) */",
            "/* read:pmu-cache (refers=7 misses=9) */", "/* diff:pmu-cache (refers=+7 misses=+9) */",
            "/* read:pmu-branch (branch=7 misses=9) */", "/* diff:pmu-branch (branch=+7 misses=+9) */",
            "/* unknown-event (id=1000005) */"])

    def test_a_probe_named_like_a_function_has_its_own_rate(self):
        r = Recording("tick")
        r.files["events.txt"] = "EVENT: 1000000 tick\n"
        r.call("tick")
        r.event(1000000)
        self.assertEqual(self.output("report", self.build(r)).splitlines()[-1].split(), ["1", "500000.0", "tick"])

    def test_no_duration_is_guessed_across_lost_records(self):
        r = Recording("main", "a", "b")
        r.enter("main")
        r.enter("a")
        r.record(LOST, 0, 12)
        r.record(EXIT, 1, r.address("b"))
        events = self.objects("dump", self.build(r))
        self.assertEqual([(e["kind"], e["text"]) for e in events[2:]], [("lost", "LOST 12 records!!"), ("exit", "b()")])
        self.assertEqual((events[2]["time"], events[3]["depth"]), (events[1]["time"], 1))
        self.assertNotIn("duration_ns", events[3])

    def test_depth_past_the_fields_range(self):
        r = Recording("dive", "_setjmp")
        r.max_stack, r.stubs = 4000, {"_setjmp"}
        for _ in range(2100):
            r.enter("dive")
        r.leave("dive")
        r.record(EXIT, 1030, r.address("_setjmp"))
        r.record(EXIT, 2, r.address("_setjmp"))
        r.record(ENTRY, 2, r.address("dive"))
        events = self.objects("dump", self.build(r))
        self.assertEqual([e["depth"] for e in events], [*range(2100), 2099, 1030, 2, 2])
        self.assertEqual({e["name"] for e in events}, {"dive", "_setjmp"})

    def test_ties_go_by_the_order_of_the_task_list(self):
        r = Recording("f")
        for tid in (300, 100, 200):
            r.time = START
            r.enter("f", tid=tid)
        self.assertEqual([e["tid"] for e in self.objects("dump", self.build(r))], [300, 100, 200])

    def test_an_adopted_child_keeps_its_symbols(self):
        r = Recording("f")
        r.call("f")
        r.call("f", tid=200)
        trace = self.build(r)
        (trace / "task.txt").write_text(f"{r.tasks[0]}\nFORK timestamp={seconds(START + 5)} pid=200 ppid=1\n")
        self.assertEqual(self.rows(trace, tid=200), ["f();"])

    def test_a_time_filter_in_any_spelling(self):
        for typed, nanoseconds in ("1.5msec", 1_500_000), ("2US", 2000), ("1.25s", 1_250_000_000), ("900", 900):
            r = Recording("f")
            r.files["default.opts"] = f"-t {typed}\n"
            r.call("f")
            self.assertIn({"key": "time_filter_ns", "value": str(nanoseconds)},
                          self.objects("info", self.build(r))[0]["traces"][0]["facts"])

    def test_a_wait_counts_in_the_deepest_call_that_was_recorded(self):
        r = Recording("main")
        r.max_stack = 1
        r.enter("main")
        r.perf(14, 0x2000)
        r.perf(14)
        r.leave("main")
        self.assertEqual({row["name"]: row["self_ns"] for row in self.objects("report", self.build(r))},
                         {"main": 2000, "linux:schedule": 1000})

    def test_wall_clock_positions(self):
        r = Recording("early", "late")
        r.info["utc_offset"] = "1799999900"
        r.call("early")
        r.time += 2 * 10**9
        r.call("late")
        self.assertEqual(self.objects("dump", "--from", "2027-01-15 08:00:01", self.build(r))[0]["name"], "late")

    def test_many_threads_and_functions(self):
        r = Recording(*(f"f{i}" for i in range(6000)))
        for i in range(6000):
            r.call(f"f{i}", tid=100 + i % 2000)
        self.assertEqual(self.rows(r), [f"f{i}();" for i in range(6000)])

    def test_more_threads_than_descriptors(self):
        r = Recording(*(f"f{i}" for i in range(7)))
        for i in range(40_000):
            r.call(f"f{i % 7}", tid=100 + i % 100)
        trace = r.write(self.scratch / "many")
        few = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (24, 24))}
        for options in [], ["--from", "#0"]:
            self.assertEqual(re.findall(rb"f(\d)\(\);", self.run_program("dump", *options, trace, **few).stdout),
                             [b"%d" % (i % 7) for i in range(40_000)])


if __name__ == "__main__":
    unittest.main()
