"""CTF: tasks, calls and the names of functions."""
import os

from ctf_builder import LTTNG_UST, Trace, lttng_kernel, pack, string, write_elf
from support import ProgramTest

SWITCH = "char prev_comm[16]; s32 prev_tid; u64 prev_state; char next_comm[16]; s32 next_tid;"


def switch(time, before, after, state=0, name="sched_switch"):
    return time, name, pack("16siQ16si", *before, state, *after)


class MeaningTest(ProgramTest):
    def calls(self, *args):
        return {row["name"]: (row["calls"], row["total_ns"]) for row in self.objects("report", *args)
                if row["total_ns"]}


class Kernel(MeaningTest):
    def test_tasks_follow_switches_and_a_syscall_spans_them(self):
        trace = Trace(self.scratch / "trace", {"sched_switch": SWITCH, "syscall_entry_read": "",
                                               "syscall_exit_read": "s32 ret;", "irq_handler_entry": "",
                                               "irq_handler_exit": ""}, lttng_kernel())
        trace.write("c0", trace.packet([(10, "syscall_entry_read", b""), switch(20, ("cat", 7), ("swapper/0", 0), 1),
                                        (30, "irq_handler_entry", b""), (34, "irq_handler_exit", b"")]))
        trace.write("c1", trace.packet([switch(40, ("swapper/1", 0), ("cat", 7)),
                                        (60, "syscall_exit_read", pack("i", -4))], cpu=1))
        events = self.objects("dump", trace.folder)
        self.assertEqual([event["task"] for event in events],
                         ["cat-7", "cat-7", "swapper/0-0", "swapper/0-0", "swapper/1-0", "cat-7"])
        self.assertEqual((events[-1]["duration_ns"], events[-1]["fields"]["retval"]), (50, -4))
        self.assertEqual(self.calls(trace.folder), {"read": (1, 50), "irq_handler": (1, 4)})

    def test_the_older_names_of_syscalls(self):
        trace = Trace(self.scratch / "trace", {"sys_open": "", "exit_syscall": "s32 ret;"}, lttng_kernel("3.2", 0),
                      "s32 tid;")
        trace.write("c0", trace.packet([(10, "sys_open", pack("i", 7)), (15, "exit_syscall", pack("ii", 7, 3))]))
        self.assertEqual(self.calls(trace.folder), {"open": (1, 5)})

    def test_what_prev_state_means_depends_on_the_versions(self):
        cases = [("6.1", 13, 0x100, "runnable"), ("6.1", 13, 2, "blocked"), ("6.1", 13, 0x80, "sleeping"),
                 ("4.15", 10, 0x402, "sleeping"), ("4.4", 8, 0x82, "blocked"), ("4.4", 8, 0x800, "runnable")]
        for number, (release, minor, state, word) in enumerate(cases):
            trace = Trace(self.scratch / str(number), {"sched_switch": SWITCH}, lttng_kernel(release, minor))
            trace.write("c0", trace.packet([switch(1, ("a", 7), ("b", 8), state), switch(9, ("b", 8), ("a", 7))]))
            tasks = {task["tid"]: task for task in self.objects("stacks", "--at", "#0", trace.folder)}
            self.assertEqual(tasks[7]["state"], word, cases[number])

    def test_later_patch_releases_of_lttng_report_states(self):
        for minor, patch, states in ((10, 12, ["sleeping"]), (9, 15, ["sleeping"]), (10, 11, []), (9, 14, [])):
            trace = Trace(self.scratch / f"{minor}.{patch}", {"sched_switch": SWITCH},
                          lttng_kernel("4.19", minor) + f"tracer_patchlevel = {patch};")
            trace.write("c0", trace.packet([switch(1, ("a", 7), ("b", 8), 0x80), switch(9, ("b", 8), ("c", 9))]))
            self.assertEqual([task["state"] for task in self.objects("stacks", "--at", "#1", trace.folder)
                              if task["tid"] == 7], states)

    def test_prev_state_has_the_kernel_s_letters(self):
        for release, minor, labels in (("6.1", 13, {0: "R", 1: "S", 2: "D", 0x80: "I", 0x100: "R+"}),
                                       ("4.4", 8, {2: "D", 0x82: "D|K", 0x40: "x", 0x800: "R+"})):
            trace = Trace(self.scratch / release, {"sched_switch": SWITCH}, lttng_kernel(release, minor))
            trace.write("c0", trace.packet([switch(state, ("a", 7), ("b", 8), state) for state in sorted(labels)]))
            self.assertEqual({event["fields"]["prev_state"]: event["labels"]["prev_state"]
                              for event in self.objects("dump", trace.folder)}, labels)
        self.assertEqual(self.output("dump", "--count", "--where", "prev_state == D", self.scratch / "6.1"), "1\n")

    def test_interrupts_and_probed_functions_are_named(self):
        trace = Trace(self.scratch / "trace", {
            "irq_handler_entry": "string name;", "irq_handler_exit": "", "irq_softirq_entry": "u32 vec;",
            "irq_softirq_exit": "u32 vec;", "x86_irq_vectors_local_timer_entry": "",
            "x86_irq_vectors_local_timer_exit": "", "vfs_fsync_entry": "", "vfs_fsync_return": ""}, lttng_kernel())
        calls = [(0, string("eno1"), b""), (0, string("i915"), b""), (2, pack("I", 9), pack("I", 9)),
                 (2, pack("I", 77), pack("I", 77)), (4, b"", b""), (6, b"", b"")]
        trace.write("c0", trace.packet(event for at, (kind, entry, end) in enumerate(calls, 1)
                                       for event in ((10 * at, kind, entry), (11 * at, kind + 1, end))))
        self.assertEqual(self.calls(trace.folder), {
            "irq:eno1": (1, 1), "irq:i915": (1, 2), "softirq:RCU": (1, 3), "softirq:77": (1, 4),
            "irq:local_timer": (1, 5), "vfs_fsync": (1, 6)})

    def test_perf_s_raw_system_calls_are_named_for_its_machine(self):
        classes = dict.fromkeys(("raw_syscalls:sys_enter", "raw_syscalls:sys_exit"), "u32 common_flags; s32 id;")
        for machine, name in (("x86_64", "uname"), ("aarch64", "read"), ("vax", "syscall_63")):
            trace = Trace(self.scratch / machine, classes, f'machine = "{machine}";')
            trace.write("c0", trace.packet([(1, 0, pack("Ii", 0, 63)), (4, 1, pack("Ii", 0, 63))]))
            self.assertEqual(self.calls(trace.folder), {name: (1, 3)})

    def test_the_kernel_s_flags(self):
        def numbers(trace, where):
            return [event["number"] for event in self.objects("dump", "--where", where, trace.folder)]

        perf = Trace(self.scratch / "perf", {"demo:tick": "u32 common_flags; u32 common_preempt_count;"})
        perf.write("c0", perf.packet([(1, 0, pack("II", 1, 0)), (2, 0, pack("II", 8, 0x12))]))
        self.assertEqual([numbers(perf, where) for where in ("irqs_off", "preempt_count == 2")], [[0], [1]])
        lttng = Trace(self.scratch / "lttng", {"tick": ""}, lttng_kernel(), "s32 interruptible;")
        lttng.write("c0", lttng.packet([(time, 0, pack("i", flag)) for time, flag in enumerate([1, 0, -1])]))
        self.assertEqual([numbers(lttng, where) for where in ("irqs_off", "!irqs_off")], [[1], [0]])
        self.assertIn("preempt_count", self.errors("dump", "--where", "preempt_count == 0", lttng.folder, status=2))

    def tasks(self, position, folder):
        return {task["task"]: task["state"] for task in self.objects("stacks", "--at", position, folder)}

    def processes(self, folder):
        return {task["task"]: task.get("pid") for task in self.objects("info", folder)[0]["tasks"]}

    def test_a_wake_up_makes_a_task_runnable(self):
        for name, tid in (("sched_waking", "tid"), ("sched_wakeup", "tid"), ("sched_wakeup_new", "tid"),
                          ("sched:sched_wakeup", "pid")):
            with self.subTest(name):
                trace = Trace(self.scratch / name, {"sched_switch": SWITCH, name: f"char comm[16]; s32 {tid};"},
                              lttng_kernel())
                trace.write("c0", trace.packet([switch(1, ("a", 7), ("b", 8), 1), (2, name, pack("16si", "swapper", 0)),
                                                (3, name, pack("16si", "a2", 7)), switch(9, ("b", 8), ("a2", 7), 1)]))
                self.assertEqual(self.tasks("#1", trace.folder), {"a-7": "sleeping", "b-8": "running"})
                self.assertEqual(self.tasks("#2", trace.folder), {"a2-7": "runnable", "b-8": "running"})

    def test_zephyr_makes_a_thread_ready(self):
        thread = "u32 thread_id; char name[20];"
        trace = Trace(self.scratch / "trace", dict.fromkeys(("thread_switched_in", "thread_ready"), thread))
        trace.write("s", trace.packet([(1, 0, pack("I20s", 7, "main")), (2, 1, pack("I20s", 8, "sensor"))]))
        self.assertEqual(self.tasks("#1", trace.folder), {"main-7": "running", "sensor-8": "runnable"})

    def test_a_fork_names_the_child_and_its_process(self):
        trace = Trace(self.scratch / "trace", {"sched_process_fork": "char child_comm[16]; s32 child_tid, child_pid;",
                                               "e": ""}, lttng_kernel(), "s32 tid;")
        trace.write("c0", trace.packet([(1, 0, pack("i16sii", 7, "worker", 9, 7)), (2, "e", pack("i", 9))]))
        self.assertEqual(self.processes(trace.folder)["worker-9"], 7)

    def test_a_fork_in_perf_tells_no_process(self):
        trace = Trace(self.scratch / "trace", {"cycles": "s32 perf_tid;", "sched:sched_process_fork":
                                               "s32 perf_tid; string child_comm; s32 child_pid;"})
        trace.write("s", trace.packet([(1, 1, pack("i", 7) + string("worker") + pack("i", 9)), (2, 0, pack("i", 9))]))
        self.assertIsNone(self.processes(trace.folder)["worker-9"])

    def test_the_state_dump_names_tasks_from_then_on(self):
        trace = Trace(self.scratch / "trace", {"lttng_statedump_process_state": "s32 tid, pid; char name[16];",
                                               "e": ""}, lttng_kernel(), "s32 tid;")
        trace.write("c0", trace.packet([(1, "e", pack("i", 9)), (2, 0, pack("iii16s", 3, 9, 5, "daemon")),
                                        (3, "e", pack("i", 9))]))
        before, _, after = (event["task"] for event in self.objects("dump", trace.folder))
        self.assertNotIn("daemon", before)
        self.assertEqual(after, "daemon-9")
        self.assertEqual(self.processes(trace.folder)["daemon-9"], 5)

    def test_an_event_with_a_known_name_and_other_fields_means_nothing(self):
        trace = Trace(self.scratch / "trace", {"sched_waking": "string tid;"}, context="s32 vtid; char procname[17];")
        trace.write("s", trace.packet([(1, 0, pack("i17s", 7, "a") + string(8))]))
        self.assertEqual(self.tasks("#0", trace.folder), {"a-7": "running"})

    def test_perf(self):
        trace = Trace(self.scratch / "trace", {"sched:sched_switch": "s32 perf_tid; s32 perf_pid; u32 perf_cpu; "
                                               + SWITCH.replace("_tid", "_pid"), "cycles": "s32 perf_tid;"})
        time, name, rest = switch(1, ("a", 7), ("b", 8), name="sched:sched_switch")
        trace.write("s", trace.packet([(time, name, pack("iiI", 7, 5, 3) + rest), (2, "cycles", pack("i", 8))]))
        self.assertEqual([(e["task"], e["cpu"]) for e in self.objects("dump", trace.folder)], [("a-7", 3), ("b-8", 0)])

    def test_user_events_take_their_task_from_the_kernel_trace(self):
        kernel = Trace(self.scratch / "all/kernel", {"sched_switch": SWITCH}, lttng_kernel() + 'hostname = "h";')
        kernel.write("c0", kernel.packet([switch(1, ("a", 7), ("b", 8))]))
        user = Trace(self.scratch / "all/ust", {"app:tick": ""}, LTTNG_UST + 'hostname = "h";', uuid=2)
        user.write("c0", user.packet([(2, "app:tick", b"")]))
        self.assertEqual(self.objects("dump", self.scratch / "all")[1]["task"], "b-8")

    def test_zephyr(self):
        events = self.objects("dump", self.unpack("ctf/zephyr-style-threads"))
        first = next(event for event in events if event["name"] == "semaphore_take_exit")
        self.assertEqual((first["task"], first["duration_ns"]), ("sensor-536871344", 104325 - 26077))


