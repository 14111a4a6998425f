"""What the commands print, against a plain scan of the events."""
import collections
import re
from pathlib import Path

from scan_support import CALLS, FRAMES, JOBS, KERNEL, SAMPLES, ScanTest, nanoseconds, pair_calls, seconds


class Dump(ScanTest):
    def test_neither_an_index_nor_its_slices_change_any_output(self):
        commands = [["dump"], ["dump", "-f", "json"], ["dump", "--from", "30%", "--to", "70%"], ["report"],
                    ["report", "--from", "30%", "--to", "70%", "-f", "json"], ["stacks", "--at", "60%"]]
        for trace in self.traces():
            wanted = [self.output(*command, trace) for command in commands]
            for mode in self.modes(trace):
                for command, text in zip(commands, wanted):
                    with self.subTest(command, mode=mode):
                        self.assert_events(self.output(*command, trace).split("\n"), text.split("\n"), mode)

    def test_limit_and_count(self):
        for trace in SAMPLES:
            events = self.objects("dump", trace)
            for mode in self.modes(trace):
                for limit in (0, 1, 100):
                    self.assert_events(self.objects("dump", "--limit", limit, trace), events[:limit], mode)
                self.assertEqual(self.output("dump", "--count", trace), f"{len(events)}\n", mode)
                self.assertEqual(self.output("dump", "-c", "-n", 100, trace), "100\n", mode)
                self.assertEqual(self.output("dump", "-c", "-n", 10**15, "--from", "#1000", trace),
                                 f"{len(events) - 1000}\n", mode)

    def test_a_limit_counts_matches(self):
        wanted = [e for e in self.objects("dump", KERNEL) if e["name"] == "sched_switch"][:30]
        for mode in self.modes(KERNEL):
            self.assert_events(self.objects("dump", "--grep", "^sched_switch", "--limit", 30, KERNEL), wanted, mode)
            self.assertEqual(self.output("dump", "--grep", "^sched_switch", "-n30", KERNEL).count("sched_switch"), 30)

    def test_no_match_prints_nothing_and_succeeds(self):
        for trace in SAMPLES:
            self.assertEqual(self.output("dump", "--grep", "no such thing", trace), "")
            self.assertEqual(self.output("dump", "--grep", "no such thing", "--count", trace), "0\n")
            self.assertEqual(self.output("report", "--grep", "no such thing", trace), "")

    def test_the_browser_dumps_when_it_has_no_terminal(self):
        self.assertEqual(self.output(CALLS), self.output("dump", CALLS))
        self.assertEqual(self.output("--grep", "usleep", CALLS), self.output("dump", "--grep", "usleep", CALLS))

    def test_several_traces_merge_by_time(self):
        shift = 2052_700_000_000
        events = [(nanoseconds(e), e["text"]) for e in self.objects("dump", CALLS)]
        events += [(nanoseconds(e) + shift, e["text"]) for e in self.objects("dump", KERNEL)]
        both = ["--shift", f"{KERNEL.name}={seconds(shift)}", CALLS, KERNEL]
        for mode in self.modes(*both):
            merged = self.objects("dump", *both)
            self.assert_events([(nanoseconds(e), e["text"]) for e in merged], sorted(events, key=lambda e: e[0]), mode)
            self.assertEqual({Path(e["trace"]).name for e in merged[1000:3000]}, {CALLS.name, KERNEL.name})

    def test_a_trace_with_no_clock_cannot_be_merged(self):
        self.assertIn("has no clock", self.errors("dump", CALLS, FRAMES, status=1))


