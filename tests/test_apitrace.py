"""apitrace files: text, fields, order and containers."""
import gzip
import io
import random
import re
import shutil
import tarfile

from apitrace_builder import Bitmask, Builder, Enum, Pair, Struct, brotli, guid, single, snappy, text, wide, zstd
from support import EXAMPLES, ProgramTest

MODES = {"GL_POINTS": 0, "GL_ZERO": 0, "GL_TRIANGLES": 4, "BELOW": -2}
BITS = {"NONE": 0, "BOTH": 3, "READ": 1, "WRITE": 2}
CONTAINERS = {"snappy": snappy, "gzip": lambda data: gzip.compress(data, 1), "zstd": zstd, "brotli": brotli}


class ApitraceTest(ProgramTest):
    def write(self, content, name="trace"):
        path = self.scratch / name
        path.write_bytes(snappy(content.data) if isinstance(content, Builder) else content)
        return path

    def dump(self, content, *args, status=0):
        return self.output("dump", *args, self.write(content), status=status)


def every_value(version=6, first_id=0):
    """Each call comes twice: once with its signatures, and once without."""
    builder = Builder(version, first_id=first_id)
    inner = Struct("Inner", [("p", 2)])
    for _ in range(2):
        builder.call("scalars", a=None, b=True, c=-5, d=single(0.1), e=0.1, result=Enum(MODES, 4))
        builder.call("masks", a=Bitmask(BITS, 0), b=Bitmask(BITS, 0x13), c=Enum(MODES, -2))
        builder.call("nested", a=[[7], []], b=Struct("S", [("x", 1), ("", inner), ("", 9)]), c=Pair("mov", b"\1\2"))
        builder.call("bytes", a='q"\\', b=wide([0xE9, 0xD83D, 0xDE00]), c=bytes(5000), d=...)
    return builder


EVERY_VALUE = [
    "scalars(a = NULL, b = true, c = -5, d = 0.1, e = 0.1) = GL_TRIANGLES",
    "masks(a = NONE, b = BOTH | 0x10, c = BELOW)",
    'nested(a = {&7, {}}, b = {x = 1, p = 2}, c = "mov")',
    'bytes(a = "q\\"\\\\", b = L"é😀", c = blob(5000), d = ?)',
]
EVERY_VALUE_DUMP = "".join(f"{number} @0 {line}\n" for number, line in enumerate(EVERY_VALUE * 2))


class Text(ApitraceTest):
    def test_every_version(self):
        for version in range(7):
            with self.subTest(version):
                self.assertEqual(self.dump(every_value(version)), EVERY_VALUE_DUMP)

    def test_sparse_ids(self):
        self.assertEqual(self.dump(every_value(first_id=1 << 40)), EVERY_VALUE_DUMP)

    def test_chunks_end_anywhere(self):
        for size in (1, 2, 7, 61):
            with self.subTest(size):
                self.assertEqual(self.dump(snappy(every_value().data, size)), EVERY_VALUE_DUMP)

    def test_strings_are_harmless_and_keep_utf8(self):
        builder = Builder()
        builder.call("f\x1b", a=text(b"\x1b[2J \xc3\xa9 \xe9 \xc2\x9b a\r\nb\rc\0hidden"), b=wide([0xD800, 7, 0x1F600]))
        self.assertEqual(self.dump(builder),
                         '0 @0 f\\x1b(a = "\\x1b[2J é \\xe9 \\xc2\\x9b a\nb\\x0dc", b = L"\ufffd\\x07😀")\n')

    def test_properties_are_sorted_and_the_last_counts(self):
        builder = Builder(properties=[("z", "1"), ("process.name", "C:\\a.exe"), ("z", "2")])
        self.assertEqual(self.dump(builder), '// process.name = "C:\\\\a.exe"\n// z = "2"\n')
        self.assertIn("C:\\a.exe", self.output("info", self.write(builder)))

    def test_guids(self):
        builder = Builder()
        builder.call("f", a=guid("00000000-0000-0000-c000-000000000046"), b=guid("12345678-9abc-def0-0102-030405060708"),
                     c=Struct("GUID", [("a", 1), ("b", 2), ("c", 3), ("d", "x")]))
        self.assertEqual(self.dump(builder), "0 @0 f(a = IID_IUnknown, b = uuid(12345678-9abc-def0-0102-030405060708), "
                                             'c = {a = 1, b = 2, c = 3, d = "x"})\n')

    def test_edge_values_flags_and_backtraces(self):
        dump = self.output("dump", self.unpack("apitrace/values-handmade"))
        self.assertIn("floats(f = {0.1, 1e-05, 0.0001, 9999999, 1e+07, 3.402823e+38, 1.401298e-45}, ", dump)
        self.assertIn("umax = 18446744073709551615, smin = -9223372036854775808, ptr0 = 0x0, ", dump)
        self.assertIn("11 @0 faked(a = 1) // fake\n12 @0 otherFlagBits(a = 1)\n", dump)
        self.assertIn("Backtrace:\nlibdemo.so: draw+0x1f: draw.c:12\n?\nm+0x0\n?: f\nm: x.c\nm\n", dump)
        self.assertTrue(dump.endswith("18 @1 faked(a = 2) // fake incomplete\n"
                                      "19 @0 glXSwapBuffers(dpy = 0x10, drawable = 1) // incomplete\n\n"))

    def test_old_recordings(self):
        self.assertIn("6 @0 glGetError() = GL_INVALID_ENUM\n", self.output("dump", self.unpack("apitrace/v0-handmade")))
        self.assertRegex(self.output("dump", self.unpack("apitrace/v3-cgl-handmade")), r"CGLFlushDrawable\(.*\n\n")

    def test_direct3d(self):
        self.assertIn('wszName = L"Größe ', self.output("dump", self.unpack("apitrace/d3d9")))
        self.assertRegex(self.output("dump", self.unpack("apitrace/d3d11")), r"IDXGISwapChain1::Present\(.*\n\n")


