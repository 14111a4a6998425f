"""Ruling events out by their names, or by a pattern's literal, never changes what is selected."""
import random
import re

from ftrace_builder import line, mark, switch
from scan_support import ScanTest
from support import ProgramTest
from tracedat_builder import Trace
from uftrace_builder import Recording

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

    def recording(self):
        """sum() takes only integers, but one call of it also tells where it came from."""
        r = Recording("main", "sum", "say", "operator()", "größe")
        r.info |= {"argspec": "sum@arg1/i,arg2/x,arg3/o,arg4/u;say@arg1/s,arg2/p,fparg1,arg3/c64;größe@arg1",
                   "retspec": "sum@retval/p;say@retval/i;^oper@retval"}
        r.enter("main")
        for _ in range(2):
            r.call("sum", r.pack("qQQQ", -1234567890, 0xabcdef, 8, 7), r.pack("Q", r.address("main")))
            r.call("say", r.string(b"hello") + r.pack("Qdq", 0, 2.5, ord("Z")), r.pack("q", -3))
            r.call("operator()", None, r.pack("q", 42))
            r.call("größe", r.pack("q", 5))
        r.event(100013, r.pack("Q", r.address("main")))
        r.call("sum", r.pack("qQQQ", 1, 2, 3, 4), r.pack("Q", 0))
        r.leave("main")
        return r.write(self.scratch / "recording")

    def assert_pieces_are_found(self, path, count, *more):
        chance = random.Random(1)
        texts = [event["text"] for event in self.objects("dump", path)]
        pieces = {text[chance.randrange(len(text)):][:chance.randrange(2, 20)] for text in texts * count}
        for piece in sorted(pieces.union(more)):
            with self.subTest(piece=piece):
                # Text inside a group is never taken for the literal.
                plain = self.output("dump", "--format", "json", "--grep", f"(?:{re.escape(piece)})", path)
                self.assertTrue(plain)
                self.assertEqual(self.output("dump", "--format", "json", "--grep", re.escape(piece), path), plain)

    def test_any_piece_of_a_text_finds_what_plain_matching_does(self):
        self.assert_pieces_are_found(self.built_trace(), 2, "RED^GREEN", "Zq$k", "\\xe9", "\\x1bI", "(nil)")

    def test_any_piece_of_a_call_does_too(self):
        self.assert_pieces_are_found(self.recording(), 3, "sum(-1234567890, 0xabcdef, 010", "from main+", "= &main",
                                     "2.500000, 'Z'", "say() = -3", "operator() = 42", "e(5)")

    def test_a_literal_that_fills_an_array_or_is_longer(self):
        trace = Trace()
        comms = [b"abcdefghijklmnop", b"\x01bcdefghijklmnop", b"\x01" * 16]
        trace.buffers[0].cpus[0] = trace.pages(enumerate((trace.payload("sched_waking", 1, comm, 7) for comm in comms), 1000))
        path = trace.write(self.scratch / "built.dat")
        for piece, count in (("comm=abcdefghijklmnop pid=7", 1), ("x01bcdefghijklmnop pid", 1), ("\\x01" * 7 + " pid", 1),
                             ("comm=abcdefghijklmnopq pid=7", 0)):
            self.assertEqual(self.output("dump", "--count", "--grep", re.escape(piece), path), f"{count}\n", piece)

    def test_ignoring_case(self):
        path = self.built_trace()
        for pattern, count in (("red\\^green", 4), ("zQ\\$K", 6), ("comm=kelvin", 1)):
            self.assertEqual(self.output("dump", "--count", "--ignore-case", "--grep", pattern, path), f"{count}\n")


