"""Every form of position, against a search of the events."""
import datetime

from scan_support import CALLS, FRAMES, JOBS, KERNEL, ScanTest, nanoseconds, seconds


def first_at(events, time):
    return next((at for at, event in enumerate(events) if nanoseconds(event) >= time), len(events))


class Positions(ScanTest):
    def assert_lands(self, trace, events, places):
        for position, at in places.items():
            with self.subTest(position):
                self.assert_events(self.objects("dump", f"--from={position}", "-n2", trace), events[at:at + 2], str(trace))

    def test_times_in_every_form(self):
        for trace in (CALLS, KERNEL, JOBS):
            events = self.objects("dump", trace)
            start, middle, end = (nanoseconds(events[at]) for at in (0, 1500, -1))
            times = {seconds(middle): middle, seconds(middle + 1): middle + 1, seconds(middle)[:-5]: middle // 10**5 * 10**5,
                     "+1.5ms": start + 1500000, "-2ms": end - 2000000, "@0.0123": start + 12300000,
                     "90%": start + (end - start) * 9 // 10, "12.5%": start + (end - start) // 8, "0%": start,
                     "100%": end, "-0s": end, "0": start, "-1h": start, "+1h": end + 1}
            for mode in self.modes(trace):
                with self.subTest(mode):
                    self.assert_lands(trace, events, {text: first_at(events, time) for text, time in times.items()})

    def test_pasted_forms(self):
        events = self.objects("dump", CALLS)
        time = events[1500]["time"]
        self.assert_lands(CALLS, events, dict.fromkeys(
            [f" {time}\t", f"{time}:", f"[{time}]", f"[ {time} ]:", f"{time}s", f"{time} s\r\n", time.replace(".", ","),
             f"\u00a0{time}\u202f", f"\ufeff{time}", f"{time}000", "#1500", " # 1500 ", "n1500", "N1500"], 1500))
        self.assert_lands(CALLS, events, dict.fromkeys(
            ["+30ms", "+ 30 ms", "+30000us", "+30000µs", "+30000μs", "+30000000ns", "+0,03s", "+.03", "+0.0005m",
             "@0.03", "@30ms", "@ 0,030"], first_at(events, nanoseconds(events[0]) + 30_000_000)))
        self.assert_lands(CALLS, events, {"\u221230ms": first_at(events, nanoseconds(events[-1]) - 30_000_000),
                                          "50 %": first_at(events, (nanoseconds(events[0]) + nanoseconds(events[-1])) // 2)})

    def test_wall_clock_time(self):
        events = self.objects("dump", JOBS)
        whole, fraction = events[1500]["time"].split(".")
        at = first_at(events, nanoseconds(events[1500]))
        utc = datetime.datetime.fromtimestamp(int(whole), datetime.timezone.utc)
        # In the last zone it is still the day before.
        for zone, hours in (("UTC", 0), ("KST-9", 9), ("HST10", -10)):
            self.env["TZ"] = zone
            local = utc + datetime.timedelta(hours=hours)
            self.assert_lands(JOBS, events, {
                f"{local:%H:%M:%S}.{fraction}": at, f"[{local:%H:%M:%S}.{fraction}]": at,
                f"{local:%Y-%m-%d %H:%M:%S},{fraction}": at, f"{utc:%Y-%m-%dT%H:%M:%S}.{fraction}Z": at,
                f"{local:%H:%M}": 0, "2099-01-01 00:00": len(events), "2001-01-01 00:00:00": 0})

    def test_ranges_include_both_ends(self):
        for trace in (CALLS, KERNEL, JOBS):
            events = self.objects("dump", trace)
            start, end = nanoseconds(events[1000]), nanoseconds(events[1200])
            inside = events[first_at(events, start):first_at(events, end + 1)]
            for mode in self.modes(trace):
                for first, last, wanted in [
                    (seconds(start), seconds(end), inside), (seconds(start), f"+{end - start}ns", inside),
                    (seconds(start), f"-{nanoseconds(events[-1]) - end}ns", inside), ("#1000", "#1200", events[1000:1201]),
                    ("#1000", f"+{end - start}ns", events[1000:first_at(events, end + 1)]), ("#7", "#7", events[7:8]),
                    (seconds(end), seconds(start), []), ("#3000", "#99999999999999", events[3000:]),
                ]:
                    with self.subTest(first=first, last=last, mode=mode):
                        self.assert_events(self.objects("dump", f"--from={first}", f"--to={last}", trace), wanted, mode)
                        self.assertEqual(self.output("dump", "-c", f"--from={first}", f"--to={last}", trace), f"{len(wanted)}\n")

    def test_text_with_no_index_is_that_with_one(self):
        for trace in self.traces():
            ranges = [["--from", "0%"], ["--from", "100%"], ["--to", "0%"], ["--from", "37%", "--to", "38%"], ["--from", "81%"]]
            self.cold = True
            cold = [self.output("dump", *args, trace) for args in ranges]
            self.cold = False
            self.run_program("index", trace)
            for args, text in zip(ranges, cold):
                with self.subTest(args, trace=trace):
                    self.assert_events(text.split("\n"), self.output("dump", *args, trace).split("\n"), "")

    def test_frames_and_call_numbers(self):
        events = self.objects("dump", FRAMES)
        for mode in self.modes(FRAMES):
            self.assert_lands(FRAMES, events, {"f0": 0, "#700": 700, "700": 700, "f48": 1 + max(
                at for at, e in enumerate(events) if e["frame"] < 48), "f999": len(events), "100%": len(events) - 1,
                                               "-10": len(events) - 11})
            for first, last in ((0, 0), (5, 7), (47, 99)):
                self.assert_events(self.objects("dump", "--from", f"f{first}", "--to", f"f{last}", FRAMES),
                                   [e for e in events if first <= e["frame"] <= last], mode)

    def test_a_clock_with_no_unit(self):
        trace = self.unpack("tracedat/clock-counter")
        events = self.objects("dump", trace)
        self.assert_lands(trace, events, {events[300]["time"]: 300, "+50": first_at(events, nanoseconds(events[0]) + 50)})
        self.assertIn("bare count", self.errors("dump", "--from", "+1ms", trace, status=2))

    def test_what_a_trace_cannot_answer(self):
        for trace, position, message in [(FRAMES, "1.5", "no clock"), (FRAMES, "+1ms", "no clock"), (FRAMES, "@1", "no clock"),
                                         (FRAMES, "12:30:01", "no clock"), (CALLS, "f1", "no frames"),
                                         (KERNEL, "12:30:01", "does not record the wall-clock")]:
            self.assertIn(message, self.errors("dump", f"--from={position}", trace, status=2))

    def test_what_is_not_a_position(self):
        for position in ["", " ", "abc", "#", "#1.5", "#-1", "f", "@", "+", "1.2.3", "5 parsecs", "25:00", "12:61", "1e3",
                         "2026-13-01 00:00", "2026-03-01 x", "+5%"]:
            with self.subTest(position):
                self.assertIn("not a position", self.errors("dump", f"--from={position}", JOBS, status=2))
        self.assertIn("no such day", self.errors("dump", "--to=2026-02-31 00:00", JOBS, status=2))
        self.assertIn("from 0 to 100", self.errors("dump", "--to=100.1%", JOBS, status=2))
        for position in ("99999999999999999999999", "+9999999999h", "9999999999999", "9999-01-01 00:00"):
            self.assertIn("out of range", self.errors("dump", f"--to={position}", JOBS, status=2))
        self.assertTrue(self.errors("stacks", "--at", "1.5µx", JOBS, status=2).endswith("\n  1.5µx\n     ^\n"))
