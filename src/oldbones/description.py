"""What a model holds, as plain JSON values."""

import numpy as np

from oldbones.animate.hierarchy import bones_to_model, palettes
from oldbones.animate.transforms import transform_points
from oldbones.arrays import Array
from oldbones.model import Animation, Batch, Channel, Material, Model, Part, Texture
from oldbones.model.effect_facts import KINDS, Facts, effect_facts
from oldbones.notices import Kind, Notice

_NAMES_IN_A_WARNING = 3


def describe(model: Model) -> Facts:
    """The dict that `oldbones info --json` prints. Counts include hidden parts.

    Textures are sought but not decoded. Of the animations, only the one shown by default is decoded.
    """
    for channel in Channel:
        model.idle.tracks(channel)
    drawn = {stage.texture for _, material in model.drawn_batches() for stage in material.stages}
    drawn.update(model.effects.textures())
    effects = {kind: effect_facts(model.effects, kind, model.idle) for kind in KINDS}
    textures = [_texture(texture, index in drawn) for index, texture in enumerate(model.textures)]
    warnings = [*model.warnings, *_missing_animations(model)]
    return {
        "name": model.name,
        "file": model.origin,
        "format": model.format,
        "version": model.version,
        "vertices": len(model.mesh.positions),
        "triangles": len(model.mesh.triangles),
        "bones": len(model.skeleton),
        "influences": model.mesh.weights.shape[1],
        "bounds": _bounds(model),
        "details": dict(model.details),
        "named_bones": [{"index": index, "name": name} for index, name in enumerate(model.skeleton.names) if name],
        "attachments": [{**vars(point), "offset": list(point.offset)} for point in model.attachments],
        "animations": list(map(_animation, model.animations)),
        "textures": textures,
        "parts": list(map(_part, model.parts)),
        "batches": list(map(_batch, model.batches)),
        **effects,
        "warnings": [{"kind": kind.value, "message": message} for kind, message in warnings],
    }


def _bounds(model: Model) -> Facts | None:
    """Of the rest shape."""
    positions = _at_rest(model)
    if not len(positions):
        return None
    return {"min": [float(axis.min()) for axis in positions.T], "max": [float(axis.max()) for axis in positions.T]}


@np.errstate(over="ignore", invalid="ignore")
def _at_rest(model: Model) -> Array:
    """Each mesh of a .x file has its own space. NumPy blends them, as the kernel would take longer to load."""
    mesh, skeleton = model.mesh, model.skeleton
    palette = palettes(skeleton, bones_to_model(skeleton, skeleton.bone_to_parent[None]))[0]
    if np.allclose(palette, np.eye(4), atol=1e-5):
        return mesh.positions
    slots = zip(mesh.joints.T, mesh.weights.T, strict=True)
    blended = sum(transform_points(palette[joints], mesh.positions) * weights[:, None] for joints, weights in slots)
    return np.asarray(np.nan_to_num(blended))


def _animation(clip: Animation) -> Facts:
    return {
        "name": clip.name,
        "duration": clip.duration,
        "loops": clip.loops,
        "blend_time": clip.blend_time,
        "missing_file": clip.missing_file,
        **clip.details,
    }


def _texture(texture: Texture, drawn: bool) -> Facts:
    # An empty slot that nothing visible uses, such as a character's cape, is no cause for a warning.
    origin = texture.source.origin if drawn or texture.name or texture.source.path else None
    return {
        "name": texture.name,
        "slot": texture.slot,
        "repeat_u": texture.repeat_u,
        "repeat_v": texture.repeat_v,
        "found": origin,
    }


def _part(part: Part) -> Facts:
    return {"name": part.name, "group": part.group, "triangles": part.triangle_count, "visible": part.visible}


def _batch(batch: Batch) -> Facts:
    return {
        "part": batch.part,
        "layer": batch.layer,
        "transparent": batch.transparent,
        "priority": batch.priority,
        "material": _material(batch.material) if batch.material else None,
        **batch.details,
    }


def _material(material: Material) -> Facts:
    return {
        "name": material.name,
        "combiner": material.combiner.name,
        "blend": material.blend.name.lower(),
        "stages": [
            {"texture": stage.texture, "coordinates": stage.coordinates.name.lower(), "transform": stage.transform}
            for stage in material.stages
        ],
        "lit": material.lit,
        "fogged": material.fogged,
        "two_sided": material.two_sided,
        "depth_test": material.depth_test,
        "depth_write": material.depth_write,
        "diffuse": list(material.diffuse),
        "emissive": list(material.emissive),
    }


def _missing_animations(model: Model) -> list[Notice]:
    """One warning for them all: a character can lack dozens."""
    files = list({clip.missing_file: None for clip in model.animations if clip.missing_file})
    if not files:
        return []
    others = len(files) - _NAMES_IN_A_WARNING
    names = ", ".join(files[:_NAMES_IN_A_WARNING]) + (f" and {others} more" if others > 0 else "")
    message = f"animation files were not found beside {model.origin}, so their clips hold the rest pose: {names}"
    return [Notice(Kind.MISSING, message)]
