"""`why`: planted causes in recordings, paths through built kernel traces, and the pane."""
import re

from screen_support import PaneTest, copy
from support import EXAMPLES, ROOT, ProgramTest
from test_schedule import HARDIRQ, MS, RUNNABLE, SLEEPING, ScheduleTest
from uftrace_builder import Recording

STALL = EXAMPLES / "uftrace-stall"
REQUEST = 1998  # the handle_request that waits longest for the flusher's lock
TIME = r"[\d.]+ [mu]?s"


class PlantedCauses(ProgramTest):
    """The recordings of fixtures/why/planted.c, whose 14th request is slow."""

    def explain(self, cause):
        self.trace = self.unpack(f"why/{cause}")
        self.request = next(event["number"] for event in self.objects("dump", "-F", "serve", self.trace)
                            if event["name"] == "serve" and event["fields"].get("arg1") == 13)
        [self.answer] = self.objects("why", "--at", f"n{self.request}", self.trace)
        self.assertEqual(sum(row["self_ns"] - row["typical_self_ns"] for row in self.answer["excess"]),
                         self.answer["duration_ns"] - self.answer["typical"]["duration_ns"])
        self.assertEqual(sum(segment["duration_ns"] for segment in self.answer["path"]), self.answer["duration_ns"])
        return self.output("why", "--at", f"n{self.request}", self.trace)

    def test_a_held_lock(self):
        self.assertRegex(self.explain("lock"), rf"\n  {TIME} more in look_up > pthread_mutex_lock, asleep\n"
                                               r"  the lock was held by backup-\d+, in back_up > write_backup > usleep\n")
        [lock] = self.answer["locks"]
        self.assertEqual((lock["holder"], lock["stack"][0]), (f"backup-{lock['holder_tid']}", "back_up"))

    def test_a_slow_read(self):
        text = self.explain("read")
        self.assertRegex(text.splitlines()[1], "more in read_reply > read, asleep$")
        self.assertIn("record the kernel's wake-ups", text)
        self.assertNotIn("lock", text)
        self.assertIn("read", [place["name"] for place in self.objects("why", self.trace)])

    def test_a_rare_slow_branch(self):
        text = self.explain("branch")
        self.assertIn("more in rebuild_cache, which a typical one does not call\n", text)
        self.assertIn("arg3", [argument["name"] for argument in self.answer["arguments"]])
        self.assertEqual(self.objects("why", self.trace)[0]["number"], self.request)

    def test_a_competitor_for_the_cpu(self):
        self.assertRegex(self.explain("competitor"), r"waited for a CPU that hog-\d+ had, (the longest stretch )?in spin\n")
        self.assertEqual({name.partition("-")[0] for segment in self.answer["path"] for name in segment.get("held_by", [])},
                         {"hog"})

    def test_a_chain_through_three_threads(self):
        self.assertRegex(self.explain("chain"),
                         r"the lock was held by updater-\d+, in update_table > append_log > pthread_mutex_lock\n"
                         r"    that lock was held by backup-\d+, in back_up > write_backup > usleep\n")


