"""Files that are not traces, odd paths, and bytes that would act on a terminal."""
import os
import pty
import re
import shutil
import subprocess

from scan_support import CALLS, JOBS, KERNEL, SAMPLES
from support import PROGRAM, ProgramTest, command_line
from uftrace_builder import Recording

# C0 controls other than tab and newline, DEL, C1 controls and bidirectional overrides.
HARMFUL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
HOSTILE = "\x1b]0;x\x07\x1b[2J\x08\x7f\x9b\u202e\u2066"


class WrongFiles(ProgramTest):
    def assert_refused(self, path, *phrases):
        for command in ("dump", "info"):
            done = self.run_program(command, path, status=1)
            self.assertEqual(done.stdout, b"")
            self.assertRegex(done.stderr.decode(), rf"^tracenav: {re.escape(str(path))}\S*: .*\n\Z")
            for phrase in phrases:
                self.assertIn(phrase, done.stderr.decode().replace(str(path), ""))

    def test_each_kind_of_file_is_named_with_the_next_step(self):
        report = self.run_program("dump", JOBS).stdout
        for number, (data, *phrases) in enumerate([
            (b"PERFILE2" + bytes(200), "recorded events", "record it again"),
            (report, "text", "binary recording"),
            (b"\xef\xbb\xbf" + report.replace(b"\n", b"\r\n"), "text"),
            (report.decode().encode("utf-16"), "text"),
            (self.run_program("dump", CALLS).stdout, "text"),
            (b"attach failed\n", "text"),
            (b'Wrote:\n{"traceEvents":[{"ph":"B","name":"main"}]}', "Chrome JSON", "remove what comes before"),
            (b'{"result":{"traceEvents":[{"ph":"X","ts":1}]}}', "Chrome JSON", "or around"),
            ('[{"ph":"X","ts":1}]'.encode("utf-16"), "UTF-16", "iconv"),
            (b'[{"name": "a"}, {"name": "b"}]', "text"),
            (b"\x0a\x06\x40\x01\x50\x01\x68\x01" * 50, "Perfetto trace", "traceconv json"),
            (b"", "empty"),
            (PROGRAM.read_bytes()[:9999], "ELF"),
            ((JOBS / "c_0").read_bytes(), "CTF", "metadata"),
            (bytes(4096), "not a trace in a known format"),
        ]):
            with self.subTest(phrases):
                path = self.scratch / str(number) / "trace.dat"
                path.parent.mkdir()
                path.write_bytes(data)
                self.assert_refused(path, *phrases)

    def test_folders(self):
        folder = self.scratch / "folder"
        folder.mkdir()
        self.assert_refused(folder, "holds no trace")
        shutil.copy(KERNEL, folder / "one.dat")
        self.assert_refused(folder, "holds one", "one.dat")
        shutil.copytree(CALLS, folder / "two.data")
        self.assert_refused(folder, "several traces", "one.dat, two.data")
        shutil.copytree(JOBS, folder / "three")
        self.assert_refused(folder, "several traces", "one.dat, three, two.data")

    def test_a_ctf_folder_without_its_metadata(self):
        self.assert_refused(shutil.copytree(JOBS, self.scratch / "streams", ignore=lambda *_: ["metadata"]), "CTF", "metadata")

    def test_devices_and_missing_files(self):
        self.assert_refused("/dev/zero", "device")
        self.assert_refused(self.scratch / "absent", "No such file")
        (self.scratch / "loop").symlink_to("loop")
        self.assert_refused(self.scratch / "loop", "symbolic links")

    def test_no_permission(self):
        file, folder = shutil.copy(KERNEL, self.scratch / "file"), shutil.copytree(CALLS, self.scratch / "folder")
        shut = shutil.copytree(JOBS, self.scratch / "shut")
        for path in (file, *folder.iterdir(), shut):
            path.chmod(0)
        self.addCleanup(shut.chmod, 0o700)
        self.give_up_root()
        for path in (file, folder, shut, shut / "metadata"):
            with self.subTest(path):
                self.assertRegex(self.errors("dump", path, status=1), "(?i)permission")

    def test_one_wrong_trace_among_several(self):
        self.assertIn("absent", self.errors("dump", KERNEL, self.scratch / "absent", status=1))
        self.assertIn("at most 32 traces", self.errors("dump", *[KERNEL] * 33, status=1))


class OddBytes(ProgramTest):
    def test_odd_paths_simply_work(self):
        folder = self.scratch / os.fsdecode(b"a b\n%s%n*'\xff\xc3")
        folder.mkdir()
        self.env["XDG_CACHE_HOME"] = str(folder / "cache")
        for trace in SAMPLES:
            copy = folder / os.fsdecode(b"\xe9 $(x) " + trace.name.encode()[:3])
            (shutil.copytree if trace.is_dir() else shutil.copy)(trace, copy)
            self.assertEqual(self.objects("dump", "-n50", copy), self.objects("dump", "-n50", trace))
            self.assertIn(r"\xff\xc3", self.objects("info", copy)[0]["traces"][0]["path"])
            self.run_program("index", copy)

    def assert_harmless(self, data, context):
        text = data.decode(errors="replace")
        self.assertIsNone(HARMFUL.search(text), context)
        self.assertRegex(text, r"\\x1b|\\u001b", context)

    def hostile_trace(self):
        """Has those bytes in its path, a function, an argument and its command line."""
        recording = Recording(f"f{HOSTILE}", "g")
        recording.info["cmdline"] = HOSTILE
        recording.features |= 1 << 3
        recording.info["argspec"] = "g@arg1/s"
        recording.enter(f"f{HOSTILE}")
        recording.call("g", recording.string(HOSTILE.encode() + b"\x9b\xff"))
        recording.leave(f"f{HOSTILE}")
        return recording.write(self.scratch / f"t{HOSTILE}")

    def test_no_command_passes_on_controls(self):
        trace = self.hostile_trace()
        for command in (["dump"], ["report"], ["info"], ["stacks", "--at", "#1"], ["dump", KERNEL], ["info", KERNEL]):
            for form in ("text", "json"):
                self.assert_harmless(self.run_program(*command, "-f", form, trace).stdout, [command, form])

    def test_no_message_passes_on_controls(self):
        trace = self.hostile_trace()
        os.truncate(trace / "100.dat", 20)
        for status, *args in [(1, HOSTILE), (3, trace), (2, f"--{HOSTILE}"), (2, "-\x1b"), (2, "--limit", HOSTILE),
                              (2, "--from", HOSTILE), (2, "--grep", f"({HOSTILE}"), (2, "--where", HOSTILE),
                              (2, "--format", HOSTILE), (2, "--shift", f"{HOSTILE}=1")]:
            self.assert_harmless(self.run_program("dump", *args, status=status).stderr, args)

    def test_a_terminal_gets_only_valid_utf8(self):
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        self.addCleanup(os.close, theirs)
        subprocess.run(command_line("dump", self.hostile_trace()), env=self.env, stdout=theirs, check=True, timeout=120)
        os.write(theirs, b"<end>")
        shown = b""
        while not shown.endswith(b"<end>"):
            shown += os.read(ours, 4096)
        self.assertIn(r"\x9b\xff", shown.decode())
        self.assert_harmless(shown.replace(b"\r\n", b"\n"), "")
