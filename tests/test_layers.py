"""The shape of the source tree."""
import re
import unittest

from support import ROOT

LAYERS = ["lib", "loaders", "index", "ui", "src"]
FORMAT_FOLDERS = sorted(path.name for path in (ROOT / "loaders").iterdir() if any(path.glob("*.c")))
# Code that formats share, and who may use it.
SHARED = {"ftrace": {"tracedat", "uftrace"}}


def sources(*layers):
    return [path.relative_to(ROOT) for layer in layers for path in sorted((ROOT / layer).rglob("*.[ch]"))]


def includes(path):
    return re.findall(r'^\s*#\s*include\s*"(.*?)"', (ROOT / path).read_text(), re.M)


class Layers(unittest.TestCase):
    def test_includes_point_down(self):
        self.assertGreater(len(sources(*LAYERS)), 100)
        self.assertEqual([], [f"{path}: {header}" for path in sources(*LAYERS) for header in includes(path)
                              if header.split("/")[0] not in LAYERS[:LAYERS.index(path.parts[0]) + 1] or ".." in header])

    def test_only_the_table_includes_a_format(self):
        wrong = []
        for path in sources(*LAYERS):
            for header in includes(path):
                folder = re.match(r"loaders/(\w+)/", header)
                if folder and str(path) != "loaders/table.c" and path.parts[1] not in {folder[1], *SHARED.get(folder[1], ())}:
                    wrong.append(f"{path}: {header}")
        self.assertEqual([], wrong)

    def test_nothing_above_the_loaders_names_a_format(self):
        self.assertIn("uftrace", FORMAT_FOLDERS)
        names = re.compile(rf"(?<![a-z])({'|'.join(FORMAT_FOLDERS)}|trace\.dat|trace-cmd|lttng|babeltrace)(?![a-z])", re.I)
        self.assertEqual([], [f"{path}:{number}: {line.strip()}" for path in sources("index", "ui", "src")
                              for number, line in enumerate((ROOT / path).read_text().splitlines(), 1) if names.search(line)])

    def test_every_source_is_in_a_makefile(self):
        listed = set(" ".join(path.read_text() for top in LAYERS for path in (ROOT / top).rglob("Makemodule.am")).split())
        self.assertEqual([], [str(path) for path in sources(*LAYERS) if str(path) not in listed])
