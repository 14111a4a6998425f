"""Who is who: a reused tid, two containers and two machines, in every format that can tell."""
import tracedat_builder as dat
from ctf_builder import LTTNG_UST, TYPES, Trace, lttng_kernel, pack, string, write_bare
from support import ProgramTest
from uftrace_builder import Recording

SECOND = 10**9
DEAD = 16
KERNEL = {"sched_switch": "char prev_comm[16]; s32 prev_tid; u64 prev_state; char next_comm[16]; s32 next_tid;",
          "sched_process_fork": "char child_comm[16]; s32 child_tid; s32 child_pid;",
          "syscall_entry_read": "", "syscall_exit_read": ""}
JOBS = {"job_begin": "", "job_end": ""}


def switch(time, before, after, state=0):
    return time, "sched_switch", pack("16siQ16si", *before, state, *after)


class IdentityTest(ProgramTest):
    def tasks(self, *traces, tid):
        return [task for task in self.objects("info", *traces)[0]["tasks"] if task.get("tid") == tid]

    def exits(self, *traces, key="task"):
        return [(event.get(key), event.get("duration_ns")) for event in self.objects("dump", *traces)
                if event["kind"] == "exit"]


class Lifetimes(IdentityTest):
    def test_each_fork_of_a_tid_is_a_task_in_any_slice(self):
        trace, events = Trace(self.scratch / "trace", KERNEL, lttng_kernel()), []
        for life in range(12):
            at, child = life * SECOND, (f"child{life}", 500)
            events += [(at, "sched_process_fork", pack("16sii", *child, 600 + life)),
                       switch(at + 1, ("sh", 7), child), (at + 2, "syscall_exit_read", b""),
                       (at + 3, "syscall_entry_read", b""), (at + 4 + life, "syscall_exit_read", b""),
                       (at + 20, "syscall_entry_read", b""), switch(at + 21, child, ("sh", 7), DEAD * (life % 2))]
        trace.write("c0", trace.packet(events))
        for slice_events in ("4096", "5"):
            self.env["TRACENAV_SLICE_EVENTS"] = slice_events
            self.assertEqual(self.exits(trace.folder),
                             [(f"child{life}-500", ns) for life in range(12) for ns in (None, life + 1)])
            self.output("index", trace.folder)
            self.assertEqual([(task["task"], task["pid"], task["events"]) for task in self.tasks(trace.folder, tid=500)],
                             [(f"child{life}-500", 600 + life, 5) for life in range(12)])
            for life in (11, 0, 6):
                late = self.objects("dump", "--from", f"#{7 * life + 2}", "--limit", 3, trace.folder)
                self.assertEqual([(event["task"], event.get("duration_ns")) for event in late[::2]],
                                 [(f"child{life}-500", None), (f"child{life}-500", life + 1)])

    def trace_dat(self, *events):
        trace = dat.Trace()
        trace.formats["sched_process_fork"] = ("sched", [("pid_t child_pid", "i")], '"%d", REC->child_pid')
        trace.formats["task_newtask"] = ("task", [("pid_t pid", "i")], '"%d", REC->pid')
        trace.buffers[0].cpus[0] = trace.pages((time, trace.payload(*rest)) for time, *rest in events)
        return trace.write(self.scratch / "trace.dat")

    def test_a_tid_that_runs_after_its_death_is_another_task(self):
        path = self.trace_dat((10, "sys_enter", 500, 0), (20, "sched_switch", 500, b"old", 500, DEAD, b"init", 1),
                              (SECOND, "sched_switch", 1, b"init", 1, 0, b"new", 500),
                              (SECOND + 5, "sys_exit", 500, 0, 0))
        self.assertEqual(self.exits(path), [("new-500", None)])
        self.assertEqual([task["task"] for task in self.tasks(path, tid=500)], ["old-500", "new-500"])

    def test_two_events_of_one_fork_make_one_task(self):
        path = self.trace_dat(*(event for at in (SECOND, 2 * SECOND) for event in (
            (at, "task_newtask", 1, 500), (at + SECOND // 2, "sched_process_fork", 1, 500),
            (at + SECOND // 2 + 1, "tick", 500, 0))))
        self.assertEqual([task["events"] for task in self.tasks(path, tid=500)], [1, 1])

    def test_a_child_seen_just_before_its_fork_is_one_task(self):
        path = self.trace_dat((10, "sys_enter", 500, 0), (20, "sched_process_fork", 1, 500), (40, "sys_exit", 500, 0, 0))
        self.assertEqual(self.exits(path, key="tid"), [(500, 30)])

    def test_zephyr_threads_made_in_one_place(self):
        names = ("thread_create", "thread_switched_in", "thread_switched_out")
        trace = Trace(self.scratch / "trace", dict.fromkeys(names, "u32 thread_id; char name[20];"))
        trace.write("s", trace.packet((life * SECOND + kind, kind, pack("I20s", 64, name))
                                      for life, name in enumerate(("probe", "upload")) for kind in range(3)))
        self.assertEqual([task["task"] for task in self.tasks(trace.folder, tid=64)], ["probe-64", "upload-64"])

    def test_uftrace_threads_with_one_tid(self):
        recording = Recording("main", "first", "second")
        recording.call("main")
        for function in ("first", "second"):
            recording.time += SECOND
            recording.perf(7, body=recording.pack("4IQ", 100, 100, 101, 100, recording.time + 1000), tid=101)
            recording.call(function, tid=101)
            recording.perf(4, body=recording.pack("4IQ", 100, 100, 101, 100, recording.time + 1000), tid=101)
        tasks = self.tasks(recording.write(self.scratch / "trace"), tid=101)
        self.assertEqual([task["events"] for task in tasks], [4, 4])


class Containers(IdentityTest):
    def test_one_vtid_in_two_namespaces(self):
        trace = Trace(self.scratch / "trace", JOBS, LTTNG_UST, "s32 vtid; u64 pid_ns; char procname[16];")
        web, db = pack("iQ16s", 1, 4026532001, "web"), pack("iQ16s", 1, 4026532002, "db")
        trace.write("c0", trace.packet([(0, 0, web), (2, 0, db), (5, 1, web), (11, 1, db)]))
        self.assertEqual(self.exits(trace.folder), [("web-1", 5), ("db-1", 9)])

    def test_the_host_s_namespace_is_that_of_its_kernel(self):
        kernel = Trace(self.scratch / "trace/kernel", KERNEL, lttng_kernel(), uuid=2)
        kernel.write("c0", kernel.packet([switch(0, ("sh", 7), ("web", 8))]))
        user = Trace(self.scratch / "trace/ust", JOBS, LTTNG_UST, "s32 vtid; u64 pid_ns;")
        user.write("c0", user.packet([(time, time - 1, pack("iQ", 8, 4026531836)) for time in (1, 2)]))
        self.assertEqual(self.exits(self.scratch / "trace"), [("web-8", 1)])

    def test_callbacks_keep_their_names_across_sessions_but_not_containers(self):
        classes = {"ros2:rclcpp_callback_register": "x64 callback; string symbol;",
                   "ros2:callback_start": "x64 callback;", "ros2:callback_end": "x64 callback;"}
        snapshot, runtime = (Trace(self.scratch / "trace" / name, classes, LTTNG_UST, "s32 vpid; u64 pid_ns;", uuid)
                             for uuid, name in enumerate(("snapshot", "runtime"), 1))
        one, two = pack("iQQ", 1, 4026532001, 0x1000), pack("iQQ", 1, 4026532002, 0x1000)
        snapshot.write("c0", snapshot.packet([(1, 0, one + string("on_scan")), (2, 0, two + string("on_map"))]))
        runtime.write("c0", runtime.packet([(10, 1, one), (13, 2, one), (20, 1, two), (24, 2, two)]))
        self.assertEqual(self.exits(self.scratch / "trace", key="function"), [("on_scan", 3), ("on_map", 4)])


class Machines(IdentityTest):
    def machine(self, name, uuid, start, length, host=None):
        trace = Trace(self.scratch / "trace" / name, KERNEL, lttng_kernel() + f'hostname = "{host or name}";', uuid=uuid)
        trace.write("c0", trace.packet([(start, "syscall_entry_read", b""), (start + length, "syscall_exit_read", b""),
                                        switch(50, (name, 410), ("sh", 7))]))
        return trace.folder

    def boot_later(self, folder, seconds):
        metadata = folder / "metadata"
        metadata.write_text(metadata.read_text().replace("offset_s = 100", f"offset_s = {100 + seconds}"))

    def test_tids_and_cpus_are_a_machine_s_own(self):
        both = [self.machine("front", 1, 0, 5), self.machine("back", 2, 2, 9)]
        for traces in (both, [self.scratch / "trace"]):
            self.assertEqual(self.exits(*traces), [("front-410", 5), ("back-410", 9)])
            self.assertEqual({(event["host"], event["cpu"]) for event in self.objects("dump", *traces)},
                             {("front", 0), ("back", 0)})
            self.assertEqual([(task["task"], task["cpu"]) for task in self.objects("stacks", "--at", "#1", *traces)],
                             [("front-410", 0), ("back-410", 0)])

    def test_info_and_stacks_name_the_host_only_among_several(self):
        both = [self.machine("front", 1, 0, 5), self.machine("back", 2, 2, 9)]
        self.assertEqual([task["host"] for task in self.objects("stacks", "--at", "#1", *both)], ["front", "back"])
        for command in ["info"], ["stacks", "--at", "#1"]:
            self.assertRegex(self.output(*command, *both), r"(?ms)^front-410@front .*^back-410@back ")
            self.assertRegex(self.output(*command, both[0]), r"(?m)^front-410 ")

    def test_trace_dat_and_uftrace_name_their_machines(self):
        for host, count in (("alpha", 1), ("beta", 2)):
            recording = Recording("main")
            recording.info["osinfo"] = f"hostname={host}"
            recording.call("main")
            trace = dat.Trace(options=[(dat.UNAME, b"Linux alpha 6.1.0 x86_64\0")])
            trace.buffers[0].cpus[0] = trace.pages([(recording.time, trace.payload("tick", 100, 0))])
            traces = trace.write(self.scratch / f"{host}.dat"), recording.write(self.scratch / host)
            self.assertEqual(len(self.tasks(*traces, tid=100)), count)

    def test_two_machines_or_boots_are_aligned_by_the_wall_clock(self):
        for name, host, seconds in (("back", "back", 3), ("again", "front", 3600)):
            first, second = self.machine("front", 1, 0, 5), self.machine(name, 2, 2, 9, host)
            self.boot_later(second, seconds)
            self.assertEqual(self.objects("dump", first, second)[3]["time"], f"{100 + seconds}.000000002")

    def test_a_kernel_trace_named_apart_tells_the_threads_of_its_own_machine(self):
        kernel = self.machine("front", 1, 0, 5)
        for host, task in (("front", "front-410"), ("back", "cpu0")):
            user = Trace(self.scratch / host, JOBS, LTTNG_UST + f'hostname = "{host}";', uuid=2)
            user.write("c0", user.packet([(0, 0, b""), (3, 1, b"")]))
            self.assertEqual(self.objects("dump", user.folder, kernel)[0]["task"], task)


class Streams(IdentityTest):
    def test_dpdk_names_the_thread_of_each_file(self):
        metadata = TYPES + """trace { byte_order = le; }; env { tracer_name = "dpdk"; };
            stream { packet.context := struct { u32 cpu_id; char name[32]; };
                     event.header := struct { u64 timestamp; u8 id; }; };
            event { name = "poll.begin"; id = 0; }; event { name = "poll.end"; id = 1; };"""
        folder = write_bare(self.scratch / "trace", metadata, pack("I32sQBQB", 1, "worker", 1, 0, 3, 1))
        (folder / "other").write_bytes(pack("I32sQBQB", 1, "control", 2, 0, 9, 1))
        self.assertEqual(self.exits(folder), [("worker", 2), ("control", 7)])

    def test_cpu_id_in_the_payload_of_a_kernel_trace(self):
        events = "".join(f'event {{ name = {name}; id = {number}; fields := struct {{ u32 cpu_id; {fields} }}; }};'
                         for number, (name, fields) in enumerate(KERNEL.items()))
        metadata = (f"{TYPES}trace {{ byte_order = le; }}; env {{ {lttng_kernel()} }};"
                    f"stream {{ event.header := struct {{ u64 timestamp; u8 id; }}; }}; {events}")
        stream = b"".join(pack("QBI", 1, 0, cpu) + switch(0, ("idle", 0), ("cat", 61 + cpu))[2] for cpu in (0, 1))
        stream += b"".join(pack("QBI", *event) for event in ((10, 2, 0), (11, 2, 1), (15, 3, 0), (20, 3, 1)))
        self.assertEqual(self.exits(write_bare(self.scratch / "trace", metadata, stream)), [("cat-61", 5), ("cat-62", 9)])