class UserSpace(MeaningTest):
    def test_pairs_of_names(self):
        names = ["p:job_begin", "p:job_end", "TaskEnter", "TaskLeave", "start_io", "end_io", "restart", "reend",
                 "timer_start", "x_exit"]
        trace = Trace(self.scratch / "trace", dict.fromkeys(names, ""))
        trace.write("s", trace.packet([(time, name, b"") for time, name in enumerate(names)], cpu=2))
        self.assertEqual(self.calls(trace.folder), {"p:job": (1, 1), "Task": (1, 1), "io": (1, 1)})
        events = self.objects("dump", trace.folder)
        self.assertEqual({(event["kind"], event["task"]) for event in events[6:]}, {("event", "cpu2")})

    def test_a_thread_that_changes_its_name(self):
        trace = Trace(self.scratch / "trace", {"e": ""}, context="s32 vtid; char procname[17];")
        threads = [(7, "a"), (7, "a"), (7, "sixteen-letters1"), (7, "sixteen-letters1x"), (8, "a")]
        trace.write("s", trace.packet([(1, "e", pack("i17s", *thread)) for thread in threads]))
        self.assertEqual([event["task"] for event in self.objects("dump", trace.folder)],
                         [f"{name}-{tid}" for tid, name in threads])

    def test_the_process_of_a_per_process_buffer(self):
        trace = Trace(self.scratch / "trace", {"e": ""}, 'vpid = 12; procname = "app";')
        trace.write("s", trace.packet([(1, "e", b"")]))
        self.assertEqual(self.objects("dump", trace.folder)[0]["task"], "app-12")

    def test_ros_callbacks(self):
        trace = Trace(self.scratch / "trace", {"ros2:rclcpp_callback_register": "x64 callback; string symbol;",
                                               "ros2:callback_start": "x64 callback;",
                                               "ros2:callback_end": "x64 callback;"}, context="s32 vpid;")
        trace.write("s", trace.packet([(1, 0, pack("iQ", 5, 0x90) + string("Node::on_timer()")),
                                       (2, 1, pack("iQ", 5, 0x90)), (5, 2, pack("iQ", 5, 0x90)),
                                       (6, 1, pack("iQ", 6, 0x90)), (7, 2, pack("iQ", 6, 0x90))]))
        self.assertEqual(self.calls(trace.folder), {"Node::on_timer()": (1, 3), "0x90": (1, 1)})


