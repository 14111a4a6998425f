"""What survives of a damaged uftrace recording."""
import os
import random
import shutil
import unittest

from support import EXAMPLES
from uftrace_builder import SESSION, Recording
from uftrace_support import UftraceTest

GAP = "/* LOST records: the file is damaged here */"
CALLS = 400
CALL_BYTES = 16 + 16 + 16 + 8


def loop(order="<"):
    r = Recording("main", "step", order=order)
    r.info |= {"argspec": "step@arg1/i32,arg2/s", "retspec": "step@retval"}
    r.enter("main")
    for i in range(CALLS):
        r.call("step", r.pack("i", i) + r.string(b"payload"), r.pack("q", i))
    r.leave("main")
    return r


def step(i):
    return f'  step({i}, "payload") = {i};'


class Damage(UftraceTest):
    def salvage(self, trace, message):
        errors = self.errors("dump", trace, status=3)
        self.assertRegex(errors, message)
        self.assertEqual(len(errors.splitlines()), len(set(errors.splitlines())))
        return self.rows(trace, status=3)

    def spoiled(self, change, message):
        r = loop()
        change(r.records[100])
        return self.salvage(self.build(r), message)

    def test_cut_anywhere_in_a_record(self):
        for extra in (3, 16, 21):
            def cut(data):
                del data[16 + 10 * CALL_BYTES + extra:]
            rows = self.spoiled(cut, r"100\.dat: the file ends in the middle of a record, at byte 576")
            self.assertEqual(rows, ["main() {", *map(step, range(10)), GAP])

    def test_decoding_resumes_after_zeroes(self):
        def zero(data):
            data[16 + 10 * CALL_BYTES:16 + 300 * CALL_BYTES - 5] = bytes(290 * CALL_BYTES - 5)
        rows = self.spoiled(zero, r"100\.dat: records are overwritten, at byte 576")
        self.assertEqual(rows, ["main() {", *map(step, range(10)), GAP, *map(step, range(300, CALLS)), "} /* main */"])

    def test_a_small_hole_is_not_taken_for_values(self):
        def zero(data):
            data[16 + 10 * CALL_BYTES:16 + 11 * CALL_BYTES] = bytes(CALL_BYTES)
        self.assertEqual(self.spoiled(zero, "at byte 576")[10:13], [step(9), GAP, step(11)])

    def test_a_flipped_time_spoils_one_record(self):
        for byte, bit in ((4, 0x10), (5, 1), (7, 0x40), (7, 0x80)):
            def flip(data):
                data[16 + 10 * CALL_BYTES + byte] ^= bit
            rows = self.spoiled(flip, r"100\.dat: .*overwritten, at byte 576")
            self.assertEqual(rows[11:14], [GAP, "  } = 10; /* step */", step(11)])
            self.assertEqual(len(rows), CALLS + 3)

    def test_a_spoiled_length_loses_only_the_values(self):
        def lengthen(data):
            data[16 + 10 * CALL_BYTES + 21] = 0x7f
        rows = self.spoiled(lengthen, "values of step do not fit")
        self.assertEqual(rows[10:13], [step(9), "  step(?) = 10;", step(11)])

    def test_specs_that_do_not_fit(self):
        r = loop()
        r.info["argspec"] = "step@arg1/i32"
        self.assertEqual(self.salvage(self.build(r), "values of step do not fit")[1:-1],
                         [f"  step(?) = {i};" for i in range(CALLS)])

    def test_missing_symbols_or_map(self):
        r = loop()
        for name in ("demo.sym", f"sid-{SESSION}.map"):
            trace = self.build(r)
            (trace / name).unlink()
            rows = self.salvage(trace, f"{name}: the file is missing")
            self.assertEqual(rows[1:-1], [f"  <{r.address('step'):x}>(?) = ?;"] * CALLS)

    def test_lost_symbols_lend_no_names(self):
        r = Recording("a", "b", "c", "d")
        r.files["demo.sym"] = r.symbols().replace("T b", "\0\0\0")
        for name in "bc":
            r.call(name)
        self.assertEqual(self.salvage(self.build(r), r"demo\.sym: a line"), [f"<{r.address('b'):x}>();", "c();"])

    def test_cut_symbols(self):
        r = Recording("a", "b", "c")
        r.files["demo.sym"] = r.symbols().partition("0000000000001080")[0]
        r.call("a")
        self.assertEqual(self.salvage(self.build(r), r"demo\.sym: the file is cut short"), ["a();"])

    def test_missing_task_list(self):
        trace = self.build(loop())
        (trace / "task.txt").unlink()
        self.assertEqual(self.salvage(trace, r"task\.txt: the file is missing")[1], step(0))

    def test_missing_records(self):
        r = loop()
        r.call("main", tid=101)
        trace = self.build(r)
        (trace / "100.dat").unlink()
        self.assertEqual(self.salvage(trace, r"100\.dat: the file is missing"), ["main();"])

    def test_a_thread_may_have_recorded_nothing(self):
        r = loop()
        r.info["taskinfo"] = "tids=100,101"
        self.assertIn("101.dat: no such file", self.errors("dump", self.build(r), status=0))

    def test_interrupted_recording(self):
        for order in "<>":
            for kept in (None, 0, 20, 40, 70):
                with self.subTest(order=order, kept=kept):
                    trace = self.build(loop(order))
                    os.unlink(trace / "info") if kept is None else os.truncate(trace / "info", kept)
                    self.assertEqual(self.salvage(trace, "/info: "),
                                     ["main() {", *["  step(?) = ?;"] * CALLS, "} /* main */"])

    def test_info_that_may_not_be_read(self):
        trace = self.build(loop())
        (trace / "info").chmod(0)
        self.give_up_root()
        self.assertEqual(self.salvage(trace, "/info: ")[1], "  step(?) = ?;")
        self.assertRegex(self.errors("dump", trace, status=3), r"(?i)\Atracenav: \S*/info: permission.*\n\Z")

    def test_another_file_version(self):
        r = loop()
        r.files["info"] = r.header().replace(b"\4", b"\5", 1)
        self.assertIn("file version 5 is not supported", self.errors("dump", self.build(r), status=1))

    def test_a_pipe_among_the_files(self):
        trace = self.build(loop())
        (trace / "demo.sym").unlink()
        os.mkfifo(trace / "demo.sym")
        self.assertEqual(len(self.salvage(trace, r"demo\.sym: not a regular file")), CALLS + 2)

    def test_schedule_events_resume_after_damage(self):
        r = Recording("main")
        r.enter("main")
        for _ in range(3):
            r.perf(14, 0x2000)
            r.perf(14)
        r.leave("main")
        data = r.files["perf-cpu0.dat"]
        r.files["perf-cpu0.dat"] = data[:48] + bytes(48) + data[96:]
        self.assertEqual(self.salvage(self.build(r), r"perf-cpu0\.dat: records are overwritten, at byte 48"),
                         ["main() {", "  /* linux:schedule */", GAP, "  /* linux:schedule */", "} /* main */"])

    def test_kernel_files(self):
        for name, survivor in (("kallsyms", "      <ffffffff"), ("kernel_header", "    open();")):
            trace = self.unpack("uftrace/kernel-calls")
            (trace / name).unlink()
            self.assertTrue(any(row.startswith(survivor) for row in self.salvage(trace, f"{name}: the file is missing")))

    def test_a_pattern_that_backtracks_without_end(self):
        r = Recording("a" * 200 + "b")
        r.info["argspec"] = "^(a|aa)+(a|aa)+$@arg1/s;.@arg1"
        r.call("a" * 200 + "b", r.pack("q", 1))
        self.assertEqual(self.rows(r), ["a" * 200 + "b(1);"])

    def test_random_damage_reads_the_same_in_any_batches(self):
        pick = random.Random(1)
        for attempt in range(6):
            trace = shutil.copytree(EXAMPLES / "uftrace-stall", self.scratch / str(attempt))
            path = trace / "26701.dat"
            data = bytearray(path.read_bytes())
            for _ in range(30):
                at = pick.randrange(len(data) - 40)
                data[at:at + 40] = pick.randbytes(40)
            path.chmod(0o600)
            path.write_bytes(data)
            self.assertGreater(len(self.rows(trace, status=3, tid=26701)), len(self.rows(EXAMPLES / "uftrace-stall", tid=26701)) * 0.8)


if __name__ == "__main__":
    unittest.main()
