#!/usr/bin/env python3
"""usage: seeds.py FOLDER

Makes the harnesses' working folder: samples/N, seeds/HARNESS/ and an empty cache/. Seeds are built or
cut down from the fixtures, since a fuzzer gets little done with large ones.
"""
from __future__ import annotations

import bz2
import gzip
import io
import lzma
import re
import shutil
import struct
import subprocess
import sys
import tarfile
import tempfile
import zipfile
import zlib
from pathlib import Path
from typing import Iterable, Iterator

TESTS = Path(__file__).resolve().parent.parent
sys.dont_write_bytecode = True
sys.path.insert(0, str(TESTS))

import apitrace_builder as apitrace
import ctf_builder as ctf
import ftrace_builder as ftrace
import graphics_builder as graphics
import perf_builder as perf
import tracedat_builder as tracedat
import uftrace_builder as uftrace

PART_MARK = b"\n@@@"
Files = dict[str, bytes]


def fixtures(format_name: str) -> Iterator[Files]:
    """Each fixture's files by their path in the trace, which is empty for a trace that is one file."""
    for path in sorted((TESTS / "fixtures" / format_name).glob("*.tar.zst")):
        data = subprocess.run(["zstd", "-dcq", "--long=31", path], check=True, stdout=subprocess.PIPE).stdout
        with tarfile.open(fileobj=io.BytesIO(data)) as archive:
            yield {member.name.partition("/")[2]: content.read() for member in archive
                   if member.name.startswith("trace") and (content := archive.extractfile(member))}


def read_folder(folder: Path) -> Files:
    return {str(path.relative_to(folder)): path.read_bytes() for path in sorted(folder.rglob("*")) if path.is_file()}


def joined(files: Files) -> bytes:
    return PART_MARK.join(name.encode() + b"\n" + data for name, data in files.items())


def unit_test_strings(name: str, function: str) -> list[bytes]:
    """The first argument of each call of `function` in a unit test, where that is a string."""
    literal = rb'"((?:[^"\\\n]|\\.)*)"'
    calls = re.findall(rb"\b%s\(\s*((?:%s\s*)+)" % (function.encode(), literal), (TESTS / "unit" / name).read_bytes())
    return [b"".join(re.findall(literal, call)).decode("unicode_escape").encode("latin-1") for call, _ in calls]


# uftrace

SPECS = {"argspec": "mix@arg1,arg2/s,arg3/e:mode,fparg1/80,arg4/p;^ns::.*@arg1/S,arg2/t8:pair,arg3/c%rdx;auto",
         "retspec": "mix@retval/x32", "argauto": "open@arg1/s,arg2/e:mode", "retauto": "open@retval/d32",
         "enumauto": "enum mode { READ = 0x1, WRITE, BOTH = 03, };"}
SYMBOLS = ["mix", "open", "_ZN2ns3BoxIiE3getERKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE.isra.0",
           "_ZZN2ns4mainEvENKUliE_clEi", "_ZThn8_N2ns1AD1Ev", "_GLOBAL__sub_I__ZN2ns1AcviEv", "_ZTVN2ns1AB5cxx11E",
           "_ZN4core3ptr13drop_in_place17h0123456789abcdefE", "_RINvNtC3std3mem8align_ofRShEB4_"]


def write_uftrace(path: Path, order: str = "<", word: int = 8, rounds: int = 1) -> Path:
    r = uftrace.Recording("main", "mix", "auto", "_ZN2ns3runEv", order=order, word=word)
    number = "Q" if word == 8 else "I"
    r.info |= SPECS | {"argspec": "mix@arg1,arg2/s,arg3/e:mode,fparg1;auto"}
    r.files["demo.dbg"] = "E: enum e {A,B}\nF: 1080 auto\nL: 7 demo.c\nA: @arg1/e:e\n"
    r.files["extern.dat"] = "100.000004 a note\n"
    r.enter("main")
    for turn in range(rounds):
        r.call("mix", r.pack(number, turn) + r.string(b"te\n\x1b") + r.pack(number + "d", 3, 0.5), r.pack("I", 7))
        r.perf(14, 1 << 13)
        r.call("auto", r.pack(number, 1), tid=101)
        r.perf(14)
        r.event(100001, bytes(24))
    r.record(uftrace.LOST, 0, 5)
    r.call("_ZN2ns3runEv")
    return r.write(path)


