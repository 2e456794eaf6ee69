"""The moment of a clip that stands for all of it."""

from collections.abc import Iterable

import numpy as np

from oldbones.animate.appearance import INVISIBLE, Appearance
from oldbones.animate.sampling import Times
from oldbones.model import Animation, Channel
from oldbones.model.surfaces import Surface

_MOMENTS_TRIED = 17


def best_time(surfaces: Iterable[Surface], clip: Animation) -> float:
    """The start, unless the model is mostly faded out then, as spells are."""
    if clip.tracks(Channel.OPACITY) is None:
        return 0.0
    times = np.linspace(0, clip.duration, _MOMENTS_TRIED)[:-1]
    appearance = Appearance.at(clip, Times.exactly(times))
    showing = np.zeros(len(times))
    for surface in surfaces:
        showing += appearance.color(surface.material)[:, 3].clip(0, 1) * surface.part.triangle_count
    return 0.0 if showing[0] + INVISIBLE >= showing.max() / 2 else float(times[showing.argmax()])
