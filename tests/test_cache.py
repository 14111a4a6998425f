"""Whatever happens to the cache or the trace, the index never gives a wrong answer."""
import json
import os
import random
import resource
import shutil
import signal
import stat
import struct
import subprocess
import time
from pathlib import Path

from scan_support import CALLS, FRAMES, JOBS, KERNEL, SAMPLES
from support import ProgramTest, command_line
from uftrace_builder import Recording

QUESTIONS = [["dump", "-f", "json", "--from", "40%", "--where", "depth >= 0"], ["report"], ["stacks", "--at", "70%"]]


class CacheTest(ProgramTest):
    def setUp(self):
        super().setUp()
        # Many slices make an index of many records, and a build that takes a while.
        self.env["TRACENAV_SLICE_EVENTS"] = "9"

    def answers(self, trace, **options):
        return [self.run_program(*question, trace, **options).stdout for question in QUESTIONS]

    def assert_answers(self, trace, wanted, message="", **options):
        self.assertTrue(self.answers(trace, **options) == wanted, f"the answers changed: {message}")

    def files(self):
        return sorted(path for path in self.cache.rglob("*") if path.is_file())

    def index(self, trace):
        """Builds the index if need be, and returns its file."""
        return Path(self.objects("info", trace)[0]["index"]["path"])

    def start(self, *args):
        process = subprocess.Popen(command_line(*args), env=self.env, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                                   stderr=subprocess.PIPE)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def long_trace(self, function="work", name="long"):
        recording = Recording("main", "work", "rest")
        recording.enter("main")
        for _ in range(10000):
            recording.call(function)
        return recording.write(self.scratch / name)


class Keeping(CacheTest):
    def test_it_is_private_and_the_trace_is_only_read(self):
        trace = shutil.copytree(CALLS, self.scratch / "trace")
        before = [(path, path.stat().st_ctime_ns) for path in [trace, *trace.iterdir()]]
        self.run_program("index", trace, umask=0)
        file, = self.files()
        self.assertEqual((file.parent, stat.S_IMODE(file.stat().st_mode)), (self.cache / "tracenav", 0o600))
        self.assertEqual(stat.S_IMODE(file.parent.stat().st_mode), 0o700)
        self.assertEqual([(path, path.stat().st_ctime_ns) for path in [trace, *trace.iterdir()]], before)

    def test_it_is_reused_by_any_spelling_of_the_path_until_rebuilt(self):
        file = self.index(CALLS)
        os.link(file, self.scratch / "first")  # so that no later file gets its inode
        (self.scratch / "link").symlink_to(CALLS)
        for spelling in (CALLS, f"{CALLS}/", CALLS / "info", self.scratch / "link"):
            self.assertTrue(self.index(spelling).samefile(self.scratch / "first"), spelling)
        self.run_program("index", "--rebuild", CALLS)
        self.assertEqual(self.files(), [file])
        self.assertFalse(file.samefile(self.scratch / "first"))

    def test_it_goes_under_home_by_default(self):
        self.env.update(HOME=str(self.scratch), XDG_CACHE_HOME="relative/paths/do/not/count")
        self.assertEqual(self.index(KERNEL).parent, self.scratch / ".cache" / "tracenav")

    def test_the_least_recently_used_are_pruned(self):
        used = self.index(KERNEL)
        folder = used.parent
        new, older, oldest = (f"{number:016x}.index" for number in range(3))
        for age, name in enumerate([new, older, oldest, "notes.txt", ".tracenav-x"], 2):
            (folder / name).write_bytes(bytes(600_000))
            os.utime(folder / name, (0, time.time() - age * 86400))
        (folder / ".tracenav-y").touch()  # another instance's, under way
        os.utime(used, (0, 0))
        self.run_program("report", KERNEL)
        self.env["TRACENAV_CACHE_MIB"] = "1"
        built = self.index(CALLS)
        self.assertEqual({path.name for path in self.files()}, {used.name, built.name, new, "notes.txt", ".tracenav-y"})
        self.env["TRACENAV_CACHE_MIB"] = "0"
        newest = self.index(JOBS)
        self.assertEqual(list(folder.glob("*.index")), [newest])


