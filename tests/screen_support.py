"""Reads whole panes through the clipboard, to compare them with a scan of `dump`."""
from __future__ import annotations

import itertools
import re
from pathlib import Path

from terminal import ScreenTest, Terminal
from uftrace_builder import Recording

ROOMY = (150, 30)  # long rows fit, and there is one pane only
BATCH = 40
BUSY = re.compile(r"^ #.*  [a-z ]+ \d+%  .*\n\Z", re.M)
LONG_EVENTS = 400_002
Row = tuple[int, str]


def words(*parts: object) -> re.Pattern[str]:
    """Matches one line that has these whole words, in this order."""
    return re.compile(".*".join(rf"(?<![\w.]){re.escape(str(part))}(?![\w.])" for part in parts))


def span(nanoseconds: int) -> str:
    """A duration below a second, as a row shows it."""
    if nanoseconds < 10**6:
        return f"{nanoseconds // 1000}.{nanoseconds % 1000:03} us"
    return f"{nanoseconds // 10**6}.{nanoseconds // 1000 % 1000:03} ms"


def long_recording() -> Recording:
    """LONG_EVENTS events, a microsecond apart: main() around calls of tick(), the last of which is rare() instead."""
    recording = Recording("main", "tick", "rare")
    recording.enter("main")
    for _ in range(LONG_EVENTS // 2 - 2):
        recording.call("tick")
    recording.call("rare")
    recording.leave("main")
    return recording


def copy(terminal: Terminal, keys: str = "y") -> list[str]:
    """Types `keys`, and returns what each y and Y among them copies."""
    before = len(terminal.copies())
    wanted = before + keys.lower().count("y")
    terminal.type(keys)
    return terminal.wait_until(lambda: len(found := terminal.copies()) >= wanted and found or None, "a copy")[before:]


def walk(terminal: Terminal, start: str, step: str) -> list[Row]:
    """The cursor's number and the selected row, after the key `start` and each `step` until it moves no more."""
    for _ in range(5):
        # Rows can change while something is counted or computed.
        terminal.wait_for(without=BUSY)
        copies = copy(terminal, start + "Yy")
        while len(copies) < BATCH or len(set(copies[-BATCH // 2:])) > 2:
            copies += copy(terminal, (step + "Yy") * BATCH)
        rows = [(int(command.split("#")[1].split("'")[0]), row) for command, row in zip(copies[::2], copies[1::2])]
        runs = [(row, len(list(same))) for row, same in itertools.groupby(rows)]
        # On a starved machine a step can be put off until the next key has overtaken it.
        if all(length == 1 for _, length in runs[:-1]):
            return [row for row, _ in runs]
    raise AssertionError(f"{step} stays on {[row for row, length in runs[:-1] if length > 1][:3]}")


class PaneTest(ScreenTest):
    def configure(self, text: str | bytes) -> Path:
        path = self.scratch / "config" / "tracenav" / "config"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return path

    def holding_reads(self, gate: Path, offset: int) -> dict[str, str]:
        """An environment in which background threads cannot read the byte at `offset` while `gate` exists."""
        return {**self.preloading("hold_reads"), "HOLD_FILE": str(gate), "HOLD_OFFSET": str(offset)}

    def go(self, terminal: Terminal, number: int) -> None:
        terminal.enter("t", f"#{number}")
        terminal.wait_for_cursor(number)

    def filter(self, terminal: Terminal, key: str, line: str, count: int) -> None:
        terminal.enter(key, line)
        terminal.wait_for(key + line, re.compile(rf" {count} match(es)?\b"), without="filtering")

    def assert_same(self, found: list[object], wanted: list[object]) -> None:
        """assertEqual() is slow and wordy on long lists."""
        for at, (one, other) in enumerate(itertools.zip_longest(found, wanted)):
            self.assertEqual(one, other, f"at {at}, after {found[max(at - 2, 0):at]}")
