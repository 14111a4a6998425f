"""trace.dat as recent kernels write it: clocks, probes, synthetic events, BTF, and atrace's markers."""
import struct

import tracedat_builder as build
from support import ProgramTest
from tracedat_builder import Buffer, Trace

KALLSYMS = "".join(f"{0xffff1000 + 0x100 * at:016x} T {name}\n"
                   for at, name in enumerate(["ksys_read", "vfs_read", "getname", "twin", "_etext"]))
KSYS_READ, VFS_READ, GETNAME, TWIN = range(0xffff1000, 0xffff1400, 0x100)
GRAPH_ENTRY = [("unsigned long func", "Q"), ("int depth", "i")]
GRAPH_EXIT = build.FORMATS["funcgraph_exit"]
PRINT = ("ftrace", [("unsigned long ip", "Q"), ("char buf[]", "0s")], '"%s", REC->buf')


def uname(release, machine="x86_64"):
    return [(build.UNAME, f"Linux host {release} {machine}\0".encode())]


class BuiltTest(ProgramTest):
    def trace(self, options=(), order="<", **formats):
        return Trace(formats={**build.FORMATS, **formats}, options=list(options), order=order, kallsyms=KALLSYMS)

    def write(self, trace, *payloads, step=1000):
        """One CPU with these payloads, a step apart."""
        trace.buffers[0].cpus[0] = trace.pages((step * at, payload) for at, payload in enumerate(payloads, 1))
        return trace.write(self.scratch / "built.dat")

    def fields(self, path):
        return [event["fields"] for event in self.objects("dump", path)]

    def texts(self, path):
        return [event["text"].split(": ", 1)[1] for event in self.objects("dump", path)]

    def count(self, path, where):
        return int(self.output("dump", "--count", "--where", where, path))

    def calls(self, path):
        return {row["name"]: (row["calls"], row["total_ns"]) for row in self.objects("report", path) if row.get("total_ns")}


class Clocks(BuiltTest):
    def sleep(self, clock, step):
        trace = Trace(buffers=[Buffer(clock=clock)], options=uname("6.1.0"))
        return self.write(trace, trace.payload("sys_enter", 1, 35), trace.payload("sys_exit", 1, 35, 0), step=step)

    def test_boot_is_in_nanoseconds_though_dump_shows_a_count(self):
        path = self.sleep("boot", 1_500_000_000)
        self.assertEqual([event["time"] for event in self.objects("dump", "--from", "2.0", path)], ["3.000000000"])
        self.assertIn("[000]  1500000000: sys_enter", self.output("dump", path))

    def test_uptime_counts_hundredths_of_a_second(self):
        path = self.sleep("uptime", 200)
        self.assertEqual(self.calls(path), {"nanosleep": (1, 2_000_000_000)})
        self.assertIn("[000]     0.000000200: sys_enter", self.output("dump", path))


class SystemCalls(BuiltTest):
    def test_names(self):
        for machine, long_size, names in [
                ("x86_64", 8, {336: "uprobe", 470: "listns", 471: "rseq_slice_yield", 403: "syscall_403"}),
                ("riscv64", 8, {0: "io_setup", 222: "mmap", 258: "riscv_hwprobe", 260: "wait4", 403: "syscall_403"}),
                ("riscv32", 4, {62: "llseek", 222: "mmap2", 259: "riscv_flush_icache", 422: "futex_time64", 435: "clone3"}),
                ("aarch64", 8, {63: "read", 259: "syscall_259"}),
                ("armv7l", 4, {3: "read", 0xf0005: "set_tls"})]:
            with self.subTest(machine):
                trace = Trace(options=uname("7.0.0", machine), long_size=long_size)
                path = self.write(trace, *(payload for number in names for payload in
                                           (trace.payload("sys_enter", 1, number), trace.payload("sys_exit", 1, number, 0))))
                self.assertEqual(set(self.calls(path)), set(names.values()))


