"""Recordings from other architectures, with other options of the recorder, and from QEMU's plugin."""
import struct

from uftrace_builder import ENTRY, EXIT, START, Recording, seconds
from uftrace_support import UftraceTest

UNIX_TIME = 1_798_320_308 * 10**9  # 2026-12-26 21:25:08 UTC


class Recorders(UftraceTest):
    def test_a_long_double_that_is_not_the_x87s(self):
        for cpu, stored in (("ARM64 (v8)", 8), ("RISCV64", 12)):
            recording = Recording("scale")
            recording.info |= {"cpuinfo": f"desc={cpu}", "argspec": "scale@fparg1/80,arg2"}
            recording.call("scale", bytes(stored) + struct.pack("<q", 12))
            self.assertEqual(self.rows(recording), ["scale(?, 12);"])
            self.assertEqual(self.objects("dump", self.build(recording))[0]["fields"], {"fparg1": None, "arg2": 12})

    def test_specs_match_names_in_the_form_that_demangle_chose(self):
        for option, spec in (("--demangle=no", "_ZN3geo4areaEii"), ("--demangle off", "areaEii$"),
                             ("--dem=full", r"area\(int,.int\)")):
            recording = Recording("_ZN3geo4areaEi", "_ZN3geo4areaEii")
            recording.info |= {"cmdline": f"uftrace record {option} demo", "argspec": f"{spec}@arg1,arg2;area.?i(nt.)?$@arg1"}
            recording.call("_ZN3geo4areaEi", struct.pack("<q", 7))
            recording.call("_ZN3geo4areaEii", struct.pack("<qq", 3, 5))
            self.assertEqual(self.rows(recording), ["geo::area(7);", "geo::area(3, 5);"], option)

    def assert_dated(self, trace, events):
        self.assertEqual(self.output("dump", "--count", "--from", "2026-12-26 21:25:08", "--to", "2026-12-26 21:25:09", trace),
                         f"{events}\n")

    def test_the_realtime_clock_needs_no_offset(self):
        recording = Recording("tick")
        recording.info["utc_offset"] = "1798319356"
        recording.tasks = [recording.tasks[0].replace(seconds(START), seconds(UNIX_TIME))]
        recording.time = UNIX_TIME
        recording.call("tick")
        self.assert_dated(self.build(recording), 2)

    def test_qemu(self):
        """Its entries count their depth from 1, and its returns have one less or, when it unwinds, the same."""
        recording = Recording("boot", "tick")
        recording.info = {"exename": "", "cmdline": "", "pattern_type": "regex", "uftrace_version": ""}
        recording.time = UNIX_TIME
        recording.record(ENTRY, 1, recording.address("boot"))
        for _ in range(500):
            recording.record(ENTRY, 2, recording.address("tick"))
            recording.record(EXIT, 1, recording.address("tick"))
        recording.record(EXIT, 1, recording.address("boot"))
        recording.files["demo.dbg"] = "F: 0x1040 tick\nL: 23 firmware.c\n"
        trace = self.build(recording)
        listing = next(trace.glob("*.map"))
        listing.write_text("# a comment\n" + listing.read_text())
        self.assertEqual({row["name"]: (row["calls"], row["total_ns"]) for row in self.objects("report", trace)},
                         {"boot": (1, 1001000), "tick": (500, 500000)})
        self.assertEqual(self.rows(trace)[:2], ["boot() {", "  tick();"])
        self.assertEqual(self.output("dump", "--count", "--where", "line == 23", trace), "1000\n")
        self.assert_dated(trace, 1002)
