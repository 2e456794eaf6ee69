"""Open, pose, draw and convert the skinned models of the Direct3D 8/9 era."""

from typing import TYPE_CHECKING

from oldbones.errors import OldbonesError, UsageError
from oldbones.lazy import lazy_names

if TYPE_CHECKING:
    from oldbones.animate.blending import Posed, blend
    from oldbones.animate.fixed_function import Processed, process_vertices
    from oldbones.animate.posing import pose
    from oldbones.animate.splitting.draws import PaletteDraw, Split, largest_error, split_palette
    from oldbones.batch.batches import convert_all, render_all
    from oldbones.description import describe
    from oldbones.export.d3d8.porting import Port, port
    from oldbones.loading import display_ids, extract, find, find_models, load, load_texture
    from oldbones.model import Model
    from oldbones.picture_files import save_picture
    from oldbones.rendering.lighting import Lighting
    from oldbones.rendering.pictures import film, render
    from oldbones.saving import save, save_texture

__all__ = [
    "Lighting",
    "Model",
    "OldbonesError",
    "PaletteDraw",
    "Port",
    "Posed",
    "Processed",
    "Split",
    "UsageError",
    "blend",
    "convert_all",
    "describe",
    "display_ids",
    "extract",
    "film",
    "find",
    "find_models",
    "largest_error",
    "load",
    "load_texture",
    "port",
    "pose",
    "process_vertices",
    "render",
    "render_all",
    "save",
    "save_picture",
    "save_texture",
    "split_palette",
]

_HOMES = {
    "Lighting": "rendering.lighting",
    "Model": "model",
    "PaletteDraw": "animate.splitting.draws",
    "Port": "export.d3d8.porting",
    "Posed": "animate.blending",
    "Processed": "animate.fixed_function",
    "Split": "animate.splitting.draws",
    "blend": "animate.blending",
    "convert_all": "batch.batches",
    "describe": "description",
    "display_ids": "loading",
    "extract": "loading",
    "film": "rendering.pictures",
    "find": "loading",
    "find_models": "loading",
    "largest_error": "animate.splitting.draws",
    "load": "loading",
    "load_texture": "loading",
    "port": "export.d3d8.porting",
    "pose": "animate.posing",
    "process_vertices": "animate.fixed_function",
    "render": "rendering.pictures",
    "render_all": "batch.batches",
    "save": "saving",
    "save_picture": "picture_files",
    "save_texture": "saving",
    "split_palette": "animate.splitting.draws",
}
__getattr__ = lazy_names(__name__, _HOMES)


def __dir__() -> list[str]:
    return __all__
