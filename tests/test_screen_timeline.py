"""The timeline's plots, lanes of spans, interrupts and wake-ups, and lanes that fold, pin and hide."""
import re

from ftrace_builder import GRAPH_WITH_SWITCHES
from graphics_builder import Calls
from ftrace_builder import switch
from scan_support import CALLS, FRAMES, KERNEL
from screen_support import PaneTest, copy, words
from test_spans import IN_HARDIRQ, RUNNABLE, SLEEPING, SpanTest

TINY = {"TRACENAV_SLICE_EVENTS": "7"}
EIGHTHS = " ▁▂▃▄▅▆▇█"
TOP = 30  # the eighths of a plot of four rows


class TimelineTest(PaneTest, SpanTest):
    def settled(self, terminal, *wanted):
        """The lines, once they show `wanted` and nothing is being worked out."""
        return terminal.wait_for(*wanted, without=re.compile("computing|refining|… at the cursor")).split("\n")

    def rows(self, lines, heading, count):
        """The cells of the rows under the line that starts with `heading`."""
        left = re.match(r" (events|draws) +", lines[3]).end()
        at = next(y for y, line in enumerate(lines) if line[1:].startswith(heading))
        return [line.ljust(80)[left:] for line in lines[at + 1:at + 1 + count]]

    def labels(self, terminal):
        return [line[1:16].split(" ")[0] for line in terminal.lines()[4:-4] if line[1:2].strip()]


