"""Replays the fuzzers' seeds, and every input that once failed, through their harnesses."""
import subprocess
import sys

from support import PROGRAM, ROOT, ProgramTest

FUZZ = ROOT / "tests" / "fuzz"


class Replay(ProgramTest):
    def test_seeds_and_regressions(self):
        folder = self.scratch / "fuzz"
        subprocess.run([sys.executable, FUZZ / "seeds.py", folder], check=True)
        harnesses = sorted(path.name for path in (folder / "seeds").iterdir())
        self.assertLessEqual({path.name for path in FUZZ.glob("regressions/*")}, set(harnesses))
        for harness in harnesses:
            with self.subTest(harness):
                inputs = sorted([*folder.glob(f"seeds/{harness}/*"), *FUZZ.glob(f"regressions/{harness}/*")])
                done = subprocess.run([PROGRAM.parent / "tests/fuzz/replay", harness, *inputs], capture_output=True,
                                      env={**self.env, "TRACENAV_FUZZ_FOLDER": str(folder)}, timeout=120)
                started = done.stdout.splitlines()
                self.assertEqual(done.returncode, 0, f"{started[-1:]}\n{done.stderr.decode(errors='replace')}")
                self.assertEqual(len(started), len(inputs))
                self.assertTrue(inputs)