def cut_uftrace_file(name: str, data: bytes) -> bytes:
    if name == "info":
        return re.sub(rb"(?m)^((?:arg|ret|enum)auto:.{200}[^;\n]*;).*", rb"\1", data)
    if name.endswith(".map"):
        return b"".join(line for line in data.splitlines(True) if b"/usr/lib" not in line)
    return data[:4096 if name.startswith("kernel") else 400 if name.endswith(".dat") else 1500]


def uftrace_seeds(scratch: Path) -> Iterator[bytes]:
    for order, word in ("<", 8), (">", 4):
        yield joined(read_folder(write_uftrace(scratch / f"uftrace{word}", order, word)))
    for files in fixtures("uftrace"):
        yield joined({name: cut_uftrace_file(name, data) for name, data in files.items()})


def argument_specs_seeds() -> Iterator[bytes]:
    lines = "".join(f"{key}:{value}\n" for key, value in SPECS.items())
    for symbol in SYMBOLS:
        yield f"symbol:{symbol}\n".encode()
        yield f"{lines}auto-args:1\nsymbol:{symbol}\n".encode()
    yield b"pattern_type:glob\ncpuinfo:desc=ARM\nargspec:m[a-z]*@demo,fparg1/80%stack+1;*@plt,arg1/i8\nsymbol:mix\n"


# trace.dat

def write_tracedat(path: Path, trace: tracedat.Trace, rounds: int = 1, keep: str = "") -> Path:
    """Has the events whose names match `keep`."""
    events: list[tuple[str, tuple[object, ...], bytes]] = [
        ("sys_enter", (0,), b""), ("sys_enter_read", (0, 3), b""), ("funcgraph_entry", (0x1000, 0), b""),
        ("sched_waking", (b"cat", 2), b""), ("sched_switch", (b"init", 1, 1, b"cat", 2), b""),
        ("irq_handler_entry", (9, 4 << 16 | 16), b"eth\0"), ("irq_handler_exit", (9, 1), b""),
        ("softirq_entry", (9,), b""), ("softirq_exit", (9,), b""), ("funcgraph_exit", (0x1000, 0, 0, 1, 9), b""),
        ("sys_exit_read", (0, 5), b""), ("sys_exit", (0, 5), b""), ("note", (3 << 16 | 12,), b"hi\0")]
    trace.formats = {name: value for name, value in trace.formats.items() if re.search(keep, name)}
    trace.kallsyms = "1000 T vfs_read\n2000 T end\n"
    payloads = [trace.payload(name, 1, *values, tail=tail) for name, values, tail in events if name in trace.formats]
    pages = trace.pages(((10**9 + 1000 * i, payload) for i, payload in enumerate(payloads * rounds)), 8)
    trace.buffers[-1].cpus = {0: pages, 1: [trace.page(10**9, trace.record(1 << 28, payloads[0]), lost=3)]}
    return trace.write(path)


def tracedat_seeds(scratch: Path) -> Iterator[bytes]:
    Trace, Buffer, pack = tracedat.Trace, tracedat.Buffer, tracedat.Trace().pack
    options = [(tracedat.UNAME, b"Linux box 6.1 x86_64\0"), (tracedat.DATE, b"0x10\0"), (tracedat.OFFSET, b"-5\0"),
               (tracedat.CPUSTAT, b"CPU: 0\noverrun: 3\ndropped events: 1\n\0"), (tracedat.TRACEID, pack("Q", 7)),
               (tracedat.GUEST, b"vm\0" + pack("QIII", 7, 1, 0, 9)), (tracedat.PROCMAPS, b"1 1 a\n1000 2000 /a\n\0")]
    clocks = [(tracedat.TSC2NSEC, pack("IIQ", 878170597, 31, 99)),
              (tracedat.TIME_SHIFT, pack("QIII6Q", 7, 1, 1, 2, 0, 2 * 10**9, 100, 200, 1, 1))]
    latency = Buffer(text=b"# tracer: irqsoff\n     cat-7       0d...    5us : spin <-main\n")
    usual, tracedat.PAGE = tracedat.PAGE, 512
    for trace, keep in [(Trace(version=6, options=options), "sys_e"), (Trace(options=options), "sched"),
                        (Trace(order=">", long_size=4), "irq"), (Trace(version=6, order=">"), "graph"),
                        (Trace(compression="zlib"), ""), (Trace(version=6, buffers=[latency]), "note"),
                        (Trace(options=clocks, buffers=[Buffer(clock="x86-tsc")]), "note"),
                        (Trace(compression="zlib", buffers=[latency, Buffer("other")]), "note")]:
        yield write_tracedat(scratch / "trace.dat", trace, 3, keep).read_bytes()
    tracedat.PAGE = usual
    yield min((files[""] for files in fixtures("tracedat")), key=len)


