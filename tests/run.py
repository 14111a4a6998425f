#!/usr/bin/env python3
"""Runs the cmocka programs (tests/unit/NAME.c) and the Python tests (tests/test_*.py), two at a time."""
from __future__ import annotations

import argparse
import fnmatch
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path

TESTS = Path(__file__).resolve().parent
MOST_SECONDS = 1200


@dataclass
class Outcome:
    passed: int = 0
    failed: int = 0
    skipped: int = 0
    output: str = ""


def count_cmocka(output: str) -> Outcome:
    started, passed, skipped = (len(re.findall(rf"^\[ +{word} +\] \w+$", output.split(" test(s) run.")[0], re.M))
                                for word in ("RUN", "OK", "SKIPPED"))
    return Outcome(passed, started - passed - skipped, skipped)


def count_unittest(output: str) -> Outcome:
    summary = re.search(r"^Ran (\d+) tests? in .*\n\n(?:OK|FAILED)(?:.*?skipped=(\d+))?", output, re.M)
    if not summary:
        return Outcome()
    # A test counts once, however many of its subtests failed.
    failed = len(set(re.findall(r"^(?:FAIL|ERROR|UNEXPECTED SUCCESS): (\w+ \([\w.]+\))", output, re.M)))
    skipped = int(summary[2] or 0)
    return Outcome(max(int(summary[1]) - failed - skipped, 0), failed, skipped)


def run(source: Path, build: Path) -> Outcome:
    """Runs one file's tests. A crash, a hang, a missing program and a file with no tests are failures too."""
    is_python = source.suffix == ".py"
    command = [sys.executable, "-B", "-m", "unittest", source.stem] if is_python else [str(build / "tests/unit" / source.stem)]
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile() as log:
        env = {**os.environ, "TRACENAV": str(build / "tracenav"), "TRACENAV_SOURCE": str(TESTS.parent),
               "PYTHONPATH": str(TESTS), "XDG_CACHE_HOME": scratch, "CMOCKA_MESSAGE_OUTPUT": "STDOUT"}
        try:
            status = subprocess.run(command, env=env, cwd=scratch, stdin=subprocess.DEVNULL, stdout=log, stderr=log,
                                    timeout=MOST_SECONDS).returncode
            trouble = f"ended by {signal.Signals(-status).name}" if status < 0 else f"exit status {status}" if status else ""
        except (OSError, subprocess.TimeoutExpired) as error:
            trouble = str(error)
        log.seek(0)
        output = log.read().decode(errors="backslashreplace")
    outcome = count_unittest(output) if is_python else count_cmocka(output)
    if trouble or not outcome.passed + outcome.skipped:
        outcome.failed = max(outcome.failed, 1)
        outcome.output = f"{output}{trouble or 'no test ran'}\n"
    return outcome


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="a file's name without its ending, or a glob")
    parser.add_argument("--build", type=Path, default=TESTS.parent / "build", help="the folder of the build to test")
    parser.add_argument("--no-unit", action="store_true", help="leave out the cmocka programs")
    args = parser.parse_args()

    sources = [*TESTS.glob("test_*.py"), *([] if args.no_unit else TESTS.glob("unit/*.c"))]
    for name in args.names:
        if not fnmatch.filter([source.stem for source in sources], name):
            parser.error(f"no test is called {name}")
    sources = [s for s in sorted(sources) if any(fnmatch.fnmatch(s.stem, name) for name in args.names or ["*"])]

    def timed(source: Path) -> tuple[Path, Outcome, float]:
        start = time.monotonic()
        return source, run(source, args.build.resolve()), time.monotonic() - start

    outcomes = []
    pool = ThreadPoolExecutor(2)
    try:
        for job in as_completed([pool.submit(timed, source) for source in sources]):
            source, outcome, seconds = job.result()
            outcomes.append(outcome)
            print(f"{outcome.output}{'FAIL' if outcome.failed else 'ok':4} {str(source.relative_to(TESTS)):32}"
                  f"{outcome.passed + outcome.failed:4} tests {seconds:6.1f} s", flush=True)
    finally:
        pool.shutdown(cancel_futures=True)
    if skipped := sum(outcome.skipped for outcome in outcomes):
        print(f"{skipped} skipped")
    failed = sum(outcome.failed for outcome in outcomes)
    print(f"{sum(outcome.passed for outcome in outcomes)} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
