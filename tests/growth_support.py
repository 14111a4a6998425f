"""Writes a finished trace again bit by bit, as its recorder might have, and follows it."""
from __future__ import annotations

import json
import random
import re
import shutil
import subprocess
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import apitrace_builder
from ftrace_builder import GRAPH, line, mark, switch
from support import ProgramTest, command_line
from terminal import PATIENCE_SECONDS
from uftrace_builder import Recording

# Between them they read every part of an index: the nodes, the report, and the times of calls' children.
QUESTIONS = [["dump", "-f", "json"], ["dump"], ["report", "-f", "json"], ["stacks", "--at", "60%"],
             ["report", "--where", "self >= 0", "--by", "name", "--of", "self"]]


def holds_events(path: Path) -> bool:
    return path.suffix == ".dat" or path.read_bytes()[:4] in (b"\xc1\x1f\xfc\xc1", b"\xc1\xfc\x1f\xc1")


class Replay:
    """The files that hold events start empty, or not there at all, and the others are whole."""

    def __init__(self, whole: Path, into: Path) -> None:
        self.path = into
        self.contents = {into: whole.read_bytes()} if whole.is_file() else {}
        if whole.is_dir():
            shutil.copytree(whole, into)
            self.contents = {path: path.read_bytes() for path in sorted(into.rglob("*"))
                             if path.is_file() and holds_events(path)}
        for path in self.contents:
            path.unlink(missing_ok=True)

    def grow_file(self, path: Path, size: int) -> None:
        with open(path, "ab") as file:
            file.write(self.contents[path][file.tell():size])

    def grow(self, share: float) -> None:
        for path, data in self.contents.items():
            self.grow_file(path, int(len(data) * share))

    def steps(self, count: int, seed: int = 1) -> Iterator[None]:
        """Cuts each file at any byte, and each at about the same share. The last step leaves them whole."""
        pick = random.Random(seed)
        for step in range(1, count + 1):
            for path, data in self.contents.items():
                self.grow_file(path, len(data) if step == count else int(len(data) * (step + pick.random() / 2) / count))
            yield


def threads(calls: int = 300) -> Recording:
    """Three threads that take turns, with calls that stay open throughout, waits, and arguments."""
    recording = Recording("main", "work", "rest", "say")
    recording.info["argspec"] = "say@arg1/s"
    recording.features |= 1 << 3
    for tid in (100, 101, 102):
        recording.enter("main", tid=tid)
    for number in range(calls):
        tid = 100 + number % 3
        recording.enter("work", tid=tid)
        recording.call("say", recording.string(b"x" * (number % 23)), tid=tid)
        recording.perf(14, 0x2000, tid=tid)
        recording.perf(14, tid=tid)
        recording.call("rest", tid=tid)
        recording.leave("work", tid=tid)
    recording.leave("main", tid=101)
    return recording


def kernel_text(rounds: int = 150) -> str:
    return "".join("".join([
        mark(200 * at, f"B|7|frame{at % 5}"), switch(200 * at + 20, "sh-7", "S", f"io-{8 + at % 4}"),
        line(200 * at + 80, "sched_waking: comm=sh pid=7 prio=120 target_cpu=000", f"io-{8 + at % 4}"),
        switch(200 * at + 100, f"io-{8 + at % 4}", "D", "sh-7"), mark(200 * at + 115, "two\n  lines"),
        mark(200 * at + 120, "E")]) for at in range(rounds))


def graph_text(rounds: int = 100) -> str:
    header, body = GRAPH.split("#\n")
    return header + "#\n" + body * rounds


def overlapping_calls(count: int = 400) -> bytes:
    """Two threads whose calls are open at once, and new functions all along."""
    builder = apitrace_builder.Builder()
    for number in range(count):
        calls = [builder.enter("glFinish", thread=1 + at) for at in range(6 if number % 10 == 0 else 1)]
        builder.call(f"glUniform{number // 40}i", location=number)
        for call in calls:
            builder.leave(call)
        if number % 20 == 19:
            builder.call("glXSwapBuffers")
    return apitrace_builder.snappy(builder.data, 500)


