"""What the browser offers to someone who has not read the manual: help, hints and examples."""
import re

from screen_support import PaneTest, copy, words
from support import EXAMPLES

CALLS, KERNEL, GRAPHICS = (EXAMPLES / name for name in ("uftrace-stall", "sched-wakeup.dat", "gl-wrong-texture.trace"))


def hints(*wanted):
    """Matches the line above the status line if it has these, in this order."""
    return re.compile("^.*" + ".*".join(map(re.escape, wanted)) + r".*\n.*\n\Z", re.M)


class Help(PaneTest):
    def assert_guide(self, terminal, keys, title, *key):
        terminal.type(keys + "?")
        terminal.wait_for(re.compile(rf"Help.*\n {title}\n"), words(*key))
        terminal.type("q")

    def test_it_opens_on_the_keys_of_the_pane(self):
        terminal = self.browse("--at", "#1998", CALLS)
        for step in [("1", "Events", "Enter", "fields"), ("2", "Call tree", "L", "longest"), ("3", "Timeline", "w", "zoom"),
                     ("4", "Tasks", "S", "sort"), ("5", "Call graph", "f", "flame"), ("6", "Report", "Enter", "instances"),
                     ("2\r", "Inspector", "#", "grouped"), ("2r", "Why", "r", "why"), ("2@", "Stacks", "Enter", "go"),
                     ("2x", "Callers and callees", "x", "same"), ("2'", "Bookmarks", "m", "rename"),
                     (":report --by task\r", "Table", "M", "largest")]:
            self.assert_guide(terminal, *step)

    def test_all_keys_follow_as_they_are_bound(self):
        self.configure("bind Z longest-child\n")
        terminal = self.browse(CALLS)
        terminal.press("?", "?")
        terminal.wait_for("Call tree", words("L Z", "longest"))
        terminal.press("G")
        terminal.wait_for("redraw the screen")

    def test_a_command_has_its_help_at_the_prompt(self):
        terminal = self.browse(CALLS)
        terminal.enter(":", "graph --help")
        terminal.wait_for("tracenav graph [SELECTION]", "--root FUNC ")


class Hints(PaneTest):
    def test_they_follow_the_cursor_and_the_selection(self):
        terminal = self.browse("--at", "#1998", CALLS)
        terminal.wait_for(hints("L longest child", "r why", ": ask"), "in worker_main")
        terminal.enter("&", "db_")
        terminal.wait_for(hints("U undo"))
        terminal.press("U", "v", "j")
        terminal.wait_for(hints("v end the range"), without="U undo")
        terminal.press("U", "3")
        terminal.wait_for(hints("w zoom in", "F fit"))
        terminal.press("6")
        terminal.wait_for(hints("Enter instances", "S sort"), words("running", "runnable", "asleep"))

    def test_they_suit_the_trace(self):
        self.browse("--at", "#1190", KERNEL).wait_for(hints("] who is woken", "[ who woke it"), without="next draw")
        self.browse("--at", "#835", GRAPHICS).wait_for(hints(") next draw", "8 state"), without="r why")

    def test_they_can_be_turned_off(self):
        terminal = self.browse("--at", "#1998", CALLS)
        terminal.press("O")
        terminal.wait_for(hints("in worker_main"))
        self.configure("set hints off\n")
        self.browse("--at", "#1998", CALLS).wait_for(hints("in worker_main"))


class FirstLook(PaneTest):
    def test_the_graph_and_the_report_open_on_the_heaviest_until_the_cursor_moves(self):
        terminal = self.browse(CALLS)
        terminal.wait_for_cursor(27)
        for key, heaviest in ("5", "worker_main"), ("6", "linux:schedule"):
            terminal.press(key)
            terminal.wait_for("handle_request")
            self.assertIn(heaviest, copy(terminal)[0])

    def test_why_with_no_call_at_the_cursor(self):
        terminal = self.browse(EXAMPLES / "atrace-markers.txt")
        terminal.press("r")
        terminal.wait_for("places worth a look")
        self.assertIn("ask at it", self.output("why", "--at", "n0", CALLS))


class Examples(PaneTest):
    def test_they_are_about_this_trace_and_narrow_as_one_types(self):
        terminal = self.browse("--at", "#1999", CALLS)
        terminal.type(":")
        terminal.wait_for(words("where to look", "why"), "-F db_get", "-t 1ms", "--spans runnable", without="--frames")
        terminal.type("callers")
        terminal.wait_for("graph --root db_get --callers", without="-F db_get")
        terminal.press("Down", "Down")
        terminal.wait_for("\n:graph --root db_get --callers\n")
        terminal.press("Up")
        terminal.wait_for("\n:callers\n")
        terminal.press("Down", "Enter")
        terminal.wait_for("Callers of db_get")
        terminal.press(":", "Up")
        terminal.wait_for("\n:graph --root db_get --callers\n", without="Examples")

    def test_each_one_runs(self):
        for trace in "uftrace-stall", "slow-disk.dat", "lttng-threads", "gl-wrong-texture.trace", "node-requests.json":
            terminal = self.browse("--at", "#40", EXAMPLES / trace, size=(150, 50))
            terminal.type(":")
            listed = terminal.wait_for("Examples from this trace").split("Examples from this trace")[1]
            lines = re.findall(r"^ \S.*?  +(\S.*)$", listed, re.M)
            terminal.press("C-g")
            self.assertGreater(len(lines), 6, trace)
            for line in lines:
                with self.subTest(trace=trace, line=line):
                    terminal.enter(":", line)
                    screen = terminal.wait_for("? help", without=re.compile(r"(computing|filtering) \d+%"))
                    self.assertNotRegex(screen, "did you mean|No event matches")
                    terminal.type("U1")
