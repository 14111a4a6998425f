"""Ruling events out by a pattern's literal never changes what --grep selects."""
import random
import re

from support import ProgramTest
from tracedat_builder import Trace

FORMATS = {
    "numbers": '"n=%d %#x %08X|%-6u|%+d %p %#o", REC->n, REC->n, REC->n, REC->n, REC->n, (void *)REC->n, REC->n',
    "labels": '"<%s> <%s>", __print_symbolic(REC->n, { 1, "One" }, { 2, "t w o" }), '
              '__print_flags(REC->n, "~", { 1, "LOW" }, { 2, "MID" }, { 4, "H\\x1bI" })',
    "choice": '"%s!%-8s;%c", REC->n & 1 ? "odd" : "even", REC->n & 2 ? "up" : "", REC->n + 80',
    "flags": '"is %s.", __print_flags(REC->n, "^", { 1, "RED" }, { 2, "GREEN" })',
    "symbol": '"at %pS, in %ps", (void *)(REC->n + 4096), (void *)(REC->n + 8192)',
    "broken": '"%d", no_such_helper(REC->n)',
}


class Prefilter(ProgramTest):
    def built_trace(self):
        trace = Trace(kallsyms="0000000000001000 T wake_up.part\n0000000000002000 t Zq$k\n0000000000003000 T end\n")
        trace.formats.update({name: ("demo", [("int n", "i")], text) for name, text in FORMATS.items()})
        payloads = [trace.payload(name, 1, n) for n in (0, 1, 2, 3, 7, 11, -5) for name in FORMATS]
        payloads += [trace.payload("sched_waking", 1, comm, 7) for comm in (b"n=3 0x3", b"caf\xe9", b"\xe2\x84\xaaelvin")]
        trace.buffers[0].cpus[0] = trace.pages(enumerate(payloads, 1000))
        return trace.write(self.scratch / "built.dat")

    def test_any_piece_of_a_text_finds_what_plain_matching_does(self):
        path, chance = self.built_trace(), random.Random(1)
        texts = [event["text"] for event in self.objects("dump", path)]
        pieces = {text[chance.randrange(len(text)):][:chance.randrange(2, 20)] for text in texts * 2}
        for piece in sorted(pieces | {"RED^GREEN", "Zq$k", "\\xe9", "\\x1bI", "(nil)"}):
            with self.subTest(piece=piece):
                # Text inside a group is never taken for the literal.
                plain = self.output("dump", "--grep", f"(?:{re.escape(piece)})", path)
                self.assertTrue(plain)
                self.assertEqual(self.output("dump", "--grep", re.escape(piece), path), plain)

    def test_ignoring_case(self):
        path = self.built_trace()
        for pattern, count in (("red\\^green", 4), ("zQ\\$K", 6), ("comm=kelvin", 1)):
            self.assertEqual(self.output("dump", "--count", "--ignore-case", "--grep", pattern, path), f"{count}\n")
