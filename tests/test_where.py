"""The --where language, against the same conditions in Python."""
import math

from scan_support import CALLS, FRAMES, JOBS, KERNEL, ScanTest, nanoseconds, pair_calls


def field(event, name):
    """A missing field is NaN, which is neither equal to, less than nor greater than anything."""
    return event["fields"].get(name, math.nan)


def label(event, name):
    return event.get("labels", {}).get(name)


class Where(ScanTest):
    def check(self, trace, cases, events=None):
        self.assert_selects(trace, "--where", cases, events)

    def test_relations(self):
        self.check(KERNEL, {
            "next_pid == 200": lambda e: field(e, "next_pid") == 200,
            "next_pid != 0": lambda e: field(e, "next_pid") > 0,
            "next_pid < 197": lambda e: field(e, "next_pid") < 197,
            "next_pid <= 197": lambda e: field(e, "next_pid") <= 197,
            "next_pid > 197": lambda e: field(e, "next_pid") > 197,
            "next_pid >= 0xc5": lambda e: field(e, "next_pid") >= 197,
            "next_pid": lambda e: field(e, "next_pid") > 0,
            "runtime > 1.5e6": lambda e: field(e, "runtime") > 1.5e6,
            "runtime > 1.5ms": lambda e: field(e, "runtime") > 1.5e6,
            "target_cpu & 2": lambda e: e["fields"].get("target_cpu", 0) & 2,
            "(target_cpu & 3) == 1": lambda e: e["fields"].get("target_cpu", 0) & 3 == 1,
        })

    def test_logic(self):
        self.check(KERNEL, {
            'name == "sched_switch" && next_pid != 0 && cpu < 2': lambda e: field(e, "next_pid") > 0 and e["cpu"] < 2,
            "cpu == 2 || cpu == 1 && next_pid == 0": lambda e: e["cpu"] == 2 or (e["cpu"] == 1 and field(e, "next_pid") == 0),
            "(cpu == 2 || cpu == 1) && next_pid == 0": lambda e: e["cpu"] in (1, 2) and field(e, "next_pid") == 0,
            "!(name == sched_switch || common_cpu == 0)": lambda e: e["name"] != "sched_switch" and e["cpu"] != 0,
            "!!(cpu == 1)": lambda e: e["fields"].get("cpu", e["cpu"]) == 1,
            # An event without the field does not match, even under "!".
            "!(next_pid == 0)": lambda e: field(e, "next_pid") > 0,
            "next_pid == 0 || target_cpu == 0": lambda e: 0 in (field(e, "next_pid"), field(e, "target_cpu")),
        })

    def test_strings_globs_and_patterns(self):
        self.check(KERNEL, {
            'next_comm == "swapper/1"': lambda e: field(e, "next_comm") == "swapper/1",
            'next_comm ~ "swapper/[01]"': lambda e: field(e, "next_comm") in ("swapper/0", "swapper/1"),
            'name ~ "sched_wak*"': lambda e: e["name"].startswith("sched_wak"),
            r'name =~ "^sched_\w+ing$"': lambda e: e["name"] == "sched_waking",
            'name !~ "^sys"': lambda e: not e["name"].startswith("sys"),
            'name < "sched_t"': lambda e: e["name"] < "sched_t",
        })

    def test_a_field_wins_over_the_task(self):
        events = self.objects("dump", KERNEL)
        self.check(KERNEL, {
            "name == sched_waking && pid == 19": lambda e: e["name"] == "sched_waking" and field(e, "pid") == 19,
            "common_pid == 19": lambda e: e["tid"] == 19,
            "tid == 200": lambda e: e["tid"] == 200,
            "comm == rcu_preempt": lambda e: e["fields"].get("comm", e["task"].rsplit("-", 1)[0]) == "rcu_preempt",
            "common_comm == rcu_preempt": lambda e: e["task"].startswith("rcu_preempt-"),
            "common_cpu == 1": lambda e: e["cpu"] == 1,
            ".pid == 200": lambda e: field(e, "pid") == 200,
            "function == execve": lambda e: e.get("function") == "execve",
            f"time >= {events[100]['time']} && time < {events[900]['time']}":
                lambda e: nanoseconds(events[100]) <= nanoseconds(e) < nanoseconds(events[900]),
        }, events)

    def test_a_call_is_tested_whole_and_both_ends_are_selected(self):
        events = self.objects("dump", CALLS)
        for entry, leave in pair_calls(events):
            if leave:
                entry["fields"] = leave["fields"] = {**entry["fields"], **leave["fields"]}
                entry["duration_ns"] = leave["duration_ns"]
        self.check(CALLS, {
            "duration > 5ms": lambda e: e.get("duration_ns", 0) > 5_000_000,
            "duration <= 1,5 µs": lambda e: e.get("duration_ns", math.nan) <= 1500,
            "name == load_entry && arg1 == 3": lambda e: e["name"] == "load_entry" and field(e, "arg1") == 3,
            'arg3 == "user:%d" && retval == 6': lambda e: field(e, "arg3") == "user:%d" and field(e, "retval") == 6,
            "duration > 1ms && retval == 0 && depth >= 4":
                lambda e: e.get("duration_ns", 0) > 10**6 and field(e, "retval") == 0 and e["depth"] >= 4,
            "function == main": lambda e: e["name"] == "main",
            "pid == 26699 && tid != 26699": lambda e: e["tid"] != 26699,
        }, events)

    def test_spans_have_a_duration(self):
        events = self.objects("dump", JOBS)
        slow = {end["number"] for call in pair_calls(events) for end in call if call[1]["duration_ns"] > 100_000}
        self.check(JOBS, {'function == "demo:job" && duration > 100us': lambda e: e["number"] in slow}, events)

    def test_enumerators_flags_arrays_and_frames(self):
        self.check(FRAMES, {
            "mode == GL_TRIANGLE_STRIP": lambda e: label(e, "mode") == "GL_TRIANGLE_STRIP",
            "cap == 3042 && retval == GL_FALSE": lambda e: e["text"] == "glIsEnabled(cap = GL_BLEND) = GL_FALSE",
            'target ~ "GL_TEXTURE*"': lambda e: (label(e, "target") or "").startswith("GL_TEXTURE"),
            "mask & GL_COLOR_BUFFER_BIT": lambda e: "GL_COLOR_BUFFER_BIT" in (label(e, "mask") or ""),
            "mask & 0x4000 && !(mask & 1)": lambda e: e["fields"].get("mask", 0) & 0x4001 == 0x4000,
            "value[13] == -1": lambda e: e["name"] == "glUniformMatrix4fv" and e["fields"]["value"][13] == -1,
            "value < -0.5": lambda e: e["name"] == "glUniformMatrix4fv" and min(e["fields"]["value"]) < -0.5,
            "frame >= 3 && frame < 5": lambda e: e["frame"] in (3, 4),
            ".name == 1": lambda e: field(e, "name") == 1,
            "pixels == 1024": lambda e: field(e, "pixels") == {"blob": 1024},
            '* == "grass"': lambda e: "grass" in e["fields"].values(),
        })

    def test_nested_fields(self):
        self.check(self.unpack("apitrace/d3d11"), {
            "pViewports.Width >= 64": lambda e: "pViewports" in e["fields"],
            "pViewports[0].Height == 64": lambda e: "pViewports" in e["fields"],
            "ColorRGBA[0] == 0.3": lambda e: e["fields"].get("ColorRGBA", [0])[0] == 0.3,
            "BlendFactor == NULL": lambda e: e["fields"].get("BlendFactor", 1) is None,
            'Name == "Треугольник"': lambda e: field(e, "Name") == "Треугольник",
        })

    def test_the_ends_of_the_integers(self):
        self.check(self.unpack("ctf/ust-fields"), {
            "u64 == 18446744073709551615": lambda e: field(e, "u64") == 2**64 - 1,
            "u64 > 9223372036854775807": lambda e: field(e, "u64") >= 2**63,
            "u64 > -1": lambda e: "u64" in e["fields"],
            "i64 < 0": lambda e: field(e, "i64") < 0,
            "i64 == -9223372036854775808": lambda e: field(e, "i64") == -2**63,
            "i8 < 18446744073709551615": lambda e: "i8" in e["fields"],
            "color == NONE": lambda e: label(e, "color") == "NONE",
            'str == ""': lambda e: field(e, "str") == "",
        })

    def test_pasted_forms(self):
        wanted = self.output("dump", "--where", 'name == "usleep" && duration > 1.5ms', CALLS)
        self.assertIn("usleep", wanted)
        for text in ["name=='usleep'&&duration>1500us", "\u00a0name = usleep && duration > 1,5 ms\r\n",
                     "name == \u201cusleep\u201d && duration > 1500\u202fµs", "name == \u2018usleep\u2019 && duration > 1.5ms"]:
            self.assertEqual(self.output("dump", "--where", text, CALLS), wanted, text)
        self.assertEqual(self.output("dump", "--where", " ", CALLS), self.output("dump", CALLS))

    def test_a_syntax_error_points_at_its_column(self):
        for before, after, message in [
            ("cpu ==", "", "expected a number"), ("cpu == 1 && ", "", "expected the name of a field"),
            ("(cpu == 1", "", "expected ')'"), ("cpu == 1 ", "and tid == 2", "expected an operator"),
            ("cpu + ", "< 5", "expected the name of a field"), ('name == "é', "", "no closing quote"),
            ("duration > ", "5parsecs", "expected a duration"), ("args[", "x]", "expected an index"),
            ('name =~ "a(', '"', "missing closing parenthesis"), ("time > ", "so:on", "not a position"),
            ("cpu / ", "0 == 1", "divides by zero"), ("cpu + ", "1K > 1", "expected a number"),
            ("cpu & ", "CPUS{3-1}", "a list of CPUs"), ("cpu == ", "CPUS{1}", "with & CPUS"),
            ("", "(cpu == 1) == 1", "this is a condition"),
            ("cpu" + " + 1" * 129, "", "nested too deeply"),
            ("(" * 128, "(" * 5000, "nested too deeply"),
        ]:
            with self.subTest(before + after):
                lines = self.errors("dump", "--where", before + after, KERNEL, status=2).splitlines()
                self.assertIn(message, lines[0])
                self.assertTrue(lines[0].endswith(f"at column {len(before) + 1}"), lines[0])
                self.assertEqual(lines[1:], ["  " + before + after, "  " + " " * len(before) + "^"])

    def test_a_field_that_no_event_has(self):
        for command in ("dump", "report"):
            self.assertIn("no event has a field 'nxt_pid'; did you mean 'next_pid'?",
                          self.errors(command, "--where", "nxt_pid == 1", KERNEL, status=2))
        self.assertIn("did you mean 'duration'?", self.errors("dump", "--where", "durtion > 1", CALLS, status=2))
        # These exist, though not on the events that were looked at.
        self.assertEqual(self.output("dump", "--where", "name == sched_waking && next_pid == 1", KERNEL), "")
        self.assertEqual(self.output("dump", "--where", "next_pid == 1", "--to", "#0", KERNEL), "")

    def test_a_trace_with_no_clock_has_no_durations(self):
        self.assertIn("no clock", self.errors("dump", "--where", "duration > 1ms", FRAMES, status=2))
