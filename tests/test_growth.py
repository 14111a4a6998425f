"""An index is extended when its trace has grown or its build was interrupted, and answers as a new one would."""
import fcntl
import os
import subprocess
import time

import tracedat_builder
from ctf_builder import Trace, lttng_kernel, pack, string
from ftrace_builder import line
from growth_support import GrowthTest, Replay, graph_text, kernel_text, overlapping_calls, threads
from scan_support import CALLS, FRAMES, JOBS
from support import EXAMPLES, command_line
from uftrace_builder import BASE, SESSION, Recording, seconds


class CutAnywhere(GrowthTest):
    def check(self, whole, least_reused=0.5):
        replay = Replay(whole, self.scratch / "growing")
        shares = [self.assert_as_fresh(replay.path) for _ in replay.steps(5)]
        self.assertGreater(max(shares), least_reused, shares)

    def test_uftrace(self):
        self.check(threads().write(self.scratch / "whole"))

    def test_uftrace_with_threads_that_come_and_go(self):
        recording = Recording("main", "serve")
        for tid in range(101, 201):
            recording.enter("main", tid=tid)
            for _ in range(40):
                recording.call("serve", tid=max(tid - 1, 101))
        recording.call("main")
        replay = Replay(recording.write(self.scratch / "whole"), self.scratch / "growing")
        files = sorted(replay.contents, key=lambda path: (path.name == "100.dat", path.name))
        for count in (70, 85, 101):
            for path in files[:count]:
                replay.grow_file(path, len(replay.contents[path]))
            share = self.assert_as_fresh(replay.path)
        self.assertGreater(share, 0.3)

    def test_ftrace_text(self):
        self.check(self.written("whole", kernel_text()))

    def test_function_graph(self):
        self.check(self.written("whole", graph_text()))

    def test_ctf(self):
        self.check(JOBS, 0.3)

    def test_ctf_without_packets(self):
        whole = self.unpack("ctf/zephyr-style-threads")
        self.check(next(path for path in sorted(whole.rglob("metadata"))).parent, -1)

    def test_apitrace(self):
        self.check(self.written("whole", overlapping_calls()))

    def test_a_real_apitrace(self):
        """It is too small to be sure of a checkpoint."""
        self.check(FRAMES, -1)

    def test_two_traces_at_once(self):
        text = "".join(line(90_000_000 + at * 9, "sched_waking: comm=sh pid=7 prio=120 target_cpu=000") for at in range(270))
        replays = [Replay(threads().write(self.scratch / "whole"), self.scratch / "calls"),
                   Replay(self.written("whole.txt", text), self.scratch / "text")]
        shares = [self.assert_as_fresh(*(replay.path for replay in replays))
                  for _ in zip(*(replay.steps(3) for replay in replays))]
        self.assertGreater(max(shares), 0.3, shares)

    def test_a_format_that_is_sorted_first_is_indexed_anew(self):
        replay = Replay(EXAMPLES / "node-requests.json", self.scratch / "growing")
        self.assertEqual([self.assert_as_fresh(replay.path) for _ in replay.steps(2)], [0, 0])

    def test_the_end_of_one_stream_in_the_middle_of_the_others(self):
        replay = Replay(threads().write(self.scratch / "whole"), self.scratch / "growing")
        replay.grow(0.5)
        for path in [path for path in replay.contents if path.name != "101.dat"]:
            replay.grow_file(path, len(replay.contents[path]))
        self.assert_as_fresh(replay.path)
        replay.grow(1)
        self.assertTrue(0.2 < self.assert_as_fresh(replay.path) < 0.5)