class Grep(ScanTest):
    def test_matches_the_text_or_the_task(self):
        patterns = {CALLS: [r"^usleep\(\) = 0$", "worker-2", r'"user:\d+"', "-26699$|^snprintf"],
                    KERNEL: ["^sched_", r"next_pid=0\b", "^<idle>-0$", r"(?<=NR )5\d "],
                    JOBS: [r"job = 1\d,", "^worker-0"],
                    FRAMES: [r"^glEnable\(cap = GL_BLEND\)$", "(?i)GLCLEAR"]}
        for trace, listed in patterns.items():
            self.assert_selects(trace, "--grep", {
                p: lambda e, p=p: re.search(p, e["text"]) or re.search(p, e["task"]) for p in listed})

    def test_case_and_inversion(self):
        events = self.objects("dump", FRAMES)
        clears = sum(e["name"] in ("glClear", "glClearColor") for e in events)
        self.assertEqual(self.output("dump", "-c", "--grep", "^glclear", FRAMES), "0\n")
        self.assertEqual(self.output("dump", "-c", "-i", "--grep", "^glclear", FRAMES), f"{clears}\n")
        self.assertEqual(self.output("dump", "-civ", "--grep", "^glclear", FRAMES), f"{len(events) - clears}\n")
        self.assertEqual(self.output("dump", "-c", "--grep", "", FRAMES), f"{len(events)}\n")

    def test_combines_with_where_and_a_range(self):
        wanted = [e for e in self.objects("dump", KERNEL)[500:2501] if "next_pid=0" in e["text"] and e["cpu"] == 1]
        self.assertTrue(wanted)
        for mode in self.modes(KERNEL):
            self.assert_events(self.objects("dump", "--grep", "next_pid=0", "--where", "cpu == 1", "--from", "#500",
                                            "--to", "#2500", KERNEL), wanted, mode)

    def test_a_bad_pattern_gets_its_message_and_place(self):
        self.assertEqual(self.errors("dump", "--grep", "a(b", CALLS, status=2),
                         "tracenav: --grep: missing closing parenthesis, at column 4\n  a(b\n     ^\n")
        self.assertIn("UTF-8", self.errors("dump", "--grep", b"\xff", CALLS, status=2))

    def test_a_pattern_that_is_too_costly_says_so(self):
        self.assertIn("matches are missing", self.errors("dump", "-c", "--grep", r"(.*?){25}\d\D$(?<=x)", JOBS, status=1))


