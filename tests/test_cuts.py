"""Cuts and `graph`, against a plain model on seeded random trees."""
import collections
import csv
import io
import json
import random
import re
import tempfile
from dataclasses import dataclass, field, replace
from pathlib import Path

from support import EXAMPLES
from uftrace_builder import START, Recording, seconds
from uftrace_support import UftraceTest

STALL = EXAMPLES / "uftrace-stall"
OPENGL = EXAMPLES / "gl-wrong-texture.trace"
KERNEL = EXAMPLES / "sched-wakeup.dat"
FUNCTIONS = "main", "parse", "parse_all", "read", "write", "lock", "rare"


@dataclass
class Call:
    name: str
    tid: int
    start: int
    end: int = 0
    children: list = field(default_factory=list)


def random_forest(dice):
    """The outermost calls of three threads, which take turns."""
    roots, stacks, time = [], {100: [], 101: [], 102: []}, START
    tid = 100
    for step in range(10_000):
        tid = dice.choice(list(stacks)) if dice.random() < 0.3 else tid
        stack = stacks[tid]
        time += dice.choice([1, 1, 2, 30]) * 1000
        if step < 500 and dice.random() < 0.85 - 0.08 * len(stack):
            call = Call(dice.choices(FUNCTIONS, [2, 6, 3, 8, 8, 8, 0.6])[0], tid, time)
            (stack[-1].children if stack else roots).append(call)
            stack.append(call)
        elif stack:
            stack.pop().end = time
    return roots


def matches(patterns, name):
    return any(p == name if re.fullmatch(r"\w+", p) else re.search(p, name) for p in patterns)


def leads_to(patterns, call):
    return matches(patterns, call.name) or any(leads_to(patterns, child) for child in call.children)


def cut(calls, options, focused=False, level=0):
    """The forest that is left. `options` maps each option to the list of its values."""
    kept = []
    for call in calls:
        if matches(options.get("-N", []), call.name):
            continue
        starts = matches(options.get("-F", []), call.name)
        own_level = 0 if starts else level
        keeps = ((focused or starts or "-F" not in options) and not matches(options.get("-H", []), call.name)
                 and all(own_level < levels for levels in options.get("-D", []))
                 and all(call.end - call.start >= least for least in options.get("-t", []))
                 and ("-C" not in options or leads_to(options["-C"], call)) and call.tid in options.get("--tid", [call.tid]))
        children = cut(call.children, options, focused or starts, own_level + keeps)
        kept += [replace(call, children=children)] if keeps else children
    return kept


def walk(calls, path=()):
    for call in calls:
        yield (*path, call.name), call
        yield from walk(call.children, (*path, call.name))


def figures(calls, targets=lambda path: [path], start=0, end=1 << 62):
    """Calls, total and self time by path, with the calls clipped to a range of time."""
    def length(call):
        return max(min(call.end, end) - max(call.start, start), 0)

    sums = collections.defaultdict(lambda: [0, 0, 0])
    for path, call in walk(calls):
        for target in targets(path) if length(call) else []:
            for i, value in enumerate([1, length(call), length(call) - sum(map(length, call.children))]):
                sums[target][i] += value
    return dict(sums)


def words(options):
    return [word for option, values in options.items() for value in values for word in (option, value)]


def random_options(dice):
    choices = {"-F": [["parse"], ["rare"], ["^parse"], ["read", "lock"]], "-N": [["lock"], ["ea."]],
               "-H": [["read"], ["parse", "write"]], "-C": [["rare"], ["main", "_all$"]], "-D": [[1], [2], [4]],
               "-t": [[3000], [40_000], [400_000]], "--tid": [[101], [100, 102]]}
    yield from ({option: dice.choice(values)} for option, values in choices.items())
    for _ in range(5):
        yield {option: dice.choice(choices[option]) for option in dice.sample(list(choices), dice.randint(2, 4))}


class CutTest(UftraceTest):
    def record(self, calls):
        recording = Recording(*FUNCTIONS)
        steps = [step for _, call in walk(calls) for step in ((call.start, recording.enter, call), (call.end, recording.leave, call))]
        for time, act, call in sorted(steps, key=lambda step: step[0]):
            recording.time = time - 1000
            act(call.name, tid=call.tid)
        return recording.write(Path(tempfile.mkdtemp(dir=self.scratch)) / "trace")

    def graph(self, *args):
        rows = self.objects("graph", *args)
        found = {tuple(row["path"]): [row["calls"], row["total_ns"], row["self_ns"]] for row in rows}
        self.assertEqual(len(found), len(rows))
        return found

    def questions(self, seed, slice_events):
        self.env["TRACENAV_SLICE_EVENTS"] = slice_events
        dice = random.Random(seed)
        forest = random_forest(dice)
        trace = self.record(forest)
        for options in random_options(dice):
            yield dice, [*words(options), trace], cut(forest, options)


