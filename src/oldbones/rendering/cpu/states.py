"""Materials as records for the kernels. Combiners and blend modes come from the model's tables."""

from functools import cache

import numpy as np

from oldbones.arrays import Array
from oldbones.model import Blend, Combiner
from oldbones.model.formula import Input
from oldbones.model.material import Factor
from oldbones.rendering.cpu.atlas import Atlas
from oldbones.rendering.cpu.records import MOST_FACTORS, STATE, TERM
from oldbones.rendering.cpu.texturing import TEXEL_ONE
from oldbones.rendering.draw_list import Draw

# Each factor as a weight on (1, the fragment's alpha, the fragment's colour).
_FACTOR_WEIGHTS = {
    Factor.ZERO: (0, 0, 0),
    Factor.ONE: (1, 0, 0),
    Factor.SOURCE_ALPHA: (0, 1, 0),
    Factor.INVERSE_SOURCE_ALPHA: (1, -1, 0),
    Factor.SOURCE_COLOR: (0, 0, 1),
}


def make_state(draw: Draw, atlas: Atlas) -> Array:
    """A STATE array of one record."""
    material = draw.surface.material
    states = _template(material.combiner, draw.blend).copy()
    state = states[0]
    state["emissive"][:3] = material.emissive
    for flag in ("lit", "two_sided", "depth_test", "depth_write"):
        state[flag] = getattr(material, flag)
    state["depth_only"] = draw.depth_only
    for index, (stage, sampler) in enumerate(zip(material.stages, draw.surface.samplers, strict=True)):
        repeats = [sampler.repeat_u] * 4 + [sampler.repeat_v] * 4
        state["stages"][index] = *atlas.level_ranges[sampler], stage.coordinates, sampler.smooth, repeats
    return states


@cache
def _template(combiner: Combiner, blend: Blend) -> Array:
    states = np.zeros(1, STATE)
    state, terms = states[0], _terms(combiner)
    state["terms"][: len(terms)] = terms
    state["term_count"], state["stage_count"] = len(terms), combiner.stage_count

    source, destination, covers = blend.state
    state["replaces"] = (source, destination) == (Factor.ONE, Factor.ZERO)
    state["adds"] = destination is Factor.ONE
    keep = np.array(_FACTOR_WEIGHTS[destination])
    if source is Factor.DESTINATION_COLOR:  # fragment times picture is a share of the picture kept
        keep += _FACTOR_WEIGHTS[Factor.SOURCE_COLOR]
    else:
        state["source"][:, :3] = np.array(_FACTOR_WEIGHTS[source])[:2, None]
    gain = max(keep[2], 1)  # kept apart, so that the kernel's 16-bit products cannot overflow
    state["keep"][:, :3] = keep[:, None] / gain
    state["gain"] = gain, gain, gain, 1
    state["source"][0, 3] = covers
    state["keep"][:, 3] = _FACTOR_WEIGHTS[Factor.INVERSE_SOURCE_ALPHA if covers else Factor.ONE]
    return states


def _terms(combiner: Combiner) -> Array:
    """Colour and alpha in one sum. An input's fourth lane is its alpha, so one product often serves both."""
    weights = {factors: [scale, scale, scale, 0.0] for factors, scale in combiner.rgb.terms}
    for factors, scale in combiner.alpha.terms:
        twins = (known for known in weights if tuple(sorted(factor.alpha for factor in known)) == factors)
        whole_inputs = tuple(Input(factor - 1) for factor in factors)
        weights.setdefault(next(twins, whole_inputs), [0.0] * 4)[3] += scale
    rows = [
        (np.divide(lanes, _unit(factors)), len(factors), [*factors, *[0] * (MOST_FACTORS - len(factors))])
        for factors, lanes in weights.items()
    ]
    return np.array(rows, TERM)


def _unit(factors: tuple[Input, ...]) -> float:
    """What the product is when every factor stands for 1."""
    return float(TEXEL_ONE ** sum(factor.stage >= 0 for factor in factors))