class Functions(MeaningTest):
    CLASSES = {"lttng_ust_cyg_profile:func_entry": "x64 addr;", "lttng_ust_cyg_profile:func_exit": "x64 addr;",
               "lttng_ust_statedump:bin_info": "x64 baddr; u64 memsz; string path;",
               "lttng_ust_statedump:build_id": "x64 baddr; u8 n; u8 build_id[n];",
               "lttng_ust_lib:load": "x64 baddr; u64 memsz; string path;", "lttng_ust_lib:unload": "x64 baddr;"}

    def setUp(self):
        super().setUp()
        self.trace = Trace(self.scratch / "trace", self.CLASSES, LTTNG_UST, "s32 vpid;")
        self.program = self.scratch / "program"
        self.events = []

    def add(self, kind, rest, pid=5):
        self.events.append((len(self.events), kind, pack("i", pid) + rest))

    def load(self, base, path, kind=2, pid=5):
        self.add(kind, pack("QQ", base, 0x1000) + string(path), pid)

    def call(self, address, pid=5):
        self.add(0, pack("Q", address), pid)
        self.add(1, pack("Q", address), pid)

    def save(self):
        self.trace.write("s", self.trace.packet(self.events))

    def names(self, *options):
        return {name: count for name, (count, _) in self.calls(*options, self.trace.folder).items()}

    def test_a_name_is_in_the_stacks_and_found_by_a_pattern(self):
        write_elf(self.program, {"partition": 0x100, "exchange": 0x200})
        self.load(0x7000, self.program)
        for address in (0x7100, 0x7200, 0x7100, 0x7300):
            self.call(address)
        self.save()
        self.assertIn("func_entry: exchange { addr = 0x7200 }", self.output("stacks", "--at", "#3", self.trace.folder))
        for options, count in ((["^partition$"], 4), (["exch", "--invert"], 7), (["0x73"], 2)):
            self.assertEqual(self.output("dump", "--count", "--grep", *options, self.trace.folder), f"{count}\n")

    def test_names_follow_loads_unloads_and_forks(self):
        write_elf(self.program, {"main": 0x400100}, relocated=False)
        write_elf(self.scratch / "one.so", {"_ZN2ns3oneEv": 0x100})
        write_elf(self.scratch / "two.so", {"two": 0x100})
        self.load(0x400000, self.program)
        self.call(0x400100)
        self.call(0x400100, pid=6)
        self.call(0x400200)
        for library in ("one.so", "two.so"):
            self.load(0x7000, self.scratch / library, kind=4)
            self.call(0x7100)
            self.add(5, pack("Q", 0x7000))
        self.call(0x7100)
        self.save()
        expected = {"main": 2, "0x400200": 1, "ns::one": 1, "two": 1, "0x7100": 1}
        self.assertEqual(self.names(), expected)
        self.output("index", self.trace.folder)
        self.assertEqual(self.names(), expected)
        self.assertEqual(self.output("dump", "--count", "--where", 'function == "two"', self.trace.folder), "2\n")

    def test_the_index_notices_a_file_that_appears_changes_or_goes(self):
        self.load(0x7000, self.program)
        self.call(0x7100)
        self.save()
        for name in (None, "first", "changed", None):
            self.program.unlink(missing_ok=True)
            if name:
                write_elf(self.program, {name: 0x100})
            self.output("index", self.trace.folder)
            self.assertEqual(self.names(), {name or "0x7100": 1})

    def test_another_build_gives_no_names(self):
        self.load(0x7000, self.program)
        self.add(3, pack("QB4s", 0x7000, 4, "abcd"))
        self.call(0x7100)
        self.save()
        write_elf(self.program, {"main": 0x100}, b"abcd")
        self.assertEqual(self.names(), {"main": 1})
        write_elf(self.program, {"main": 0x100}, b"dcba")
        self.assertEqual(self.names(), {"0x7100": 1})
        self.assertIn("not the build that was traced", self.errors("report", self.trace.folder, status=0))

    def test_sysroot_and_separate_symbols(self):
        root = self.scratch / "root"
        write_elf(root / "opt/app", {}, b"\xab\1\2\3", stripped=True)
        write_elf(root / "usr/lib/debug/.build-id/ab/010203.debug", {"hidden": 0x100}, b"\xab\1\2\3")
        self.load(0x7000, "/opt/app")
        self.call(0x7100)
        self.save()
        self.assertEqual(self.names("--sysroot", root), {"hidden": 1})

    def test_a_fifo_is_not_opened(self):
        os.mkfifo(self.program)
        self.load(0x7000, self.program)
        self.call(0x7100)
        self.save()
        self.assertEqual(self.names(), {"0x7100": 1})
