"""--spans: pairs, the scheduler's states, frames and markers; what is left out; and their export."""
import json

from support import EXAMPLES, ProgramTest
from tracedat_builder import Trace
from uftrace_builder import Recording

RUNNABLE, SLEEPING, BLOCKED, DEAD = 0, 1, 2, 16
IN_HARDIRQ = 8
FORMATS = {
    "ask": ("demo", [("int id", "i"), ("int size", "i")], '"id=%d size=%d", REC->id, REC->size'),
    "reply": ("demo", [("int to", "i"), ("int size", "i"), ("int id", "i")], '"to=%d", REC->to'),
    "print": ("ftrace", [("unsigned long ip", "Q"), ("char buf[]", "0s")], '"%ps: %s", (void *)REC->ip, REC->buf'),
    "cpu_idle": ("power", [("u32 state", "I"), ("u32 cpu_id", "I")], '"state=%lu cpu_id=%lu", REC->state, REC->cpu_id'),
}


class SpanTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.trace = Trace(commands={1: "one", 2: "two", 3: "three"})
        self.trace.formats.update(FORMATS)

    def event(self, *args, **options):
        return self.trace.payload(*args, **options)

    def switch(self, old, state, new):
        old_name, new_name = (self.trace.commands.get(pid, "swapper").encode() for pid in (old, new))
        return self.event("sched_switch", old, old_name, old, state, new_name, new)

    def wake(self, waker, woken, **options):
        return self.event("sched_waking", waker, self.trace.commands[woken].encode(), woken, **options)

    def marker(self, pid, text):
        return self.event("print", pid, 0, b"", tail=text.encode() + b"\n\0")

    def write(self, *cpus):
        """Each CPU is a dict from times to events, or its pages."""
        self.trace.buffers[0].cpus = {cpu: self.trace.pages(events.items()) if isinstance(events, dict) else events
                                      for cpu, events in enumerate(cpus)}
        return self.trace.write(self.scratch / "trace.dat")

    def spans(self, kind, *args):
        """The same, also when every span crosses slices."""
        found = self.objects("dump", "--spans", kind, *args)
        self.env["TRACENAV_SLICE_EVENTS"] = "2"
        self.assertEqual(self.objects("dump", "--spans", kind, *args), found)
        del self.env["TRACENAV_SLICE_EVENTS"]
        return found

    def stretches(self, kind, *args):
        return [(int(span["time"][2:]), span["duration_ns"], span["tid"]) for span in self.spans(kind, *args)]

    def note(self, kind, *args):
        return self.errors("dump", "--spans", kind, *args, status=0)


