"""Writes uftrace data directories, for what no recorder at hand can make."""
from __future__ import annotations

import struct
from pathlib import Path

ENTRY, EXIT, LOST, EVENT = range(4)
BASE = 0x550000000000
START = 100_000_000_000
RELATIVE_SYMBOLS, MAX_STACK = 1 << 5, 1 << 6
SESSION = "0123456789abcdef"


def seconds(time: int) -> str:
    return f"{time // 10**9}.{time % 10**9:09}"


def pad(data: bytes, size: int) -> bytes:
    """Pads with junk, as the recorder does."""
    return data + b"\xaa" * (-len(data) % size)


class Recording:
    """One program, /bin/demo, whose first thread is 100. Change the members, then call write()."""

    def __init__(self, *functions: str, order: str = "<", word: int = 8) -> None:
        self.order, self.word = order, word
        self.base = BASE if word == 8 else 0x8048000
        self.features, self.max_stack = RELATIVE_SYMBOLS | MAX_STACK, 1024
        self.offsets = {name: 0x1000 + 0x40 * i for i, name in enumerate(functions)}
        self.stubs: set[str] = set()
        self.info = {"exename": "/bin/demo", "cmdline": "uftrace record demo", "pattern_type": "regex"}
        self.tasks = [f'SESS timestamp={seconds(START)} pid=100 sid={SESSION} exename="/bin/demo"']
        self.records: dict[int, bytearray] = {}
        self.depths: dict[int, int] = {}
        self.files: dict[str, str | bytes] = {}
        self.time = START

    def pack(self, layout: str, *values: object) -> bytes:
        return struct.pack(self.order + layout, *values)

    def string(self, text: bytes) -> bytes:
        return pad(self.pack("H", len(text)) + text, 4)

    def address(self, function: str | int) -> int:
        if isinstance(function, int):
            return function
        return self.base + self.offsets[function] + (0 if function in self.stubs else 8)

    def record(self, kind: int, depth: int, address: int, payload: bytes | None = None, tid: int = 100) -> None:
        """Each record comes a microsecond after the one before."""
        self.time += 1000
        word = kind + (4 if payload is not None else 0) + (5 << 3) + (depth << 6) + (address << 16)
        data = self.pack("QQ", 0 if kind == LOST else self.time, word) + pad(payload or b"", 8)
        self.records.setdefault(tid, bytearray()).extend(data)

    def enter(self, function: str | int, payload: bytes | None = None, tid: int = 100) -> None:
        self.record(ENTRY, self.depths.setdefault(tid, 0), self.address(function), payload, tid)
        self.depths[tid] += 1

    def leave(self, function: str | int, payload: bytes | None = None, tid: int = 100) -> None:
        self.depths[tid] -= 1
        self.record(EXIT, self.depths[tid], self.address(function), payload, tid)

    def call(self, function: str | int, arguments: bytes | None = None, result: bytes | None = None,
             tid: int = 100) -> None:
        self.enter(function, arguments, tid)
        self.leave(function, result, tid)

    def event(self, number: int, data: bytes | None = None, tid: int = 100) -> None:
        self.record(EVENT, 0, number, None if data is None else self.pack("H", len(data)) + data, tid)

    def perf(self, kind: int, flags: int = 0, body: bytes = b"", tid: int = 100, cpu: int = 0) -> None:
        self.time += 1000
        data = self.pack("IHH", kind, flags, 24 + len(body)) + body + self.pack("IIQ", 100, tid, self.time)
        name = f"perf-cpu{cpu}.dat"
        self.files[name] = bytes(self.files.get(name, b"")) + data  # type: ignore[arg-type]

    def symbols(self, bias: int = 0) -> str:
        lines = [f"{bias + at:016x} {'P' if name in self.stubs else 'T'} {name}" for name, at in self.offsets.items()]
        end = bias + 0x1000 + 0x40 * len(self.offsets)
        return "\n".join([f"# symbols: {len(lines)}", "# path name: /bin/demo", *lines, f"{end:016x} ? __sym_end\n"])

    def header(self) -> bytes:
        mask = 1 << 0 | 1 << 3 | 1 << 7 | 1 << 12  # exename, cmdline, taskinfo and pattern_type
        return b"Ftrace!\0" + self.pack("IHBBQQH6x", 4, 40, 1 + (self.order == ">"), self.word // 4, self.features,
                                        mask, self.max_stack)

    def write(self, folder: Path) -> Path:
        info = {"taskinfo": "tids=" + ",".join(map(str, self.records)), **self.info}
        threads = [f"TASK timestamp={seconds(START)} tid={tid} pid=100" for tid in self.records]
        files: dict[str, str | bytes] = {
            "info": self.header() + "".join(f"{key}:{value}\n" for key, value in info.items()).encode(),
            "task.txt": "\n".join(self.tasks + threads) + "\n",
            f"sid-{SESSION}.map": f"{self.base:x}-{self.base + 0x1000000:x} r-xp 00000000 00:00 0    /bin/demo\n",
            "demo.sym": self.symbols(),
            **{f"{tid}.dat": bytes(data) for tid, data in self.records.items()},
            **self.files,
        }
        folder.mkdir()
        for name, data in files.items():
            (folder / name).write_bytes(data.encode() if isinstance(data, str) else data)
        return folder
