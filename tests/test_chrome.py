"""Chrome JSON: what each phase becomes, in files as their producers write them, whole or damaged."""
import gzip
import json
import random
import subprocess
from decimal import Decimal

from support import EXAMPLES, ProgramTest

SAMPLE = EXAMPLES / "node-requests.json"
PIECE = 512 << 10  # the loader's


def event(phase, name, ts, dur=None, pid=1, tid=1, **more):
    return {key: value for key, value in dict(ph=phase, name=name, ts=ts, dur=dur, pid=pid, tid=tid, **more).items()
            if value is not None}


def X(name, ts, dur, **more):
    return event("X", name, ts, dur, **more)


def B(name, ts, **more):
    return event("B", name, ts, **more)


def E(ts, name=None, **more):
    return event("E", name, ts, **more)


def zstd(data):
    return subprocess.run(["zstd", "-cq"], input=data, check=True, stdout=subprocess.PIPE).stdout


class ChromeTest(ProgramTest):
    def write(self, content, name=None):
        path = self.scratch / (name or f"{len(list(self.scratch.iterdir()))}.json")
        if not isinstance(content, (bytes, str)):
            content = json.dumps(content)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def calls(self, *args, status=0, keys=("name", "depth"), thread="task"):
        """For each entry, those keys and its exit's duration."""
        calls, stacks = [], {}
        for row in self.objects("dump", *args, status=status):
            stack = stacks.setdefault(row[thread], [])
            if row["kind"] == "enter":
                calls.append([*(row.get(key) for key in keys), None])
                stack.append(calls[-1])
            elif row["kind"] == "exit":
                stack.pop()[-1] = row["duration_ns"]
            elif row["kind"] == "lost":
                stack.clear()
        return [tuple(call) for call in calls]

    def spans(self, path, kind="async"):
        return sorted((row["name"], row["duration_ns"]) for row in self.objects("dump", "--spans", kind, path))


