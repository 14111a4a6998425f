"""Going down the call tree and coming back visits the same rows, in every format and however it is folded."""
import random

from scan_support import FRAMES, KERNEL
from screen_support import PaneTest, copy, walk


class WalkTest(PaneTest):
    def check(self, trace, pattern, slices="7"):
        # With tiny slices loops are found in the background, and so rows would change on the way.
        self.configure(f"set loops {'off' if slices == '7' else 'on'}\n")
        count = int(self.output("dump", "--count", "--grep", pattern, trace))
        terminal = self.browse(trace, size=(80, 12), TRACENAV_SLICE_EVENTS=slices)
        dice = random.Random(1)
        terminal.press("2")
        for filtered in False, True:
            if filtered:
                self.filter(terminal, "&", pattern, count)
            for folds in "E", "Eg" + "".join(dice.choice(["jj", "jjj", "   ", "jh", "jcj", "."]) for _ in range(150)):
                with self.subTest(filtered=filtered, folded=len(folds) > 1):
                    copy(terminal, folds + "y")
                    down = walk(terminal, "g", "j")
                    self.assertGreater(len(down), 2 if folds == "E" else 0)
                    self.assertEqual(len(set(down)), len(down))
                    self.assert_same(walk(terminal, "", "k")[::-1], down)

    def test_system_calls_across_switches(self):
        self.check(KERNEL, "sched_waking|sys_exit: NR 1 ", "4096")

    def test_frames_and_groups(self):
        self.check(FRAMES, "glPopDebugGroup|texture = 3")

    def test_threads_in_frames(self):
        self.check(self.unpack("apitrace/d3d11"), "Release|Create")

    def test_jumps_out_of_calls(self):
        self.check(self.unpack("uftrace/longjmp-signals"), "jmp| = |sig")

    def test_forks(self):
        self.check(self.unpack("uftrace/fork-exec"), "fork|exec|main")

    def test_exits_without_entries(self):
        self.check(self.unpack("ctf/ust-calls-fast-unbalanced"), "exit")

    def test_lost_events(self):
        self.check(self.unpack("tracedat/dropped-v6-instance"), "sys_exit|LOST|DROP")
