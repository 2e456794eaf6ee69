"""What is sent in each frame: the lens and lights, the palettes, and each draw's constants."""

from itertools import accumulate
from typing import NamedTuple

import numpy as np
import wgpu

from oldbones.arrays import Array
from oldbones.rendering.draw_list import DrawList
from oldbones.rendering.gpu.device import check_limit
from oldbones.rendering.gpu.pipelines import bind_group, frame_layout
from oldbones.rendering.gpu.records import DRAW, FRAME, LIGHT

_FIRST_SIZE = 1 << 14
_USAGE = wgpu.BufferUsage.STORAGE | wgpu.BufferUsage.UNIFORM | wgpu.BufferUsage.COPY_DST


class Region(NamedTuple):
    """A rectangle of a picture's pixels."""

    left: int
    top: int
    width: int
    height: int


class Constants:
    """Three buffers that only grow, and their bind group."""

    def __init__(self, device: wgpu.GPUDevice) -> None:
        self._device = device
        self._allocate([_FIRST_SIZE] * 3)

    def send(self, frame: DrawList, width: int, height: int, region: Region) -> None:
        palettes = np.concatenate([geometry.palette[:, :3] for geometry in frame.geometries], dtype=np.float32)
        records = _frame_record(frame, width, height, region), palettes, _draw_records(frame)
        check_limit(self._device, "max-storage-buffer-binding-size", palettes.nbytes, "the bytes of a frame's palettes")
        pairs = list(zip(records, self._buffers, strict=True))
        if any(array.nbytes > buffer.size for array, buffer in pairs):
            self._allocate([max(1 << (array.nbytes - 1).bit_length(), buffer.size) for array, buffer in pairs])
        for array, buffer in zip(records, self._buffers, strict=True):
            self._device.queue.write_buffer(buffer, 0, array.ravel().view(np.uint8))

    def _allocate(self, sizes: list[int]) -> None:
        self._buffers = [self._device.create_buffer(size=size, usage=_USAGE) for size in sizes]
        frame, palettes, draws = self._buffers
        resources = [{"buffer": frame}, {"buffer": palettes}, {"buffer": draws, "size": DRAW.itemsize}]
        self.group = bind_group(self._device, frame_layout(self._device), resources)


def _frame_record(frame: DrawList, width: int, height: int, region: Region) -> Array:
    camera, lighting = frame.camera, frame.lighting
    # In pixels from the region's centre, with y up; then scaled so that the region spans -1 to 1.
    focal = camera.focal * height / 2
    shift_x = camera.shift[0] * height / 2 + (width - region.width) / 2 - region.left
    shift_y = camera.shift[1] * height / 2 - (height - region.height) / 2 + region.top
    lens = np.array([(focal, focal), (shift_x, shift_y)]) * 2 / (region.width, region.height)
    head = np.array([(lens.ravel(), lighting.ambient, camera.near, len(lighting.lights), 0)], FRAME)
    lights = np.array([((*light.color, 0), light.place, (*light.falloff, 0)) for light in lighting.lights], LIGHT)
    return np.concatenate([head.view(np.uint8), lights.view(np.uint8)])


def _draw_records(frame: DrawList) -> Array:
    first_joints = list(accumulate((len(geometry.palette) for geometry in frame.geometries), initial=0))
    draws, records = frame.draws, np.zeros(len(frame.draws), DRAW)
    records["color"] = [draw.color for draw in draws]
    records["emissive"] = [draw.surface.material.emissive for draw in draws]
    records["alpha_cutoff"] = [draw.alpha_cutoff for draw in draws]
    records["first_joint"] = [first_joints[draw.geometry] for draw in draws]
    for matrices, draw in zip(records["uv_matrices"], draws, strict=True):
        for stage, matrix in enumerate(draw.uv_matrices):
            matrices[stage, :, :3] = matrix
    if fog := frame.lighting.fog:
        records["fog_color"] = [draw.fog_color(fog.color) for draw in draws]
        records["fog_end"], records["fog_rate"] = fog.end, fog.rate
    return records
