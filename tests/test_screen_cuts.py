"""Cuts in the browser: their keys, and what each pane makes of them."""
import re

from screen_support import ROOMY, PaneTest, copy, walk
from support import EXAMPLES

STALL = EXAMPLES / "uftrace-stall"
DB_GET = 1999  # the slowest, which waits for a lock


def row(depth, text):
    """A row of the tree or the graph, after so many guides."""
    return re.compile(rf"^[^│\n]*(?:│ ){{{depth}}}[▾▸·] {text}", re.M)


class CutKeys(PaneTest):
    def setUp(self):
        super().setUp()
        self.configure("set loops off\n")
        self.terminal = self.browse("--at", f"#{DB_GET}", STALL)
        self.terminal.wait_for(row(2, r"db_get\("), row(3, "pthread_mutex_lock"))

    def test_focus_and_undo(self):
        self.terminal.type(">")
        self.terminal.wait_for("-F db_get", row(0, r"db_get\("), row(1, "pthread_mutex_lock"), without="send_reply")
        self.terminal.type("j>")
        self.terminal.wait_for("-F pthread_mutex_lock", row(0, "pthread_mutex_lock"), without="-F db_get")
        self.terminal.type("UU")
        self.terminal.wait_for(row(2, r"db_get\("), without="-F ")

    def test_drop_stays_in_the_task(self):
        events = self.objects("dump", "-N", "db_get", "--tid", self.objects("dump", STALL)[DB_GET]["tid"], STALL)
        self.terminal.type("K")
        self.terminal.wait_for("-N db_get", row(2, "send_reply"), without=re.compile(r"[▾·] db_get"))
        self.terminal.wait_for_cursor(next(event["number"] for event in events if event["number"] > DB_GET))

    def test_hide_moves_the_children_up(self):
        self.terminal.type("~")
        self.terminal.wait_for("-H db_get", row(2, "pthread_mutex_lock"), without=re.compile(r"[▾·] db_get"))

    def test_a_name_that_is_no_plain_word(self):
        self.terminal.type("jjK")
        self.terminal.wait_for("^linux:schedule$", without=re.compile(r"[▾·] linux:schedule *$", re.M))

    def test_moves_follow_the_kept_calls(self):
        lock, find = (event["number"] for event in self.objects(
            "dump", "--from", f"#{DB_GET}", "-H", "db_get", "-D", 3, "--tid", self.objects("dump", STALL)[DB_GET]["tid"],
            "--grep", r"^(pthread_mutex_lock|find_entry)\(", "--where", "depth == 3", STALL)[:4] if event["kind"] == "enter")
        self.terminal.type("~")
        for keys, number in ("", lock), ("u", DB_GET - 1), ("L", lock), (".", find), (",", lock):
            self.terminal.type(keys)
            self.terminal.wait_for_cursor(number)
        self.terminal.type(",")
        self.terminal.wait_for("no further sibling")

    def test_so_do_those_of_the_events_pane_and_its_detail_line(self):
        tid = self.objects("dump", STALL)[DB_GET]["tid"]
        later = [event for event in self.objects("dump", "--from", f"#{DB_GET}", "--tid", tid, STALL) if event["kind"] == "enter"]
        lock, find, compare, unlock = (next(event["number"] for event in later if event["name"] == name)
                                     for name in ("pthread_mutex_lock", "find_entry", "strcmp", "pthread_mutex_unlock"))
        self.terminal.type("~")
        self.terminal.wait_for_cursor(lock)
        self.terminal.type("1")
        self.terminal.wait_for("[1 Events]", re.compile(r"in worker_main > handle_request *$", re.M))
        for key, number in (".", find), (".", compare), (".", unlock), (",", compare), (",", find), ("u", DB_GET - 1):
            self.terminal.type(key)
            self.terminal.wait_for_cursor(number)

    def test_keys_in_the_graph_and_the_report(self):
        self.terminal.type("5")
        self.terminal.wait_for("Calls by path", row(2, "db_get"))
        self.terminal.type(">")
        self.terminal.wait_for("-F db_get", row(0, "db_get"), without="handle_request")
        self.terminal.type("6")
        self.terminal.wait_for("[6 Report]", "find_entry", without="handle_request")
        self.terminal.enter("/", "find_entry")
        self.terminal.type("K")
        self.terminal.wait_for("-N find_entry", "pthread_mutex_unlock", without="hash_key")

    def test_the_graph_of_callers(self):
        self.terminal.type("j<")
        self.terminal.wait_for("Callers of pthread_mutex_lock", re.compile(r" 78 .*db_get"), row(3, "worker_main"))
        self.assertIn("graph --callers --root pthread_mutex_lock", copy(self.terminal, "Y")[0])
        self.terminal.enter(":", "graph --root db_put")
        self.terminal.wait_for("Calls from db_put", row(1, "find_entry"), without="db_get")
        self.terminal.type("q")
        self.terminal.wait_for("[2 Tree]", without="Calls from")

    def test_the_timeline_shows_only_the_kept_calls(self):
        self.terminal.type("3")
        self.terminal.wait_for("[3 Timeline]", "▏worker_main", "▏flusher_main", "▏db_get")
        self.terminal.enter(":", "-F db_get")
        self.terminal.wait_for("-F db_get", "▏db_get", "▏pthread_mutex_lock", without=re.compile("▏(worker|flusher)_main"))
        self.terminal.wait_for("worker-3-26703", without="flusher-26704")

    def test_a_misspelt_function_is_named(self):
        self.terminal.enter(":", "-N db_gte")
        self.terminal.wait_for("no function matches 'db_gte'")


class CutRows(PaneTest):
    def test_the_tree_has_a_row_for_each_kept_call_in_both_directions(self):
        for cuts in ["-F", "db_put", "-H", "find_entry", "-D", 2], ["-C", "sync_disk"], ["-t", "1ms", "-N", "usleep"]:
            with self.subTest(cuts):
                events = self.objects("dump", *cuts, STALL)
                terminal = self.browse(*cuts, STALL, size=ROOMY, TRACENAV_SLICE_EVENTS="7")
                terminal.wait_for("events match")
                copy(terminal, "Ey")
                down = walk(terminal, "g", "j")
                self.assert_same(walk(terminal, "", "k")[::-1], down)
                self.assertCountEqual([number for number, text in down if text[0] not in "▾▸"],
                                      [event["number"] for event in events if "duration_ns" not in event])
