"""AnimationSet objects as clips, and the speed that they play at."""

from bisect import bisect
from functools import partial
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from oldbones import limits
from oldbones.formats.x.document import REFERENCE, Document, Node
from oldbones.formats.x.fields import Fields
from oldbones.formats.x.frames import Frames
from oldbones.formats.x.keys import KeyList, Keys, read_key_list
from oldbones.model import Animation
from oldbones.notices import Kind

_MAX_RATE, _FRAME_RATE = 4800, 30  # 3ds Max counts 4800 ticks a second; most other tools count frames
_LEAST_MAX_STEP = 40  # a frame at 120 a second
_NAMES_IN_A_WARNING = 5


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
        sets = _animation_sets(document)
        limits.ANIMATIONS.check(len(self.all) + len(sets), document.origin)
        rates = [node for node in document.by_kind["animtickspersecond"] if _rate(document, node)]
        clips, room = [], limits.KEYS.most + len(document.numbers)
        for node in sets:
            if lists := self._key_lists(document, node):
                name, count = self._unique(node.name or default_name), sum(keys.size for _, keys in lists)
                limits.KEYS.check(count, document.origin)
                if (room := room - count) < 0:
                    raise document.error(node, f"references repeat more than {limits.KEYS.most:,} keys")
                clips.append(_Clip(name, Keys(document, self._frames, name, lists), _stated(document, node, rates)))
        guess = _guess_rate(document, clips) if clips and not rates and not self._given_rate else _FRAME_RATE
        self.all += [self._animation(clip, guess) for clip in clips]
        return len(clips)

    def _key_lists(self, document: Document, animation_set: Node) -> list[tuple[int, KeyList]]:
        lists, lost = [], []
        for animation in document.members(animation_set, "animation"):
            targets = (child.name for child in animation.children if child.kind in (REFERENCE, "frame"))
            target = next(targets, animation.name)
            bones = self._frames.bones_named(target)
            own = [read_key_list(document, child) for child in animation.children if child.kind == "animationkey"]
            lists += [(bone, keys) for bone in bones for keys in own if keys.size]
            lost += [target] if own and not bones else []
            limits.KEYS.check(len(lists), document.origin)
        if lost:
            names = ", ".join(map(repr, lost[:_NAMES_IN_A_WARNING])) + (" and more" * (len(lost) > _NAMES_IN_A_WARNING))
            document.warn(Kind.SKIPPED, animation_set, f"moves frames that the model does not have: {names}")
        return lists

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


def _animation_sets(document: Document) -> list[Node]:
    """Old files may have Animation objects outside any set. Those make one clip."""
    sets = document.by_kind["animationset"]
    grouped = {animation for node in sets for animation in document.members(node, "animation")}
    others = [animation for animation in document.by_kind["animation"] if animation not in grouped]
    return [*sets, Node("Animation", "animationset", "", others[0].offset, 0, children=others)] if others else sets


def _rate(document: Document, node: Node) -> float:
    rate: float = Fields(document, node).take(1, "the rate").item()
    return rate if rate >= 1 else 0


def _stated(document: Document, animation_set: Node, rates: list[Node]) -> float | None:
    """The rate inside the set, else the last before it, else the first in the file."""
    if not rates:
        return None
    inside = [child for child in animation_set.children if child.kind == rates[0].kind and _rate(document, child)]
    before = rates[max(bisect(rates, animation_set.offset, key=attrgetter("offset")) - 1, 0)]
    return _rate(document, inside[0] if inside else before)


def _guess_rate(document: Document, clips: list[_Clip]) -> int:
    ticks = np.concatenate([clip.keys.ticks for clip in clips])
    step = int(np.gcd.reduce(ticks.clip(-(1 << 32), 1 << 32).astype(np.int64)))
    rate = _MAX_RATE if step >= _LEAST_MAX_STEP else _FRAME_RATE
    if step:
        message = f"gives no tick rate; clips play at {rate} ticks a second, which --ticks-per-second overrides"
        document.warnings.add(Kind.GUESSED, f"{document.origin}: {message}")
    return rate


def _plain(number: float) -> float:
    return int(number) if float(number).is_integer() else number
