"""Writes small perf.data files, record by record."""
from __future__ import annotations

import struct
import subprocess

IP, TID, TIME, CHAIN, CPU, PERIOD, RAW, IDENTIFIER = 1, 2, 4, 32, 128, 256, 1024, 1 << 16
KERNEL, USER = 2**64 - 128, 2**64 - 512  # in a call chain
TRACEPOINT_ID = 7
FORMAT = (f"name: note\nID: {TRACEPOINT_ID}\nformat:\n"
          "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"
          "\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n"
          "\tfield:int value;\toffset:8;\tsize:4;\tsigned:1;\n\n"
          'print fmt: "value=%d", REC->value\n').encode()
EVENTS = {"cycles": (0, 0), "cpu-clock": (1, 0), "page-faults": (1, 2), "note": (2, TRACEPOINT_ID)}


def padded(text: str) -> bytes:
    return text.encode() + bytes(8 - len(text.encode()) % 8)


class Recording:
    """Its events are keys of EVENTS. Records lie in the order in which they are added."""

    def __init__(self, *events: str, order: str = "<") -> None:
        self.events, self.order = events, order
        self.records: list[bytes] = []

    def pack(self, layout: str, *values: int) -> bytes:
        return struct.pack(self.order + layout, *values)

    def framed(self, kind: int, body: bytes, misc: int = 0) -> bytes:
        return self.pack("IHH", kind, misc, len(body) + 8) + body

    def add(self, kind: int, body: bytes, time: int, pid: int, misc: int = 0) -> None:
        self.records.append(self.framed(kind, body + self.pack("iiQQQ", pid, pid, time, 0, 1), misc))

    def comm(self, time: int, pid: int, name: str, by_exec: bool = False) -> None:
        self.add(3, self.pack("ii", pid, pid) + padded(name), time, pid, 0x2000 * by_exec)

    def fork(self, time: int, pid: int, parent: int) -> None:
        self.add(7, self.pack("iiiiQ", pid, parent, pid, parent, time), time, parent)

    def map(self, time: int, pid: int, start: int, size: int, path: str, offset: int = 0) -> None:
        self.add(1, self.pack("iiQQQ", pid, pid, start, size, offset) + padded(path), time, pid)

    def sample(self, time: int, pid: int, *chain: int, period: int = 1, event: int = 0, value: int = 0) -> None:
        raw = self.pack("IHHii", 12, TRACEPOINT_ID, 0, pid, value) if self.events[event] == "note" else b""
        ip = next((address for address in chain if address < USER), 0)
        self.records.append(self.framed(9, self.pack(f"QQiiQIIQQ{len(chain)}Q", event + 1, ip, pid, pid, time, 0, 0,
                                                     period, len(chain), *chain) + raw, misc=2))

    def attribute(self, event: str) -> bytes:
        kind, config = EVENTS[event]
        fields = IP | TID | TIME | CHAIN | CPU | PERIOD | IDENTIFIER | RAW * (event == "note")
        return self.pack("IIQQQQQ", kind, 96, config, 1, fields, 0, 1 << (18 if self.order == "<" else 45)) + bytes(48)

    def tracing_data(self) -> bytes:
        data = (b"\x17\x08\x44tracing0.6\0" + bytes([self.order == ">", 8]) + self.pack("I", 4096) + b"header_page\0"
                + bytes(8) + b"header_event\0" + bytes(8) + self.pack("II", 0, 1) + b"demo\0"
                + self.pack("IQ", 1, len(FORMAT)) + FORMAT + bytes(16))
        return data + bytes(-len(data) % 8)

    def compress(self, piece: int) -> None:
        """Makes the records so far one zstd stream, cut into records of `piece` bytes."""
        stream = subprocess.run(["zstd", "-cq", "--no-check"], input=b"".join(self.records), check=True,
                                stdout=subprocess.PIPE).stdout
        self.records = [self.framed(81, stream[at:at + piece]) for at in range(0, len(stream), piece)]

    def as_pipe(self) -> bytes:
        attributes = [self.framed(64, self.attribute(event) + self.pack("Q", number + 1))
                      for number, event in enumerate(self.events)]
        formats = self.framed(66, self.pack("II", len(self.tracing_data()), 0)) + self.tracing_data()
        return b"".join([self.pack("QQ", int.from_bytes(b"PERFILE2", "little"), 16), *attributes, formats, *self.records])

    def as_file(self) -> bytes:
        count, data = len(self.events), b"".join(self.records)
        entries = b"".join(self.attribute(event) + self.pack("QQ", 104 + 8 * number, 8)
                           for number, event in enumerate(self.events))
        start = 104 + 8 * count + len(entries)
        header = self.pack("13Q", int.from_bytes(b"PERFILE2", "little"), 104, 112, 104 + 8 * count, len(entries), start,
                           len(data), 0, 0, 2, 0, 0, 0)
        features = self.pack("QQ", start + len(data) + 16, len(self.tracing_data())) + self.tracing_data()
        return header + self.pack(f"{count}Q", *range(1, count + 1)) + entries + data + features
