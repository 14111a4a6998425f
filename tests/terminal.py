"""Drives the browser in tmux, on a private socket. Tests wait for what shows, never for a fixed time.

    terminal = self.browse(EXAMPLES / "uftrace-stall", size=(120, 40))
    terminal.press("1", "j", "Enter")       # tmux's names for keys
    terminal.enter("t", "#120")             # a key that opens a prompt, the line, and Enter
    terminal.wait_for("#120 ", "db_put")    # strings, or compiled patterns
"""
from __future__ import annotations

import base64
import os
import re
import shlex
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple, TypeVar

from support import ProgramTest, command_line

PATIENCE_SECONDS = float(os.environ.get("TRACENAV_TEST_PATIENCE", "60"))
FRAME_SECONDS = 2
END_MARK = b"\033]2;ended\a"
PRESS, RELEASE, WHEEL_UP, WHEEL_DOWN = 0, 3, 64, 65
Wanted = str | re.Pattern[str]
T = TypeVar("T")

SETTINGS = """\
set -g status off
set -g default-shell /bin/sh
set -g destroy-unattached on
set -s escape-time 0
"""

# A shell with job control, as a user has. After Ctrl-Z it waits for a line, and then resumes the program.
LAUNCHER = """\
set -m
trap : INT
ulimit -c 0
read -r start
stty -g >{folder}/modes-before
sh {folder}/program
status=$?
while [ $status = {stopped} ]; do
	stty -g >{folder}/modes-after
	echo suspended
	read -r resume
	fg >/dev/null
	status=$?
done
stty -g >{folder}/modes-after
echo $status >{folder}/status
printf '\\033]2;ended\\a'
read -r end
"""


class Activity(NamedTuple):
    cpu_seconds: float
    switches: int  # of context, by the threads that exist now


def shows(text: str, wanted: Wanted) -> bool:
    return wanted in text if isinstance(wanted, str) else bool(wanted.search(text))


