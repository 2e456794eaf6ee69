"""A particle record as the model's emitter.

The flags mean what they do in the 3.3.5a client (build 12340). Their best known descriptions differ from it widely.
"""

from typing import Any

import numpy as np

from oldbones.arrays import Array
from oldbones.formats.m2.effect_layouts import RAMP_VALUES
from oldbones.formats.m2.file import M2File
from oldbones.formats.m2.layouts import I16, SEPARATE_FILES, VECTOR
from oldbones.model import COMBINERS, Blend, Emitter, Material, Ramp, Shape, Stage, Style
from oldbones.model.effects import Pair, Triple
from oldbones.notices import Kind

STYLES = {
    0x2: Style.SORTED,
    0x4: Style.ALONG_VELOCITY,
    0x10: Style.ATTACHED,
    0x20: Style.SIZED_BY_BONE,
    0x80: Style.DIES_AT_CENTER,
    0x100: Style.RISES,
    0x200: Style.SPINS_EITHER_WAY,
    0x400: Style.TAIL_GROWS,
    0x1000: Style.FLAT,
    0x2000: Style.GROUNDED,
    0x8000: Style.BURST,
    0x10000: Style.RANDOM_CELL,
    0x20000: Style.HEAD,
    0x40000: Style.TAIL,
    0x80000: Style.UNEVEN_SIZES,
}
_UNLIT, _UNFOGGED, _INHERITS_VELOCITY, _FOLLOWS = 0x1, 0x8, 0x40, 0x4000
_REFRACTS, _LAYERED = 0x100000, 0x10000000  # only in the longer record
_EARLY_FLAGS = 0xFFFF
_EARLY_PARTS = {1: Style.TAIL, 2: Style.HEAD | Style.TAIL}
_INHERITED_SECONDS = 1 / 30  # the client adds the emitter's motion in one frame to a particle's speed in a second
_RAMP_DEFAULTS = {
    "colors": (255, 255, 255),
    "alphas": (32767,),
    "sizes": (1, 1),
    "head_cells": (0,),
    "tail_cells": (0,),
}
_RAMP_UNITS = {"colors": 255, "alphas": 32767}
_MOST_RAMP_KEYS = 1024
_MOST_REPEATS = 64
_ALMOST_ONE = 0.999


def read_emitter(m2: M2File, record: Any, **fixture: Any) -> Emitter:
    """`fixture` holds the fields that ribbons have too."""
    flags, is_early = int(record["flags"]), m2.version < SEPARATE_FILES
    flags &= _EARLY_FLAGS if is_early else -1
    style = Style(sum(style.value for flag, style in STYLES.items() if flags & flag))
    shape = _shape(m2, record)
    if shape is not Shape.SPHERE:
        style &= ~(Style.DIES_AT_CENTER | Style.RISES)
    if is_early:
        style |= _EARLY_PARTS.get(int(record["parts"]), Style.HEAD)
        style |= Style.SPINS_EITHER_WAY if record["spin"] < 0 else style
    elif record["head_cells"]["times"]["count"]:
        style &= ~Style.RANDOM_CELL
    x, y, z = record["wind"].tolist()
    return Emitter(
        **fixture,
        **(_three_stages(record) if is_early else _ramps_and_variations(m2, record)),
        materials=_materials(m2, record, flags),
        shape=shape,
        style=style,
        color_slot=int(record["color_slot"]) if record["shape"] else 0,
        tail_length=float(record["tail_length"]),
        twinkle_rate=float(record["twinkle_rate"]),
        twinkle_share=float(record["twinkle_share"]),
        twinkle_scale=tuple(record["twinkle_scale"].tolist()),
        spin=float(record["spin"]),
        drag=float(record["drag"]),
        wind=_from_emitter_axes(x, y, z) if Style.ATTACHED in style else (y, z, x),
        wind_time=float(record["wind_time"]),
        inherited_velocity=float(record["inherited_speed"]) * _INHERITED_SECONDS if flags & _INHERITS_VELOCITY else 0.0,
        follow=_follow(*record["follow"].ravel().tolist()) if flags & _FOLLOWS else (0.0, 0.0),
        spline=_spline(m2, record) if shape is Shape.SPLINE else (),
    )


def _from_emitter_axes(x: float, y: float, z: float) -> Triple:
    """An emitter's axes are a quarter turn about M2's Z from its bone's."""
    return x, z, -y


def _shape(m2: M2File, record: Any) -> Shape:
    number = int(record["shape"] or record["color_slot"])
    if number in Shape:
        return Shape(number)
    m2.warn(Kind.APPROXIMATED, "particles", f"emitters of shape {number} are drawn as planes")
    return Shape.PLANE


