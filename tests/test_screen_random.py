"""Random keys, clicks and window sizes never crash or hang the browser. TRACENAV_TEST_SEED picks others."""
import os
import random

from apitrace_builder import Builder, snappy
from scan_support import CALLS, FRAMES, JOBS, KERNEL
from screen_support import PaneTest
from uftrace_builder import Recording

SEED = os.environ.get("TRACENAV_TEST_SEED", "0")
ROUNDS = int(os.environ.get("TRACENAV_TEST_ROUNDS", "150"))
SIZES = [(80, 24), (200, 50), (160, 32), (10, 3), (40, 10), (23, 60), (220, 6)]
KEYS = [*"1234567\tOi?jjjjkkk  bgGhl\r\r\r\r\x7fm'DnN*vAHceCEzuL,.%(){}wwwsadF@x[]!SfBTRyYo", "\033\f", "\033[Z",
        "Xc\ry\a", "Xf\ry\a", "W\ry\a", "/\t\t\r\a", "=\t\t == \t\t\r\a"]
LINES = {
    "t": ["0%", "37%", "100%", "#833", "#99999", "+1ms", "-20ms", "@0.01", "f31", "f0", "0", "bogus"],
    "/": ["", "e", "^gl", "lock|switch", "no such thing", "(", "$"],
    "&": ["", "", "e", "!e", "= 0$", "Draw|db_|waking|job_end", "no such thing", "!."],
    "=": ["", "", "", "duration > 1ms", "depth == 2", "cpu == 1", "* == 3", "nothing == 1", "depth =="],
}


class RandomTest(PaneTest):
    def shake(self, *args, slices="7"):
        dice = random.Random(f"{SEED} {self.id()}")
        terminal = self.start(*args, TERM="xterm-256color", VISUAL="true", TRACENAV_SLICE_EVENTS=slices)
        terminal.wait_for("? help")
        for turn in range(ROUNDS):
            for _ in range(dice.randint(1, 8)):
                chance = dice.random()
                place = dice.randrange(terminal.size[0]), dice.randrange(terminal.size[1])
                if chance < 0.004:
                    terminal.resize(*dice.choice(SIZES))
                elif chance < 0.06:
                    terminal.click(*place)
                elif chance < 0.1:
                    terminal.wheel(*place, up=chance < 0.08)
                elif chance < 0.2:
                    key = dice.choice([*LINES])
                    terminal.type(f"\a{key}{dice.choice(LINES[key])}\r\a")
                else:
                    terminal.type(dice.choice(KEYS))
            # The screen is drawn only when no key is waiting.
            terminal.type(f"\a/{turn}.")
            terminal.wait_for(f"/{turn}.")
            terminal.type("\a")
            terminal.wait_for(without=f"/{turn}.")
        self.quit(terminal)

    def test_calls(self):
        self.shake(CALLS)

    def test_kernel(self):
        self.shake(KERNEL, slices="64")

    def test_jobs(self):
        self.shake(JOBS, slices="4096")

    def test_frames(self):
        self.shake(FRAMES)

    def test_comparison(self):
        self.shake("diff", CALLS, self.unpack("uftrace/longjmp-signals"), slices="64")

    def test_merged(self):
        both = self.unpack("merge/both")
        self.shake(both / "uftrace", both / "lttng")

    def test_no_events(self):
        (self.scratch / "empty.trace").write_bytes(snappy(Builder().data))
        self.shake("empty.trace")

    def test_deep_and_cut_short(self):
        recording = Recording("descend", "leaf")
        for _ in range(300):
            recording.enter("descend")
            recording.call("leaf")
        for _ in range(100):
            recording.leave("descend")
        recording.files["100.dat"] = bytes(recording.records[100][:-3])
        self.shake(recording.write(self.scratch / "deep"), slices="64")
