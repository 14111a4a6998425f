"""Options, exit statuses, and output that cannot be written."""
import os
import re
import shutil
import subprocess

from scan_support import CALLS, JOBS, KERNEL
from support import ProgramTest, command_line

PRINTING = [["dump", CALLS], ["dump", "-c", CALLS], ["dump", "-f", "json", CALLS], ["report", CALLS], ["info", CALLS],
            ["stacks", "--at", "50%", CALLS], ["report", KERNEL], [CALLS], ["--help"], ["--version"]]


class Options(ProgramTest):
    def test_version_and_help(self):
        self.assertRegex(self.output("--version"), r"^tracenav \d+\.\d+")
        text = self.output("--help")
        for word in ("dump", "report", "stacks", "info", "index", "--where", "Examples:", "Exit status"):
            self.assertIn(word, text)

    def test_each_command_has_its_own_help(self):
        text = self.output("stacks", "-h")
        self.assertEqual(self.output("--help", "stacks"), text)
        self.assertRegex(text, r"(?s)^stacks: .*--at POS.*--format text\|json\|csv.*Positions:.*tracenav stacks --at")
        self.assertNotIn("--where", text)
        self.assertNotIn("Positions:", self.output("info", "-h"))
        self.assertIn("'tracenav report --help'", self.errors("report", "--bogus", status=2))

    def test_options_go_anywhere_in_any_spelling(self):
        wanted = self.output("dump", "--limit", "3", CALLS)
        self.env["POSIXLY_CORRECT"] = "1"
        for args in (["dump", CALLS, "--limit=3"], ["-n3", "dump", CALLS], ["dump", "--lim", " 3 ", "--", CALLS]):
            self.assertEqual(self.output(*args), wanted)

    def test_abbreviations_outlast_newer_options_that_begin_alike(self):
        self.assertEqual(self.output("dump", "--c", "--t", "#9", "--fr", "#3", CALLS), "7\n")
        self.assertIn("ambiguous", self.errors("dump", "--f", "json", CALLS, status=2))

    def test_a_trace_may_be_named_like_an_option_or_a_command(self):
        wanted = self.run_program("dump", KERNEL).stdout
        for name, args in (("-v", ["dump", "--", "-v"]), ("report", ["dump", "report"]), ("info", ["--", "info"])):
            shutil.copy(KERNEL, self.scratch / name)
            self.assertEqual(self.run_program(*args, cwd=self.scratch).stdout, wanted)

    def test_wrong_usage(self):
        for args, message in [
            (["dump", "--bogus"], "unknown or ambiguous option '--bogus'"),
            (["dump", "-Z"], "unknown option '-Z'"),
            (["dump", "--count=1"], "--count takes no value"),
            (["dump", "--limit", "-1"], "'-1' is not a whole number"),
            (["dump", "--limit", "1.5"], "'1.5' is not a whole number"),
            (["dump", "--limit", ""], "'' is not a whole number"),
            (["dump", "--format", "xml"], "'xml' is neither text nor json"),
            (["dump", "--invert"], "--invert needs --grep"),
            (["dump", "-e", "a", "-e", "b"], "--grep is given twice"),
            (["dump", "--shift", "5ms"], "is not TRACE=DELTA"),
            (["dump", "--shift", "other=5ms"], "'other' is not one of the traces"),
            (["info", "--limit", "1"], "'info' does not take --limit"),
            (["--count"], "the browser does not take --count"),
            (["stacks"], "needs --at"),
            (["dump", "--from"], "--from needs a value"),
        ]:
            with self.subTest(args):
                done = self.run_program(args[0], CALLS, *args[1:], status=2)
                self.assertRegex(done.stderr.decode(), f"^tracenav: .*{re.escape(message)}")
                self.assertEqual(done.stdout, b"")

    def test_wrong_usage_is_told_before_a_trace_is_read(self):
        for option in ("--grep=(", "--where=(", "--from=("):
            self.assertIn("column", self.errors("dump", option, "/no/such/trace", status=2))

    def test_the_default_trace(self):
        self.assertIn(b"no trace was named", self.run_program("info", status=1, cwd=self.scratch).stderr)
        shutil.copy(KERNEL, self.scratch / "trace.dat")
        self.assertIn(b"sched_switch", self.run_program("dump", cwd=self.scratch).stdout)
        shutil.copytree(CALLS, self.scratch / "uftrace.data")
        self.assertIn(b"usleep", self.run_program("dump", cwd=self.scratch).stdout)

    def test_a_file_inside_a_trace_opens_it(self):
        self.assertEqual(self.output("dump", CALLS / "info"), self.output("dump", CALLS))
        self.assertEqual(self.output("dump", JOBS / "metadata"), self.output("dump", f"{JOBS}/"))

    def test_damage_gives_status_3_from_every_command_with_or_without_an_index(self):
        trace = shutil.copytree(CALLS, self.scratch / "cut", copy_function=shutil.copyfile)
        os.truncate(trace / "26702.dat", 10001)
        for command in (["dump"], ["index"], ["dump"], ["report"], ["info"], ["stacks", "--at", "50%"]):
            self.assertRegex(self.errors(*command, trace, status=3), r"^tracenav: .*26702\.dat: .*byte \d+.*\n\Z")

    def test_data_ignores_the_locale(self):
        wanted = self.output("report", "-f", "json", CALLS)
        for locale in ("C", "de_DE.UTF-8", "nonsense"):
            self.env["LC_ALL"] = locale
            self.assertEqual(self.output("report", "-f", "json", CALLS), wanted)


class Output(ProgramTest):
    def run_into(self, args, **options):
        done = subprocess.run(command_line(*args), env=self.env, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE,
                              timeout=120, **options)
        return done.returncode, done.stderr.decode()

    def test_a_closed_pipe_ends_it_silently(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        for args in PRINTING:
            self.assertEqual(self.run_into(args, stdout=writer), (0, ""), args)

    def test_a_full_disk_is_a_failure(self):
        with open("/dev/full", "wb") as full:
            for args in PRINTING:
                self.assertEqual(self.run_into(args, stdout=full),
                                 (1, "tracenav: cannot write the output: No space left on device\n"), args)

    def test_output_never_lands_in_a_file_that_took_the_place_of_a_closed_stdout(self):
        for args in PRINTING:
            shutil.rmtree(self.cache, ignore_errors=True)
            status, message = self.run_into(args, preexec_fn=lambda: os.closerange(0, 2))
            self.assertEqual((status, message), (1, "tracenav: cannot write the output: Bad file descriptor\n"), args)

    def test_a_pipe_that_does_not_block_loses_nothing(self):
        reader, writer = os.pipe()
        os.set_blocking(writer, False)
        with subprocess.Popen(command_line("dump", JOBS), env=self.env, stdout=writer), open(reader, "rb") as pipe:
            os.close(writer)
            self.assertEqual(pipe.read(), self.run_program("dump", JOBS).stdout)