class Fields(BuiltTest):
    def test_narrow_numbers_of_trace_printk(self):
        bprint = ("ftrace", [("unsigned long ip", "Q"), ("const char * fmt", "Q"), ("u32 buf[]", "0s")], '""')
        narrow, wide = struct.pack("<HBBcxxxi", 8080, 6, 64, b"x", -5), struct.pack("<IIIcxxxi", 8080, 6, 64, b"x", -5)
        for options, packed in [(uname("6.13.2"), narrow), (uname("6.14.0-rc1"), wide), (uname("7.0"), wide),
                                ([], narrow), ([], wide)]:
            with self.subTest(options=options, packed=packed):
                trace = self.trace(options, bprint=bprint)
                trace.printk = '0x10 : "%hu %hhu %hhu %c %d"\n'
                path = self.write(trace, trace.payload("bprint", 1, VFS_READ, 0x10, b"", tail=packed))
                self.assertEqual(self.texts(path), ["vfs_read: 8080 6 64 x -5"])

    def test_a_probes_array_of_strings(self):
        for order in "<>":
            trace = self.trace(order=order, run=("kprobes", [("__data_loc char[][3] argv", "12s")],
                                                 '"%s,%s,%s", __get_str(argv[0]), __get_str(argv[1]), __get_str(argv[2])'))
            words = trace.pack("III", 3 << 16 | 20, 3 << 16 | 23, 99 << 16 | 20)  # the last runs past the event
            path = self.write(trace, trace.payload("run", 1, words, tail=b"ls\0-l\0"))
            self.assertEqual(self.texts(path), ["ls,-l,"])
            self.assertEqual(self.fields(path), [{"argv": ["ls", "-l", ""]}])
            self.assertEqual(self.count(path, 'argv[1] == "-l"'), 1)

    def test_a_synthetic_events_string_and_stack(self):
        for order, count in ("<", [2]), (">", [2]), ("<", []):
            trace = self.trace(order=order, slow=(
                "synthetic", [("__data_loc char[] file", "8s"), ("__data_loc unsigned long[] stack", "8s")],
                '"file=%s, stack=%s", __get_str(file), __get_stacktrace(stack)'))
            stack = b"".join(trace.pack("Q", word) for word in [*count, VFS_READ + 4, KSYS_READ + 8])
            path = self.write(trace, trace.payload("slow", 1, trace.pack("I", 4 << 16 | 24), trace.pack("I", len(stack) << 16 | 28),
                                                   tail=b"cat\0" + stack))
            self.assertEqual(self.texts(path), ["file=cat, stack=\n=> vfs_read+0x4\n=> ksys_read+0x8"])
            self.assertEqual(self.fields(path), [{"file": "cat", "stack": [VFS_READ + 4, KSYS_READ + 8]}])
            self.assertEqual(self.count(path, "stack == ksys_read"), 1)

    def test_bytes_declared_as_char_are_kept_whole(self):
        trace = self.trace(
            raw_data=("ftrace", [("unsigned int id", "I"), ("char buf[]", "0s")], '"id:%04x", REC->id'),
            wrote=("demo", [("__data_loc char[] data", "I")], '"%s", __print_dynamic_array(data, 1)'),
            sent=("demo", [("int length", "i"), ("char data[4]", "4s")], '"%s", __print_hex(REC->data, REC->length)'))
        path = self.write(trace, trace.payload("raw_data", 1, 7, b"", tail=b"Q\0\xff!"),
                          trace.payload("wrote", 1, 4 << 16 | 12, tail=b"Q\0\xff!"), trace.payload("sent", 1, 4, b"Q\0\xff!"))
        self.assertEqual([list(fields.values())[-1] for fields in self.fields(path)], [[81, 0, 255, 33]] * 3)

    def test_a_rename_with_no_pid_is_of_its_own_task(self):
        trace = self.trace(task_rename=("task", [("char newcomm[16]", "16s")], '"%s", REC->newcomm'))
        path = self.write(trace, trace.payload("task_rename", 801, b"flusher"), trace.payload("tick", 801, 0))
        self.assertEqual(self.objects("dump", path)[1]["task"], "flusher-801")

    def test_common_fields_can_be_asked_for_and_are_not_listed(self):
        trace = Trace()
        path = self.write(trace, trace.payload("tick", 1, 0, flags=9, preempt_count=2), trace.payload("tick", 1, 1))
        self.assertEqual(self.count(path, "common_flags & 8 && common_preempt_count == 2"), 1)
        self.assertEqual(self.fields(path), [{"n": 0}, {"n": 1}])


