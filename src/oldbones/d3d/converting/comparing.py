"""The check of a conversion: both shaders run on their own data, and their outputs are compared."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from oldbones.arrays import Array, Bytes, Floats
from oldbones.d3d.elements import Element, Method
from oldbones.d3d.vs.flow import addresses
from oldbones.d3d.vs.interpreter import run_shader
from oldbones.d3d.vs.program import Bank, Shader
from oldbones.d3d.vs.rules import MOST_CONSTANTS

type Buffers = Mapping[int, Bytes]  # (V, stride) by stream
type Outputs = Iterator[tuple[str, Floats, Floats]]  # a name, and its (V, 4) values before and after

TOLERANCE = 1e-4
_SAMPLES = 512
_EDGE_WORDS = (0, 0xFFFFFFFF, 0x80008000, 0x7FFF7FFF, 0x80018001, 0x20080200, 0x1FF7FDFF)


class Check(NamedTuple):
    difference: float = 0  # the largest, in any component of any output
    relative: float = 0  # the largest as a share of that component's range, or of 1 where that is more
    output: str | None = None  # where `difference` was found
    vertices: int = 0

    @property
    def passed(self) -> bool:
        return self.relative <= TOLERANCE

    def __or__(self, other: Check) -> Check:
        """Of both sets of vertices."""
        worse = other if other.difference > self.difference else self
        return Check(worse.difference, max(self.relative, other.relative), worse.output, self.vertices + other.vertices)


class Program(NamedTuple):
    """A shader as a device has it: its constants loaded, and an element behind each register."""

    shader: Shader
    registers: Mapping[int, Element]

    def run(self, buffers: Buffers, constants: Mapping[int, ArrayLike]) -> dict[str, Floats]:
        read = self.shader.numbers_read(Bank.INPUT)
        inputs = {number: read_input(element, buffers) for number, element in self.registers.items() if number in read}
        return run_shader(self.shader, inputs, constants)


def read_input(element: Element, buffers: Buffers) -> Floats:
    """What the tessellator would generate is the same on both sides, so any values serve for it."""
    if element.method is Method.DEFAULT:
        return element.read(buffers[element.stream])
    return np.full((len(buffers[min(buffers)]), 4), 0.5, np.float32)


def paired(before: Mapping[str, Floats], after: Mapping[str, Floats]) -> Outputs:
    return ((name, values, after[name]) for name, values in before.items())


def compare(outputs: Outputs, vertices: int) -> Check:
    result = Check(vertices=vertices)
    for name, before, after in outputs:
        if np.array_equal(before, after):
            continue
        with np.errstate(all="ignore"):
            alike = (before == after) | (np.isnan(before) & np.isnan(after))
            gaps = np.where(alike, 0, np.abs(before - after)).max(axis=0)
            gaps[np.isnan(gaps)] = np.inf
            ranges = np.abs(before).max(axis=0, where=np.isfinite(before), initial=1)
        result |= Check(float(gaps.max()), float((gaps / ranges).max()), name)
    return result


def sample_vertices(elements: Iterable[Element], strides: Mapping[int, int]) -> dict[int, Bytes]:
    """Each integer type's extremes, small numbers such as index a palette, every byte value, and noise."""
    random = np.random.default_rng(0)
    buffers = {stream: np.zeros((_SAMPLES, stride), np.uint8) for stream, stride in strides.items()}
    for element in elements:
        if element.method is Method.DEFAULT:
            buffers[element.stream][:, element.offset : element.end] = _sample_element(element, random)
    return buffers


def _sample_element(element: Element, random: np.random.Generator) -> Array:
    storage = np.dtype(element.type.format.storage)
    shape = (_SAMPLES, element.type.size // storage.itemsize)
    if storage.kind == "f":
        return random.uniform(-1, 1, shape).astype(storage).view(np.uint8)
    raw: Bytes = random.permuted(np.indices((_SAMPLES, element.type.size))[0].astype(np.uint8), axis=0)
    raw[: len(_EDGE_WORDS)].view("<u4")[:] = np.array(_EDGE_WORDS)[:, None]
    small = slice(-_SAMPLES // 4, None)
    raw[small] = random.integers(0, 24, shape).astype(storage).view(np.uint8)[small]
    return raw


def sample_constants(shader: Shader) -> dict[int, ArrayLike]:
    """Stand-ins for the program's constants. Those that a0 comes from are whole numbers, as they are in use."""
    values = np.random.default_rng(1).uniform(0.25, 1, (MOST_CONSTANTS, 4))
    values[[number for each in addresses(shader) for number in each.constants]] = 3
    return dict(enumerate(values))