class Uftrace(GrowthTest):
    def rewrite(self, recording):
        """Appends to the trace's files what the recording has gained. `info` stays as it is."""
        later = recording.write(self.scratch / f"later-{time.monotonic_ns()}")
        for path in later.iterdir():
            if path.name != "info":
                with open(self.trace / path.name, "ab") as file:
                    file.write(path.read_bytes()[file.tell():])

    def start(self):
        recording = Recording("main", "work", "rest")
        recording.enter("main")
        for _ in range(1000):
            recording.call("work")
        self.trace = recording.write(self.scratch / "trace")
        self.assertEqual(self.assert_as_fresh(self.trace), 0)
        return recording

    def test_new_threads_that_take_other_streams_numbers(self):
        recording = self.start()
        for tid in (300, 200, 150):
            for _ in range(400):
                recording.call("rest", tid=tid)
                recording.call("work", tid=300)
            self.rewrite(recording)
            self.assertGreater(self.assert_as_fresh(self.trace), 0.4)

    def test_so_many_threads_that_most_have_no_feed(self):
        recording = self.start()
        for tids in (range(2000, 3100), range(1000, 1020)):
            for tid in tids:
                for _ in range(8):
                    recording.call("rest", tid=tid)
            self.rewrite(recording)
            reused = self.assert_as_fresh(self.trace)
        self.assertGreater(reused, 0.5)

    def test_a_thread_that_comes_late_costs_what_it_is_late_by(self):
        recording = self.start()
        recording.time -= 500_500
        recording.call("rest", tid=101)
        self.rewrite(recording)
        self.assertTrue(0.4 < self.assert_as_fresh(self.trace) < 0.75)

    def test_a_line_of_task_txt_that_comes_after_its_events(self):
        recording = self.start()
        with open(self.trace / "task.txt", "a") as file:
            file.write(f'SESS timestamp={seconds(recording.time - 500_500)} pid=100 sid={SESSION[::-1]} exename="/bin/b"\n')
        (self.trace / f"sid-{SESSION[::-1]}.map").write_text(f"{BASE:x}-{BASE + 0x1000000:x} r-xp 00000000 00:00 0  /bin/b\n")
        self.assertTrue(0.4 < self.assert_as_fresh(self.trace) < 0.75)

    def test_symbols_that_come_last_rename_everything(self):
        self.start()
        symbols = (self.trace / "demo.sym").read_text()
        (self.trace / "demo.sym").unlink()
        self.assertEqual(self.assert_as_fresh(self.trace), 0)
        (self.trace / "demo.sym").write_text(symbols)
        self.assertEqual(self.assert_as_fresh(self.trace), 0)


class Ctf(GrowthTest):
    def packets(self, trace, cpu, first, count):
        return [trace.packet([(1000 * number + 10 * at + cpu, "tick", pack("I", at)) for at in range(50)], cpu, number)
                for number in range(first, first + count)]

    def test_rotation_moves_the_files_and_starts_new_ones(self):
        session = self.scratch / "session"
        for chunk in range(3):
            trace = Trace(session / "ust", {"tick": "u32 n;"})
            for cpu in range(chunk + 1):
                trace.write(f"c_{2 - cpu}", *self.packets(trace, 2 - cpu, 20 * chunk, 20))
            self.assertGreaterEqual(self.assert_as_fresh(session), 0.2 if chunk else 0)
            (session / "archives" / str(chunk)).mkdir(parents=True)
            (session / "ust").rename(session / "archives" / str(chunk) / "ust")

    def test_a_new_process_with_its_own_metadata(self):
        for number, uuid in enumerate((9, 5, 7)):
            trace = Trace(self.scratch / "session" / f"pid{uuid}", {"tick": "u32 n;"}, f"vpid = {uuid};", uuid=uuid)
            trace.write("c_0", *self.packets(trace, 0, 20 * number, 20))
            self.assertGreaterEqual(self.assert_as_fresh(self.scratch / "session"), 0.3 if number else 0)

    def test_metadata_that_comes_after_its_events(self):
        trace = Trace(self.scratch / "trace", {"tick": "u32 n;", "tock": "u32 n;"})
        text = (trace.folder / "metadata").read_text()
        (trace.folder / "metadata").write_text(text[:text.rindex("event {")])
        trace.write("c_0", trace.packet([(1, "tock", pack("I", 0))]), *self.packets(trace, 0, 1, 20))
        self.assert_as_fresh(trace.folder)
        with open(trace.folder / "metadata", "a") as file:
            file.write(text[text.rindex("event {"):])
        self.assertEqual(self.assert_as_fresh(trace.folder), 0)

    def test_a_first_switch_tells_who_ran_before_it(self):
        trace = Trace(self.scratch / "trace", {
            "tick": "u32 n;", "sched_switch": "string prev_comm; u32 prev_tid; u32 prev_state; string next_comm; u32 next_tid;",
        }, lttng_kernel())
        trace.write("c_0", *self.packets(trace, 0, 0, 12))
        self.assert_as_fresh(trace.folder)
        with open(trace.folder / "c_0", "ab") as file:
            file.write(trace.packet([(20_000, "sched_switch", string("old") + pack("II", 5, 1) + string("new") + pack("I", 6))],
                                    sequence=12))
        self.assertEqual(self.assert_as_fresh(trace.folder), 0)
        self.assertEqual(self.objects("dump", "-n", 1, trace.folder)[0]["tid"], 5)

    def test_a_cut_that_the_search_for_that_switch_has_met(self):
        trace = Trace(self.scratch / "whole", {"tick": "u32 n;", "sched_switch": "u32 prev_tid; u32 next_tid;"}, lttng_kernel())
        trace.write("c_0", *self.packets(trace, 0, 0, 20))
        replay = Replay(trace.folder, self.scratch / "growing")
        replay.grow(0.77)
        self.assert_as_fresh(replay.path)
        replay.grow(1)
        self.assertGreater(self.assert_as_fresh(replay.path), 0.5)


