"""Asks a command the same question with and without an index, and with slices of two sizes."""
from __future__ import annotations

import shutil
import subprocess
from pathlib import Path
from typing import Any, Callable, Iterator

from support import EXAMPLES, ProgramTest

Event = dict[str, Any]

CALLS = EXAMPLES / "uftrace-stall"
KERNEL = EXAMPLES / "sched-wakeup.dat"
JOBS = EXAMPLES / "lttng-threads"
FRAMES = EXAMPLES / "gl-wrong-texture.trace"
SAMPLES = [CALLS, KERNEL, JOBS, FRAMES]
# Gaps, unbalanced calls, no clock, a clock with no unit, several buffers.
AWKWARD_FIXTURES = ["uftrace/longjmp-signals", "uftrace/fork-exec", "tracedat/dropped-v6-instance",
                    "tracedat/clock-counter", "ctf/ust-calls-fast-unbalanced", "ctf/zephyr-style-threads",
                    "ctf/ust-snapshots-overlap", "apitrace/d3d11"]


def nanoseconds(event: Event) -> int:
    return int(event["time"].replace(".", ""))


def seconds(time: int) -> str:
    return f"{time // 10**9}.{time % 10**9:09}"


def pair_calls(events: list[Event]) -> list[tuple[Event, Event | None]]:
    """Each entry or start of a wait with its exit, for a trace in which no exit is missing before the end."""
    calls: list[tuple[Event, Event | None]] = []
    waiting: dict[tuple[int, int], int] = {}
    for event in events:
        key = (event["tid"], event.get("depth", 0))
        if "duration_ns" in event:
            place = waiting.pop(key)
            calls[place] = (calls[place][0], event)
        elif event["kind"] == "enter" or (event["kind"] == "event" and "function" in event):
            waiting[key] = len(calls)
            calls.append((event, None))
    return calls


class ScanTest(ProgramTest):
    cold = False

    def run_program(self, *args: object, status: int = 0, **options: Any) -> subprocess.CompletedProcess[bytes]:
        if self.cold:
            shutil.rmtree(self.cache, ignore_errors=True)
        return super().run_program(*args, status=status, **options)

    def traces(self) -> list[Path]:
        return SAMPLES + [self.unpack(fixture) for fixture in AWKWARD_FIXTURES]

    def modes(self, *trace: object) -> Iterator[str]:
        """Sets up each way of answering in turn, and yields its name."""
        for slices in ("4096", "11"):
            self.env["TRACENAV_SLICE_EVENTS"] = slices
            self.cold = True
            yield f"{trace}, slices of {slices}, no index"
            self.cold = False
            self.run_program("index", *trace)
            yield f"{trace}, slices of {slices}, indexed"
        del self.env["TRACENAV_SLICE_EVENTS"]

    def assert_events(self, found: list[Event], wanted: list[Event], message: str) -> None:
        """assertEqual() would take minutes to describe how two long lists differ."""
        for one, other in zip(found, wanted):
            self.assertEqual(one, other, message)
        self.assertEqual(len(found), len(wanted), message)

    def assert_selects(self, trace: Path, option: str, cases: dict[str, Callable[[Event], object]],
                       events: list[Event] | None = None) -> None:
        """Each case must select what its function does: some of the events, but not all."""
        events = events or self.objects("dump", trace)
        wanted = {value: [e["number"] for e in events if test(e)] for value, test in cases.items()}
        for value, numbers in wanted.items():
            self.assertIn(len(numbers), range(1, len(events)), f"{value} proves nothing")
        for mode in self.modes(trace):
            for value, numbers in wanted.items():
                with self.subTest(value, mode=mode):
                    found = [e["number"] for e in self.objects("dump", f"{option}={value}", trace)]
                    self.assertTrue(found == numbers, f"differs at {sorted(set(found) ^ set(numbers))[:9]}")
