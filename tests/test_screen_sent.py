"""The browser on a trace that comes through a pipe or in an archive."""
import fcntl
import os
import re
import shlex
import shutil
import tarfile

from scan_support import FRAMES, KERNEL
from screen_support import PaneTest, copy
from support import PROGRAM
from terminal import Terminal

READY = re.compile(r"^ #\d.*\n\Z", re.M)


class Pipes(PaneTest):
    def piped(self, trace):
        terminal = Terminal([b"sh", b"-c", f"cat {shlex.quote(str(trace))} | {shlex.quote(str(PROGRAM))} -".encode()],
                            {**self.env, "TERM": "tmux-256color"}, self.scratch, (80, 24))
        self.addCleanup(terminal.close)
        terminal.wait_for(READY, without="indexing")
        return terminal

    def fifo(self):
        os.mkfifo(self.scratch / "fifo")
        terminal = self.start("fifo")
        writer = open(self.scratch / "fifo", "wb", buffering=0)
        self.addCleanup(writer.close)
        writer.write(KERNEL.read_bytes()[:2048])
        terminal.wait_for(" fifo", "reading, 2.00 KiB so far", "Esc cancels")
        return terminal, writer

    def test_keys_come_from_the_terminal_and_a_reload_keeps_the_trace(self):
        terminal = self.piped(KERNEL)
        self.go(terminal, 40)
        terminal.type("R")
        self.assertRegex(terminal.wait_for("reloaded"), r"\A - ")
        terminal.wait_for_cursor(40)
        self.assertIn("-", shlex.split(copy(terminal, "Y")[0]))
        self.quit(terminal)

    def test_bookmarks_belong_to_the_bytes_that_came(self):
        for trace in (KERNEL, FRAMES, KERNEL):
            terminal = self.piped(trace)
            terminal.type("m")
            self.quit(terminal)
        self.assertEqual(len(list((self.scratch / "state" / "tracenav" / "bookmarks").iterdir())), 2)

    def test_a_slow_pipe_shows_how_much_has_come(self):
        terminal, writer = self.fifo()
        writer.write(KERNEL.read_bytes()[2048:])
        writer.close()
        terminal.wait_for(READY, " fifo ", without="so far")
        self.quit(terminal)

    def test_the_wait_can_be_cancelled(self):
        terminal, _ = self.fifo()
        terminal.type("q")
        self.assertEqual((terminal.wait_for_exit(), terminal.errors()), (1, "tracenav: fifo: opening it was cancelled\n"))
        self.assertTrue(terminal.modes_are_restored())

    def test_an_error_after_the_wait_gives_the_terminal_back(self):
        os.mkfifo(self.scratch / "fifo")
        terminal = self.start("fifo")
        with open(self.scratch / "fifo", "wb", buffering=0) as writer:
            writer.write(bytes(100))
            terminal.wait_for("so far")
        self.assertEqual(terminal.wait_for_exit(), 1)
        self.assertIn("fifo: not a trace", terminal.errors())
        self.assertTrue(terminal.modes_are_restored())


class Archives(PaneTest):
    def pack(self, trace):
        with tarfile.open(self.scratch / "sent.tgz", "w:gz") as archive:
            archive.add(trace, "run")
        return self.scratch / "sent.tgz"

    def test_the_title_y_and_bookmarks_go_by_the_users_path(self):
        sent = self.pack(KERNEL)
        terminal = self.browse("sent.tgz")
        self.assertRegex(terminal.text(), r"\A sent.tgz ")
        self.assertIn(str(sent.resolve()), shlex.split(copy(terminal, "Y")[0]))
        self.go(terminal, 40)
        terminal.type("m")
        self.quit(terminal)
        shutil.rmtree(self.cache)
        terminal = self.browse(self.pack(KERNEL))
        terminal.type("'")
        terminal.wait_for("Bookmarks", " #40 ")
        self.assertIn(f"{sent.resolve()}/run", shlex.split(copy(self.browse("sent.tgz/run"), "Y")[0]))

    def test_a_reload_unpacks_what_has_taken_its_place(self):
        terminal = self.browse(self.pack(KERNEL), size=(150, 24))
        self.pack(FRAMES)
        terminal.type("R")
        terminal.wait_for(re.compile(r"\A sent.tgz +apitrace"))

    def test_the_screen_says_that_another_is_unpacking(self):
        self.run_program("index", self.pack(KERNEL))
        with open(next(self.cache.glob("tracenav/*/state")), "r+b") as state:
            fcntl.lockf(state, fcntl.LOCK_EX, 1, 1)
            terminal = self.start("sent.tgz")
            terminal.wait_for(" sent.tgz", "another tracenav is unpacking it")
            os.truncate(state.fileno(), 0)
        terminal.wait_for(READY)
        self.quit(terminal)
