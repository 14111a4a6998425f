"""What the browser keeps, reads and hands to others: bookmarks, configuration, copies, exports, the editor."""
import os
import re
import shlex
import shutil

from scan_support import CALLS, KERNEL
from screen_support import LONG_EVENTS, ROOMY, PaneTest, copy, long_recording, words
from support import EXAMPLES
from uftrace_builder import Recording

# Users have such files: every later release must read this one as it stands.
BOOKMARKS_VERSION_1 = b"tracenav bookmarks 1\n1499\t2145744011097\tbefore the stall\n2000\t2145760539412\tthe lock, caf\xc3\xa9\n"


class BookmarkTest(PaneTest):
    def bookmark_file(self):
        terminal = self.browse(CALLS)
        terminal.press("m")
        self.quit(terminal)
        [path] = (self.scratch / "state" / "tracenav" / "bookmarks").iterdir()
        return path

    def test_they_survive_a_restart_and_another_instance(self):
        one, other = self.browse("--at", "#2000", CALLS), self.browse("--at", "#1508", CALLS)
        one.press("m", "'")
        one.enter("m", "the stall")
        self.quit(one)
        other.press("m")
        self.quit(other)
        terminal = self.browse(CALLS / "info")
        terminal.press("'")
        terminal.wait_for(words("#1508", "hash_key"), words("#2000", "the stall"))
        terminal.press("D")
        terminal.wait_for("the stall", without="#1508")
        terminal.press("Enter")
        terminal.wait_for_cursor(2000)
        terminal.press("m", "'")
        terminal.wait_for("none yet")

    def test_they_are_private_and_a_link_to_them_stays(self):
        path = self.bookmark_file()
        self.assertEqual(path.stat().st_mode & 0o777, 0o600)
        kept = path.rename(self.scratch / "kept")
        path.symlink_to(kept)
        terminal = self.browse("--at", "#2000", CALLS)
        terminal.press("m")
        self.quit(terminal)
        self.assertTrue(path.is_symlink())
        self.assertIn("\n2000\t", kept.read_text())

    def test_version_1(self):
        path = self.bookmark_file()
        header, first, second = BOOKMARKS_VERSION_1.splitlines(keepends=True)
        for content in [BOOKMARKS_VERSION_1, b"\xef\xbb\xbf" + BOOKMARKS_VERSION_1.replace(b"\n", b"\r\n"),
                        BOOKMARKS_VERSION_1.replace(b"\n", b"  \n \t\n"), BOOKMARKS_VERSION_1.expandtabs(),
                        header + second + first]:
            path.write_bytes(content)
            terminal = self.browse(CALLS)
            terminal.press("'")
            terminal.wait_for(words("#1499", "before the stall"), words("#2000", "the lock, café"))
            terminal.press("j", "Enter")
            terminal.wait_for_cursor(2000)

    def test_a_file_that_is_not_utf_8_is_named_and_left_alone(self):
        path = self.bookmark_file()
        path.write_text(BOOKMARKS_VERSION_1.decode(), encoding="utf-16")
        before = path.read_bytes()
        terminal = self.browse(CALLS)
        terminal.press("m")
        terminal.wait_for("not UTF-8 text")
        self.quit(terminal)
        self.assertEqual(path.read_bytes(), before)

    def test_a_file_that_is_not_understood_is_left_alone(self):
        path = self.bookmark_file()
        for content in [b"tracenav bookmarks 2\nnew things\n", b"tracenav bookmarks 10\n",
                        *(BOOKMARKS_VERSION_1 + line for line in (b"junk", b"-1\t5\tx", b"1\t5.5\tx", b"1\t" + b"9" * 20))]:
            path.write_bytes(content)
            terminal = self.browse(CALLS, size=(200, 24))
            terminal.press("1", "g", "j", "m")
            terminal.wait_for(" #1 ", "left as it is")
            self.quit(terminal)
            self.assertEqual(path.read_bytes(), content)