class Terminal:
    """One program in one window of `size` columns and lines. Its standard error goes to errors()."""

    def __init__(self, command: list[bytes], env: Mapping[str, str], directory: Path, size: tuple[int, int]) -> None:
        self._temporary = tempfile.TemporaryDirectory(prefix="tmux")
        self._folder = folder = Path(self._temporary.name)
        self.size = size
        self._copies: list[str] = []
        self._copies_end = 0
        words = ["env", "-i", *(f"{name}={value}" for name, value in env.items()), *map(os.fsdecode, command)]
        (folder / "settings").write_text(SETTINGS)
        (folder / "output").touch()
        quoted = shlex.quote(str(folder))
        (folder / "launch").write_text(LAUNCHER.format(folder=quoted, stopped=128 + signal.SIGTSTP))
        (folder / "program").write_bytes(os.fsencode(
            f"echo $$ >{quoted}/pid; cd {shlex.quote(str(directory))} && exec {shlex.join(words)} 2>{quoted}/errors"))
        # In control mode one client serves every request, and the server ends with it even if the test is killed.
        self._client = subprocess.Popen(
            ["tmux", "-u", "-S", folder / "socket", "-f", folder / "settings", "-C", "new-session", "-f", "no-output",
             "sh", folder / "launch"],
            env={"PATH": os.environ["PATH"], "LC_ALL": "C.UTF-8"}, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._answer()
        self.resize(*size)
        self.tmux("pipe-pane " + shlex.quote("cat >>" + shlex.quote(str(folder / "output"))))
        self.press("Enter")

    def _answer(self) -> str:
        assert self._client.stdout
        lines: list[bytes] = []
        stamp = None
        for line in self._client.stdout:
            if stamp is None:
                stamp = line.removeprefix(b"%begin") if line.startswith(b"%begin") else None
            elif line == b"%end" + stamp:
                return b"".join(lines).decode(errors="replace")
            elif line == b"%error" + stamp:
                break
            else:
                lines.append(line)
        raise AssertionError(f"tmux failed: {lines}")

    def tmux(self, command: str) -> str:
        assert self._client.stdin
        self._client.stdin.write(command.encode() + b"\n")
        self._client.stdin.flush()
        return self._answer()

    def _read(self, name: str) -> str:
        """A file that the launcher writes; empty until it has."""
        path = self._folder / name
        return path.read_text(errors="replace") if path.exists() else ""

    def close(self) -> None:
        """Ends tmux, and the program if it still runs."""
        if self._read("pid") and not self._read("status"):
            try:
                os.kill(self.pid(), signal.SIGKILL)
            except ProcessLookupError:
                pass
        self._client.communicate(b"kill-server\n")
        self._temporary.cleanup()

    def press(self, *keys: str) -> None:
        """Keys by tmux's names: j, Enter, Escape, BSpace, Tab, Up, NPage, C-z. Wait for Escape's effect before more."""
        self.tmux("send-keys -- " + " ".join("'" + key.replace("'", "'\\''") + "'" for key in keys))

    def type(self, text: str | bytes) -> None:
        data = text.encode() if isinstance(text, str) else text
        for at in range(0, len(data), 200):
            self.tmux("send-keys -H " + data[at:at + 200].hex(" "))

    def enter(self, key: str, line: str) -> None:
        """Opens a prompt with `key`, and submits `line` in place of whatever it proposes."""
        self.type(f"{key}\x15{line}\r")

    def mouse(self, *reports: tuple[int, int, int]) -> None:
        """Each is a button, a column and a line, from 0. They arrive together, as they can over a slow link."""
        if self.variable("mouse_sgr_flag") == "1":
            self.type("".join(f"\033[<{0 if button == RELEASE else button};{column + 1};{line + 1}"
                              f"{'m' if button == RELEASE else 'M'}" for button, column, line in reports))
        else:
            self.type(b"".join(b"\033[M" + bytes([32 + button, 33 + column, 33 + line])
                               for button, column, line in reports))

    def click(self, column: int, line: int) -> None:
        self.mouse((PRESS, column, line), (RELEASE, column, line))

    def wheel(self, column: int, line: int, up: bool) -> None:
        self.mouse((WHEEL_UP if up else WHEEL_DOWN, column, line))

    def resize(self, columns: int, lines: int) -> None:
        self.size = (columns, lines)
        self.tmux(f"resize-window -x {columns} -y {lines}")
        # tmux tells the terminal device a little later.
        device = os.open(self.variable("pane_tty"), os.O_RDONLY | os.O_NOCTTY)
        try:
            self.wait_until(lambda: tuple(os.get_terminal_size(device)) == self.size, "the new size")
        finally:
            os.close(device)

    def variable(self, name: str) -> str:
        """One of tmux's own, such as alternate_on or cursor_flag."""
        return self.tmux(f"display-message -p '#{{{name}}}'").strip()

    def text(self, colours: bool = False) -> str:
        """The screen; with `colours`, with escape sequences for its attributes."""
        # A frame reaches the terminal in several writes, so look until the program rests and nothing changes.
        deadline = time.monotonic() + FRAME_SECONDS
        before = None
        while True:
            resting = self._is_resting()
            screen = self.tmux("capture-pane -p -e" if colours else "capture-pane -p")
            if screen == before or time.monotonic() > deadline:
                return screen
            before = screen if resting and self._is_resting() else None
            time.sleep(0.002)

    def _is_resting(self) -> bool:
        """Whether the thread that draws is neither running nor waiting for a CPU."""
        try:
            return Path(f"/proc/{int(self._read('pid'))}/stat").read_bytes().rpartition(b") ")[2][:1] not in b"RD"
        except (OSError, ValueError):
            return True

    def activity(self) -> Activity | None:
        """What the program has used so far; None while one of its threads runs."""
        process = Path(f"/proc/{self.pid()}")
        try:
            threads = [path.read_text() for path in process.glob("task/*/status")]
            user, system = (process / "stat").read_bytes().rpartition(b") ")[2].split()[11:13]
        except OSError:
            return None
        if not all("\nState:\tS" in thread for thread in threads):
            return None
        return Activity((int(user) + int(system)) / os.sysconf("SC_CLK_TCK"),
                        sum(map(int, re.findall(r"ctxt_switches:\s*(\d+)", "".join(threads)))))

    def lines(self) -> list[str]:
        return self.text().split("\n")[:-1]

    def output(self) -> bytes:
        """All that was written to the terminal. It can lag behind the screen, but is whole after wait_for_exit()."""
        return (self._folder / "output").read_bytes()

    def copies(self) -> list[str]:
        """What has been put on the clipboard, oldest first."""
        with open(self._folder / "output", "rb") as output:
            start = output.seek(self._copies_end)
            for found in re.finditer(rb"\033\]52;c;([^\a]*)\a", output.read()):
                self._copies.append(base64.b64decode(found[1]).decode())
                self._copies_end = start + found.end()
        return [*self._copies]

    def errors(self) -> str:
        return self._read("errors")

    def pid(self) -> int:
        return int(self.wait_until(lambda: self._read("pid"), "the program to start"))

    def modes_are_restored(self) -> bool:
        """After the program has ended or been suspended."""
        return self._read("modes-before") == self._read("modes-after") != ""

    def wait_until(self, condition: Callable[[], T | None], what: str) -> T:
        """Returns the first true value of `condition`. Fails early if the program has ended."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        pause = 0.002
        while True:
            ended = bool(self._read("status")) and self.output().endswith(END_MARK)
            if result := condition():
                return result
            if ended or time.monotonic() > deadline:
                cause = f"the program ended with status {self._read('status').strip()}" if ended else "time ran out"
                raise AssertionError(f"{cause} while waiting for {what}\n{self.text()}{self.errors()}")
            time.sleep(pause)
            pause = min(pause * 1.5, 0.05)

    def wait_for(self, *wanted: Wanted, without: Wanted | None = None) -> str:
        """Returns the first screen that shows all of `wanted`, and not `without`."""
        def screen() -> str | None:
            text = self.text()
            return text if all(shows(text, w) for w in wanted) and not (without and shows(text, without)) else None

        return self.wait_until(screen, f"{wanted}" + (f" without {without!r}" if without else ""))

    def wait_for_cursor(self, number: int) -> str:
        """Until the status line shows that event."""
        return self.wait_for(re.compile(rf"^ #{number}\b.*\n\Z", re.M))

    def wait_for_exit(self) -> int:
        """The status as a shell gives it: 128 + N after signal N."""
        self.wait_until(lambda: self.output().endswith(END_MARK), "the program to end")
        return int(self._read("status"))


class ScreenTest(ProgramTest):
    def start(self, *args: object, size: tuple[int, int] = (80, 24), **env: str) -> Terminal:
        """Starts the program in the scratch folder. Keywords add to its environment, TERM too."""
        terminal = Terminal([*self.prefix, *command_line(*args)], {**self.env, "TERM": "tmux-256color", **env},
                            self.scratch, size)
        self.addCleanup(terminal.close)
        self.addCleanup(lambda: self.assertNotRegex(terminal.errors(), "Sanitizer|runtime error:"))
        return terminal

    def browse(self, *args: object, size: tuple[int, int] = (80, 24), **env: str) -> Terminal:
        """As start(), then waits until the trace is indexed. At the test's end the browser must quit cleanly."""
        terminal = self.start(*args, size=size, **env)
        terminal.wait_for(re.compile(r"^ #\d.*\n\Z", re.M), without=re.compile(r"(indexing|computing) \d+%"))
        self.addCleanup(self.quit, terminal)
        return terminal

    def quit(self, terminal: Terminal) -> None:
        """Leaves any prompt and quits, which is also when a sanitizer reports leaks."""
        if not terminal.output().endswith(END_MARK):
            terminal.type("\aQ")
        self.assertEqual(terminal.wait_for_exit(), 0, terminal.errors())