class Calls(ProgramTest):
    def test_the_readme_shows_what_it_prints(self):
        shown = re.search(rf"\$ tracenav why --at n{REQUEST} examples/uftrace-stall\n(.*?)```", (ROOT / "README.md").read_text(), re.S)
        self.assertEqual(self.output("why", "--at", f"n{REQUEST}", STALL), shown[1])

    def test_the_size_of_slices_changes_nothing(self):
        for question in [], ["--at", f"n{REQUEST}"], ["--tid", 26701]:
            answers = []
            for self.env["TRACENAV_SLICE_EVENTS"] in "7", "4096":
                answers.append((self.objects("why", *question, STALL), self.output("why", *question, STALL)))
            self.assertEqual(*answers)

    def test_the_innermost_call_is_listed_and_not_its_callers(self):
        names = [place["name"] for place in self.objects("why", STALL)]
        self.assertEqual(names[:4], ["pthread_join", *["pthread_mutex_lock"] * 3])
        self.assertIn("it slept for 74.794 ms", self.objects("why", STALL)[1]["reason"])
        self.assertFalse({"db_get", "db_put"} & set(names))
        self.assertLessEqual(len(names), 10)

    def test_an_exit_stands_for_its_call(self):
        end = next(event["number"] for event in self.objects("dump", "--from", f"n{REQUEST}", "--tid", 26701, STALL)
                   if (event["kind"], event["name"]) == ("exit", "handle_request"))
        self.assertEqual(self.objects("why", "--at", f"n{end}", STALL)[0]["number"], REQUEST)

    def test_calls_with_no_switches(self):
        recording = Recording("main", "tick")
        recording.enter("main")
        for extra in 40, 10, 90_000, 30, 20:
            recording.enter("tick")
            recording.time += extra * 1000
            recording.leave("tick")
        path = recording.write(self.scratch / "trace")
        [answer] = self.objects("why", "--at", "n5", path)
        self.assertEqual(answer["typical"], {"number": 7, "duration_ns": 31_000})
        self.assertFalse({"path", "running_ns"} & set(answer))
        self.assertIn("record the scheduler's switches", self.output("why", "--at", "n5", path))
        self.assertEqual([place["number"] for place in self.objects("why", path)], [5])
        self.assertRegex(self.output("why", "--at", "n0", path), "^main took .* or more; it is the only call\n")

    def test_a_holder_that_is_not_seen_to_let_go_is_not_named(self):
        for releases in True, False:
            recording = Recording("pthread_mutex_lock", "pthread_mutex_unlock")
            recording.info["argspec"] = "pthread_mutex_lock@arg1/p;pthread_mutex_unlock@arg1/p"
            recording.features |= 1 << 3
            recording.tasks.append("TASK timestamp=100.000000000 tid=101 pid=100")
            address = recording.pack("Q", 0x1234)
            recording.call("pthread_mutex_lock", address, tid=101)
            recording.enter("pthread_mutex_lock", address)
            if releases:
                recording.call("pthread_mutex_unlock", address, tid=101)
            recording.leave("pthread_mutex_lock")
            [answer] = self.objects("why", "--at", "n2", recording.write(self.scratch / str(releases)))
            self.assertEqual([(lock["address"], lock["holder_tid"]) for lock in answer["locks"]], [(0x1234, 101)] * releases)

    def test_the_heaviest_frames(self):
        trace = EXAMPLES / "gl-wrong-texture.trace"
        frames = self.objects("report", "--by", "frame", trace)
        self.assertRegex(self.output("why", trace), rf"^#\d+ frame {frames[0]['by']['frame']}\n  calls: ")
        self.assertIn("has no clock", self.errors("why", "--at", "n5", trace, status=1))

    def test_questions_that_have_no_answer(self):
        for words, message, status in ((["--at", "n5", "--tid", 1], "not both", 2), (["--from", "n5"], "needs --tid", 2),
                                       (["--tid", "1,2"], "one thread", 2), (["--tid", 7], "no thread 7", 1),
                                       (["--at", "n99999"], "no event", 1)):
            self.assertIn(message, self.errors("why", *words, STALL, status=status))


