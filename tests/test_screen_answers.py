"""A pane's figures and keys mean what they say: under a selection, in a recursion, for plain events."""
import os
import re
import shlex

from scan_support import JOBS, KERNEL
from screen_support import ROOMY, PaneTest, copy, words
from uftrace_builder import Recording


class AnswersTest(PaneTest):
    def run_with(self, name, **counts):
        recording = Recording("main", *counts)
        recording.enter("main")
        for function, count in counts.items():
            for _ in range(count):
                recording.call(function)
        recording.leave("main")
        return recording.write(self.scratch / name)

    def test_the_comparison_follows_the_selection(self):
        old, new = self.run_with("old", merge=3, quick=5), self.run_with("new", merge=7, quick=1)
        terminal = self.browse("diff", old, new, size=ROOMY)
        terminal.wait_for("quick")
        terminal.enter("&", "^merge")
        terminal.wait_for(words(3, 7, "+4", "merge"), without="quick")
        terminal.enter(":", "--to #4")
        terminal.wait_for(words(2, 2, "merge"))
        again = self.browse(*shlex.split(copy(terminal, "Y")[0])[1:], size=ROOMY)
        again.wait_for(words(2, 2, "merge"), "[7 ", without="quick")
        terminal.press("Enter")
        terminal.wait_for(re.compile(r"\A new "), "&^merge", "range ")
        terminal.press("q", "U")
        terminal.wait_for(words(5, 1, "-4", "quick"))

    def test_diff_takes_a_selection(self):
        old, new = self.run_with("old", merge=3, quick=5), self.run_with("new", merge=7, quick=1)
        for selection, wanted in [(["-e", "^merge"], {"merge": (3, 7)}), (["-N", "merge"], {"main": (1, 1), "quick": (5, 1)}),
                                  (["--from", "#7", "-H", "main"], {"merge": (0, 4), "quick": (5, 1)})]:
            self.assertEqual({row["name"]: (row["old"]["calls"], row["new"]["calls"])
                              for row in self.objects("diff", *selection, old, new) if "name" in row}, wanted)
        self.assertIn("nosuch", self.errors("diff", "--where", "nosuch == 1", old, new, status=2))

    def test_a_function_that_calls_itself_has_a_total_on_that_row(self):
        recording = Recording("main", "sort")
        for function in "main", "sort", "sort", "sort":
            recording.enter(function)
        for function in "sort", "sort", "sort", "main":
            recording.leave(function)
        terminal = self.browse("--at", "#1", recording.write(self.scratch / "trace"))
        terminal.press("x")
        terminal.wait_for(words("5.000 us", "5.000 us", 1, "main"), words("3.000 us", "3.000 us", 2, "sort"))

    def test_star_on_a_row_of_the_report_finds_its_events_or_calls(self):
        for name, where in ("sched_waking", "name"), ("write", "function"):
            terminal = self.browse(KERNEL, size=ROOMY)
            terminal.press("6")
            terminal.wait_for("wait4")
            terminal.enter("/", f"^{name}$")
            terminal.press("*")
            count = int(self.output("dump", "--count", "--where", f'{where} == "{name}"', KERNEL))
            self.assertGreater(count, 0)
            terminal.wait_for(f" {count} matches")

    def test_the_inspector_says_where_the_fields_of_the_exit_begin(self):
        entry = self.objects("dump", "--where", 'function == "write" && duration > 0', "--limit", 1, KERNEL)[0]
        terminal = self.browse("--at", f"#{entry['number']}", KERNEL, size=(100, 50))
        terminal.press("1", "Enter")
        terminal.wait_for(re.compile(r"^\W*args\b.*^\W*at the exit:$.*^\W*ret\b", re.M | re.S))

    def test_an_export_goes_on_under_its_own_name_when_a_filter_is_set(self):
        os.mkfifo(self.scratch / "pipe")
        terminal = self.browse(KERNEL)
        terminal.type("Xc\x15pipe\ry")
        terminal.wait_for("exporting", without="filtering")
        terminal.enter("&", "sched")
        terminal.wait_for("&sched", "exporting")
        self.assertTrue((self.scratch / "pipe").read_text() == self.output("export", KERNEL))

    def test_the_copied_command_keeps_the_task(self):
        for trace in KERNEL, JOBS:
            event = self.objects("dump", "--from", "50%", "--where", "tid != 0", "--limit", 1, trace)[0]
            terminal = self.browse("--at", f"#{event['number']}", trace)
            self.assertEqual(shlex.split(copy(terminal, "AY")[0])[3:5], ["--tid", str(event["tid"])])

    def test_the_end_of_a_very_deep_recursion_is_reached(self):
        depth = 1000
        recording = Recording("descend", "bottom")
        for _ in range(depth):
            recording.enter("descend")
        recording.call("bottom")
        for _ in range(depth):
            recording.leave("descend")
        trace = recording.write(self.scratch / "deep")
        for selection in [], ["--where", "duration > 0"]:
            terminal = self.browse(*selection, trace)
            terminal.press("E", "G")
            terminal.wait_for(f" #{depth} ", "bottom()")
            terminal.press("k")
            terminal.wait_for_cursor(depth - 1)