class RandomTrees(CutTest):
    def check_figures(self, seed, slice_events):
        for dice, args, kept in self.questions(seed, slice_events):
            with self.subTest(args[:-1]):
                self.assertEqual(self.graph(*args), figures(kept))
                start = START + dice.randrange(3000) * 1000 + 500
                end = start + dice.randrange(1, 2000) * 1000
                self.assertEqual(self.graph("--from", seconds(start), "--to", seconds(end), *args),
                                 figures(kept, start=start, end=end))
                root = dice.choice(FUNCTIONS)
                self.assertEqual(self.graph("--root", root, *args),
                                 figures(kept, lambda path: [path[path.index(root):]] if root in path else []))
                self.assertEqual(self.graph("--root", root, "--callers", *args), figures(kept, lambda path: [
                    path[at:][::-1] for at in range(len(path)) if path[-1] == root and root not in path[:-1]]))

    def test_graphs(self):
        self.check_figures(1, "4096")

    def test_graphs_in_tiny_slices(self):
        self.check_figures(2, "7")

    def check_like_a_smaller_trace(self, seed, slice_events):
        for _, args, kept in self.questions(seed, slice_events):
            with self.subTest(args[:-1]):
                if not kept:
                    self.assertEqual(self.output("dump", "--count", *args), "0\n")
                    continue
                smaller = self.record(kept)
                for command in ["dump"], ["dump", "--limit", 9], ["report"], ["export", "--format", "folded"]:
                    self.assertEqual(self.output(*command, *args), self.output(*command, smaller))

    def test_commands_answer_as_for_a_trace_of_the_kept_calls(self):
        self.check_like_a_smaller_trace(3, "4096")

    def test_the_same_in_tiny_slices(self):
        self.check_like_a_smaller_trace(4, "7")

    def test_self_and_caller_see_only_the_kept_calls(self):
        for seed, slice_events in (6, "4096"), (7, "7"):
            for _, args, kept in self.questions(seed, slice_events):
                with self.subTest(args[:-1], slice_events=slice_events):
                    own = [(path, call.end - call.start - sum(child.end - child.start for child in call.children))
                           for path, call in walk(kept)]
                    wanted = collections.Counter()
                    for path, time in own:
                        if len(path) > 1:
                            wanted[path[-2:]] += time
                    done = self.run_program("report", "--format=json", "--by=caller,function", "--of=self", *args)
                    self.assertEqual({(row["by"]["caller"], row["by"]["function"]): row["sum"]
                                      for row in map(json.loads, done.stdout.splitlines())}, dict(wanted))
                    self.assertEqual(int(self.output("dump", "--count", "--where=self > 4us && caller != read", *args)),
                                     2 * sum(time > 4000 and path[-2:-1] not in [(), ("read",)] for path, time in own))

    def test_a_root_without_cuts(self):
        forest = random_forest(random.Random(5))
        self.env["TRACENAV_SLICE_EVENTS"] = "7"
        self.assertEqual(self.graph("--root", "rare", self.record(forest)),
                         figures(forest, lambda path: [path[path.index("rare"):]] if "rare" in path else []))


class LeftOutRecords(CutTest):
    """A report with a focus steps over the records outside it. A filter on depth makes it read them all."""

    def test_they_change_no_figure(self):
        for seed in range(8):
            dice, recording = random.Random(seed), Recording("outer", "text", "fixed", "focus")
            recording.info |= {"argspec": "text@arg1/s;fixed@arg1,arg2", "retspec": "fixed@retval"}
            for tid in (100, 101):
                for _ in range(40):
                    self.add_call(recording, dice, tid, rough=seed % 2)
            trace = recording.write(self.scratch / f"trace{seed}")
            for self.env["TRACENAV_SLICE_EVENTS"] in ("150", "4096"):
                found = self.objects("report", "-F", "focus", trace)
                self.assertIn("focus", [row["name"] for row in found])
                self.assertEqual(found, self.objects("report", "-F", "focus", "--where", "depth >= 0", trace))

    def add_call(self, recording, dice, tid, rough):
        name = dice.choices(["outer", "text", "fixed", "focus"], [10, 10, 10, 1])[0]
        values = {"text": recording.string(b"x" * dice.randrange(40)), "fixed": recording.pack("QQ", 1, 2)}
        recording.enter(name, values.get(name), tid)
        if dice.random() < 0.02:
            recording.perf(14, 0x2000, tid=tid)
            recording.perf(14, tid=tid)
        if rough and dice.random() < 0.002:
            recording.time -= 5000
        for _ in range(dice.randrange(4) if recording.depths[tid] < 8 else 0):
            self.add_call(recording, dice, tid, rough)
        if rough and dice.random() < 0.01:
            recording.depths[tid] -= 1
        else:
            recording.leave(name, recording.pack("Q", 3) if name == "fixed" else None, tid)


