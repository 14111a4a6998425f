"""Positions, searches and filters, and the prompts that take them."""
import datetime
import re

from scan_support import CALLS, FRAMES, JOBS, KERNEL, nanoseconds, seconds
from screen_support import ROOMY, PaneTest, copy, walk


def prompt(line):
    return re.compile(rf"^{re.escape(line)}\n\Z", re.M)


class PromptTest(PaneTest):
    def test_each_form_of_time(self):
        for trace, slices in (CALLS, "7"), (KERNEL, "4096"), (JOBS, "7"):
            events = self.objects("dump", trace)
            times = [nanoseconds(event) for event in events]
            start, length = times[0], times[-1] - times[0]
            terminal = self.browse(trace, TRACENAV_SLICE_EVENTS=slices)

            def check(position, time):
                event = next(e for e, at in zip(events, times) if at >= time)
                terminal.enter("t", position)
                terminal.wait_for(re.compile(rf"^ #{event['number']} +{event['time']} ", re.M))
                return times[event["number"]]

            check(seconds(times[700]), times[700])
            check(f" [{seconds(times[1500] + 1)}] ", times[1500] + 1)
            check(seconds(times[900])[:-4] + ":", times[900] // 10**4 * 10**4)
            check("90%", start + length * 9 // 10)
            here = check("@0.0125", start + 12_500_000)
            here = check("+7,5ms", here + 7_500_000)
            check("-9000µs", here - 9_000_000)
            check("n1234", times[1234])
            if trace == JOBS:
                moment = datetime.datetime.fromtimestamp(times[99] // 10**9, datetime.timezone.utc)
                check(f"{moment:%H:%M:%S}.{times[99] % 10**9:09}", times[99])
                check(f"{moment:%Y-%m-%d %H:%M:%S}.{times[333] % 10**9:09}", times[333])
            terminal.enter("t", "+1h")
            terminal.wait_for("after the end", f" #{len(events) - 1} ")
            terminal.enter("t", "-1h")
            terminal.wait_for("before the start", " #0 ")

    def test_frames_and_no_clock(self):
        first = next(event for event in self.objects("dump", FRAMES) if event["frame"] == 31)
        terminal = self.browse(FRAMES)
        terminal.enter("t", "f31")
        terminal.wait_for_cursor(first["number"])
        terminal.enter("t", "+1ms")
        terminal.wait_for("no clock", prompt("Go to: +1ms"))

    def test_the_command_line_sets_position_and_filters(self):
        selection = "--grep", "^sched_", "--where", "cpu == 1"
        events = self.objects("dump", *selection, KERNEL)
        terminal = self.browse("--at", events[50]["time"], *selection, KERNEL, size=ROOMY)
        terminal.wait_for(f" #{events[50]['number']} ", f" {len(events)} matches")

    def test_search_goes_both_ways_and_wraps(self):
        numbers = [e["number"] for e in self.objects("dump", CALLS) if e["text"].startswith("write_segment(")]
        terminal = self.browse(CALLS, TRACENAV_SLICE_EVENTS="7")
        for pane in "1", "2":
            terminal.press(pane, "g")
            terminal.enter("/", r"^write_segment\(")
            terminal.wait_for_cursor(numbers[0])
            for key, number in [*(("n", n) for n in numbers[1:] + numbers[:1]), *(("N", n) for n in numbers[::-1])]:
                terminal.press(key)
                terminal.wait_for_cursor(number)
        terminal.enter("/", "no such thing")
        terminal.wait_for("not found: no such thing", f" #{numbers[0]} ")

    def test_filters_show_what_a_scan_selects(self):
        events = self.objects("dump", KERNEL)
        cases = [("&", r"next_pid=19\b", lambda e: "next_pid=19 " in e["text"]),
                 ("&", "nr 59 ", lambda e: "NR 59 " in e["text"]),
                 ("&", "ksoftirqd", lambda e: "ksoftirqd" in e["text"] + e["task"]),
                 ("&", "!^s(ys|ched)_(e|s|wak)", lambda e: not re.match("s(ys|ched)_(e|s|wak)", e["text"])),
                 ("=", 'name == "sched_waking" && pid == 203', lambda e: re.match("sched_waking.* pid=203 ", e["text"]))]
        for slices in "4096", "7":
            terminal = self.browse(KERNEL, size=ROOMY, TRACENAV_SLICE_EVENTS=slices)
            for key, line, test in cases:
                with self.subTest(line, slices=slices):
                    wanted = [e["number"] for e in events if test(e)]
                    self.filter(terminal, key, line, len(wanted))
                    self.assert_same([number for number, _ in walk(terminal, "g", "j")], wanted)
                    self.assert_same([number for number, _ in walk(terminal, "G", "k")], wanted[::-1])
                    terminal.enter(key, "")
                    terminal.wait_for("? help", without="matches")

    def test_counts_are_those_of_dump(self):
        for trace, pattern, expression in [(CALLS, "^db_|worker-2", "duration > 1ms"), (JOBS, "job_end", "cpu == 1"),
                                           (FRAMES, "^glDraw|Texture", "frame > 30 && depth == 2")]:
            terminal = self.browse(trace, size=ROOMY, TRACENAV_SLICE_EVENTS="7")
            self.filter(terminal, "&", pattern, int(self.output("dump", "--count", "--grep", pattern, trace)))
            self.filter(terminal, "=", expression,
                        int(self.output("dump", "--count", "--grep", pattern, "--where", expression, trace)))

    def test_nothing_matches(self):
        terminal = self.browse(CALLS)
        self.filter(terminal, "&", "no such thing", 0)
        for pane in "1", "2":
            terminal.press(pane, "j", "k", "G")
            terminal.wait_for(f"[{pane} ", "No event matches.")

    def test_a_mistake_shows_in_place_and_can_be_mended(self):
        terminal = self.browse(CALLS)
        terminal.enter("&", "(^sync_disk")
        terminal.wait_for("missing closing parenthesis", prompt("&(^sync_disk"))
        terminal.press(")", "Enter")
        terminal.wait_for("2 matches")
        terminal.enter("=", "depth ==")
        terminal.wait_for("expected a number", prompt("=depth =="))
        terminal.press("Escape")
        terminal.wait_for("2 matches")
        terminal.enter("=", "retvall == 0")
        terminal.wait_for("did you mean 'retval'")

    def test_line_editing(self):
        terminal = self.browse(CALLS)
        terminal.type("/one twö three")
        for keys, line in [(["C-w"], "one twö"), (["BSpace", "Left", "x", "End", "y"], "one twxöy"),
                           (["Home", "DC", "Right", "C-k"], "n"), (["C-u"], "")]:
            terminal.press(*keys)
            terminal.wait_for(prompt("/" + line))

    def test_tab_completes_names_and_fields(self):
        terminal = self.browse(KERNEL)
        terminal.type("=next_pi\t == 19 && name == \"sched_sw\t")
        terminal.wait_for(prompt('=next_pid == 19 && name == "sched_switch'))
        terminal.type("\a&sched_wa\t")
        terminal.wait_for("sched_wakeup", "sched_waking", prompt("&sched_wak"))
        terminal.press("Tab", "Tab")
        terminal.wait_for(prompt("&sched_wakeup"))

    def test_history_survives_a_restart(self):
        terminal = self.browse(CALLS)
        for number in 10, 20, 10:
            self.go(terminal, number)
        self.quit(terminal)
        terminal = self.browse(CALLS)
        terminal.press("t")
        for key, line in ("Up", " #10"), ("Up", " #20"), ("Up", " #20"), ("Down", " #10"), ("Down", ""):
            terminal.press(key)
            terminal.wait_for(prompt("Go to:" + line))

    def test_backspace_retraces_jumps(self):
        terminal = self.browse(CALLS)
        for number in 100, 2000, 3000:
            self.go(terminal, number)
        for number in 2000, 100, 27:
            terminal.press("BSpace")
            terminal.wait_for_cursor(number)
        terminal.press("BSpace")
        terminal.wait_for("no earlier jump")

    def test_time_modes(self):
        events = self.objects("dump", JOBS)
        time = nanoseconds(events[500])
        terminal = self.browse("--at", "#500", JOBS, size=ROOMY)
        moment = datetime.datetime.fromtimestamp(time // 10**9, datetime.timezone.utc)
        for shown in seconds(time), f"{moment:%H:%M:%S}.{time % 10**9:09}", "@" + seconds(time - nanoseconds(events[0])):
            terminal.press("T")
            terminal.wait_for(re.compile(rf"^ +{shown} ", re.M))
        self.assertEqual(copy(terminal), [f"{seconds(time)} {events[500]['task']} {events[500]['text']}"])