class GrowthTest(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        # Small slices bring checkpoints close enough together for a small trace to have many.
        self.env["TRACENAV_SLICE_EVENTS"] = "7"
        # An index with problems is made anew for another language, and `info --format json` has its own.
        self.env["LC_ALL"] = "C"

    def written(self, name: str, data: str | bytes) -> Path:
        (self.scratch / name).write_bytes(data.encode() if isinstance(data, str) else data)
        return self.scratch / name

    def index_file(self) -> Path:
        file, = self.cache.rglob("*.index")
        return file

    def answer(self, cache: Path, *args: object) -> tuple[int, bytes, list[bytes]]:
        done = subprocess.run(command_line(*args), env={**self.env, "XDG_CACHE_HOME": str(cache)},
                              stdin=subprocess.DEVNULL, capture_output=True, timeout=120)
        self.assertNotRegex(done.stderr, b"Sanitizer|runtime error:")
        self.assertIn(done.returncode, (0, 1, 2, 3), done.stderr)
        return done.returncode, done.stdout, sorted(done.stderr.splitlines())

    def assert_as_fresh(self, *traces: Path) -> float:
        """Brings the index up to date and compares it with a new one. Returns the share of events that it reused."""
        fresh = self.scratch / "fresh"
        shutil.rmtree(fresh, ignore_errors=True)
        answers = [self.answer(cache, "info", "-f", "json", *traces) for cache in (self.cache, fresh)]
        self.assertEqual(answers[0][::2], answers[1][::2])
        if answers[0][0] == 1:
            return 0
        infos = [json.loads(answer[1]) for answer in answers]
        reused: int = infos[0]["index"]["reused_events"]
        for info in infos:
            info.update(index=None, problems=sorted(info["problems"]))
        self.assertEqual(*infos)
        for question in QUESTIONS:
            self.assertTrue(self.answer(self.cache, *question, *traces) == self.answer(fresh, *question, *traces), question)
        return reused / max(int(infos[0]["events"]), 1)


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise AssertionError("waited in vain")
        time.sleep(0.05)


class Follower:
    """A running `dump --follow`. Its output goes to files that are hidden, so that it never has to wait."""

    def __init__(self, args: Sequence[object], env: dict[str, str], folder: Path, stdin: int) -> None:
        self.output_file, self.error_file = folder / ".output", folder / ".errors"
        with open(self.output_file, "wb") as output, open(self.error_file, "wb") as errors:
            self.process = subprocess.Popen(command_line("dump", "--follow", *args), env=env, stdin=stdin, stdout=output,
                                            stderr=errors)

    def lines(self, keepends: bool = False) -> list[str]:
        text = self.output_file.read_text(errors="surrogateescape")
        return text[:text.rfind("\n") + 1].splitlines(keepends)

    def events(self) -> list[dict[str, Any]]:
        return [json.loads(text) for text in self.lines()]

    def errors(self) -> str:
        return self.error_file.read_text()

    def wait_for_lines(self, count: int) -> int:
        wait_until(lambda: len(self.lines()) >= count or self.process.poll() is not None)
        assert len(self.lines()) >= count, self.errors()
        return len(self.lines())

    def wait(self) -> int:
        return self.process.wait(120)

    def stop(self) -> None:
        self.process.terminate()
        self.wait()
        assert not re.search("Sanitizer|runtime error:", self.errors()), self.errors()


class FollowTest(GrowthTest):
    def follow(self, *args: object, stdin: int = subprocess.DEVNULL) -> Follower:
        follower = Follower(args, self.env, self.scratch, stdin)
        self.addCleanup(follower.stop)
        return follower

    @staticmethod
    def essence(event: dict[str, Any], keys: Sequence[str] = ("time", "tid", "kind", "name", "fields")) -> str:
        """What does not depend on other events, which may come later."""
        return json.dumps([event.get(key) for key in keys])

    def assert_same_events(self, found: list[dict[str, Any]], wanted: list[dict[str, Any]], *keys: Sequence[str]) -> None:
        counts = [Counter(self.essence(event, *keys) for event in events) for events in (found, wanted)]
        self.assertEqual((list(counts[0] - counts[1])[:5], list(counts[1] - counts[0])[:5]), ([], []))
