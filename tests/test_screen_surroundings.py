"""The browser with the terminals, multiplexers and editors that people have."""
import os
import re
import shutil
import subprocess

from scan_support import CALLS, KERNEL
from screen_support import PaneTest
from support import EXAMPLES

DIRECT_COLOUR = r"""direct|24-bit colour,
	am, RGB, colors#0x1000000, pairs#0x10000, cols#80, lines#24,
	clear=\E[H\E[2J, cup=\E[%i%p1%d;%p2%dH, el=\E[K, op=\E[39;49m, sgr0=\E[m, bold=\E[1m, rev=\E[7m,
	setaf=\E[38;2;%p1%{65536}%/%d;%p1%{256}%/%{255}%&%d;%p1%{255}%&%dm,
	setab=\E[48;2;%p1%{65536}%/%d;%p1%{256}%/%{255}%&%d;%p1%{255}%&%dm,
"""


class SurroundingsTest(PaneTest):
    def program(self, name, script):
        """Puts a shell script on a PATH, and returns that."""
        folder = self.scratch / "bin"
        folder.mkdir(exist_ok=True)
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)
        return f"{folder}:{os.environ['PATH']}"

    def test_under_tmux_a_copy_goes_to_its_buffer_or_says_why_not(self):
        path = self.program("tmux", 'echo "$@" >copied; cat >>copied; test ! -e refuse')
        terminal = self.browse("--at", "#1190", KERNEL, TMUX="x", PATH=path)
        terminal.press("y")
        terminal.wait_for("copied: 93.151494227")
        self.assertRegex((self.scratch / "copied").read_text(), r"\Aload-buffer -w -\n93.151494227 ping-202 .*=002\Z")
        (self.scratch / "refuse").touch()
        terminal.press("y")
        terminal.wait_for("set-clipboard", without="copied:")

    def test_a_terminal_with_no_clipboard_sequence_needs_a_program(self):
        self.program("xclip", "exit 1")
        path = self.program("wl-copy", "cat >copied")
        terminal = self.browse(KERNEL, VTE_VERSION="7600", PATH=path)
        terminal.press("Y")
        terminal.wait_for("not copied")
        terminal = self.browse(KERNEL, VTE_VERSION="7600", WAYLAND_DISPLAY="x", PATH=path)
        terminal.press("Y")
        terminal.wait_for(" copied: tracenav", without="not copied")
        self.assertRegex((self.scratch / "copied").read_text(), "^tracenav --at '#0' ")

    def test_direct_colour_gets_the_palette_as_rgb(self):
        (self.scratch / "direct.ti").write_text(DIRECT_COLOUR)
        subprocess.run(["tic", "-x", "-o", self.scratch / "terminfo", self.scratch / "direct.ti"], check=True)
        terminal = self.browse(CALLS, TERM="direct", TERMINFO=str(self.scratch / "terminfo"))
        title = terminal.text(colours=True).split("\n")[0]
        self.assertIn("38;2;228;228;228m", title)
        self.assertIn("48;2;0;95;135m", title)

    def test_each_editor_is_told_the_line_in_its_own_way(self):
        source = EXAMPLES / "uftrace-stall.c"
        line = source.read_text().split("\n").index("static enum status db_get(const char *key)") + 1
        for editor, wanted in [("code -w", f"<-w><--goto><{source}:{line}>"), ("hx", f"<{source}:{line}>"),
                               ("kate", f"<--line><{line}><{source}>"), ("cod", f"<+{line}><{source}>")]:
            path = self.program(editor.split()[0], 'printf "<%s>" "$@"; read -r line')
            terminal = self.browse("--at", "#1999", CALLS, size=(200, 24), VISUAL=editor, PATH=path)
            terminal.press("o")
            terminal.wait_for(re.compile(f"^{re.escape(wanted)}$", re.M))
            terminal.press("Enter")
            terminal.wait_for_cursor(1999)

    def test_a_source_is_found_from_the_folder_of_the_program(self):
        (self.scratch / "traces").mkdir()
        trace = shutil.copytree(CALLS, self.scratch / "traces" / "trace", copy_function=shutil.copyfile)
        debug = trace / "kvserver.dbg"
        debug.write_text(re.sub(r"^(L: \d+) .*", r"\1 src/db.c", debug.read_text(), flags=re.M))
        program = re.search(r"(/\S*/kvserver)\b", next(trace.glob("*.map")).read_text())[1]
        source = (self.scratch / "root" / program[1:]).parent / "src" / "db.c"
        source.parent.mkdir(parents=True)
        source.touch()
        terminal = self.browse("--at", "#1999", "--sysroot", "root", trace, size=(200, 24), VISUAL="edit",
                               PATH=self.program("edit", 'printf "<%s>" "$2"; read -r line'))
        terminal.press("o")
        terminal.wait_for(f"<{source.resolve()}>")
        terminal.press("Enter")
        terminal.wait_for_cursor(1999)
