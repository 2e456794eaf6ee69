"""`port`: a model as the files that a Direct3D 8 program needs."""

import json
from collections.abc import Sequence
from dataclasses import replace
from importlib.resources import files as package_files
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from oldbones.d3d.caps import Caps, read_caps
from oldbones.d3d.planning import Blending, Demand, Plan, plan_blending
from oldbones.errors import OldbonesError
from oldbones.export.d3d8 import records
from oldbones.export.d3d8.assembly import Job, assemble_port
from oldbones.export.d3d8.manifest import TYPES_HEADER, as_header, as_json
from oldbones.export.d3d8.skinning import fitted_influences, largest_error
from oldbones.export.selection import Choice, chosen_clips, with_all_parts
from oldbones.model import Animation, Model
from oldbones.model.surfaces import surfaces
from oldbones.notices import Kind, Notices
from oldbones.output import write_set

FORMAT = "oldbones-d3d8"
_MANIFEST, _HEADER = "manifest.json", "model.h"


class Port(NamedTuple):
    plan: Plan
    manifest: records.Model
    lost_weight: float  # the largest share of one vertex's weight that was dropped
    largest_error: float  # how far that was seen to move a vertex, in the model's units
    files: dict[str, bytes]  # by name, the manifest and headers among them

    def __repr__(self) -> str:
        return f"<Port {self.manifest.name!r}: {self.plan.chosen.blending} blending, {self.draw_calls} draw calls>"

    @property
    def draw_calls(self) -> int:
        """For one frame of the visible parts, at full opacity."""
        parts = self.manifest.parts
        shown = (batch for batch in self.manifest.batches if parts[batch.part].visible)
        return sum(len(batch.passes) * len(parts[batch.part].draws) for batch in shown)


def port(
    model: Model,
    folder: str | PathLike[str] | None,
    profile: str | PathLike[str] | Caps,
    *,
    animation: Choice | Sequence[Choice] | None = None,
    blending: Blending | str | None = None,
    drop_influences: bool = False,
    all_parts: bool = False,
) -> Port:
    """Plan a model for a device and write it into `folder`, or with None, nowhere. Approximations join its warnings.

    profile: geforce2, geforce3, indexed, software, a JSON file of caps, or `Caps`.
    animation: the clips to keep, by name or index. By default, all.
    blending: the method to use instead of the planner's choice.
    drop_influences: stay in hardware, at the cost of the lightest influences, where it cannot blend them all.
    all_parts: include hidden parts too, marked as hidden.
    """
    caps = read_caps(profile)
    # The manifest tells what porting changed, and not what reading or an earlier export did, with their local paths.
    own = replace(model, warnings=Notices(), decode_effects=lambda: model.effects)
    done = _ported(own, caps, chosen_clips(own, animation), blending, drop_influences, all_parts)
    for notice in own.warnings:
        model.warnings.add(*notice)
    if folder is not None:
        caps_files = [] if isinstance(profile, Caps) else [Path(profile)]
        write_set(Path(folder), done.files, [*model.input_paths(), *caps_files])
    return done


def _ported(
    model: Model,
    caps: Caps,
    clips: list[Animation],
    blending: Blending | str | None,
    drop_influences: bool,
    all_parts: bool,
) -> Port:
    mesh = model.mesh
    drawn = surfaces(with_all_parts(model) if all_parts else model)
    if not drawn:
        raise OldbonesError(f"{model.origin}: has no visible triangles to port")
    if model.effects.sources:
        model.warnings.add(Kind.SKIPPED, "a port holds no particles or ribbons")
    triangles = np.concatenate([mesh.triangles[part.span] for part in {surface.part: 0 for surface in drawn}])
    demand = Demand.of(triangles, mesh.weights, mesh.joints)
    plan = plan_blending(demand, caps, blending=blending, drop_influences=drop_influences)

    vertices, skin = np.flatnonzero(np.bincount(triangles.ravel())), fitted_influences(model, triangles, plan.chosen)
    job = Job(model, drawn, vertices, clips, caps, plan.chosen, skin)
    manifest, files = assemble_port(job)
    done = Port(plan, manifest, *_losses(job), files)
    files[TYPES_HEADER] = package_files(__package__).joinpath(TYPES_HEADER).read_bytes()
    files[_HEADER] = as_header(manifest).encode()
    files[_MANIFEST] = json.dumps(_document(done, job), indent=1).encode() + b"\n"
    return done


def _losses(job: Job) -> tuple[float, float]:
    changed = job.vertices[job.skin.lost[job.vertices] > 0]
    if not len(changed):
        return 0.0, 0.0
    lost, error = float(job.skin.lost[changed].max()), largest_error(job.model, job.skin, changed, job.clips)
    job.model.warnings.add(
        Kind.APPROXIMATED,
        f"{len(changed):,} of the vertices lose influences, up to {lost:.1%} of the weight; "
        f"that moves one by up to {error:.3g} units",
    )
    return lost, error


def _document(done: Port, job: Job) -> dict[str, Any]:
    plan = {
        "profile": job.caps.name,
        "reason": done.plan.reason,
        "lost_weight": done.lost_weight,
        "largest_error": done.largest_error,
        "caps": job.caps.as_json(),
    }
    warnings = [notice.message for notice in job.model.warnings]
    return {"format": FORMAT, "version": records.VERSION, "plan": plan, "warnings": warnings, **as_json(done.manifest)}