class Plots(TimelineTest):
    def ticks(self, values):
        """A value every microsecond."""
        return self.write({1000 * (at + 1): self.event("tick", 1, value) for at, value in enumerate(values)})

    def test_one_spike_and_one_dip_show_in_their_columns(self):
        values = [{4321: 100, 15555: 0}.get(at, 50) for at in range(20_000)]
        terminal = self.browse(self.ticks(values), **TINY)
        terminal.enter("p", "n")
        rows = self.rows(self.settled(terminal, "50 at the cursor, scale 0 to 100"), "n  ", 4)
        spike, dip = (len(rows[0]) * at // len(values) for at in (4321, 15555))
        self.assertEqual([x for x, cell in enumerate(rows[0]) if cell not in " │"], [spike])
        self.assertEqual([x for x, cell in enumerate(rows[3]) if cell != "█"], [dip])
        terminal.press("M")
        terminal.wait_for(" #4321 ", "100 at the cursor")
        self.go(terminal, 4322)
        terminal.wait_for("50 at the cursor")
        terminal.type("www")
        self.settled(terminal, "scale 50 to 100")

    def test_each_column_has_its_own_maximum(self):
        values = [at * 7919 % 997 * (at % 1300) for at in range(9000)]
        terminal = self.browse(self.ticks(values), **TINY)
        terminal.enter(":", "plot n - 5")
        rows = self.rows(self.settled(terminal, f"scale -5 to {max(values) - 5:,}"), "n - 5", 4)
        heights = [sum(EIGHTHS.index({"░": "█", "│": " "}.get(cell, cell)) for cell in column) for column in zip(*rows)]
        most = [0] * len(heights)
        for at, value in enumerate(values):
            column = at * 1000 * len(most) // ((len(values) - 1) * 1000 + 1)
            most[column] = max(most[column], value)
        self.assertEqual(heights, [1 - -value * (TOP - 1) // max(values) for value in most])

    def test_a_line_for_each_key_and_the_filter(self):
        trace = self.write({10 * at: self.event("ask", 1, at % 3, at) for at in range(1, 200)})
        terminal = self.browse("--at", "#100", trace, **TINY)
        terminal.enter("p", "'size * 2' --by id")
        self.settled(terminal, "size * 2 by id  scale 2 to 398", *(re.compile(rf"^.{key} +{value} ", re.M)
                                                                   for key, value in ((0, 198), (1, 200), (2, 202))))
        terminal.press("c")
        terminal.wait_for("3 lines")
        terminal.enter("=", "id == 2 && size < 150")
        self.settled(terminal, "202 at the cursor, scale 4 to 298")
        terminal.press("R")
        self.settled(terminal, "reloaded", "scale 4 to 298")
        terminal.press("D")
        terminal.wait_for(without="size * 2")

    def test_more_keys_than_the_limit(self):
        terminal = self.browse(self.ticks(range(100)))
        terminal.enter("p", "n --by n")
        self.settled(terminal, "scale 0 to 63, only the first 64 keys")

    def test_counters_are_there_from_the_start_and_hold_until_events_are_lost(self):
        before = {1000: self.event("cpu_idle", 0, 2, 0), 1001: self.marker(1, "C|1|queue|7"),
                  2000: self.event("cpu_idle", 0, 0xFFFFFFFF, 0), 2500: self.marker(1, "C|1|queue|9"),
                  3000: self.event("tick", 1, 0)}
        lost = self.trace.page(4000, self.trace.record(0, self.event("tick", 1, 0)), lost=7)
        trace = self.write([*self.trace.pages(before.items()), lost, *self.trace.ticks([5000])])
        terminal = self.browse("--at", "#1", trace)
        terminal.press("3")
        lines = self.settled(terminal, "cpuidle by cpu_id  2 at the cursor, scale -1 to 2",
                             "queue 1  7 at the cursor, scale 7 to 9")
        idle, = self.rows(lines, "cpuidle", 1)
        self.assertEqual(idle.rstrip(), "▆" * (len(idle) // 4 + 1) + "▁" * (len(idle) * 3000 // 4001 - len(idle) // 4))
        self.go(terminal, 4)
        terminal.wait_for("-1 at the cursor", "9 at the cursor")
        terminal.press("G")
        terminal.wait_for("cpu_id  - at the cursor", "queue 1  - at the cursor")

    def test_sums_per_frame(self):
        calls = Calls()
        draws = [3, 0, 40, 1, 12]
        for count in draws:
            for _ in range(count):
                calls.draw()
            calls.swap()
        terminal = self.browse(calls.write(self.scratch / "frames.trace"), **TINY)
        terminal.enter("p", "count --per-frame")
        for frame, count in enumerate(draws):
            terminal.enter("t", f"#{sum(draws[:frame + 1]) + frame}")
            self.settled(terminal, f"calls per frame  {count + 1} at the cursor, scale 0 to 41",
                         f"draws per frame  {count} at the cursor, scale 0 to 40",
                         f"count per frame  {3 * count} at the cursor, scale 0 to 120")

    def test_a_debug_group_is_two_calls_of_its_frame(self):
        calls = Calls()
        calls("glPushDebugGroup", message="scene")
        calls.draw()
        calls("glPopDebugGroup")
        calls.swap()
        terminal = self.browse(calls.write(self.scratch / "group.trace"))
        terminal.press("3")
        self.settled(terminal, "calls per frame  4 at the cursor")

    def test_with_no_clock_the_minimap_shows_the_draws(self):
        calls = Calls()
        for at in range(780):
            calls.draw() if 500 <= at < 600 else calls.bind(1)
        terminal = self.browse(calls.write(self.scratch / "late.trace"))
        self.assertRegex(terminal.lines()[1], r"^ ▼ {48}.▆{9}.?$")

    def test_mistakes(self):
        terminal = self.browse(KERNEL)
        for line, message in (("plot prio +", "expected"), ("plot prio --sum", "not '--sum'"), ("plot", "name a numeric"),
                              ("plot prio --by", "needs a key"), ("plot prio --per-frame", "no frames"),
                              ("plot prioo", "prioo: "), ("plot comm", "no selected event has such a number"),
                              ("lane sleepy", "sleepy"), ("lane block", "no events for 'block' spans")):
            terminal.enter(":", line)
            terminal.wait_for(message)
            terminal.type("\a")

    def test_completion(self):
        terminal = self.browse(KERNEL)
        terminal.type("Prunna\t")
        terminal.wait_for("Lane: runnable")
        terminal.type("\a:plot next_pr\t --b\t")
        terminal.wait_for(":plot next_prio --by")

    def test_any_size_of_screen(self):
        for trace, line in (KERNEL, "lane states"), (FRAMES, "plot 1 --by name --per-frame"):
            terminal = self.browse(trace)
            terminal.enter(":", line)
            for size in (20, 4), (3, 9), (200, 50), (40, 12):
                terminal.resize(*size)
                copy(terminal, "eejjjlwMFkkkkkkkkcs^D1j3Y")


class Lanes(TimelineTest):
    def requests(self, *times):
        """Each is a start and an end, in microseconds."""
        events = {1: self.event("tick", 1, 0), 100_000: self.event("tick", 1, 0)}
        for number, (start, end) in enumerate(times):
            events[1000 * start] = self.event("ask", 1, number, 0)
            events[1000 * end] = self.event("reply", 1, 0, 0, number)
        return self.write(dict(sorted(events.items())))

    def test_overlapping_spans_stack_and_can_be_selected(self):
        terminal = self.browse(self.requests((10, 40), (20, 90), (50, 80)), **TINY)
        terminal.enter("P", "ask..reply:id")
        lines = self.settled(terminal, "3 spans, longest 70.0us")
        rows = self.rows(lines, "ask..reply", 3)
        self.assertEqual([re.findall(r"▏\S+ (\d+)", row) for row in rows], [["30", "30"], ["70"], []])
        self.assertEqual(rows[1].index("▏"), round(len(rows[1]) * 0.2))
        terminal.click(80 - len(rows[0]) // 3, next(y for y, line in enumerate(lines) if "30.0us" in line))
        terminal.wait_for_cursor(4)
        terminal.press("j")
        terminal.wait_for_cursor(2)
        terminal.press("F")
        self.settled(terminal, re.compile(r"^ 77.0us ", re.M))

    def test_a_view_inside_a_span_still_shows_it(self):
        events = {1000 * at: self.event("tick", 1, 0) for at in range(1, 3000)}
        events |= {5000: self.event("ask", 1, 1, 0), 2_900_000: self.event("reply", 1, 0, 0, 1)}
        terminal = self.browse("--at", "#1500", self.write(events), **TINY)
        terminal.enter("P", "ask..reply:id")
        self.settled(terminal, "1 span")
        terminal.type("w" * 14)
        self.settled(terminal, re.compile(r"^ 18\dns ", re.M), "1 span, longest 2.89ms")
        terminal.press("l")
        terminal.wait_for_cursor(4)

    def test_too_many_are_counted(self):
        terminal = self.browse(self.requests(*((1 + at, 60 + 2 * at) for at in range(12))))
        terminal.enter("P", "ask..reply:id")
        self.settled(terminal, "12 spans, longest 70.0us, mean open 0 to 12")
        terminal.press("M")
        terminal.wait_for(" #12 ", "took 70.000 us")

    def test_it_agrees_with_dump_and_follows_the_filter(self):
        terminal = self.browse(KERNEL, **TINY)
        terminal.enter(":", "lane runnable")
        for options in [], ["--tid", "202"]:
            spans = self.objects("dump", "--spans", "runnable", *options, KERNEL)
            terminal.enter(":", " ".join(options))
            self.settled(terminal, f"runnable  {len(spans)} spans")
            terminal.press("M")
            terminal.wait_for(words(max(spans, key=lambda span: span["duration_ns"])["task"]), "the longest in view")
        spans = self.objects("dump", "--spans", "runnable", KERNEL)
        terminal.press("U")
        self.settled(terminal, f"runnable  {len(spans)} spans")
        terminal.press("M")
        terminal.wait_for_cursor(max(spans, key=lambda span: span["duration_ns"])["number"])


class Kernel(TimelineTest):
    def schedule(self):
        """Task 3 wakes 2 from another CPU, and later an interrupt wakes 1."""
        entry = self.event("irq_handler_entry", 2, 5, 5 << 16 | 16, tail=b"disk\0", flags=IN_HARDIRQ)
        return self.write({1000: self.switch(2, SLEEPING, 1), 10_000: self.switch(1, SLEEPING, 0),
                           40_000: self.switch(0, RUNNABLE, 2), 50_000: entry, 75_000: self.wake(2, 1, flags=IN_HARDIRQ),
                           80_000: self.event("irq_handler_exit", 2, 5, 1, flags=IN_HARDIRQ),
                           90_000: self.switch(2, SLEEPING, 1)},
                          {1001: self.switch(0, RUNNABLE, 3), 26_000: self.wake(3, 2), 101_000: self.switch(3, SLEEPING, 0)})

    def test_interrupts_and_wake_ups(self):
        for events in "2", "1000":
            terminal = self.browse("--at", "#4", self.schedule(), TRACENAV_SLICE_EVENTS=events)
            terminal.press("3")
            lines = self.settled(terminal, "● three-3 woke two-2", re.compile(r"CPU 0 .*\n  irq +▏irq:disk 30.0us"))
            width = len(self.rows(lines, "CPU 0", 1)[0])
            column = 80 - width + width // 4
            arrow = {line[1:8].strip(): line[column] for line in lines[4:-4] if line[column:column + 1] in ("●", "▼")}
            self.assertEqual(arrow, {"three-3": "●", "two-2": "▼"})
            self.go(terminal, 8)
            terminal.wait_for("● irq:disk woke one-1", re.compile(r"^  irq .*●", re.M), re.compile(r"^.one-1 .*▼", re.M))

    def test_why_explains_the_task_that_a_span_is_of(self):
        trace = self.schedule()
        for kind in ("running", "states", "runnable"):
            longest = max(self.objects("dump", "--spans", kind, trace), key=lambda span: span["duration_ns"])
            terminal = self.browse(trace)
            terminal.enter(":", f"lane {kind}")
            self.settled(terminal, re.compile(rf"{kind}  \d+ spans"))
            terminal.press("M")
            terminal.wait_for("the longest in view")
            terminal.press("r")
            terminal.wait_for(re.compile(rf"Why .*\n {longest['task']}\b"))
            self.assertIn(f"why --tid {longest['tid']} --from {longest['time']} ", copy(terminal, "Y")[0])

    def test_why_explains_the_selected_span_of_a_list(self):
        trace = self.schedule()
        second = sorted(self.objects("dump", "--spans", "running", trace), key=lambda span: span["number"])[1]
        terminal = self.browse(trace)
        terminal.enter(":", "dump --spans running")
        terminal.wait_for("running: 1 of")
        terminal.press("j", "r")
        terminal.wait_for(re.compile(rf"Why .*\n {second['task']}\b"))
        self.assertIn(f"why --tid {second['tid']} --from {second['time']} ", copy(terminal, "Y")[0])

    def test_without_a_clock_no_pane_gives_a_wait_a_time(self):
        (self.scratch / "graph.txt").write_text(GRAPH_WITH_SWITCHES)
        terminal = self.browse("graph.txt", size=(150, 30))
        terminal.press("4")
        terminal.wait_for("2 tasks", "events", without="runnable")
        terminal.press("6")
        terminal.wait_for(words("90.000 us", "work"), without="runnable")
        terminal.enter(":", "lane runnable")
        self.settled(terminal, "2 spans, longest 3 events")

    def test_busy_tasks_come_first_and_lanes_fold_pin_and_hide(self):
        terminal = self.browse(self.schedule())
        terminal.press("3")
        self.settled(terminal, "█ running ▒ runnable × blocked · asleep", "irq:disk")
        self.assertEqual(self.labels(terminal), ["CPU", "CPU", "three-3", "two-2", "one-1"])
        terminal.press("C")
        terminal.wait_for(without="irq")
        terminal.click(3, 8)
        terminal.press("^")
        terminal.wait_for("▸•one-1")
        self.assertEqual(self.labels(terminal), ["•one-1", "CPU", "CPU", "three-3", "two-2"])
        terminal.press("j", "D")
        terminal.wait_for("1 hidden: E shows them", without="CPU 0")
        terminal.press("E")
        terminal.wait_for("CPU 0", "irq:disk", "•one-1")

    def test_a_crowd_of_threads_leaves_room_and_a_process_folds(self):
        tasks = [(f"pool-{100 + n}", 100) for n in range(60)] + [("lone-900", 900)]
        path = self.scratch / "crowd.txt"
        path.write_text("# tracer: nop\n" + "".join(
            switch(10 * turn, old, "S", new).replace(" [000]", f" ({pid:7}) [000]", 1)
            for turn, ((old, pid), (new, _)) in enumerate(zip(tasks * 2, (tasks * 2)[1:]))))
        terminal = self.browse(path)
        terminal.press("3")
        terminal.wait_for(re.compile("^.lone-900", re.M), "└pool-", re.compile(r"4\d hidden"))
        terminal.press("k", "c")
        terminal.wait_until(lambda: len(re.findall(r"^.└?pool", terminal.text(), re.M)) <= 2, "a folded process")
        terminal.press("e")
        terminal.wait_for("└pool-", without=re.compile("hidden|^.lone", re.M))
        terminal.press("4")
        terminal.wait_for("×60", "lone-900", without="└ pool")

    def test_where_tasks_do_not_fit_each_shows_its_outermost_calls(self):
        terminal = self.browse(KERNEL.with_name("slow-disk.dat"), size=(80, 30))
        terminal.press("3")
        flat = re.compile(r"^ net-loop-172 .*\n {10}.*\n \S", re.M)
        terminal.wait_for(flat)
        terminal.press("E")
        terminal.wait_for("net-loop-172", without=flat)

    def test_a_pinned_task_does_not_scroll(self):
        terminal = self.browse(KERNEL, size=(80, 16))
        terminal.type("3" + "j" * 3 + "^")
        pinned = re.search(r"▸(•\S+)", terminal.wait_for("▸•"))[1]
        terminal.type("j" * 25)
        terminal.wait_for(pinned, without="CPU 2")

    def test_a_task_folds_to_one_row(self):
        terminal = self.browse(CALLS)
        terminal.press("3", "C")
        terminal.wait_for(re.compile(r"^.worker-1\S* .*\n.worker-2", re.M))

    def test_a_crowded_cpu_names_its_chief_task(self):
        events = {}
        for turn in range(400):
            chief = 1 if turn < 200 else 3
            events[1000 * turn + 1] = self.switch(2, RUNNABLE, chief)
            events[1000 * turn + 800] = self.switch(chief, RUNNABLE, 2)
        terminal = self.browse(self.write(events))
        terminal.press("3")
        terminal.wait_for(re.compile(r"CPU 0 .*one-1.*three-3"), without=re.compile("CPU 0 .*two-2"))