def print_format_seeds() -> Iterator[bytes]:
    def event(name: str, fields: list[tuple[str, int, int]], text: bytes) -> bytes:
        lines = "".join(f"\tfield:{field};\toffset:{at};\tsize:{size};\tsigned:1;\n" for field, at, size in fields)
        return f"name: {name}\nID: 1\nformat:\n{lines}\nprint fmt: ".encode() + text + b"\n"

    fields = [("int a", 8, 4), ("unsigned int b", 12, 4), ("s8 tiny", 16, 1), ("u16 pair[2]", 18, 4),
              ("const char * p", 24, 8), ("u8 raw[16]", 32, 16), ("__data_loc char[] name", 48, 4),
              ("__rel_loc char[] near", 52, 4)]
    texts = [event("demo", [field for field in fields if field[0].split()[-1].split("[")[0].encode() in text], text)
             for text in unit_test_strings("print_format.c", "check")]
    texts += [event("kernel_stack", [("int size", 8, 4), ("unsigned long caller[8]", 16, 64)],
                    rb'"\t=> %ps\n\t=> %ps\n", (void *)REC->caller[0], (void *)REC->caller[1]'),
              event("bprint", [("unsigned long ip", 24, 8), ("const char * fmt", 24, 8), ("u32 buf[]", 32, 0)],
                    b'"%ps: %s", (void *)REC->ip, REC->fmt')]
    payload = struct.pack("<QiIbx2H2xQ16s4H8s", 1, 2, 11, -97, 7, 2, 0x2010, bytes(range(16)), 56, 4, 4, 4, b"abc\0xyz")
    tables = [b"2000 t middle\t[module]\n3000 T last\n", b'0x2010 : "%c %hd %*d %pI4 %s %pS\\n"\n']
    return (PART_MARK.join([text, payload, *tables]) for text in texts)


# CTF

