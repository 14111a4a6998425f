"""Writes small CTF traces, and the ELF files that they name, for what no recording shows."""
from __future__ import annotations

import json
import struct
from pathlib import Path
from typing import Any, Iterable

MAGIC = 0xC1FC1FC1
HEAD_BYTES = 68

TYPES = """/* CTF 1.8 */
typealias integer { size = 8; } := u8;
typealias integer { size = 16; } := u16;
typealias integer { size = 32; } := u32;
typealias integer { size = 64; } := u64;
typealias integer { size = 32; signed = true; } := s32;
typealias integer { size = 64; base = 16; } := x64;
typealias integer { size = 8; encoding = UTF8; } := char;
"""

STREAM = """
trace {{
    major = 1; minor = 8; byte_order = le; uuid = "00000000-0000-0000-0000-0000000000{uuid:02x}";
    packet.header := struct {{ u32 magic; u32 stream_id; u64 stream_instance_id; }};
}};
env {{ {env} }};
clock {{ name = monotonic; offset_s = 100; }};
typealias integer {{ size = 64; map = clock.monotonic.value; }} := time;
stream {{
    packet.context := struct {{
        time timestamp_begin; time timestamp_end; u64 content_size; u64 packet_size;
        u64 packet_seq_num; u64 events_discarded; u32 cpu_id;
    }};
    event.header := struct {{ u16 id; time timestamp; }};
    {context}
}};
"""

LTTNG_UST = 'domain = "ust"; tracer_name = "lttng-ust"; tracer_major = 2; tracer_minor = 13;'


def lttng_kernel(release: str = "6.1.0", minor: int = 13) -> str:
    return (f'domain = "kernel"; tracer_name = "lttng-modules"; tracer_major = 2; tracer_minor = {minor};'
            f' kernel_release = "{release}";')


def pack(layout: str, *values: Any) -> bytes:
    return struct.pack("<" + layout, *(v.encode() if isinstance(v, str) else v for v in values))


def string(text: object) -> bytes:
    return str(text).encode() + b"\0"


class Trace:
    """A trace laid out as LTTng's are. Times are nanoseconds after 100 s."""

    def __init__(self, folder: Path, classes: dict[str, str], env: str = "", context: str = "", uuid: int = 1) -> None:
        self.folder, self.ids = folder, {name: number for number, name in enumerate(classes)}
        text = TYPES + STREAM.format(env=env, uuid=uuid,
                                     context=context and f"event.context := struct {{ {context} }};")
        for name, fields in classes.items():
            text += f'event {{ name = "{name}"; id = {self.ids[name]}; fields := struct {{ {fields} }}; }};\n'
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "metadata").write_text(text)

    def packet(self, events: Iterable[tuple[int, str | int, bytes]], cpu: int = 0, sequence: int = 0,
               discarded: int = 0, begin: int | None = None, end: int | None = None) -> bytes:
        """Events are (time, name or id, the bytes after the header)."""
        events = list(events)
        body = b"".join(pack("HQ", self.ids.get(str(name), name), time) + rest for time, name, rest in events)
        begin = events[0][0] if begin is None else begin
        end = max([begin, *(event[0] for event in events)]) if end is None else end
        bits = (HEAD_BYTES + len(body)) * 8
        return pack("IIQ6QI", MAGIC, 0, cpu, begin, end, bits, bits + 64, sequence, discarded, cpu) + body + bytes(8)

    def write(self, name: str, *packets: bytes) -> Path:
        (self.folder / name).write_bytes(b"".join(packets))
        return self.folder / name

    def write_index(self, name: str, packets: list[bytes], time_error: int = 0, offset_error: int = 0) -> None:
        table, offset = struct.pack(">4I", 0xC1F1DCC1, 1, 0, 56), offset_error
        for packet in packets:
            begin, end, content, size = struct.unpack_from("<4Q", packet, 16)
            table += struct.pack(">7Q", offset, size, content, begin + time_error, end, 0, 0)
            offset += len(packet)
        (self.folder / "index").mkdir(exist_ok=True)
        (self.folder / "index" / f"{name}.idx").write_bytes(table)


def write_bare(folder: Path, metadata: str | bytes, stream: bytes) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "metadata").write_bytes(metadata.encode() if isinstance(metadata, str) else metadata)
    (folder / "stream").write_bytes(stream)
    return folder


def one_class(fields: str, more: str = "") -> str:
    """Metadata for a stream of bare events called e."""
    return f"{TYPES}trace {{ byte_order = le; }};\n{more}\nevent {{ name = e; fields := struct {{ {fields} }}; }};\n"


def metadata_packets(text: str, size: int, order: str = "<", schemes: bytes = bytes(3), minor: int = 8) -> bytes:
    parts = (text.encode()[at:at + size] for at in range(0, len(text), size))
    return b"".join(struct.pack(order + "I16s3I", 0x75D11D57, b"", 0, (37 + len(part)) * 8, (40 + len(part)) * 8)
                    + schemes + bytes([1, minor]) + part + bytes(3) for part in parts)


def fragments(*objects: dict[str, Any]) -> str:
    """CTF 2 metadata: a preamble, the alias u8, a stream class, then these."""
    byte = {"type": "fixed-length-unsigned-integer", "length": 8, "byte-order": "little-endian"}
    start = [{"type": "preamble", "version": 2}, {"type": "field-class-alias", "name": "u8", "field-class": byte},
             {"type": "data-stream-class"}]
    return "".join(f"\x1e{json.dumps(fragment)}\n" for fragment in [*start, *objects])


def structure(**members: object) -> dict[str, Any]:
    return {"type": "structure", "member-classes": [{"name": k, "field-class": v} for k, v in members.items()]}


def write_elf(path: Path, functions: dict[str, int], build_id: bytes = b"", relocated: bool = True,
              stripped: bool = False) -> None:
    """An x86-64 file of nothing but symbols, each 16 bytes long."""
    names, symbols = b"\0", bytes(24)
    for name, address in functions.items():
        symbols += pack("IBBHQQ", len(names), 0x12, 0, 1, address, 16)
        names += string(name)
    note = pack("III4s", 4, len(build_id), 3, "GNU") + build_id if build_id else b""
    body, table = b"", bytes(64)
    for kind, data, link, entry_size in ((3, names, 0, 0), (11 if stripped else 2, symbols, 1, 24), (7, note, 0, 0)):
        table += pack("IIQQQQIIQQ", 0, kind, 0, 0, 64 + len(body), len(data), link, 0, 4, entry_size)
        body += data + bytes(-len(data) % 8)
    header = pack("16sHHIQQQI6H", b"\x7fELF\2\1\1", 3 if relocated else 2, 62, 1, 0, 0, 64 + len(body), 0,
                  64, 0, 0, 64, 4, 1)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(header + body + table)