class UntrackedSlices(ScanTest):
    """With an index, the events that may match are picked out of each stream, and not tracked."""

    def assert_same_output(self, path, thin, whole):
        for extra in (), ("--count",), ("--from", "30%", "--limit", 9), ("--format", "json"):
            self.assertEqual(self.output("dump", *extra, *thin, path), self.output("dump", *extra, *whole, path), (path, thin))

    def test_every_format_gives_what_whole_slices_do(self):
        chance = random.Random(1)
        self.env["TRACENAV_SLICE_EVENTS"] = "61"
        for path in self.traces():
            self.run_program("index", path)
            for event in chance.choices(self.objects("dump", path), k=3):
                piece, name = re.escape(event["text"][-12:]), f'name == "{event["name"]}"'
                # A group hides the literal, and a depth needs tracking.
                self.assert_same_output(path, ["--grep", piece], ["--grep", f"(?:{piece})"])
                self.assert_same_output(path, ["--where", name], ["--where", f"{name} && depth >= 0"])
                self.assert_same_output(path, ["--where", name, "--grep", piece], ["--where", name, "--grep", f"(?:{piece})"])

    def test_an_event_that_is_left_out_still_holds_back_the_earlier_ones_after_it(self):
        trace = Trace()
        waking, ticks = trace.payload("sched_waking", 1, b"late", 7), [trace.payload("tick", 1, n) for n in (0, 1)]
        starts = range(1000, 21000, 1000)
        trace.buffers[0].cpus = {
            0: trace.pages([event for start in starts for event in ((start + 900, waking), (start + 500, ticks[0]))], per_page=1),
            1: trace.pages((start + 700, ticks[1]) for start in starts)}
        path = trace.write(self.scratch / "built.dat")
        self.env["TRACENAV_SLICE_EVENTS"] = "6"
        self.run_program("index", path)
        for selection in ("--where", 'name == "tick"'), ("--grep", "tick: n="):
            self.assertEqual(re.findall(r" n=(\d)", self.output("dump", *selection, path)), ["1", "0"] * len(starts))


class PassingOverLines(ProgramTest):
    """With an index, ftrace text is searched where it lies, and only the lines that may match are parsed."""
    ODDITIES = [
        mark(0, "first\nsecond part\nthird"),
        mark(0, "first\n" + ":" * 80),
        line(0, "tick: wide part", "a name that is wider than its column-5"),
        "CPU:1 [LOST 5 EVENTS]\n",
        "##### CPU 1 buffer started ####\n",
        "\n",
        line(0, "spoilt: part").replace("[000]", "[0?0]"),
        line(0, "funcgraph_entry:        0.120 us   |  leaf_part();"),
        line(0, "funcgraph_entry:                   |  outer_part() {") + line(0, "funcgraph_exit:         1.500 us   |  }"),
    ]
    PLAIN = [line(0, "padded:      key=3 part"), mark(0, "bell\x07 caf\u00e9 \u212aelvin\x7f"), mark(0, "crlf part\r"), mark(0, "one\n\nsecond part"), "\n",
             line(0, "tick: by=stranger", "odd name-99")]

    def built_trace(self):
        chance, lines = random.Random(1), []
        for time in range(40000):
            if time % 1500 == 1499:
                lines.append(self.ODDITIES[time // 1500 % len(self.ODDITIES)].replace("10.000000", f"10.{time:06}"))
            elif time % 211 == 0:
                lines.append(chance.choice(self.PLAIN).replace("10.000000", f"10.{time:06}"))
            elif time % 5 == 0:
                lines.append(switch(time, "sh-7", chance.choice("S" * 50 + "D"), "cat-8", cpu=chance.randrange(3)))
            else:
                lines.append(line(time, f"tick: count={chance.randrange(5000)}", cpu=chance.randrange(3)))
        (self.scratch / "trace").write_bytes("".join(lines).encode())
        return self.scratch / "trace"

    def test_it_finds_what_parsing_every_line_does(self):
        path = self.built_trace()
        patterns = ["prev_state=D ==> next", "count=4999", "count=1", "second part", "third", "wide part", "LOST 5", "DAMAGED", r"/\* outer_part",
                    r"leaf_part\(", "padded: key=3", "d: k", r"\\x07 caf", r"\\x7f", "crlf part", "name-99", "-99", "99", "(?i)PREV_STATE=d "]
        for self.env["TRACENAV_SLICE_EVENTS"] in "4096", "61":
            self.run_program("index", path, status=3)
            for pattern in patterns:
                for extra in (), ("--count",), ("--from", "30%", "--limit", 9):
                    with self.subTest(pattern=pattern, extra=extra):
                        # Text inside a group is never taken for the literal.
                        plain = self.output("dump", *extra, "--grep", f"(?:{pattern})", path, status=3)
                        self.assertNotIn(plain, ("", "0\n"))
                        self.assertEqual(self.output("dump", *extra, "--grep", pattern, path, status=3), plain)
            self.assertEqual(self.output("dump", "--ignore-case", "--grep", "KELVIN", path, status=3).count("elvin"),
                             path.read_text().count("elvin"))