class Events(ApitraceTest):
    def test_calls_come_in_leave_order(self):
        builder = Builder()
        slow, never = builder.enter("slow", 0x1F, a=1, out=...), builder.enter("never", 2)
        builder.call("quick")
        builder.leave(99, result=Enum(MODES, 0))
        builder.leave(slow, result=Enum(MODES, 0), outputs={0: 5, 1: "set"})
        self.assertEqual(self.dump(builder), '2 @0 quick()\n0 @1f slow(a = 5, out = "set") = GL_POINTS\n'
                                             f"{never} @2 never() // incomplete\n")
        events = self.objects("dump", self.write(builder))
        self.assertEqual([(e["number"], e["task"]) for e in events], [(2, "thread-0"), (0, "thread-31"), (1, "thread-2")])
        self.assertFalse(any("time" in e for e in events))
        self.assertEqual(self.objects("dump", "--from", "#0", self.write(builder)), events[1:])

    def test_fields(self):
        events = self.objects("dump", self.write(every_value()))
        self.assertEqual([e["text"] for e in events], EVERY_VALUE * 2)
        self.assertEqual({k: events[0]["fields"][k] for k in "abcde"}, dict(a=None, b=True, c=-5, d=0.1, e=0.1))
        self.assertEqual(events[2]["fields"]["a"], [[7], []])
        self.assertEqual(events[2]["fields"]["b"], {"x": 1, "p": 2})
        self.assertEqual(events[3]["fields"]["b"], "é😀")
        self.assertNotIn("d", events[3]["fields"])

    def test_backtrace_field(self):
        event = self.objects("dump", "--from", "#13", self.unpack("apitrace/values-handmade"))[0]
        self.assertEqual({k: v for k, v in event["fields"]["backtrace"][0].items() if k != "offset"},
                         {"module": "libdemo.so", "function": "draw", "file": "draw.c", "line": 12})

    def test_groups_nest_per_thread(self):
        builder = Builder()
        builder.call("glPopDebugGroup")
        builder.call("glPushDebugGroup", id=0, message="Scene")
        builder.call("D3DPERF_BeginEvent", wszName=wide(b"HUD"))
        builder.call("glClear")
        builder.call("glClear", thread=1)
        builder.call("D3DPERF_EndEvent")
        builder.call("glClear")
        events = self.objects("dump", self.write(builder))
        self.assertEqual([e.get("depth", 0) for e in events], [0, 0, 1, 2, 0, 1, 1])

    def test_only_so_many_labels_are_names(self):
        builder = Builder()
        for label in [*range(65540), 5]:
            builder.call("glPushDebugGroup", message=f"g{label}")
            builder.call("glPopDebugGroup")
        path = self.write(builder)
        self.run_program("index", path)
        for function, numbers in (("glPushDebugGroup", range(131072, 131080)), ("g5", [10, 11, 131080, 131081])):
            found = self.objects("dump", "--where", f'function == "{function}"', path)
            self.assertEqual([e["number"] for e in found], list(numbers))

    def test_the_sample_shows_its_bug(self):
        found = self.objects("dump", "--where", 'name == "glBindTexture" && texture == 3', "--from", "f31", "--to", "f31",
                             EXAMPLES / "gl-wrong-texture.trace")
        self.assertEqual([e["number"] for e in found], [827, 833, 842])