class NowhereToKeepIt(CacheTest):
    def check(self, spoil, message, **options):
        wanted = {trace: self.answers(trace) for trace in SAMPLES}
        shutil.rmtree(self.cache)
        spoil()
        for trace in SAMPLES:
            self.assert_answers(trace, wanted[trace], trace, **options)
        self.assertIn(message, self.run_program("index", KERNEL, status=1, **options).stderr.decode())

    def test_no_home(self):
        self.check(lambda: [self.env.pop(name, None) for name in ("HOME", "XDG_CACHE_HOME")], "set XDG_CACHE_HOME or HOME")
        self.assertFalse(self.cache.exists())

    def test_a_file_in_place_of_the_folder_and_no_temporary_one(self):
        self.env["TMPDIR"] = str(self.cache)
        self.check(self.cache.touch, "could not be kept")

    def test_a_read_only_folder(self):
        self.give_up_root()
        self.check(lambda: (self.cache / "tracenav").mkdir(0o500, parents=True), "could not be kept")
        self.assertEqual(self.files(), [])

    def test_a_full_cache(self):
        for size in (30, 5000):  # less than the header, and part of the records
            with self.subTest(size):
                self.check(lambda: None, "could not be kept",
                           preexec_fn=lambda size=size: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)))
                self.assertEqual(self.files(), [])

    def test_a_disk_that_fills_up_is_left_empty(self):
        disk = self.scratch / "disk"
        disk.mkdir()
        size = self.index(CALLS).stat().st_size * 9 // 10
        own_disk = ["unshare", "--map-root-user", "--mount", "sh", "-c",
                    f'mount -t tmpfs -o size={size} none "$0" && "$@"; status=$?; find "$0" -type f; exit $status', disk]
        if subprocess.run([*own_disk, "true"], capture_output=True).returncode:
            self.skipTest("no file system can be mounted here")
        self.prefix, self.env["XDG_CACHE_HOME"] = own_disk, str(disk)
        done = self.run_program("index", CALLS, status=1)
        self.assertIn(b"could not be kept", done.stderr)
        self.assertEqual(done.stdout, b"")


class Damage(CacheTest):
    def test_a_wrong_byte_anywhere(self):
        pick = random.Random(1)
        for trace in SAMPLES:
            wanted, file = self.answers(trace), self.index(trace)
            sound = file.read_bytes()
            places = [*range(0, 48, 8), len(sound) - 1, *pick.sample(range(len(sound)), 10)]
            for at in places:
                for question, answer in zip(QUESTIONS, wanted):
                    file.write_bytes(sound[:at] + bytes([sound[at] ^ 1 << pick.randrange(8)]) + sound[at + 1:])
                    self.assertTrue(self.run_program(*question, trace).stdout == answer, f"{trace}, byte {at}, {question}")

    def test_wholesale_damage_is_mended(self):
        for trace in (CALLS, FRAMES):
            wanted, file = self.answers(trace), self.index(trace)
            sound, other = file.read_bytes(), self.index(KERNEL).read_bytes()
            half = len(sound) // 2
            for name, data in {
                "empty": b"", "cut": sound[:half], "another trace's": other,
                "zeroed": sound[:48] + bytes(half - 48) + sound[half:],
                "noise": sound[:48] + random.Random(2).randbytes(len(sound) - 48),
                "a huge root": sound[:32] + struct.pack("<Q", 1 << 62) + sound[40:],
            }.items():
                file.write_bytes(data)
                self.assert_answers(trace, wanted, name)
                self.assertNotEqual(self.index(trace).read_bytes(), data, name)

    def test_another_versions_index_is_replaced(self):
        wanted, file = self.answers(CALLS), self.index(CALLS)
        sound = file.read_bytes()
        # Every version number goes into the identity, as the size of the slices does.
        self.env["TRACENAV_SLICE_EVENTS"] = "10"
        self.assert_answers(CALLS, wanted)
        self.assertEqual(self.files(), [file])
        self.assertNotEqual(file.read_bytes()[8:16], sound[8:16])

    def test_something_else_in_its_place(self):
        wanted, file = self.answers(KERNEL), self.index(KERNEL)
        precious = self.scratch / "precious"
        precious.write_text("keep")
        for put in (os.mkfifo, lambda path: path.symlink_to(precious), os.mkdir):
            file.unlink()
            put(file)
            self.assert_answers(KERNEL, wanted)
        self.assertEqual(precious.read_text(), "keep")


