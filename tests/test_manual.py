"""The manual page and the shell completions keep up with the tables in the source."""
import os
import re
import shutil
import subprocess
import unittest

from support import PROGRAM, ROOT, ProgramTest
from terminal import Terminal

MANUAL = (ROOT / "man/tracenav.1").read_text().replace("\\&", "").replace("\\(aq", "'")
UNITS = {"": 1, "B": 1, "KiB": 1 << 10, "MiB": 1 << 20, "GiB": 1 << 30}


def section(title):
    return MANUAL.split(f"\n.Sh {title}\n")[1].split("\n.Sh ")[0] + "\n"


def in_source(pattern, *globs):
    found = [match for glob in globs for path in sorted(ROOT.glob(glob))
             for match in re.findall(pattern, path.read_text())]
    assert found, f"{pattern} no longer matches anything in {globs}"
    return found


OPTIONS = in_source(r"""\[OPTION_\w+\] = \{\s*"([\w-]+)",\s*(?:0|'(.)'),\s*(?:NULL|"(.*?)")""", "index/request/option_rows.c")
COMMANDS = in_source(r'\[COMMAND_\w+\] = \{\s*"(\w+)",', "index/request/commands.c")


class Manual(unittest.TestCase):
    def assert_words(self, title, words):
        self.assertEqual(set(words) - set(section(title).split()), set(), f"missing from {title}")

    def test_options(self):
        self.assertCountEqual(re.findall(r"^\.It Fl (?:(\w) , )?-([\w-]+)( Ar)?", section("OPTIONS"), re.M),
                              [(letter, name, " Ar" if value else "") for name, letter, value in OPTIONS])

    def test_commands(self):
        self.assertEqual(re.findall(r"^\.It Cm (\w+)", section("COMMANDS"), re.M), COMMANDS)
        self.assertEqual(re.findall(r"^\.Nm\n\.Cm (\w+)", section("SYNOPSIS"), re.M), COMMANDS)

    def test_keys_and_actions(self):
        rows = in_source(r'\[ACTION_(?!NONE)\w+\] = \{\s*"([\w-]+)",\s*"(.*?)",', "ui/term/keys.c")
        self.assertCountEqual(re.findall(r"^\.It Ic (.*) Pq Cm (\S+)$", section("KEYS"), re.M),
                              [(keys.replace("\\\\", "\\e"), action) for action, keys in rows])

    def test_configuration(self):
        self.assert_words("CONFIGURATION", in_source(r'\[STYLE_\w+\] = \{\s*"(\w+)"', "ui/term/style.c"))
        self.assert_words("CONFIGURATION", in_source(r'\t\{ "([\w-]+)", ', "ui/term/keys.c"))
        self.assert_words("CONFIGURATION", in_source(r'strcasecmp\(name, "(\w+)"\)', "ui/model/config.c"))

    def test_limits_and_their_values(self):
        defined = in_source(r"#define (LIMIT_\w+)[\s\\]+\(?(\d+)(?: << (\d+))?", "lib/limits.h")
        stated = re.findall(r"^\.It (\d+) ?(\w*)\n.*\n\.Pq Dv (\w+)$", section("LIMITS"), re.M)
        self.assertCountEqual([(name, int(number) * UNITS[unit]) for number, unit, name in stated],
                              [(name, int(number) << int(shift or 0) << {"_KIB": 10, "_MIB": 20}.get(name[-4:], 0))
                               for name, number, shift in defined])

    def test_environment(self):
        self.assert_words("ENVIRONMENT", in_source(r'(?:getenv|user_folder|size_setting)\("(\w+)"', "lib/*.c", "loaders/**/*.c",
                                                   "index/*.c", "ui/*.c", "src/*.c"))

    def test_json_keys(self):
        self.assert_words("JSON", in_source(r'json_\w+\([^"\n]*, "(\w+)"', "src/*.c", "index/export/event_json.c"))

    def test_built_in_words(self):
        table, = in_source(r"field_builtins\[\] = \{([^}]*)", "index/select/*.c")
        self.assert_words("FILTER SYNTAX", re.findall(r'"(\w+)"', table))

    def test_the_debian_package_has_the_same_version(self):
        self.assertEqual(in_source(r"\Atracenav \((.*?)\)", "debian/changelog"),
                         in_source(r"AC_INIT\(\[tracenav\], \[(.*?)\]", "configure.ac"))


