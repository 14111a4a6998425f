"""trace.dat: recordings, and files built for what no recording shows."""
import re
from decimal import Decimal

import tracedat_builder as build
from support import EXAMPLES, ProgramTest
from tracedat_builder import Buffer, Trace

LAYOUTS = [dict(version=6), dict(version=6, order=">", long_size=4), dict(), dict(compression="zlib", order=">")]


class TracedatTest(ProgramTest):
    def write(self, trace, *cpus, name="built.dat"):
        """Writes the trace, with these pages for CPUs 0 and up."""
        trace.buffers[0].cpus.update(enumerate(cpus))
        return trace.write(self.scratch / name)

    def sequence(self, trace, *payloads):
        """The events of one CPU that has these payloads, 1000 ns apart."""
        path = self.write(trace, trace.pages((1000 * at, payload) for at, payload in enumerate(payloads, 1)))
        return path, self.objects("dump", path)

    def times(self, path):
        return [int(Decimal(event["time"]) * 10**9) for event in self.objects("dump", path)]

    def calls(self, path):
        return {row["name"]: (row["calls"], row["total_ns"]) for row in self.objects("report", path) if row.get("total_ns")}


class Recordings(TracedatTest):
    def test_instances_prefix_their_rows(self):
        path = self.unpack("tracedat/instances")
        lines = self.output("dump", path).splitlines()
        self.assertEqual(lines[:2], [
            "cpus=4",
            "                  <idle>-0     [000]   112.610960151: sched_switch:         prev_comm=swapper/0 prev_pid=0 "
            "prev_prio=120 prev_state=R ==> next_comm=rcu_preempt next_pid=15 next_prio=120"])
        self.assertEqual({line[:8] for line in lines[1:]}, {" " * 8, "timers: ", "  disk: "})
        on_disk = self.objects("dump", "--where", 'common_instance == "disk"', path)
        self.assertEqual(len(on_disk), sum(line.startswith("  disk: ") for line in lines))

    def test_dropped_events_are_rows(self):
        path = self.unpack("tracedat/dropped-v6-instance")
        text = self.output("dump", path)
        self.assertIn("\n       CPU:0 [EVENTS DROPPED]\n", text)
        self.assertIn("\ncalls: CPU:0 [2940 EVENTS DROPPED]\ncalls:             ping-142   [000]    12.991248008:", text)
        lost = [event for event in self.objects("dump", path) if event["kind"] == "lost"]
        self.assertEqual(len(lost), text.count("DROPPED]"))

    def test_clocks(self):
        self.assertIn("trace-cmd-234   [001]           3: sched_switch: ",
                      self.output("dump", self.unpack("tracedat/clock-counter")))
        self.assertEqual(self.objects("dump", self.unpack("tracedat/clock-tsc2nsec"))[0]["time"], "10.462863001")
        self.assertEqual(self.objects("dump", self.unpack("tracedat/idle-date"))[0]["time"], "1798189948.389350862")

    def test_typed_fields_and_labels(self):
        path = self.unpack("tracedat/instances")
        self.assertEqual(self.objects("dump", "--limit", 1, path)[0]["fields"], {
            "prev_comm": "swapper/0", "prev_pid": 0, "prev_prio": 120, "prev_state": 0,
            "next_comm": "rcu_preempt", "next_pid": 15, "next_prio": 120})
        self.assertEqual(self.output("dump", "--count", "--where", "prev_state == D", path),
                         self.output("dump", "--count", "--grep", "prev_state=D ", path))

    def test_large_pages_and_syscall_names(self):
        path = EXAMPLES / "sched-wakeup.dat"
        self.assertEqual(self.objects("info", path)[0]["events"], 3013)
        self.assertEqual(self.calls(path)["close"][0], int(self.output("dump", "--count", "--grep", "^sys_enter: NR 3 ", path)))

    def test_the_sample_has_switches_and_wake_ups(self):
        names = {event["name"] for event in self.objects("dump", EXAMPLES / "sched-wakeup.dat")}
        self.assertLessEqual({"sched_switch", "sched_waking", "sched_wakeup"}, names)


