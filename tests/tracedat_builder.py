#!/usr/bin/env python3
"""Writes trace.dat files for what no recording shows.

As a program it writes a large one for benchmarks: tracedat_builder.py OUT CPUS MILLIONS [none|zlib]
"""
from __future__ import annotations

import struct
import sys
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO, Iterable, Iterator

DATE, CPUSTAT, BUFFER, TRACECLOCK, UNAME, HOOK, OFFSET, CPUCOUNT, VERSION, PROCMAPS = range(1, 11)
TRACEID, TIME_SHIFT, GUEST, TSC2NSEC = range(11, 15)
HEADER_INFO, FTRACE_EVENTS, EVENT_FORMATS, KALLSYMS, PRINTK, CMDLINES, BUFFER_TEXT = range(16, 23)
BTF = 23
PAGE = 4096
CHUNK_PAGES = 10

COMMON = [("unsigned short common_type", "H"), ("unsigned char common_flags", "B"),
          ("unsigned char common_preempt_count", "B"), ("int common_pid", "i")]
STATES = '{ 1, "S" }, { 2, "D" }, { 4, "T" }, { 8, "t" }, { 16, "X" }, { 32, "Z" }, { 64, "P" }, { 128, "I" }'
Field = tuple[str, str]  # a C declaration, and a code of the struct module


def switch_format(states: str = STATES, mask: int = 255) -> tuple[str, list[Field], str]:
    return ("sched",
            [("char prev_comm[16]", "16s"), ("pid_t prev_pid", "i"), ("long prev_state", "q"),
             ("char next_comm[16]", "16s"), ("pid_t next_pid", "i")],
            '"prev_comm=%s prev_pid=%d prev_state=%s ==> next_comm=%s next_pid=%d", REC->prev_comm, REC->prev_pid, '
            f'REC->prev_state & {mask} ? __print_flags(REC->prev_state & {mask}, "|", {states}) : "R", '
            "REC->next_comm, REC->next_pid")


FORMATS: dict[str, tuple[str, list[Field], str]] = {
    "tick": ("demo", [("int n", "i")], '"n=%d", REC->n'),
    "note": ("demo", [("__data_loc char[] text", "I")], '"%s", __get_str(text)'),
    "sched_switch": switch_format(),
    "sched_waking": ("sched", [("char comm[16]", "16s"), ("pid_t pid", "i")], '"comm=%s pid=%d", REC->comm, REC->pid'),
    "sys_enter": ("raw_syscalls", [("long id", "q")], '"NR %ld", REC->id'),
    "sys_exit": ("raw_syscalls", [("long id", "q"), ("long ret", "q")], '"NR %ld = %ld", REC->id, REC->ret'),
    "sys_enter_read": ("syscalls", [("int __syscall_nr", "i"), ("int fd", "i")], '"fd: %d", REC->fd'),
    "sys_exit_read": ("syscalls", [("int __syscall_nr", "i"), ("int ret", "i")], '"%d", REC->ret'),
    "irq_handler_entry": ("irq", [("int irq", "i"), ("__data_loc char[] name", "I")],
                          '"irq=%d name=%s", REC->irq, __get_str(name)'),
    "irq_handler_exit": ("irq", [("int irq", "i"), ("int ret", "i")], '"irq=%d", REC->irq'),
    **{f"softirq_{edge}": ("irq", [("unsigned int vec", "I")],
                           '"[action=%s]", __print_symbolic(REC->vec, { TIMER_SOFTIRQ, "TIMER" }, { 9, "RCU" })')
       for edge in ("entry", "exit")},
    "funcgraph_entry": ("ftrace", [("unsigned long func", "Q"), ("int depth", "i")],
                        '"--> %ps (%d)", (void *)REC->func, REC->depth'),
    "funcgraph_exit": ("ftrace", [("unsigned long func", "Q"), ("int depth", "i"), ("unsigned int overrun", "I"),
                                  ("unsigned long long calltime", "Q"), ("unsigned long long rettime", "Q")],
                       '"<-- %ps (%d)", (void *)REC->func, REC->depth'),
}


@dataclass
class Buffer:
    name: str = ""
    clock: str = "local"
    cpus: dict[int, Iterable[bytes]] = field(default_factory=dict)  # each CPU's pages
    text: bytes | None = None