class ConfigurationTest(PaneTest):
    def test_keys_colours_and_settings_from_windows(self):
        self.configure(b"\xef\xbb\xbf# mine\r\n\r\nbind J down  # too\r\nbind j none\r\nbind F5 report\r\nbind ? none\r\n"
                       b"color bar 201 22 bold\r\nset ascii on\r\nset loops off\r\nset mouse off")
        terminal = self.browse(CALLS)
        terminal.press("E", "1", "g", "j", "J", "j", "J", "2")
        self.assertTrue(terminal.wait_for(" #2 ", "F1 help", "load_entry(0)").isascii())
        self.assertRegex(terminal.text(colours=True), r"38;5;201m.*48;5;22m")
        self.assertEqual(terminal.variable("mouse_any_flag"), "0")
        terminal.press("F5")
        terminal.wait_for("Report]")

    def test_colours_by_red_green_and_blue_are_no_comments(self):
        self.configure("#decade\ncolor bar #FF00fe #005f00 bold #facade\ncolor time #808081 #grey\nset loops on #efface\n")
        colours = self.browse(CALLS).text(colours=True)
        self.assertRegex(colours, r"38;5;201m.*48;5;22m")
        self.assertRegex(colours, r"38;5;244m(\033\[49m)?@0\.0")

    def test_control_keys_that_also_stand_for_enter_and_backspace(self):
        terminal = self.browse(KERNEL)
        terminal.type("t#100\b\n")
        terminal.wait_for_cursor(10)
        terminal.type("\b\n")
        terminal.wait_for(" #0 ", "fold or unfold")
        self.configure("bind C-j down\nbind C-h up\n")
        terminal = self.browse(KERNEL)
        terminal.type("t#100\b\n\n\n\n\b")
        terminal.wait_for_cursor(12)

    def test_a_mistake_gives_file_and_line(self):
        for line in "bind j nothing", "bind Meta-Q down", "bind j", "color bar pink", "color none red", "set mouse 3", "\033c":
            path = self.configure(f"# fine\r\nbind J down\n{line}\n")
            terminal = self.start(CALLS)
            self.assertEqual(terminal.wait_for_exit(), 1)
            self.assertIn(f"{path}:3: ", terminal.errors())
            self.assertNotIn("\033", terminal.errors())


class HandingOverTest(PaneTest):
    def test_the_copied_command_opens_the_same_place(self):
        trace = self.scratch / "it's a $trace"
        shutil.copy(KERNEL, trace)
        terminal = self.browse(trace.name)
        self.go(terminal, 1190)
        row, command = copy(terminal, "yY")
        self.assertEqual(row, "93.151494227 ping-202 sched_waking: comm=pong pid=204 prio=120 target_cpu=002")
        self.assertEqual(shlex.split(command), ["tracenav", "--at", "#1190", str(trace.resolve())])
        self.browse(*shlex.split(command)[1:]).wait_for_cursor(1190)

    def test_the_editor_gets_file_and_line(self):
        editor = self.scratch / "my editor"
        editor.write_text('#!/bin/sh\nprintf "<%s>" "$@"\nread -r line\n')
        editor.chmod(0o755)
        source = EXAMPLES / "uftrace-stall.c"
        line = source.read_text().split("\n").index("static enum status db_get(const char *key)") + 1
        terminal = self.browse("--at", "#1999", CALLS, size=(200, 24), VISUAL="", EDITOR=f"'{editor}' -x")
        terminal.press("o")
        terminal.wait_for(f"<-x><+{line}><{source}>")
        terminal.resize(100, 30)
        terminal.press("Enter")
        terminal.wait_for("db_get", re.compile(r"^(?=.{99}\n\Z) #1999 ", re.M))
        terminal.press("Down")
        terminal.wait_for_cursor(2000)
        terminal = self.browse("--at", "#1999", CALLS, VISUAL="./no-such-editor")
        terminal.press("o")
        terminal.wait_for("no-such-editor: No such file")

    def test_a_source_path_reaches_no_shell_and_is_no_option_or_pipe(self):
        name = "-c $(touch ran);`touch ran`.c"
        trace = shutil.copytree(CALLS, self.scratch / "trace", copy_function=shutil.copyfile)
        debug = trace / "kvserver.dbg"
        debug.write_text(re.sub(r"^(L: \d+) .*", rf"\1 {name}", debug.read_text(), flags=re.M))
        editor = self.scratch / "editor"
        editor.write_text('#!/bin/sh\nprintf "<%s>" "$2"\nread -r line\n')
        editor.chmod(0o755)
        os.mkfifo(self.scratch / name)
        terminal = self.browse("--at", "#1999", trace, size=(200, 24), VISUAL=str(editor))
        terminal.press("o")
        terminal.wait_for(f"{name}: no such source file")
        (self.scratch / name).unlink()
        (self.scratch / name).touch()
        terminal.press("o")
        terminal.wait_for(f"<{self.scratch.resolve() / name}>")
        terminal.press("Enter")
        terminal.wait_for_cursor(1999)
        self.assertFalse((self.scratch / "ran").exists())

    def test_an_export_is_that_of_the_command(self):
        terminal = self.browse("--at", "#1000", CALLS, size=ROOMY)
        terminal.press("v")
        self.go(terminal, 2500)
        terminal.press("v")
        terminal.enter("&", "worker-2")
        for key, kind, name in ("c", "chrome", "export.json"), ("f", "folded", "export.folded"):
            terminal.press("X", key, "Enter")
            terminal.wait_for(f"wrote {name}")
            self.assertTrue((self.scratch / name).read_text() == self.output(
                "export", "--format", kind, "--from", "#1000", "--to", "#2500", "--grep", "worker-2", CALLS))

    def test_closing_and_reloading_do_not_drop_an_export(self):
        os.mkfifo(self.scratch / "pipe")
        terminal = self.browse(CALLS)
        terminal.type("Xf\x15pipe\ry")
        for number, key in enumerate("qRX", 1):
            terminal.type(key)
            terminal.wait_for("pipe is still being written")
            self.go(terminal, number)
        self.assertTrue((self.scratch / "pipe").read_text() == self.output("export", "--format", "folded", CALLS))
        terminal.wait_for("wrote pipe")


