"""`diff --calls`."""
import functools
import random

from graphics_builder import Calls, pointer
from scan_support import FRAMES
from support import FIXTURES, ProgramTest
from uftrace_builder import Recording

GOOD, BAD = FIXTURES / "graphics" / "good.trace", FIXTURES / "graphics" / "bad.trace"


def cheapest(old, new):
    """A changed call costs 1, and an added or removed one 2."""
    @functools.cache
    def cost(i, j):
        if i == len(old) or j == len(new):
            return 2 * (len(old) - i + len(new) - j)
        paired = [cost(i + 1, j + 1) + (old[i] != new[j])] if old[i][0] == new[j][0] else []
        return min(*paired, cost(i + 1, j) + 2, cost(i, j + 1) + 2)
    return cost(0, 0)


class DiffCallsTest(ProgramTest):
    def differences(self, *args):
        return [(row["change"], row["name"], row.get("old"), row.get("new"), *row.get("fields", ()))
                for row in self.objects("diff", "--calls", *args)]

    def between(self, old, new, *options):
        return self.differences(*options, old.write(self.scratch / "old"), new.write(self.scratch / "new"))

    def test_two_real_runs_differ_only_in_what_the_program_did(self):
        self.assertEqual(self.differences(GOOD, BAD), [
            ("added", "glCreateTextures", None, 6), ("added", "glTextureStorage2D", None, 7),
            ("added", "glTextureSubImage2D", None, 8), ("changed", "glBindTexture", 263, 266, "texture")])
        self.assertEqual(self.differences("--frames", "1,3", GOOD, BAD), [])
        self.assertEqual(self.differences("--frames", "3,2", GOOD, BAD), [("changed", "glBindTexture", 269, 266, "texture")])
        self.assertEqual(self.differences("--grep", "Bind", BAD, GOOD), [("changed", "glBindTexture", 266, 263, "texture")])

    def test_two_frames_of_one_trace(self):
        found = self.differences("--frames", "30,31", FRAMES)
        self.assertEqual([row[3] for row in found if row[0] == "added"], [*range(825, 832)])
        self.assertEqual(found[7:], [("changed", "glBindTexture", 801, 833, "texture"),
                                     ("changed", "glUniformMatrix4fv", 802, 834, "value")])
        text = self.output("diff", "--calls", "--frames", " f30 , f31 ", FRAMES)
        self.assertRegex(text, r"\n< #801 .*texture = 2\)\n> #833 .*texture = 3\)  // differs in texture\n")
        self.assertTrue(text.endswith("\n# 23 equal, 2 changed, 0 removed, 7 added\n"))
        self.assertEqual(len(self.differences("--frames", "30,31", "--limit", 3, FRAMES)), 3)
        self.assertEqual(self.output("diff", "--calls", "--frames", "31,30", "-f", "csv", "-n", 1, FRAMES).splitlines(),
                         ["change,name,old,new,fields", "removed,glPushDebugGroup,825,,"])

    def test_blobs_and_offsets_count_and_addresses_do_not(self):
        runs = Calls(), Calls()
        for side, gl in enumerate(runs):
            gl.glMapBuffer(target="GL_ARRAY_BUFFER", result=pointer(0x7F0000000000 + side * 4096))
            gl.glBufferData(data=bytes(100_000) + bytes([side]))
            gl.glBufferSubData(data=bytes(100_000))
            gl.glDrawElements(count=3, indices=pointer(0x100000 + side))
            gl.glDebugMessageCallback(callback=pointer(0x400000) if side else None)
        self.assertEqual([row[2:] for row in self.between(*runs)], [(1, 1, "data"), (3, 3, "indices"), (4, 4, "callback")])

    def test_direct3d_objects_are_paired_by_their_creation(self):
        runs = Calls(), Calls()
        for side, d3d in enumerate(runs):
            device, *textures = (pointer(0x100000 * (1 + side) + 16 * i) for i in range(3))
            for width, texture in enumerate(textures):
                d3d("IDirect3DDevice9::CreateTexture", this=device, Width=width, ppTexture=[texture])
            for texture in (textures[0], textures[1 - side]):
                d3d("IDirect3DDevice9::SetTexture", this=device, Stage=0, pTexture=texture)
        self.assertEqual([row[2:] for row in self.between(*runs)], [(3, 3, "pTexture")])

    def test_threads_may_interleave_differently(self):
        runs = Calls(), Calls()
        for side, gl in enumerate(runs):
            pick, counts = random.Random(side), [0, 0]
            gl.glGenTextures(n=1, textures=[5 + side], thread=1)
            for thread in pick.sample([0, 1] * 50, 100):
                counts[thread] += 1
                gl.glTextureBarrier(texture=5 + side, step=counts[thread], thread=thread)
        self.assertEqual(self.between(*runs), [])
        runs[1].draw(thread=2)
        self.assertEqual(self.between(*runs), [("added", "glDrawArrays", None, 101)])

    def test_the_alignment_is_the_cheapest(self):
        pick = random.Random(0)
        frames = [[(pick.choice("abc"), pick.randrange(3)) for _ in range(pick.randrange(40))] for _ in range(16)]
        gl = Calls()
        for frame in frames:
            for name, value in frame:
                gl(name, value=value)
            gl.swap()
        path = gl.write(self.scratch / "calls.trace")
        for old in range(len(frames) - 1):
            found = self.differences("--frames", f"{old},{old + 1}", path)
            self.assertEqual(sum(1 if row[0] == "changed" else 2 for row in found), cheapest(frames[old], frames[old + 1]))

    def test_a_long_stretch_of_its_own_in_runs_longer_than_a_window(self):
        runs = Calls(), Calls()
        for side, gl in enumerate(runs):
            for step in range(70_000):
                if side and step == 20_000:
                    for other in range(5000):
                        gl.builder.call("step", value=-1 - other)
                gl.builder.call("step", value=step + (side and step == 69_000))
        self.assertEqual(self.between(*runs), [*(("added", "step", None, number) for number in range(20_000, 25_000)),
                                               ("changed", "step", 69_000, 74_000, "value")])

    def test_where_two_runs_of_a_program_diverge(self):
        runs = Recording("main", "parse", "retry", "read"), Recording("read", "retry", "parse", "main")
        for side, run in enumerate(runs):
            tid = 100 + side
            run.enter("main", tid=tid)
            run.call("parse", tid=tid)
            if side:
                run.enter("retry", tid=tid)
            run.call("read", tid=tid)
            if side:
                run.leave("retry", tid=tid)
            run.call("parse", tid=tid)
            run.leave("main", tid=tid)
        self.assertCountEqual(self.between(*runs), [("removed", "read", 3, None), ("added", "retry", None, 3), ("added", "read", None, 4)])

    def test_what_cannot_be_asked(self):
        self.assertIn("needs two traces, or one and --frames", self.errors("diff", "--calls", FRAMES, status=2))
        self.assertIn("--frames needs --calls", self.errors("diff", "--frames", "1,2", FRAMES, FRAMES, status=2))
        for frames in ("1", "1,", "1,2,3", "-1,2", "1.5,2"):
            self.assertIn("such as 10,11", self.errors("diff", "--calls", "--frames", frames, FRAMES, status=2))
        self.assertIn("has no frame 49; its last is 48", self.errors("diff", "--calls", "--frames", "1,49", FRAMES, status=1))