class Completions(ProgramTest):
    def setUp(self):
        super().setUp()
        (self.scratch / "some trace").touch()

    def taken_by(self, command):
        """The long options that the program accepts after `command`."""
        def takes(name, value):
            argument = {"": [], "TRACE=DELTA": ["x=1s"]}.get(value, ["1"])
            done = subprocess.run([PROGRAM, *command, "x", f"--{name}", *argument, "--version"], env=self.env,
                                  capture_output=True, text=True)
            return "does not take" not in done.stderr
        return {f"--{name}" for name, _, value in OPTIONS if takes(name, value)}

    def bash(self, *words):
        script = 'source "$0"; COMP_WORDS=(tracenav "$@"); COMP_CWORD=$#; _tracenav; printf "%s\\n" "${COMPREPLY[@]}"'
        done = subprocess.run(["bash", "-c", script, ROOT / "completions/tracenav", *words], cwd=self.scratch,
                              check=True, capture_output=True, text=True)
        return set(done.stdout.splitlines()) - {""}

    def test_bash_offers_what_each_command_takes(self):
        for command in [[], *([name] for name in COMMANDS)]:
            self.assertEqual(self.bash(*command, "--"), self.taken_by(command), command)

    def test_bash_offers_commands_files_and_values(self):
        self.assertEqual(self.bash(""), {*COMMANDS, "some trace"})
        self.assertEqual(self.bash("dump", ""), {"some trace"})
        self.assertEqual(self.bash("-f", "json", "du"), {"dump"})
        self.assertEqual(self.bash("dump", "-f", ""), {"text", "json"})
        self.assertEqual(self.bash("export", "--format", "="), {"chrome", "folded"})
        self.assertEqual(self.bash("export", "--format", "=", "f"), {"folded"})
        self.assertEqual(self.bash("--grep", "dump", "--a"), {"--at", "--ascii"})
        self.assertEqual(self.bash("dump", "--", "--"), set())
        self.assertEqual(self.bash("report", "--sort", "p"), {"p50", "p90", "p99"})

    def test_bash_knows_which_options_have_a_value(self):
        for name, letter, value in OPTIONS:
            for option in [f"--{name}", *([f"-{letter}"] if letter else [])]:
                self.assertEqual("dump" in self.bash(option, "du"), not value, option)

    @unittest.skipUnless(shutil.which("zsh"), "needs zsh")
    def test_zsh_offers_what_each_command_takes(self):
        script = '_arguments() { print -l -- $@ }; words=(tracenav $@ ""); CURRENT=$#words; f() { source $file }; f'
        for command in [[], *([name] for name in COMMANDS)]:
            specs = subprocess.run(["zsh", "-fc", script, "zsh", *command], check=True, capture_output=True, text=True,
                                   env={**self.env, "file": str(ROOT / "completions/_tracenav")}).stdout
            taken = self.taken_by(command)
            rows = [row for row in OPTIONS if f"--{row[0]}" in taken]
            self.assertCountEqual(re.findall(r"^(?:\(.*?\)|\*)?(-[\w-]+[=+]?)\[", specs, re.M),
                                  [f"--{name}{'=' * bool(value)}" for name, _, value in rows] +
                                  [f"-{letter}{'+' * bool(value)}" for _, letter, value in rows if letter])

    @unittest.skipUnless(shutil.which("zsh") and shutil.which("tmux"), "needs zsh and tmux")
    def test_zsh_completes_on_a_terminal(self):
        terminal = Terminal([b"zsh", b"-f"], {"PATH": os.environ["PATH"], "TERM": "xterm", "HOME": str(self.scratch),
                                              "ours": str(ROOT / "completions")}, self.scratch, (100, 24))
        self.addCleanup(terminal.close)
        terminal.type("fpath+=$ours; autoload compinit; compinit -uD; PS1=ready$((6*7)):\r")
        terminal.wait_for("ready42:")
        terminal.type("tracenav exp\t--form\tfo\tso\t")
        terminal.wait_for("tracenav export --format=folded some\\ trace")
        terminal.type("\x15tracenav \t")
        terminal.wait_for(*COMMANDS)
