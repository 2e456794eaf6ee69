"""The GPU renderer for tests, and how far its pictures are from the CPU renderer's."""

import os
from functools import cache

import numpy as np

from oldbones import OldbonesError
from support.corpus import need


def gpu_renderer():
    """One for all the tests, which skip without wgpu or an adapter."""
    renderer = _open()
    need(renderer, "wgpu or a graphics adapter")
    return renderer


@cache
def _open():
    # Mesa's quick texture filter has 8 bits and rounds down, by about 1/255 a layer. This chooses its float filter.
    os.environ.setdefault("GALLIVM_PERF", "no_aos_sampling")
    try:
        from oldbones.rendering.gpu.renderer import GpuRenderer

        return GpuRenderer()
    except OldbonesError:
        return None


def mean_difference(first, second):
    """In 255ths, over the pixels that either picture draws. Colour is weighted by alpha, as it is when shown."""
    drawn = (first[..., 3] > 0) | (second[..., 3] > 0)
    return np.abs(_premultiplied(first) - _premultiplied(second))[drawn].mean(axis=0).max() if drawn.any() else 0.0


def _premultiplied(picture):
    return np.concatenate([picture[..., :3] * (picture[..., 3:] / 255), picture[..., 3:]], axis=-1)
