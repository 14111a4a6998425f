"""What the scheduler's events do and do not tell about time, in commands and on screen."""
from terminal import ScreenTest
from tracedat_builder import Trace

MS = 1_000_000
RUNNABLE, SLEEPING, DEAD = 0, 1, 16
HARDIRQ, SOFTIRQ = 0x08, 0x10


class ScheduleTest(ScreenTest):
    def setUp(self):
        super().setUp()
        self.trace = Trace(commands={1: "one", 2: "two", 3: "three"})

    def switch(self, old, state, new):
        return self.trace.payload("sched_switch", old, b"", old, state, b"", new)

    def wake(self, waker, task, flags=0):
        return self.trace.payload("sched_waking", waker, b"", task, flags=flags)

    def tick(self, task):
        return self.trace.payload("tick", task, 0)

    def pages(self, events):
        """From payloads by their times in milliseconds."""
        return self.trace.pages((time * MS, payload) for time, payload in events.items())

    def after_gap(self, time, payload):
        return [self.trace.page(time * MS, self.trace.record(0, payload), lost=5)]

    def write(self, *cpus):
        self.trace.buffers[0].cpus.update(enumerate(cpus))
        return self.trace.write(self.scratch / "built.dat")

    def figure(self, path, key):
        """Of each task that has it, in milliseconds."""
        return [(task["tid"], task[key] / MS) for task in self.objects("info", path)[0]["tasks"] if key in task]

    def states(self, path, position):
        return {task["tid"]: task.get("state") for task in self.objects("stacks", "--at", position, path)}


class Commands(ScheduleTest):
    def test_an_idle_task_never_waits(self):
        path = self.write(self.pages({1: self.switch(0, RUNNABLE, 1), 2: self.tick(1), 9: self.switch(1, SLEEPING, 0)}))
        self.assertEqual(self.states(path, "0.002"), {1: "running"})
        self.assertEqual(self.figure(path, "worst_wait_ns"), [])

    def test_a_cpus_first_task_was_there_since_switches_are_recorded(self):
        path = self.write(self.pages({1: self.tick(1), 10: self.switch(1, SLEEPING, 0), 100: self.tick(0)}),
                          self.pages({90: self.switch(2, SLEEPING, 0)}), self.pages({70: self.switch(0, RUNNABLE, 3)}))
        self.assertEqual(self.figure(path, "on_cpu_ns"), [(1, 9), (2, 80), (3, 30), (0, 90), (0, 10), (0, 60)])

    def test_but_not_if_the_cpus_first_events_were_overwritten(self):
        path = self.write(self.pages({10: self.switch(1, SLEEPING, 0)}), self.after_gap(90, self.switch(2, SLEEPING, 0)))
        self.assertIn((2, 0), self.figure(path, "on_cpu_ns"))

    def test_waits_after_a_wake_up_and_after_a_pre_emption(self):
        path = self.write(self.pages({1: self.wake(1, 2), 3: self.switch(1, SLEEPING, 2), 4: self.switch(2, RUNNABLE, 3),
                                      5: self.wake(3, 2), 11: self.switch(3, SLEEPING, 2)}))
        self.assertEqual(self.figure(path, "worst_wakeup_ns"), [(2, 2)])
        self.assertEqual(self.figure(path, "worst_wait_ns"), [(2, 7)])

    def test_a_wait_that_is_open_at_the_end(self):
        start = self.pages({1: self.wake(1, 2), 3: self.switch(1, SLEEPING, 2), 4: self.switch(2, RUNNABLE, 3), 5: self.wake(3, 4)})
        path = self.write(start + self.pages({50: self.tick(3)}))
        self.assertEqual(self.figure(path, "worst_wait_ns"), [(2, 46), (4, 45)])
        self.assertEqual([task["tid"] for task in self.objects("info", path)[0]["tasks"] if task.get("worst_wait_open")], [2, 4])
        terminal = self.browse("--at", "n2", path)
        terminal.press("!")
        terminal.wait_for("two-2 had waited 46.000 ms for a CPU when the trace ended")
        self.assertEqual(self.figure(self.write(start + self.after_gap(50, self.tick(3))), "worst_wait_ns"), [(2, 2)])

    def test_a_call_lasts_to_the_end_if_its_task_is_seen_to_sleep_that_long(self):
        def total(state, later):
            path = self.write(self.pages({1: self.trace.payload("sys_enter_read", 1, 0, 3), 2: self.switch(1, state, 2)}) + later)
            return [next(row["total_ns"] / MS for row in self.objects("report", *more, path) if row["name"] == "read")
                    for more in ([], ["--tid", 1])]

        self.assertEqual(total(SLEEPING, self.pages({50: self.tick(2)})), [49, 49])
        self.assertEqual(total(RUNNABLE, self.pages({60: self.tick(2)})), [59, 59])
        self.assertEqual(total(DEAD, self.pages({50: self.tick(2)})), [1, 1])
        self.assertEqual(total(SLEEPING, self.after_gap(50, self.tick(2))), [1, 1])

    def test_a_gap_is_nobodys_time(self):
        path = self.write(self.pages({1: self.switch(0, RUNNABLE, 1), 2: self.wake(1, 2), 3: self.wake(1, 3)})
                          + self.after_gap(50, self.tick(1)) + self.pages({51: self.tick(1), 54: self.switch(1, SLEEPING, 2)}))
        for self.env["TRACENAV_SLICE_EVENTS"] in "1", "4096":
            self.assertIn((1, 2 + 4), self.figure(path, "on_cpu_ns"))
            self.assertEqual(self.figure(path, "worst_wait_ns"), [])
            self.assertEqual(self.states(path, "0.003"), {1: "running", 2: "runnable", 3: "runnable"})
            self.assertEqual(self.states(path, "0.051"), {1: "running", 2: None, 3: None})

    def test_with_no_switches_only_the_events_task_is_known_to_run(self):
        path = self.write(self.pages({1: self.tick(1), 2: self.wake(1, 3)}), self.pages({3: self.tick(2), 8: self.tick(2)}))
        self.assertEqual(self.output("stacks", "--at", "0.008", path), "one-1\ntwo-2  running on cpu 1\nthree-3\n")
        self.assertEqual(self.figure(path, "on_cpu_ns"), [])