class Slices(ChromeTest):
    def test_times_are_exact_and_rounded_to_nearest(self):
        cases = {"1700000000000000.001": "1700000000.000000001", "6047.429999999702": "0.006047430",
                 '"10.257"': "0.000010257", "1.700000000000020125E+15": "1700000000.000020125", "25e-1": "0.000002500",
                 "0.0004": "0.000000000", "0.0006": "0.000000001", "-16000": "-0.016000000", "1e-99": "0.000000000"}
        path = self.write("[" + ",".join(f'{{"ph":"i","name":"{time}","ts":{ts}}}' for ts, time in cases.items()) + "]")
        self.assertEqual([(row["name"], row["time"]) for row in self.objects("dump", path)],
                         [(time, time) for time in sorted(cases.values(), key=Decimal)])

    def test_a_time_before_zero_is_a_position_only_in_a_trace_that_holds_it(self):
        path = self.write([event("i", name, ts) for name, ts in [("a", -16000), ("b", -1000), ("c", 0), ("d", 10**6)]])
        for position, name in ("-0.016000000", "a"), ("-0.002000000", "b"), ("-0.002", "d"), ("-1.000000000", "c"):
            self.assertEqual(self.objects("dump", "--from", position, path)[0]["name"], name, position)

    def test_clangs_sums_get_a_warning(self):
        path = self.write([X("ExecuteCompiler", 1, 9), X("Total ExecuteCompiler", 0, 9, tid=2)])
        self.assertIn("-N '^Total '", self.errors("report", path, status=0))
        self.assertEqual([row["name"] for row in self.objects("report", "-N", "^Total ", path)], ["ExecuteCompiler"])

    def test_why_shows_the_telling_part_of_a_long_argument(self):
        folder = "/usr/lib/gcc/x86_64-linux-gnu/12/../../../../include/c++/12/"
        path = self.write([X("Source", 1000 * n, 900 if name == "regex" else 10, args={"detail": folder + name})
                           for n, name in enumerate(["map", "map", "regex", "map"])])
        self.assertRegex(self.objects("why", path)[0]["reason"], r'; its detail is "\.\.\..*/regex"$')
        self.assertRegex(self.output("why", "--at", "n4", path), r'"\.\.\..*/regex" here, and "\.\.\..*/map" there')

    def test_the_layout_is_that_of_uftrace(self):
        path = self.write([B("main", 1, args={"n": 3, "o": {"s": "a\tb", "l": [1, None]}}), X("leaf", 2, 1.5),
                           event("i", "mark", 4, args={"k": True}), E(9, args={"retval": 0})])
        self.assertEqual(self.output("dump", path).splitlines()[1:], [
            r'            [      1]        0.000001000 | main(n=3, o={s="a\x09b", l=[1, null]}) {',
            "   1.500 us [      1]        0.000002000 |   leaf();",
            "            [      1]        0.000004000 |   /* mark (k=true) */",
            "   8.000 us [      1]        0.000009000 | } = 0; /* main */"])

    def test_of_one_start_the_longer_is_the_parent_whatever_the_phase(self):
        path = self.write([X("child", 0, 1), B("middle", 0), E(2), X("parent", 0, 3), X("next", 3, 1)])
        self.assertEqual(self.calls(path), [("parent", 0, 3000), ("middle", 1, 2000), ("child", 2, 1000), ("next", 0, 1000)])

    def test_of_equal_slices_the_parent_is_where_the_producer_writes_parents(self):
        events = [X("outer", 0, 9), X("inner", 1, 1), X("parent", 20, 5), X("child", 20, 5)]
        for order in events, events[::-1]:
            self.assertEqual([call[:2] for call in self.calls(self.write(order))],
                             [("outer", 0), ("inner", 1), ("parent", 0), ("child", 1)])

    def test_begins_and_ends_of_one_time_keep_their_order(self):
        path = self.write([B("first", 0), B("last child", 5), E(5), E(5), B("between", 5), B("in it", 5), E(5), E(5),
                           B("second", 5), B("empty", 5), E(5), B("full", 5), E(6), E(7)])
        self.assertEqual(self.calls(path), [("first", 0, 5000), ("last child", 1, 0), ("between", 0, 0), ("in it", 1, 0),
                                            ("second", 0, 2000), ("empty", 1, 0), ("full", 1, 1000)])

    def test_unmatched_halves(self):
        path = self.write([E(0), X("whole", 1, 2), E(2), B("open", 5), X("inside", 6, 1), event("X", "no dur", 8)])
        self.assertEqual(self.calls(path), [("whole", 0, 2000), ("open", 0, None), ("inside", 1, 1000), ("no dur", 1, None)])
        self.assertRegex(self.output("info", path), r"lone_ends: +2\n")

    def test_slices_that_cross_keep_their_durations_in_lanes(self):
        path = self.write([X("a", 0, 10), X("b", 5, 10), B("c", 6), E(20), X("d", 7, 1), X("e", 30, 1)])
        self.assertEqual(self.calls(path, keys=("name", "task", "depth")), [
            ("a", "<...>-1", 0, 10000), ("b", "(lane 2)-1", 0, 10000), ("c", "(lane 3)-1", 0, 14000),
            ("d", "<...>-1", 1, 1000), ("e", "<...>-1", 0, 1000)])

    def test_threads_are_told_apart_and_named(self):
        def name(kind, text, **ids):
            return event("M", kind, None, args={"name": text}, **ids)

        path = self.write([X("a", 0, 9, tid=7), X("b", 1, 9, pid=2, tid=7), X("c", 2, 9, pid="GPU", tid="stream"),
                           X("d", 3, 9, pid=5, tid=None), X("e", 4, 9, pid=5, tid=6), X("f", 5, 9, tid=-1),
                           name("thread_name", "main", tid=7), name("process_name", "shop"),
                           name("thread_name", "[6] pool", pid=6, tid=None)])
        self.assertEqual([call[:2] for call in self.calls(path, keys=("task", "depth"))],
                         [("main (pid 1)-7", 0), ("pid 2-7", 0), ("stream (GPU)", 0), ("<...>-5", 0), ("pool-6", 0), ("shop--1", 0)])

    def test_fields_keep_their_types(self):
        args = {"wide": 2**64 - 1, "low": -2**63, "real": 0.5, "text": 'gr\u00f6 \U0001f6d2 "},{', "list": [[{"tid": 9}], None, True], "cat": 1}
        row = self.objects("dump", self.write([X("\u4fa1\x1b", 0, 1, cat="io", tts=4, args=args)]))[0]
        self.assertEqual((row["name"], row["fields"]), ("\u4fa1\\x1b", {**args, "cat": "io", "arg_cat": 1}))


