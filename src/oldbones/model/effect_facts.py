"""Emitters, ribbons, lights and cameras as plain JSON values, with the keys that they have in one clip."""

from enum import Enum, Flag
from typing import Any

from oldbones.model.animation import Animation, Channel, Tracks
from oldbones.model.effects import Effects, Emission, Ramp

type Facts = dict[str, Any]

# For each kind of thing, what its tracks in each channel are called.
_TRACK_NAMES: dict[str, dict[Channel, tuple[str, ...]]] = {
    "emitters": {
        Channel.EMISSION_RATE: ("rate",),
        Channel.EMISSION_SWITCH: ("on",),
        Channel.EMISSION: tuple(member.name.lower() for member in Emission),
        Channel.GRAVITY: ("gravity",),
    },
    "ribbons": {
        Channel.RIBBON_SWITCH: ("on",),
        Channel.RIBBON_COLOR: ("color",),
        Channel.RIBBON_ALPHA: ("alpha",),
        Channel.RIBBON_HEIGHT: ("above", "below"),
        Channel.RIBBON_CELL: ("cell",),
    },
    "lights": {
        Channel.LIGHT_SWITCH: ("on",),
        Channel.LIGHT_COLOR: ("ambient_color", "diffuse_color"),
        Channel.LIGHT_LEVEL: ("ambient_level", "diffuse_level"),
    },
    "cameras": {Channel.CAMERA_PATH: ("eye_offset", "target_offset"), Channel.CAMERA_LENS: ("roll", "field_of_view")},
}
KINDS = tuple(_TRACK_NAMES)


def effect_facts(effects: Effects, kind: str, clip: Animation) -> list[Facts]:
    """What changes, over a life or a clip, is `{"times": [...], "values": [...]}`. What does not is its plain value."""
    items = [_settings(item) for item in getattr(effects, kind)]
    for channel, names in _TRACK_NAMES[kind].items() if items else ():
        tracks = clip.needed(channel)
        for index, facts in enumerate(items):
            facts |= {name: _track(tracks, index * len(names) + place) for place, name in enumerate(names)}
    return items


def _settings(item: object) -> Facts:
    facts = {name: _plain(value) for name, value in vars(item).items() if name != "materials"}
    if hasattr(item, "materials"):
        facts["passes"] = [
            {"texture": material.stages[0].texture, "blend": _plain(material.blend), "lit": material.lit}
            for material in item.materials
        ]
    return facts


def _plain(value: object) -> object:
    match value:
        case Flag():
            return [str(member.name).lower() for member in value]
        case Enum():
            return value.name.lower()
        case Ramp():
            return _keys(value.times.tolist(), value.values.tolist())
        case tuple():
            return list(map(_plain, value))
        case _:
            return value


def _track(tracks: Tracks, row: int) -> object:
    keys = slice(*tracks.starts[row : row + 2].tolist())
    facts = _keys(tracks.times[keys].tolist(), tracks.values[keys].tolist() or [tracks.defaults[row].tolist()])
    if isinstance(facts, dict) and tracks.periods[row] >= 0:
        facts["period"] = float(tracks.periods[row])
    return facts


def _keys(times: list[float], rows: list[list[float]]) -> object:
    values = [row[0] if len(row) == 1 else row for row in rows]
    return values[0] if values.count(values[0]) == len(values) else {"times": times, "values": values}