class Container(TracedatTest):
    def test_every_layout_gives_the_same_text(self):
        for layout in [*LAYOUTS, dict(newline="\r\n")]:
            with self.subTest(**layout):
                trace = Trace(**layout, options=[(999, b"from the future"), (build.CPUCOUNT, b"12 13 14")])
                path = self.write(trace, trace.ticks([5, 10**10]), trace.ticks([5]))
                self.assertEqual(self.output("dump", path), "cpus=2\n"
                                 "            init-1     [000]     0.000000005: tick:                 n=0\n"
                                 "            init-1     [001]     0.000000005: tick:                 n=0\n"
                                 "            init-1     [000]    10.000000000: tick:                 n=1\n")

    def test_every_kind_of_record(self):
        for layout in LAYOUTS:
            trace = Trace(**layout)
            tick = trace.record(1, trace.payload("tick", 1, 0))
            long = trace.payload("note", 1, 201 << 16 | 12, tail=b"x" * 200 + b"\0")
            records = [tick, trace.word(29, 10) + trace.pack("I", 12) + bytes(8), tick, trace.record(3 << 27, long),
                       trace.word(31, 7) + trace.pack("I", 5), tick, trace.word(29, 0), b"\xff" * 8]
            path = self.write(trace, [trace.page(100, b"".join(records)), trace.page(6 << 27, tick, lost=9)])
            self.assertEqual(self.times(path), [101, 112, (3 << 27) + 112, (5 << 27) + 8, (6 << 27) + 1, (6 << 27) + 1])
            self.assertRegex(self.output("dump", path), r"(?s) x{200}\n.*\nCPU:0 \[9 EVENTS DROPPED\]\n")

    def test_strings_and_padded_numbers(self):
        formats = {"row": ("demo", [("char comm[16]", "16s"), ("int n", "i"), ("short list[2]", "4s"), ("u64 wide", "Q")],
                           '"%s|%03d|%04x|%hu|%d|%u|%s", REC->comm, REC->n, REC->n, REC->n, REC->list[1], REC->wide, '
                           '__print_symbolic(REC->n, { 7, "seven" }, { -5, "\\a" })')}
        for order in "<>":
            trace = Trace(order=order, formats=formats)
            rows = [(b"sixteen bytes ok", 7), ("é\x1b".encode(), -5), (b"a\0junk", 7), (b"", -5), (b"eight ok", 1234)]
            _, events = self.sequence(trace, *(trace.payload("row", 1, comm, n, trace.pack("hh", 1, 258), 2**32 + 3)
                                               for comm, n in rows))
            self.assertEqual([event["text"] for event in events], [
                "row: sixteen bytes ok|007|0007|7|258|3|seven", "row: é\\x1b|-05|fffffffb|65531|258|3|\\x07",
                "row: a|007|0007|7|258|3|seven", "row: |-05|fffffffb|65531|258|3|\\x07",
                "row: eight ok|1234|04d2|1234|258|3|0x4d2"])

    def test_stacks_are_whole(self):
        formats = {"kernel_stack": ("ftrace", [("int size", "q"), ("unsigned long caller[2]", "0s")],
                                    '"\\t=> %ps\\n\\t=> %ps\\n", (void *)REC->caller[0], (void *)REC->caller[1]')}
        trace = Trace(formats=formats, kallsyms="10 T a\n20 T b\n30 T end\n")
        _, events = self.sequence(trace, trace.payload("kernel_stack", 1, 3, b"", tail=trace.pack("4Q", 17, 33, 99, 16)))
        self.assertEqual(events[0]["text"], "kernel_stack: \t=> a\n\t=> b\n\t=> 0x63")

    def test_ties_go_to_the_top_buffer_then_the_lower_cpu(self):
        trace = Trace()
        one = trace.ticks([7])
        trace.buffers = [Buffer("b", cpus={0: one}), Buffer(cpus={1200: one, 3: one}), Buffer("a", cpus={0: one})]
        rows = re.findall(r"(?m)^(.).*\[(\d+)\]", self.output("dump", self.write(trace)))
        self.assertEqual(rows, [(" ", "003"), (" ", "1200"), ("b", "000"), ("a", "000")])

    def test_latency_text_is_an_event_a_line(self):
        lines = [f"line {number}" * (number % 5) for number in range(500)]
        for layout in LAYOUTS:
            path = self.write(Trace(**layout, buffers=[Buffer(text="\r\n".join([*lines, "\x1b[m"]).encode())]))
            self.assertEqual([event["text"] for event in self.objects("dump", path)], [*lines, "\\x1b[m"])
            self.assertEqual(self.objects("dump", "--from", "#499", "--limit", 1, path)[0]["text"], lines[499])

    def test_options_are_described(self):
        trace = Trace()
        trace.options = [(build.UNAME, b"Linux box 6.1 riscv64\0"), (build.VERSION, b"3.2\0"), (build.HOOK, b"a,b/c,d\0"),
                         (build.CPUSTAT, b"CPU: 0\noverrun: 4\n\0"), (build.PROCMAPS, b"2a 1 cat\n1000 2000 /bin/cat\n\0"),
                         (build.GUEST, b"vm\0" + trace.pack("QIII", 0xabc, 1, 0, 77))]
        info = self.output("info", self.write(trace, trace.ticks([1])))
        for fact in ("Linux box 6.1 riscv64", "3.2", "a,b/c,d", "CPU: 0, overrun: 4", "1000 2000 /bin/cat",
                     "vm, trace 0xabc, CPU 0 is task 77"):
            self.assertIn(fact, info)

    def test_jumps_land_alike_with_and_without_an_index(self):
        for layout in LAYOUTS:
            trace = Trace(**layout)
            path = self.write(trace, *(trace.ticks((1000 + n // 7 * step for n in range(400)), 3) for step in (10, 15)))
            everything = self.output("dump", path).splitlines()[1:]
            for indexed in (False, True):
                for time in ("0.000001000", "0.000001301", "0.000001450", "0.000001855"):
                    later = [line for line in everything if line.split()[2] >= time]
                    found = self.output("dump", "--from", time, "--limit", 20, path).splitlines()
                    self.assertEqual(found[1:], later[:20], (layout, indexed, time))
                self.run_program("index", path)

    def test_many_cpus(self):
        path = self.scratch / "many.dat"
        build.main([str(path), "256", "0.02", "zlib"])
        times = [event["time"] for event in self.objects("dump", path)]
        self.assertEqual(times, sorted(times))
        self.assertEqual(len(times), 256 * 112)


class Clocks(TracedatTest):
    def corrected(self, options, times, clock="local"):
        trace = Trace(options=options, buffers=[Buffer(clock=clock)])
        return self.times(self.write(trace, [page for time in times for page in trace.ticks([time])]))

    def test_dates_and_offsets_add_up(self):
        options = [(build.DATE, b"0x10\0"), (build.OFFSET, b"-500\0"), (build.OFFSET, b"7\0")]
        self.assertEqual(self.corrected(options, [1000]), [1000 + 16000 - 493])

    def test_cycles_need_more_than_64_bits(self):
        option = (build.TSC2NSEC, Trace().pack("IIQ", 878170597, 31, 99))
        self.assertEqual(self.corrected([option], [2**62 + 5], "x86-tsc"), [(2**62 + 5) * 878170597 >> 31])

    def test_a_guests_times_become_its_hosts(self):
        def shift(flags, scaling=1, *fractions):
            samples = (1000, 2000, 3000, 100, 200, 50, scaling, scaling, scaling, *fractions)
            return [(build.TIME_SHIFT, Trace().pack(f"QIII{len(samples)}Q", 7, flags, 1, 3, *samples))]

        times = [500, 1500, 2000, 2333, 4000]
        self.assertEqual(self.corrected(shift(0), times), [600, 1600, 2200, 2533, 4050])
        self.assertEqual(self.corrected(shift(1), times), [551, 1650, 2200, 2484, 3901])
        self.assertEqual(self.corrected(shift(0, 3 << 47, 48, 48, 48), [10**12]), [15 * 10**11 + 50])

    def test_a_guests_tasks_are_its_own(self):
        host, guest = Trace(), Trace(commands={1: "guest-init"})
        guest.options = [(build.TIME_SHIFT, guest.pack("QIII3Q", 7, 0, 1, 1, 0, 100, 1))]
        paths = self.write(host, host.ticks([50, 150])), self.write(guest, guest.ticks([1]), name="guest.dat")
        self.assertEqual([event["task"] for event in self.objects("dump", *paths)], ["init-1", "guest-init-1", "init-1"])
        self.assertIn("guest-init-1     [000]     0.000000101: ", self.output("dump", *paths))


class Meaning(TracedatTest):
    def test_names_come_from_sched_events_where_the_command_lines_have_none(self):
        trace = Trace()
        path, events = self.sequence(trace, trace.payload("sched_switch", 1, b"other", 1, 1, b"late", 9),
                                     trace.payload("tick", 9, 0), trace.payload("tick", 0, 0))
        self.assertEqual([event["task"] for event in events], ["init-1", "late-9", "<idle>-0"])
        self.assertIn("<...>-9 ", self.output("dump", path))

    def test_states_follow_the_kernels_own_letters(self):
        old = '{ 1, "S" }, { 2, "D" }, { 16, "Z" }, { 64, "x" }, { 128, "K" }, { 1024, "N" }'
        for switch, states in [(build.switch_format(), {0: "runnable", 256: "runnable", 1: "sleeping", 2: "blocked",
                                                        128: "sleeping", 64: "sleeping"}),
                               (build.switch_format(old, 2047), {2048: "runnable", 130: "blocked", 1026: "sleeping"})]:
            trace = Trace(formats={**build.FORMATS, "sched_switch": switch})
            path, _ = self.sequence(trace, *(trace.payload("sched_switch", 10 + bits, b"t", 10 + bits, bits, b"idle", 0)
                                             for bits in states), trace.payload("tick", 0, 0))
            found = {task["tid"] - 10: task["state"] for task in self.objects("stacks", "--at", "100%", path) if task["tid"]}
            self.assertEqual(found, states)

    def test_states_that_are_printed_as_numbers_have_their_usual_meaning(self):
        system, fields, _ = build.switch_format()
        trace = Trace(formats={**build.FORMATS, "sched_switch": (system, fields, '"state=%ld", REC->prev_state')})
        states = {0: "runnable", 256: "runnable", 1: "sleeping", 2: "blocked", 4: "sleeping", 128: "sleeping"}
        path, _ = self.sequence(trace, *(trace.payload("sched_switch", 10 + bits, b"t", 10 + bits, bits, b"idle", 0)
                                         for bits in (*states, 16, 32)), trace.payload("tick", 0, 0))
        found = {task["tid"] - 10: task["state"] for task in self.objects("stacks", "--at", "100%", path) if task["tid"]}
        self.assertEqual(found, states)  # the last two have ended

    def test_syscalls_are_named_for_the_machine(self):
        for machine, long_size, names in [("x86_64", 8, {"close", "clone3"}), ("i686", 4, {"read", "clone3"}),
                                          ("armv7l", 4, {"read", "clone3"}), ("aarch64", 8, {"io_cancel", "clone3"}),
                                          ("s390x", 8, {"read", "clone3"}), ("vax", 4, {"syscall_3", "syscall_435"})]:
            trace = Trace(long_size=long_size, options=[(build.UNAME, f"Linux box 6.1 {machine}\0".encode())])
            path, _ = self.sequence(trace, trace.payload("sys_enter", 1, 3), trace.payload("sys_exit", 1, 3, 0),
                                    trace.payload("sys_enter", 1, 435), trace.payload("sys_exit", 1, 2**32 - 1, 0))
            self.assertEqual(self.calls(path), dict.fromkeys(names, (1, 1000)), machine)

    def test_the_machine_is_known_by_its_symbols_too(self):
        trace = Trace(kallsyms="ffff0000 t el0_svc\n")
        path, events = self.sequence(trace, trace.payload("sys_enter", 1, 63), trace.payload("sys_exit", 1, 63, -2))
        self.assertEqual(self.calls(path), {"read": (1, 1000)})
        self.assertEqual(events[1]["fields"]["retval"], -2)

    def test_a_syscall_recorded_twice_is_one_call(self):
        trace = Trace(options=[(build.UNAME, b"x86_64\0")])
        both = [trace.payload("sys_enter", 1, 0), trace.payload("sys_enter_read", 1, 0, 3),
                trace.payload("sys_exit", 1, 0, 5), trace.payload("sys_exit_read", 1, 0, 5)] * 3
        self.assertEqual(self.calls(self.sequence(trace, *both)[0]), {"read": (3, 6000)})
        self.assertEqual(self.calls(self.sequence(trace, *both[1::2])[0]), {"read": (3, 3000)})
        timed = list(zip(range(1000, 13000, 1000), both))
        trace.buffers = [Buffer(cpus={0: trace.pages(timed[1::2])}), Buffer("raw", cpus={0: trace.pages(timed[::2])})]
        self.assertEqual(self.calls(self.write(trace)), {"read": (3, 6000)})

    def test_a_syscall_gives_way_to_a_graph_that_it_would_cross(self):
        def call(address, *inside):
            return [trace.payload("funcgraph_entry", 1, address, 0), *inside,
                    trace.payload("funcgraph_exit", 1, address, 0, 0, 0, 500)]

        trace = Trace(kallsyms="1000 t tracer\n2000 T sys_read\n", options=[(build.UNAME, b"x86_64\0")])
        enter, leave = trace.payload("sys_enter", 1, 0), trace.payload("sys_exit", 1, 0, 0)
        path, events = self.sequence(trace, *call(0x1000, enter), *call(0x2000), *call(0x1000, leave))
        self.assertEqual(self.calls(path), {"tracer": (2, 1000), "sys_read": (1, 500)})
        self.assertEqual([event["kind"] for event in events].count("event"), 2)
        path, events = self.sequence(trace, enter, *call(0x2000), leave)
        self.assertEqual([event["depth"] for event in events], [0, 1, 1, 0])

    def test_a_function_belongs_to_the_kernel_or_to_a_module(self):
        trace = Trace(kallsyms="1000 T vfs_read\n2000 t ext4_read\t[ext4]\n3000 T end\n")
        path, _ = self.sequence(trace, trace.payload("funcgraph_entry", 1, 0x1000, 0),
                                trace.payload("funcgraph_entry", 1, 0x2000, 1), trace.payload("tick", 1, 0))
        for module, number in (("[kernel]", 0), ("ext4", 1)):
            self.assertEqual([e["number"] for e in self.objects("dump", "--where", f'module == "{module}"', path)], [number])

    def test_interrupts_nest_within_the_function_graph(self):
        trace = Trace(kallsyms="1000 T outer\n2000 t inner\n3000 T end\n")
        path, events = self.sequence(
            trace, trace.payload("funcgraph_entry", 1, 0x1000, 0),
            trace.payload("softirq_entry", 1, 1),
            trace.payload("irq_handler_entry", 1, 4, 5 << 16 | 16, tail=b"eth0\0"),
            trace.payload("funcgraph_entry", 1, 0x2000, 1),
            trace.payload("funcgraph_exit", 1, 0x2000, 1, 0, 50, 750),
            trace.payload("irq_handler_exit", 1, 4, 1),
            trace.payload("softirq_exit", 1, 1),
            trace.payload("funcgraph_exit", 1, 0x1000, 0, 0, 10, 6910))
        self.assertEqual([event["depth"] for event in events], [0, 1, 2, 3, 3, 2, 1, 0])
        self.assertEqual(self.calls(path), {"outer": (1, 6900), "softirq:TIMER": (1, 5000), "irq:eth0": (1, 3000),
                                            "inner": (1, 700)})
