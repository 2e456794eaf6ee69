"""Open, pose, draw and convert the skinned models of the Direct3D 8/9 era."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from oldbones.errors import OldbonesError, UsageError

if TYPE_CHECKING:
    from oldbones.animate.blending import Posed, blend
    from oldbones.animate.posing import pose
    from oldbones.description import describe
    from oldbones.loading import load, load_texture
    from oldbones.model import Model
    from oldbones.picture_files import save_picture
    from oldbones.rendering.lighting import Lighting
    from oldbones.rendering.pictures import film, render
    from oldbones.saving import save, save_texture

__all__ = [
    "Lighting",
    "Model",
    "OldbonesError",
    "Posed",
    "UsageError",
    "blend",
    "describe",
    "film",
    "load",
    "load_texture",
    "pose",
    "render",
    "save",
    "save_picture",
    "save_texture",
]

# Imported on first use, so that `oldbones info` does not wait for Numba.
_HOMES = {
    "Lighting": "rendering.lighting",
    "Model": "model",
    "Posed": "animate.blending",
    "blend": "animate.blending",
    "describe": "description",
    "film": "rendering.pictures",
    "load": "loading",
    "load_texture": "loading",
    "pose": "animate.posing",
    "render": "rendering.pictures",
    "save": "saving",
    "save_picture": "picture_files",
    "save_texture": "saving",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'oldbones' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"oldbones.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
