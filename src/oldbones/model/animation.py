"""Keyframe tracks, and the clips that hold them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import Enum, IntEnum, auto

import numpy as np

from oldbones.arrays import Bytes, Doubles, Floats, Ints
from oldbones.model.guarantees import BrokenGuarantee, freeze, require, require_indices


class Interpolation(IntEnum):
    STEP = 0
    LINEAR = 1
    BEZIER = 2
    HERMITE = 3
    NLERP = 4  # quaternions: a straight line with no sign flip, then normalised
    SLERP = 5  # quaternions: along the shorter arc


class Channel(Enum):
    """What a bank of tracks moves. The comments give what each track stands for, and its width."""

    TRANSLATION = auto()  # bone, 3: the whole offset from its parent
    ROTATION = auto()  # bone, 4
    SCALE = auto()  # bone, 3
    TINT = auto()  # Material.tint, 3
    OPACITY = auto()  # Material.opacities, 1
    UV_TRANSLATION = auto()  # Stage.transform, 3
    UV_ROTATION = auto()  # Stage.transform, 4
    UV_SCALE = auto()  # Stage.transform, 3
    EMISSION = auto()  # emitter and member of Emission, 1
    EMISSION_RATE = auto()  # emitter, 1: particles a second
    EMISSION_SWITCH = auto()  # emitter, 1: it is off at 0, as are the other switches
    GRAVITY = auto()  # emitter, 3: an acceleration
    RIBBON_COLOR = auto()  # ribbon, 3
    RIBBON_ALPHA = auto()  # ribbon, 1
    RIBBON_HEIGHT = auto()  # ribbon and side (+X, -X), 1
    RIBBON_CELL = auto()  # ribbon, 1
    RIBBON_SWITCH = auto()  # ribbon, 1
    LIGHT_COLOR = auto()  # light and part (ambient, diffuse), 3
    LIGHT_LEVEL = auto()  # light and part, 1: multiplies the colour
    LIGHT_SWITCH = auto()  # light, 1
    CAMERA_PATH = auto()  # camera and point (eye, target), 3
    CAMERA_LENS = auto()  # camera and angle (clockwise roll, field of view), 1: radians


BONE_CHANNELS = Channel.TRANSLATION, Channel.ROTATION, Channel.SCALE


@dataclass(frozen=True, eq=False)
class Tracks:
    """N tracks of C numbers each, with their K keys end to end. Outside its keys, a track holds the nearest."""

    starts: Ints  # (N + 1,): track i has the keys from starts[i] up to starts[i + 1]
    times: Doubles  # (K,), never falling within a track
    values: Floats  # (K, C)
    interpolations: Bytes  # (N,) Interpolation
    periods: Doubles  # (N,): the length of a loop that runs whatever is playing; -1 for a track that follows the clip
    defaults: Floats  # (N, C): the value of a track with no keys
    tangents: Floats | None = None  # (K, 2, C): in, then out. Needed for BEZIER and HERMITE

    def __post_init__(self) -> None:
        freeze(self, "defaults", np.float32, None, None)
        count, width = self.defaults.shape
        freeze(self, "starts", np.int32, count + 1)
        freeze(self, "times", np.float64, None)
        freeze(self, "values", np.float32, len(self.times), width)
        freeze(self, "interpolations", np.uint8, count)
        freeze(self, "periods", np.float64, count)
        if self.tangents is not None:
            freeze(self, "tangents", np.float32, len(self.times), 2, width)
        require_indices(self.interpolations, len(Interpolation), "interpolations")
        spans_keys = self.starts[0] == 0 and self.starts[-1] == len(self.times)
        require(spans_keys and (self.key_counts >= 0).all(), "starts", "do not span the keys")
        falls = np.flatnonzero(self.times[1:] < self.times[:-1]) + 1
        require((self.starts[self.starts.searchsorted(falls)] == falls).all(), "times", "are out of order")

    def __len__(self) -> int:
        return len(self.defaults)

    @property
    def key_counts(self) -> Ints:
        return self.starts[1:] - self.starts[:-1]


@dataclass(frozen=True, eq=False)
class Animation:
    """A clip. Its keys are decoded on first use.

    A channel has a track for everything of its kind in the model, or is None as a whole. The three bone channels
    come together, and so do the three UV channels. A bone with no keys in any of them keeps its rest matrix.
    """

    name: str  # unique within a model
    duration: float
    decode: Callable[[Channel], Tracks | None] = field(repr=False)
    loops: bool = True  # otherwise it plays once and holds its end
    blend_time: float = 0.0  # how long the clip before it takes to fade out
    missing_file: str | None = None  # the file that holds its keys, if that was not found
    details: Mapping[str, object] = field(default_factory=dict, repr=False)  # the format's own facts, as JSON values
    speed: float = 0.0  # how fast the model is meant to travel along +Z while it plays
    clock_start: float = 0.0  # what the clock of global loops reads as it starts
    _decoded: dict[Channel, Tracks | None] = field(default_factory=dict, init=False, repr=False)

    def __post_init__(self) -> None:
        if not 0 <= self.duration < np.inf:
            raise BrokenGuarantee(f"animation {self.name}: lasts {self.duration} seconds")

    def tracks(self, channel: Channel) -> Tracks | None:
        if channel not in self._decoded:
            self._decoded[channel] = self.decode(channel)
        return self._decoded[channel]

    def needed(self, channel: Channel) -> Tracks:
        """A channel that must be there, since the model has things of its kind."""
        tracks = self.tracks(channel)
        if tracks is None:
            raise BrokenGuarantee(f"animation {self.name}: has no {channel.name.lower()} tracks")
        return tracks
