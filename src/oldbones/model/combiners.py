"""The one table of combiners: how a fragment's colour comes from its vertex colour and textures.

The formulas are those of the 3.3.5a client's (build 12340) pixel shaders. They work on stored values, with no
conversion to linear light, and their results are clamped to 0..1.
"""

from dataclasses import dataclass, field
from functools import cached_property

from oldbones.model.formula import Formula, Input, mix


@dataclass(frozen=True)
class Combiner:
    name: str  # the client's, without "Combiners_"
    rgb: Formula = field(repr=False)
    alpha: Formula = field(repr=False)  # reads only alphas

    def __hash__(self) -> int:
        return hash(self.name)

    @cached_property
    def stage_count(self) -> int:
        return 1 + max((used.stage for used in self.rgb.inputs | self.alpha.inputs), default=-1)


v, a, b, c, d = (Formula.of(source) for source in (Input.V, Input.A, Input.B, Input.C, Input.D))

_TABLE = (
    Combiner("Diffuse", v, v.alpha),  # no texture at all
    Combiner("Opaque", v * a, v.alpha),
    Combiner("Mod", v * a, v.alpha * a.alpha),
    Combiner("Add", v + a, v.alpha + a.alpha),
    Combiner("Mod2x", 2 * v * a, 2 * v.alpha * a.alpha),
    Combiner("Decal", mix(a, v, v.alpha), v.alpha),
    Combiner("Fade", mix(v, a, v.alpha), v.alpha),
    Combiner("Opaque_Opaque", v * a * b, v.alpha),
    Combiner("Opaque_Mod", v * a * b, v.alpha * b.alpha),
    Combiner("Opaque_Add", v * a + b, v.alpha + b.alpha),
    Combiner("Opaque_AddNA", v * a + b, v.alpha),
    Combiner("Opaque_Mod2x", 2 * v * a * b, 2 * v.alpha * b.alpha),
    Combiner("Opaque_Mod2xNA", 2 * v * a * b, v.alpha),
    Combiner("Mod_Opaque", v * a * b, v.alpha * a.alpha),
    Combiner("Mod_Mod", v * a * b, v.alpha * a.alpha * b.alpha),
    Combiner("Mod_Add", v * a + b, v.alpha * a.alpha + b.alpha),
    Combiner("Mod_AddNA", v * a + b, v.alpha * a.alpha),
    Combiner("Mod_Mod2x", 2 * v * a * b, 2 * v.alpha * a.alpha * b.alpha),
    Combiner("Mod_Mod2xNA", 2 * v * a * b, v.alpha * a.alpha),
    Combiner("Add_Mod", (v + a) * b, (v.alpha + a.alpha) * b.alpha),
    Combiner("Mod2x_Mod2x", 4 * v * a * b, 4 * v.alpha * a.alpha * b.alpha),
    Combiner("Opaque_Mod2xNA_Alpha", v * a * mix(2 * b, 1, a.alpha), v.alpha),
    Combiner("Opaque_AddAlpha", v * a + b * b.alpha, v.alpha),
    Combiner("Opaque_AddAlpha_Alpha", v * (a + (1 - a.alpha) * b * b.alpha), v.alpha),
)

COMBINERS = {combiner.name: combiner for combiner in _TABLE}