def write_ctf_kernel(path: Path, rounds: int = 1) -> Path:
    switch = "char prev_comm[16]; s32 prev_tid; u64 prev_state; char next_comm[16]; s32 next_tid;"
    trace = ctf.Trace(path, {"sched_switch": switch, "syscall_entry_read": "u8 n; u8 data[n];",
                             "syscall_exit_read": "s32 ret;", "sched_waking": "string comm; s32 tid;"},
                      ctf.lttng_kernel())
    bodies = [(1, b"\2ab"), (3, b"sh\0" + ctf.pack("i", 8)), (0, ctf.pack("16siQ16si", "cat", 7, 1, "sh", 8)),
              (0, ctf.pack("16siQ16si", "sh", 8, 0, "cat", 7)), (2, ctf.pack("i", -4))]
    packets = [trace.packet([(100 * turn + i, *body) for i, body in enumerate(bodies)],
                            sequence=turn, discarded=turn // 2)
               for turn in range(rounds + 1)]
    trace.write("c_0", *packets)
    trace.write_index("c_0", packets)
    trace.write("copy", *packets[1:])
    return path


def write_ctf_calls(path: Path, rounds: int = 1) -> Path:
    trace = ctf.Trace(path, {"lttng_ust_cyg_profile:func_entry": "x64 addr;",
                             "lttng_ust_cyg_profile:func_exit": "x64 addr;",
                             "lttng_ust_lib:load": "x64 baddr; u64 memsz; string path;",
                             "lttng_ust_lib:unload": "x64 baddr;"}, ctf.LTTNG_UST, "s32 vpid;")
    bodies = [(2, ctf.pack("QQ", 0x7000, 0x1000) + ctf.string("/lib/one.so")),
              *[(kind, ctf.pack("Q", 0x7100)) for kind in (0, 0, 1, 1) * rounds], (3, ctf.pack("Q", 0x7000))]
    trace.write("s", trace.packet((i, kind, ctf.pack("i", 5) + rest) for i, (kind, rest) in enumerate(bodies)))
    ctf.write_elf(path / "lib/one.so", {"_ZN2ns3oneEv": 0x100}, b"\1\2")
    return path


def cut_metadata(data: bytes) -> bytes:
    """Plain text, with no more white space than it needs."""
    text = b""
    while data.startswith(b"\x57\x1d\xd1\x75"):
        content, total = struct.unpack_from("<II", data, 24)
        text, data = text + data[44 if data[35] == 2 else 37:content // 8], data[total // 8:]
    return re.sub(rb"\s\s+", b" ", re.sub(rb"(?s)/\*(?! CTF).*?\*/|//[^\n\"]*\n", b"", text + data))


def ctf_seeds(scratch: Path) -> Iterator[bytes]:
    yield joined(read_folder(write_ctf_kernel(scratch / "kernel")))
    yield joined(read_folder(write_ctf_calls(scratch / "calls")))
    for files in fixtures("ctf"):
        kept = [name for name in files if name.endswith("metadata")][:2]
        kept += sorted(set(files) - set(kept))[:3]
        yield joined({name: cut_metadata(files[name]) if name.endswith("metadata") else files[name][:600]
                      for name in kept})


def ctf_metadata_seeds() -> Iterator[bytes]:
    small = ctf.one_class("enum : u8 { a, b = 2 ... 5 } tag; variant <tag> { u8 a; string b; } v;"
                          " u8 n; u16 list[n][2];")
    yield small.encode()
    yield ctf.metadata_packets(small, 200)
    yield ctf.fragments({"type": "event-record-class", "payload-field-class": ctf.structure(a="u8")}).encode()
    for files in fixtures("ctf"):
        yield next(cut_metadata(data) for name, data in files.items() if name.endswith("metadata"))


# apitrace

def apitrace_data(version: int = 6, frames: int = 2, blob: bytes = b"bytes") -> bytes:
    builder = apitrace.Builder(version, [("process.name", "demo")])
    for frame in range(frames):
        builder.call("glPushDebugGroup", source=1, id=0, length=4, message="pass")
        pending = builder.enter("glBufferData", 1, data=blob, usage=apitrace.Enum({"A": 1, "B": -2}, 1), out=...)
        builder.call("glDrawArrays", mode=apitrace.Bitmask({"X": 1, "Y": 2}, 7), count=frame,
                     pDesc=[apitrace.Struct("Desc", [("Width", 1024), ("scale", [0.5, apitrace.single(2), None])])])
        builder.leave(pending, apitrace.Pair("shown", 3), {2: apitrace.wide([0x41, 0x20AC])})
        builder.call("glPopDebugGroup")
        builder.call("glGetError", result=True)
        builder.call("glXSwapBuffers", riid=apitrace.guid("00000000-0000-0000-c000-000000000046"))
    return bytes(builder.data)


def compress_zstd(data: bytes) -> bytes:
    return subprocess.run(["zstd", "-cq", "--no-check"], input=data, check=True, stdout=subprocess.PIPE).stdout


def state_seeds() -> Iterator[bytes]:
    """Calls that make, bind, record and delete objects, for the model of the graphics state."""
    gl, d3d = graphics.Calls(), graphics.Calls()
    context, device, block, view = (graphics.pointer(0x100000 * number) for number in range(1, 5))
    gl("glXCreateContext", shareList=None, result=context)
    gl("glXMakeCurrent", drawable=7, ctx=context, result=1)
    gl("glGenTextures", n=2, textures=[1, 2])
    gl("glActiveTexture", texture="GL_TEXTURE1")
    gl.bind(1)
    gl("glTexParameteri", target="GL_TEXTURE_2D", pname="GL_TEXTURE_MIN_FILTER", param="GL_LINEAR")
    gl("glBindFramebuffer", target="GL_DRAW_FRAMEBUFFER", framebuffer=1)
    gl("glFramebufferTexture2D", target="GL_DRAW_FRAMEBUFFER", attachment="GL_COLOR_ATTACHMENT0",
       textarget="GL_TEXTURE_2D", texture=2, level=0)
    gl("glCreateShader", type="GL_VERTEX_SHADER", result=3)
    gl("glShaderSource", shader=3, count=1, string=["void main() {}"], length=None)
    gl("glCreateProgram", result=4)
    gl("glAttachShader", program=4, shader=3)
    gl("glLinkProgram", program=4)
    gl("glUseProgram", program=4)
    gl("glGetUniformLocation", program=4, name="scale", result=0)
    gl("glUniform1f", location=0, v0=0.5)
    gl("glBindBuffer", target="GL_ARRAY_BUFFER", buffer=5)
    gl("glMapBuffer", target="GL_ARRAY_BUFFER", access="GL_WRITE_ONLY", result=block)
    gl("glPushAttrib", mask=0xFFFFF)
    gl("glNewList", list=1, mode="GL_COMPILE")
    gl("glEnable", cap="GL_BLEND")
    gl("glEndList")
    gl("glCallList", list=1)
    gl("glPopAttrib")
    gl.draw()
    gl("glDeleteTextures", n=2, textures=[1, 2])
    d3d("IDirect3DDevice9::BeginStateBlock", this=device)
    d3d("IDirect3DDevice9::SetRenderState", this=device, State="D3DRS_ZENABLE", Value=1, result="S_OK")
    d3d("IDirect3DDevice9::EndStateBlock", this=device, ppSB=[block])
    d3d("IDirect3DStateBlock9::Apply", this=block)
    d3d("ID3D11Device::CreateRenderTargetView", this=device, pResource=block, pDesc=None, ppView=[view], result="S_OK")
    d3d("ID3D11DeviceContext::OMSetRenderTargetsAndUnorderedAccessViews", this=context, NumRTVs=1, ppRTVs=[view],
        pDepth=None, UAVStartSlot=1, NumUAVs=1, ppUAVs=[view])
    d3d("ID3D11DeviceContext::Draw", this=context)
    d3d("ID3D11RenderTargetView::Release", this=view, result=0)
    yield from (b"=" + bytes(calls.builder.data) for calls in (gl, d3d))


def apitrace_seeds() -> Iterator[bytes]:
    data = apitrace_data()
    yield from (b"=" + apitrace_data(version) for version in (0, 3, 5, 6))
    yield from state_seeds()
    yield from (apitrace.snappy(data, 100), apitrace.zstd(data, 200), apitrace.brotli(data),
                gzip.compress(data, 0, mtime=0), gzip.compress(data, mtime=0))
    # Large enough for blobs to be left in the file, and for restart points and copies to be stored.
    large = apitrace_data(blob=bytes(1_100_000))
    yield from (gzip.compress(apitrace_data(blob=bytes(5000)), mtime=0),
                gzip.compress(large, mtime=0), compress_zstd(large))
    yield from (files[""][:4000] for files in fixtures("apitrace"))


# perf.data

def cut_perf_file(data: bytes) -> bytes:
    """Keeps the first records and the last, and moves the features up to them."""
    if data[8] == 16:
        return data[:30000]
    start, size = struct.unpack_from("<QQ", data, 40)
    records, at = [], start
    while at < start + size:
        records.append(data[at:at + struct.unpack_from("<H", data, at + 6)[0]])
        at += len(records[-1])
    if not records:
        return data[:4000]
    kept = b"".join(records[:8] + records[8:][-30:])
    tail = bytearray(data[at:])
    for entry in range(0, 16 * bin(int.from_bytes(data[72:104], "little")).count("1"), 16):
        struct.pack_into("<Q", tail, entry, struct.unpack_from("<Q", tail, entry)[0] - size + len(kept))
    return data[:48] + struct.pack("<Q", len(kept)) + data[56:start] + kept + bytes(tail)


def perf_seeds() -> Iterator[bytes]:
    for order in "<>":
        recording = perf.Recording("cpu-clock", "note", order=order)
        recording.comm(0, 5, "demo")
        recording.map(0, -1, 0x9000, 0x1000, "[kernel.kallsyms]_text", 0x9000)
        recording.map(1, 5, 0x1000, 0x3000, "/demo")
        recording.map(2, 5, 0x2000, 0x1000, "//anon")
        recording.fork(3, 6, 5)
        recording.sample(9, 6, perf.KERNEL, 0x9010, perf.USER, 0x1010, 0x2010)
        recording.sample(5, 5, perf.USER, 0x3010, event=1)
        yield from (recording.as_file(), recording.as_pipe())
        recording.compress(50)
        yield recording.as_file()
    for files in fixtures("perf"):
        if "" in files:
            yield cut_perf_file(files[""])
        else:
            yield joined({name: cut_perf_file(files[name]) if name == "data" else files[name][:800] for name in sorted(files)})


# ftrace text

def ftrace_seeds() -> Iterator[bytes]:
    story = ftrace.STORY.encode()
    bodies = ["sys_openat(dfd: ffffff9c)", "sys_enter: NR 257 (b, 1)", "sys_openat -> 0x3", "sys_exit: NR 257 = 3",
              "softirq_entry: vec=1 [action=TIMER]", "irq_handler_entry: irq=2 name=disk", "vfs_write <-ksys_write",
              "<stack trace>\n => a\n =>  <0000000000460a63>", "block_rq_issue: 254,0 RS 512 () 0 + 1 [dd]",
              "task_rename: pid=7 oldcomm=sh newcomm=ls oom_score_adj=0", "sched_switch: a:7 [120] S ==> b:8 [120]",
              "funcgraph_entry:   1.000 us |  f();", "funcgraph_exit: <-- f (1) (start: 1  end: 9)",
              "0: trace_event_clock_sync: realtime_ts=5", "print: f: S|7|a|1"]
    yield "".join(ftrace.line(time, body) for time, body in enumerate(bodies)).encode()
    yield from (story, story.replace(b"\n", b"\r\n") + b"\0\n   sh-7 [0", ftrace.GRAPH.encode(), compress_zstd(story),
                gzip.compress(story, 0, mtime=0), b"TRACE:\n" + zlib.compress(story), ftrace.STORY.encode("utf-16"))
    yield b"cpus=2\ncalls: CPU:0 [2 EVENTS DROPPED]\ncalls:             ping-142   [000]  1.000000001: a:  b=1\n"
    yield b"  sh-136   0dn.h4..  278us*:  136:120:R   + [000]  19: 98:R rcuc/0\nCPU:0 [LOST 3 EVENTS]\n"
    yield b" 53.326293 |   2)  sh-129  | d..1. | + 1.222 us |  f(a=1); /* = 0x0 */\n" * 2
    yield (b'<html>\nvar linuxPerfData = "\\\n' + (b"# tracer: nop\n" + story).replace(b"\n", b"\\n\\\n") + b"</script>\n")


# Chrome JSON

def chrome_seeds() -> Iterator[bytes]:
    slices = (b'{"ph":"M","name":"thread_name","pid":1,"tid":2,"args":{"name":"[2] main"}},'
              b'{"ph":"B","name":"a","pid":1,"tid":2,"ts":1,"args":{"s":"\\u00f6\\n","l":[1,-0.5e3,null,{"k":true}]}},'
              b'{"ph":"X","name":"b","cat":"c","pid":1,"tid":2,"ts":"1.0006","dur":9},'
              b'{"ph":"B","name":"e","pid":1,"tid":2,"ts":5},{"ph":"E","pid":1,"tid":2,"ts":5},'
              b'{"ph":"E","name":"a","pid":1,"tid":2,"ts":5,"args":{"retval":18446744073709551615}},'
              b'{"ph":"X","name":"say "hi"","pid":"GPU","tid":"s","ts":-25e-1,"dur":0}')
    marks = (b'{"ph":"b","name":"r","cat":"n","id":1,"ts":1},{"ph":"b","name":"r","id2":{"local":"0x2"},"ts":1},'
             b'{"ph":"e","cat":"n","id":1,"pid":3,"ts":2},{"ph":"S","name":"o","id":1,"ts":3},'
             b'{"ph":"F","name":"o","id":1,"ts":4},{"ph":"C","name":"q","id":1,"ts":4,"args":{"a":1,"value":"2.5"}},'
             b'{"ph":"s","name":"f","id":1,"ts":5},{"ph":"f","name":"f","id":1,"ts":6},{"ph":"O","s":"g","ts":7},{}')
    whole = (b'\xef\xbb\xbf{"otherData":{"version":"tracenav 1","origin":"5.000000000"},"traceEvents":['
             + slices + b"," + marks + b'],"beginningOfTime":1700000000000000}')
    yield from (b"[" + slices, b"[" + marks + b"]", whole, whole.replace(b'"ts":5}', b'"ts" 5}', 1),
                gzip.compress(whole, 0, mtime=0), compress_zstd(whole))
    yield (TESTS.parent / "examples" / "node-requests.json").read_bytes()[:3000]


# Archives

def archive_seeds() -> Iterator[bytes]:
    entries = [("run", tarfile.DIRTYPE, ""), ("run/info", tarfile.REGTYPE, ""), ("run/same", tarfile.LNKTYPE, "run/info"),
               ("run/near", tarfile.SYMTYPE, "../run/info"), ("up", tarfile.SYMTYPE, ".."), ("up/beside", tarfile.REGTYPE, ""),
               ("../beside", tarfile.REGTYPE, ""), ("caf\u00e9\x1b/" + "long" * 30, tarfile.REGTYPE, ""),
               ("fifo", tarfile.FIFOTYPE, "")]
    for layout in tarfile.GNU_FORMAT, tarfile.PAX_FORMAT:
        packed = io.BytesIO()
        with tarfile.open(fileobj=packed, mode="w", format=layout, encoding="utf-8") as tar:
            for name, kind, target in entries:
                entry = tarfile.TarInfo(name)
                entry.type, entry.linkname, entry.mode, entry.size = kind, target, 0o4755, 4 * (kind == tarfile.REGTYPE)
                tar.addfile(entry, io.BytesIO(b"data"))
        data = packed.getvalue()
        yield from (data, gzip.compress(data, mtime=0), compress_zstd(data), lzma.compress(data), bz2.compress(data))
    for method in zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED:
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            for name, _, target in entries:
                archive.writestr(zipfile.ZipInfo(name), target or "data", method)
        yield packed.getvalue()
    yield lzma.compress(ftrace.STORY.encode())


POSITIONS = ["1.000003:", "[100.000000105]", "+1.5ms", "-2µs", " @0,000004 ", "12:30:01.5", "1970-01-01 00:01:40",
             "90%", "#9", "n12", "f1"]
EXPRESSIONS = ['name == "sched_switch" && next_pid != 0 && cpu < 4', 'name =~ "^glDraw" || count > 1e0',
               'comm ~ "c[a-z]*"', "duration > 5us && arg1 == 1", "mode & 0x2 && !(usage == A)", "* == 7",
               "pDesc[0].Width >= 1024", "retval < 0",
               "time >= @0.000002 && depth <= 1 && frame != 1", 'function != "mix" || .name == \'x\'', "fparg1 == 0.5"]


def write_seeds(folder: Path, seeds: Iterable[bytes]) -> None:
    folder.mkdir(parents=True)
    for number, seed in enumerate(seeds):
        (folder / f"{number:03}").write_bytes(seed)


def main(folder: Path) -> None:
    samples = folder / "samples"
    samples.mkdir(parents=True)
    (folder / "cache").mkdir()
    write_uftrace(samples / "0", rounds=10)
    write_tracedat(samples / "1", tracedat.Trace(), 6)
    write_ctf_kernel(samples / "2", 3)
    shutil.copytree(write_ctf_calls(samples / "3", 4) / "lib", samples / "lib")
    (samples / "4").write_bytes(gzip.compress(apitrace_data(frames=4), mtime=0))
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        seeds: dict[str, Iterable[bytes]] = {
            "uftrace": uftrace_seeds(scratch), "tracedat": tracedat_seeds(scratch), "ctf": ctf_seeds(scratch),
            "apitrace": apitrace_seeds(), "perf": perf_seeds(), "chrome": chrome_seeds(),
            "ctf_metadata": ctf_metadata_seeds(), "print_format": print_format_seeds(),
            "argument_specs": argument_specs_seeds(), "ftrace": ftrace_seeds(), "archive": archive_seeds(),
            "index": (struct.pack("<BHBB", sample, at, 0x11, 1) for sample in range(5) for at in (0, 60, 700)),
            "position": map(str.encode, POSITIONS), "where": map(str.encode, EXPRESSIONS)}
        for harness, inputs in seeds.items():
            write_seeds(folder / "seeds" / harness, inputs)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
