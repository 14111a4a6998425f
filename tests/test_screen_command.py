"""The `:` prompt, the selection's steps, and the command that `Y` copies."""
import re
import shlex

from screen_support import ROOMY, PaneTest, copy, walk, words
from uftrace_builder import Recording


class CommandPrompt(PaneTest):
    def setUp(self):
        super().setUp()
        recording = Recording("main", "parse", "print_one", "print_all", "operator new")
        recording.enter("main")  # event 0
        for name, count in ("parse", 5), ("print_one", 3), ("print_all", 2), ("operator new", 1):
            for _ in range(count):
                recording.call(name)
        recording.leave("main")  # event 23
        self.trace = recording.write(self.scratch / "trace")

    def test_a_bare_selection_narrows_the_events_and_the_report(self):
        terminal = self.browse(self.trace)
        terminal.enter(":", "--where 'name == \"parse\"'")
        terminal.wait_for('=name == "parse"', " 10 matches")
        terminal.press("6")
        terminal.wait_for(words(5, "parse"), without="print_one")

    def test_a_command_opens_its_pane_with_its_selection(self):
        terminal = self.browse(self.trace, size=ROOMY)
        terminal.enter(":", "tracenav report --from #7 --to '#12' -e ^p")
        terminal.wait_for("[6 Report]", words(2, "parse"), words(1, "print_one"), "range ", "&^p", without="print_all")
        terminal.enter(":", "timeline")
        terminal.wait_for("[3 Timeline]", "&^p", "\n 5.00us ")
        terminal.enter(":", "events --at #9")
        terminal.wait_for("[1 Events]", " #9 ")

    def test_a_typed_range_hides_the_other_events_and_a_marked_one_shades_them(self):
        terminal = self.browse("--from", "#9", "--to", "#12", self.trace)
        terminal.wait_for(" 4 matches", "main()", without="print_all")
        self.assertEqual([number for number, _ in walk(terminal, "g", "j")], [0, 0, 9, 11])
        terminal.press("1")
        self.assertEqual([number for number, _ in walk(terminal, "g", "j")], [9, 10, 11, 12])
        terminal.press("v", "v", "k", "v")
        terminal.wait_for("range 1.000 us", "print_all", without="matches")

    def test_cuts_add_up_and_functions_are_completed(self):
        terminal = self.browse(self.trace)
        terminal.type(":-N oper\t")
        terminal.wait_for("\n:-N operator\\ new\n")
        terminal.press("Enter")
        terminal.enter(":", "-N parse")
        terminal.wait_for("-N 'operator new' -N parse", " 12 matches")

    def test_export_writes_the_selection(self):
        terminal = self.browse(self.trace)
        terminal.enter(":", "export -e print_all -f folded -o 'two words'")
        terminal.wait_for("wrote two words")
        self.assertEqual((self.scratch / "two words").read_bytes(),
                         self.run_program("export", "-e", "print_all", "-f", "folded", self.trace).stdout)

    def test_every_step_is_undone_in_turn(self):
        terminal = self.browse(self.trace, size=ROOMY)
        self.filter(terminal, "&", "^p", 20)
        terminal.press("A", "v", "j", "v")
        terminal.enter(":", "-e print")
        terminal.wait_for("&print", " 10 matches")
        terminal.enter(":", "-e ''")
        terminal.wait_for("range ", "only ", without="&")
        for shown, gone in [(" 10 matches", "&^p"), (" 20 matches", "&print"), ("only ", "range "), ("&^p", "only "),
                            ("? help", "&^p"), ("nothing to undo", "matches")]:
            terminal.press("U")
            terminal.wait_for(shown, without=gone)

    def test_an_error_points_at_its_column_and_changes_nothing(self):
        terminal = self.browse(self.trace)
        for before, after, message in [("-e parse --where 'depth > ", ")'", "--where: "), ("-i ", "--nothing", "unknown"),
                                       ("-e ", "'parse", "not closed"), ("-e x ", "reprot", "no command or pane"),
                                       ("report -e a ", "b", "too many"), ("info ", "-e x", "does not take"),
                                       ("dump --limit=", "x", "whole number"), ("-e x ", "--ascii", "when tracenav starts")]:
            with self.subTest(before + after):
                terminal.enter(":", before + after)
                terminal.wait_for(message)
                line = terminal.text(colours=True).split("\n")[-2]
                self.assertRegex(line, re.escape(before) + r"(\033\[[\d;]*m)+" + re.escape(after[0]))
                terminal.press("C-g")
                terminal.wait_for("? help", without="matches")
        terminal.enter(":", "diff -e parse")
        terminal.wait_for("diff")
        terminal.press("C-g", "U")
        terminal.wait_for("nothing to undo")

    def test_tab_completes(self):
        terminal = self.browse(self.trace)
        for typed, completed in [("rep", "report"), ("report --wh", "report --where"), ("-e pars", "-e parse"),
                                 ("--where='dura", "--where='duration"), ("-ieprint_o", "-ieprint_one"),
                                 ("-w 'name == \"print_a", "-w 'name == \"print_all"), ("export -f fo", "export -f folded")]:
            terminal.type(f":{typed}\t")
            terminal.wait_for(f"\n:{completed}\n")
            terminal.press("C-g")
        terminal.type(":\t")
        terminal.wait_for(words("report", "print"), words("tree", "pane", 2), without=words("index", "build"))
        terminal.type("stacks \t")
        terminal.wait_for("--at", without="--where")

    def test_history_outlasts_the_session(self):
        terminal = self.browse(self.trace)
        terminal.enter(":", "-e parse")
        terminal.wait_for(" 10 matches")
        terminal = self.browse(self.trace)
        terminal.press(":", "Up", "Enter")
        terminal.wait_for(" 10 matches")

    def test_a_long_selection_is_shown_whole_also_over_a_prompt(self):
        where = " || ".join(f"depth == {depth}" for depth in range(1, 10))
        terminal = self.browse("--where", where, "-e", "parse", self.trace)
        terminal.wait_for(" 10 matches")
        self.assertEqual("".join(line[1:].ljust(79) for line in terminal.lines()[-4:-2]).strip(), f"&parse  ={where}")
        terminal.enter("=", "")
        terminal.type("t")
        terminal.wait_for("Go to:", "&parse", without="depth")

    def test_the_copied_command_shows_the_same_view(self):
        terminal = self.browse(self.trace, size=ROOMY)
        self.go(terminal, 7)
        terminal.press("v")
        self.go(terminal, 12)
        terminal.press("v")
        self.filter(terminal, "&", "!it's|all", 20)
        terminal.press("6")
        command, = copy(terminal, "Y")
        again = self.browse(*shlex.split(command)[1:], size=ROOMY)
        for one in terminal, again:
            one.wait_for("[6 Report]", words(2, "parse"), words(1, "print_one"), " #12 ", "&!it's|all", " 20 matches")

    def test_a_reload_keeps_the_steps_the_range_and_the_jumps(self):
        terminal = self.browse("--at", "#3", self.trace, size=ROOMY)
        terminal.press("1")
        self.filter(terminal, "&", "^p", 20)
        terminal.enter(":", "--from #7 --to #12")
        terminal.wait_for_cursor(7)
        terminal.press("R")
        terminal.wait_for("reloaded")
        terminal.press("6")
        terminal.wait_for(words(2, "parse"), "range ")
        terminal.press("U")
        terminal.wait_for(words(5, "parse"), "&^p", without="range ")
        terminal.press("BSpace")
        terminal.wait_for_cursor(3)

    def test_a_reload_and_a_copied_command_open_the_same_table(self):
        terminal = self.browse(self.trace, size=ROOMY)
        terminal.enter(":", "report --by depth -N parse")
        terminal.wait_for("depth", words(6))
        command, = copy(terminal, "Y")
        self.assertEqual(shlex.split(command)[3:7], ["-N", "parse", "--open", "report --by depth"])
        terminal.press("R")
        terminal.wait_for("reloaded", "depth", words(6))
        self.browse(*shlex.split(command)[1:]).wait_for("depth", words(6), "-N parse")
