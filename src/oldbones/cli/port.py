"""`oldbones port`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter

from oldbones.cli.messages import report
from oldbones.cli.model_options import ModelOptions
from oldbones.errors import printable

if TYPE_CHECKING:
    from oldbones.export.d3d8.porting import Port


def port(
    model: Path | None = None,
    /,
    *,
    output: Annotated[Path, Parameter(alias="-o", metavar="DIR")],
    profile: Annotated[str, Parameter(metavar="NAME|CAPS.json")],
    animation: Annotated[list[str] | None, Parameter(metavar="CLIP")] = None,
    blending: Literal["shader", "indexed", "non-indexed", "software"] | None = None,
    drop_influences: bool = False,
    all_parts: bool = False,
    reading: ModelOptions = ModelOptions(),
) -> None:
    """Write a model as the buffers, shaders, states, textures and clips of a Direct3D 8 program.

    Parameters
    ----------
    model
        An M2 or .x file.
    output
        The folder to write into.
    profile
        The device: geforce2, geforce3, indexed, software, or a JSON file of D3DCAPS8 fields.
    animation
        A clip to keep, by name or index. Repeatable. By default, all.
    blending
        The method to use instead of the planner's choice.
    drop_influences
        Where the hardware cannot blend the model, drop the lightest influences rather than fall back to software.
    all_parts
        Include hidden parts too, such as a character's other hair styles.
    """
    from oldbones.d3d.caps import read_caps
    from oldbones.export.d3d8 import porting

    read_caps(profile)  # a slip in it shows before the wait for the model
    loaded = reading.load(model)
    done = porting.port(
        loaded,
        output,
        profile,
        animation=animation,
        blending=blending,
        drop_influences=drop_influences,
        all_parts=all_parts,
    )
    report(loaded.warnings)
    for label, text in _summary(done, output).items():
        print(f"{label:<11}{printable(text)}")


def _summary(done: Port, folder: Path) -> dict[str, str]:
    manifest = done.manifest
    vertices = sum(buffer.vertex_count for buffer in manifest.vertex_buffers)
    return {
        "blending": str(manifest.blending),
        "why": done.plan.reason,
        "draw calls": f"{done.draw_calls:,}",
        "triangles": f"{manifest.index_count // 3:,}",
        "vertices": f"{vertices:,}",
        "shaders": f"{len(manifest.shaders):,}",
        "textures": f"{len(manifest.textures):,}",
        "clips": f"{len(manifest.clips):,}",
        "manifest": str(folder / "manifest.json"),
    }