class Pairs(SpanTest):
    def requests(self):
        return self.write({5: self.event("reply", 2, 9, 0, 9), 10: self.event("ask", 1, 1, 100), 20: self.event("ask", 1, 2, 200),
                           30: self.event("ask", 3, 1, 300), 40: self.event("reply", 2, 2, 0, 1),
                           55: self.event("reply", 3, 1, 0, 2), 60: self.event("ask", 1, 7, 0)})

    def test_keys(self):
        trace = self.requests()
        self.assertEqual(self.stretches("ask..reply:id", trace), [(30, 10, 3), (20, 35, 1)])
        self.assertEqual(self.stretches("ask..reply:id=to", trace), [(20, 20, 1), (30, 25, 3)])
        self.assertEqual(self.stretches("ask..reply", trace), [(30, 25, 3)])
        self.assertEqual(self.stretches("ask..ask", trace), [(10, 10, 1), (20, 40, 1)])
        self.assertIn("3 spans are left out: 3 whose begin or end", self.note("ask..reply:id", trace))

    def test_a_span_has_the_fields_of_both_ends(self):
        span = self.spans("ask..reply:id as size", self.requests())[0]
        self.assertEqual([span[key] for key in ("kind", "number", "end_number", "name", "task", "cpu", "fields")],
                         ["span", 3, 4, "300", "three-3", 0, {"id": 1, "size": 300, "to": 2}])

    def test_selections(self):
        trace = self.requests()
        for selection, starts in [(("-w", "to == 1 && size == 200"), [20]), (("-w", "duration < 20ns"), [30]), (("-t", "11ns"), [20]),
                                  (("--tid", 3), [30]), (("-e", "to=2"), [30]), (("-v", "-e", "three"), [20]), (("-n", 1), [30]),
                                  (("--from", "#5"), [20]), (("--to", "#2"), [20]), (("--from", "#6"), [])]:
            self.assertEqual([start for start, _, _ in self.stretches("ask..reply:id", *selection, trace)], starts, selection)
        self.assertEqual(self.output("dump", "--spans", "ask..reply:id", "--count", trace), "2\n")
        self.assertEqual(self.output("dump", "--spans", "ask..reply:id", "-n", 1, trace).split(),
                         "0.000000030 0.010 us #3..4 three-3 [000] ask ask: id=1 size=300".split())
        group, = self.objects("report", "--spans", "ask..reply:id", trace)
        self.assertEqual([group["by"], group["sum"], group["max_at"]], [{"name": "ask"}, 45, 2])

    def test_mistakes_point_at_their_column(self):
        trace = self.requests()
        for command in "dump", "report", "export":
            for options, message in [(("ask..replay:id",), "no event or function 'replay:id', at column 6"),
                                     (("..reply",), "before '..'"), (("ask..reply:id=too",), "'too'.*column 15"),
                                     (("blok",), "a kind of span .*block"), (("ask..reply:id", "-w", "sise > 1"), "--where: .*'sise'")]:
                self.assertRegex(self.errors(command, "--spans", *options, trace, status=2), message)
        self.assertIn("no events for 'block' spans", self.note("block", trace))

    def test_functions_pair_by_their_entries(self):
        recording = Recording("open", "work", "close")
        for name in "open", "work", "close":
            recording.call(name)
        span, = self.spans("open..close", recording.write(self.scratch / "calls"))
        self.assertEqual((span["number"], span["end_number"], span["duration_ns"]), (0, 4, 4000))

    def test_an_event_of_ctf_outlasts_its_packet(self):
        trace = self.unpack("ctf/barectf-bits-le")
        events = self.objects("dump", trace)
        first = next(event for event in events if event["fields"])
        spans = self.spans(f"{first['name']}..{first['name']}", trace)
        self.assertGreater(len(spans), 1)
        self.assertEqual([span["fields"] for span in spans], [events[span["number"]]["fields"] for span in spans])

    def test_a_field_wins_over_the_word_of_its_name(self):
        trace = self.unpack("ctf/barectf-bits-le")
        tasks = {span["fields"]["task"] for span in self.spans("sensor..samples:task", trace)}
        self.assertTrue(tasks)
        self.assertEqual({group["by"]["task"] for group in self.objects("report", "--spans", "sensor..samples:task", "--by", "task",
                                                                        trace)}, tasks)

    def test_the_configuration_names_more_kinds(self):
        trace, config = self.requests(), self.scratch / "config" / "tracenav" / "config"
        config.parent.mkdir(parents=True)
        config.write_bytes(b"\xef\xbb\xbfbind x down\r\n\r\n SPAN  request  ask..reply: id = to  # ours\r\nspan other a..b\r\n")
        self.assertEqual([(span["name"], span["duration_ns"]) for span in self.spans("request", trace)],
                         [("request", 20), ("request", 25)])
        self.assertEqual(self.objects("info", trace)[0]["spans"], ["request"])
        for line, message in ("span block a..b", "built-in"), ("span request", "expected 'span NAME"), ("span x y", "BEGIN..END"):
            config.write_text(f"\n{line}\n")
            self.assertRegex(self.errors("dump", "--spans", "request", trace, status=2), f"config:2: .*{message}")

    def test_the_oldest_give_way_at_the_limit(self):
        count = 200_000
        events = {n: self.event("ask", 1, n, 0) for n in range(count)}
        trace = self.write({**events, count: self.event("reply", 1, 0, 0, 0), count + 1: self.event("reply", 1, 0, 0, count - 1)})
        done = self.run_program("dump", "--spans", "ask..reply:id", "-f", "json", trace)
        self.assertEqual(json.loads(done.stdout)["number"], count - 1)
        self.assertRegex(done.stderr, rb"%d spans are left out: \d+ whose .*, \d+ past the limit" % count)