class Samples(CutTest):
    def test_json_keeps_the_numbers_and_depths_of_the_whole_trace(self):
        wanted = [event for event in self.objects("dump", STALL) if event["name"] == "db_get"]
        self.assertEqual(self.objects("dump", "-F", "db_get", "-D", 1, STALL), wanted)
        self.assertEqual({event["depth"] for event in wanted}, {2})

    def test_other_filters_select_among_the_kept_calls(self):
        (row,) = self.objects("report", "-F", "db_put", "--where", 'name == "find_entry"', STALL)
        self.assertEqual((row["name"], row["calls"]), ("find_entry", 42))

    def test_a_chrome_export_nests_the_kept_calls(self):
        text = self.output("export", "-F", "db_put", "-D", 1, STALL)
        self.assertEqual(collections.Counter(re.findall(r'"ph":"([BEX])".*?"name":"(.*?)"', text)),
                         {("B", "db_put"): 42, ("E", "db_put"): 42})

    def test_debug_groups_are_calls(self):
        rows = self.objects("graph", "-F", "Crate", OPENGL)
        self.assertEqual({row["path"][0] for row in rows}, {"Crate"})
        self.assertIn((["Crate", "glBindTexture"], 48), [(row["path"], row["calls"]) for row in rows])
        callers = self.objects("graph", "-F", "Crate", "--root", "glBindTexture", "--callers", OPENGL)
        self.assertEqual([(row["path"], row["calls"]) for row in callers],
                         [(["glBindTexture"], 48), (["glBindTexture", "Crate"], 48)])

    def test_tasks_of_a_trace_without_calls(self):
        self.assertEqual(self.objects("dump", "--tid", "202, 204", KERNEL),
                         [event for event in self.objects("dump", KERNEL) if event.get("tid") in (202, 204)])

    def test_graph_as_text_and_csv(self):
        args = "graph", "--root", "find_entry", "--callers", "-H", "^(handle|worker)_", STALL
        self.assertEqual([(line[26:36].strip(), line[38:]) for line in self.output(*args).splitlines()[2:]],
                         [("120", "find_entry"), ("78", "  db_get"), ("42", "  db_put")])
        self.assertEqual([int(row["total_ns"]) for row in csv.DictReader(io.StringIO(self.output(*args, "-f", "csv")))],
                         [row["total_ns"] for row in self.objects(*args)])


class Usage(CutTest):
    def test_the_words_of_uftrace(self):
        text = self.output("dump", "-F", "db_get", "-F", "db_put", "-t", "1000000", STALL)
        self.assertEqual(self.output("replay", "--filter=db_get;db_put", "--time-filter", "1ms", "-d", STALL), text)
        self.assertEqual(self.output("-d", STALL, "tui", "-F", "^db_", "-t1ms"), text)

    def test_other_options_of_uftrace_name_their_equivalent(self):
        for args, hint in ((["-r", "1~2"], "--from and --to"), (["--chrome"], "export --format chrome"),
                           (["--no-pager"], "leave it out"), (["--diff=old"], "diff OLD NEW"),
                           (["-f", "+tid"], "--format json has every field"), (["-P", "."], "uftrace record")):
            self.assertIn(hint, self.errors("replay", *args, "-d", STALL, status=2))
        self.assertIn("--root main", self.errors("graph", "main", "-d", STALL, status=1))

    def test_bad_values_point_at_their_column(self):
        for args, message in ((["-F", "a;b("], "--filter: .* column 5"), (["-N", ""], "--notrace: expected a function"),
                              (["-D", "0"], "1 or more"), (["-D", "2.5"], "1 or more"), (["-t", "soon"], "length of time"),
                              (["--tid", "7,x"], "--tid: .* column 3"), (["--callers"], "needs --root")):
            self.assertRegex(self.errors("graph", *args, STALL, status=2), message)
        self.assertIn("no clock", self.errors("dump", "-t", "1ms", OPENGL, status=2))

    def test_a_name_that_the_trace_lacks_gets_a_warning(self):
        self.assertIn("no function matches 'db_gte'", self.errors("report", "-N", "db_gte", STALL, status=0))
        self.assertIn("no function matches 'db'", self.errors("graph", "--root", "db", STALL, status=0))
        self.assertIn("no task has the tid 7", self.errors("report", "--tid", "7", STALL, status=0))
        self.assertEqual(self.errors("report", "-N", "db_get", STALL, status=0), "")
