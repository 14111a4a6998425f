"""`dump --follow` prints each event once, as it comes."""
import json
import os
import shutil
import subprocess
import time
import zlib
from pathlib import Path

from ctf_builder import Trace, pack
from ftrace_builder import line, mark
from growth_support import FollowTest, Replay, graph_text, kernel_text, overlapping_calls, threads, wait_until
from scan_support import CALLS, FRAMES, JOBS
from support import EXAMPLES, command_line
from uftrace_builder import Recording


def wake(time):
    return line(time, "sched_waking: comm=sh pid=7 prio=120 target_cpu=000")


def append(path, text):
    with open(path, "a") as file:
        file.write(text)


class CutAnywhere(FollowTest):
    def check(self, whole, in_order=True):
        """Waits for more output after each step, so that every cut is met."""
        wanted = self.objects("dump", whole)
        replay = Replay(whole, self.scratch / "growing")
        replay.grow(0.1)
        follower, seen = self.follow("-f", "json", replay.path), 0
        for _ in replay.steps(3):
            seen = follower.wait_for_lines(seen + 1)
        follower.wait_for_lines(len(wanted))
        if in_order:
            self.assertEqual([self.essence(event) for event in follower.events()], [self.essence(event) for event in wanted])
        self.assert_same_events(follower.events(), wanted)
        self.assertRegex(follower.errors(), "^$" if in_order else "^(tracenav: some events were written late.*\n)?$")
        return replay.path

    def test_uftrace(self):
        self.assert_as_fresh(self.check(threads().write(self.scratch / "whole"), in_order=False))

    def test_ctf(self):
        self.check(JOBS, in_order=False)

    def test_ftrace_text(self):
        self.check(self.written("whole", kernel_text().replace("\n  lines", "")))

    def test_a_line_is_not_printed_before_its_end_however_long_that_takes(self):
        packer = zlib.compressobj(wbits=31)
        for name, pack_part in (("plain", bytes), ("gzip", lambda part: packer.compress(part) + packer.flush(zlib.Z_SYNC_FLUSH))):
            trace = self.written(name, pack_part((wake(1) + wake(2)[:-20]).encode()))
            follower = self.follow(trace)
            follower.wait_for_lines(1)
            time.sleep(1)  # longer than a last event is held
            with open(trace, "ab") as file:
                file.write(pack_part(wake(2)[-20:].encode()))
            follower.wait_for_lines(2)
            self.assertEqual((follower.lines(keepends=True), follower.errors()), ([wake(1), wake(2)], ""))
            follower.stop()

    def test_apitrace(self):
        self.check(self.written("whole", overlapping_calls()))

    def test_no_cut_is_damage(self):
        """The range lies within the trace, so it ends after the first look."""
        wholes = [CALLS, JOBS, FRAMES, self.written("graph", graph_text()), self.unpack("uftrace/kernel-calls"),
                  self.unpack("ctf/barectf-bits-le")]
        for number, whole in enumerate(wholes):
            replay = Replay(whole, self.scratch / f"growing-{number}")
            for _ in replay.steps(6, seed=number):
                done = self.run_program("dump", "--follow", "--to", "1%", replay.path)
                self.assertNotRegex(done.stderr, b"cut|ends in|damage|overwritten", whole)