class Patterns(ApitraceTest):
    """Calls whose names cannot hold a pattern's literal are ruled out, which must change no answer."""

    def test_any_piece_of_a_text(self):
        builder, chance = every_value(), random.Random(1)
        for value in (1, "scalars(b", 2, wide(b"masks"), guid("00000000-0000-0000-c000-000000000046"), 3.5e300,
                      float("nan"), [False], Enum({"LATE_NAME": 1}, 1), Struct("S", [("late_member", 1)])):
            builder.call("f", a=value)
        builder.leave(builder.enter("f", a=1), result="on leaving")
        slow = builder.enter("g", a=1)
        builder.call("g", a=1)
        builder.leave(slow, result="much later")
        builder.enter("f", a=1)
        path = self.write(builder)
        texts = [event["text"] for event in self.objects("dump", path)]
        pieces = {line[chance.randrange(len(line)):][:chance.randrange(2, 24)] for line in texts * 2}
        pieces |= {"scalars(b", "masks", "IUnknown", "e+300", "nan", "false", "LATE_NAME", "late_member", "leaving",
                   "later", "incomplete", "0x10"}
        for indexed in (False, True):
            if indexed:
                self.run_program("index", path)
            for piece in sorted(pieces):
                if not indexed:
                    shutil.rmtree(self.cache, ignore_errors=True)
                with self.subTest(piece, indexed=indexed):
                    count = sum(piece in line or piece in "thread-0" for line in texts)
                    self.assertTrue(count)
                    self.assertEqual(self.output("dump", "--count", "--grep", re.escape(piece), path), f"{count}\n")

    def test_ignoring_case(self):
        builder = every_value()
        builder.call("f", a=Enum({"\u212aELVIN": 1}, 1))
        path = self.write(builder)
        self.run_program("index", path)
        for pattern, count in (("gl_triangles", 2), (r"SCALARS\(A = null", 2), ("= kelvin", 1)):
            self.assertEqual(self.output("dump", "--count", "-i", "--grep", pattern, path), f"{count}\n")


class Containers(ApitraceTest):
    def test_seeks_agree_with_the_start(self):
        builder, pick = Builder(), random.Random(1)
        late = builder.enter("late", 1, data=pick.randbytes(3 << 20))
        for i in range(3000):
            builder.call(f"f{i // 100}", i=i, data=pick.randbytes(1500))
        builder.leave(late)
        wanted = self.dump(builder).splitlines()
        self.assertEqual(wanted[-1], "0 @1 late(data = blob(3145728))")
        self.env["TRACENAV_SLICE_EVENTS"] = "100"
        for name, pack in CONTAINERS.items():
            with self.subTest(name):
                path = self.write(pack(builder.data), name)
                self.assertEqual(self.output("dump", path).splitlines(), wanted)
                self.run_program("index", path)
                for number in (2990, 1500, 1):
                    self.assertEqual(self.output("dump", "--from", f"#{number}", "--limit", 20, path).splitlines(),
                                     wanted[number - 1:number + 19])

    def test_long_stretches_end_in_blobs_and_damage(self):
        """After some MiB in order, the next piece is decoded ahead, whether or not it is then wanted."""
        builder, wanted = Builder(), []
        for i in range(3600):
            size = 3 << 20 if i % 1500 == 1499 else 4000
            builder.call("f", i=i, data=bytes([i % 251]) * size)
            wanted.append(f"{i} @0 f(i = {i}, data = blob({size}))")
        for name, pack in CONTAINERS.items():
            with self.subTest(name):
                packed = pack(builder.data)
                self.assertEqual(self.dump(packed).splitlines(), wanted)
                self.assertEqual(self.dump(packed, "--limit", 1400).splitlines(), wanted[:1400])
                lines = self.dump(pack(builder.data[:5_500_000] + b"\x77" * (2 << 20)), status=3).splitlines()
                self.assertEqual(lines[:1360], wanted[:1360])
                lines = self.dump(pack(builder.data[:5_900_000])[:-999], status=3).splitlines()
                self.assertEqual(lines[:1360], wanted[:1360])

    def test_gzip_members_follow_each_other(self):
        data = every_value().data
        self.assertEqual(self.dump(gzip.compress(data[:99]) + gzip.compress(b"") + gzip.compress(data[99:])),
                         EVERY_VALUE_DUMP)

    def test_zstd_seek_table_is_passed(self):
        self.assertEqual(self.dump(zstd(every_value().data, 50) + b"\x5e\x2a\x4d\x18\3\0\0\0abc"), EVERY_VALUE_DUMP)

    def test_snappy_end_mark(self):
        self.assertEqual(self.dump(snappy(every_value().data) + bytes(4)), EVERY_VALUE_DUMP)

    def test_other_files_are_not_claimed(self):
        archive = io.BytesIO()
        with tarfile.open(fileobj=archive, mode="w") as tar:
            tar.addfile(tarfile.TarInfo("trace"))
        contents = [archive.getvalue(), bytes(4096), b"\3", *(random.Random(seed).randbytes(9999) for seed in range(3))]
        others = [pack(content) for content in contents for name, pack in CONTAINERS.items() if name != "snappy"]
        for number, content in enumerate([*others, *contents, b"attach the log\n"]):
            with self.subTest(number):
                self.assertNotRegex(self.errors("dump", self.write(content), status=1), "apitrace (header|format|file is)")