class Browser(ScheduleTest):
    def test_a_wake_up_in_an_interrupt_is_the_interrupts(self):
        entry = self.trace.payload("irq_handler_entry", 1, 9, 5 << 16 | 16, tail=b"eth0\0", flags=HARDIRQ)
        path = self.write(self.pages({
            1: self.tick(1), 2: entry, 3: self.wake(1, 2, HARDIRQ), 4: self.trace.payload("irq_handler_exit", 1, 9, 1, flags=HARDIRQ),
            5: self.wake(1, 4, SOFTIRQ), 6: self.wake(1, 3), 7: self.switch(1, SLEEPING, 2), 8: self.switch(2, SLEEPING, 3),
            9: self.switch(3, SLEEPING, 4), 10: self.tick(4)}))
        terminal = self.browse("--at", "n7", path)
        terminal.press("1", "[")
        terminal.wait_for("an interrupt (irq:eth0) woke two-2 here")
        terminal.press("[")
        terminal.wait_for("the chain ends here")
        terminal.press("G", "[")
        terminal.wait_for("an interrupt (softirq) woke")
        terminal.press("g")
        terminal.wait_for_cursor(0)
        terminal.press("]")
        terminal.wait_for_cursor(8)

    def test_the_longest_wait_may_begin_with_a_pre_emption(self):
        path = self.write(self.pages({1: self.wake(1, 2), 3: self.switch(1, SLEEPING, 2), 4: self.switch(2, RUNNABLE, 3),
                                      11: self.switch(3, SLEEPING, 2)}))
        terminal = self.browse("--at", "n2", path)
        terminal.press("!")
        terminal.wait_for("two-2 was pre-empted, and waited 7.000 ms")
        terminal.wait_for_cursor(3)

    def test_with_no_switches_cpus_have_no_lanes(self):
        path = self.write(self.pages({1: self.tick(1), 90: self.tick(3)}), self.pages({3: self.tick(2), 8: self.tick(2)}))
        terminal = self.browse(path)
        terminal.press("3")
        terminal.wait_for("[3 ", "three-3", without="CPU 0")
