"""The byte layouts of particle emitters, ribbons, lights and cameras, by version."""

from functools import cache

import numpy as np

from oldbones.formats.m2.layouts import (
    ARRAY,
    F32,
    FINAL_SHADERS,
    I8,
    I16,
    I32,
    SEPARATE_FILES,
    U8,
    U16,
    U32,
    VECTOR,
    Layout,
    layouts_for,
    record,
)

_LAYERED_PARTICLES = 272
_LAYERED_FLAG = 0x200  # in the header of an earlier file that has the longer particle record
_RAMP = record(times=ARRAY, values=ARRAY)
_PAIR = np.dtype((F32, 2))
RAMP_VALUES: dict[str, Layout] = {
    "colors": VECTOR,  # 0 to 255
    "alphas": np.dtype((I16, (1,))),
    "sizes": _PAIR,
    "head_cells": np.dtype((U16, (1,))),
    "tail_cells": np.dtype((U16, (1,))),
}

# Later clients have one more record for each emitter: these fill the chunk EXPT, and EXP2 starts with an array.
EXTRAS = record(source_height=F32, color_gain=F32, alpha_gain=F32)
LATER_EXTRAS = record(source_height=F32, color_gain=F32, alpha_gain=F32, alpha_cutoffs=_RAMP)


@cache
def effect_layouts(version: int, header_flags: int) -> dict[str, Layout]:
    """The record of each of the four arrays, by its name in the header."""
    track = layouts_for(version).track
    layered = version >= _LAYERED_PARTICLES or (version >= SEPARATE_FILES and bool(header_flags & _LAYERED_FLAG))
    return {
        "particles": _particle(version, track, layered),
        "ribbons": _ribbon(version, track),
        "lights": _light(track),
        "cameras": _camera(version, track),
    }


def _particle(version: int, track: Layout, layered: bool) -> Layout:
    has_ramps = version >= SEPARATE_FILES
    ramps = {
        "colors": _RAMP,
        "alphas": _RAMP,
        "sizes": _RAMP,
        "size_variation": _PAIR,
        "head_cells": _RAMP,
        "tail_cells": _RAMP,
    }
    three_stages = {
        "middle": F32,
        "colors": (U8, (3, 4)),  # BGRA at birth, the middle and death
        "sizes": (F32, 3),
        "head_cells": (U16, (2, 3)),  # first, last and repeats, before the middle and after it
        "tail_cells": (U16, (2, 2)),
    }
    spins = {"angle": F32, "angle_variation": F32, "spin": F32, "spin_variation": F32}
    return record(
        id=I32,
        flags=U32,
        position=VECTOR,
        bone=U16,
        texture=U16,
        particle_model=ARRAY,
        child_model=ARRAY,
        blend=U8,
        shape=U8,  # 0 in the earliest files, where the blend mode has two bytes and the shape is in the next field
        color_slot=U16,
        parts=U8,  # before version 264: 0 heads, 1 tails, 2 both
        padding=U8,
        priority=I16,
        rows=U16,
        columns=U16,
        speed=track,
        speed_variation=track,
        latitude=track,
        longitude=track,
        gravity=track,
        lifespan=track,
        lifespan_variation=F32 if has_ramps else None,
        rate=track,
        rate_variation=F32 if has_ramps else None,
        width=track,
        length=track,
        source_height=track,
        **(ramps if has_ramps else three_stages),
        tail_length=F32,
        twinkle_rate=F32,
        twinkle_share=F32,
        twinkle_scale=_PAIR,
        inherited_speed=F32,
        drag=F32,
        **(spins if has_ramps else {"spin": F32}),
        tumble=(F32, 6),
        wind=VECTOR,
        wind_time=F32,
        follow=(F32, (2, 2)),  # two pairs of (the emitter's speed, the share of its motion that particles follow)
        spline=ARRAY,
        enabled=track,
        layer_scrolls=(U16, (2, 2, 2)) if layered else None,
    )


def _ribbon(version: int, track: Layout) -> Layout:
    return record(
        id=I32,
        bone=U32,
        position=VECTOR,
        textures=ARRAY,
        materials=ARRAY,
        color=track,
        alpha=track,
        above=track,
        below=track,
        rate=F32,
        lifespan=F32,
        gravity=F32,
        rows=U16,
        columns=U16,
        cell=track,
        enabled=track,
        **({"priority": I16, "color_slot": I8, "transform_combo": I8} if version >= SEPARATE_FILES else {}),
    )


def _light(track: Layout) -> Layout:
    return record(
        kind=U16,
        bone=I16,
        position=VECTOR,
        ambient_color=track,
        ambient_level=track,
        diffuse_color=track,
        diffuse_level=track,
        fade_start=track,
        fade_end=track,
        enabled=track,
    )


def _camera(version: int, track: Layout) -> Layout:
    zooms = version >= FINAL_SHADERS
    return record(
        kind=I32,
        field_of_view=None if zooms else F32,
        far=F32,
        near=F32,
        eye=track,
        eye_base=VECTOR,
        target=track,
        target_base=VECTOR,
        roll=track,
        zoom=track if zooms else None,
    )
