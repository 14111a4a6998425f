"""Frames and groups of graphics calls, and the inspector."""
import random
import re
import struct

from apitrace_builder import Builder, Struct, single, snappy
from scan_support import CALLS, FRAMES
from screen_support import ROOMY, PaneTest, copy, walk, words

BLOB = struct.pack("<4f", 1.5, -2, 0.25, 1e6) + random.Random(0).randbytes(3_000_000) + b"the end"


class FrameTest(PaneTest):
    def test_each_frame_counts_its_calls_and_draws(self):
        events = self.objects("dump", FRAMES)
        terminal = self.browse(FRAMES, TRACENAV_SLICE_EVENTS="7")
        terminal.press("C", "C")
        rows = walk(terminal, "g", "j")
        self.assertEqual(len(rows), events[-1]["frame"] + 1)
        for frame, (number, text) in enumerate(rows):
            calls = [e for e in events if e["frame"] == frame]
            draws = sum(e["name"].startswith(("glDraw", "glClear")) and e["name"] != "glClearColor" for e in calls)
            self.assertEqual(number, calls[0]["number"])
            self.assertRegex(text, rf"frame {frame} +{len(calls)} calls?, {draws} draws?")

    def test_steps_by_draw_and_by_frame(self):
        events = self.objects("dump", FRAMES)
        starts = [e["number"] for before, e in zip([{}, *events], events) if before.get("frame") != e["frame"]]
        draws = [e["number"] for e in events if re.match(r"glDraw|glClear$", e["name"])]
        terminal = self.browse(FRAMES, TRACENAV_SLICE_EVENTS="7")
        self.assert_same([number for number, _ in walk(terminal, "g", "}")], starts)
        self.assert_same([number for number, _ in walk(terminal, "", "{")], starts[::-1])
        self.assert_same([number for number, _ in walk(terminal, ")", ")")], draws)
        self.assert_same([number for number, _ in walk(terminal, "", "(")], draws[::-1])

    def test_groups_and_routine_queries(self):
        terminal = self.browse("--at", "#833", FRAMES, size=(150, 31))
        terminal.wait_for("in Scene > Crate", words("Crate", "1 draw"), "glGetError")
        terminal.press("H")
        terminal.wait_for(" #833 ", "no queries", "glDrawArrays", without="glGetError")
        terminal.press("H")
        terminal.wait_for("glGetError")


class InspectorTest(PaneTest):
    def inspect(self, *args, **arguments):
        builder = Builder()
        builder.call("glUpload", **arguments)
        trace = self.scratch / "call.trace"
        trace.write_bytes(snappy(builder.data))
        terminal = self.browse(trace, *args, size=(120, 30))
        terminal.press("Enter")
        terminal.wait_for("─ glUpload")
        return terminal

    def test_a_call_is_shown_whole_from_either_end(self):
        terminal = self.browse(CALLS)
        for number in 1508, 1509:
            self.go(terminal, number)
            terminal.press("Enter")
            terminal.wait_for('arg1 = "user:16"', "retval = 52549", "0.140 us", "db_put > find_entry")
            terminal.press("q")

    def test_a_matrix_a_shader_and_a_structure(self):
        terminal = self.inspect(matrix=[single(n / 10) for n in range(16)], source="void main()\r\n{\n\n}\n",
                                box=Struct("Box", [("width", 640), ("depth", -1)]))
        terminal.wait_for(words(0.4, 0.5, 0.6, 0.7), words(1.2, 1.3, 1.4, 1.5), re.compile(r"1 void main\(\)\n +2 {\n +3\n +4 }\n"),
                          "width = 640", "depth = -1")
        terminal.press("G", "h")
        terminal.wait_for("▸ box", without="width = 640  ")

    def test_a_long_array_is_paged(self):
        terminal = self.inspect(values=[n * 3 for n in range(50_000)])
        terminal.press("G", "Enter", "G")
        terminal.wait_for("[49999] = 149997")
        self.assertRegex(copy(terminal, "k" * 300 + "y")[0], r"\[49699\] = 149097")

    def test_views_of_a_blob(self):
        terminal = self.inspect(data=BLOB)
        terminal.press("G", "Enter")
        terminal.wait_for(words("0000000", *(f"{byte:02x}" for byte in BLOB[:16])))
        for layout in "16B", "8H", "4I":
            terminal.press("B")
            terminal.wait_for(words("0000010", *struct.unpack("<" + layout, BLOB[16:32])))
        terminal.press("B")
        terminal.wait_for(words("0000000", 1.5, -2, 0.25))
        terminal.press("B", "G")
        terminal.wait_for(words(f"{len(BLOB) - 7:07x}", "the end"))

    def test_a_blob_is_saved_whole_and_replaces_nothing_unasked(self):
        saved = self.scratch / "blob-0.bin"
        terminal = self.inspect(first=b"other", data=BLOB)
        terminal.press("G", "W", "Enter")
        terminal.wait_for("wrote blob-0.bin")
        self.assertTrue(saved.read_bytes() == BLOB)
        saved.write_text("precious")
        for answer in "n", "Enter", "Up", "9", "Space":
            terminal.press("W", "Enter")
            terminal.wait_for("Replace it?")
            terminal.press(answer)
            terminal.wait_for("nothing was written")
        self.assertEqual(saved.read_text(), "precious")
        terminal.press("W", "Enter", "y")
        terminal.wait_for("wrote blob-0.bin")
        self.assertTrue(saved.read_bytes() == BLOB)
        terminal.enter("W", "no/such/folder")
        terminal.wait_for("No such file")
        terminal.enter("W", "call.trace")
        terminal.wait_for(re.compile(r"call.trace: .*\nWrite to: call.trace"))

    def test_the_other_uses_of_a_value(self):
        wanted = [e["number"] for e in self.objects("dump", FRAMES)
                  if e["fields"].get("texture") == 3 or 3 in e["fields"].get("textures", [])]
        terminal = self.browse("--at", "#833", FRAMES, size=ROOMY)
        terminal.press("Enter", "G", "*")
        terminal.wait_for(f" {len(wanted)} matches")
        self.assert_same([number for number, _ in walk(terminal, "g", "j")], wanted)

    def test_a_returned_handle_finds_the_calls_that_use_it(self):
        events = self.objects("dump", FRAMES)
        made = next(e for e in events if e["name"] == "glCreateShader")
        uses = {e["number"] for e in events if e["fields"].get("shader") == made["fields"]["retval"]}
        terminal = self.browse("--at", f"#{made['number']}", FRAMES, size=ROOMY)
        terminal.press("Enter", "G", "*")
        terminal.wait_for(" matches")
        self.assertEqual(len(uses), 4)
        self.assertLessEqual(uses | {made["number"]}, {number for number, _ in walk(terminal, "g", "j")})

    def test_any_value_finds_its_own_call(self):
        values = dict(text='a "b" \\ c\td', negative=-5, huge=2**64 - 1, real=single(0.1), double=1e300, null=None,
                      name=7, flag=True, accents="é日本", nested=Struct("S", [("x", 4)]), items=[9], empty="",
                      tiny=1e-20, least=-2**63)
        terminal = self.inspect(**values)
        rows = copy(terminal, "Gy" + "ky" * (len(values) + 1))
        terminal.press("q")
        for back, text in enumerate(rows):
            if re.match(r"\S+ = ", text):
                with self.subTest(text):
                    terminal.enter("=", "")
                    terminal.wait_for("? help", without=" match")
                    terminal.type("\rG" + "k" * back + "*")
                    terminal.wait_for(" 1 match ")
