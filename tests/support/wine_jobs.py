"""Wine's assembler and its two devices as oracles. A process costs seconds, so each call takes many jobs."""

import struct
from pathlib import Path
from typing import NamedTuple

import numpy as np

from support import wine

_PROGRAMS = Path(__file__).with_name("wine_programs")

POINTS = 64
# Clip-space positions that put point i on pixel i of the row that is read back.
POSITIONS = np.array([((index + 0.1) * 2 / POINTS - 1, -0.05, 0.5) for index in range(POINTS)], np.float32)


class Draw(NamedTuple):
    declaration: bytes
    shader: bytes  # empty for fixed function
    streams: dict  # (POINTS, stride) bytes, by stream
    constants: np.ndarray = np.zeros((96, 4))

    def __bytes__(self):
        streams = [_words(number, rows.shape[1]) + _blob(rows.tobytes()) for number, rows in self.streams.items()]
        blobs = map(_blob, (self.declaration, self.shader, np.asarray(self.constants, "<f4").tobytes()))
        return b"".join([*blobs, _words(len(streams)), *streams])


def assemble(texts, folder):
    """Each text's bytecode, which is empty where Wine refuses it."""
    return _run("assemble", [_blob(text.encode()) for text in texts], folder)


def draw_d3d8(draws, folder):
    """Each draw's colours, (POINTS, 4) RGBA from 0 to 1."""
    rows = _run("points8", list(map(bytes, draws)), folder, "-ld3d8")
    return [np.frombuffer(row, np.uint8).reshape(-1, 4)[:, [2, 1, 0, 3]] / 255 for row in rows]


def draw_d3d9(draws, folder):
    """Each draw's oT0, (POINTS, 4) floats."""
    rows = _run("points9", list(map(bytes, draws)), folder, "-ld3d9")
    return [np.frombuffer(row, "<f4").reshape(-1, 4) for row in rows]


def _run(name, jobs, folder, *options):
    (folder / "jobs.bin").write_bytes(_words(len(jobs)) + b"".join(jobs))
    wine.run(wine.build(_PROGRAMS / f"{name}.c", folder, *options), cwd=folder)
    with (folder / "results.bin").open("rb") as results:
        return [results.read(int.from_bytes(results.read(4), "little")) for _ in jobs]


def _words(*values):
    return struct.pack(f"<{len(values)}I", *values)


def _blob(data):
    return _words(len(data)) + data