class OtherChanges(GrowthTest):
    def setUp(self):
        super().setUp()
        self.text = kernel_text()
        self.trace = self.written("trace", self.text)
        self.assert_as_fresh(self.trace)
        self.more = line(900_000, "sched_waking: comm=sh pid=7 prio=120 target_cpu=000")

    def test_only_appended_to(self):
        inode = self.index_file().stat().st_ino
        with open(self.trace, "a") as file:
            file.write(self.more)
        self.assertGreater(self.assert_as_fresh(self.trace), 0.8)
        self.assertEqual(self.index_file().stat().st_ino, inode)

    def test_changed_in_the_middle_as_well(self):
        self.trace.write_text(self.text[:40_000] + self.text[40_000:].replace("frame3", "frameX", 1) + self.more)
        self.assertEqual(self.assert_as_fresh(self.trace), 0)

    def test_cut_short(self):
        os.truncate(self.trace, len(self.text) - 1000)
        self.assertEqual(self.assert_as_fresh(self.trace), 0)

    def test_replaced_by_another_file(self):
        self.written("other", self.text + self.more).rename(self.trace)
        self.assertEqual(self.assert_as_fresh(self.trace), 0)

    def test_an_interrupt_beyond_what_was_surveyed_before(self):
        with open(self.trace, "a") as file:
            file.write(line(900_000, "irq_handler_entry: irq=1 name=timer"))
        self.assertEqual(self.assert_as_fresh(self.trace), 0)

    def test_another_process_is_extending_it(self):
        with open(self.trace, "a") as file:
            file.write(self.more)
        with open(self.index_file(), "rb") as held:
            fcntl.flock(held, fcntl.LOCK_EX)
            before = held.read()
            self.assertEqual(self.assert_as_fresh(self.trace), 0)
            self.assertEqual(os.pread(held.fileno(), len(before) + 1, 0), before)

    def test_an_index_that_is_mostly_waste_is_made_anew(self):
        with open(self.trace, "a") as file:
            file.write(self.more)
        os.truncate(self.index_file(), 40 << 20)
        self.assertEqual(self.assert_as_fresh(self.trace), 0)
        self.assertLess(self.index_file().stat().st_size, 1 << 20)

    def test_a_damaged_index(self):
        sound = self.index_file().read_bytes()
        with open(self.trace, "a") as file:
            file.write(self.more)
        wanted = self.answer(self.scratch / "fresh", "report", self.trace)
        for at in range(len(sound) - 1, len(sound) - 9000, -450):
            self.index_file().write_bytes(sound[:at] + bytes([sound[at] ^ 4]) + sound[at + 1:])
            self.assertEqual(self.answer(self.cache, "report", self.trace), wanted, at)


class Interrupted(GrowthTest):
    def kill(self, trace):
        """Kills a first pass that is held at nine tenths of the trace, once it has left something in the cache."""
        offset = int(trace.stat().st_size * 56.5 / 63)  # between two of the pieces that the index takes as samples
        env = {**self.env, **self.preloading("hold_reads"), "HOLD_FILE": str(trace), "HOLD_OFFSET": str(offset)}
        with subprocess.Popen(command_line("index", trace), env=env, stdin=subprocess.DEVNULL) as process:
            try:
                deadline = time.monotonic() + 20
                while not list(self.cache.rglob("*.index")):
                    self.assertTrue(process.poll() is None and time.monotonic() < deadline)
                    time.sleep(0.01)
            finally:
                process.kill()

    def test_a_killed_pass_is_resumed(self):
        trace = self.written("trace", kernel_text(4000))
        self.kill(trace)
        self.assertTrue(0 < self.assert_as_fresh(trace) < 0.95)

    def test_also_if_the_trace_has_grown_since(self):
        replay = Replay(self.written("whole", kernel_text(4000)), self.scratch / "growing")
        replay.grow(0.8)
        self.kill(replay.path)
        replay.grow(1)
        self.assertTrue(0 < self.assert_as_fresh(replay.path) < 0.75)

    def kernel_pages(self):
        trace = tracedat_builder.Trace()
        trace.buffers[0].cpus = {cpu: tracedat_builder.busy_cpu(trace, cpu, 2000) for cpu in range(2)}
        trace.write(self.scratch / "trace.dat")
        return self.scratch / "trace.dat"

    def test_other_formats_too(self):
        """A limit on the size of files leaves the index as a kill would, and at a known place."""
        traces = [JOBS, CALLS, self.written("calls", overlapping_calls()), self.unpack("perf/switch-events"),
                  self.kernel_pages()]
        for trace in traces:
            with self.subTest(trace.name):
                size = self.objects("info", trace)[0]["index"]["bytes"]
                for path in self.cache.rglob("*.index"):
                    path.unlink()
                subprocess.run(["prlimit", f"--fsize={size * 9 // 10}", *command_line("index", trace)], env=self.env,
                               stdin=subprocess.DEVNULL, capture_output=True, timeout=120)
                self.assertTrue(0 < self.assert_as_fresh(trace) < 1, trace)
