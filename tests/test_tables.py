"""report --by --of: the groups and their figures, against a plain model, in every layout."""
import csv
import io
import os
import random
import resource
import subprocess
from collections import Counter, defaultdict

from support import EXAMPLES, ProgramTest, command_line
from tracedat_builder import Trace

SAMPLE = ("demo", [("long key", "q"), ("long value", "q"), ("unsigned long wide", "Q"), ("char word[16]", "16s")],
          '"%ld", REC->key')


def nearest_rank(values, percent):
    return sorted(values)[-(-len(values) * percent // 100) - 1]


class TableTest(ProgramTest):
    def samples(self, rows, others=0):
        """Events with these (key, value, wide, word), and then some that have no such fields."""
        trace = Trace()
        trace.formats["sample"] = SAMPLE
        payloads = [trace.payload("sample", 1, *row) for row in rows] + [trace.payload("tick", 1, 0)] * others
        trace.buffers[0].cpus = {0: trace.pages((1000 + at, payload) for at, payload in enumerate(payloads))}
        return trace.write(self.scratch / "trace.dat")

    def cells(self, command, *args):
        return list(csv.reader(io.StringIO(self.output(command, "--format", "csv", *args), newline="")))


class Figures(TableTest):
    def test_against_a_model_whatever_the_slices(self):
        pick = random.Random(1)
        rows = [(pick.randint(-3, 3), int(pick.lognormvariate(8, 3)) * pick.choice((1, 1, 1, -1)), 0,
                 pick.choice((b"a", b"b"))) for _ in range(3000)]
        trace, wanted = self.samples(rows), defaultdict(dict)
        for number, (key, value, _, word) in enumerate(rows):
            wanted[key, word.decode()][number] = value
        question = ("--by", "key, word", "--of", "value", "--histogram", trace)
        groups = self.objects("report", *question)
        self.assertEqual([group["sum"] for group in groups], sorted((sum(v.values()) for v in wanted.values()), reverse=True))
        for group in groups:
            found = wanted[group["by"]["key"], group["by"]["word"]]
            values = list(found.values())
            self.assertEqual([group[figure] for figure in ("count", "sum", "min", "max", "max_at")],
                             [len(values), sum(values), min(values), max(values), max(found, key=found.get)])
            self.assertAlmostEqual(group["mean"], sum(values) / len(values), delta=0.051)
            for percent in 50, 90, 99:
                exact = nearest_rank(values, percent)
                self.assertIn(group[f"p{percent}"], values)
                self.assertLessEqual(abs(group[f"p{percent}"] - exact), abs(exact) / 100)
            self.assertEqual([bucket["count"] for bucket in group["buckets"]],
                             [sum(bucket["from"] <= value < bucket["to"] for value in values) for bucket in group["buckets"]])
            self.assertEqual(sum(bucket["count"] for bucket in group["buckets"]), len(values))
        self.env["TRACENAV_SLICE_EVENTS"] = "7"
        self.assertEqual(self.objects("report", *question), groups)

    def test_sums_do_not_overflow(self):
        trace = self.samples([(0, -2**63, 2**64 - 1, b""), (0, -2**63, 2**64 - 2, b""), (0, -1, 2**64 - 3, b"")])
        wide, = self.objects("report", "--of", "wide", trace)
        self.assertEqual([wide["sum"], wide["min"], wide["max"], wide["max_at"]], [3 * 2**64 - 6, 2**64 - 3, 2**64 - 1, 0])
        self.assertEqual(self.objects("report", "--of", "value", trace)[0]["sum"], -2**64 - 1)

    def test_division_rounds_reals_down_too(self):
        trace = self.samples([(0, value, 0, b"") for value in (-1, 2, 4, 5)])
        self.assertEqual([(group["by"]["value / 2.5"], group["count"])
                          for group in self.objects("report", "--by", "value / 2.5", "--sort", "value/2.5", trace)],
                         [(-1, 1), (0, 1), (1, 1), (2, 1)])

    def test_rows_that_lack_a_part_are_counted(self):
        trace = self.samples([(1, 5, 0, b""), (0, 5, 0, b"")], others=3)
        done = self.run_program("report", "--of", "value / key", "-f", "json", trace)
        self.assertIn(b'{"by":{"name":"sample"},"count":1,"sum":5,', done.stdout)
        self.assertIn(b"4 rows lack a key or the value", done.stderr)

    def test_orders_and_limits(self):
        trace = self.samples([(10, 1, 0, b"b"), (-2, 9, 0, b"c"), (3, 4, 0, b"a"), (3, 6, 0, b"a")])
        for options, keys in [((), [3, -2, 10]), (("--sort", "max"), [-2, 3, 10]), (("--sort", "key"), [-2, 3, 10]),
                              (("--sort", "word"), [3, 10, -2]), (("--sort", "count", "-n", 2), [3, -2]), (("-n", 0), [])]:
            groups = self.objects("report", "--by", "key,word", "--of", "value", *options, trace)
            self.assertEqual([group["by"]["key"] for group in groups], keys, options)
        self.assertEqual(self.output("report", "--by", "word,key", "-n", 1, trace).splitlines()[2:],
                         ["      2  a     3", "  ... 2 more"])

    def test_the_report_per_name_sorts_and_stops_too(self):
        trace = EXAMPLES / "uftrace-stall"
        every = self.objects("report", trace)
        self.assertEqual([row["self_ns"] for row in self.objects("report", "--sort", "self", "-n", 3, trace)],
                         sorted((row["self_ns"] for row in every), reverse=True)[:3])

    def test_a_bad_question_points_at_its_column(self):
        trace = self.samples([(1, 5, 0, b"")])
        for options, message in [(("--by", "key, valeu"), r"--by: .*'value'.*column 6"), (("--of", "value +"), "--of: .*column"),
                                 (("--by", "key,key"), "twice, at column 5"), (("--by", "key", "--sort", "sum"), r"\(count, key\)"),
                                 (("--sort", "p99"), "total, self"), (("--by", ",".join(f"key+{n}" for n in range(17))), "16 keys")]:
            self.assertRegex(self.errors("report", *options, trace, status=2), message)


class Calls(TableTest):
    def test_a_call_counts_once_whichever_end_is_selected(self):
        trace, payloads = Trace(), []
        for count in range(12):
            payloads += [trace.payload("sys_enter_read", 1, 0, count % 2), *[trace.payload("tick", 1, 0)] * count,
                         trace.payload("sys_exit_read", 1, 0, 0)]
        trace.buffers[0].cpus = {0: trace.pages(enumerate(payloads))}
        path = trace.write(self.scratch / "trace.dat")
        for slices in "4096", "7":
            self.env["TRACENAV_SLICE_EVENTS"] = slices
            for selection in (), ("-w", "name == sys_enter_read"), ("-w", "name == sys_exit_read"), ("-e", "read"), ("--from", "#1"):
                groups = self.objects("report", "--by", "fd", "--of", "duration", *selection, path)
                self.assertEqual([(group["by"]["fd"], group["count"], group["sum"], group["max_at"]) for group in groups],
                                 [(1, 6, 42, 77), (0, 6, 36, 65)], selection)


class Size(TableTest):
    COUNT = 300_000

    def test_more_groups_than_memory_holds(self):
        trace = self.samples((n * 7919 % (self.COUNT // 2), n, 0, b"") for n in range(self.COUNT))
        sums = Counter()
        for n in range(self.COUNT):
            sums[n * 7919 % (self.COUNT // 2)] += n
        lines = self.cells("report", "--by", "key", "--of", "value", trace)[1:]
        self.assertTrue([(int(line[0]), line[1], int(line[2])) for line in lines] ==
                        [(key, "2", total) for key, total in sums.most_common()])
        self.assertEqual([path.suffix for path in (self.cache / "tracenav").iterdir()], [".index"])

        full = subprocess.run(command_line("report", "--by", "key", "--of", "value", trace), env=self.env, capture_output=True,
                              preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)))
        self.assertEqual((full.returncode, full.stdout), (1, b""))
        self.assertIn(os.strerror(27).encode(), full.stderr)


class Csv(TableTest):
    def test_text_stays_text(self):
        words = {b"=cmd()": "'=cmd()", b"+1": "'+1", b"-x": "'-x", b"@a": "'@a", b" =a": "' =a", b'a,"b"': 'a,"b"',
                 b"a;=b": "a;=b", b"\t=a\x1b": "\\x09=a\\x1b", "＝a".encode(): "'＝a", b"plain": "plain"}
        trace = self.samples([(-1, 0, 0, word) for word in words])
        header, *lines = self.cells("report", "--by", "word,key", trace)
        self.assertEqual(header, ["word", "key", "count"])
        self.assertCountEqual(lines, [[cell, "-1", "1"] for cell in words.values()])

    def test_a_histogram_has_a_line_for_each_bucket(self):
        trace = self.samples([(0, value, 0, b"") for value in (0, 2, 3)])
        self.assertEqual([line[-3:] for line in self.cells("report", "--of", "value", "--histogram", trace)],
                         [["buckets.from", "buckets.to", "buckets.count"], ["0", "1", "1"], ["1", "2", "0"], ["2", "4", "2"]])
        self.assertRegex(self.output("report", "--of", "value", "--histogram", trace), r" 0 \.\. 1  1  #{20}\n.*\n.* 2  #{40}\n")

    def test_every_table_has_what_its_json_has(self):
        trace = EXAMPLES / "uftrace-stall"
        header, *lines = self.cells("report", trace)
        self.assertEqual([line[:4] for line in lines],
                         [[str(row[name]) for name in header[:4]] for row in self.objects("report", trace)])
        header, *lines = self.cells("stacks", "--at", "50%", trace)
        self.assertEqual([(line[0], line[header.index("stack.name")]) for line in lines],
                         [(task["task"], call["name"]) for task in self.objects("stacks", "--at", "50%", trace)
                          for call in task["stack"] or [{"name": ""}]])
        header, *lines = self.cells("diff", trace, trace)
        self.assertEqual([(line[0], line[1], line[header.index("old.calls")]) for line in lines],
                         [(row.get("name", ""), " > ".join(row.get("path", [])), str(row["old"]["calls"]))
                          for row in self.objects("diff", trace, trace)])
