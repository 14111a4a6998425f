"""Tables and spans as panes, and the keys that lead from them to events."""
import shlex

from screen_support import PaneTest, copy, words
from support import EXAMPLES
from uftrace_builder import Recording

SCHEDULE = EXAMPLES / "sched-wakeup.dat"


class Tables(PaneTest):
    def test_the_ends_of_long_keys_and_rows_can_be_read(self):
        trace = self.scratch / "long.json"
        trace.write_text('[{"ph":"X","name":"Source","ts":1,"dur":5,"args":{"detail":"/start%s/regex"}}]' % ("/x" * 50))
        terminal = self.browse(trace)
        terminal.enter(":", "report --by detail")
        terminal.wait_for("1 group", "/x/regex", without="/start")
        terminal.press("Enter")
        terminal.wait_for('detail="/start')
        terminal.wait_until(lambda: terminal.press("l") or '/regex")' in terminal.text(), "the end of the row")
        terminal.type("h" * 20)
        terminal.wait_for('detail="/start')

    def test_a_range_with_no_clock_is_as_long_in_the_title_as_in_the_status_line(self):
        terminal = self.browse(EXAMPLES / "gl-wrong-texture.trace")
        terminal.enter(":", "report --by name --from n10 --to n19")
        terminal.wait_for("in the range of 10 ", "range 10 ")

    def test_the_spans_of_a_counted_group_have_their_durations(self):
        terminal = self.browse(EXAMPLES / "sched-wakeup.dat")
        terminal.type(":report --spans asleep --by waker\r")
        terminal.wait_for(" groups")
        terminal.press("Enter")
        terminal.wait_for(words("us", "asleep"))

    def setUp(self):
        super().setUp()
        recording = Recording("parse", "emit")
        for name, pause in ("parse", 1), ("emit", 0), ("parse", 29), ("emit", 0), ("emit", 1), ("parse", 9):
            recording.enter(name)
            recording.time += 1000 * pause
            recording.leave(name)
        self.trace = recording.write(self.scratch / "trace")

    def test_a_row_leads_to_its_calls_and_to_its_largest(self):
        terminal = self.browse(self.trace)
        terminal.enter(":", "report --of duration")
        terminal.wait_for("duration: 2 groups", words(3, "42.0us", "2.00us", "14.0us"), "emit")
        terminal.press("Enter")
        terminal.wait_for("parse: 1 of 3, largest duration first", "30.000 us", without="emit")
        terminal.press("j", "Enter")
        terminal.wait_for_cursor(10)
        terminal.enter(":", "report --of duration")
        terminal.wait_for("2 groups")
        terminal.enter("/", "emit")
        terminal.press("M")
        terminal.wait_for_cursor(8)

    def test_it_sorts_and_follows_the_selection(self):
        terminal = self.browse(self.trace)
        terminal.enter(":", "report --of duration --sort max")
        terminal.wait_for("2 groups")
        self.assertIn("parse", copy(terminal)[-1])
        terminal.press("S")
        terminal.wait_for("▾name")
        self.assertIn("emit", copy(terminal)[-1])
        self.assertIn("report --of duration --sort name", shlex.split(copy(terminal, "Y")[-1]))
        terminal.enter(":", "-t 5us")
        terminal.wait_for("1 group,", words(2, "40.0us"), without="emit")

    def test_a_histogram_and_a_mistake(self):
        terminal = self.browse(self.trace)
        terminal.enter(":", "report --histogram")
        terminal.wait_for(words("16.384 us", "..", "32.768 us", 1), "▆" * 30)
        terminal.enter(":", "report --by nothing_such")
        terminal.wait_for("no event has a field 'nothing_such'")

    def test_the_inspector_groups_by_a_field(self):
        trace = EXAMPLES / "gl-wrong-texture.trace"
        groups = self.objects("report", "--by", "texture", trace)
        terminal = self.browse("--at", "#833", trace)
        terminal.press("Enter", "#")
        terminal.wait_for("select one of the event's fields first")
        terminal.press("G", "#")
        terminal.wait_for(f"{len(groups)} groups", words(groups[0]["count"], groups[0]["by"]["texture"]))


class Spans(PaneTest):
    def test_a_table_of_spans_leads_to_both_ends_of_its_worst(self):
        worst = max(self.objects("dump", "--spans", "runnable", SCHEDULE), key=lambda span: span["duration_ns"])
        terminal = self.browse(SCHEDULE)
        for key, number in ("Enter", worst["number"]), ("%", worst["end_number"]):
            terminal.enter(":", "report --spans runnable --by task --of duration --sort max")
            terminal.wait_for("runnable, duration: ", worst["task"])
            terminal.press("Enter")
            terminal.wait_for(f"{worst['task']}: 1 of ", "cause=")
            terminal.press(key)
            terminal.wait_for_cursor(number)

    def test_a_list_keeps_its_filter_to_itself(self):
        where = "cause == woken && duration > 1ms"
        spans = self.objects("dump", "--spans", "runnable", "-w", where, SCHEDULE)
        terminal = self.browse(SCHEDULE, size=(120, 30))
        terminal.enter(":", f"dump --spans runnable -w '{where}'")
        terminal.wait_for(f"runnable: 1 of {len(spans)},", where, without="cause=preempted")
        self.assertIn(where, shlex.split(shlex.split(copy(terminal, "Y")[-1])[-2]))
        terminal.press("Enter")
        terminal.wait_for_cursor(min(span["number"] for span in spans))

    def test_the_prompt_offers_the_kinds_and_exports_them(self):
        self.configure("span nap sched_waking..sched_switch:pid=next_pid\n")
        terminal = self.browse(SCHEDULE)
        terminal.type(":export -o out --spans na\t")
        terminal.wait_for("--spans nap")
        terminal.press("Enter")
        terminal.wait_for("wrote out")
        self.assertEqual((self.scratch / "out").read_bytes(), self.run_program("export", "--spans", "nap", SCHEDULE).stdout)