@dataclass
class Trace:
    version: int = 7
    compression: str = "none"
    order: str = "<"
    long_size: int = 8
    formats: dict[str, tuple[str, list[Field], str]] = field(default_factory=lambda: dict(FORMATS))
    commands: dict[int, str] = field(default_factory=lambda: {1: "init"})
    kallsyms: str = ""
    printk: str = ""
    btf: bytes = b""  # only version 7 holds it
    newline: str = "\n"
    options: list[tuple[int, bytes]] = field(default_factory=list)
    buffers: list[Buffer] = field(default_factory=lambda: [Buffer()])
    # Filled in by write(): where each page, or each compressed chunk, of a CPU of the last buffer is.
    places: dict[int, list[int]] = field(default_factory=dict)
    data_end: int = 0

    def pack(self, codes: str, *values: object) -> bytes:
        return struct.pack(self.order + codes, *values)

    # Records and pages

    def payload(self, name: str, pid: int, *values: object, tail: bytes = b"", flags: int = 0,
                preempt_count: int = 0) -> bytes:
        codes = "".join(code for _, code in COMMON + self.formats[name][1])
        return self.pack(codes, list(self.formats).index(name) + 1, flags, preempt_count, pid, *values) + tail

    def word(self, kind: int, delta: int) -> bytes:
        return self.pack("I", delta << 5 | kind if self.order == "<" else kind << 27 | delta)

    def record(self, delta: int, payload: bytes) -> bytes:
        payload += bytes(-len(payload) % 4)
        extend = self.word(30, delta % 2**27) + self.pack("I", delta >> 27) if delta >> 27 else b""
        delta = 0 if extend else delta
        if len(payload) <= 112:
            return extend + self.word(len(payload) // 4, delta) + payload
        return extend + self.word(0, delta) + self.pack("I", len(payload) + 4) + payload

    def page(self, time: int, records: bytes, lost: int | None = None) -> bytes:
        """`lost` is the count of events dropped before the page, or 0 if that is unknown."""
        code = "Q" if self.long_size == 8 else "I"
        flags = 0 if lost is None else 3 << 30 if lost else 1 << 31
        page = self.pack("Q" + code, time, len(records) | flags) + records + self.pack(code, lost or 0)
        return page.ljust(PAGE, b"\0")

    def pages(self, events: Iterable[tuple[int, bytes]], per_page: int = PAGE) -> list[bytes]:
        """Packs (time, payload) pairs."""
        pages: list[bytes] = []
        records, start, now, count = b"", 0, 0, 0
        for time, payload in events:
            if count == per_page or len(records) + len(payload) > PAGE - 48:
                pages.append(self.page(start, records))
                records, count = b"", 0
            if not count:
                start = now = time
            records += self.record(time - now, payload)
            now, count = time, count + 1
        return pages + [self.page(start, records)] * bool(count)

    def ticks(self, times: Iterable[int], per_page: int = PAGE) -> list[bytes]:
        return self.pages(((time, self.payload("tick", 1, n)) for n, time in enumerate(times)), per_page)

    # Metadata

    def blob(self, code: str, text: str) -> bytes:
        data = text.replace("\n", self.newline).encode(errors="surrogateescape")
        return self.pack(code, len(data)) + data

    def format_list(self, system: str) -> bytes:
        found = []
        for number, (name, (owner, fields, text)) in enumerate(self.formats.items(), 1):
            lines, offset = [f"name: {name}", f"ID: {number}", "format:"], 0
            for declaration, code in COMMON + fields:
                size = struct.calcsize("<" + code)
                lines.append(f"\tfield:{declaration};\toffset:{offset};\tsize:{size};\tsigned:{int(code[-1] in 'bhiq')};")
                offset += size
            lines.insert(3 + len(COMMON), "")
            if owner == system:
                found.append(self.blob("Q", "\n".join([*lines, "", f"print fmt: {text}", ""])))
        return self.pack("I", len(found)) + b"".join(found)

    def metadata(self) -> dict[int, bytes]:
        data = 8 + self.long_size
        header = ("\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
                  f"\tfield: local_t commit;\toffset:8;\tsize:{self.long_size};\tsigned:1;\n"
                  f"\tfield: char data;\toffset:{data};\tsize:{PAGE - data};\tsigned:1;\n")
        systems = sorted({system for system, _, _ in self.formats.values()} - {"ftrace"})
        return {
            HEADER_INFO: b"header_page\0" + self.blob("Q", header) + b"header_event\0" + self.blob("Q", ""),
            FTRACE_EVENTS: self.format_list("ftrace"),
            EVENT_FORMATS: self.pack("I", len(systems))
            + b"".join(system.encode() + b"\0" + self.format_list(system) for system in systems),
            KALLSYMS: self.blob("I", self.kallsyms),
            PRINTK: self.blob("I", self.printk),
            CMDLINES: self.blob("Q", "".join(f"{pid} {name}\n" for pid, name in self.commands.items())),
        }

    def cpu_count(self) -> int:
        return 1 + max((cpu for buffer in self.buffers for cpu in buffer.cpus), default=0)

    def option_list(self, options: Iterable[tuple[int, bytes]]) -> bytes:
        return b"".join(self.pack("HI", number, len(data)) + data for number, data in options)

    # The file

    def patch(self, out: BinaryIO, offset: int, data: bytes) -> None:
        end = out.tell()
        out.seek(offset)
        out.write(data)
        out.seek(end)

    def compressed(self, data: bytes) -> bytes:
        packed = zlib.compress(data, 1)
        return self.pack("II", len(packed), len(data)) + packed

    def write_data(self, out: BinaryIO, pieces: Iterable[bytes], per_chunk: int) -> list[int]:
        places, start = [], out.tell()
        if self.compression == "none":
            for piece in pieces:
                places.append(out.tell())
                out.write(piece)
            return places
        out.write(bytes(4))
        rest = iter(pieces)
        while chunk := b"".join(piece for _, piece in zip(range(per_chunk), rest)):
            places.append(out.tell())
            out.write(self.compressed(chunk))
        self.patch(out, start, self.pack("I", len(places)))
        return places

    def write_cpus(self, out: BinaryIO, buffer: Buffer) -> dict[int, tuple[int, int]]:
        extents = {}
        for cpu, pages in buffer.cpus.items():
            out.write(bytes(-out.tell() % PAGE))
            start = out.tell()
            self.places[cpu] = self.write_data(out, pages, CHUNK_PAGES)
            extents[cpu] = (start, out.tell() - start)
        self.data_end = out.tell()
        return extents

    def write_version_6(self, out: BinaryIO) -> None:
        top, = self.buffers
        out.write(b"".join(self.metadata().values()) + self.pack("I", self.cpu_count()))
        out.write(b"options  \0" + self.option_list([*self.options, (TRACECLOCK, b"")]) + bytes(2))
        if top.text is not None:
            out.write(b"latency  \0" + top.text)
            return
        table = out.tell() + 10
        out.write(b"flyrecord\0" + bytes(16 * self.cpu_count()) + self.blob("Q", f"[{top.clock}] other\n"))
        for cpu, extent in self.write_cpus(out, top).items():
            self.patch(out, table + 16 * cpu, self.pack("QQ", *extent))

    def write_section(self, out: BinaryIO, number: int, data: bytes, compress: bool = False) -> int:
        start, data = out.tell(), self.compressed(data) if compress else data
        out.write(self.pack("HHIQ", number, compress, 0, len(data)) + data)
        return start

    def write_buffer(self, out: BinaryIO, buffer: Buffer) -> tuple[int, bytes]:
        number, start = BUFFER if buffer.text is None else BUFFER_TEXT, out.tell()
        out.write(self.pack("HHIQ", number, self.compression != "none", 0, 0))
        option = self.pack("Q", start) + f"{buffer.name}\0{buffer.clock}\0".encode()
        if buffer.text is None:
            extents = self.write_cpus(out, buffer)
            option += self.pack("II", PAGE, len(extents))
            option += b"".join(self.pack("IQQ", cpu, *extent) for cpu, extent in extents.items())
        else:
            self.write_data(out, (buffer.text[at:at + 1000] for at in range(0, len(buffer.text), 1000)), 1)
        self.patch(out, start + 8, self.pack("Q", out.tell() - start - 16))
        return number, option

    def write_version_7(self, out: BinaryIO) -> None:
        out.write(self.compression.encode() + b"\0\0" + bytes(8))
        link = out.tell() - 8

        def write_options(options: list[tuple[int, bytes]]) -> None:
            nonlocal link
            self.patch(out, link, self.pack("Q", self.write_section(out, 0, self.option_list([*options, (0, bytes(8))]))))
            link = out.tell() - 8

        sections = [(number, self.pack("Q", self.write_section(out, number, data, self.compression != "none")))
                    for number, data in {**self.metadata(), **({BTF: self.btf} if self.btf else {})}.items()]
        write_options([*sections, (CPUCOUNT, self.pack("I", self.cpu_count())), *self.options])
        for buffer in self.buffers:
            write_options([self.write_buffer(out, buffer)])

    def write(self, path: Path) -> Path:
        with path.open("wb") as out:
            out.write(b"\x17\x08\x44tracing%d\0" % self.version + self.pack("BBI", self.order == ">", 8, PAGE))
            (self.write_version_6 if self.version == 6 else self.write_version_7)(out)
        return path


def busy_cpu(trace: Trace, cpu: int, events: int) -> Iterator[bytes]:
    """Two tasks that take turns, each making a system call and waking the other."""
    pids = (1000 + 2 * cpu, 1001 + 2 * cpu)
    trace.commands.update({pid: f"worker/{cpu}" for pid in pids})
    name, turns = f"worker/{cpu}".encode(), []
    for pid, other in (pids, pids[::-1]) * 14:
        turns += [trace.payload("sys_enter", pid, 1), trace.payload("sched_waking", pid, name, other),
                  trace.payload("sys_exit", pid, 1, 64), trace.payload("sched_switch", pid, name, pid, 1, name, other)]
    step = 1000 + cpu
    body = trace.page(0, b"".join(trace.record(step, payload) for payload in turns))[8:]
    return (trace.pack("Q", 10**9 + first * step) + body for first in range(0, events, len(turns)))


def main(arguments: list[str]) -> None:
    if len(arguments) not in (3, 4):
        sys.exit(__doc__)
    cpus, events = int(arguments[1]), int(float(arguments[2]) * 1e6)
    trace = Trace(compression=(arguments[3:] or ["none"])[0], options=[(UNAME, b"Linux bench 6.1.0 x86_64\0")])
    trace.buffers[0].cpus = {cpu: busy_cpu(trace, cpu, events // cpus) for cpu in range(cpus)}
    trace.write(Path(arguments[0]))


if __name__ == "__main__":
    main(sys.argv[1:])
