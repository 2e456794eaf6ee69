"""Which clip plays, how far it has got, and what is still fading out."""

from dataclasses import dataclass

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
            self.time = 0.0
        if self.fading:
            remaining = self.fading.remaining - step / self.clip.blend_time
            self.fading = Fade(self.fading.animation, self.fading.time + step, remaining) if remaining > 0 else None

    def choose(self, clip: Animation) -> None:
        """While paused there is no fade, which would hold the old pose."""
        self.fading = Fade(self.clip, self.time, 1.0) if self.playing and clip.blend_time > 0 else None
        self.clip, self.time = clip, 0.0

    def scrub(self, position: float) -> None:
        # A loop's very end is its start again, so it stops just short.
        end = self.clip.duration * (1 - 1e-9 * self.clip.loops)
        self.time, self.playing, self.fading = min(max(position, 0.0), end), False, None

    def step(self, seconds: float) -> None:
        position = self.position + seconds
        self.scrub(position % self.clip.duration if self.clip.loops and self.clip.duration else position)

    def toggle(self) -> None:
        self.playing = not self.playing