class ChangingTraceTest(PaneTest):
    def test_reloading_a_grown_trace_keeps_cursor_and_filter(self):
        recording = Recording("early", "late", "other")
        for _ in range(10):
            recording.call("early")
            recording.call("other")
        trace = recording.write(self.scratch / "growing")
        terminal = self.browse("--at", "#21", trace)
        terminal.press("1")
        self.filter(terminal, "&", "early|late", 20)
        for _ in range(5):
            recording.call("late")
        (trace / "100.dat").write_bytes(recording.records[100])
        terminal.press("R")
        terminal.wait_for(" #21 ", "30 matches", "[1 Events]")
        terminal.press("G")
        terminal.wait_for(" #49 ", "late()")
        shutil.rmtree(trace)
        terminal.press("R")
        terminal.wait_for("No such file", " #49 ")

    def test_damage_has_a_banner_until_it_is_read(self):
        trace = shutil.copytree(CALLS, self.scratch / "cut", copy_function=shutil.copyfile)
        (trace / "26702.dat").write_bytes((CALLS / "26702.dat").read_bytes()[:5003])
        count = self.output("dump", "--count", trace, status=3).strip()
        terminal = self.start(trace, size=ROOMY)
        terminal.wait_for(words("26702.dat", "1 problem"))
        terminal.press("i")
        terminal.wait_for(words("events", count))
        terminal.enter("/", "26702.dat")
        terminal.wait_for("26702.dat")
        terminal.press("q")
        terminal.wait_for("main()", without="1 problem")
        self.quit(terminal)

    def test_a_trace_that_ends_in_mid_record_is_whole_after_a_reload(self):
        recording = Recording("main", "work")
        recording.enter("main")
        for _ in range(3):
            recording.call("work")
        recording.leave("main")
        recording.files["100.dat"] = bytes(recording.records[100][:4 * 16 + 5])
        trace = recording.write(self.scratch / "growing")
        terminal = self.browse("--at", "#3", trace, size=ROOMY)
        terminal.wait_for("1 problem", "main()  (no return seen)")
        (trace / "100.dat").write_bytes(recording.records[100])
        terminal.press("R")
        terminal.wait_for(" #3 ", words("7.000 us", "main()"), without="problem")

    def test_a_trace_that_shrinks_or_vanishes_under_the_browser(self):
        for name, harm in ("cut", lambda trace: os.truncate(trace / "100.dat", 1000)), ("gone", shutil.rmtree):
            trace = long_recording().write(self.scratch / name)
            self.output("index", trace)
            terminal = self.browse("--open", "events", trace, size=ROOMY)
            harm(trace)
            self.go(terminal, LONG_EVENTS // 2)
            terminal.wait_for("problem" if name == "cut" else "@0.200001000")
            for key in "2345":
                terminal.press(key)
                terminal.wait_for(f"[{key} ", without=re.compile(r"filtering \d"))
            self.quit(terminal)
