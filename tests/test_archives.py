"""A trace that is compressed or in an archive, and the cache that holds its files."""
import bz2
import fcntl
import gzip
import io
import lzma
import os
import random
import resource
import shutil
import struct
import subprocess
import tarfile
import time
import zipfile

from scan_support import CALLS, FRAMES, JOBS, KERNEL
from support import EXAMPLES, ProgramTest, command_line

TEXT = EXAMPLES / "atrace-markers.txt"
JSON = EXAMPLES / "node-requests.json"


def zstd(data, *options):
    return subprocess.run(["zstd", "-c", *options], input=data, stdout=subprocess.PIPE, check=True).stdout


def special(kind, target=""):
    entry = tarfile.TarInfo()
    entry.type, entry.linkname = kind, str(target)
    return entry


def tar(*entries):
    """Each entry is a name, and then bytes, a path to pack, or a special()."""
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w") as archive:
        for name, content in entries:
            if isinstance(content, os.PathLike):
                archive.add(content, name)
            elif isinstance(content, bytes):
                entry = tarfile.TarInfo(name)
                entry.size = len(content)
                archive.addfile(entry, io.BytesIO(content))
            else:
                content.name = name
                archive.addfile(content)
    return data.getvalue()


def zipped(*entries, method=zipfile.ZIP_DEFLATED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as archive:
        for name, content in entries:
            archive.writestr(name, content)
    return data.getvalue()


def files_of(folder, prefix):
    return [(f"{prefix}{path.relative_to(folder)}", path.read_bytes()) for path in folder.rglob("*") if path.is_file()]


class ArchiveTest(ProgramTest):
    def write(self, data, name="sent"):
        (self.scratch / name).write_bytes(data)
        return self.scratch / name

    def entries(self):
        return sorted(self.cache.glob("tracenav/*.unpacked"))

    def assert_reads_as(self, sent, trace):
        self.assertTrue(self.run_program("dump", sent).stdout == self.run_program("dump", trace).stdout, trace)

    def start(self, *args):
        process = subprocess.Popen(command_line(*args), env=self.env, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                                   stderr=subprocess.PIPE)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def keep_open(self, trace):
        """Returns a dump that is stuck on its full pipe."""
        process = self.start("dump", "-f", "json", trace)
        self.assertEqual(os.read(process.stdout.fileno(), 1), b"{")
        return process


class Opening(ArchiveTest):
    def test_every_compression_of_a_file_and_of_a_tar(self):
        packers = [gzip.compress, lzma.compress, bz2.compress, zstd, lambda data: zstd(data, "--long=31"),
                   lambda data: gzip.compress(data[:999]) + gzip.compress(data[999:]) + bytes(700)]
        for pack in packers:
            self.assert_reads_as(self.write(pack(KERNEL.read_bytes())), KERNEL)
            self.assert_reads_as(self.write(pack(tar(("uftrace.data", CALLS)))), CALLS)

    def test_every_format_wherever_it_lies_in_the_archive(self):
        for trace in (CALLS, JOBS, KERNEL, FRAMES, TEXT, JSON):
            with self.subTest(trace):
                self.assert_reads_as(self.write(tar(("./bug/README", b"See this.\n"), ("bug/a/é b", trace))), trace)
                files = files_of(trace, "") if trace.is_dir() else [("one", trace.read_bytes())]
                self.assert_reads_as(self.write(zipped(*files, ("__MACOSX/._one", b"\0\5"))), trace)

    def test_names_that_are_not_ascii_in_any_locale(self):
        self.env["LC_ALL"] = "C"
        for data in (zipped(("한/é", KERNEL.read_bytes())), tar(("한/é", KERNEL))):
            self.assertEqual(self.objects("info", self.write(data))[0]["traces"][0]["member"], "한/é")

    def test_what_a_loader_reads_compressed_is_not_unpacked(self):
        for trace, pack in ((TEXT, gzip.compress), (TEXT, zstd), (JSON, gzip.compress), (JSON, zstd)):
            self.assert_reads_as(self.write(pack(trace.read_bytes())), trace)
        self.assertEqual(self.entries(), [])
        self.assert_reads_as(self.write(lzma.compress(JSON.read_bytes())), JSON)

    def test_libarchive_is_not_loaded_without_need(self):
        self.env["LD_DEBUG"] = "files"
        self.assertNotIn(b"libarchive", self.run_program("info", KERNEL).stderr)
        sent = self.write(tar(("one", KERNEL)))
        self.assertIn(b"libarchive", self.run_program("info", sent).stderr)
        self.assertNotIn(b"libarchive", self.run_program("info", sent).stderr)

    def test_one_of_several_traces_is_named_by_a_path_through_the_archive(self):
        sent = self.write(tar(("runs/calls", CALLS), ("runs/kernel", KERNEL)))
        self.assertIn(f"several traces (runs/calls, runs/kernel); name one as {sent}/runs/calls",
                      self.errors("dump", sent, status=1))
        self.assert_reads_as(sent / "runs/kernel", KERNEL)
        self.assert_reads_as(sent / "runs/calls/info", CALLS)
        self.assertEqual({event["trace"] for event in self.objects("dump", sent / "runs/calls", sent / "runs/kernel")},
                         {f"{sent}/runs/calls", f"{sent}/runs/kernel"})
        self.assertEqual(self.errors("dump", sent / "none", status=1), f"tracenav: {sent}/none: No such file or directory\n")
        self.assertIn("Not a directory", self.errors("dump", f"{sent}/../state", status=1))

    def test_archives_inside_archives(self):
        inner = gzip.compress(tar(("trace.dat.xz", lzma.compress(KERNEL.read_bytes()))))
        sent = self.write(zipped(("artifact.tgz", inner)))
        self.assert_reads_as(sent, KERNEL)
        self.assert_reads_as(sent / "artifact.tgz/trace.dat.xz", KERNEL)
        self.assertIn("limit of 3", self.errors("dump", self.write(tar(("more", sent))), status=1))

    def test_an_archive_through_a_pipe_is_unpacked_once(self):
        data = zstd(tar(("trace", CALLS)))
        for _ in range(2):
            done = subprocess.run(command_line("info", "-"), env=self.env, input=data, capture_output=True, timeout=120)
            self.assertRegex(done.stdout, rb"trace: +-\nin archive: +trace\nformat: +uftrace\n")
        self.assertEqual(len(self.entries()), 1)

    def test_a_follower_waits_for_the_end_of_an_archive_in_a_pipe(self):
        for trace in (KERNEL, CALLS):
            data = tar(("trace", trace))
            with subprocess.Popen(command_line("dump", "--follow", "-"), env=self.env, stdin=subprocess.PIPE,
                                  stdout=subprocess.PIPE, stderr=subprocess.PIPE, bufsize=0) as process:
                process.stdin.write(data[:2000])
                self.assertIn(b"waiting for more", process.stderr.readline())
                printed = process.communicate(data[2000:], timeout=120)[0]
            self.assertTrue(printed == self.run_program("dump", trace).stdout)

    def test_messages_and_info_never_name_the_cache(self):
        records = next(CALLS.glob("[0-9]*.dat"))
        sent = self.write(tar(("run", CALLS), (f"run/{records.name}", records.read_bytes()[:-5])))
        for _ in range(2):  # the second time from the index
            info = self.run_program("info", "-f", "json", sent, status=3)
            self.assertIn(f"tracenav: {sent}/run/{records.name}: ".encode(), info.stderr)
            self.assertIn(f'"path":"{sent}","member":"run"'.encode(), info.stdout)
            self.assertNotIn(b".unpacked", info.stdout + info.stderr)
        self.assertRegex(self.errors("dump", self.write(lzma.compress(b"words\n")), status=1), f"^tracenav: {sent}: this is text")
        self.assertRegex(self.errors("export", self.write(tar(("a", FRAMES))), status=1), f"^tracenav: {sent}: has no clock")
        for empty in (tar(), tar(("notes", b"words\n")), zipped()):
            self.assertRegex(self.errors("dump", self.write(gzip.compress(empty)), status=1), f"^tracenav: {sent}: .*no trace")

    def test_the_archive_is_never_written_to(self):
        sent = self.write(tar(("run", CALLS)))
        for name in (sent, sent / "run"):
            self.assertIn("would change the trace", self.errors("export", name, "-o", sent, status=1))

    def test_a_sparse_file(self):
        with open(self.write(KERNEL.read_bytes(), "holes"), "r+b") as file:
            file.truncate(3 << 20)
        subprocess.run(["tar", "-Scf", "sent", "holes"], cwd=self.scratch, check=True)
        self.run_program("info", self.scratch / "sent")
        self.assertTrue((self.entries()[0] / "files/holes").read_bytes() == (self.scratch / "holes").read_bytes())


class Confinement(ArchiveTest):
    def test_nothing_is_written_outside(self):
        (outside := self.scratch / "outside").mkdir()
        (outside / "precious").write_text("keep")
        sent = self.write(tar(
            ("../../../../outside/new", b"x"), ("a/../../state", b"x"), (f"{outside}/absolute", b"x"),
            ("door", special(tarfile.SYMTYPE, outside)), ("door/through", b"x"),
            ("soft", special(tarfile.SYMTYPE, outside / "precious")), ("soft", b"x"),
            ("hard", special(tarfile.LNKTYPE, "../../../../outside/precious")), ("hard", b"x"),
            ("fifo", special(tarfile.FIFOTYPE)), ("device", special(tarfile.CHRTYPE)),
            ("deep/" * 70 + "x", b"x"), ("n" * 300, b"x"), ("trace.dat", KERNEL), ("trace.dat/below", b"x")))
        self.assertRegex(self.errors("info", sent, status=0), f"^tracenav: {sent}: 10 entries were left out, such as '../../")
        self.assertEqual([(path.name, path.read_text()) for path in outside.iterdir()], [("precious", "keep")])
        self.assertTrue(all(not path.is_symlink() and (path.is_file() or path.is_dir()) for path in self.cache.rglob("*")))

    def test_nothing_outside_is_read_through_a_link(self):
        shutil.copy(KERNEL, self.scratch / "secret")
        for kind in (tarfile.SYMTYPE, tarfile.LNKTYPE):
            for target in (self.scratch / "secret", "../../../../secret", "a/../../../../../secret"):
                sent = self.write(tar(("trace.dat", special(kind, target))))
                for name in (sent, sent / "trace.dat"):
                    self.assertIn("1 entry was left out, 'trace.dat'", self.errors("dump", name, status=1))

    def test_links_inside_the_archive_work_in_any_order(self):
        sent = self.write(tar(("a/first", special(tarfile.SYMTYPE, "../b/second")),
                              ("b/second", special(tarfile.SYMTYPE, "real")), ("b/real", KERNEL),
                              ("hard", special(tarfile.LNKTYPE, "b/real"))))
        for name in ("a/first", "hard"):
            self.assert_reads_as(sent / name, KERNEL)

    def test_the_limit_on_size(self):
        self.env["TRACENAV_UNPACK_MIB"] = "1"
        huge = tarfile.TarInfo("huge")
        huge.size = 1 << 32
        for data in (lzma.compress(b"P" * (2 << 20)), huge.tobuf(), tar(("../left-out", bytes(2 << 20))),
                     zipped(*[(str(i), bytes(300_000)) for i in range(4)])):
            self.assertIn("more than the limit of 1 MiB", self.errors("dump", self.write(data), status=1))
            self.assertEqual(self.entries(), [])

    def test_the_limit_on_entries(self):
        folder = special(tarfile.DIRTYPE)
        folder.name = "."
        sent = self.write(zstd(folder.tobuf() * 1024) * 1025)
        self.assertIn("more than the limit of 1048576 files", self.errors("dump", sent, status=1))

    def test_a_full_disk_and_no_cache(self):
        sent = self.write(tar(("one", KERNEL)))
        full = self.run_program("dump", sent, status=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (999, 999)))
        self.assertIn(f"{sent}: there is no room for it in {self.cache}/tracenav", full.stderr.decode())
        self.assertEqual(self.entries(), [])
        self.env["XDG_CACHE_HOME"] = str(sent)
        self.assertIn("set XDG_CACHE_HOME to another folder", self.errors("dump", sent, status=1))
        del self.env["XDG_CACHE_HOME"], self.env["HOME"]
        self.assertIn("set XDG_CACHE_HOME or HOME", self.errors("dump", sent, status=1))


