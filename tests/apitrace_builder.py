"""Writes apitrace files byte by byte, for what no recording shows."""
from __future__ import annotations

import struct
from dataclasses import dataclass
from typing import Iterable, Sequence


def number(value: int) -> bytes:
    out = bytearray()
    while value >= 0x80:
        out.append(value & 0x7F | 0x80)
        value >>= 7
    return bytes(out + bytes([value]))


def string(value: str | bytes) -> bytes:
    raw = value.encode() if isinstance(value, str) else value
    return number(len(raw)) + raw


def integer(value: int) -> bytes:
    return (b"\x03" if value < 0 else b"\x04") + number(abs(value))


@dataclass
class Raw:
    """A value that is already encoded."""
    data: bytes


@dataclass
class Enum:
    names: dict[str, int]
    value: int


@dataclass
class Bitmask:
    flags: dict[str, int]
    value: int


@dataclass
class Struct:
    name: str
    members: Sequence[tuple[str, object]]


@dataclass
class Pair:
    human: object
    machine: object


def single(value: float) -> Raw:
    return Raw(b"\x05" + struct.pack("<f", value))


def wide(units: Sequence[int]) -> Raw:
    return Raw(b"\x0f" + number(len(units)) + b"".join(map(number, units)))


def text(value: bytes) -> Raw:
    """A string of any bytes. Plain `bytes` make a blob."""
    return Raw(b"\x07" + string(value))


def guid(digits: str) -> Struct:
    first, second, third, *rest = digits.split("-")
    return Struct("GUID", [("Data1", int(first, 16)), ("Data2", int(second, 16)), ("Data3", int(third, 16)),
                           ("Data4", list(bytes.fromhex("".join(rest))))])


class Builder:
    """Gathers the decompressed data in `data`. A Python float is a double, and a list an array."""

    def __init__(self, version: int = 6, properties: Iterable[tuple[str, str]] = (), first_id: int = 0) -> None:
        self.version, self.first_id, self.calls = version, first_id, 0
        self.ids: dict[bytes, int] = {}
        self.data = bytearray(number(version))
        if version >= 6:
            self.data += number(version) + b"".join(string(k) + string(v) for k, v in properties) + b"\0"

    def signature(self, kind: bytes, body: bytes) -> bytes:
        if kind + body in self.ids:
            return number(self.ids[kind + body])
        self.ids[kind + body] = self.first_id + len(self.ids)
        return number(self.ids[kind + body]) + body

    def names(self, kind: bytes, name: str, members: Sequence[str]) -> bytes:
        return self.signature(kind, string(name) + number(len(members)) + b"".join(map(string, members)))

    def enum(self, value: Enum) -> bytes:
        if self.version < 3:
            name = next(k for k, v in value.names.items() if v == value.value)
            return self.signature(b"e", string(name) + integer(value.value))
        body = number(len(value.names)) + b"".join(string(k) + integer(v) for k, v in value.names.items())
        return self.signature(b"e", body) + integer(value.value)

    def value(self, value: object) -> bytes:
        if value is None or isinstance(value, bool):
            return bytes([0 if value is None else 1 + value])
        if isinstance(value, int):
            return integer(value)
        if isinstance(value, float):
            return b"\x06" + struct.pack("<d", value)
        if isinstance(value, (str, bytes)):
            return (b"\x07" if isinstance(value, str) else b"\x08") + string(value)
        if isinstance(value, Enum):
            return b"\x09" + self.enum(value)
        if isinstance(value, Bitmask):
            body = number(len(value.flags)) + b"".join(string(k) + number(v) for k, v in value.flags.items())
            return b"\x0a" + self.signature(b"b", body) + number(value.value)
        if isinstance(value, list):
            return b"\x0b" + number(len(value)) + b"".join(map(self.value, value))
        if isinstance(value, Struct):
            head = self.names(b"s", value.name, [name for name, _ in value.members])
            return b"\x0c" + head + b"".join(self.value(member) for _, member in value.members)
        if isinstance(value, Pair):
            return b"\x0e" + self.value(value.human) + self.value(value.machine)
        assert isinstance(value, Raw)
        return value.data

    def details(self, arguments: dict[int, object]) -> bytes:
        return b"".join(b"\x01" + number(index) + self.value(value) for index, value in arguments.items())

    def enter(self, function: str, /, thread: int = 0, **arguments: object) -> int:
        """Returns the call's number. An argument of `...` is left unset."""
        self.data += b"\0" + (number(thread) if self.version >= 4 else b"") + self.names(b"f", function, [*arguments])
        self.data += self.details({i: v for i, v in enumerate(arguments.values()) if v is not ...}) + b"\0"
        self.calls += 1
        return self.calls - 1

    def leave(self, call: int, result: object = ..., outputs: dict[int, object] | None = None) -> None:
        self.data += b"\x01" + number(call) + self.details(outputs or {})
        self.data += (b"" if result is ... else b"\x02" + self.value(result)) + b"\0"

    def call(self, function: str, /, thread: int = 0, result: object = ..., **arguments: object) -> None:
        self.leave(self.enter(function, thread, **arguments), result)


def snappy_chunk(block: bytes) -> bytes:
    return struct.pack("<I", len(block)) + block


def snappy(data: bytes | bytearray, chunk_size: int = 1 << 20) -> bytes:
    """Each chunk is one literal."""
    parts = (data[at:at + chunk_size] for at in range(0, len(data), chunk_size))
    return b"at" + b"".join(snappy_chunk(number(len(p)) + b"\xfc" + struct.pack("<I", len(p) - 1) + p) for p in parts)


def zstd(data: bytes | bytearray, frame_size: int = 2 << 20) -> bytes:
    """Frames of raw blocks."""
    out = bytearray()
    for start in range(0, len(data), frame_size):
        frame = data[start:start + frame_size]
        out += b"\x28\xb5\x2f\xfd\x00\x38"
        for at in range(0, len(frame), 1 << 17):
            block = frame[at:at + (1 << 17)]
            out += (len(block) << 3 | (at + len(block) == len(frame))).to_bytes(3, "little") + block
    return bytes(out)


def brotli(data: bytes | bytearray) -> bytes:
    """Uncompressed meta-blocks. The first has the bit for the window's size in front."""
    out = bytearray()
    for at in range(0, len(data), 1 << 16):
        block = data[at:at + (1 << 16)]
        out += ((len(block) - 1 << 3 | 1 << 19) << (at == 0)).to_bytes(3, "little") + block
    return bytes(out + b"\x03")
