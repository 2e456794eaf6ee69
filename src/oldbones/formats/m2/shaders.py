"""How the 3.3.5a client (build 12340) chooses each batch's shaders.

It rewrites the 16-bit shader value of every batch in two passes, `substitute` and `merge_layers`, and then
`select_effect` turns the final value into a vertex and a pixel shader. From version 265 the value on disk is
already final: see `later_shaders`. docs/shaders.md has the rules as tables.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from oldbones.model import Blend

SPECIAL = 0x8000  # the other bits are then the number of an effect
SECOND_UV = 0x4000
ENV = 0x8  # in each stage's four bits, above its operation
ENV_COORD = 0xFFFF  # what files use for sphere mapping; the client takes anything above 2
OPERATIONS = ("Opaque", "Mod", "Decal", "Add", "Mod2x", "Fade", "Mod2xNA", "AddNA")
OPAQUE, MOD, DECAL, ADD, MOD2X, FADE, MOD2X_NA, ADD_NA = range(8)

ABSORBED = 0x8000
MOD2X_NA_ALPHA, ADD_ALPHA, ADD_ALPHA_ALPHA = 0x8001, 0x8002, 0x8003
_OPAQUE_MOD2X_NA_ENV = ENV | MOD2X_NA
_FALLBACK = MOD << 4 | MOD


class ShaderBatch(NamedTuple):
    """What the passes read of a batch, with its lookups resolved. The tuples have an entry for each stage."""

    shader: int = 0
    blend: int = Blend.OPAQUE
    texture_count: int = 1
    coords: tuple[int, ...] = (0,)  # 0 and 1 are the UV sets. Has a first entry even with no textures
    textures: tuple[int | None, ...] = (0,)
    transforms: tuple[int | None, ...] = (None,)
    weight: int | None = None
    material: int = 0  # its index
    layer: int = 0
    unlit: bool = False


class Effect(NamedTuple):
    vertex_shader: str  # "Diffuse_T1_Env": the coordinates of each stage
    pixel_shader: str  # "Combiners_Opaque_Mod2x"


def substitute(batch: ShaderBatch, combiner_combos: Sequence[int] | None = None) -> int:
    """The simple pass: a batch's shader value, from its blend mode and coordinates.

    `combiner_combos` is the model's table if header flag 0x8 is set, and the value on disk is an index into it.
    Without the flag, that value is discarded and only stage 0 is examined. An entry past the table's end is Mod.
    """
    if batch.shader & SPECIAL:
        return batch.shader
    if combiner_combos is None:
        operations = [MOD]
    else:
        count = min(batch.texture_count, 2)
        operations = [*combiner_combos[batch.shader : batch.shader + count], MOD, MOD][:count]
    if operations and batch.blend == Blend.OPAQUE:
        operations[0] = OPAQUE
    value = 0
    for shift, operation, coord in zip((4, 0), operations, batch.coords, strict=False):
        value |= (operation & 7 | (ENV if _is_env(coord) else 0)) << shift
    return value | (SECOND_UV if operations and batch.coords[len(operations) - 1] == 1 else 0)


def merge_layers(batches: Sequence[ShaderBatch]) -> list[ShaderBatch]:
    """The second pass: fold a surface's shine and cover layers into its base, where one shader can draw them all.

    Takes a skin's batches in file order, after `substitute`. Absorbed layers get the value 0x8000.
    """
    merged = list(batches)
    if not any(batch.layer for batch in batches):
        return merged
    repeats = [False, *(before.material == after.material for before, after in pairwise(batches))]
    base, previous_role = None, None
    for index, batch in enumerate(batches):
        if repeats[index]:
            continue
        if batch.layer == 0:
            base, previous_role = index, None
        if base is not None and (joined := _join(merged[base], batch, previous_role)):
            merged[base], merged[index] = joined, batch._replace(shader=ABSORBED)
            previous_role = "shine" if previous_role == "plain" else None
        else:
            previous_role = _opening_role(batch)
    for index in range(1, len(merged)):
        if repeats[index]:  # this is how one merge reaches every section that shares the material
            shader, _, count, _, textures, transforms, *_ = merged[index - 1]
            merged[index] = merged[index]._replace(
                shader=shader, texture_count=count, textures=textures, transforms=transforms
            )
    return merged


def _opening_role(batch: ShaderBatch) -> str | None:
    if batch.blend != Blend.OPAQUE or batch.coords[0] != 0:
        return None
    if batch.texture_count == 1:
        return "plain"
    is_dual = batch.texture_count == 2 and batch.shader & 7 in (MOD2X, MOD2X_NA) and _is_env(batch.coords[1])
    return "dual" if is_dual else None


def _join(base: ShaderBatch, layer: ShaderBatch, previous_role: str | None) -> ShaderBatch | None:
    """The base with the layer folded in, if the layer can follow a batch of that role."""
    if previous_role is None or layer.texture_count != 1 or layer.weight != base.weight or not base.textures:
        return None
    if previous_role == "plain":
        if layer.blend not in (Blend.ADD, Blend.MOD2X) or not _is_env(layer.coords[0]):
            return None
        return base._replace(
            shader=ADD_ALPHA if layer.blend == Blend.ADD else _OPAQUE_MOD2X_NA_ENV,
            texture_count=2,
            textures=(base.textures[0], layer.textures[0]),
            transforms=(base.transforms[0], layer.transforms[0]),
        )
    covers = layer.blend in (Blend.ALPHA_KEY, Blend.ALPHA) and layer.textures[0] == base.textures[0]
    if not covers or layer.unlit != base.unlit:
        return None
    follows_added_shine = previous_role == "shine" and base.shader == ADD_ALPHA
    return base._replace(shader=ADD_ALPHA_ALPHA if follows_added_shine else MOD2X_NA_ALPHA)


_MERGED_EFFECTS = {
    MOD2X_NA_ALPHA: Effect("Diffuse_T1_Env", "Combiners_Opaque_Mod2xNA_Alpha"),
    ADD_ALPHA: Effect("Diffuse_T1_Env", "Combiners_Opaque_AddAlpha"),
    ADD_ALPHA_ALPHA: Effect("Diffuse_T1_Env", "Combiners_Opaque_AddAlpha_Alpha"),
}
_PAIRS = {
    **{
        (first, second): f"{OPERATIONS[first]}_{OPERATIONS[MOD if second in (DECAL, FADE) else second]}"
        for first in (OPAQUE, MOD)
        for second in range(8)
    },
    (ADD, MOD): "Add_Mod",
    (MOD2X, MOD): "Mod_Mod2x",
    (MOD2X, MOD2X): "Mod2x_Mod2x",
}


@lru_cache
def select_effect(shader: int, texture_count: int, first_coord: int = 0) -> Effect | None:
    """The shaders for a final value. None if the batch is not drawn: 0x8000, or an undefined value above 0x8003."""
    if shader & SPECIAL:
        return _MERGED_EFFECTS.get(shader)
    first, second = shader >> 4 & 7, shader & 7
    first_is_env, second_is_env = shader >> 4 & ENV, shader & ENV
    if texture_count == 1:
        source = "Env" if first_is_env else "T1" if first_coord == 0 else "T2"
        return Effect(f"Diffuse_{source}", f"Combiners_{OPERATIONS[MOD if first >= MOD2X_NA else first]}")
    if (first, second) not in _PAIRS:
        return select_effect(_FALLBACK, texture_count)  # which loses the env bits
    sources = f"{'Env' if first_is_env else 'T1'}_{'Env' if second_is_env else 'T2'}"
    return Effect(f"Diffuse_{sources}", f"Combiners_{_PAIRS[first, second]}")


def bit_fields(shader: int) -> dict[str, int | str | bool]:
    """A shader value spelled out."""
    if shader & SPECIAL:
        return {"effect": shader & ~SPECIAL}
    return {
        "op0": OPERATIONS[shader >> 4 & 7],
        "env0": bool(shader >> 4 & ENV),
        "op1": OPERATIONS[shader & 7],
        "env1": bool(shader & ENV),
        "second_uv": bool(shader & SECOND_UV),
    }


def _is_env(coord: int) -> bool:
    return coord > 2
