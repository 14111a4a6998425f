"""The call tree: its rows in both directions, folds, loops and filters."""
import re

from scan_support import CALLS, KERNEL, pair_calls
from screen_support import ROOMY, PaneTest, copy, span, walk, words
from uftrace_builder import Recording


def ancestors(events):
    """By event number, the entries of the calls around it; for an entry or an exit, its own call's too."""
    stacks, found = {}, {}
    for event in events:
        stack = stacks.setdefault(event["tid"], [])
        if "duration_ns" in event:
            found[event["number"]] = [*stack]
            stack.pop()
        elif event["kind"] == "enter" or "function" in event:
            stack.append(event["number"])
            found[event["number"]] = [*stack]
        else:
            found[event["number"]] = [*stack, event["number"]]
    return found


def is_heading(text):
    return text[0] in "▾▸"


class TreeTest(PaneTest):
    def both_ways(self, terminal):
        down = walk(terminal, "g", "j")
        self.assert_same(walk(terminal, "", "k")[::-1], down)
        return down

    def tree(self, trace, **env):
        terminal = self.browse(trace, size=ROOMY, **env)
        terminal.press("2")
        terminal.wait_for("[2 Tree]")
        return terminal

    def test_every_call_has_one_row_under_its_task(self):
        self.configure("set loops off\n")
        events = self.objects("dump", CALLS)
        durations = {entry["number"]: end["duration_ns"] for entry, end in pair_calls(events) if end}
        wanted = sorted((e for e in events if "duration_ns" not in e and e["name"] != "linux:sched-in"), key=lambda e: e["tid"])
        terminal = self.tree(CALLS, TRACENAV_SLICE_EVENTS="7")
        terminal.press("E")
        rows = [row for row in self.both_ways(terminal) if not is_heading(row[1])]
        self.assert_same([number for number, _ in rows], [event["number"] for event in wanted])
        for (number, text), event in zip(rows, wanted):
            self.assertIn(event["text"] if event["kind"] == "enter" else event.get("function", event["name"]), text)
            if number in durations:
                self.assertIn(span(durations[number]), text)

    def test_a_filter_keeps_the_ancestors_of_its_matches(self):
        events = self.objects("dump", CALLS)
        lines = ancestors(events)
        for slices in "4096", "7":
            terminal = self.tree(CALLS, TRACENAV_SLICE_EVENTS=slices)
            for pattern in r'hash_key\("user:1"', r"= 112$", "sched-in .*pre|usleep.68|^main.* = ":
                with self.subTest(pattern, slices=slices):
                    matches = [e for e in events if re.search(pattern, e["text"])]
                    self.filter(terminal, "&", pattern, len(matches))
                    terminal.press("E")
                    wanted = {entry for e in matches for entry in lines[e["number"]]}
                    self.assert_same([n for n, text in self.both_ways(terminal) if not is_heading(text)],
                                     sorted(wanted, key=lambda n: (events[n]["tid"], n)))

    def test_a_loop_is_one_row_and_its_outlier_another(self):
        calls = [(entry, end) for entry, end in pair_calls(self.objects("dump", CALLS)) if entry["name"] == "load_entry"]
        slowest, end = max(calls, key=lambda call: call[1]["duration_ns"])
        terminal = self.tree(CALLS)
        rows = [text for _, text in self.both_ways(terminal) if "load_entry" in text]
        self.assertIn(f"×{len(calls)} ", rows[0])
        self.assertIn(span(sum(end["duration_ns"] for _, end in calls)), rows[0])
        self.assertLess(len(rows), 10)
        self.assertTrue(any(slowest["text"] in row and span(end["duration_ns"]) in row and "outlier" in row
                            for row in rows), rows)
        terminal.press("z")
        self.assertEqual(sum("load_entry(" in text for _, text in self.both_ways(terminal)), len(calls))

    def test_a_long_loop_is_found_in_the_background(self):
        self.tree(CALLS, TRACENAV_SLICE_EVENTS="7").wait_for("load_entry ×240", words("load_entry(173)", "outlier"))

    def test_loops_with_outliers_at_their_ends_and_loops_inside(self):
        recording = Recording("main", "outer", "inner", "other")
        recording.enter("main")
        for turn in range(30):
            recording.enter("outer")
            for step in range(25):
                recording.enter("inner")
                recording.time += 10**8 * (turn in (0, 14, 15, 29) and step in (0, 24))
                recording.leave("inner")
            recording.leave("outer")
        for _ in range(20):
            recording.call("other")
        recording.leave("main")
        terminal = self.tree(recording.write(self.scratch / "loops"))
        names = [re.search(r"[a-z]+( ×\d+|\(\))", text)[0] for _, text in self.both_ways(terminal)[1:]]
        self.assertEqual(names, ["main()", "outer ×30", *["outer()", "inner ×25", "inner()", "inner()"] * 4, "other ×20"])
        terminal.press("E")
        self.assertEqual(len(self.both_ways(terminal)), 2 + 1 + 30 * 27 + 21)

    def test_folding(self):
        terminal = self.tree(CALLS)
        terminal.enter("/", "^load_snapshot")
        terminal.wait_for(re.compile("^ load_snapshot", re.M))
        terminal.press("c")
        terminal.wait_for("▸ load_snapshot", "242 calls", without="load_entry")
        self.assertIn("serve()", copy(terminal, "jy")[0])
        self.assertIn("▾ load_snapshot", copy(terminal, "kly")[0])
        self.assertIn("▾ main()", copy(terminal, "hhy")[0])
        self.assertIn("▸ main()", copy(terminal, "Cy")[0])
        terminal.press("C")
        self.assertEqual([text.split()[:2] for _, text in self.both_ways(terminal)],
                         [["▸", task] for _, task in sorted({e["tid"]: e["task"] for e in self.objects("dump", CALLS)}.items())])

    def test_ancestors_of_the_top_row_stay(self):
        event = [e for e in self.objects("dump", CALLS) if e["name"] == "hash_key" and e["kind"] == "enter"][60]
        terminal = self.tree(CALLS)
        self.go(terminal, event["number"])
        terminal.wait_for(re.compile(rf"▾ {event['task']} .*\n.*▾ worker_main"), event["text"])

    def test_a_system_call_shows_its_result_once(self):
        self.assertRegex(copy(self.tree(KERNEL), "jy")[0], "^[^=]*execve[^=]* = 0[^=]*$")

    def test_relatives(self):
        events = self.objects("dump", CALLS)
        entry, end = next(call for call in pair_calls(events) if call[0]["name"] == "flush_store")
        inside = [e for e in events[entry["number"]:end["number"]]
                  if e["tid"] == entry["tid"] and e["kind"] == "enter" and e["depth"] == entry["depth"] + 1]
        terminal = self.tree(CALLS, TRACENAV_SLICE_EVENTS="7")
        self.go(terminal, entry["number"])
        for key, event in zip("L,,..u%%", [inside[-2], inside[-3], inside[-4], inside[-3], inside[-2], entry, end, entry]):
            terminal.press(key)
            terminal.wait_for_cursor(event["number"])
