"""Textures on the device. Each is uploaded once, and stays for as long as its `Image` lives."""

from functools import cache
from weakref import WeakKeyDictionary

import numpy as np
import wgpu

from oldbones.arrays import Bytes
from oldbones.model import Image
from oldbones.model.surfaces import Surface
from oldbones.rendering.gpu.device import check_limit
from oldbones.rendering.gpu.pipelines import COLOR_FORMAT, bind_group, textures_layout


class Textures:
    def __init__(self, device: wgpu.GPUDevice) -> None:
        self._device = device
        self._views: WeakKeyDictionary[Image, wgpu.GPUTextureView] = WeakKeyDictionary()
        self._groups: WeakKeyDictionary[Surface, wgpu.GPUBindGroup] = WeakKeyDictionary()

    def __getitem__(self, surface: Surface) -> wgpu.GPUBindGroup:
        """The texture and sampler of each of its stages."""
        return self._groups.get(surface) or self._groups.setdefault(surface, self._bind(surface))

    def _bind(self, surface: Surface) -> wgpu.GPUBindGroup:
        resources = []
        for image, repeat_u, repeat_v, smooth in surface.samplers:
            view = self._views.get(image) or self._views.setdefault(image, self._upload(image))
            resources += [view, trilinear_sampler(self._device, repeat_u, repeat_v, smooth)]
        return bind_group(self._device, textures_layout(self._device, len(surface.samplers)), resources)

    def _upload(self, image: Image) -> wgpu.GPUTextureView:
        height, width, _ = image.pixels.shape
        texture = empty_texture(self._device, width, height, len(image.levels))
        for level, pixels in enumerate(image.levels):
            write_level(self._device, texture, pixels, level)
        return texture.create_view()


def empty_texture(device: wgpu.GPUDevice, width: int, height: int, levels: int = 1) -> wgpu.GPUTexture:
    check_limit(device, "max-texture-dimension-2d", max(width, height), "a texture's side")
    usage = wgpu.TextureUsage.TEXTURE_BINDING | wgpu.TextureUsage.COPY_DST
    return device.create_texture(size=(width, height, 1), mip_level_count=levels, format=COLOR_FORMAT, usage=usage)


def write_level(device: wgpu.GPUDevice, texture: wgpu.GPUTexture, pixels: Bytes, level: int = 0) -> None:
    height, width, _ = pixels.shape
    place = {"texture": texture, "mip_level": level}
    device.queue.write_texture(place, np.ascontiguousarray(pixels), {"bytes_per_row": 4 * width}, (width, height, 1))


@cache
def trilinear_sampler(device: wgpu.GPUDevice, repeat_u: bool, repeat_v: bool, smooth: bool = True) -> wgpu.GPUSampler:
    u, v = ("repeat" if repeats else "clamp-to-edge" for repeats in (repeat_u, repeat_v))
    magnified = "linear" if smooth else "nearest"
    return device.create_sampler(
        address_mode_u=u, address_mode_v=v, mag_filter=magnified, min_filter="linear", mipmap_filter="linear"
    )