class Damage(ArchiveTest):
    def long_text(self):
        pick = random.Random(1)
        return "".join(f"  task-1 [000] .... {second}.000000: note: value={pick.getrandbits(64)}\n"
                       for second in range(1, 20_000)).encode()

    def test_a_cut_archive_shows_what_can_be_read(self):
        text = self.long_text()
        for data in (tar(("t", text)), gzip.compress(tar(("t", text))), zstd(tar(("t", text))), lzma.compress(text, preset=0),
                     zipped(("t", text))):
            sent = self.write(data[:len(data) * 3 // 4])
            for _ in range(2):  # the second time from the cache
                done = self.run_program("dump", sent, status=3)
                self.assertRegex(done.stderr.decode(), f"tracenav: {sent}(/t)?: the archive is cut short")
                self.assertTrue(text.startswith(done.stdout[:len(text) // 2]) and len(done.stdout) > len(text) // 2)

    def test_a_cut_before_the_trace_is_given_as_the_cause(self):
        for data in (gzip.compress(KERNEL.read_bytes())[:20], lzma.compress(KERNEL.read_bytes())[:200],
                     tar(("t", KERNEL))[:520], zipped(("t", KERNEL.read_bytes()))[:20]):
            self.assertRegex(self.errors("dump", self.write(data), status=1), "^tracenav: [^:]*sent[/t]*: the archive is cut short")

    def test_a_wrong_byte_is_noticed(self):
        text = self.long_text()
        for data in (gzip.compress(tar(("t", text)), compresslevel=0), zipped(("t", text), method=zipfile.ZIP_STORED)):
            sent = self.write(data.replace(b"777.000000: note", b"777.000000: nose", 1))
            self.assertRegex(self.errors("dump", sent, status=3), "is damaged.* may be wrong")

    def test_a_tar_is_read_on_past_a_damaged_header(self):
        sent = self.write(tar(("first", b"x"), ("lost", b"x" * 600), ("trace", KERNEL)).replace(b"lost", b"lust", 1))
        done = self.run_program("dump", sent, status=3)
        self.assertIn(b"the archive is damaged", done.stderr)
        self.assertTrue(done.stdout == self.run_program("dump", KERNEL).stdout)

    def test_an_encrypted_zip(self):
        data = bytearray(zipped(("t", KERNEL.read_bytes())))
        data[6] |= 1
        data[data.rindex(b"PK\1\2") + 8] |= 1
        self.assertIn("/t: it is encrypted", self.errors("dump", self.write(data), status=1))

    def test_random_damage_never_crashes(self):
        pick = random.Random(2)
        for sound in (tar(("run", CALLS)), zipped(*files_of(JOBS, "a/")), zstd(tar(("t", KERNEL)))):
            for _ in range(6):
                data = bytearray(sound)
                for _ in range(4):
                    data[pick.choice([pick.randrange(600), -pick.randrange(200), pick.randrange(len(data))])] ^= 0x55
                process = self.start("info", self.write(data))
                self.assertNotRegex(process.communicate(timeout=120)[1], rb"Sanitizer|runtime error:|\.unpacked")
                self.assertIn(process.returncode, (0, 1, 3))


class Caching(ArchiveTest):
    def test_it_is_unpacked_and_indexed_once_until_it_changes(self):
        sent = self.write(tar(("one", KERNEL)))
        self.run_program("index", sent, umask=0)
        before = {path: path.stat().st_ino for path in self.cache.rglob("*")}
        copy = self.entries()[0] / "files/one"
        changed = copy.stat().st_ctime_ns
        (self.scratch / "link").symlink_to(sent)
        self.run_program("report", self.scratch / "link")
        self.assertEqual(({path: path.stat().st_ino for path in self.cache.rglob("*")}, copy.stat().st_ctime_ns), (before, changed))
        self.assertEqual([path for path in before if path.stat().st_mode & 0o077], [])
        self.assert_reads_as(self.write(tar(("one", FRAMES))), FRAMES)

    def test_a_copy_that_is_unfinished_or_spoilt_is_made_again(self):
        sent = self.write(tar(("run", CALLS)))
        self.run_program("index", sent)
        entry, = self.entries()
        for spoil in (lambda: os.truncate(entry / "state", 0), (entry / "files/run/task.txt").unlink,
                      lambda: os.truncate(entry / "files/run/info", 9), lambda: (entry / "state").write_bytes(b"\xff" * 999),
                      lambda: shutil.rmtree(entry / "files")):
            spoil()
            self.assert_reads_as(sent, CALLS)

    def slow_archive(self):
        return self.write(gzip.compress(tar(*[(f".padding/{number}", b"x") for number in range(1500)], ("run", CALLS))))

    def test_killed_while_unpacking(self):
        sent = self.slow_archive()
        process = self.start("dump", "-f", "json", sent)
        while not list(self.cache.glob("tracenav/*/files/.padding")):
            self.assertIsNone(process.poll())
        process.kill()
        process.wait()
        self.assert_reads_as(sent, CALLS)

    def test_several_at_once_while_the_cache_is_being_emptied(self):
        sent, wanted = self.slow_archive(), self.run_program("dump", CALLS).stdout
        processes = [self.start(*args) for args in [("dump", sent), ("index", "--clean")] * 3]
        for process in processes[::2]:
            self.assertTrue(process.communicate(timeout=120) == (wanted, b""))
        self.assertEqual([process.wait() for process in processes], [0] * 6)

    def test_it_waits_for_the_one_that_is_unpacking(self):
        sent = self.write(tar(("one", KERNEL)))
        wanted = self.run_program("dump", "-c", sent).stdout
        with open(self.entries()[0] / "state", "r+b") as state:
            fcntl.lockf(state, fcntl.LOCK_EX, 1, 1)
            process = self.start("dump", "-c", sent)
            # Its own lock, on the first byte, comes just before the wait.
            while struct.unpack_from("h", fcntl.fcntl(state, fcntl.F_GETLK, struct.pack("hhqqq", fcntl.F_WRLCK, 0, 0, 1, 0)))[0] == fcntl.F_UNLCK:
                self.assertIsNone(process.poll())
                time.sleep(0.01)
        self.assertEqual(process.communicate(timeout=120), (wanted, b""))

    def test_the_least_recently_used_go_first_but_never_one_in_use(self):
        def add(name, days_ago):
            before = self.entries()
            self.run_program("index", self.write(tar(("run", CALLS), (".padding", bytes(size))), name))
            entry, = set(self.entries()) - set(before)
            os.utime(entry / "state", (0, time.time() - days_ago * 86400))
            return entry

        size = (1 << 20) - sum(path.stat().st_size for path in CALLS.iterdir())
        held, reused, old, recent = add("held", 9), add("reused", 8), add("old", 7), add("recent", 6)
        self.keep_open(self.scratch / "held")
        os.utime(held / "state", (0, 0))
        self.run_program("info", self.scratch / "reused")
        self.env["TRACENAV_CACHE_MIB"] = "5"
        new = add("new", 0)
        self.assertEqual(set(self.entries()), {held, reused, recent, new}, old)

    def test_clean_takes_only_its_own_files_that_are_not_in_use(self):
        self.assertIn("removed 0 entries", self.output("index", "--clean"))
        in_use = self.write(tar(("run", CALLS)), "in-use")
        self.run_program("index", in_use)
        folder = self.cache / "tracenav"
        held = set(folder.iterdir())
        reader = self.keep_open(in_use)
        self.run_program("index", self.write(tar(("one", KERNEL))))
        (precious := self.scratch / "precious/files").mkdir(parents=True)
        (precious / "file").touch()
        (folder / "0123456789abcdef.unpacked").symlink_to(precious.parent)
        (folder / "mine.unpacked").mkdir()
        for name in ("notes.txt", "my.index"):
            (folder / name).touch()
        foreign = {folder / name for name in ("0123456789abcdef.unpacked", "mine.unpacked", "notes.txt", "my.index")}
        (folder / "fedcba9876543210.unpacked/files").mkdir(parents=True)  # as a killed process leaves it
        (folder / "fedcba9876543210.unpacked/files/link").symlink_to(precious)
        (folder / "state-fedcba9876543210.index").touch()
        self.assertRegex(self.output("index", "--clean"), "removed 4 entries of .*; kept 2 of .* that are in use\n")
        self.assertEqual(set(folder.iterdir()), held | foreign)
        self.assertEqual(reader.communicate(timeout=120)[1], b"")
        self.assertRegex(self.output("index", "--clean"), "removed 2 entries of [^;]*\n")
        self.assertEqual((set(folder.iterdir()), (precious / "file").exists()), (foreign, True))
        self.assertIn("neither a trace", self.errors("index", "--clean", KERNEL, status=2))