class Paths(ScheduleTest):
    def path(self, trace, *question):
        [answer] = self.objects("why", *question, trace)
        return [(segment["duration_ns"] // MS, segment["tid"], segment["state"], *segment.get("held_by", []),
                 *filter(None, [segment.get("waker")])) for segment in answer["path"]]

    def chain(self):
        """A disk's interrupt wakes three, which wakes two, which wakes one. Four has the CPU in between."""
        self.trace.commands[4] = "four"
        entry = self.trace.payload("irq_handler_entry", 4, 9, 5 << 16 | 16, tail=b"disk\0", flags=HARDIRQ)
        return self.write(self.pages({
            1: self.switch(0, RUNNABLE, 3), 2: self.switch(3, SLEEPING, 2), 3: self.switch(2, SLEEPING, 1),
            10: self.switch(1, SLEEPING, 4), 49: entry, 50: self.wake(4, 3, HARDIRQ),
            51: self.trace.payload("irq_handler_exit", 4, 9, 1, flags=HARDIRQ), 60: self.switch(4, RUNNABLE, 3),
            70: self.wake(3, 2), 71: self.switch(3, SLEEPING, 2), 90: self.wake(2, 1), 92: self.switch(2, SLEEPING, 1),
            95: self.tick(1)}))

    def test_a_chain_of_wake_ups_down_to_the_interrupt(self):
        trace, question = self.chain(), ("--tid", 1, "--from", "0.008", "--to", "0.095")
        for self.env["TRACENAV_SLICE_EVENTS"] in "1", "4096":
            self.assertEqual(self.path(trace, *question), [
                (2, 1, "running"), (40, 3, "asleep", "irq:disk"), (10, 3, "runnable", "four-4"), (10, 3, "running"),
                (1, 2, "runnable", "three-3"), (19, 2, "running"), (2, 1, "runnable", "two-2"), (3, 1, "running")])
        self.assertEqual(self.output("why", *question, trace).splitlines()[1:], [
            "  5.000 ms running, 2.000 ms waiting for a CPU, 80.000 ms asleep",
            "    for 40.000 ms three-3 slept, until irq:disk woke it; later it woke two-2",
            "    for 10.000 ms three-3 waited for a CPU that four-4 had; later it woke two-2",
            "    for 10.000 ms three-3 ran; later it woke two-2",
            "    for 19.000 ms two-2 ran; later it woke one-1",
            "    for 5.000 ms one-1 ran"])

    def test_the_worst_wake_up(self):
        place = self.objects("why", self.chain())[0]
        self.assertEqual((place["number"], place["task"], place["duration_ns"]), (7, "three-3", 10 * MS))
        self.assertIn("four-4 had", place["reason"])

    def test_switches_with_no_calls(self):
        trace = self.chain()
        self.assertEqual(sum(segment[0] for segment in self.path(trace, "--at", "0.095")), 85)
        self.assertIn("record system calls", self.output("why", "--at", "0.095", trace))

    def test_a_sleep_with_no_wake_up_names_none(self):
        trace = self.write(self.pages({1: self.switch(1, SLEEPING, 2), 9: self.switch(2, SLEEPING, 1), 10: self.tick(1)}))
        self.assertEqual(self.path(trace, "--tid", 1), [(8, 1, "asleep"), (1, 1, "running")])

    def test_a_task_replaced_with_no_switch_holds_no_cpu_after_its_last_event(self):
        trace = self.write(self.pages({1: self.switch(0, RUNNABLE, 2), 2: self.tick(2), 8: self.tick(3), 9: self.switch(3, SLEEPING, 1)}),
                           self.pages({5: self.wake(4, 1)}))
        self.assertEqual(self.path(trace, "--tid", 1), [(4, 1, "runnable", "three-3")])

    def test_lost_events_make_a_sleep_unknown(self):
        trace = self.write(self.pages({1: self.switch(0, RUNNABLE, 1), 2: self.switch(1, SLEEPING, 2)})
                           + self.after_gap(50, self.tick(2)) + self.pages({51: self.wake(2, 1), 54: self.switch(2, SLEEPING, 1)}))
        self.assertEqual(self.path(trace, "--tid", 1), [(1, 1, "running"), (49, 1, "unknown"), (3, 1, "runnable", "two-2")])
        self.assertIn((2, "lost"), [(place["number"], place["kind"]) for place in self.objects("why", trace)])


class Browser(PaneTest):
    def test_lines_lead_to_their_places(self):
        terminal = self.browse("--at", f"n{REQUEST}", STALL)
        terminal.type("r")
        terminal.wait_for("held by flusher-26704")
        self.assertEqual(copy(terminal), [self.output("why", "--at", f"n{REQUEST}", STALL).splitlines()[0]])
        terminal.type("jjr")
        terminal.wait_for("usleep took")
        terminal.type("q")
        terminal.wait_for("held by flusher-26704")
        terminal.press("k", "Enter")
        terminal.wait_for_cursor(REQUEST + 2)

    def test_the_prompt(self):
        terminal = self.browse(STALL)
        terminal.enter(":", "why")
        terminal.wait_for("places worth a look", "pthread_mutex_lock took")
        terminal.enter(":", f"why --at n{REQUEST}")
        terminal.wait_for("handle_request took")
        terminal.enter(":", f"why --tid 26701 --from n{REQUEST} --to +10ms")
        terminal.wait_for("worker-1-26701, for 10.000 ms")

    def test_a_range(self):
        terminal = self.browse("--at", f"n{REQUEST}", STALL)
        terminal.type("vvr")
        terminal.wait_for(re.compile(r"worker-1-26701, for 7\d\.\d+ ms"))

    def test_the_timeline_marks_the_path(self):
        def marked():
            return [line for line in terminal.text(colours=True).splitlines() if re.search(r"\x1b\[(\d+;)*4[;m]", line)]

        terminal = self.browse("--at", f"n{REQUEST}", STALL)
        terminal.type("r")
        terminal.wait_for("held by")
        terminal.type("3")
        [line] = terminal.wait_until(lambda: "[3 " in terminal.text() and marked() or None, "the path")
        self.assertIn("26701", line)
        terminal.press("Escape")
        terminal.wait_until(lambda: not marked() or None, "no path")
