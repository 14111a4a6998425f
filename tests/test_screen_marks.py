"""The minimap and the timeline mark every match, and nothing else; and what they estimate is plausible."""
import re

from scan_support import KERNEL, nanoseconds
from screen_support import PaneTest
from uftrace_builder import Recording

SIZE = (140, 40)


def marks(line):
    return {column for column, character in enumerate(line) if character == "◆"}


class MarksTest(PaneTest):
    def wait_for_marks(self, terminal, wanted):
        """`wanted` says whether the timeline's lines, from that of all events on, are as they should be."""
        terminal.wait_until(lambda: "[3 " in (lines := terminal.lines())[0] and "refining" not in lines[3] and
                            wanted(lines[3:-2]), "the marks")

    def test_a_dense_trace_has_marks_only_where_its_matches_are(self):
        recording = Recording("main", "tick", "rare")
        recording.enter("main")
        for number in range(300_000):
            recording.call("rare" if number in (75_500, 226_000) else "tick", tid=100 + (number > 150_000))
        terminal = self.browse(recording.write(self.scratch / "dense"), size=SIZE)
        wanted = {1 + 138 * number // 300_000 for number in (75_500, 226_000)}
        self.filter(terminal, "&", "rare", 4)
        terminal.enter("t", "#0")
        terminal.wait_until(lambda: marks(terminal.lines()[1]) == wanted, "two marks")
        terminal.press("3")
        self.wait_for_marks(terminal, lambda lines: len(marks(lines[0])) == 2 and
                            [marks(line) for line in lines[1:] if marks(line)] == [{at} for at in sorted(marks(lines[0]))])

    def test_a_filter_and_a_search_mark_the_same_in_task_and_cpu_lanes(self):
        events = self.objects("dump", "--grep", "^sched_process_exec", KERNEL)
        self.assertTrue(events)
        for key in "&/":
            terminal = self.browse(KERNEL, size=(140, 60))
            terminal.press("3")
            terminal.enter(key, "^sched_process_exec")
            self.go(terminal, 0)
            start, end = (nanoseconds(event) for event in (self.objects("dump", KERNEL)[at] for at in (0, -1)))

            def agree(lines):
                left = re.match(r" events +", lines[0]).end()
                wanted = {cpu: {left + (140 - left) * (nanoseconds(event) - start) // (end - start + 1)
                                for event in events if event["cpu"] == cpu} for cpu in {event["cpu"] for event in events}}
                cpus = {int(found[1]): marks(line) for line in lines if (found := re.match(r".CPU (\d+)", line))}
                tasks = set().union(*(marks(line) for line in lines[1:] if "CPU " not in line))
                return {cpu: at for cpu, at in cpus.items() if at} == wanted and tasks == set().union(*wanted.values())

            self.wait_for_marks(terminal, agree)

    def test_short_calls_that_are_estimated_do_not_fill_their_lane(self):
        recording = Recording("brief")
        for _ in range(260_000):
            recording.call("brief")
            recording.time += 48_000
        terminal = self.browse(recording.write(self.scratch / "sparse"), size=SIZE)
        terminal.press("3")
        self.wait_for_marks(terminal, lambda lines: set(lines[1][20:]) == {"▁"})
