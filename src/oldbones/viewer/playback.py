"""Which clip plays, how far it has got, and what is still fading out."""

from dataclasses import dataclass, replace
from functools import lru_cache

from oldbones.animate.hierarchy import Fade
from oldbones.animate.sampling import Times
from oldbones.model import Animation

_HOLD_SECONDS = 0.5  # at the end of a clip that plays once, before it is shown again


@dataclass
class Playback:
    clip: Animation
    time: float = 0.0  # since the clip began; it runs on through the loops, as global sequences do
    playing: bool = True
    speed: float = 1.0
    fading: Fade | None = None
    clock_start: float = 0.0  # how long global sequences had run when the clip began

    @property
    def timed_clip(self) -> Animation:
        """The clip to draw, in which global sequences carry on from the clips before."""
        return _starting_at(self.clip, self.clock_start) if self.clock_start else self.clip

    @property
    def position(self) -> float:
        """Seconds into this run of the clip."""
        return float(Times.playing(self.clip, self.time).clip[0])

    def advance(self, seconds: float) -> None:
        if not self.playing:
            return
        step = seconds * self.speed
        self.time += step
        if not self.clip.loops and self.time > self.clip.duration + _HOLD_SECONDS:
            self._restart()
        if self.fading:
            remaining = self.fading.remaining - step / self.clip.blend_time
            self.fading = Fade(self.fading.animation, self.fading.time + step, remaining) if remaining > 0 else None

    def choose(self, clip: Animation) -> None:
        """While paused there is no fade, which would hold the old pose."""
        self.fading = Fade(self.clip, self.time, 1.0) if self.playing and clip.blend_time > 0 else None
        self.clip = clip
        self._restart()

    def scrub(self, position: float) -> None:
        """Global sequences are set back too, so that the picture is the one that `render` gives for this time."""
        # A loop's very end is its start again, so it stops just short.
        end = self.clip.duration * (1 - 1e-9 * self.clip.loops)
        self.time, self.playing, self.fading = min(max(position, 0.0), end), False, None
        self.clock_start = 0.0

    def step(self, seconds: float) -> None:
        position = self.position + seconds
        self.scrub(position % self.clip.duration if self.clip.loops and self.clip.duration else position)

    def toggle(self) -> None:
        self.playing = not self.playing

    def _restart(self) -> None:
        self.clock_start, self.time = self.clock_start + self.time, 0.0


@lru_cache(maxsize=1)  # effects are planned once for each clip that they see
def _starting_at(clip: Animation, clock_start: float) -> Animation:
    return replace(clip, decode=clip.tracks, clock_start=clock_start)
