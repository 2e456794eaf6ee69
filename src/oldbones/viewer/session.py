"""All that the viewer shows, and each thing that the user can do to it. It needs no window."""

import logging
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import NamedTuple

from oldbones.arrays import Bytes
from oldbones.errors import OldbonesError
from oldbones.export.pictures import encode_still
from oldbones.files.data import Data
from oldbones.model import Animation, Channel, Model
from oldbones.output import write_files
from oldbones.rendering.draw_list import DrawList
from oldbones.rendering.lighting import Lighting
from oldbones.viewer.browsing import files_beside
from oldbones.viewer.exhibit import Exhibit, Skin, skins_of
from oldbones.viewer.orbit import Orbit
from oldbones.viewer.overlays import Overlays
from oldbones.viewer.playback import Playback
from oldbones.viewer.watching import Watcher


class Shown(NamedTuple):
    exhibit: Exhibit
    playback: Playback


class Session:
    """`files` may hold None alone, for a model that `load` makes from the game's tables."""

    def __init__(self, files: Sequence[Path | None], load: Callable[[Path | None], Model], data: Data) -> None:
        self.files = files
        self.index = 0
        self.shown: Shown | None = None
        self.orbit = Orbit()
        self.overlays = Overlays()
        self.isolated: int | None = None  # the one batch to draw
        self.error = ""
        self.news = ""  # of the last thing done that the picture does not show
        self._load, self._data = load, data
        self._loader = ThreadPoolExecutor(1, "oldbones-viewer")
        self._loading: Future[tuple[Shown, Orbit]] | None = None
        self._watcher = Watcher()
        self._first_clip: str | None = None

    @property
    def path(self) -> Path | None:
        return self.files[self.index]

    @property
    def is_loading(self) -> bool:
        return self._loading is not None

    def open(self, index: int, clip: str | None = None) -> None:
        self.index, self.shown, self.news = index % len(self.files), None, ""
        self.isolated, self.overlays = None, replace(self.overlays, bone=None)
        self._watcher, self._first_clip = Watcher(), clip
        self.reload()

    def reload(self) -> None:
        """The last version that loaded stays in view until this one has."""
        if self._loading:
            self._loading.cancel()
        if path := self.path:
            # These are watched even if the load fails. The folder shows a missing skin or texture arriving.
            namesakes = [file for file in files_beside(path) if file.name.casefold().startswith(path.stem.casefold())]
            self._watcher.watch([path, path.parent, *namesakes])
        self.error = ""
        self._loading = self._loader.submit(self._prepare, self.path)

    def poll(self) -> bool:
        """Take up a load that has ended, or start one if a file has changed. True if either happened."""
        if self._loading is None:
            if self._watcher.has_changed():
                self.reload()
            return self.is_loading
        if not self._loading.done():
            return False
        loading, self._loading = self._loading, None
        with self.showing_errors():
            self._take_up(*loading.result())
        return True

    def close(self) -> None:
        self._loader.shutdown(wait=False, cancel_futures=True)

    @contextmanager
    def showing_errors(self) -> Iterator[None]:
        try:
            yield
        except OldbonesError as error:
            self.error = str(error)
        except Exception as error:  # a fault of ours, which must not take the window with it
            if (message := f"{self.path}: could not be shown: {error!r}") != self.error:
                logging.getLogger("oldbones").exception(message)
            self.error = message

    def play(self, clip: Animation) -> None:
        with self.showing_errors():
            if self.shown:
                self.shown.playback.choose(_decoded(clip))
                self.error = ""

    def step_clip(self, steps: int) -> None:
        if self.shown and (clips := self.shown.exhibit.model.animations):
            self.play(_neighbor(clips, self.shown.playback.clip, steps))

    def wear(self, skin: Skin) -> None:
        with self.showing_errors():
            if self.shown:
                self._watcher.watch(file.path for file in skin.files.values() if file.path)
                self.shown.exhibit.wear(skin)
                self.error, self.news = "", f"Skin: {skin.name}"

    def step_skin(self, steps: int) -> None:
        if self.shown and (exhibit := self.shown.exhibit).skins:
            self.wear(_neighbor(exhibit.skins, exhibit.skin, steps))

    def show_parts(self, visible: Sequence[bool]) -> None:
        with self.showing_errors():
            if self.shown:
                self.shown.exhibit.show_parts(visible)

    def toggle_overlay(self, name: str) -> None:
        self.overlays = replace(self.overlays, **{name: not getattr(self.overlays, name)})

    def reframe(self) -> None:
        with self.showing_errors():
            if self.shown:
                self.orbit = _framing(*self.shown)

    def draw_list(self, shown: Shown, aspect: float, pixel: float) -> DrawList:
        """`pixel` is the width of a thin line, in heights of the picture."""
        scene, playback = shown.exhibit.scene, shown.playback
        moment = scene.moment(playback.clip, playback.time, playback.fading)
        frame = scene.draw_list(moment, self.orbit.camera(aspect), Lighting.studio())
        if self.isolated is not None:
            batch = shown.exhibit.model.batches[self.isolated]
            frame = frame._replace(draws=[draw for draw in frame.draws if draw.surface.batch is batch])
        return self.overlays.added_to(frame, shown.exhibit.model.skeleton, moment, pixel)

    def save_screenshot(self, pixels: Bytes, folder: Path) -> None:
        """Under the first number that is free."""
        names = (f"{self.path.stem if self.path else 'model'}-{number:03}.png" for number in count(1))
        target = next(folder / name for name in names if not (folder / name).exists(follow_symlinks=False))
        write_files({target: encode_still(pixels, "png")})
        self.news = f"Saved {target}"

    def _prepare(self, path: Path | None) -> tuple[Shown, Orbit]:
        """On the loader's thread, so that the window stays alive, even while the CPU renderer is compiled."""
        model = self._load(path)
        exhibit, playback = Exhibit(model, skins_of(model, path, self._data)), Playback(_decoded(model.idle))
        orbit, scene = _framing(exhibit, playback), exhibit.scene
        exhibit.renderer.draw(scene.draw_list(scene.moment(model.idle, 0.0), orbit.camera(1), Lighting.studio()), 1, 1)
        return Shown(exhibit, playback), orbit

    def _take_up(self, shown: Shown, orbit: Orbit) -> None:
        earlier, self.shown = self.shown, shown
        self._watcher.watch(shown.exhibit.model.input_paths())
        if earlier:
            self._carry_on(earlier, shown)
            return
        self.orbit = orbit
        if self._first_clip is not None:
            shown.playback.clip = _decoded(shown.exhibit.model.animation(self._first_clip))
            self.reframe()

    def _carry_on(self, earlier: Shown, shown: Shown) -> None:
        """After a reload, as far as the new version allows."""
        model, was = shown.exhibit.model, earlier.playback
        if (self.overlays.bone or 0) >= len(model.skeleton):
            self.overlays = replace(self.overlays, bone=None)
        if (self.isolated or 0) >= len(model.batches):
            self.isolated = None
        shown.playback.time, shown.playback.playing, shown.playback.speed = was.time, was.playing, was.speed
        for clip in (model.rest, *model.animations):
            if clip.name == was.clip.name:
                shown.playback.clip = _decoded(clip)
        shown.exhibit.dress_like(earlier.exhibit)


def _framing(exhibit: Exhibit, playback: Playback) -> Orbit:
    return Orbit.framing(exhibit.scene, playback.clip, exhibit.renderer)


def _decoded(clip: Animation) -> Animation:
    """Keys decode on first use. A fault in them is met here, and not in the middle of a frame."""
    for channel in Channel:
        clip.tracks(channel)
    return clip


def _neighbor[Item](items: Sequence[Item], current: Item | None, steps: int) -> Item:
    return items[(items.index(current) + steps) % len(items) if current in items else 0]
