"""The state pane, an object's life, and calls side by side."""
import re

from graphics_builder import Calls, pointer
from scan_support import CALLS, FRAMES
from screen_support import ROOMY, PaneTest, copy, words
from support import FIXTURES

GOOD, BAD = FIXTURES / "graphics" / "good.trace", FIXTURES / "graphics" / "bad.trace"


class StatePaneTest(PaneTest):
    def test_it_follows_the_cursor_and_marks_changes(self):
        terminal = self.browse("--at", "#835", FRAMES, TRACENAV_SLICE_EVENTS="7")
        terminal.press("8")
        terminal.wait_for("since the draw #823", re.compile(r'\* GL_TEXTURE0.GL_TEXTURE_BINDING_2D +3 "font"  was 1 +#833'),
                          re.compile(r"\n  GL_BLEND +false +#814"))
        terminal.press(")")
        terminal.wait_for("at #844", re.compile(r"\* GL_BLEND +true  was false"), re.compile(r"\n  GL_TEXTURE0\S+ +3 "))
        terminal.press("n")
        self.assertIn("* uniform.model", copy(terminal)[0])
        terminal.press("(", "(")
        terminal.wait_for("at #823", "since the draw #818")
        terminal.press("Enter")
        terminal.wait_for_cursor(822)

    def test_a_shader_opens_in_the_pager(self):
        terminal = self.browse("--at", "#835", "--open", "state", FRAMES)
        terminal.wait_for("since the draw")
        terminal.enter("/", "FRAGMENT")
        terminal.press("Enter")
        terminal.wait_for(words(2, "uniform sampler2D image;"))
        terminal.press("Enter")
        terminal.wait_for_cursor(15)

    def test_other_formats_have_none(self):
        terminal = self.browse(CALLS, size=ROOMY)
        for key in "8J":
            terminal.press("j")
            terminal.wait_for("? help", without="no graphics calls")
            terminal.press(key)
            terminal.wait_for("no graphics calls")


class LifeTest(PaneTest):
    def life(self, terminal, *keys):
        terminal.press(*keys)
        screen = terminal.wait_for("Life of")
        terminal.press("q")
        terminal.wait_for("? help", without="Life of")
        return [(verb, int(number)) for verb, number in re.findall(r"^ (\w+) +#(\d+) f", screen, re.M)]

    def test_no_other_object_of_the_same_number(self):
        gl = Calls()
        first = [("create", gl.glGenTextures(n=2, textures=[7, 1])), ("bind", gl.bind(1)),
                 ("fill", gl.glTexSubImage2D(target="GL_TEXTURE_2D", level=1, pixels=b"x"))]
        buffer = [("create", gl.glBindBuffer(target="GL_ARRAY_BUFFER", buffer=1)),
                  ("use", gl.glMapBuffer(target="GL_ARRAY_BUFFER", result=pointer(0x500000))),
                  ("fill", gl.memcpy(dest=pointer(0x500010), src=b"x")),
                  ("bind", gl.glVertexAttribPointer(index=0, size=1, type=0, normalized=0, stride=0, pointer=None))]
        gl.glClear(mask=0)
        first.append(("draw", gl.draw()))
        gl.bind(7)
        buffer += [first[-1], ("draw", gl.draw())]
        buffer.append(("fill", gl.glCopyBufferSubData(readTarget="GL_COPY_READ_BUFFER", writeTarget="GL_ARRAY_BUFFER")))
        first += [("fill", gl.glCopyImageSubData(srcName=7, srcTarget="GL_TEXTURE_2D", dstName=1, dstTarget="GL_TEXTURE_2D")),
                  ("use", gl.glIsTexture(texture=1)), ("delete", gl.glDeleteTextures(n=1, textures=[1]))]
        second = [("create", gl.glGenTextures(n=1, textures=[1])), ("bind", gl.bind(1))]
        terminal = self.browse("--at", "#2", gl.write(self.scratch / "calls.trace"), size=ROOMY, TRACENAV_SLICE_EVENTS="7")
        self.assertEqual(self.life(terminal, "J"), first)
        self.go(terminal, 0)
        self.assertEqual(self.life(terminal, "Enter", "G", "J"), first)
        terminal.press("q")
        self.go(terminal, 3)
        self.assertEqual(self.life(terminal, "J"), buffer)
        self.go(terminal, second[1][1])
        self.assertEqual(self.life(terminal, "J"), second)
        self.go(terminal, 2)
        terminal.press("Enter", "G", "k", "k", "J")
        terminal.wait_for("This value names no object")

    def test_a_resource_of_direct3d(self):
        terminal = self.browse("--at", "#7", self.unpack("apitrace/d3d9"), size=(150, 60))
        life = self.life(terminal, "J")
        self.assertEqual(life[:6], [("create", 5), ("use", 6), ("fill", 7), ("use", 8), ("bind", 30), ("draw", 31)])
        self.assertEqual(life[-1], ("delete", 126))
        self.assertNotIn(("draw", 35), life)


class CallsPaneTest(PaneTest):
    def test_two_frames(self):
        terminal = self.browse(FRAMES)
        terminal.enter(":", "diff --calls --frames 30,31")
        terminal.wait_for("2 changed, 0 removed, 7 added, 23 equal", "old frame 30", re.compile(r"\n\+ +.825 "), "equal calls")
        terminal.type("n" * 7)
        terminal.wait_for("differs in texture", words(801, "texture = 2", 833, "texture = 3"))
        terminal.press("h", "Enter")
        terminal.wait_for_cursor(801)
        terminal.press("q", "n", "n")
        terminal.wait_for("no further difference")
        terminal.enter(":", "diff --calls --frames 1,99")
        terminal.wait_for("has no frame 99")

    def test_two_runs(self):
        terminal = self.browse("diff", "--calls", GOOD, BAD)
        terminal.wait_for("1 changed, 0 removed, 3 added")
        terminal.press("G", "N", "Enter")
        terminal.wait_for(re.compile(r"\A bad.trace"), "texture = 3", "#266")
        terminal.press("q")
        terminal.wait_for("differs in texture")
        self.assertRegex(copy(terminal, "Y")[0], r"^tracenav diff --calls \S+good.trace \S+bad.trace$")
        terminal.enter("&", "Texture")
        terminal.wait_for("1 changed, 0 removed, 3 added", without="glClear")
        self.quit(terminal)


class FrameEnd(PaneTest):
    def test_the_configuration_names_it_and_y_repeats_it(self):
        self.configure("set frame-end glDrawArrays\n")
        terminal = self.browse(FRAMES, size=(150, 24))
        terminal.wait_for("144 frames")
        self.assertIn("--frame-end glDrawArrays", copy(terminal, "Y")[0])
