"""The shape of the source tree."""
import collections
import graphlib
import re
import subprocess
import unittest

from support import PROGRAM, ROOT

LAYERS = ["lib", "loaders", "index", "ui", "src"]
# From the bottom. A file may use its own floor and those below it.
FLOORS = ["lib", "loaders", "index/decode", "index/store", "index/query", "index/select", "index/spans",
          "index/analysis", "index/export",
          "index/request", "ui/term", "ui/widgets", "ui/model", "ui/draw", "ui/panes", "ui", "src"]
# Code that any format may use.
SHARED = {"linux", "ftrace"}
FORMATS = sorted({path.name for path in (ROOT / "loaders").iterdir() if any(path.glob("*.c"))} - {"linux"})


def sources(*layers):
    return [path.relative_to(ROOT) for layer in layers for path in sorted((ROOT / layer).rglob("*.[ch]"))]


def includes(path):
    return re.findall(r'^\s*#\s*include\s*"(.*?)"', (ROOT / path).read_text(), re.M)


def floor(path):
    return FLOORS.index(max((name for name in FLOORS if str(path).startswith(f"{name}/")), key=len))


def without_export_format(path, line):
    """`chrome` also names a format that `export` writes from any trace, which is no knowledge of its loader."""
    writes_or_offers_it = str(path).startswith(("index/export/", "index/request/"))
    return re.sub("(?i)chrome" if writes_or_offers_it else "EXPORT_CHROME", "", line)


def object_graph():
    """For each source file, those whose symbols its object file uses."""
    objects = {str(PROGRAM.parent / path.with_suffix(".o")): path for path in sources(*LAYERS) if path.suffix == ".c"}
    defined, used = {}, []
    for line in subprocess.run(["nm", "-APg", *objects], check=True, capture_output=True, text=True).stdout.splitlines():
        file, symbol, kind = re.match(r"(.*): (\S+) (\S)", line).groups()
        if kind == "U":
            used.append((objects[file], symbol))
        else:
            defined[symbol] = objects[file]
    graph = collections.defaultdict(set)
    for path, symbol in used:
        if symbol in defined:
            graph[path].add(defined[symbol])
    return graph


def cycle_in(graph):
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        return [str(node) for node in error.args[1]]
    return []


class Layers(unittest.TestCase):
    def test_includes_point_down(self):
        self.assertGreater(len(sources(*LAYERS)), 100)
        self.assertEqual([], [f"{path}: {header}" for path in sources(*LAYERS) for header in includes(path)
                              if floor(header) > floor(path) or ".." in header])

    def test_calls_point_down(self):
        graph = object_graph()
        self.assertGreater(len(graph), 100)
        self.assertEqual([], [f"{path}: {other}" for path in graph for other in graph[path] if floor(other) > floor(path)])

    def test_no_object_files_above_the_loaders_call_each_other_in_a_circle(self):
        self.assertEqual([], cycle_in({path: uses for path, uses in object_graph().items() if floor(path) > floor("loaders/")}))

    def test_no_folders_call_each_other_in_a_circle(self):
        folders = collections.defaultdict(set)
        for path, uses in object_graph().items():
            # The table of formats is the one way from loaders/ into its folders.
            if str(path) != "loaders/table.c":
                folders[path.parent] |= {other.parent for other in uses} - {path.parent}
        self.assertEqual([], cycle_in(folders))

    def test_widgets_know_no_trace(self):
        self.assertEqual([], [f"{path}: {header}" for path in sources("ui/widgets") for header in includes(path)
                              if header.startswith(("index/", "loaders/"))])

    def test_only_the_table_includes_a_format(self):
        self.assertEqual([], [f"{path}: {header}" for path in sources(*LAYERS) for header in includes(path)
                              if (folder := re.match(r"loaders/(\w+)/", header)) and str(path) != "loaders/table.c"
                              and not (path.parts[0] == "loaders" and folder[1] in {path.parts[1], *SHARED})])

    def test_nothing_above_the_loaders_names_a_format(self):
        self.assertIn("uftrace", FORMATS)
        names = re.compile(rf"(?<![a-z])({'|'.join(FORMATS)}|trace\.dat|trace-cmd|lttng|babeltrace)(?![a-z])", re.I)
        self.assertEqual([], [f"{path}:{number}: {line.strip()}" for path in sources("index", "ui", "src")
                              for number, line in enumerate((ROOT / path).read_text().splitlines(), 1)
                              if names.search(without_export_format(path, line))])

    def test_tags_are_unique(self):
        tags = collections.Counter(tag for path in sources(*LAYERS)
                                   for tag in re.findall(r"\b(?:struct|enum|union) (\w+) \{", (ROOT / path).read_text()))
        self.assertGreater(len(tags), 100)
        self.assertEqual([], [tag for tag, count in tags.items() if count > 1])

    def test_every_source_is_in_a_makefile(self):
        listed = set(" ".join(path.read_text() for top in LAYERS for path in (ROOT / top).rglob("Makemodule.am")).split())
        self.assertEqual([], [str(path) for path in sources(*LAYERS) if str(path) not in listed])