def totals(calls):
    """Per function: calls, total, min and max, from (function, duration) pairs with no recursion."""
    durations = collections.defaultdict(list)
    for name, duration in calls:
        durations[name].append(duration)
    return {name: (len(d), sum(d), min(d), sum(d) // len(d), max(d)) for name, d in durations.items()}


class Report(ScanTest):
    def rows(self, *args):
        return {r["name"]: (r["calls"], r["total_ns"], r["min_ns"], r["mean_ns"], r["max_ns"])
                for r in self.objects("report", *args) if "min_ns" in r and not r["name"].startswith("linux:")}

    def test_totals_of_calls(self):
        for trace in (CALLS, JOBS):
            wanted = totals((e.get("function", e["name"]), e["duration_ns"])
                            for e in self.objects("dump", trace) if e["kind"] == "exit")
            for mode in self.modes(trace):
                self.assertEqual(self.rows(trace), wanted, mode)

    def test_self_times_add_up_to_the_outermost_calls(self):
        outermost = sum(e["duration_ns"] for e in self.objects("dump", JOBS) if e["kind"] == "exit" and not e["depth"])
        self.assertEqual(sum(row["self_ns"] for row in self.objects("report", JOBS)), outermost)

    def test_a_range_clips_the_calls_at_its_edges(self):
        events = self.objects("dump", CALLS)
        start, end = nanoseconds(events[1000]), nanoseconds(events[2000])
        wanted = totals((entry["name"], min(nanoseconds(leave), end) - max(nanoseconds(entry), start))
                        for entry, leave in pair_calls(events)
                        if entry["kind"] == "enter" and entry["number"] <= 2000 and leave["number"] >= 1000)
        for mode in self.modes(CALLS):
            self.assertEqual(self.rows("--from", "#1000", "--to", "#2000", CALLS), wanted, mode)

    def test_a_filter_selects_whole_calls(self):
        wanted = totals((e["name"], e["duration_ns"]) for e in self.objects("dump", CALLS)
                        if e["kind"] == "exit" and e["duration_ns"] > 10**6)
        for mode in self.modes(CALLS):
            self.assertEqual(self.rows("--where", "duration > 1ms", CALLS), wanted, mode)

    def test_events_without_a_duration_are_counted(self):
        for trace in (KERNEL, FRAMES):
            wanted = collections.Counter(e["name"] for e in self.objects("dump", trace) if e["kind"] in ("event", "call"))
            found = {row["name"]: row["calls"] for row in self.objects("report", trace)}
            self.assertEqual({name: found[name] for name in wanted}, wanted)

    def test_the_table_has_the_same_rows_longest_first(self):
        rows = self.objects("report", CALLS)
        self.assertEqual([r["total_ns"] for r in rows], sorted((r["total_ns"] for r in rows), reverse=True))
        lines = self.output("report", CALLS).split("\n\n")[0].splitlines()
        self.assertRegex(lines[0], "^  Total time   Self time       Calls .* Function$")
        self.assertEqual([(line[74:], int(line[24:36])) for line in lines[2:]],
                         [(r["name"], r["calls"]) for r in rows if "min_ns" in r])


class Stacks(ScanTest):
    def test_the_open_calls_just_after_an_event(self):
        for trace in (CALLS, JOBS):
            events = self.objects("dump", trace)
            calls = [(entry, leave) for entry, leave in pair_calls(events) if entry["kind"] == "enter"]
            for mode in self.modes(trace):
                for at in (0, 777, 2000, len(events) - 1):
                    wanted = collections.defaultdict(list)
                    for entry, leave in calls:
                        if entry["number"] <= at and (not leave or leave["number"] > at):
                            wanted[entry["tid"]].append(
                                (entry["number"], entry["text"], nanoseconds(events[at]) - nanoseconds(entry)))
                    found = {task["tid"]: [(call["number"], call["text"], call["age_ns"]) for call in task["stack"]]
                             for task in self.objects("stacks", "--at", f"#{at}", trace) if task["stack"]}
                    self.assertEqual(found, wanted, f"#{at} of {mode}")

    def test_states_follow_the_switches(self):
        events = self.objects("dump", KERNEL)
        switches = [e for e in events if e["name"] == "sched_switch" and e["fields"]["next_pid"] and e["tid"]
                    and "prev_state=S" in e["text"]]
        for switch in switches[::max(len(switches) // 4, 1)]:
            tasks = {t["tid"]: t for t in self.objects("stacks", "--at", f"#{switch['number']}", KERNEL)}
            started, stopped = tasks[switch["fields"]["next_pid"]], tasks[switch["tid"]]
            self.assertEqual((started["state"], started["cpu"], started["since"]), ("running", switch["cpu"], switch["time"]))
            self.assertEqual((stopped["state"], stopped["since"]), ("sleeping", switch["time"]))
        self.assertTrue(switches)

    def test_the_text_has_every_call(self):
        text = self.output("stacks", "--at", "#2000", CALLS)
        for task in self.objects("stacks", "--at", "#2000", CALLS):
            self.assertIn(task["task"], text)
            for call in task["stack"]:
                self.assertRegex(text, rf"#{call['number']} +{re.escape(call['text'])}\n")

    def test_a_position_past_the_end_means_the_end(self):
        self.assertEqual(self.output("stacks", "--at", "+1h", CALLS), self.output("stacks", "--at", "100%", CALLS))


class Info(ScanTest):
    def test_counts_and_span(self):
        for trace in self.traces():
            events = self.objects("dump", trace)
            by_tid, calls = collections.Counter(), collections.Counter()
            info, = self.objects("info", trace)
            for task in info["tasks"]:
                by_tid[task.get("tid")] += task["events"]
                calls[task.get("tid")] += task["calls"]
            with self.subTest(trace):
                self.assertEqual(info["events"], len(events))
                self.assertEqual(+by_tid, collections.Counter(e.get("tid") for e in events))
                self.assertEqual(+calls, collections.Counter(e.get("tid") for e in events if e["kind"] in ("enter", "call")))
                self.assertEqual((info.get("start"), info.get("end")), (events[0].get("time"), events[-1].get("time")))
                self.assertEqual(info["gaps"], sum(e["kind"] == "lost" for e in events))
                self.assertEqual(info["lost_events"], sum(e.get("lost", 0) for e in events))
                self.assertRegex(self.output("info", trace), rf"(?m)^events: +{len(events)}$")

    def test_formats(self):
        self.assertEqual([self.objects("info", trace)[0]["format"] for trace in SAMPLES],
                         ["uftrace", "tracedat", "ctf", "apitrace"])

    def test_slices_do_not_change_the_tasks(self):
        for trace in SAMPLES:
            wanted = self.objects("info", trace)[0]["tasks"]
            for mode in self.modes(trace):
                self.assertEqual(self.objects("info", trace)[0]["tasks"], wanted, mode)
