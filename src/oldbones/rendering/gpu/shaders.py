"""WGSL for each variant of a batch's shader. Combiners are written out from the one table's polynomials."""

from functools import cache
from importlib.resources import files
from typing import NamedTuple

from oldbones.model import Combiner, Coordinates
from oldbones.model.formula import MOST_STAGES, Formula, Input

_STAGE_LANES = ("ab.xy", "ab.zw", "cd.xy", "cd.zw")


class Variant(NamedTuple):
    """All that a shader is specialised on."""

    combiner: Combiner
    coordinates: tuple[Coordinates, ...]  # for each stage
    smooth: tuple[bool, ...]
    lit: bool
    fogged: bool
    alpha_tested: bool  # apart, since a shader that may discard loses the early depth test
    replaces: bool  # it does not blend, so it covers wholly whatever its alpha
    later_influences: int


@cache
def wgsl_file(name: str) -> str:
    return files(__package__).joinpath(f"{name}.wgsl").read_text("utf-8")


def surface_source(variant: Variant) -> str:
    return "\n".join([*_constants(variant), wgsl_file("surface"), *_combine_function(variant.combiner, variant.smooth)])


def _constants(variant: Variant) -> list[str]:
    sources = [*map(int, variant.coordinates), *[0] * MOST_STAGES][:MOST_STAGES]
    values = {
        "STAGES": len(variant.coordinates),
        "COORDINATES": f"array{tuple(sources)}",
        "LIT": variant.lit,
        "FOGGED": variant.fogged,
        "ALPHA_TESTED": variant.alpha_tested,
        "REPLACES": variant.replaces,
        "LATER_INFLUENCES": f"{variant.later_influences}u",
    }
    return [f"const {name} = {str(value).lower()};" for name, value in values.items()]


def _combine_function(combiner: Combiner, smooth: tuple[bool, ...]) -> list[str]:
    bindings, samples = [], []
    for stage in range(combiner.stage_count):
        name = _name(Input(Input.A + 2 * stage))
        bindings.append(f"@group(2) @binding({2 * stage}) var {name}_texture: texture_2d<f32>;")
        bindings.append(f"@group(2) @binding({2 * stage + 1}) var {name}_sampler: sampler;")
        samples.append(f"    let {name} = {_sample(name, _STAGE_LANES[stage], smooth[stage])};")
    return [
        *bindings,
        "fn combine(v: vec4f, fragment: Fragment) -> vec4f {",
        *samples,
        f"    return vec4f(vec3f({_expression(combiner.rgb)}), {_expression(combiner.alpha)});",
        "}",
    ]


def _sample(name: str, lanes: str, smooth: bool) -> str:
    """Pixel art is read inside the triangle, lest the next face's texels show. Only centres give true slopes."""
    texture, center = f"{name}_texture, {name}_sampler", f"fragment.uvs_{lanes}"
    if smooth:
        return f"textureSample({texture}, {center})"
    return f"textureSampleGrad({texture}, fragment.inner_{lanes}, dpdx({center}), dpdy({center}))"


def _expression(formula: Formula) -> str:
    products = (" * ".join([f"({scale!r})", *map(_operand, factors)]) for factors, scale in formula.terms)
    return " + ".join(products) or "0.0"


def _operand(factor: Input) -> str:
    return f"{_name(factor)}.{'a' if factor is factor.alpha else 'rgb'}"


def _name(factor: Input) -> str:
    return factor.name[0].lower()