def btf(order):
    """int ksys_read(unsigned int fd, char *buf, int depth, int shift), and two functions called twin that differ."""
    strings = b"\0int\0unsigned int\0ksys_read\0fd\0buf\0depth\0shift\0twin\0"

    def name(text):
        return strings.index(b"\0" + text + b"\0") + 1

    words = [name(b"int"), 1 << 24, 4, 1 << 24 | 32,
             name(b"unsigned int"), 1 << 24, 4, 32,
             0, 2 << 24, 1,
             0, 13 << 24 | 4, 1, name(b"fd"), 2, name(b"buf"), 3, name(b"depth"), 1, name(b"shift"), 1,
             name(b"ksys_read"), 12 << 24, 4,
             0, 13 << 24 | 1, 1, name(b"shift"), 1,
             name(b"twin"), 12 << 24, 4,
             name(b"twin"), 12 << 24, 6]
    types = struct.pack(f"{order}{len(words)}I", *words)
    return struct.pack(order + "HBBIIIII", 0xeb9f, 1, 0, 24, 0, len(types), len(types), len(strings)) + types + strings


class FunctionGraph(BuiltTest):
    def with_results(self, order="<"):
        return self.trace(order=order,
                          funcgraph_entry=("ftrace", [*GRAPH_ENTRY, ("unsigned long args[]", "0s")], '"%ps", REC->func'),
                          funcgraph_exit=("ftrace", [*GRAPH_EXIT[1], ("unsigned long retval", "Q")], '"%ps", REC->func'))

    def call(self, trace, function, result, *arguments):
        return (trace.payload("funcgraph_entry", 1, function, 0, b"", tail=trace.pack("Q" * len(arguments), *arguments)),
                trace.payload("funcgraph_exit", 1, function, 0, 0, 0, 1000, result))

    def test_an_entry_with_a_return_address_opens_a_call(self):
        trace = self.trace(fgraph_retaddr_entry=("ftrace", [*GRAPH_ENTRY, ("unsigned long retaddr", "Q")], '"%ps", REC->func'))
        path = self.write(trace, trace.payload("fgraph_retaddr_entry", 1, KSYS_READ, 0, 0),
                          trace.payload("fgraph_retaddr_entry", 1, VFS_READ, 1, KSYS_READ),
                          trace.payload("funcgraph_exit", 1, VFS_READ, 1, 0, 2000, 3000),
                          trace.payload("funcgraph_exit", 1, KSYS_READ, 0, 0, 1000, 4000))
        self.assertEqual([(event["kind"], event["depth"]) for event in self.objects("dump", path)],
                         [("enter", 0), ("enter", 1), ("exit", 1), ("exit", 0)])

    def test_error_numbers_are_negative(self):
        trace = self.with_results()
        results = {2**64 - 2: -2, 2**32 - 4095: -4095, 2**32 - 4096: 2**32 - 4096, 2**33 - 2: 2**33 - 2, 7: 7}
        path = self.write(trace, *(payload for bits in results for payload in self.call(trace, GETNAME, bits)))
        self.assertEqual([fields["retval"] for fields in self.fields(path)[1::2]], list(results.values()))

    def test_btf_names_and_types_the_arguments(self):
        for order, compression in ("<", "none"), (">", "zlib"):
            trace = self.with_results(order)
            trace.btf, trace.compression = btf(order), compression
            path = self.write(trace, *self.call(trace, GETNAME, 0, 1), *self.call(trace, TWIN, 0, 1),
                              *self.call(trace, KSYS_READ, 2**40 + 2**32 - 5000, 2**32 + 3, 0x7000, 9, 2**32 - 1, 77, 77))
            unknown, _, ambiguous, _, entry, leave = self.fields(path)
            self.assertEqual([list(unknown), list(ambiguous)], [["func", "depth", "args"]] * 2)
            del entry["args"]
            self.assertEqual(entry, {"func": KSYS_READ, "depth": 0, "fd": 3, "buf": 0x7000, "shift": -1})
            self.assertEqual(leave["retval"], -5000)
            self.assertEqual(self.count(path, "fd == 3 && shift < 0"), 2)

    def test_damaged_btf_spoils_only_the_names(self):
        whole = btf("<")
        for at in range(0, len(whole), 3):
            trace = self.with_results()
            trace.btf = whole[:at] + b"\xff" + whole[at + 1:]
            path = self.write(trace, *self.call(trace, KSYS_READ, 0, 3))
            self.assertEqual(self.fields(path)[0]["args"], [3])
        trace.btf = whole[:-9]
        self.assertIn("BTF cannot be read", self.errors("dump", "--format", "json", self.write(trace, *self.call(trace, KSYS_READ, 0, 3)), status=0))


