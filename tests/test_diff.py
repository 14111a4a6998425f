"""tracenav diff."""
from support import EXAMPLES
from uftrace_builder import Recording
from uftrace_support import UftraceTest

OPENGL = EXAMPLES / "gl-wrong-texture.trace"
KERNEL = EXAMPLES / "sched-wakeup.dat"


class DiffTest(UftraceTest):
    def run_of(self, *calls):
        """main, calling each name for so many microseconds."""
        recording = Recording("main", *dict(calls))
        recording.enter("main")
        for name, length in calls:
            recording.enter(name)
            recording.time += (length - 1) * 1000
            recording.leave(name)
        recording.leave("main")
        return self.build(recording)

    def pair(self):
        return (self.run_of(("gone", 30), ("same", 5), ("slow", 10)),
                self.run_of(("slow", 50), ("slow", 60), ("same", 5), ("fresh", 2)))

    def test_names_and_paths_by_size_of_change(self):
        rows = [(row.get("name") or row["path"], row.get("only"),
                 *(row["change"][key] for key in ("calls", "total_ns", "self_ns")))
                for row in self.objects("diff", *self.pair())]
        names = [("slow", None, 1, 100_000, 100_000), ("main", None, 0, 73_000, 1000),
                 ("gone", "old", -1, -30_000, -30_000), ("fresh", "new", 1, 2000, 2000), ("same", None, 0, 0, 0)]
        paths = [(["main"] + [name] * (name != "main"), *rest) for name, *rest in names]
        self.assertEqual(rows, names + paths)

    def test_text(self):
        lines = [" ".join(line.split()) for line in self.output("diff", "--limit", 3, *self.pair()).splitlines()]
        self.assert_all_in(["10.000 us 110.000 us +100.000 us +100.000 us 2 +1 slow",
                            "30.000 us 0 -30.000 us -30.000 us 0 -1 main > gone (only old)", "... 2 more"], lines)

    def test_each_side_is_its_report(self):
        traces = {"old": EXAMPLES / "uftrace-stall", "new": KERNEL}
        rows = [row for row in self.objects("diff", *traces.values()) if "name" in row]
        for side, trace in traces.items():
            self.assertEqual(
                {r["name"]: (r[side]["calls"], r[side].get("total_ns", 0), r[side]["per_second"])
                 for r in rows if r[side]["calls"]},
                {r["name"]: (r["calls"], r["total_ns"], r["per_second"]) for r in self.objects("report", trace)})

    def test_calls_per_frame(self):
        rows = {row.get("name"): row for row in self.objects("diff", OPENGL, OPENGL)}
        (swap,) = (row for name, row in rows.items() if name and "SwapBuffers" in name)
        self.assertEqual(swap["new"]["per_frame"], 1)
        self.assertEqual(swap["change"], {"calls": 0, "per_frame": 0})
        self.assertIn("Old/frame", self.output("diff", OPENGL, OPENGL))

    def test_unlike_clocks_compare_counts(self):
        done = self.run_program("diff", "--format", "json", EXAMPLES / "uftrace-stall", OPENGL)
        self.assertIn(b"only counts are compared", done.stderr)
        self.assertNotIn(b"total_ns", done.stdout)

    def test_paths_that_one_side_had_no_room_for_are_not_called_missing(self):
        names = [f"f{i}" for i in range(450)]
        traces = []
        for used in names[:2], names:
            recording = Recording(*names)
            for outer in used:
                recording.enter(outer)
                for inner in used:
                    recording.call(inner)
                recording.leave(outer)
            traces.append(self.build(recording))
        self.assertIn("deeper than 1 are left out", self.errors("diff", *traces, status=0))
        self.assertEqual([len(row["path"]) for row in self.objects("diff", *traces) if "path" in row], [1] * 450)

    def test_wrong_use(self):
        self.assertIn("two traces", self.errors("diff", KERNEL, status=2))
        self.assertIn("missing", self.errors("diff", KERNEL, self.scratch / "missing", status=1))
