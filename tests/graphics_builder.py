"""Writes calls of OpenGL and Direct3D, with enums given by name."""
from __future__ import annotations

from pathlib import Path

from apitrace_builder import Builder, Enum, Raw, number, snappy

# The values that the loader goes by. Any other name gets a number of its own.
VALUES = {"GL_FRONT": 0x404, "GL_BACK": 0x405, "GL_COMPILE": 0x1300, "GL_COMPILE_AND_EXECUTE": 0x1301,
          "GL_DEPTH_STENCIL_ATTACHMENT": 0x821A, "GL_ELEMENT_ARRAY_BUFFER": 0x8893, "GL_READ_FRAMEBUFFER": 0x8CA8,
          "GL_DRAW_FRAMEBUFFER": 0x8CA9, "GL_TRUE": 1, "GL_FALSE": 0, "S_OK": 0, "E_FAIL": 0x80004005,
          **{f"GL_TEXTURE{unit}": 0x84C0 + unit for unit in range(8)}}


def pointer(address: int) -> Raw:
    return Raw(b"\x0d" + number(address))


def encoded(value: object) -> object:
    if isinstance(value, str) and value.startswith(("GL_", "D3D", "S_OK", "E_FAIL")):
        code = VALUES.setdefault(value, 0x10000 + len(VALUES))
        return Enum({value: code}, code)
    return value


class Calls:
    """`calls.glEnable(cap="GL_BLEND")` adds that call and returns its number. `calls("I::M", ...)` takes any name."""

    def __init__(self) -> None:
        self.builder = Builder()

    def __call__(self, function: str, /, thread: int = 0, result: object = ..., **arguments: object) -> int:
        self.builder.call(function, thread, encoded(result), **{k: encoded(v) for k, v in arguments.items()})
        return self.builder.calls - 1

    def __getattr__(self, function: str) -> object:
        return lambda **arguments: self(function, **arguments)

    def draw(self, thread: int = 0) -> int:
        return self("glDrawArrays", thread, mode="GL_TRIANGLES", first=0, count=3)

    def bind(self, texture: int, thread: int = 0) -> int:
        return self("glBindTexture", thread, target="GL_TEXTURE_2D", texture=texture)

    def swap(self) -> int:
        return self("glXSwapBuffers", dpy=pointer(0x55500000), drawable=7)

    def write(self, path: Path) -> Path:
        path.write_bytes(snappy(self.builder.data))
        return path
