"""Runs a vs_1_1 shader over many vertices at once, in 32-bit floats, as the Direct3D 8 reference describes it."""

from collections.abc import Callable, Mapping

import numpy as np
from numpy.typing import ArrayLike

from oldbones.arrays import Array, Floats
from oldbones.d3d.vs.program import A0, Bank, Instruction, Op, Register, Shader, Source
from oldbones.errors import UsageError

# A register's value is a list of four components, each of shape (V,) or (1,), so that swizzles and masks copy nothing.
type Lanes = list[Floats]

_ZERO, _ONE = np.zeros(1, np.float32), np.ones(1, np.float32)
_UNWRITTEN = [_ZERO] * 4
_MOST_POWER = 127.9961
_LEAST_FLOAT = np.finfo(np.float32).min


def run_shader(
    shader: Shader, inputs: Mapping[int, ArrayLike], constants: Mapping[int, ArrayLike] | ArrayLike = ()
) -> dict[str, Floats]:
    """The outputs that it writes, by name ("oPos"), each (V, 4). Colours are not clamped; what is not written is 0.

    `inputs` holds (V, 4) values by v register. `constants` is (N, 4) from c0 up, or vectors by register; the rest are
    0, and the shader's own `def` wins.
    """
    machine = _Machine(_constant_file(shader, constants))
    for number in shader.numbers_read(Bank.INPUT) - inputs.keys():
        raise UsageError(f"{shader.origin}: reads v{number}, which is not among the inputs")
    arrays = {number: np.asarray(values, np.float32) for number, values in inputs.items()}
    count = max((len(values) for values in arrays.values() if values.ndim), default=1)
    for number, values in arrays.items():
        if values.shape != (count, 4):
            raise UsageError(f"the input v{number} must have the shape ({count}, 4), not {values.shape}")
        machine.registers[Register(Bank.INPUT, number)] = list(np.ascontiguousarray(values.T))
    with np.errstate(all="ignore"):
        for instruction in shader.instructions:
            machine.execute(instruction)
    return {
        str(register): np.stack([np.broadcast_to(lane, count) for lane in lanes]).T
        for register, lanes in machine.registers.items()
        if register.bank >= Bank.RASTER
    }


def _constant_file(shader: Shader, given: Mapping[int, ArrayLike] | ArrayLike) -> Floats:
    """(4, N + 1): the last is zero, and stands for every register out of range."""
    vectors = given if isinstance(given, Mapping) else dict(enumerate(np.asarray(given)))
    merged = {**vectors, **shader.constants}
    file = np.zeros((4, max(merged, default=0) + 2), np.float32)
    for number, values in merged.items():
        if number < 0 or np.shape(values) != (4,):
            raise UsageError(f"the constant c{number} must be four numbers, in a register from c0 up")
        file[:, number] = values
    return file


class _Machine:
    def __init__(self, constants: Floats) -> None:
        self.constants = constants
        self.registers: dict[Register, Lanes] = {}
        self.address: Array = np.zeros(1, np.intp)

    def execute(self, instruction: Instruction) -> None:
        if instruction.target is None:
            return
        results = _results(instruction, [self._read(source) for source in instruction.operands])
        register = instruction.target.register
        if register == A0:
            self.address = np.nan_to_num(np.floor(results[0]), nan=-4096).clip(-4096, 4096).astype(np.intp)
            return
        lanes = list(self.registers.get(register, _UNWRITTEN))
        for part in instruction.written:
            lanes[part] = results[part]
        self.registers[register] = lanes

    def _read(self, source: Source) -> Lanes:
        if source.register.bank is Bank.CONSTANT:
            numbers = source.register.number + (self.address if source.relative else np.zeros(1, np.intp))
            last = self.constants.shape[1] - 1
            lanes = list(self.constants.take(numbers.clip(-1, last), axis=1))
        else:
            lanes = self.registers.get(source.register, _UNWRITTEN)
        return [-lanes[part] if source.negated else lanes[part] for part in source.swizzle]


_EACH_LANE: dict[Op, Callable[..., Floats]] = {
    Op.MOV: lambda a: a,
    Op.ADD: np.add,
    Op.SUB: np.subtract,
    Op.MUL: np.multiply,
    Op.MAD: lambda a, b, c: a * b + c,
    Op.MIN: lambda a, b: np.where(a < b, a, b),
    Op.MAX: lambda a, b: np.where(a >= b, a, b),
    Op.SLT: lambda a, b: (a < b).astype(np.float32),
    Op.SGE: lambda a, b: (a >= b).astype(np.float32),
    Op.FRC: lambda a: a - np.floor(a),
}


def _results(instruction: Instruction, operands: list[Lanes]) -> Lanes:
    op, first = instruction.op, operands[0]
    if op in _EACH_LANE:
        written = instruction.written
        lanes = enumerate(zip(*operands, strict=True))
        return [_EACH_LANE[op](*values) if part in written else _ZERO for part, values in lanes]
    if op.rows:
        return [_dot(first, row, op.columns) for row in operands[1:]]
    if op.is_scalar:
        return _scalar(op, first[3])
    if op is Op.LIT:
        return _lighting(first)
    if op is Op.DST:
        return [_ONE, first[1] * operands[1][1], first[2], operands[1][3]]
    return [_dot(first, operands[1], 3 if op is Op.DP3 else 4)] * 4


def _dot(left: Lanes, right: Lanes, length: int) -> Floats:
    return sum((left[part] * right[part] for part in range(1, length)), left[0] * right[0])


def _scalar(op: Op, value: Floats) -> Lanes:
    match op:
        case Op.RCP:
            return [np.reciprocal(value + _ZERO)] * 4  # the sum turns -0 into 0
        case Op.RSQ:
            return [np.reciprocal(np.sqrt(np.abs(value)))] * 4
        case Op.EXP:
            return [np.exp2(value)] * 4
        case Op.EXPP:
            return [np.exp2(np.floor(value)), value - np.floor(value), np.exp2(value), _ONE]
    logarithm = np.maximum(np.log2(np.abs(value)), _LEAST_FLOAT)
    if op is Op.LOG:
        return [logarithm] * 4
    mantissa, exponent = np.frexp(np.abs(value))
    zero = value == 0
    return [
        np.where(zero, logarithm, exponent.astype(np.float32) - 1),
        np.where(zero, 1, 2 * mantissa),
        logarithm,
        _ONE,
    ]


def _lighting(source: Lanes) -> Lanes:
    diffuse, half_angle, _, power = source
    specular = np.power(half_angle, power.clip(-_MOST_POWER, _MOST_POWER))
    return [_ONE, np.where(diffuse > 0, diffuse, 0), np.where((diffuse > 0) & (half_angle > 0), specular, 0), _ONE]
