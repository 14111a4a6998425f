"""The tasks pane: who ran, waited and slept, and the worst instance of each figure."""
import re

from scan_support import CALLS, KERNEL
from screen_support import PaneTest, copy, walk, words
from test_spans import BLOCKED, RUNNABLE, SLEEPING, SpanTest


class Tasks(PaneTest, SpanTest):
    def schedule(self):
        """Task 1 is pre-empted twice, sleeps twice and comes back once on another CPU. Times are in microseconds."""
        cpus = ({10: self.switch(0, RUNNABLE, 1), 20: self.switch(1, RUNNABLE, 2), 23: self.switch(2, SLEEPING, 1),
                 60: self.switch(1, RUNNABLE, 3), 68: self.switch(3, SLEEPING, 1), 70: self.switch(1, BLOCKED, 0),
                 100: self.wake(0, 1)},
                {111: self.switch(0, RUNNABLE, 1), 120: self.switch(1, SLEEPING, 0), 125: self.wake(0, 1),
                 138: self.switch(0, RUNNABLE, 1), 140: self.switch(1, SLEEPING, 0)})
        return self.write(*({1000 * time: event for time, event in cpu.items()} for cpu in cpus))

    def test_each_figure_and_its_worst_instance(self):
        terminal = self.browse(self.schedule(), TRACENAV_SLICE_EVENTS="2")
        terminal.press("4")
        terminal.wait_for(re.compile(r"migr.*\n.one-1 +60.0us +35.0us +13.0us +13.0us +35.0us +2 +1\b.*\n.three-3.*\n.two-2"))
        terminal.press("g")
        for number, message in ((2, "ran for 37.000 us"), *[(10, "waited 13.000 us")] * 3, (5, "slept for 30.000 us"),
                                (4, "pre-empted, and waited 8.000 us"), (7, "after a wait of 11.000 us")):
            terminal.press("M")
            terminal.wait_for(f" #{number} ", message)
            terminal.press("4", "g", "l")
        terminal.wait_for("events")

    def test_figures_add_up_while_thousands_of_tasks_come_and_go(self):
        """Over 4,096 tasks pass between any two steps of task 1, so its figures are packed each time."""
        own = ({10: self.switch(0, RUNNABLE, 1), 20: self.switch(1, RUNNABLE, 2), 50: self.switch(2, SLEEPING, 1),
                70: self.switch(1, SLEEPING, 0), 80: self.wake(0, 1)},
               {90: self.switch(0, RUNNABLE, 1), 100: self.switch(1, SLEEPING, 0)})
        others = {10_000 + 2 * step: self.switch(100 + step, SLEEPING, 101 + step) for step in range(45_000)}
        terminal = self.browse(self.write(*({1000 * time: event for time, event in cpu.items()} for cpu in own), others))
        terminal.press("4", "g")
        terminal.wait_for(re.compile(r"migr.*\n.one-1 +40.0us +40.0us +30.0us +30.0us +10.0us +1 +1\b"))

    def test_it_opens_on_the_busiest_while_the_cursor_is_in_an_idle_task(self):
        terminal = self.browse("--where", "common_pid == 0", KERNEL, size=(80, 12))
        terminal.press("4")
        terminal.wait_for("▾on CPU")
        self.assertEqual(*copy(terminal, "ygy"))

    def test_a_range_clips_the_sums(self):
        terminal = self.browse("--from", "0.000064", "--to", "0.000105", self.schedule())
        terminal.press("4")
        terminal.wait_for(re.compile(r"one-1 +2.00us +9.00us +11.0us +11.0us +30.0us +0 +0\b"))

    def test_it_agrees_with_the_spans(self):
        waits = self.objects("dump", "--spans", "runnable", KERNEL)
        terminal = self.browse(KERNEL, size=(150, 30))
        terminal.press("4")
        terminal.wait_for("no known length")
        found = {int(match[1]): int(match[2]) for _, text in walk(terminal, "g", "j")
                 if (match := re.search(r"-(\d+) .*s +(\d+) +\d+ +\d+ ", text))}
        wanted = {tid: sum(wait["tid"] == tid and wait["fields"]["cause"] == "preempted" for wait in waits)
                  for tid in (201, 202, 203, 204)}
        self.assertEqual({tid: found[tid] for tid in wanted}, wanted)
        terminal.press("S", "S", "M")
        terminal.wait_for_cursor(max(waits, key=lambda wait: wait["duration_ns"])["end_number"])

    def test_a_process_sums_its_threads_and_folds(self):
        sleeps = self.objects("dump", "--spans", "asleep", CALLS)
        total = sum(sleep["duration_ns"] for sleep in sleeps) // 10**6
        terminal = self.browse(CALLS)
        terminal.press("4")
        terminal.wait_for(words("kvserver-26699", "×5", len(self.objects("dump", CALLS)), f"{total}ms"), "└ flusher")
        terminal.press("g", "Enter")
        terminal.wait_for("×5", without="flusher")
        terminal.type("llllM")
        terminal.wait_for("slept for")
        self.assertIn(f"'#{max(sleeps, key=lambda sleep: sleep['duration_ns'])['number']}'", copy(terminal, "Y")[0])