def _materials(m2: M2File, record: Any, flags: int) -> tuple[Material, ...]:
    texture, is_later = int(record["texture"]), "layer_scrolls" in record.dtype.names
    if record["particle_model"]["count"] > 1:
        m2.warn(Kind.SKIPPED, "particles", "emitters whose particles are models are not drawn")
        return ()
    if record["child_model"]["count"] > 1:
        m2.warn(Kind.SKIPPED, "particles", "particles that emit others are drawn without those")
    if is_later and flags & _LAYERED:
        m2.warn(Kind.APPROXIMATED, "particles", "those with three textures are drawn with the first")
        texture &= 0x1F
    elif is_later and flags & _REFRACTS:
        m2.warn(Kind.SKIPPED, "particles", "those that bend the light behind them are not drawn")
        return ()
    blend = Blend(int(record["blend"])) if record["blend"] < len(Blend) else Blend.ALPHA
    material = Material(
        COMBINERS["Mod"],
        (texture_stage(m2, "particles", texture),),
        blend,
        lit=not flags & _UNLIT and blend not in (Blend.MOD, Blend.MOD2X),
        fogged=not flags & _UNFOGGED,
        two_sided=True,
        depth_write=blend <= Blend.ALPHA_KEY,
    )
    return (material,)


def texture_stage(m2: M2File, field: str, texture: int) -> Stage:
    if texture < m2.body.count("textures"):
        return Stage(texture)
    m2.warn(Kind.REPAIRED, field, "a texture is past the table's end, so a soft dot is drawn")
    return Stage(None)


def _follow(slow: float, slow_share: float, fast: float, fast_share: float) -> Pair:
    if abs(fast - slow) < 1e-6:
        return 0.0, 0.0
    slope = (fast_share - slow_share) / (fast - slow)
    return slow_share - slow * slope, slope


def _spline(m2: M2File, record: Any) -> tuple[Triple, ...]:
    points = _numbers(m2, "spline", record["spline"], VECTOR)
    return tuple(_from_emitter_axes(*point) for point in points.tolist())


def _numbers(m2: M2File, field: str, pair: Any, layout: Any) -> Array:
    count, offset = pair.item()
    if count > _MOST_RAMP_KEYS:
        raise m2.body.binary.error(f"particle {field}", f"has {count:,} keys, past the limit of {_MOST_RAMP_KEYS:,}")
    numbers = m2.body.binary.array(f"particle {field}", layout, offset, count)
    return numbers if np.isfinite(numbers).all() else np.nan_to_num(numbers, posinf=0, neginf=0)


def _ramps_and_variations(m2: M2File, record: Any) -> dict[str, Any]:
    fields: dict[str, Any] = {name: _ramp(m2, name, record[name]) for name in RAMP_VALUES}
    # The client ignores the first angle of a particle that cannot spin.
    angles = ("angle", "angle_variation", "spin_variation") if record["spin"] or record["spin_variation"] else ()
    fields |= {name: float(record[name]) for name in (*angles, "lifespan_variation")}
    return fields | {"size_variation": tuple(record["size_variation"].tolist())}


def _ramp(m2: M2File, name: str, block: Any) -> Ramp:
    times, values = _numbers(m2, name, block["times"], I16), _numbers(m2, name, block["values"], RAMP_VALUES[name])
    count = min(len(times), len(values))
    unit = _RAMP_UNITS.get(name, 1)
    if not count:
        return Ramp.constant(*(value / unit for value in _RAMP_DEFAULTS[name]))
    shares = times[:count].clip(0) / 32767
    if count in (2, 3):  # the client takes these to span the whole life
        shares[[0, -1]] = 0, 1
    return Ramp(np.maximum.accumulate(shares), (values[:count] / unit).astype(np.float32))


def _three_stages(record: Any) -> dict[str, Any]:
    """Before version 264, a particle has values for its birth, one moment in its life, and its death."""
    middle = float(record["middle"].clip(0, 1))
    times, colors = np.array([0, middle, 1], np.float32), record["colors"] / 255
    return {
        "colors": Ramp(times, colors[:, 2::-1]),
        "alphas": Ramp(times, colors[:, 3:]),
        "sizes": Ramp(times, record["sizes"][:, None].repeat(2, axis=1)),
        "head_cells": _cell_runs(middle, record["head_cells"].tolist()),
        "tail_cells": _cell_runs(middle, [(*run, 1) for run in record["tail_cells"].tolist()]),
    }


def _cell_runs(middle: float, runs: list[Any]) -> Ramp:
    """Each half of a life goes from its first cell to its last, so many times, giving each cell an equal share."""
    times, cells = [], []
    for start, end, (first, last, repeats) in zip((0, middle), (middle, 1), runs, strict=True):
        bounds = np.linspace(start, end, min(max(repeats, 1), _MOST_REPEATS) + 1)
        times += bounds.repeat(2)[1:-1].tolist()
        cells += [[first + _ALMOST_ONE * (first > last)], [last + _ALMOST_ONE * (first <= last)]] * (len(bounds) - 1)
    return Ramp(np.array(times, np.float32), np.array(cells, np.float32))
