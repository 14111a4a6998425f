"""The browser with --follow, and what R keeps."""
import os
import re
import subprocess
import time

from ftrace_builder import line, mark
from growth_support import Replay, threads
from screen_support import ROOMY, PaneTest, words
from support import command_line


def wake(time):
    return line(time, f"sched_waking: comm=sh pid={time} prio=120 target_cpu=000")


def tick(time):
    return line(time, f"tick: number={time} prio=120")


class Following(PaneTest):
    def setUp(self):
        super().setUp()
        self.env["TRACENAV_SLICE_EVENTS"] = "7"
        self.trace, self.count = self.scratch / "trace.txt", 0
        self.add(100)

    def add(self, count, *marks, event=wake):
        with open(self.trace, "a") as file:
            file.write("".join(event(time) for time in range(self.count, self.count + count)))
            file.write("".join(mark(self.count + count, text) for text in marks))
        self.count += count + len(marks)

    def follow(self, *args):
        terminal = self.browse("--follow", *args, self.trace, size=ROOMY)
        terminal.wait_for(f"{self.count} events")
        return terminal

    def test_the_cursor_stays_on_the_newest_event_until_it_is_moved(self):
        terminal = self.follow()
        terminal.wait_for(" #99 ", "following")
        self.add(50)
        terminal.wait_for(" #149 ", "150 events", "pid=149")
        terminal.press("k", "k", "k")
        rows = terminal.wait_for(" #146 ", "G follows").splitlines()
        self.add(50)
        later = terminal.wait_for(" #146 ", "200 events").splitlines()
        self.assertEqual(*([at for at, row in enumerate(screen) if "pid=146" in row] for screen in (rows, later)))
        terminal.press("G")
        terminal.wait_for(" #199 ", "following")
        self.add(1)
        terminal.wait_for_cursor(200)

    def test_half_a_line_is_no_damage(self):
        terminal = self.follow()
        with open(self.trace, "a") as file:
            file.write(wake(100) + wake(101)[:30])
            file.flush()
            terminal.wait_for(" #100 ", "101 events", without=re.compile("cut|problem|damage"))
            file.write(wake(101)[30:])
        terminal.wait_for(" #101 ", "pid=101")

    def test_a_filter_keeps_up(self):
        self.add(5, "first")
        terminal = self.follow()
        self.filter(terminal, "&", "tracing_mark", 1)
        self.add(5, "second", "third")
        self.add(5)
        terminal.wait_for("3 matches", " #112 ", "third", "following")

    def test_a_filter_does_not_read_again_what_it_has_counted(self):
        del self.env["TRACENAV_SLICE_EVENTS"]
        self.add(400_000, event=tick)
        gate = self.scratch / "gate"
        terminal = self.browse("--follow", self.trace, size=ROOMY,
                               **self.holding_reads(gate, self.trace.stat().st_size * 3 // 10))
        self.addCleanup(gate.unlink, missing_ok=True)
        self.filter(terminal, "&", "7 prio", self.count // 10)
        gate.touch()
        for count in 50, 30_000, 10:
            self.add(count, event=tick)
            terminal.wait_for(f" {self.count // 10} matches")

    def test_a_filter_on_durations_counts_an_old_call_once_it_has_lasted(self):
        self.add(0, "B|7|long")
        self.add(299)
        terminal = self.follow()
        self.filter(terminal, "=", "duration > 350us", 0)
        self.add(100)
        self.add(0, "E|7")
        terminal.wait_for(" 2 matches")

    def test_a_table_keeps_up(self):
        terminal = self.follow("--open", "report --by name")
        terminal.wait_for(words(100, "sched_waking"))
        self.add(20, "note")
        terminal.wait_for(words(120, "sched_waking"), words(1, "print"))

    def test_it_waits_for_a_prompt_and_for_a_pane_about_one_event(self):
        terminal = self.follow()
        terminal.press("Enter")
        terminal.wait_for("paused")
        self.add(10)
        terminal.press("q", "&")
        terminal.type("pid=10")
        terminal.wait_for("&pid=10", "100 events")
        terminal.press("Enter")
        terminal.wait_for("110 events", "11 matches")

    def test_an_idle_follower_sleeps(self):
        terminal = self.follow()
        self.add(1)
        terminal.wait_for_cursor(100)

        def rests():
            before = terminal.activity()
            time.sleep(1.2)
            return before and before == terminal.activity() or None

        terminal.wait_until(rests, "no wake-ups")

    def test_a_fifo_and_its_end(self):
        os.mkfifo(self.scratch / "trace_pipe")
        terminal = self.start("--follow", "trace_pipe", size=ROOMY)
        with open(self.scratch / "trace_pipe", "w") as pipe:
            print(wake(0) + wake(1), end="", file=pipe, flush=True)
            terminal.wait_for(" #1 ", "following")
            terminal.press("m")
            terminal.wait_for(re.compile("[Bb]ookmark"))
            print(wake(2), end="", file=pipe, flush=True)
            terminal.wait_for(" #2 ", "following")
        terminal.wait_for("3 events", without="following")
        terminal.press("'")
        terminal.wait_for(re.compile("[Bb]ookmarks"), "pid=1 ")
        self.quit(terminal)


class Panes(PaneTest):
    def setUp(self):
        super().setUp()
        self.replay = Replay(threads(30).write(self.scratch / "whole"), self.scratch / "trace")
        self.replay.grow(0.5)

    def grow(self, terminal, *wanted, **options):
        self.replay.grow(1)
        return terminal.wait_for("244 events", *wanted, **options)

    def test_the_report_keeps_its_order_and_its_row(self):
        terminal = self.browse("--follow", "--open", "report --sort name", self.replay.path, size=ROOMY)
        terminal.press("G")
        terminal.wait_for("work")
        screen = self.grow(terminal, words(30, "work"))
        self.assertEqual(re.findall(r" (main|rest|say|work)$", screen, re.M), ["main", "rest", "say", "work"])
        terminal.press("y")
        terminal.wait_until(lambda: terminal.copies() or None, "a copy")
        self.assertIn("work", terminal.copies()[0])

    def test_a_count_of_matches_is_that_of_a_fresh_look_also_when_events_come_late(self):
        self.env["TRACENAV_SLICE_EVENTS"] = "7"
        replay = Replay(threads().write(self.scratch / "long"), self.scratch / "growing")
        replay.grow(0.1)
        terminal = self.browse("--follow", "-F", "work", "--grep", "say", replay.path, size=ROOMY)
        for _ in replay.steps(5):
            count = subprocess.run(command_line("dump", "--count", "-F", "work", "--grep", "say", replay.path),
                                   env={**self.env, "XDG_CACHE_HOME": str(self.scratch / "fresh")}, capture_output=True)
            terminal.wait_for(f" {int(count.stdout)} matches")

    def test_the_graph_keeps_its_folds(self):
        terminal = self.browse("--follow", "--open", "graph", self.replay.path, size=ROOMY)
        terminal.wait_for("say")
        terminal.press("g", "j", "c")
        terminal.wait_for("work", without="say")
        self.grow(terminal, words(30, "work"), without="say")

    def test_the_tree_stays_as_it_is_when_a_late_thread_renumbers_its_rows(self):
        late = self.replay.path / "102.dat"
        late.unlink()
        self.replay.grow_file(late, 16)
        terminal = self.browse("--follow", "--at", "@0.000075", "--open", "tree", self.replay.path, size=ROOMY)
        terminal.press("z", "c")
        before = terminal.wait_for("▸ work").splitlines()
        after = self.grow(terminal).splitlines()
        self.assertEqual(*([(at, row.split()[0]) for at, row in enumerate(rows) if "▸ work" in row] for rows in (before, after)))

    def test_r_keeps_the_folds_of_the_tree(self):
        terminal = self.browse("--at", "#3", self.replay.path, size=ROOMY)
        terminal.press("C", "C")
        terminal.wait_for("▸ demo-100")
        self.replay.grow(1)
        terminal.press("R")
        terminal.wait_for("244 events", "▸ demo-100", "▸ demo-102")