class Order(FollowTest):
    def test_a_late_thread_is_printed_once_and_that_is_said(self):
        recording = Recording("work", "rest")
        for _ in range(300):
            recording.call("work")
            recording.call("rest", tid=101)
        replay = Replay(recording.write(self.scratch / "whole"), self.scratch / "growing")
        replay.grow_file(replay.path / "101.dat", 0)
        replay.grow_file(replay.path / "100.dat", 1 << 20)
        follower = self.follow(replay.path)
        follower.wait_for_lines(301)
        replay.grow(1)
        follower.wait_for_lines(601)
        self.assertEqual([text.split("| ")[1] for text in follower.lines()[1:]], ["work();"] * 300 + ["rest();"] * 300)
        wait_until(lambda: "written late" in follower.errors())

    def test_a_format_that_is_sorted_first_goes_on_by_time(self):
        def event(time):
            return json.dumps({"ph": "i", "name": f"at{time}", "ts": time, "pid": 1, "tid": 1}) + ",\n"

        trace = self.written("trace.json", "[" + event(10) + event(20))
        follower = self.follow("-f", "json", trace)
        follower.wait_for_lines(2)
        append(trace, event(40) + event(15) + event(30))
        follower.wait_for_lines(4)
        self.assertEqual([event["name"] for event in follower.events()], ["at10", "at20", "at30", "at40"])
        self.assertIn("1 event came too late", follower.errors())

    def test_files_that_are_gone_for_a_while_are_not_printed_again(self):
        trace = Trace(self.scratch / "session" / "ust", {"tick": "u32 n;"})
        packets = [trace.packet([(number, "tick", pack("I", number))], sequence=number) for number in range(3)]
        trace.write("c_0", *packets[:2])
        Trace(self.scratch / "session" / "other", {"tick": "u32 n;"}, uuid=2)
        follower = self.follow("-f", "json", self.scratch / "session")
        follower.wait_for_lines(2)
        before = self.index_file().stat().st_ino
        trace.folder.rename(self.scratch / "session" / ".hidden")
        wait_until(lambda: self.index_file().stat().st_ino != before)
        with open(self.scratch / "session" / ".hidden" / "c_0", "ab") as file:
            file.write(packets[2])
        (self.scratch / "session" / ".hidden").rename(self.scratch / "session" / "archived")
        follower.wait_for_lines(3)
        self.assertEqual([event["fields"]["n"] for event in follower.events()], [0, 1, 2])

    def test_a_value_of_zero_before_the_recorder_has_told_its_size(self):
        recording = Recording("work")
        recording.time += 2  # so that now and then the time after it reads as the header of a loss
        for _ in range(200):
            recording.call("work", bytes(8))
            recording.time += 8
        trace = recording.write(self.scratch / "trace")
        (trace / "info").unlink()
        follower = self.follow("-f", "json", trace)
        follower.wait_for_lines(400)
        self.assertEqual(({event["kind"] for event in follower.events()}, follower.errors()), ({"enter", "exit"}, ""))

    def test_a_trace_that_is_replaced_starts_again(self):
        trace = self.written("trace", wake(500) + wake(600))
        follower = self.follow(trace)
        follower.wait_for_lines(2)
        self.written("other", wake(1)).rename(trace)
        follower.wait_for_lines(3)
        append(trace, wake(2))
        follower.wait_for_lines(4)
        self.assertEqual("".join(follower.lines(keepends=True)), wake(500) + wake(600) + wake(1) + wake(2))
        self.assertIn("starting again", follower.errors())


class Selections(FollowTest):
    def setUp(self):
        super().setUp()
        self.trace = self.written("trace", wake(1) + mark(2, "old") + wake(3))

    def test_filters_and_a_limit(self):
        follower = self.follow("--grep", "old|new", "-n", 2, self.trace)
        follower.wait_for_lines(1)
        append(self.trace, wake(4) + mark(5, "new") + mark(6, "newer"))
        self.assertEqual((follower.wait(), follower.lines(keepends=True)), (0, [mark(2, "old"), mark(5, "new")]))

    def test_a_field_that_no_event_has_yet(self):
        follower = self.follow("--where", "irq == 9", "-n", 1, self.trace)
        wait_until(follower.errors)
        append(self.trace, line(7, "irq_handler_entry: irq=9 name=acpi"))
        self.assertEqual((follower.wait(), len(follower.lines())), (0, 1))

    def test_from_the_end_stays_where_that_was_and_to_ends_it(self):
        follower = self.follow("--from", "100%", "--to", "10.000005", self.trace)
        follower.wait_for_lines(1)
        append(self.trace, wake(4) + wake(5) + wake(6))
        self.assertEqual((follower.wait(), follower.lines(keepends=True)), (0, [wake(3), wake(4), wake(5)]))

    def test_cuts(self):
        whole = threads(60).write(self.scratch / "whole")
        replay = Replay(whole, self.scratch / "growing")
        replay.grow(0.5)
        wanted = self.output("dump", "-F", "rest", whole).splitlines()
        follower = self.follow("-F", "rest", replay.path)
        follower.wait_for_lines(10)
        replay.grow(1)
        wait_until(lambda: sum("rest()" in text for text in follower.lines()) == len(wanted) - 1)

    def test_a_count_is_printed_whenever_it_has_changed(self):
        trace = self.written("counted", wake(1))
        follower = self.follow("--count", "--grep", "note", "--limit", 3, trace)
        wait_until(lambda: follower.lines() == ["0"])
        append(trace, mark(2, "note") + wake(3))
        wait_until(lambda: follower.lines() == ["0", "1"])
        append(trace, wake(4) + "".join(mark(time, "note") for time in range(5, 9)))
        self.assertEqual((follower.wait(), follower.lines()), (0, ["0", "1", "3"]))

    def test_what_it_cannot_do(self):
        self.assertIn("--spans", self.errors("dump", "--follow", "--spans", "running", self.trace, status=2))
        self.errors("report", "--follow", self.trace, status=2)
        self.assertIn("No such file", self.errors("dump", "--follow", self.scratch / "absent", status=1))
        self.errors("dump", "--follow", self.written("noise", b"\xff\x01" * 100_000), status=1)


