"""Putting a port together in memory."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from oldbones.animate.posing import pose
from oldbones.animate.splitting.draws import cut_into_draws
from oldbones.animate.splitting.influences import Influences
from oldbones.arrays import Array
from oldbones.d3d.caps import Caps
from oldbones.d3d.planning import Blending, Option
from oldbones.export.d3d8 import motion, records
from oldbones.export.d3d8.buffers import Buffers, Layout, index_type, most_vertices
from oldbones.export.d3d8.materials import Materials
from oldbones.export.d3d8.shaders import Shaders
from oldbones.export.d3d8.skinning import has_uneven_scale
from oldbones.export.d3d8.textures import Textures
from oldbones.model import Animation, Coordinates, Model
from oldbones.model.surfaces import Surface

_VERTICES, _INDICES, _KEYS = "vertices.bin", "indices.bin", "keys.bin"


class Job(NamedTuple):
    model: Model
    surfaces: list[Surface]
    vertices: Array  # those that the surfaces use
    clips: Sequence[Animation]
    caps: Caps
    option: Option
    skin: Influences


def assemble_port(job: Job) -> tuple[records.Model, dict[str, bytes]]:
    """The manifest, and the files that it names."""
    model, caps, blending = job.model, job.caps, job.option.blending
    buffers, textures, keys = Buffers(model.mesh, blending, caps), Textures(model, caps), motion.Keys()
    shaders = Shaders(caps, blending is Blending.SHADER and has_uneven_scale(model, job.clips))
    materials = Materials(model, caps, blending, shaders, textures)

    parts: list[records.Part] = []
    homes: dict[Surface, tuple[int, Layout]] = {}
    for sharers in _by_geometry(job):
        part, layout = _part(job, sharers, buffers)
        homes |= dict.fromkeys(sharers, (len(parts), layout))
        parts.append(part)
    in_order = sorted(job.surfaces, key=lambda surface: surface.batch.layer)
    batches = [materials.batch(surface, *homes[surface]) for surface in in_order]

    center, radius = _bounds(job)
    manifest = records.Model(
        version=records.VERSION,
        name=model.name,
        blending=blending,
        palette_size=max(len(draw.joints) for part in parts for draw in part.draws),
        sort_by_priority=model.sort_by_priority,
        center=center,
        radius=radius,
        vertex_file=_VERTICES,
        index_file=_INDICES,
        index_count=len(buffers.indices) // 2,
        key_file=_KEYS,
        vertex_buffers=buffers.listed(),
        shaders=shaders.records,
        textures=textures.records,
        parts=parts,
        batches=batches,
        bones=motion.bones(model.skeleton),
        joints=motion.joints(model.skeleton),
        attachments=[motion.attachment(point) for point in model.attachments],
        idle=job.clips.index(model.idle) if model.idle in job.clips else 0 if job.clips else None,
        rest=keys.add([model.rest])[0],
        clips=keys.add(job.clips),
    )
    files = {_VERTICES: buffers.vertices, _INDICES: bytes(buffers.indices), _KEYS: bytes(keys)}
    return manifest, files | shaders.files | textures.files


def _by_geometry(job: Job) -> list[list[Surface]]:
    """The layers of a part share its vertices, unless those hold the material's colour."""
    groups: dict[object, list[Surface]] = {}
    for surface in job.surfaces:
        tint = surface.material.diffuse if _has_colors(job.model, surface) else None
        groups.setdefault((surface.batch.part, tint), []).append(surface)
    return list(groups.values())


def _has_colors(model: Model, surface: Surface) -> bool:
    colors = model.mesh.colors
    return colors is not None and bool((colors[model.mesh.triangles[surface.part.span]] != 1).any())


def _part(job: Job, sharers: list[Surface], buffers: Buffers) -> tuple[records.Part, Layout]:
    first, caps = sharers[0], job.caps
    part = job.model.parts[first.batch.part]
    draws = cut_into_draws(
        job.model.mesh.triangles[part.span],
        job.skin,
        job.option.palette,
        keep_order=any(map(_depends_on_order, sharers)),
        most_vertices=most_vertices(caps),
        most_triangles=caps.max_primitive_count,
    )
    mappings = {stage.coordinates for surface in sharers for stage in surface.material.stages} - {Coordinates.SPHERE}
    layout = Layout(
        matrices=max(draw.weights.shape[1] for draw in draws),
        index_type=index_type(job.option.blending, caps),
        has_color=_has_colors(job.model, first),
        uv_sets=max(mappings, default=-1) + 1,
    )
    stored = [buffers.add(draw, layout, np.array(first.material.diffuse, np.float32)) for draw in draws]
    sorting = part.sort_joint, motion.point(part.sort_center), float(part.sort_radius)
    return records.Part(part.name, part.group, part.visible, layout.has_color, *sorting, stored), layout


def _depends_on_order(surface: Surface) -> bool:
    """Triangles that cover one another with no help from the depth buffer."""
    material = surface.material
    has_depth = material.depth_test and material.depth_write
    return material.blend.state.covers and not has_depth


@np.errstate(over="ignore", invalid="ignore")
def _bounds(job: Job) -> tuple[records.Numbers, float]:
    points = pose(job.model).positions[job.vertices].astype(np.float64)
    center = (points.min(axis=0) + points.max(axis=0)) / 2
    return motion.point(center), float(np.linalg.norm(points - center, axis=1).max())
