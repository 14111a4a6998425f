"""apitrace files that are cut, corrupt or beyond a limit."""
import gzip
import random
import re
import subprocess
from pathlib import Path

import test_apitrace
from apitrace_builder import Bitmask, Builder, Enum, Raw, number, snappy, snappy_chunk, string
from support import command_line


def numbered_calls(count):
    builder, pick = Builder(), random.Random(0)
    for i in range(count):
        builder.call("f", i=i, data=pick.randbytes(20))
    return builder


def lines_of(count):
    return [f"{i} @0 f(i = {i}, data = blob(20))" for i in range(count)]


class Damage(test_apitrace.ApitraceTest):
    def salvage(self, content, message):
        """The lines that survive. The damage must be reported once."""
        done = self.run_program("dump", self.write(content), status=3)
        self.assertRegex(done.stderr.decode(), rf"\Atracenav: \S*trace: .*{message}.*\n\Z")
        return done.stdout.decode().splitlines()

    def test_a_cut_file_keeps_its_start(self):
        for name, pack in test_apitrace.CONTAINERS.items():
            with self.subTest(name):
                packed = pack(numbered_calls(2000).data)
                cut = packed[:len(packed) * 3 // 4]
                lines = self.salvage(cut, f"{name} data is cut short at byte {len(cut)}")
                self.assertGreater(len(lines), 1400)
                self.assertEqual(lines[:-1], lines_of(len(lines) - 1))

    def test_a_call_cut_anywhere(self):
        builder = numbered_calls(1)
        start = len(builder.data)
        call = builder.enter("g", a=Enum({"A": 1}, 1))
        entered = len(builder.data)
        builder.leave(call, result="text")
        for end in range(start + 1, len(builder.data)):
            with self.subTest(end):
                content = snappy(builder.data[:end])
                lines = self.dump(content).splitlines() if end == entered else self.salvage(content, "ends inside the call")
                self.assertEqual(lines, lines_of(1) + ["1 @0 g(a = A) // incomplete"] * (entered <= end <= entered + 1))

    def test_bad_values_stop_decoding(self):
        values = {
            "unknown value type 0x42": b"\x42",
            "unknown value type 0x10": b"\x10\1\1",
            "count of 1099511627776 is beyond": b"\x0b" + number(1 << 40),
            "count of 1073741824 is beyond": b"\x07" + number(1 << 30),
            "count of 18446744073709551615 is beyond": b"\x08" + number(2**64 - 1),
            "nested too deeply": b"\x0b\1" * 100000 + b"\0",
            "an enum has the value type 0x07": b"\x09\x55\0\x07",
            "unknown call detail 0x03": b"\0\3\0",
            "unknown stack frame detail 0x09": b"\0\4\1\0\x09",
            "more arguments than its function": b"\0\1\5\0",
        }
        for message, value in values.items():
            with self.subTest(message):
                builder = numbered_calls(3)
                builder.call("f", i=3, data=Raw(value))
                builder.call("f", i=4, data=None)
                self.assertEqual(self.salvage(builder, message + r".*, at byte \d+ of the decompressed"), lines_of(3))

    def test_the_gap_is_an_event_with_the_offset(self):
        builder = numbered_calls(2)
        builder.enter("open")
        offset = len(builder.data)
        builder.data += b"\x77"
        self.salvage(builder, f"unknown event type 0x77, at byte {offset} ")
        events = self.objects("dump", self.write(builder), status=3)
        self.assertEqual([(e["number"], e["kind"]) for e in events], [(0, "call"), (1, "call"), (3, "lost"), (2, "call")])

    def test_the_deepest_value_is_shown(self):
        builder = Builder()
        builder.call("f", a=Raw(b"\x0b\1" * 127 + b"\0"))
        self.assertEqual(self.objects("dump", self.write(builder))[0]["text"], "f(a = " + "&" * 127 + "NULL)")

    def test_too_many_open_calls(self):
        builder = Builder()
        for _ in range(9000):
            builder.enter("f")
        self.assertEqual(len(self.salvage(builder, "too many calls are open")), 8192)

    def test_big_open_calls_are_read_again(self):
        builder = Builder()
        calls = [builder.enter("f", a="x" * (3 << 20)) for _ in range(4)]
        for call in calls:
            builder.leave(call, result=call)
        self.assertEqual(self.dump(builder), "".join(f'{i} @0 f(a = "{"x" * (3 << 20)}") = {i}\n' for i in calls))

    def test_text_is_cut_at_its_limit(self):
        array, masks, backtrace = Builder(), Builder(), Builder()
        array.call("f", a=[Enum({"N" * 1000: 0}, 0)] * 70000, b=1)
        mask = Bitmask({f"{bit}" + "\1" * 1000: 1 << bit for bit in range(64)}, 2**64 - 1)
        masks.call("f", **{f"a{i}": mask for i in range(300)})
        frame = b"\0\1" + string("m" + "\1" * 60000) + b"\0"
        backtrace.call("f", a=Raw(b"\0\4" + number(300) + frame + bytes(299)))
        for builder, end in ((array, b"N, ...}, b = 1)\n"), (masks, b", a299 = ...)\n"), (backtrace, b"\\x01\n...\n")):
            with self.subTest(end):
                done = self.run_program("dump", self.write(builder))
                self.assertEqual(done.stdout[-len(end):], end)
                self.assertLess(len(done.stdout), 65 << 20)
                self.assertIn(b"cut at 64 MiB", done.stderr)

    def test_a_dump_never_holds_all_the_text_that_a_small_file_stands_for(self):
        builder, count, name = Builder(), 3000, "N" * 1000
        for i in range(count):
            builder.call("f", i=i, a=[Enum({name: 0}, 0)] * 60)
        trace, rest = self.write(builder), f", a = {{{', '.join([name] * 60)}}})\n".encode()
        for options, wanted in (([], range(count)), (["--limit", 250], range(250)),
                                (["--grep", r"i = \d*[05],"], range(0, count, 5))):
            with self.subTest(options), subprocess.Popen(command_line("dump", *options, trace), env=self.env,
                                                         stdout=subprocess.PIPE) as dump:
                dump.stdout.peek(1)
                peak = int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{dump.pid}/status").read_text())[1])
                self.assertEqual([line.replace(rest, b"") for line in dump.stdout],
                                 [f"{i} @0 f(i = {i}".encode() for i in wanted])
                self.assertLess(peak << 10, count * len(rest) * 2 // 3)
        self.assertEqual([event["number"] for event in self.objects("dump", "--limit", 150, trace)], [*range(150)])

    def test_bad_chunks(self):
        good = snappy(numbered_calls(3).data)
        for name, rest in {"huge": b"\xff" * 20, "bomb": snappy_chunk(number(1 << 31) + b"\0a"), "zeros": bytes(999),
                           "copy from before the start": snappy_chunk(b"\4\1\1")}.items():
            with self.subTest(name):
                self.assertEqual(self.salvage(good + rest, f"damaged from about byte {len(good)}"), lines_of(3))

    def test_a_wrong_gzip_checksum(self):
        packed = bytearray(gzip.compress(numbered_calls(3).data))
        packed[-8] ^= 1
        self.assertEqual(self.salvage(bytes(packed), "checksum .* does not match"), lines_of(3))

    def test_unreadable_headers(self):
        for content, message in ((b"at", "file is empty"), (snappy(b"\7\7\0"), "version 7 is not supported"),
                                 (snappy(b"\6\6" + number(1 << 40)), "header is damaged")):
            with self.subTest(message):
                self.assertIn(message, self.errors("dump", self.write(content), status=1))
