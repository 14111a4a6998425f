"""The browser while the index is being built. tests/hold_reads.c stops the build on its way, until release()."""
import re

from screen_support import LONG_EVENTS, ROOMY, PaneTest, long_recording, words
from tracedat_builder import Trace, busy_cpu
from uftrace_builder import Recording, seconds

KERNEL_EVENTS = 112 * 3600  # whole pages
FAR = LONG_EVENTS * 9 // 10


def time_of(number):
    return seconds(10**9 + 1000 * (number + 1))


class IndexingTest(PaneTest):
    def calls(self):
        """A trace that cannot be bisected."""
        trace = long_recording().write(self.scratch / "trace")
        terminal = self.held(trace, offset=(trace / "100.dat").stat().st_size // 2)
        terminal.wait_for(words("…", "main()"))
        return terminal

    def kernel(self, *args):
        trace, path = Trace(), self.scratch / "trace.dat"
        trace.buffers[0].cpus = {0: busy_cpu(trace, 0, KERNEL_EVENTS)}
        trace.write(path)
        return self.held(*args, path, offset=path.stat().st_size * 2 // 5)

    def held(self, *args, offset):
        self.gate = self.scratch / "gate"
        self.gate.touch()
        terminal = self.start(*args, size=ROOMY, **self.holding_reads(self.gate, offset))
        self.addCleanup(self.quit, terminal)
        self.addCleanup(self.release)
        terminal.wait_for("indexing", without="Waiting")
        return terminal

    def release(self):
        self.gate.unlink(missing_ok=True)

    def wait_for_preview(self, terminal, number, *more):
        terminal.wait_for(re.compile(rf"^ #\? +{time_of(number)} .*indexing", re.M), *more)

    def test_a_time_beyond_the_index_shows_at_once_and_gets_its_number_later(self):
        terminal = self.kernel()
        terminal.press("4")
        terminal.enter("t", time_of(FAR))
        self.wait_for_preview(terminal, FAR, "[1 Events]", "sched_waking")
        terminal.type("j" * 700 + "k")
        self.wait_for_preview(terminal, FAR + 699)
        terminal.enter("t", "-1ms")
        self.wait_for_preview(terminal, FAR - 301)
        self.release()
        terminal.wait_for(f" #{FAR - 301}  {time_of(FAR - 301)} ", without="indexing")

    def test_the_outline_comes_with_the_whole_index_unless_a_key_was_pressed(self):
        recording = Recording("main", "init", "tick", "tock")
        for name in "init", "init":
            recording.call(name)
        recording.enter("main")
        for name in ("tick", "tock") * (LONG_EVENTS // 4):
            recording.call(name)
        recording.leave("main")
        for key, number, last in (None, 4, "200,000 calls: t"), ("j", 5, "tock()"), ("T", 4, "tock()"):
            trace = recording.write(self.scratch / f"trace{key}")
            terminal = self.held(trace, offset=(trace / "100.dat").stat().st_size // 2)
            terminal.wait_for(" #4 ", "start-up: init", words("…", "main()"), "tock()")
            if key:
                terminal.press(key)
                terminal.wait_for(f" #{number} ", "times are" if key == "T" else "")
            self.release()
            terminal.wait_for(f" #{number} ", last, without=re.compile("indexing|computing"))
            self.quit(terminal)

    def test_the_end_and_back(self):
        terminal = self.kernel()
        terminal.press("G")
        self.wait_for_preview(terminal, KERNEL_EVENTS - 1)
        terminal.press("BSpace")
        terminal.wait_for(" #0 ", "indexing")

    def test_a_position_on_the_command_line(self):
        terminal = self.kernel("--at", time_of(FAR))
        self.wait_for_preview(terminal, FAR)
        terminal.press("2")
        terminal.wait_for("Waiting for the index")
        self.release()
        terminal.wait_for(f" #{FAR} ", "[2 Tree]", "sched_waking")

    def test_a_number_waits_for_the_index(self):
        terminal = self.calls()
        terminal.enter("t", f"#{FAR}")
        terminal.wait_for(" #? ", "indexing")
        self.release()
        terminal.wait_for_cursor(FAR)

    def test_escape_gives_up_a_jump(self):
        terminal = self.calls()
        self.go(terminal, 7)
        terminal.enter("t", f"#{FAR}")
        terminal.wait_for(" #? ")
        terminal.press("Escape")
        terminal.wait_for("cancelled", " #7 ")
        self.release()
        terminal.wait_for(" #7 ", without="indexing")

    def test_a_search_and_a_filter_go_on_with_the_index(self):
        terminal = self.calls()
        terminal.enter("&", "rare|main")
        terminal.wait_for("1 so far  indexing", re.compile(r"▾ \S+ +1 so far *$", re.M), without="event matches")
        terminal.enter("/", "rare")
        terminal.wait_for(" #0 ", "? help")
        self.release()
        terminal.wait_for(f" #{LONG_EVENTS - 3} ", " 4 matches", "4 events match")
