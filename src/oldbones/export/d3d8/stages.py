"""Finding the texture stages that compute a formula, by undoing one D3DTOP operation at a time.

Every operation is linear in the result of the stage before: `scale * current + offset`. So for a formula to come
out of it, `(formula - offset) / scale` must divide exactly, and that is what the earlier stages have to make.
"""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import product
from typing import NamedTuple

from oldbones.d3d.caps import Caps
from oldbones.d3d.states import Argument, TextureOp
from oldbones.export.d3d8.algebra import HALF, ONE, color_of, length, quotient, span, textures_of
from oldbones.model.formula import MOST_STAGES, Formula, Input, mix

TEXTURE_FACTOR = 0xFF808080  # the two constants that combiners need: a half, and as alpha, 1

_DIFFUSE, _DIFFUSE_ALPHA = Formula.of(Input.V), Formula.of(Input.V_ALPHA)


class Operation(NamedTuple):
    op: TextureOp
    first: int
    second: int = Argument.CURRENT


class Step(NamedTuple):
    """One texture stage."""

    texture: int | None  # a stage of the material
    color: Operation
    alpha: Operation


class Program(NamedTuple):
    steps: tuple[Step, ...]
    exact: bool  # no stage can clamp a value that the formula would have kept


class _Value(NamedTuple):
    """An argument of an operation. None stands for what is not known."""

    color: Formula | None
    alpha: Formula | None


# From two arguments, the first one's alpha, and the texture's alpha.
_OPERATIONS: dict[TextureOp, Callable[..., Formula]] = {
    TextureOp.SELECTARG1: lambda x, y, x_alpha, mask: x,
    TextureOp.MODULATE: lambda x, y, x_alpha, mask: x * y,
    TextureOp.ADD: lambda x, y, x_alpha, mask: x + y,
    TextureOp.MODULATE2X: lambda x, y, x_alpha, mask: 2 * x * y,
    TextureOp.MODULATE4X: lambda x, y, x_alpha, mask: 4 * x * y,
    TextureOp.BLENDTEXTUREALPHA: lambda x, y, x_alpha, mask: mix(y, x, mask),
    TextureOp.BLENDDIFFUSEALPHA: lambda x, y, x_alpha, mask: mix(y, x, _DIFFUSE_ALPHA),
    TextureOp.MODULATEALPHA_ADDCOLOR: lambda x, y, x_alpha, mask: x + x_alpha * y,
    TextureOp.MODULATEINVALPHA_ADDCOLOR: lambda x, y, x_alpha, mask: x + (1 - x_alpha) * y,
}
_READS_FIRST_ALPHA = (TextureOp.MODULATEALPHA_ADDCOLOR, TextureOp.MODULATEINVALPHA_ADDCOLOR)
_PASS_ON = Operation(TextureOp.SELECTARG1, Argument.CURRENT)


class _Channel(NamedTuple):
    is_alpha: bool
    ops: frozenset[TextureOp]


class _Chain(NamedTuple):
    clamps: bool
    operations: tuple[Operation, ...]


@cache
def find_program(color: Formula, alpha: Formula | None, caps: Caps) -> Program | None:
    """The fewest stages that give both, exactly if that is possible. An alpha of None may come out as anything."""
    clamping = None
    for textures in _bindings(textures_of(color, alpha), caps):
        colors = _chain(color, textures, _Channel(False, caps.texture_ops))
        alphas = colors and _chain(alpha or _DIFFUSE_ALPHA, textures, _Channel(True, caps.texture_ops))
        if colors and alphas:
            steps = tuple(map(Step, textures, colors.operations, alphas.operations, strict=True))
            if not (colors.clamps or alphas.clamps):
                return Program(steps, exact=True)
            clamping = clamping or Program(steps, exact=False)
    return clamping


def _bindings(needed: list[int], caps: Caps) -> Iterator[tuple[int | None, ...]]:
    """The textures that the stages might have, shortest first. Old cards want those without one to come last."""
    for count in range(1, min(caps.max_texture_blend_stages, MOST_STAGES) + 1):
        for textured in range(len(needed), min(count, caps.max_simultaneous_textures) + 1):
            for textures in product(needed, repeat=textured):
                if len(set(textures)) == len(needed):
                    yield (*textures, *[None] * (count - textured))