class Marks(ChromeTest):
    def test_spans_match_by_category_scope_and_id_and_nest(self):
        def half(phase, name, ts, **more):
            return event(phase, name, ts, **{"cat": "net", "id": 1, **more})

        local = {"id": None, "id2": {"local": 2}}
        path = self.write([
            half("b", "nested", 0), half("b", "other cat", 1, cat="disk"), half("b", "nested", 2), half("b", "scoped", 3, scope="s"),
            half("b", "local", 4, **local), half("b", "local", 5, pid=2, **local), half("S", "old", 6), half("b", "never", 6, id=9),
            half("e", "nested", 7, pid=2, args={"pid": 0}), half("e", None, 11, cat="disk"), half("e", "nested", 20),
            half("e", "scoped", 21), half("e", "scoped", 33, scope="s"), half("e", "local", 44, **local),
            half("e", "local", 55, pid=2, **local), half("F", "old", 66, cat="else")])
        self.assertEqual(self.spans(path), [("local", 40000), ("local", 50000), ("nested", 5000), ("nested", 20000),
                                            ("old", 60000), ("other cat", 10000), ("scoped", 30000)])
        self.assertIn("2 spans are left out", self.errors("dump", "--spans", "async", path, status=0))

    def test_an_end_right_after_a_begin_is_its_own(self):
        path = self.write([event(phase, "Source", ts, id=0, args={"detail": detail} if detail else None)
                           for phase, ts, detail in [("b", 0, "inner.h"), ("e", 1, ""), ("b", 0, "outer.h"), ("e", 5, "")]])
        self.assertEqual({row["fields"]["detail"]: row["duration_ns"] for row in self.objects("dump", "--spans", "async", path)},
                         {"inner.h": 1000, "outer.h": 5000})

    def test_each_series_of_a_counter_is_an_event(self):
        path = self.write([event("C", "queue", 1, args={"waiting": 3, "running": "1.5", "note": "x"}),
                           event("C", "heap", 2, id=7, args={"value": -4}), event("C", "empty", 3, args={})])
        self.assertEqual([row["fields"] for row in self.objects("dump", path)],
                         [{"pid": 1, "name": name, "value": value} for name, value in [("queue waiting", 3), ("queue running", 1.5), ("heap[7]", -4)]])

    def test_flows_lie_in_their_slices_and_are_spans(self):
        path = self.write([event("f", "launch", 10, tid=2, id=5, bp="e"), X("kernel", 10, 5, tid=2), event("s", "launch", 1, id=5),
                           X("call", 1, 2), event("s", "launch", 4, id=6)])
        self.assertEqual([(row["name"], row.get("depth", 0)) for row in self.objects("dump", "--grep", "^flow", path)],
                         [("flow_start", 1), ("flow_start", 0), ("flow_end", 1)])
        self.assertEqual(self.spans(path, "flow"), [("launch", 9000)])


