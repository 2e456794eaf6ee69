"""All that the viewer shows, and each thing that the user can do to it. It needs no window."""

import logging
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from itertools import count
from pathlib import Path

from oldbones.arrays import Bytes
from oldbones.errors import OldbonesError
from oldbones.export.pictures import encode_still
from oldbones.files.data import Data
from oldbones.model import Animation, Model
from oldbones.output import write_files
from oldbones.rendering.camera import Camera
from oldbones.rendering.draw_list import DrawList
from oldbones.rendering.staging import choose_camera, own_camera
from oldbones.viewer.browsing import files_beside
from oldbones.viewer.exhibit import Skin
from oldbones.viewer.orbit import Orbit
from oldbones.viewer.overlays import Overlays
from oldbones.viewer.preparing import Shown, decoded, prepare
from oldbones.viewer.watching import Watcher


class Session:
    """`files` may hold None alone, for a model that `load` makes from the game's tables."""

    def __init__(self, files: Sequence[Path | None], load: Callable[[Path | None], Model], data: Data) -> None:
        self.files = files
        self.index = 0
        self.shown: Shown | None = None
        self.orbit = Orbit()
        self.camera: int | None = None  # one of the model's own, in place of the orbit
        self.aspect = 1.0  # of the picture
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
        self._loading = self._loader.submit(prepare, self.path, self._load, self._data)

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
                self.shown.playback.choose(decoded(clip))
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

    def toggle_effects(self) -> None:
        with self.showing_errors():
            if self.shown:
                self.shown.exhibit.toggle_effects()

    def reframe(self, more_tilt: float = 0.0) -> None:
        with self.showing_errors():
            if self.shown:
                exhibit, playback = self.shown
                tilt = (self.orbit.tilt + more_tilt) % 360
                self.orbit = Orbit.framing(exhibit.scene, playback.clip, playback.position, exhibit.renderer, tilt)
                self.camera = None

    def steer(self, change: Callable[[Orbit], Orbit]) -> None:
        """A model's own camera is left behind, from where it was."""
        if self.shown and self.camera is not None:
            self.orbit, self.camera = self.orbit.moved_to(self._camera_now(self.shown), self.aspect), None
        self.orbit = change(self.orbit)

    def step_camera(self) -> None:
        if self.shown:
            self.camera = _neighbor([None, *range(len(self.shown.exhibit.model.effects.cameras))], self.camera, 1)

    def draw_list(self, shown: Shown, pixel: float) -> DrawList:
        """`pixel` is the width of a thin line, in heights of the picture."""
        scene, playback = shown.exhibit.scene, shown.playback
        moment, camera = scene.moment(playback.timed_clip, playback.time, playback.fading), self._camera_now(shown)
        frame = scene.draw_list(moment, camera, scene.lighting(moment, camera))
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

    def _camera_now(self, shown: Shown) -> Camera:
        if self.camera is None:
            return self.orbit.camera(self.aspect)
        exhibit, playback = shown
        return own_camera(exhibit.model, self.camera, playback.timed_clip, playback.time, self.aspect)

    def _take_up(self, shown: Shown, orbit: Orbit) -> None:
        earlier, self.shown = self.shown, shown
        self._watcher.watch(shown.exhibit.model.input_paths())
        if earlier:
            self._carry_on(earlier, shown)
            return
        self.orbit, self.camera = orbit, choose_camera(shown.exhibit.model)
        if self._first_clip is not None:
            shown.playback.clip = decoded(shown.exhibit.model.animation(self._first_clip))
            if self.camera is None:
                self.reframe()

    def _carry_on(self, earlier: Shown, shown: Shown) -> None:
        """After a reload, as far as the new version allows."""
        model, was = shown.exhibit.model, earlier.playback
        self.overlays = replace(self.overlays, bone=_if_below(self.overlays.bone, len(model.skeleton)))
        self.isolated = _if_below(self.isolated, len(model.batches))
        self.camera = _if_below(self.camera, len(model.effects.cameras))
        shown.playback.time, shown.playback.playing, shown.playback.speed = was.time, was.playing, was.speed
        shown.playback.clock_start = was.clock_start
        for clip in (model.rest, *model.animations):
            if clip.name == was.clip.name:
                shown.playback.clip = decoded(clip)
        shown.exhibit.dress_like(earlier.exhibit)


def _if_below(index: int | None, count: int) -> int | None:
    return index if index is not None and index < count else None


def _neighbor[Item](items: Sequence[Item], current: Item | None, steps: int) -> Item:
    return items[(items.index(current) + steps) % len(items) if current in items else 0]
