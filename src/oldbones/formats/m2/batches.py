"""A skin's batches as the model's, with their shaders chosen and turned into materials."""

from functools import cache

from oldbones import limits
from oldbones.formats.m2 import shaders
from oldbones.formats.m2.blocks import Block
from oldbones.formats.m2.file import M2File
from oldbones.formats.m2.later_shaders import approximations, select_later_effect
from oldbones.formats.m2.layouts import FINAL_SHADERS, SEPARATE_FILES, MaterialFlag, ModelFlag
from oldbones.formats.m2.lookups import BatchRecord, Lookups
from oldbones.formats.m2.shaders import Effect, ShaderBatch
from oldbones.model import COMBINERS, Batch, Blend, Combiner, Coordinates, Material, Part, Stage
from oldbones.notices import Kind

_SORT_BY_NEAR_EDGE, _SORT_BY_FAR_EDGE = 0x1, 0x2
_FILTER_COLORS = {Blend.MOD: (1.0, 1.0, 1.0, 1.0), Blend.MOD2X: (0.5, 0.5, 0.5, 1.0)}  # these ignore light and tint
_SOURCES = {"T1": Coordinates.UV0, "T2": Coordinates.UV1, "T3": Coordinates.UV0, "Env": Coordinates.SPHERE}
_UNLIT, _UNFOGGED, _TWO_SIDED, _NO_DEPTH_TEST, _NO_DEPTH_WRITE = (flag.value for flag in MaterialFlag)


def read_batches(m2: M2File, profile: Block, parts: tuple[Part, ...]) -> tuple[Batch, ...]:
    """Every batch of the profile, in file order."""
    records = list(map(BatchRecord._make, profile.short_table("batches").tolist()))
    for record in records:
        if record.section >= len(parts):
            raise profile.binary.error("batches", f"one draws section {record.section}, but there are {len(parts)}")
    drawn = sum(parts[record.section].triangle_count for record in records)
    limits.REUSED.check(drawn - profile.count("indices") // 3, profile.binary.origin)
    lookups = Lookups(m2)
    finals = _final_values(m2, lookups, [lookups.resolve(record) for record in records])
    return tuple(_batch(m2, lookups, record, final) for record, final in zip(records, finals, strict=True))


def _final_values(m2: M2File, lookups: Lookups, batches: list[ShaderBatch]) -> list[ShaderBatch]:
    if m2.version >= FINAL_SHADERS:
        return batches
    substituted = []
    for batch in batches:
        combos = lookups.combiner_combos
        if batch.shader & shaders.SPECIAL and m2.version < SEPARATE_FILES:
            # Left by a converter: these clients have no special effects, and draw the batch like any other.
            batch, combos = batch._replace(shader=0), None
        if combos is not None and not batch.shader & shaders.SPECIAL:
            lookups.check_combiners(batch)
        substituted.append(batch._replace(shader=shaders.substitute(batch, combos)))
    # Earlier files share a material between batches that differ, which merging would take for repeats.
    return shaders.merge_layers(substituted) if m2.version == SEPARATE_FILES else substituted


def _batch(m2: M2File, lookups: Lookups, record: BatchRecord, final: ShaderBatch) -> Batch:
    effect = _effect(m2, final)
    _, base_blend = lookups.material(record.material - min(record.layer, record.material))
    edge = 0 if m2.flags & ModelFlag.SORT_BY_PRIORITY.value else record.flags
    return Batch(
        part=record.section,
        material=_material(m2, lookups, record, final, effect) if effect else None,
        layer=record.layer,
        transparent=base_blend > Blend.ALPHA_KEY,
        priority=record.priority,
        sort_shift=-1 if edge & _SORT_BY_NEAR_EDGE else 1 if edge & _SORT_BY_FAR_EDGE else 0,
        details={
            "shader_on_disk": record.shader,
            "shader": final.shader,
            "shader_fields": shaders.bit_fields(final.shader),
            "vertex_shader": effect.vertex_shader if effect else None,
            "pixel_shader": effect.pixel_shader if effect else None,
            "texture_count": final.texture_count,
            "material_index": record.material,
            "flags": record.flags,
        },
    )


def _effect(m2: M2File, batch: ShaderBatch) -> Effect | None:
    if m2.version < FINAL_SHADERS:
        effect = shaders.select_effect(batch.shader, batch.texture_count, batch.coords[0])
        if effect is None and batch.shader != shaders.ABSORBED:
            what = f"shader {batch.shader:#06x} has no effect in version {m2.version}, so its batch is not drawn"
            m2.warn(Kind.SKIPPED, "batches", what)
        return effect
    effect = select_later_effect(batch.shader, batch.texture_count)
    if effect is None:
        m2.warn(Kind.APPROXIMATED, "batches", f"shader {batch.shader:#06x} is unknown, so one texture is drawn")
        return select_later_effect((shaders.OPAQUE if batch.blend == Blend.OPAQUE else shaders.MOD) << 4, 1)
    for how in approximations(effect):
        m2.warn(Kind.APPROXIMATED, "batches", f"{effect.pixel_shader} is drawn {how}")
    return effect


def _material(m2: M2File, lookups: Lookups, record: BatchRecord, batch: ShaderBatch, effect: Effect) -> Material | None:
    flags, blend = lookups.material(record.material)
    combiner, sources = _combiner_and_sources(effect)
    if not batch.texture_count and not blend.state.covers:  # it would wash out what is behind it
        m2.warn(Kind.SKIPPED, "batches", "some glows or filters have no texture, and are not drawn")
        return None
    if not batch.texture_count:
        m2.warn(Kind.REPAIRED, "batches", "some have no texture, and are drawn in their plain colour")
        combiner, sources = COMBINERS["Diffuse"], ()
    colors = m2.body.count("colors")
    color = record.color if record.color < colors else None
    weight = None if batch.weight is None else colors + batch.weight
    return Material(
        combiner,
        tuple(_stage(batch, effect, index, source) for index, source in enumerate(sources)),
        blend,
        name=f"Material{record.material}",
        lit=not flags & _UNLIT and blend not in _FILTER_COLORS,
        fogged=not flags & _UNFOGGED,
        two_sided=bool(flags & _TWO_SIDED),
        depth_test=not flags & _NO_DEPTH_TEST,
        depth_write=not flags & _NO_DEPTH_WRITE,
        diffuse=_FILTER_COLORS.get(blend, (1.0, 1.0, 1.0, 1.0)),
        tint=None if blend in _FILTER_COLORS else color,
        opacities=tuple(track for track in (color, weight) if track is not None),
    )


@cache
def _combiner_and_sources(effect: Effect) -> tuple[Combiner, tuple[str, ...]]:
    combiner = COMBINERS[effect.pixel_shader.removeprefix("Combiners_")]
    sources = [word for word in effect.vertex_shader.split("_") if word in _SOURCES]
    if "Crossfade" in effect.pixel_shader:  # three textures on the first UV set, then a mask on the second
        sources = ["T1", "T1", "T1", "T2"]
    return combiner, tuple(sources[: combiner.stage_count])


def _stage(batch: ShaderBatch, effect: Effect, index: int, source: str) -> Stage:
    if index >= len(batch.textures):
        return Stage(None)
    texture = batch.textures[index]
    if source == "Env":
        return Stage(texture, Coordinates.SPHERE)
    if effect.vertex_shader == "Diffuse_Env_T2":  # in spite of its name
        return Stage(texture, Coordinates.UV0)
    return Stage(texture, _SOURCES[source], batch.transforms[0 if source == "T1" else index])
