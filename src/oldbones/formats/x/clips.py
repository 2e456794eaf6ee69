"""AnimationSet objects as clips, and the speed that they play at."""

from bisect import bisect
from functools import partial
from typing import NamedTuple

import numpy as np

from oldbones import limits
from oldbones.arrays import Doubles
from oldbones.formats.x.document import NUMBERS_PER_OBJECT, Document, Node, some_of
from oldbones.formats.x.fields import Fields
from oldbones.formats.x.frames import Frames
from oldbones.formats.x.kernels.tree import Template
from oldbones.formats.x.keys import KeyLists, Keys
from oldbones.model import Animation
from oldbones.notices import Kind

_MAX_RATE, _FRAME_RATE = 4800, 30  # 3ds Max counts 4800 ticks a second; most other tools count frames
_LEAST_MAX_STEP = 40  # a frame at 120 a second
_LONGEST_LIKELY_CLIP = 120  # seconds


class _Clip(NamedTuple):
    name: str
    keys: Keys
    stated_rate: float | None


class Clips:
    """The clips of a model, which may come from several files."""

    def __init__(self, frames: Frames, ticks_per_second: float | None) -> None:
        self.all: list[Animation] = []
        self._frames, self._given_rate = frames, ticks_per_second
        self._uses: dict[str, int] = {}

    def add_from(self, document: Document, default_name: str) -> int:
        """Returns how many of the file's sets move a frame of the model."""
        if not (key_nodes := document.every(Template.ANIMATION_KEY)):
            return 0
        lists, sets = KeyLists(document, key_nodes), _animation_sets(document)
        limits.ANIMATIONS.check(len(self.all) + len(sets), document.origin)
        rates = [node for node in document.every(Template.ANIM_TICKS_PER_SECOND) if _rate(document, node)]
        pointers, clips = _pointers(document), []
        for node, animations in sets.items():
            name = (document.name(node) if node else "") or default_name
            targets = self._targets(document, node, animations, pointers)
            if targets and len((keys := Keys(lists, self._frames, name, targets)).ticks):
                clips.append(_Clip(self._unique(name), keys, _stated_rate(document, node, rates)))
        guess = _guess_rate(document, clips) if clips and not rates and not self._given_rate else _FRAME_RATE
        self.all += [self._animation(clip, guess) for clip in clips]
        return len(clips)

    def _targets(
        self, document: Document, animation_set: Node, animations: list[Node], pointers: dict[Node, Node]
    ) -> list[tuple[int, Node]]:
        """Each bone that the set moves, with the Animation that does so."""
        targets, lost = list[tuple[int, Node]](), []
        for animation in animations:
            name = document.name(pointers.get(animation, animation))  # one that points at nothing may share the name
            bones = self._frames.bones_named(name)
            if len(bones) == 1:
                targets.append((bones[0], animation))
            elif bones:
                document.repeat(NUMBERS_PER_OBJECT * len(bones))
                targets += [(bone, animation) for bone in bones]
            else:
                lost.append(name)
        if lost:
            cause = f"moves frames that the model does not have: {some_of(lost)}"
            document.warn(Kind.SKIPPED, animation_set or animations[0], cause)
        return targets

    def _unique(self, wanted: str) -> str:
        name = wanted
        while name in self._uses:
            self._uses[wanted] += 1
            name = f"{wanted}.{self._uses[wanted]}"
        self._uses[name] = 1
        return name

    def _animation(self, clip: _Clip, guess: float) -> Animation:
        rate, last = self._given_rate or clip.stated_rate or guess, max(float(clip.keys.ticks.max()), 0.0)
        details = {
            "ticks_per_second": _plain(rate),
            "ticks_per_second_from": "option" if self._given_rate else "file" if clip.stated_rate else "guess",
            "last_tick": _plain(last),
        }
        return Animation(clip.name, last / rate, partial(clip.keys.tracks, ticks_per_second=rate), details=details)


def _animation_sets(document: Document) -> dict[Node, list[Node]]:
    """Each set's Animation objects. Old files may have some outside any set: the file is their set."""
    sets = {node: document.members(node, Template.ANIMATION) for node in document.every(Template.ANIMATION_SET)}
    others = set(document.every(Template.ANIMATION)).difference(*sets.values())
    return sets | {0: sorted(others)} if others else sets


def _pointers(document: Document) -> dict[Node, Node]:
    """Each object's first reference. A frame that is defined inside an Animation serves as one too."""
    nodes = [*document.every(Template.FRAME), *reversed(document.every(Template.REFERENCE))]
    return {document.parents[node]: node for node in nodes}


def _rate(document: Document, node: Node) -> float:
    """0 if it states none that could be meant."""
    numbers = Fields(document, node).rest()
    return float(numbers[0]) if len(numbers) and numbers[0] >= 1 else 0


def _stated_rate(document: Document, animation_set: Node, rates: list[Node]) -> float | None:
    """The rate inside the set, else the last before it, else the first in the file."""
    if not rates:
        return None
    following = bisect(rates, animation_set)
    is_inside = following < len(rates) and rates[following] < document.after[animation_set]
    return _rate(document, rates[following if is_inside else max(following - 1, 0)])


def _guess_rate(document: Document, clips: list[_Clip]) -> int:
    ticks = np.concatenate([clip.keys.ticks for clip in clips])
    rate = _MAX_RATE if _counts_as_max_does(ticks) else _FRAME_RATE
    if np.count_nonzero(ticks):
        message = f"gives no tick rate; clips play at {rate} ticks a second, which --ticks-per-second overrides"
        document.warnings.add(Kind.GUESSED, f"{document.origin}: {message}")
    return rate


def _counts_as_max_does(ticks: Doubles) -> bool:
    """By the step that divides every tick, unless the clips would then be over in a blink or last for minutes."""
    whole = ticks.astype(np.int64)
    step, last = np.gcd.reduce(whole), whole.max()
    if step >= _LEAST_MAX_STEP:
        return bool(last > step or last >= _MAX_RATE / _FRAME_RATE)
    if last <= _LONGEST_LIKELY_CLIP * _FRAME_RATE:
        return False
    steps = np.diff(np.unique(np.append(whole, 0)))
    return bool(np.median(steps) >= _LEAST_MAX_STEP)  # a key or two lie between frames


def _plain(number: float) -> float:
    """Whole, if JSON's readers can hold it so."""
    return int(number) if float(number).is_integer() and number < 1 << 53 else number
