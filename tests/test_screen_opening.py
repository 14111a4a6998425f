"""The first screen of the call tree: an outline of the program, or the frames."""
import re

from apitrace_builder import Builder, snappy
from scan_support import CALLS, FRAMES
from screen_support import PaneTest, copy, span, walk, words
from uftrace_builder import Recording

STEPS = 3000


def busy_program():
    """main() alternates between two short calls, and calls slow() once, after six calls of start-up."""
    recording = Recording("main", "init", "parse", "emit", "slow", "disk", "worker")
    for _ in range(6):
        recording.call("init")
    recording.enter("main")
    recording.call("worker", tid=101)
    for step in range(STEPS):
        recording.call("parse")
        recording.call("emit")
        if step == 999:
            recording.enter("slow")
            recording.enter("disk")
            recording.time += 50_000_000
            recording.leave("disk")
            recording.leave("slow")
    recording.leave("main")
    return recording


class OutlineTest(PaneTest):
    def test_the_first_screen_has_main_its_children_and_every_thread(self):
        main = next(e for e in self.objects("dump", CALLS) if e["name"] == "main")
        terminal = self.browse(CALLS)
        terminal.wait_for_cursor(main["number"])
        lines = terminal.lines()
        self.assertIn("▾ kvserver-26699", lines[2])
        self.assertRegex(lines[3], r"19\.019 ms ▸ start-up: linux:schedule")
        self.assertIn("▾ main() = 0", lines[4])
        terminal.wait_for("│ ▾ load_snapshot(", "│ ▾ serve()", "load_entry ×240", "fetch_from_disk(21)",
                          "worker-1-26701", "worker-2-26702", "worker-3-26703", "flusher-26704")

    def test_short_calls_fold_around_a_long_one(self):
        trace = busy_program().write(self.scratch / "busy")
        for env in {}, {"TRACENAV_SLICE_EVENTS": "7"}:
            terminal = self.browse(trace, **env)
            terminal.wait_for(words(span(12_000), "start-up: init"), words(span(2_000_000), "2,000 calls:", "parse"),
                              "▾ slow()", "· disk()", words(span(4_000_000), "4,000 calls:", "emit"), "demo-101")
            down = walk(terminal, "g", "j")
            self.assertEqual([number for number, _ in down][:7], [0, 0, 12, 15, 4015, 4016, 4019])
            self.assert_same(walk(terminal, "", "k")[::-1], down)

    def test_among_calls_that_are_all_short_the_longest_still_show(self):
        recording = Recording("main", "parse", "emit")
        recording.enter("main")
        for step in range(STEPS):
            recording.call("parse")
            recording.enter("emit")
            recording.time += {100: 9000, 2500: 7000}.get(step, 0)
            recording.leave("emit")
        recording.leave("main")
        self.browse(recording.write(self.scratch / "even")).wait_for(
            "201 calls", words(span(10_000), "emit()"), "4,799 calls", words(span(8000), "emit()"), "998 calls")

    def test_a_run_unfolds_and_folds(self):
        terminal = self.browse(busy_program().write(self.scratch / "busy"))
        terminal.press("k", "l")
        self.assertEqual(terminal.wait_for("▾ start-up").count("· init()"), 6)
        rows = copy(terminal, "y" + "jy" * 7)
        self.assertEqual(copy(terminal, "y" + "ky" * 7)[::-1], rows)
        terminal.press("j", "j", "c")
        terminal.wait_for("▸ start-up", without="init()")
        self.go(terminal, 17)
        terminal.wait_for("▾ 2,000 calls")
        self.assertIn("emit()", copy(terminal)[0])

    def test_filters_and_unfolding_all_show_what_the_outline_hides(self):
        terminal = self.browse(CALLS)
        self.filter(terminal, "&", "__monstartup", 2)
        terminal.wait_for("· __monstartup()", without="start-up")
        terminal.enter("&", "")
        terminal.press("E", "g")
        terminal.wait_for("▾ start-up", "linux:task-name (comm")

    def test_a_position_or_a_filter_to_start_with_is_kept(self):
        for arguments, number in (["--at", "#0"], 0), (["--grep", "task-name"], 0), (["--at", "#30"], 30):
            terminal = self.browse(*arguments, CALLS)
            self.assertNotIn("start-up", terminal.wait_for_cursor(number))

    def test_without_main_it_opens_on_the_task_with_most_calls(self):
        recording = Recording("poll", "work", "inner")
        recording.call("poll")
        recording.enter("work", tid=101)
        recording.call("inner", tid=101)
        recording.leave("work", tid=101)
        terminal = self.browse(recording.write(self.scratch / "library"))
        terminal.wait_for(" #2 ", "demo-100", "▾ demo-101", "· inner()")


class FramesTest(PaneTest):
    def test_it_opens_on_the_frames(self):
        terminal = self.browse(FRAMES)
        terminal.wait_for(" #0 ", "▸ frame 0 ", "▸ frame 1 ", "▸ frame 15 ", without="▾")
        terminal.press("j", "Enter")
        terminal.wait_for("▾ frame 1 ", "glClear(")

    def test_like_calls_fold_within_a_frame(self):
        builder = Builder()
        for name, count, thread in (("glFlush", 7, 0), ("glEnd", 9, 0), ("glXSwapBuffers", 1, 1), ("glEnd", 12, 0),
                                    ("glXSwapBuffers", 9, 0)):
            for _ in range(count):
                builder.call(name, thread=thread)
        trace = self.scratch / "like.trace"
        trace.write_bytes(snappy(builder.data))
        for env in {}, {"TRACENAV_SLICE_EVENTS": "7"}:
            terminal = self.browse(trace, **env)
            terminal.press("j", "l", "k", "l")
            self.assertEqual(terminal.wait_for("7 ▸ glEnd ×9", "17 ▸ glEnd ×12").count("glFlush()"), 7)
            self.go(terminal, 20)
            terminal.wait_for("▾ glEnd ×12", without=re.compile("glXSwapBuffers ×"))
