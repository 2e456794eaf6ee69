"""Spreading a combiner over several passes, where a device has too few stages for one.

The colour is cut into a sum of shares, each a colour times a weight. A pass adds a share to the picture, with the
weight as its alpha. A surface that replaces what is behind it can also be multiplied or overlaid by a later pass.
"""

from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from oldbones.d3d.caps import Caps
from oldbones.export.d3d8.algebra import ONE, ZERO, color_of, quotient, span, substituted, textures_of
from oldbones.export.d3d8.stages import Program, Step, find_program
from oldbones.model import Blend, Combiner
from oldbones.model.formula import Formula, Input
from oldbones.model.material import Factor

_UNTEXTURED = Formula.of(Input.V), Formula.of(Input.V_ALPHA)


class Layer(NamedTuple):
    """One pass. Only the first tests alpha and writes depth."""

    steps: tuple[Step, ...]
    source: Factor
    destination: Factor


class Recipe(NamedTuple):
    layers: tuple[Layer, ...]
    exact: bool  # otherwise it differs where a colour or an alpha is driven past 1
    left_out: tuple[int, ...] = ()  # the material's stages that could not be drawn at all

    def then(self, later: Recipe) -> Recipe:
        return Recipe(self.layers + later.layers, self.exact and later.exact)


@cache
def find_recipe(combiner: Combiner, blend: Blend, caps: Caps) -> Recipe | None:
    """None only for a device that cannot even show the vertex colour."""
    color, alpha = combiner.rgb, combiner.alpha
    left_out: list[int] = []
    while not (recipe := _best(_recipes(color, alpha, blend, caps))):
        if textures := textures_of(color, alpha):
            left_out.append(textures[-1])
            color, alpha = _without(textures[-1], color, alpha)
        elif (color, alpha) == _UNTEXTURED:
            return None
        else:
            color, alpha = _UNTEXTURED
    return recipe._replace(left_out=tuple(left_out))


def _best(recipes: Iterator[Recipe]) -> Recipe | None:
    found = []
    for recipe in recipes:
        if recipe.exact and len(recipe.layers) == 1:
            return recipe
        found.append(recipe)
    return min(found, key=lambda recipe: (not recipe.exact, len(recipe.layers)), default=None)


def _recipes(color: Formula, alpha: Formula, blend: Blend, caps: Caps) -> Iterator[Recipe]:
    source, destination, _ = blend.state
    tested = None if blend is Blend.OPAQUE else alpha
    if program := find_program(color, tested, caps):
        yield _single(program, source, destination)
    if source is not Factor.DESTINATION_COLOR:
        yield from _as_sum(color, alpha, blend, caps)
    if destination is Factor.ZERO or source is Factor.DESTINATION_COLOR:
        yield from _as_product(color, alpha, blend, caps)
    if blend <= Blend.ALPHA_KEY:
        yield from _as_overlay(color, alpha, blend, caps)


def _as_sum(color: Formula, alpha: Formula, blend: Blend, caps: Caps) -> Iterator[Recipe]:
    source, destination, _ = blend.state
    weight = alpha if source is Factor.SOURCE_ALPHA else ONE
    # In one pass, both would be clamped before they are multiplied.
    clamps = weight != ONE and max(span(color)[1], span(weight)[1]) > 1
    for first, rest in _cuts(color):
        base, added = find_program(first, None if blend is Blend.OPAQUE else alpha, caps), _added(rest, weight, caps)
        if base and added:
            yield _single(base, source, destination, not clamps).then(added)
    if added := _added(color, weight, caps):
        if blend is Blend.OPAQUE:
            yield added._replace(layers=(added.layers[0]._replace(destination=Factor.ZERO), *added.layers[1:]))
        elif base := find_program(Formula.of(Input.V), alpha, caps):
            yield _single(base, Factor.ZERO, destination, not clamps).then(added)


@cache
def _added(color: Formula, weight: Formula, caps: Caps) -> Recipe | None:
    """Passes that add `color * weight` to the picture."""
    return _best(_additions(color, weight, caps)) if color != ZERO else Recipe((), exact=True)