class States(SpanTest):
    def schedule(self):
        return self.write(
            {10: self.switch(0, RUNNABLE, 1), 20: self.switch(1, BLOCKED, 2), 30: self.wake(2, 1), 35: self.wake(2, 1),
             50: self.switch(2, RUNNABLE, 0), 70: self.event("irq_handler_entry", 0, 5, 5 << 16 | 16, tail=b"disk\0", flags=IN_HARDIRQ),
             75: self.wake(0, 1, flags=IN_HARDIRQ), 78: self.event("irq_handler_exit", 0, 5, 1, flags=IN_HARDIRQ),
             90: self.switch(0, RUNNABLE, 1), 95: self.switch(1, DEAD, 0)},
            {5: self.event("tick", 3, 0), 32: self.wake(3, 3), 42: self.switch(3, SLEEPING, 1), 60: self.switch(1, SLEEPING, 2),
             80: self.switch(2, SLEEPING, 3)})

    def test_each_state(self):
        trace = self.schedule()
        self.assertEqual(self.stretches("running", trace), [(10, 10, 1), (20, 30, 2), (42, 18, 1), (60, 20, 2), (90, 5, 1)])
        self.assertEqual([(span["task"], span["duration_ns"], span["cpu"], span["fields"]["cause"])
                          for span in self.spans("runnable", trace)],
                         [("one-1", 12, 1, "woken"), ("two-2", 10, 1, "preempted"), ("one-1", 15, 0, "woken")])
        self.assertEqual([(span["tid"], span["duration_ns"], span["labels"]["state"], span["fields"].get("waker"))
                          for span in self.spans("asleep", trace)],
                         [(1, 10, "D", "two-2"), (1, 15, "S", "irq:disk"), (3, 38, "S", None)])
        self.assertEqual(self.objects("info", trace)[0]["spans"], ["running", "runnable", "asleep", "states"])

    def test_the_states_tile_a_life(self):
        groups = self.objects("report", "--spans", "states", "--tid", 1, self.schedule())
        self.assertEqual({group["by"]["name"]: group["sum"] for group in groups}, {"running": 33, "runnable": 27, "asleep": 25})

    def test_their_own_fields_select_and_group(self):
        trace = self.schedule()
        self.assertEqual(self.stretches("runnable", "-w", "cause == preempted", trace), [(50, 10, 2)])
        self.assertEqual(self.stretches("asleep", "-w", 'waker == "nobody"', trace), [])
        self.assertEqual([(group["by"]["state"], group["count"])
                          for group in self.objects("report", "--spans", "asleep", "--by", "state", trace)], [("S", 2), ("D", 1)])

    def test_an_event_just_after_a_switch_out_does_not_end_the_sleep(self):
        trace = self.write({10: self.switch(0, RUNNABLE, 1), 20: self.event("sys_enter_read", 1, 0, 0), 30: self.switch(1, SLEEPING, 2),
                            32: self.event("tick", 1, 0), 50: self.wake(2, 1), 55: self.switch(2, SLEEPING, 0),
                            60: self.switch(0, RUNNABLE, 1), 62: self.event("tick", 0, 0), 65: self.event("sys_exit_read", 1, 0, 0)})
        self.assertEqual(self.stretches("asleep", trace), [(30, 20, 1)])
        for slices in "4096", "3":
            self.env["TRACENAV_SLICE_EVENTS"] = slices
            self.assertEqual([self.objects("report", "--of", state, trace)[0]["sum"] for state in ("running", "runnable", "asleep")],
                             [15, 10, 20])

    def test_a_missing_switch_makes_no_span(self):
        trace = self.write({10: self.switch(0, RUNNABLE, 1), 20: self.switch(2, SLEEPING, 3), 30: self.switch(1, SLEEPING, 2),
                            40: self.switch(2, SLEEPING, 0)})
        self.assertEqual(self.stretches("running", trace), [(30, 10, 2)])

    def test_a_cut_keeps_the_sleeps_inside_a_call(self):
        trace = EXAMPLES / "uftrace-stall"
        waits = [event["duration_ns"] for event in self.objects("dump", "-F", "pthread_mutex_lock", trace)
                 if event["name"] == "linux:sched-in"]
        self.assertTrue(waits)
        self.assertEqual([span["duration_ns"] for span in self.objects("dump", "--spans", "states", "-w", "name != running",
                                                                       "-F", "pthread_mutex_lock", trace)], waits)


