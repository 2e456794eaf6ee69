"""The slow part of opening a model, which is done off the window's thread."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from oldbones.files.data import Data
from oldbones.model import Animation, Channel, Model
from oldbones.rendering.choosing import best_moment
from oldbones.rendering.lighting import Lighting
from oldbones.viewer.exhibit import Exhibit, skins_of
from oldbones.viewer.orbit import Orbit
from oldbones.viewer.playback import Playback


class Shown(NamedTuple):
    exhibit: Exhibit
    playback: Playback


def prepare(path: Path | None, load: Callable[[Path | None], Model], data: Data) -> tuple[Shown, Orbit]:
    model = load(path)
    exhibit = Exhibit(model, skins_of(model, path, data))
    scene, renderer = exhibit.scene, exhibit.renderer
    clip, time = best_moment(model, scene, renderer)
    orbit = Orbit.framing(scene, decoded(clip), time, renderer)
    # The first frame prepares the textures and, on the very first run, compiles the CPU renderer.
    renderer.draw(scene.draw_list(scene.moment(clip, time), orbit.camera(1), Lighting.studio()), 1, 1)
    return Shown(exhibit, Playback(clip)), orbit


def decoded(clip: Animation) -> Animation:
    """Keys decode on first use. A fault in them is met here, and not in the middle of a frame."""
    for channel in Channel:
        clip.tracks(channel)
    return clip