class Files(ChromeTest):
    def test_every_wrapping_gives_the_same(self):
        events = json.dumps([B("a", 1, args={"x": 1}), E(2, args={"y": 2})])[1:-1]
        large = json.dumps({"stackFrames": {"traceEvents": ["]}\\"] * 150_000}, "systemTraceEvents": '"' * 300_000})[1:-1]
        texts = [f"[{events}]", f"[{events}", f"[{events},\n", f"\ufeff\r\n[{{}},{events},]\r\n", f'{{"traceEvents":[{events}],{large}}}',
                 f'{{{large}, "traceEvents" : [{events}]}}', f"[{events.replace(', {', '][{')}]"]
        data = texts[0].encode()
        wanted = self.output("dump", self.write(data))
        self.assertIn("a(x=1) = {y=2};", wanted)
        for content in *texts, gzip.compress(data), gzip.compress(data[:9]) + gzip.compress(data[9:]), zstd(data), zstd(texts[5].encode()):
            done = self.run_program("dump", self.write(content))
            self.assertEqual((done.stdout.decode(), done.stderr), (wanted, b""), content[:40])

    def test_a_large_shuffled_file_is_sorted_whatever_lies_across_its_pieces(self):
        lookalikes = [X("not an event", 1, 1)] * 30
        events = [X(f"f{n % 50}", n * 10, 5, tid=n % 3, args={"n": n, "list": lookalikes[:n % 31]}) for n in range(3000)]
        events[7]["args"]["list"] = lookalikes * 700
        random.Random(1).shuffle(events)
        path = self.write(events)
        self.assertGreater(path.stat().st_size, 6 * PIECE)
        rows = self.objects("report", path)
        self.assertEqual({(row["calls"], row["total_ns"]) for row in rows}, {(60, 300000)})
        for trace in path, self.write(gzip.compress(path.read_bytes(), 1)):
            found = self.objects("dump", "--where", "n >= 2990", trace)
            self.assertEqual([row["fields"]["n"] for row in found[::2]], list(range(2990, 3000)))

    def test_the_sorted_events_are_kept_and_a_damaged_cache_changes_nothing(self):
        path = self.write([X(f"f{n % 9}", -n, 0.5) for n in range(20000)])
        wanted = self.output("dump", path)
        index, = self.cache.rglob("*.index")
        inode, data = index.stat().st_ino, bytearray(index.read_bytes())
        self.assertEqual((self.output("dump", path), index.stat().st_ino), (wanted, inode))
        data[len(data) // 2] ^= 1
        index.write_bytes(data)
        self.assertEqual(self.output("dump", path), wanted)
        self.env["TRACENAV_SLICE_EVENTS"] = "7"
        self.assertEqual(self.output("dump", path), wanted)
        self.write([X("new", 0, 1)], path.name)
        self.assertEqual(self.calls(path), [("new", 0, 1000)])

    def test_an_export_reads_back_to_the_same_calls(self):
        for trace in EXAMPLES / "uftrace-stall", SAMPLE, self.write([X("late", 1700000000000000, 9), X("in", 1700000000000001, 2)]):
            exported = self.write(self.output("export", "--format", "chrome", trace))
            keys = ("tid", "time", "name", "depth")
            # A wait is a slice of the export, and no call of the trace.
            found = [call for call in self.calls(exported, keys=keys) if not call[2].startswith("linux:")]
            self.assertEqual(found, self.calls(trace, keys=keys, thread="tid"))
        self.assertEqual(self.spans(self.write(self.output("export", "--format", "chrome", SAMPLE))), self.spans(SAMPLE))

    def test_files_merge_by_their_dates_and_keep_their_threads_apart(self):
        first = self.write({"baseTimeNanoseconds": 1700000000 * 10**9, "traceEvents": [X("first", 0, 10)]})
        second = self.write({"traceEvents": [X("second", 1, 10, pid=2)], "beginningOfTime": 1700000000 * 10**6 + 4})
        rows = self.objects("dump", first, second)
        self.assertEqual([(row["name"], row["time"][-5:], row["depth"]) for row in rows],
                         [("first", "00000", 0), ("second", "05000", 0), ("first", "10000", 0), ("second", "15000", 0)])
        other = EXAMPLES / "sched-wakeup.dat"
        self.assertEqual(int(self.output("dump", "--count", other, first)), int(self.output("dump", "--count", other)) + 2)


class Damage(ChromeTest):
    EVENTS = [X(f"f{n}", n, 0.5, args={"text": "},{"}) for n in range(40)]

    def names(self, path, *phrases):
        message = self.errors("dump", path, status=3)
        for phrase in str(path), *phrases:
            self.assertIn(phrase, message)
        return [call[0] for call in self.calls(path, status=3)]

    def test_a_cut_loses_only_the_event_that_it_is_in(self):
        text = json.dumps({"traceEvents": self.EVENTS[:3]})
        for end in range(text.index('"f2"'), len(text), 7):
            self.assertEqual(self.names(self.write(text[:end]), "cut short", str(end)), ["f0", "f1", "f2"][:2 + (end >= len(text) - 2)])

    def test_reading_goes_on_after_damage(self):
        text = json.dumps(self.EVENTS)
        at = text.index('"f20"')
        for bad in "\0" * 5, '"f20', "[[[[[", "f 2 0":
            self.assertEqual(self.names(self.write(text[:at] + bad + text[at + 5:]), "not valid JSON"),
                             [f"f{n}" for n in range(40) if n != 20], bad)

    def test_a_cut_compressed_file_gives_its_start(self):
        data = gzip.compress(json.dumps(self.EVENTS).encode(), 0)
        self.assertGreater(len(self.names(self.write(data[:len(data) // 2]), "compressed data is cut short")), 15)

    def test_a_lost_end_gives_no_call_the_end_of_another(self):
        def lose_end(*events):
            return self.write(json.dumps(events).replace('"ts": 2', '"ts" 2'))

        self.assertEqual(self.calls(lose_end(B("a", 0), B("b", 1), E(2), E(3), B("c", 4), E(5)), status=3),
                         [("a", 0, None), ("b", 1, None), ("c", 0, 1000)])
        self.assertEqual(self.calls(lose_end(B("a", 0), B("b", 1), E(2, "b"), E(3, "a")), status=3, keys=["name"]),
                         [("a", 3000), ("b", None)])

    def test_bare_quotes_in_a_name_are_mended(self):
        path = self.write('[{"ph":"X","name":"load "train" split","ts":1,"dur":1,"cat":"c"},{"ph":"X","name":"tile 3"","ts":3,"dur":1}]')
        self.assertEqual(self.calls(path, keys=("name", "fields")), [('load "train" split', {"cat": "c"}, 1000), ('tile 3"', {}, 1000)])
        self.assertIn("not escaped", self.errors("dump", path, status=0))

    def test_an_event_past_a_limit_is_left_out(self):
        for member, phrase in [('"ts":1e16', "126 years"), ('"ts":"soon"', "'ts'"), ('"ts":1,"args":' + "[" * 200 + "]" * 200, "limit of 128"),
                               ('"ts":1,"args":"' + "x" * (17 << 20) + '"', "limit of 16 MiB")]:
            path = self.write(f'[{json.dumps(X("a", 0, 1))},{{"ph":"X","dur":1,{member}}},{json.dumps(X("b", 2, 1))}]')
            self.assertEqual(self.names(path, phrase), ["a", "b"])

    def test_slices_past_the_last_lane_keep_their_durations(self):
        path = self.write([X("f", n, 5000) for n in range(1030)])
        self.assertIn("limit of 1024 lanes", self.errors("dump", path, status=0))
        self.assertEqual([call[-1] for call in self.calls(path)], [5000000] * 1030)


class Questions(ChromeTest):
    def setUp(self):
        super().setUp()
        self.path = self.write([X("read", 10 + 100 * n, 80 if n == 3 else 5, args={"file": "ab"[n % 2]}) for n in range(5)]
                               + [X("serve", 100 * n, 95 if n == 3 else 20) for n in range(5)] + [X("idle", 600, 1)])

    def test_cuts(self):
        self.assertEqual({call[0] for call in self.calls("-F", "serve", self.path)}, {"serve", "read"})
        self.assertEqual(self.calls("-t", "50us", self.path), [("serve", 0, 95000), ("read", 1, 80000)])

    def test_tables(self):
        report = {row["name"]: (row["calls"], row["total_ns"], row["self_ns"]) for row in self.objects("report", self.path)}
        self.assertEqual(report, {"serve": (5, 175000, 75000), "read": (5, 100000, 100000), "idle": (1, 1000, 1000)})
        rows = self.objects("report", "--by", "file", "--of", "duration", "--where", 'name == "read"', self.path)
        self.assertEqual([(row["by"]["file"], row["count"], row["sum"]) for row in rows], [("b", 2, 85000), ("a", 3, 15000)])

    def test_why(self):
        text = self.output("why", "--at", "0.000300000", self.path)
        self.assertIn("serve took 95.000 us; a typical one takes 20.000 us\n  75.000 us more in read\n", text)

    def test_the_sample(self):
        events = json.loads(SAMPLE.read_text())["traceEvents"]
        begin, end = (e["ts"] for e in events if e["name"] == "time::request 4")
        self.assertIn(("time::request 4", (end - begin) * 1000), self.spans(SAMPLE))
        self.assertEqual(len(self.calls(SAMPLE)), sum(e["ph"] in "BX" for e in events))