@cache
def _chain(wanted: Formula, textures: tuple[int | None, ...], channel: _Channel) -> _Chain | None:
    if not textures:
        return _Chain(False, ()) if wanted == (_DIFFUSE_ALPHA if channel.is_alpha else _DIFFUSE) else None
    if not set(textures_of(wanted)) <= set(textures):
        return None
    best = None
    for operation, before, clamps in _undo(wanted, textures[-1], channel):
        idle = _Chain(False, (_PASS_ON,) * (len(textures) - 1))
        if earlier := idle if before is None else _chain(before, textures[:-1], channel):
            chain = _Chain(clamps or earlier.clamps, (*earlier.operations, operation))
            if not chain.clamps:
                return chain
            best = best or chain
    return best


@cache
def _undo(wanted: Formula, texture: int | None, channel: _Channel) -> list[tuple[Operation, Formula | None, bool]]:
    """Each operation that can end in `wanted`, what must come before it, and whether clamping that does harm."""
    found: list[tuple[Operation, Formula | None, bool]] = []
    inputs = wanted.inputs
    for (scale, offset), operation in _linear_forms(texture, channel).items():
        if not scale.terms:
            found += [(operation, None, False)] * (offset == wanted)
        elif scale.inputs <= inputs and offset.inputs <= inputs:
            before = quotient(wanted - offset, scale)
            if before and before.terms and length(before) <= length(wanted) and _can_be_held(before):
                found.append((operation, before, span(before)[1] > 1 and span(scale)[0] < 1))
    return sorted(found, key=lambda entry: entry[1] is not None)


def _can_be_held(formula: Formula) -> bool:
    """A stage's result lies from 0 to 1. It may do to clamp bright inputs, but not dim ones."""
    return span(formula)[0] >= 0 and formula.evaluate(dict.fromkeys(Input, 0.25)) <= 1


@cache
def _linear_forms(texture: int | None, channel: _Channel) -> dict[tuple[Formula, Formula], Operation]:
    """The plainest operation for each (scale, offset) that one stage can apply."""
    arguments = _arguments(texture, channel.is_alpha)
    mask = None if texture is None else Formula.of(color_of(texture).alpha)
    forms: dict[tuple[Formula, Formula], Operation] = {}
    for op, compute in _OPERATIONS.items():
        if op not in channel.ops or (op is TextureOp.BLENDTEXTUREALPHA and mask is None):
            continue
        for (first, x), (second, y) in product(arguments.items(), repeat=2):
            if op is TextureOp.SELECTARG1 and second != Argument.CURRENT:
                continue
            if op in _READS_FIRST_ALPHA and (channel.is_alpha or x.alpha is None):
                continue
            if first == second == Argument.CURRENT and op is not TextureOp.SELECTARG1:
                continue
            at_0, at_1 = (compute(x.color or level, y.color or level, x.alpha, mask) for level in (0 * ONE, ONE))
            forms.setdefault((at_1 - at_0, at_0), Operation(op, first, second))
    return forms


def _arguments(texture: int | None, is_alpha: bool) -> dict[int, _Value]:
    """The texture comes first, since some cards take it only as the first argument."""
    sources = {} if texture is None else {Argument.TEXTURE: Formula.of(color_of(texture))}
    sources[Argument.DIFFUSE] = _DIFFUSE
    arguments = {int(name): _Value(value.alpha if is_alpha else value, value.alpha) for name, value in sources.items()}
    arguments[Argument.CURRENT] = _Value(None, None)
    arguments[Argument.TFACTOR] = _Value(ONE if is_alpha else HALF, None)
    as_alpha = 0 if is_alpha else Argument.ALPHAREPLICATE
    for name, alpha in [*((name, value.alpha) for name, value in sources.items()), (Argument.TFACTOR, ONE)]:
        arguments.setdefault(name | as_alpha, _Value(alpha, None))
        arguments[name | as_alpha | Argument.COMPLEMENT] = _Value(1 - alpha, None)
    return arguments