class Pipes(FollowTest):
    def feed(self, follower, pipe):
        text = kernel_text(20)
        cut = text.index("sched_waking", 5000)
        pipe.write(text[:cut].encode())
        pipe.flush()
        follower.wait_for_lines(text[:cut].count("\n"))
        pipe.write(text[cut:].encode())
        pipe.close()
        self.assertEqual((follower.wait(), "".join(follower.lines(keepends=True))), (0, text))
        self.assertRegex(follower.errors(), "^(tracenav: waiting for more.*\n)?$")
        self.assertEqual(list(self.cache.rglob("*.index")), [])

    def test_standard_input(self):
        follower = self.follow("-", stdin=subprocess.PIPE)
        self.feed(follower, follower.process.stdin)

    def test_a_fifo(self):
        os.mkfifo(self.scratch / "trace_pipe")
        follower = self.follow(self.scratch / "trace_pipe")
        wait_until(lambda: "waiting for more" in follower.errors())
        self.feed(follower, open(self.scratch / "trace_pipe", "wb"))

    def test_a_record_that_is_cut_at_the_very_end_is_damage(self):
        follower = self.follow("-", stdin=subprocess.PIPE)
        follower.process.stdin.write((wake(1) + wake(2)[:30]).encode())
        follower.process.stdin.close()
        self.assertEqual((follower.wait(), follower.lines()[0] + "\n"), (3, wake(1)))

    def test_nothing_comes(self):
        follower = self.follow("-", stdin=subprocess.PIPE)
        follower.process.stdin.close()
        self.assertEqual(follower.wait(), 1)
        self.assertIn("nothing came", follower.errors())


class Idle(FollowTest):
    def test_it_sleeps_until_the_trace_changes(self):
        folder = self.scratch / "session"
        folder.mkdir()
        follower = self.follow(folder)
        wait_until(lambda: "waiting for more" in follower.errors())
        shutil.copytree(JOBS, self.scratch / "ust")
        (self.scratch / "ust").rename(folder / "ust")
        follower.wait_for_lines(4000)

        def wake_ups():
            return [text for status in sorted(Path(f"/proc/{follower.process.pid}/task").glob("*/status"))
                    for text in status.read_text().splitlines() if "ctxt_switches" in text]

        def rests():
            before = wake_ups()
            (self.scratch / "beside").write_text("a file beside the trace")
            time.sleep(1.2)
            return wake_ups() == before

        (self.scratch / "beside").touch()
        wait_until(rests)

    def test_it_ends_when_its_reader_does(self):
        with subprocess.Popen(command_line("dump", "--follow", EXAMPLES / "atrace-markers.txt", "--grep", "nowhere"),
                              env=self.env, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as process:
            self.addCleanup(process.kill)
            process.stdout.close()
            self.assertEqual(process.wait(120), 0)
