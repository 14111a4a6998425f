"""Lets pytest run the cmocka programs too, each as one test, and pick tests by their file's name."""
from __future__ import annotations

import fnmatch
import os
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pytest

from support import PROGRAM, ROOT

MOST_SECONDS = 1200


class CmockaProgram(pytest.Item):
    def runtest(self) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            done = subprocess.run([PROGRAM.parent / "tests/unit" / self.name], cwd=scratch, timeout=MOST_SECONDS,
                                  env={**os.environ, "TRACENAV_SOURCE": str(ROOT), "XDG_CACHE_HOME": scratch},
                                  stdin=subprocess.DEVNULL, check=False)
        if done.returncode:
            pytest.fail(f"exit status {done.returncode}", pytrace=False)


class CmockaSource(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        yield CmockaProgram.from_parent(self, name=self.path.stem)


def pytest_collect_file(parent: pytest.Collector, file_path: Path) -> pytest.Collector | None:
    if file_path.suffix == ".c" and file_path.parent.name == "unit":
        source: pytest.Collector = CmockaSource.from_parent(parent, path=file_path)
        return source
    return None


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--file", action="append", metavar="GLOB", help="run only the files of this name, less its ending")


def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    globs = config.getoption("file") or ["*"]
    items[:] = [item for item in items if any(fnmatch.fnmatch(item.path.stem, glob) for glob in globs)]
