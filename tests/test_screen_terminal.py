"""The browser works on any terminal, leaves it as it found it, and lets no trace act on it."""
import os
import re
import resource
import signal
import time

from apitrace_builder import Builder, Enum, Struct, snappy, text
from scan_support import CALLS, FRAMES, KERNEL
from screen_support import PaneTest, copy
from support import PROGRAM
from uftrace_builder import Recording

TOUR = ["1", "2", "3", "4", "5", "f", "f", "6", "\r", "\r", "\r", "@", "x", "i", "?", "m'", "1"]
COLOUR = re.compile(rb"\033\[(?:\d+;)*(?:3[0-8]|4[0-8]|9[0-7]|10[0-7])(?:;\d+)*m")
HOSTILE = "A\033]2;EVIL\aB\033[5iC\u009b5iD\u202eE\016F\005G\u2066H".encode() + b"\x9b5i\xff"
IS_SANITIZED = re.search(b"__[at]san_init", PROGRAM.read_bytes())


class TerminalTest(PaneTest):
    def assert_restored(self, terminal):
        self.assertTrue(terminal.modes_are_restored())
        flags = "alternate_on", "mouse_any_flag", "keypad_cursor_flag", "cursor_flag"
        terminal.wait_until(lambda: [terminal.variable(flag) for flag in flags] == ["0", "0", "0", "1"], "a plain terminal")

    def running(self, *args, **options):
        terminal = self.start(*args, **options)
        terminal.wait_for(re.compile(r"#\d"), without="indexing")
        return terminal

    def tour(self, terminal):
        """Shows every pane, quits, and returns the screens."""
        screens = []
        for step, keys in enumerate(TOUR):
            terminal.type(f"\a{keys}/{step}.")
            terminal.wait_for(f"/{step}.")
            terminal.type("\a")
            screens.append(terminal.wait_for(re.compile(r"^ #\d.*\n\Z", re.M), without=re.compile(r"filtering \d")))
        self.quit(terminal)
        return "".join(screens)

    def test_after_quitting(self):
        for term in "xterm-256color", "tmux-256color":
            terminal = self.running(CALLS, TERM=term)
            self.assertEqual((terminal.variable("alternate_on"), terminal.variable("mouse_any_flag")), ("1", "1"))
            self.quit(terminal)
            self.assert_restored(terminal)

    def test_after_a_signal(self):
        for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGABRT:
            with self.subTest(number.name):
                terminal = self.running(CALLS, TERM="xterm-256color")
                if number == signal.SIGINT:
                    terminal.press("C-c")
                else:
                    os.kill(terminal.pid(), number)
                self.assertEqual(terminal.wait_for_exit(), 128 + number)
                self.assert_restored(terminal)

    def test_after_running_out_of_memory(self):
        if IS_SANITIZED:
            self.skipTest("a sanitizer needs address space of its own")
        builder = Builder()
        builder.call("glUpload", source="x" * 12_000_000)
        trace = self.scratch / "trace"
        trace.write_bytes(FRAMES.read_bytes())
        terminal = self.running(trace)
        trace.unlink()
        trace.write_bytes(snappy(builder.data))
        resource.prlimit(terminal.pid(), resource.RLIMIT_AS, (1 << 20, 1 << 20))
        terminal.press("R", "R", "R")
        self.assertEqual(terminal.wait_for_exit(), 1)
        self.assertRegex(terminal.errors(), "out of memory|cannot start a thread")
        self.assert_restored(terminal)

    def test_suspending_and_resuming(self):
        terminal = self.browse(KERNEL)
        for number, columns in (1, 80), (2, 100):
            terminal.press("C-z")
            terminal.wait_for(re.compile("suspended.*" * number, re.S), without="Events")
            self.assert_restored(terminal)
            terminal.resize(columns, 24)
            terminal.press("Enter")
            terminal.wait_for("[1 Events]")
            terminal.press("Down")
            terminal.wait_for(re.compile(rf"^(?=.{{{columns - 1}}}\n\Z) #{number} ", re.M))
            self.assertEqual(terminal.variable("mouse_any_flag"), "1")

    def test_tiny_windows(self):
        for trace in CALLS, KERNEL, FRAMES:
            self.tour(self.running(trace, size=(10, 3)))
        terminal = self.running(CALLS)
        terminal.resize(1, 1)
        for keys in TOUR:
            copy(terminal, f"\a{keys}Y")
        terminal.resize(80, 24)
        terminal.wait_for("[1 Events]", "? help")
        self.quit(terminal)

    def test_a_frame_drawn_for_the_old_size_leaves_no_scroll_region_behind(self):
        terminal = self.running(CALLS, size=(80, 24), TERM="xterm-256color")
        with open(terminal.variable("pane_tty"), "wb", buffering=0) as device:
            terminal.resize(80, 40)
            terminal.wait_until(lambda: "? help" in terminal.text().splitlines()[-1], "the taller screen")
            device.write(b"\033[1;24r")  # what a scroll ends with, had it come just before the signal
        terminal.wait_until(lambda: terminal.variable("scroll_region_lower") == "23", "the old region")
        os.kill(terminal.pid(), signal.SIGWINCH)
        terminal.wait_until(lambda: terminal.variable("scroll_region_lower") == "39", "the whole screen to scroll")

    def test_unknown_and_dumb_terminals(self):
        for term in "no-such-terminal", "":
            self.assertIn("worker_main", self.tour(self.running(CALLS, TERM=term)))
        terminal = self.start(CALLS, TERM="dumb")
        self.assertEqual(terminal.wait_for_exit(), 1)
        self.assertIn("tracenav dump", terminal.errors())
        self.assert_restored(terminal)

    def test_keys_that_the_terminal_description_lacks_do_nothing(self):
        terminal = self.browse(KERNEL, TERM="screen")
        terminal.type("\033[1;5C\033[25~\033[<0;2;3m\033OQ" "j")
        terminal.wait_for("[1 Events]", " #1 ")
        terminal.type("/a\033[1;5Db")
        terminal.wait_for(re.compile("^/ab$", re.M))

    def test_colours(self):
        for env, coloured, rich in [({}, True, True), ({"TERM": "screen"}, True, False), ({"TERM": "vt100"}, False, False),
                                    ({"NO_COLOR": "1"}, False, False), ({"NO_COLOR": ""}, True, True)]:
            with self.subTest(**env):
                terminal = self.running(KERNEL, **env)
                terminal.wait_until(lambda: re.search(r"\033\[(\d+;)*7(;\d+)*m(\033\[[\d;]+m)* 92.831227 ", terminal.text(True)),
                                    "the selected row in reverse")
                self.assertIn("CPU 0", self.tour(terminal))
                self.assertEqual(bool(COLOUR.search(terminal.output())), coloured)
                self.assertEqual(b"38;5;" in terminal.output(), rich)

    def test_ascii(self):
        for trace in CALLS, KERNEL, FRAMES:
            for args, env in ([], {"LC_ALL": "C"}), (["--ascii"], {}):
                with self.subTest(trace.name, args=args):
                    terminal = self.running(*args, trace, size=(170, 40), **env)
                    self.assertNotRegex(self.tour(terminal), r"\?\?|M-.M-")
                    self.assertTrue(terminal.output().isascii())

    def test_hostile_bytes(self):
        name = os.fsdecode(HOSTILE)
        recording = Recording("main", "NAME")
        recording.enter("main")
        recording.call("NAME")
        recording.leave("main")
        recording.files["demo.sym"] = recording.symbols().encode().replace(b"NAME", HOSTILE).replace(b"main", HOSTILE)
        recording.files["100.dat"] = bytes(recording.records[100])[:-3]
        recording.info["cmdline"] = HOSTILE[:-4].decode()
        builder = Builder(properties=[(HOSTILE, HOSTILE)])
        builder.call("glPushDebugGroup", source=1, id=0, length=-1, message=text(HOSTILE))
        builder.call(HOSTILE, **{HOSTILE[:-4].decode(): Enum({HOSTILE: 1}, 1)}, s=Struct(HOSTILE, [(HOSTILE, 1)]),
                     blob=HOSTILE, lines=text(HOSTILE + b"\n" + HOSTILE))
        (self.scratch / f"gl{name}").write_bytes(snappy(builder.data))
        for trace in recording.write(self.scratch / name), self.scratch / f"gl{name}":
            for locale in "C.UTF-8", "C":
                terminal = self.running(trace, size=(200, 40), LC_ALL=locale)
                for key in "yY":
                    self.assertNotRegex(copy(terminal, "1j" + key)[0], "[\0-\t\v-\x1f\x7f-\x9f\u202e\u2066]")
                terminal.type("\r")
                terminal.wait_for("fold or unfold")
                terminal.type("G*&\t\t")
                terminal.wait_for(re.compile(r"^&.*\n\Z", re.M))
                terminal.type("\a=\r")
                self.assertIn("EVIL", self.tour(terminal))
                self.assertNotRegex(terminal.output().decode(), "\033]2;EVIL|\033\\[5i|[\x05\x80-\x9f\u202e\u2066]|E\016F")

    def test_a_scroll_by_one_line_sends_a_few_rows_and_not_the_screen(self):
        recording = Recording(*(f"function_{n * 7919 % 1000}" for n in range(40)))
        names = [*recording.offsets]
        for name in names[:8]:
            recording.enter(name)
        for turn in range(200):
            recording.call(names[8 + turn * 5 % 32])
        trace = recording.write(self.scratch / "trace")
        for pane, events_per_row, most in ("1", 1, 400), ("2", 2, 480):
            terminal = self.browse("--at", "#100", trace, TERM="xterm-256color")
            terminal.press(pane)
            number = 100
            for key in "jk":
                for step in range(50):
                    if step == 25:  # by now the cursor is at the edge
                        before = len(terminal.output())
                    number += events_per_row if key == "j" else -events_per_row
                    terminal.press(key)
                    terminal.wait_for_cursor(number)
                self.assertIn((len(terminal.output()) - before) // 25, range(100, most), (pane, key))

    def test_an_idle_browser_never_wakes(self):
        def stays_asleep():
            before = terminal.activity()
            time.sleep(0.5)
            return before and terminal.activity() == before

        if b"__tsan_init" in PROGRAM.read_bytes():
            self.skipTest("this sanitizer has a thread that wakes")
        terminal = self.browse(CALLS, size=(180, 45), TRACENAV_SLICE_EVENTS="7")
        for keys, shown in ("", "×240"), ("&^sync_disk\r", "2 matches"), ("6", "usleep|sync_disk"), ("&\r3", "▏main"):
            terminal.type(keys)
            terminal.wait_for(re.compile(shown))
            terminal.wait_until(stays_asleep, "every thread to stay asleep")
