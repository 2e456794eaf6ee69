"""Writing particle emitters, ribbons, lights and cameras.

Each is a mapping from the field names of `effect_layouts` to values. A track's is `Animated`, and a ramp's maps shares
of a life to values. A camera's key is its value, or its value and its two tangents end to end.
"""

from typing import Any

import numpy as np

from oldbones.arrays import Array
from oldbones.formats.m2.effect_layouts import RAMP_VALUES, effect_layouts
from oldbones.formats.m2.layouts import F32, I16, U8, U16, VECTOR, Layout
from oldbones.sample.builder.blob import Pair, Row
from oldbones.sample.builder.blueprint import Blueprint
from oldbones.sample.builder.keys import Encoding, KeyWriter, floats, fractions

_DEFAULTS: dict[str, Row] = {
    "particles": {"shape": 1, "blend": 4, "twinkle_share": 1, "twinkle_scale": (1, 1)},
    "cameras": {"near": 0.2, "far": 100},
}
_LISTS = {"textures": U16, "materials": U16, "spline": VECTOR}


def _splines(width: int) -> Encoding:
    return lambda keys: np.pad(keys.reshape(len(keys), -1), ((0, 0), (0, 2 * width)))[:, : 3 * width].astype(F32)


_ENCODINGS: dict[str, Encoding] = {
    "enabled": lambda values: values.astype(U8),
    "cell": lambda values: values.astype(U16),
    "alpha": fractions,
    **dict.fromkeys(("eye", "target"), _splines(3)),
    **dict.fromkeys(("roll", "zoom"), _splines(1)),
}


def effect_tables(blueprint: Blueprint, version: int, keys: KeyWriter) -> dict[str, Pair]:
    """The header's fields."""
    tables = {}
    for table, layout in effect_layouts(version, blueprint.flags).items():
        rows = [_row(layout, {**_DEFAULTS.get(table, {}), **given}, keys) for given in getattr(blueprint, table)]
        tables[table] = keys.blob.put_records(layout, rows)
    return tables


def _row(layout: Layout, given: Row, keys: KeyWriter) -> Row:
    row = dict(given)
    for name in layout.names or ():
        parts = layout[name].names or ()
        if "interpolation" in parts:
            row[name] = keys.track(given.get(name), _if_any(_ENCODINGS.get(name, floats)))
        elif parts == ("times", "values"):
            row[name] = _ramp(name, given.get(name, {}), keys)
        elif name in _LISTS:
            row[name] = keys.blob.put(given.get(name, ()), _LISTS[name])
    return row


def _if_any(encode: Encoding) -> Encoding:
    return lambda values: encode(values) if len(values) else values


def _ramp(name: str, ramp: dict[float, Any], keys: KeyWriter) -> tuple[Pair, Pair]:
    values: Array = np.array(list(ramp.values()), float)
    values = fractions(values) if name == "alphas" else values
    return keys.blob.put(fractions(np.array(list(ramp))), I16), keys.blob.put(values, RAMP_VALUES[name])
