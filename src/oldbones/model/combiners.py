"""The one table of combiners: how a fragment's colour comes from its vertex colour and textures.

The formulas are those of the 3.3.5a client's (build 12340) pixel shaders, then later clients'. They work on stored
values, with no conversion to linear light, and their results are clamped to 0..1.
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

_masked_shine = a * mix(2 * b, 1, a.alpha)
_emblem = a * mix(1, b, b.alpha)

# From version 265 on. A combiner has no constants, so per-texture weights and guild colours are taken as 1.
_LATER_TABLE = (
    Combiner("Opaque_Alpha", v * mix(a, b, b.alpha), v.alpha),
    Combiner("Opaque_Alpha_Alpha", v * mix(mix(a, b, b.alpha), a, a.alpha), v.alpha),
    Combiner("Opaque_ModNA_Alpha", v * a * mix(b, 1, a.alpha), v.alpha),
    Combiner("Opaque_AddAlpha_Wgt", v * a + b * b.alpha, v.alpha),
    Combiner("Opaque_Mod_Add_Wgt", v * mix(a, b, b.alpha) + a * a.alpha, v.alpha),
    Combiner("Opaque_Mod2xNA_Alpha_Add", v * _masked_shine + c * c.alpha, v.alpha),
    Combiner("Opaque_Mod2xNA_Alpha_3s", v * mix(2 * a * b, c, c.alpha), v.alpha),
    Combiner("Opaque_Mod2xNA_Alpha_Alpha", v * mix(mix(2 * a * b, c, c.alpha), a, a.alpha), v.alpha),
    Combiner("Opaque_Mod2xNA_Alpha_UnshAlpha", mix(v * _masked_shine, c, c.alpha), v.alpha),
    Combiner("Mod_Add_Alpha", v * a + b * (1 - a.alpha), v.alpha * (a.alpha + b.alpha)),
    Combiner("Mod_AddAlpha", v * a + b * b.alpha, v.alpha * a.alpha),
    Combiner("Mod_AddAlpha_Wgt", v * a + b * b.alpha, v.alpha * a.alpha),
    # The client scales b's alpha by its brightness here.
    Combiner("Mod_AddAlpha_Alpha", v * a + b * b.alpha * (1 - a.alpha), v.alpha * (a.alpha + b.alpha)),
    Combiner("Mod_Mod_Mod_Const", v * a * b * c, v.alpha * a.alpha * b.alpha * c.alpha),
    Combiner("Mod_Depth", v * a, v.alpha * a.alpha),
    # The crossfades are held at their start, on the first of three textures.
    Combiner("Mod_Dual_Crossfade", v * a, v.alpha * a.alpha),
    Combiner("Mod_Masked_Dual_Crossfade", v * a, v.alpha * a.alpha * d.alpha),
    Combiner("Guild", v * mix(_emblem, c, c.alpha), v.alpha * a.alpha),
    Combiner("Guild_NoBorder", v * _emblem, v.alpha * a.alpha),
    Combiner("Guild_Opaque", v * mix(_emblem, c, c.alpha), v.alpha),
    Combiner("Illum", v * a, v.alpha * a.alpha),  # its real formula is not known
)

COMBINERS = {combiner.name: combiner for combiner in _TABLE + _LATER_TABLE}
