"""What the uftrace tests share."""
from __future__ import annotations

import re
import tempfile
from pathlib import Path

from support import ProgramTest
from uftrace_builder import Recording


class UftraceTest(ProgramTest):
    def build(self, recording: Recording) -> Path:
        return recording.write(Path(tempfile.mkdtemp(dir=self.scratch)) / "trace")

    def dump(self, trace: Path | Recording, status: int = 0) -> str:
        """The dump, which must not depend on how the streams are cut into batches."""
        path = self.build(trace) if isinstance(trace, Recording) else trace
        text = self.output("dump", path, status=status)
        self.env["TRACENAV_SLICE_EVENTS"] = "3"
        self.assertEqual(self.output("dump", path, status=status), text)
        del self.env["TRACENAV_SLICE_EVENTS"]
        return text

    def rows(self, trace: Path | Recording, status: int = 0, tid: int | None = None) -> list[str]:
        """The dump's lines from their indentation on."""
        found = re.findall(r"(?m)^.{12}\[ *(\d+)\] +[\d.]+ \| (.*)$", self.dump(trace, status))
        return [row for task, row in found if tid in (None, int(task))]

    def bare_rows(self, fixture: str) -> list[str]:
        return [row.strip() for row in self.rows(self.unpack(f"uftrace/{fixture}"))]

    def assert_all_in(self, wanted: list[str], rows: list[str]) -> None:
        self.assertEqual([row for row in wanted if row not in rows], [])
