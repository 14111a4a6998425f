"""Each pane, and the questions that it answers."""
import collections
import re

from scan_support import CALLS, FRAMES, JOBS, KERNEL, nanoseconds, pair_calls
from screen_support import ROOMY, PaneTest, copy, span, walk, words
from terminal import PRESS, RELEASE, WHEEL_DOWN, WHEEL_UP
from tracedat_builder import Trace, busy_cpu
from uftrace_builder import Recording

PANES = "Events", "Tree", "Timeline", "Tasks", "Graph", "Report"


class PanesTest(PaneTest):
    def test_a_timeline_too_costly_for_one_turn_is_completed_unasked(self):
        recording = Recording("hidden_in_a_slice", "chatter")
        recording.call("chatter")
        for turn in range(70):
            if turn in (10, 25):
                (recording.enter if turn == 10 else recording.leave)("hidden_in_a_slice")
            for tid in range(101, 1101):
                recording.call("chatter", tid=tid)
        terminal = self.browse(recording.write(self.scratch / "crowd"), size=(160, 30))
        terminal.press("3")
        terminal.wait_for("[3 Timeline]", "hidden_in_a_slice")

    def test_each_pane_of_each_sample_as_the_window_changes(self):
        for trace, facts in [(CALLS, ["pthread_mutex_lock", "db_get", "worker_main", "26704", "worker_main", "usleep"]),
                             (KERNEL, ["93.2", "93.2", "CPU 0", "ping-202", "write", "execve"]),
                             (JOBS, ["demo:job_", "demo:job", "27509", "worker-2-27511", "demo:job", "demo:job"]),
                             (FRAMES, ["glBindTexture", "Crate", "thread-0", "thread-0", "Scene", "glBindTexture"])]:
            number = 833 if trace == FRAMES else 2000
            terminal = self.browse("--at", f"#{number}", trace)
            for columns, lines in (80, 24), (200, 50), (100, 33):
                terminal.resize(columns, lines)
                for key, (pane, fact) in enumerate(zip(PANES, facts), 1):
                    terminal.press(str(key))
                    terminal.wait_for(f"[{key} {pane}]", fact,
                                      re.compile(rf"^(?=.{{{columns - 1}}}\n\Z) #{number} .*\? help$", re.M))

    def test_a_wide_window_has_panes_at_the_side_until_one_is_maximised(self):
        terminal = self.browse("--at", "#2000", CALLS, size=(180, 45))
        terminal.wait_for(words("worker-2-26702", 988), "arg1 = 0x558f2cd0c900")
        terminal.press("O")
        terminal.wait_for(" #2000 ", without="arg1 =")
        terminal.press("O", "Tab", "Tab", "BTab")
        terminal.wait_for("[3 Timeline]", "arg1 =")

    def test_help_and_information(self):
        terminal = self.browse(CALLS)
        terminal.press("?")
        terminal.wait_for("Call tree")
        terminal.press("q", "i")
        terminal.wait_for(words("events", self.output("dump", "--count", CALLS).strip()), words("format", "uftrace"))
        terminal.press("q", "q")
        self.assertEqual(terminal.wait_for_exit(), 0)

    def test_events_are_those_of_dump(self):
        trace = self.unpack("uftrace/fork-exec")
        terminal = self.browse(trace, TRACENAV_SLICE_EVENTS="7")
        terminal.press("1")
        self.assert_same(walk(terminal, "g", "j"),
                         [(e["number"], f"{e['time']} {e['task']} {e['text']}") for e in self.objects("dump", trace)])

    def test_tasks_and_narrowing(self):
        events = self.objects("dump", CALLS)
        counts = collections.Counter(event["tid"] for event in events)
        terminal = self.browse(CALLS, TRACENAV_SLICE_EVENTS="7")
        terminal.press("4")
        terminal.wait_for(*(words(task, count) for task, count in counts.items()))
        terminal.wait_for(without="computing")
        self.assertEqual([int(re.search(r" (\d+) ", text)[1]) for _, text in walk(terminal, "g", "j")],
                         [len(events), *sorted(counts.values(), reverse=True)])
        terminal.enter("/", "flusher")
        terminal.press("Enter", "1")
        terminal.wait_for("only flusher-26704")
        self.assert_same([number for number, _ in walk(terminal, "g", "j")],
                         [e["number"] for e in events if e["tid"] == 26704])
        terminal.press("6")
        terminal.wait_for("sync_disk", without="db_get")
        terminal.press("A")
        terminal.wait_for("db_get", without="only")

    def test_from_the_report_to_the_instances_to_the_call(self):
        calls = sorted((call for call in pair_calls(self.objects("dump", CALLS)) if call[0]["name"] == "db_put"),
                       key=lambda call: -call[1]["duration_ns"])
        terminal = self.browse(CALLS, size=(150, 50), TRACENAV_SLICE_EVENTS="7")
        terminal.press("6")
        terminal.wait_for(*(words(row["calls"], row["name"]) for row in self.objects("report", CALLS)))
        terminal.enter("/", "^db_put")
        terminal.press("Enter")
        terminal.wait_for(f"1 of {len(calls)}", calls[0][0]["text"])
        rows = walk(terminal, "g", "j")
        self.assertEqual(len(rows), len(calls))
        for (_, text), (entry, end) in zip(rows, calls):
            self.assertRegex(text, words(entry["task"], span(end["duration_ns"]), entry["text"]))
        terminal.press("g", "j", "Enter")
        terminal.wait_for_cursor(calls[1][0]["number"])

    def test_stacks(self):
        events = self.objects("dump", CALLS)
        now = nanoseconds(events[2008])
        terminal = self.browse("--at", "#2008", CALLS, size=(120, 50), TRACENAV_SLICE_EVENTS="7")
        terminal.press("@")
        calls = [entry for entry, end in pair_calls(events) if entry["kind"] == "enter" and entry["number"] < 2008 < end["number"]]
        terminal.wait_for(*(words(span(now - nanoseconds(entry)), entry["text"]) for entry in calls))
        terminal.enter("/", "db_put")
        terminal.press("Enter")
        terminal.wait_for_cursor(next(entry["number"] for entry in calls if entry["name"] == "db_put"))

    def test_callers_graph_and_flame_graph(self):
        totals = collections.defaultdict(list)
        stacks = collections.defaultdict(list)
        for event in self.objects("dump", CALLS):
            stack = stacks[event["tid"]]
            if event["kind"] == "enter":
                stack.append(event["name"])
            elif event["kind"] == "exit":
                totals[tuple(stack[-2:])].append(event["duration_ns"])
                stack.pop()

        def row(caller, callee, name):
            return words(span(sum(totals[caller, callee])), len(totals[caller, callee]), name)

        terminal = self.browse(CALLS, size=(120, 50), TRACENAV_SLICE_EVENTS="7")
        terminal.enter("/", "^find_entry")
        terminal.wait_for(re.compile("^ find_entry", re.M))
        terminal.press("x")
        terminal.wait_for(row("db_get", "find_entry", "db_get"), row("db_put", "find_entry", "db_put"),
                          row("find_entry", "hash_key", "hash_key"))
        terminal.press("5")
        terminal.wait_for(row("handle_request", "db_get", "db_get"), row("handle_request", "send_reply", "send_reply"))
        terminal.press("g", "f")
        terminal.wait_for(re.compile(r"▏worker_main.*▏main.*\n.*▏handle_request.*▏accept_client.*▏serve"))
        terminal.press("j", "w")
        terminal.wait_for("zoomed in; F shows all", without="▏main")
        terminal.press("F")
        terminal.wait_for("▏main", without="zoomed in")

    def test_the_timeline_zooms_to_a_call(self):
        entry = next(e for e in self.objects("dump", CALLS) if e["name"] == "hash_key")
        terminal = self.browse("--at", f"#{entry['number']}", CALLS, size=ROOMY, TRACENAV_SLICE_EVENTS="7")
        terminal.press("3")
        terminal.wait_for("▏pthread_mutex_lock", "▏flush_store")
        terminal.press("F")
        terminal.wait_for("▏hash_key", without="▏flush_store")
        terminal.type("w" * 40 + "aadd" + "s" * 80)
        terminal.wait_for("▏flush_store", "▏load_snap")

    def busy_machine(self, cpus):
        trace = Trace()
        trace.buffers[0].cpus = {cpu: busy_cpu(trace, cpu, 200) for cpu in range(cpus)}
        trace.write(self.scratch / "busy.dat")
        return self.scratch / "busy.dat"

    def test_the_timeline_shows_the_cursors_cpu_among_many(self):
        trace = self.busy_machine(64)
        events = self.objects("dump", trace)
        terminal = self.browse(trace)
        terminal.press("3")
        for cpu in 50, 3, 63:
            self.go(terminal, next(event["number"] for event in events[5000:] if event["cpu"] == cpu))
            terminal.wait_for(f"▸CPU {cpu} ")
        terminal.press("k")
        terminal.wait_for("▸CPU 62 ")

    def test_down_in_the_timeline_never_goes_back_up(self):
        for lines in range(12, 18):
            terminal = self.browse("--at", "#2000", KERNEL, size=(80, lines))
            terminal.type("3" + "k" * 60)
            terminal.wait_for("▸CPU 0")
            copy(terminal, "j" * 4 + "Y")
            for _ in range(30):
                copy(terminal, "jY")
                self.assertNotIn("▸CPU", terminal.text())

    def test_long_names_lose_their_start_and_depths_no_digit(self):
        name = "company::product::storage::detail::BufferedSegmentWriter::flush_now"
        recording = Recording("descend", name)
        for _ in range(1010):
            recording.enter("descend")
        recording.enter(name)
        recording.time += 10**7
        recording.leave(name)
        for _ in range(1010):
            recording.leave("descend")
        terminal = self.browse("--at", "#1010", recording.write(self.scratch / "deep"), size=(64, 24))
        terminal.press("3")
        terminal.wait_for("▏…detail::BufferedSegmentWriter::flush_now", re.compile(r"^ +(depth )?99\d ", re.M))
        terminal.press("@", "G")
        terminal.wait_for("1009 descend()")
        terminal.press("6")
        terminal.wait_for(" …flush_now")
        self.assertIn(name, copy(terminal)[0])

    def test_wake_ups(self):
        events = self.objects("dump", KERNEL)
        waits, asked = [], None
        for event in events:
            if event["name"] == "sched_waking" and event["fields"]["pid"] == 19:
                asked = event
            elif event["name"] == "sched_switch" and event["fields"]["next_pid"] == 19 and asked:
                waits.append((nanoseconds(event) - nanoseconds(asked), asked["number"], event["number"]))
                asked = None
        latency, waking, switch = max(waits)
        terminal = self.browse(KERNEL, TRACENAV_SLICE_EVENTS="7")
        terminal.press("4")
        terminal.wait_for("rcu_preempt-19")
        terminal.enter("/", "rcu_preempt")
        terminal.press("!")
        terminal.wait_for(f" #{switch} ", span(latency))
        terminal.press("[")
        terminal.wait_for_cursor(waking)
        terminal.press("]")
        terminal.wait_for_cursor(next(e["number"] for e in events[waking + 1:] if e["tid"] == 19))

    def test_a_range_limits_the_report_and_the_tasks(self):
        events = self.objects("dump", CALLS)[1000:1501]
        terminal = self.browse("--at", "#1500", CALLS, size=(150, 50))
        terminal.press("v")
        self.go(terminal, 1000)
        terminal.press("v", "4")
        terminal.wait_for("range " + span(nanoseconds(events[-1]) - nanoseconds(events[0])),
                          *(words(*pair) for pair in collections.Counter(e["task"] for e in events).items()))
        terminal.press("6")
        terminal.wait_for(*(words(row["calls"], row["name"])
                            for row in self.objects("report", "--from", "#1000", "--to", "#1500", CALLS)),
                          without="load_entry")
        terminal.press("v")
        terminal.wait_for(words(240, "load_entry"))

    def test_comparing_two_runs(self):
        def run(name, calls):
            recording = Recording("main", "parse", "gone", "added")
            recording.enter("main")
            for function in calls:
                recording.call(function)
            recording.leave("main")
            return recording.write(self.scratch / name)

        terminal = self.browse("diff", run("before", ["parse"] * 3 + ["gone"]), run("after", ["parse"] * 7 + ["added"] * 2))
        terminal.wait_for(words(3, 7, "+4", "parse"), words(1, "-", "-1", "gone"), words("-", 2, "+2", "added"))
        terminal.enter("/", "parse")
        terminal.press("Enter")
        terminal.wait_for("parse: 1 of 7", re.compile("^ after "))
        terminal.press("q", "h", "Enter")
        terminal.wait_for("parse: 1 of 3", re.compile("^ before "))
        terminal.press("Enter")
        terminal.wait_for_cursor(1)
        terminal.press("R", "7")
        terminal.wait_for(words(3, 7, "+4", "parse"))
        terminal.press("f")
        terminal.wait_for(words("+4", "main", "parse"))

    def test_merged_traces(self):
        both = self.unpack("merge/both")
        traces = both / "uftrace", both / "lttng"
        events = self.objects("dump", *traces)
        note = next(event for event in events if event["trace"] == str(traces[1]))
        terminal = self.browse(*traces, size=(150, 30))
        terminal.press("1")
        self.assert_same([text.split()[0] for _, text in walk(terminal, "g", "j")], [e["time"] for e in events])
        self.go(terminal, note["number"])
        terminal.wait_for(words("lttng", note["name"]))
        terminal.press("4")
        terminal.wait_for("─ 2 tasks")

    def test_the_mouse(self):
        for term in "xterm-256color", "tmux-256color":
            self.check_mouse(self.browse(KERNEL, TERM=term))

    def check_mouse(self, terminal):
        events = self.objects("dump", KERNEL)
        lines = terminal.wait_for(events[9]["time"][:-3]).split("\n")
        terminal.click(30, next(y for y, line in enumerate(lines) if events[9]["time"][:-3] in line))
        terminal.wait_for_cursor(9)
        terminal.wheel(30, 10, up=False)
        terminal.wait_for_cursor(12)
        terminal.wheel(30, 10, up=True)
        terminal.wait_for_cursor(9)
        # Reports that arrive together all count, and in their order.
        row = next(y for y, line in enumerate(lines) if events[2]["time"][:-3] in line)
        terminal.mouse((PRESS, 30, row), (RELEASE, 30, row), *[(WHEEL_DOWN, 30, 10)] * 12, (WHEEL_UP, 30, 10))
        terminal.wait_for_cursor(2 + 3 * 11)
        # A release that comes alone does nothing, and holds nothing up.
        terminal.mouse((RELEASE, 30, row))
        terminal.press("j")
        terminal.wait_for_cursor(2 + 3 * 11 + 1)
        terminal.click(lines[0].index("Timeline"), 0)
        whole = re.search(r"^ \d+ms ", terminal.wait_for("[3 Timeline]", "CPU 0"), re.M)[0]
        terminal.wheel(50, 8, up=True)
        terminal.wait_for("CPU 0", without=whole)
        terminal.click(40, 1)
        number = int(copy(terminal, "Y")[0].split("#")[1].split("'")[0])
        start, end = nanoseconds(events[0]), nanoseconds(events[-1])
        self.assertAlmostEqual((nanoseconds(events[number]) - start) / (end - start), 0.5, delta=0.03)
