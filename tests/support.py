"""Runs the program under test. `make check` sets TRACENAV to its path."""
from __future__ import annotations

import json
import os
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
FIXTURES = ROOT / "tests" / "fixtures"
EXAMPLES = ROOT / "examples"
PROGRAM = Path(os.environ.get("TRACENAV", ROOT / "build" / "tracenav")).resolve()


def command_line(*args: object) -> list[bytes]:
    return [a if isinstance(a, bytes) else os.fsencode(str(a)) for a in (PROGRAM, *args)]


class ProgramTest(unittest.TestCase):
    """Gives each test a scratch folder, with its own cache, state and configuration."""

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.scratch = Path(folder.name)
        self.cache = self.scratch / "cache"
        self.prefix: list[bytes] = []
        self.env = {
            **{k: v for k, v in os.environ.items() if k not in ("LINES", "COLUMNS", "NO_COLOR", "LANGUAGE", "TMUX")},
            "XDG_CACHE_HOME": str(self.cache),
            "XDG_STATE_HOME": str(self.scratch / "state"),
            "XDG_CONFIG_HOME": str(self.scratch / "config"),
            "LC_ALL": "C.UTF-8",
            "TZ": "UTC",
        }

    def preloading(self, name: str) -> dict[str, str]:
        """What to add to the environment so that tests/NAME.c is loaded into the program."""
        library = self.scratch / f"{name}.so"
        subprocess.run([*shlex.split(os.environ.get("CC", "cc")), "-D_GNU_SOURCE", "-shared", "-fPIC", "-o", library,
                        ROOT / "tests" / f"{name}.c"], check=True)
        return {"LD_PRELOAD": str(library), "ASAN_OPTIONS": self.env.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"}

    def give_up_root(self) -> None:
        """From here on file permissions bind the program, even if root runs the tests."""
        if os.geteuid():
            return
        self.prefix = [b"setpriv", b"--bounding-set=-dac_override,-dac_read_search", b"--inh-caps=-all"]
        if not shutil.which("setpriv") or subprocess.run([*self.prefix, b"true"], capture_output=True).returncode:
            self.skipTest("root cannot give up its right to every file here")

    def unpack(self, fixture: str) -> Path:
        """Unpacks tests/fixtures/FIXTURE.tar.zst, which holds `trace`, and returns that path."""
        into = Path(tempfile.mkdtemp(dir=self.scratch))
        archive = subprocess.run(["zstd", "-dcq", "--long=31", FIXTURES / f"{fixture}.tar.zst"],
                                 check=True, stdout=subprocess.PIPE).stdout
        subprocess.run(["tar", "-x", "--no-same-owner", "-C", into], input=archive, check=True)
        return into / "trace"

    def run_program(self, *args: object, status: int = 0, **options: Any) -> subprocess.CompletedProcess[bytes]:
        done: subprocess.CompletedProcess[bytes] = subprocess.run(
            [*self.prefix, *command_line(*args)], env=self.env, stdin=subprocess.DEVNULL, capture_output=True,
            timeout=120, **options)
        self.assertNotRegex(done.stderr, b"Sanitizer|runtime error:")
        self.assertEqual(done.returncode, status, done.stderr.decode(errors="replace"))
        return done

    def output(self, *args: object, status: int = 0) -> str:
        return self.run_program(*args, status=status).stdout.decode(errors="surrogateescape")

    def errors(self, *args: object, status: int) -> str:
        return self.run_program(*args, status=status).stderr.decode()

    def objects(self, command: str, *args: object, status: int = 0) -> list[dict[str, Any]]:
        """The JSON objects that a command prints."""
        lines = self.run_program(command, "--format", "json", *args, status=status).stdout.split(b"\n")
        return [json.loads(line) for line in lines if line]
