"""Runs the examples of --help, the README, docs/ and the manual page, on the samples."""
import lzma
import os
import re
import shlex
import shutil
import subprocess
import zipfile

from support import EXAMPLES, PROGRAM, ROOT, ProgramTest
from terminal import ScreenTest
from test_manual import COMMANDS, section

PAGES = [ROOT / "README.md", *(page for page in sorted(ROOT.glob("docs/**/*.md")) if page.name != "performance.md")]
# The samples that stand in for a reader's own traces. An example must work with one of the two kernel traces.
KERNEL_TRACES = "sched-wakeup.dat", "slow-disk.dat"
STAND_INS = {"uftrace.data": "uftrace-stall", "uftrace.data.old": "uftrace-stall", "perf.data": "perf-profile/perf.data",
             "app.trace": "gl-wrong-texture.trace", "trace.txt": "atrace-markers.txt", "my-session": "lttng-threads",
             "trace_pipe": "atrace-markers.txt", "cmake.json": "node-requests.json", "rootfs": "perf-profile"}
CLANG_TRACE = """[{"ph":"X","name":"InstantiateFunction","ts":1,"dur":9,"args":{"detail":"std::sort<int *>"}},
{"ph":"X","name":"Source","ts":10,"dur":9,"args":{"detail":"regex"}}]"""
HARMLESS = re.compile(r"left out|^$")


def code_blocks(page):
    return re.findall(r"^```\w*\n(.*?)^```", page.read_text(), re.M | re.S)


def our_words(line):
    """The arguments of the tracenav in a line of shell, which may also run a recorder or a viewer; or None."""
    if not re.search(r"(^ *|[|&] )tracenav( |$)", line):
        return None
    lexer = shlex.shlex(line, posix=True, punctuation_chars="|&>")
    lexer.whitespace_split = True
    commands = [[]]
    for word in lexer:
        if word in ("|", "&&", "&", ">"):
            commands.append([])
        else:
            commands[-1].append(word)
    return next((words[1:] for words in commands if words[:1] == ["tracenav"]), None)


class CommandLines(ProgramTest):
    def setUp(self):
        super().setUp()
        (self.scratch / "examples").symlink_to(EXAMPLES)
        for name, sample in STAND_INS.items():
            (self.scratch / name).symlink_to(EXAMPLES / sample)
        (self.scratch / "slow.json").write_text(CLANG_TRACE)
        (self.scratch / "trace.dat.xz").write_bytes(lzma.compress((EXAMPLES / KERNEL_TRACES[0]).read_bytes()))
        subprocess.run(["tar", "--zstd", "-cf", self.scratch / "bug-1234.tar.zst", "-C", EXAMPLES, "uftrace-stall"], check=True)
        with zipfile.ZipFile(self.scratch / "runs.zip", "w") as archive:
            for name, sample in zip(("before", "after"), KERNEL_TRACES):
                archive.writestr(name, (EXAMPLES / sample).read_bytes())

    def fault_of(self, words):
        """What is wrong with the run: an error, a warning, or no answer. Without a terminal the browser prints."""
        # No example may reach this machine's own files, such as the kernel's trace_pipe.
        words = [os.path.basename(word) if word.startswith(("/", "~/")) else word for word in words]
        if "--follow" in words:  # it would never end
            words = [*(["dump"] * ("dump" not in words)), *words, "--limit", "1"]
        if "perf.data" in words:  # its program is not installed here
            words = [*words, "--sysroot", "rootfs"]
        with open(self.scratch / "trace.dat", "rb") as piped:
            done = subprocess.run([PROGRAM, *words], cwd=self.scratch, env=self.env, stdin=piped, capture_output=True,
                                  timeout=120)
        errors = done.stderr.decode()
        if done.returncode or not all(map(HARMLESS.search, errors.splitlines())):
            return f"status {done.returncode}: {errors}"
        return None if done.stdout.strip() not in (b"", b"0") or {"-o", "index"} & {*words} else "it prints nothing"

    def assert_all_work(self, lines, least):
        examples = [words for words in map(our_words, dict.fromkeys(lines)) if words is not None]
        self.assertGreaterEqual(len(examples), least)
        for sample in KERNEL_TRACES:
            shutil.copyfile(EXAMPLES / sample, self.scratch / "trace.dat")
            faults = [(words, fault) for words in examples if (fault := self.fault_of(words))]
            examples = [words for words, _ in faults]
        self.assertFalse(faults, "\n".join(f"{shlex.join(words)}: {fault}" for words, fault in faults))

    def test_help(self):
        texts = [self.output(*command, "--help") for command in ([], *([name] for name in COMMANDS))]
        self.assert_all_work([line for text in texts for line in text.split("\nExamples:\n")[1].splitlines()], 20)

    def test_manual_page(self):
        self.assert_all_work(section("EXAMPLES").replace("\\e\n", "").replace(".Dl ", "").splitlines(), 5)

    def test_pages(self):
        self.assert_all_work([line for page in PAGES for block in code_blocks(page) for line in block.splitlines()], 30)

    def test_tables_of_the_readme(self):
        self.assert_all_work(re.findall(r"\| `(tracenav [^`]*)`", (ROOT / "README.md").read_text()), 12)

    def test_what_the_pages_say_is_printed(self):
        blocks = [block for page in PAGES for block in code_blocks(page) if block.startswith("$ tracenav")]
        self.assertGreaterEqual(len(blocks), 6)
        for block in blocks:
            command, *lines = block.splitlines()
            with self.subTest(command):
                printed = self.run_program(*shlex.split(command)[2:], cwd=self.scratch).stdout.decode()
                wanted = "".join(r"(.*\n)*" if line == "..." else re.escape(line) + "\n" for line in lines)
                self.assertRegex(printed, rf"\A{wanted}\Z")


class PromptLines(ScreenTest):
    def test_each_is_accepted_in_some_sample(self):
        """Those of the walk-through have their own test."""
        texts = [page.read_text() for page in PAGES if page.name != "walkthrough.md"]
        waiting = {line for text in texts for line in re.findall(r"(?:^|[ (]`):((?:-\D|[a-z]+ )[^`\n]*)", text, re.M)
                   if not re.search(r"\.\.\.|\b[A-Z]{3,}\b", line)}
        self.assertGreaterEqual(len(waiting), 10)
        for sample in "uftrace-stall", "slow-disk.dat", "gl-wrong-texture.trace", "lttng-threads":
            terminal = self.browse(EXAMPLES / sample, size=(150, 30))
            for line in sorted(waiting):
                terminal.type("i:")
                terminal.wait_for("Information", "Down picks")
                terminal.type(line + "\r")
                if "? help" in terminal.wait_for(without=re.compile(r"Down picks|(computing|exporting) \d+%")):
                    waiting.remove(line)
                terminal.type("\aU")
        self.assertEqual(waiting, set())