class Markers(BuiltTest):
    def setUp(self):
        super().setUp()
        self.built = self.trace(uname("6.1.0"), print=PRINT)

    def mark(self, text, pid=1, **common):
        return self.built.payload("print", pid, 0, b"", tail=text.encode() + b"\n\0", **common)

    def test_begin_and_end_are_calls_of_the_writing_thread(self):
        path = self.write(self.built, self.mark("E|1"), self.mark("B|1|draw|frame"), self.mark("B|1|other", 2),
                          self.mark("B|1|upload"), self.mark("Error"), self.mark("E"), self.mark("E|1|whatever"),
                          self.mark("E|1", flags=8, pid=2), self.mark("E|1", 2))
        self.assertEqual(self.calls(path), {"draw|frame": (1, 5000), "upload": (1, 2000), "other": (1, 6000)})

    def test_fields(self):
        wanted = {
            "B|7|a": {"pid": 7, "name": "a"}, "E": {}, "E|7": {"pid": 7},
            "S|7|a|b|-3": {"pid": 7, "name": "a|b", "cookie": -3},
            "F|7|a|18446744073709551615": {"pid": 7, "name": "a", "cookie": 2**64 - 1},
            "C|7|queue|12": {"pid": 7, "name": "queue", "value": 12},
            "C|7|load|0.5|category": {"pid": 7, "name": "load", "value": 0.5},
            "G|7|disk|read|4": {"pid": 7, "track": "disk", "name": "read", "cookie": 4},
            "H|7|disk|4": {"pid": 7, "track": "disk", "cookie": 4},
            "N|7|disk|full": {"pid": 7, "track": "disk", "name": "full"},
            "C|7|queue|many": {}, "B|me|a": {}, "X|7|a": {}, "": {}}
        path = self.write(self.built, *map(self.mark, wanted))
        self.assertEqual(self.fields(path), [{"ip": 0, "buf": text + "\n", **fields} for text, fields in wanted.items()])
        self.assertEqual(self.count(path, "value == 12"), 1)

    def test_a_call_outlives_the_write_that_began_it(self):
        def written(text):
            return self.built.payload("sys_enter", 1, 1), self.mark(text), self.built.payload("sys_exit", 1, 1, 9)

        path = self.write(self.built, *written("B|1|draw"), self.built.payload("sys_enter", 1, 0),
                          self.built.payload("sys_exit", 1, 0, 9), *written("E|1"))
        self.assertEqual(self.calls(path), {"draw": (1, 5000), "read": (1, 1000), "write": (2, 2000)})

    def test_kernel_functions_that_carry_a_marker_count_once(self):
        def written(text):
            return (self.built.payload("funcgraph_entry", 1, VFS_READ, 0), self.mark(text),
                    self.built.payload("funcgraph_exit", 1, VFS_READ, 0, 0, 0, 2000))

        path = self.write(self.built, *written("B|1|draw"), *written("E|1"))
        for self.env["TRACENAV_SLICE_EVENTS"] in "1", "4096":
            self.assertEqual(self.calls(path), {"draw": (1, 3000), "vfs_read": (2, 2000)})