def _additions(color: Formula, weight: Formula, caps: Caps) -> Iterator[Recipe]:
    clamps = weight != ONE and span(color)[1] > 1
    if program := find_program(color, None if weight == ONE else weight, caps):
        once = _single(program, Factor.ONE if weight == ONE else Factor.SOURCE_ALPHA, Factor.ONE, not clamps)
        yield once
        if clamps and len(color.terms) == 1 and (half := _added(0.5 * color, weight, caps)):
            yield half.then(half)
    pairs = [((first, weight), (rest, weight)) for first, rest in _cuts(color)]
    pairs += [((off, weight * (1 - mask)), (on, weight * mask)) for mask, off, on in _mixes(color)]
    for pair in pairs:
        earlier, later = (_added(*share, caps) for share in pair)
        if earlier and later:
            yield earlier.then(later)


def _as_product(color: Formula, alpha: Formula, blend: Blend, caps: Caps) -> Iterator[Recipe]:
    for texture, (gain, destination) in product(textures_of(color), ((1, Factor.ZERO), (2, Factor.SOURCE_COLOR))):
        factor = Formula.of(color_of(texture))
        rest, program = quotient(color, gain * factor), find_program(factor, None, caps)
        if rest and program and (base := _best(_recipes(rest, alpha, blend, caps))):
            # Where the picture is multiplied, a gain in any pass clamps it sooner than one pass would.
            clamps = span(rest)[1] > 1 or blend is Blend.MOD2X or (blend is Blend.MOD and gain > 1)
            yield base.then(_single(program, Factor.DESTINATION_COLOR, destination, not clamps))


def _as_overlay(color: Formula, alpha: Formula, blend: Blend, caps: Caps) -> Iterator[Recipe]:
    for mask, off, on in _mixes(color):
        for under, over, amount in ((off, on, mask), (on, off, 1 - mask)):
            if (program := find_program(over, amount, caps)) and (base := _best(_recipes(under, alpha, blend, caps))):
                fits = max(span(under)[1], span(over)[1]) <= 1
                yield base.then(_single(program, Factor.SOURCE_ALPHA, Factor.INVERSE_SOURCE_ALPHA, fits))


def _cuts(color: Formula) -> Iterator[tuple[Formula, Formula]]:
    """The colour as a sum: what does not come from one texture's colour, and what does."""
    for texture in reversed(textures_of(color)):
        without = substituted(color, {color_of(texture): 0})
        if without not in (ZERO, color) and min(span(without)[0], span(color - without)[0]) >= 0:
            yield without, color - without


def _mixes(color: Formula) -> Iterator[tuple[Formula, Formula, Formula]]:
    """The colour as a mix by one alpha: that alpha, and the colour where it is 0 and where it is 1."""
    for mask in sorted(used for used in color.inputs if used is used.alpha):
        if all(factors.count(mask) <= 1 for factors, _ in color.terms):
            yield Formula.of(mask), substituted(color, {mask: 0}), substituted(color, {mask: 1})


def _single(program: Program, source: Factor, destination: Factor, exact: bool = True) -> Recipe:
    return Recipe((Layer(program.steps, source, destination),), exact and program.exact)


def _without(texture: int, color: Formula, alpha: Formula) -> tuple[Formula, Formula]:
    """With the plain colour in a texture's place that leaves the others most nearly as they are."""
    grey = dict.fromkeys(Input, 0.5)

    def change(formulas: tuple[Formula, Formula]) -> float:
        first_alpha = 0.25 if Input.A_ALPHA in formulas[1].inputs else 0.5
        return float(np.abs(np.subtract([each.evaluate(grey) for each in formulas], (0.25, first_alpha))).sum())

    plain = ({color_of(texture): level, color_of(texture).alpha: mask} for level in (1, 0.5, 0) for mask in (1, 0.5, 0))
    return min(((substituted(color, values), substituted(alpha, values)) for values in plain), key=change)