class Races(CacheTest):
    def test_killed_at_any_moment_of_a_build(self):
        trace = self.long_trace()
        wanted = self.answers(trace)
        start = time.monotonic()
        self.run_program("index", "--rebuild", trace)
        length, killed = time.monotonic() - start, 0
        for step in range(12):
            if step % 2:
                shutil.rmtree(self.cache)
            process = self.start("index", "--rebuild", trace)
            time.sleep(length * step / 11)
            process.kill()
            killed += process.wait() == -signal.SIGKILL
            self.assert_answers(trace, wanted, f"killed at step {step}")
        self.assertTrue(killed)

    def test_several_instances_at_once(self):
        trace = self.long_trace()
        wanted = self.answers(trace)
        for _ in range(3):
            shutil.rmtree(self.cache)
            builders = [self.start("index", "--rebuild", trace) for _ in range(2)]
            for process, answer in zip([self.start(*question, trace) for question in QUESTIONS], wanted):
                self.assertTrue(process.communicate() == (answer, b""))
            self.assertEqual([process.wait() for process in builders], [0, 0])
            self.assertEqual(len(self.files()), 1)
            self.assert_answers(trace, wanted)

    def test_rewritten_in_place_with_the_same_size_and_time(self):
        versions = [self.long_trace("work", "a"), self.long_trace("rest", "b")]
        wanted = [self.answers(version) for version in versions]
        trace = shutil.copytree(versions[0], self.scratch / "trace")
        for turn in range(6):
            with open(trace / "100.dat", "r+b") as file:
                file.write((versions[turn % 2] / "100.dat").read_bytes())
            os.utime(trace / "100.dat", (1, 1))
            self.assert_answers(trace, wanted[turn % 2], f"turn {turn}")

    def test_a_renamed_function_and_a_new_file_count_as_changes(self):
        trace = self.long_trace()
        symbols = (trace / "demo.sym").read_text()
        self.assertIn("work", self.output("report", trace))
        (trace / "demo.sym").unlink()
        self.assertNotIn(b"work", subprocess.run(command_line("report", trace), env=self.env, capture_output=True).stdout)
        (trace / "demo.sym").write_text(symbols.replace("work", "play"))
        self.assertIn("play", self.output("report", trace))

    def change_while_open(self, trace, change, indexed):
        """Lets a dump fill its pipe, changes the trace, and returns the status and the lines before and after."""
        whole = self.run_program("dump", "-f", "json", trace).stdout.splitlines()
        shutil.rmtree(self.cache, ignore_errors=True)
        if indexed:
            self.run_program("index", trace)
        process = self.start("dump", "-f", "json", trace)
        first = os.read(process.stdout.fileno(), 1)
        change()
        rest, errors = process.communicate(timeout=120)
        self.assertNotRegex(errors, b"Sanitizer|runtime error:")
        self.assertEqual(bool(errors), process.returncode != 0, errors)
        return process.returncode, whole, (first + rest).splitlines()

    def test_a_trace_that_shrinks_while_open(self):
        for indexed in (False, True):
            trace = self.long_trace(name=f"long-{indexed}")
            status, whole, lines = self.change_while_open(trace, lambda: os.truncate(trace / "100.dat", 200_000), indexed)
            self.assertEqual(status, 3)
            self.assertTrue(lines[:12000] == whole[:12000])
            self.assertEqual([line for line in set(lines) - set(whole) if b'"kind":"lost"' not in line], [])
            self.assertEqual(self.output("dump", "-c", trace), "12500\n")

    def test_one_of_many_threads_shrinks_while_open(self):
        recording = Recording("work")
        # The thread that shrinks starts late, so that no part of its file is read before the pipe is full.
        for number in range(40_000):
            recording.call("work", tid=100 + number % (20 if number < 20_000 else 40))
        trace = recording.write(self.scratch / "many")
        status, *dumps = self.change_while_open(trace, lambda: os.truncate(trace / "120.dat", 0), indexed=True)
        before, after = ([(e["tid"], e["time"]) for e in map(json.loads, lines) if e["kind"] != "lost"] for lines in dumps)
        self.assertEqual((status, len(dumps[1])), (3, len(dumps[0])))
        self.assertLess(len(after), len(before))
        self.assertTrue([e for e in after if e[0] != 120] == [e for e in before if e[0] != 120])

    def test_a_trace_that_vanishes_or_grows_while_open_is_a_snapshot(self):
        def grow(trace):
            with open(trace / "100.dat", "ab") as file:
                file.write(bytes(160))

        for indexed in (False, True):
            for change in (shutil.rmtree, grow):
                trace = self.long_trace(name=f"{change.__name__}-{indexed}")
                status, whole, lines = self.change_while_open(trace, lambda: change(trace), indexed)
                self.assertEqual(status, 0)
                self.assertTrue(lines == whole)

    def test_a_trace_that_is_rewritten_while_open(self):
        trace, other = self.long_trace("work", "a"), self.long_trace("rest", "b")
        status, _, _ = self.change_while_open(trace, lambda: shutil.copyfile(other / "100.dat", trace / "100.dat"), True)
        self.assertEqual(status, 3)

    def test_an_index_that_is_cut_or_removed_while_open(self):
        trace = self.long_trace()
        for change in (lambda: os.truncate(self.files()[0], 100), lambda: shutil.rmtree(self.cache)):
            status, whole, lines = self.change_while_open(trace, change, True)
            self.assertEqual(status, 0)
            self.assertTrue(lines == whole)
