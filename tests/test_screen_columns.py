"""What rows spend their width on: the usual columns, chosen ones, and wrapping."""
import re

from scan_support import CALLS, FRAMES, KERNEL
from screen_support import PaneTest, copy, words


class RowTest(PaneTest):
    def first(self, where):
        return self.objects("dump", "--where", where, KERNEL)[0]

    def test_a_system_call_has_its_name_in_the_browser_only(self):
        self.browse(KERNEL).wait_for("sys_enter: execve(7ffe498c39e0, ", "sys_exit: close = 0", without="NR ")
        self.assertIn("sys_enter: NR 59 (7ffe498c39e0", self.first('function == "execve"')["text"])

    def test_a_switch_says_who_starts_before_it_is_cut(self):
        switch = self.first('name == "sched_switch"')
        self.browse(KERNEL).wait_for(re.compile(rf"sched_switch: prev_state=\S+ ==> next_comm={switch['fields']['next_comm'][:6]}"))

    def test_what_repeats_is_faint(self):
        lines = self.browse(KERNEL, NO_COLOR="1").text(colours=True).split("\n")
        plain = [re.sub(r"\033\[2m[^\033]*|\033\[[\d;]*m", "", line) for line in lines]
        self.assertRegex(plain[4], r"^ +2512 trace-cmd-197 +\[1\] sched_stat_runtime")
        self.assertRegex(plain[5], r"^ +4690 +sched_stat_runtime")

    def test_a_task_that_all_rows_share_is_left_to_the_status_line(self):
        terminal = self.browse("--where", "common_pid == 201", KERNEL)
        terminal.wait_until(lambda: terminal.text().count("load-201") + terminal.text().count("seq-201") <= 1
                            and "matches" in terminal.text(), "rows with no task")
        terminal.enter("=", "")
        terminal.press("g")
        terminal.wait_for("92.832512 trace-cmd-197 [1] ")

    def test_columns_by_key_and_by_command(self):
        switch = self.first('name == "sched_switch"')
        terminal = self.browse(KERNEL)
        terminal.press("|")
        terminal.wait_for("Columns: time, task, cpu")
        terminal.type("\x15number, next_pid + 1, prev_comm\r")
        terminal.wait_for(words("next_pid + 1 prev_comm"),
                          words(switch["number"], switch["fields"]["next_pid"] + 1, switch["fields"]["prev_comm"], "sched_switch"),
                          without="92.8325")
        terminal.enter(":", "columns -prev_comm")
        terminal.wait_for("next_pid + 1", without="1 prev_comm")
        terminal.click(20, 3 + 4)
        terminal.wait_for_cursor(4)
        terminal.enter(":", "columns")
        terminal.wait_for("92.832512 trace-cmd-197", without="next_pid + 1")

    def test_a_wrong_column_is_refused(self):
        terminal = self.browse(KERNEL)
        for line, message in ("-nothing", "no column 'nothing'"), ("time" + ", cpu" * 16, "at most 16"), ("time,, cpu", "expected"):
            terminal.enter(":", "columns " + line)
            terminal.wait_for(message)
            terminal.type("\a")

    def test_the_inspector_adds_the_selected_field(self):
        terminal = self.browse("--at", "#2", KERNEL)
        terminal.press("Enter")
        terminal.enter("/", r"runtime = \d")
        terminal.press("|")
        terminal.wait_for(words("time", "task", "cpu", "runtime"),
                          words("[1]", self.objects("dump", KERNEL)[2]["fields"]["runtime"], "sched_stat_runtime"))

    def test_configured_columns_show_where_the_trace_has_them(self):
        self.configure("columns events task, next_pid  # mine\ncolumns tree duration, self, next_pid\n")
        self.browse(KERNEL).wait_for(words("task", "next_pid"), without="92.8325")
        self.browse(CALLS).wait_for(words("duration", "self"), words("184.114 ms", "main()"), without="next_pid")
        self.configure("columns report time\n")
        terminal = self.start(CALLS)
        self.assertEqual(terminal.wait_for_exit(), 1)
        self.assertIn("config:1: 'columns report time': expected 'columns events'", terminal.errors())

    def test_wrapped_rows_show_all_their_text_and_none_is_skipped(self):
        events = self.objects("dump", FRAMES)
        terminal = self.browse("--open", "events", FRAMES, size=(50, 24))
        terminal.press("\\")
        terminal.wait_for("are wrapped")
        seen = ""
        for _ in range(4):
            before = terminal.lines()
            seen += "".join(before[2:-3]).replace(" ", "")
            terminal.press("NPage")
            terminal.wait_until(lambda: terminal.lines()[-1] != before[-1], "the next page")
        for event in events[:12]:
            if len(event["text"]) < 200:
                self.assertIn(event["text"].replace(" ", ""), seen)
        terminal.press("G")
        terminal.wait_for_cursor(events[-1]["number"])
        self.assertIn(events[-1]["text"].replace(" ", ""), "".join(terminal.lines()).replace(" ", ""))

    def test_the_tree_wraps_and_a_click_finds_its_row(self):
        self.configure("set wrap on\n")
        terminal = self.browse(CALLS)
        terminal.wait_for("linux:task-name")
        terminal.click(30, next(at for at, line in enumerate(terminal.lines()) if "serve()" in line))
        self.assertIn("serve()", copy(terminal)[0])

    def test_with_evenly_spread_draws_the_minimap_is_a_scale_of_frames(self):
        terminal = self.browse(FRAMES, size=(40, 24))
        column = re.search("│f20", terminal.lines()[1]).start()
        terminal.click(column + 1, 1)
        terminal.wait_for(re.compile(r"frame 2[0-2]\n"))