class Losses(SpanTest):
    def lossy(self, before, after, other):
        """CPU 0 loses events between `before` and `after`."""
        (time, first), *rest = after.items()
        return self.write([*self.trace.pages(before.items()), self.trace.page(time, self.trace.record(0, first), lost=7),
                           *self.trace.pages(rest)], other)

    def test_no_pair_crosses_a_gap_on_any_cpu(self):
        def ask(number):
            return self.event("ask", 1, number, 0)

        def reply(number):
            return self.event("reply", 1, 0, 0, number)

        trace = self.lossy({10: ask(1), 15: ask(2), 20: reply(1)}, {100: reply(2), 110: ask(4), 120: reply(4)},
                           {50: ask(3), 60: reply(3)})
        self.assertEqual(self.stretches("ask..reply:id", trace), [(10, 10, 1), (110, 10, 1)])
        self.assertIn("2 spans are left out: 2 across lost events", self.note("ask..reply:id", trace))

    def test_a_task_that_runs_minds_only_its_own_cpu(self):
        trace = self.lossy({10: self.switch(0, RUNNABLE, 1)}, {100: self.switch(1, SLEEPING, 0)},
                           {20: self.switch(0, RUNNABLE, 2), 40: self.switch(2, RUNNABLE, 3), 110: self.switch(3, RUNNABLE, 2),
                            130: self.switch(2, SLEEPING, 3)})
        self.assertEqual(self.stretches("running", trace), [(20, 20, 2), (40, 70, 3), (110, 20, 2)])
        self.assertEqual(self.stretches("runnable", trace), [(110, 20, 3)])


class Frames(SpanTest):
    def test_each_whole_frame_is_a_span(self):
        trace = EXAMPLES / "gl-wrong-texture.trace"
        calls, frames = self.objects("dump", trace), self.spans("frame", trace)
        self.assertEqual([span["frame"] for span in frames], list(range(self.objects("info", trace)[0]["frames"])))
        for span in frames:
            numbers = [call["number"] for call in calls if call["frame"] == span["frame"]]
            self.assertEqual((span["number"], span["end_number"], span["fields"]["calls"]), (numbers[0], numbers[-1], len(numbers)))
            self.assertNotIn("duration_ns", span)
        self.assertEqual([span["frame"] for span in self.spans("frame", "-w", "calls == 32", trace)], [31])


class Export(SpanTest):
    def markers(self):
        return self.write({1000: self.marker(1, "S|1|load|7"), 2000: self.marker(1, "S|1|load|8"), 3000: self.marker(1, "C|1|queue|-4"),
                           4000: self.marker(2, "F|1|load|7"), 5000: self.event("cpu_idle", 0, 2**32 - 1, 3),
                           6000: self.marker(3, "F|9|load|8"), 7000: self.marker(3, "F|1|load|8")})

    def exported(self, *args):
        return [event for event in json.loads(self.output("export", *args))["traceEvents"] if event["ph"] not in "Mi"]

    def test_markers_pair_across_threads(self):
        self.assertEqual([(span["name"], span["tid"], span["duration_ns"]) for span in self.spans("async", self.markers())],
                         [("load", 1, 3000), ("load", 1, 5000)])

    def test_counters_and_markers_go_with_the_events(self):
        events = self.exported(self.markers())
        self.assertEqual([(event["name"], event["ts"], event["args"]) for event in events if event["ph"] == "C"],
                         [("queue", 3, {"value": -4}), ("cpuidle 3", 5, {"value": -1})])
        self.assertEqual([(event["ph"], event["pid"], event["id2"]["local"]) for event in events if event["ph"] != "C"],
                         [("b", 1, "7"), ("b", 1, "8"), ("e", 1, "7"), ("e", 9, "8"), ("e", 1, "8")])

    def test_spans_that_may_overlap_are_asynchronous(self):
        trace = self.markers()
        self.assertEqual([(event["ph"], event["ts"], event["id"], event["name"]) for event in self.exported("--spans", "async", trace)],
                         [("b", 1, 0, "load"), ("e", 4, 0, "load"), ("b", 2, 1, "load"), ("e", 7, 1, "load")])
        self.assertEqual(self.output("export", "--spans", "async", "-f", "folded", trace), "one;load 8000\n")

    def test_states_lie_on_their_thread(self):
        trace = self.write({1000: self.switch(0, RUNNABLE, 1), 3000: self.switch(1, RUNNABLE, 2), 7000: self.switch(2, SLEEPING, 1)})
        self.assertEqual([(event["ph"], event["name"], event["tid"], event["ts"], event["dur"], event["args"].get("cause"))
                          for event in self.exported("--spans", "states", trace)],
                         [("X", "running", 1, 1, 2, None), ("X", "running", 2, 3, 4, None), ("X", "runnable", 1, 3, 4, "preempted")])
