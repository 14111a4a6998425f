"""Thousands of threads at once make slices so costly that the tree is drawn in steps. It must end up whole."""
import re

from screen_support import PaneTest
from uftrace_builder import Recording

THREADS, ROUNDS = 1500, 120


def crowd():
    """In main(), every thread calls step0() to step119(), and each of those calls inner()."""
    recording = Recording("main", "inner", *(f"step{number}" for number in range(ROUNDS)))
    script = [(recording.enter, "main")]
    for number in range(ROUNDS):
        script += [(recording.enter, f"step{number}"), (recording.enter, "inner"), (recording.leave, "inner"),
                   (recording.leave, f"step{number}")]
    for action, function in [*script, (recording.leave, "main")]:
        for tid in range(100, 100 + THREADS):
            action(function, tid=tid)
    return recording


class CrowdTest(PaneTest):
    def settled_steps(self, terminal, last):
        """Waits until the pane is full of calls that follow each other, `last` among them, and returns the steps."""
        def steps():
            lines = [line[:110] for line in terminal.lines()[-32:-2]]
            calls = [found[1] for line in lines if (found := re.search(r"[▾·] (main|step\d+|inner)\(\)", line))]
            return len(calls) >= len(lines) - 1 and f"step{last}" in calls and calls

        calls = terminal.wait_until(steps, f"a full pane with step{last}")
        numbers = [int(call[4:]) for call in calls if call.startswith("step")]
        self.assertEqual(calls[0], "main")
        # The first step may stand there as the ancestor of the top row.
        self.assertEqual(calls[1:], [call for number in range(numbers[0], numbers[-1] + 1)
                                     for call in (f"step{number}", "inner")][:len(calls) - 1])
        return numbers

    def test_the_tree_fills_in(self):
        trace = crowd().write(self.scratch / "crowd")
        self.output("index", trace)
        # Each finished search for a loop would wake the browser, and so hide a turn that it failed to ask for.
        self.configure("set loops off\n")
        terminal = self.browse("--at", "#0", trace, size=(160, 48))
        terminal.press("G")
        numbers = self.settled_steps(terminal, ROUNDS - 1)
        terminal.wait_for(f"demo-{99 + THREADS}")
        for _ in range(3):
            terminal.press("PPage")
            numbers = self.settled_steps(terminal, numbers[0] - 10)
        self.go(terminal, THREADS * (1 + 4 * 30) + 7)
        self.assertIn(self.settled_steps(terminal, 30).index(30), range(4, 9))
        terminal.wait_for("▾ demo-107 ", re.compile(r"─ step30 ─.*\n(.*\n)*.*│.* 4\.500 ms"))
