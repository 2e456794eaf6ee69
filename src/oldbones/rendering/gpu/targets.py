"""The textures that a frame is drawn into, and reading them back."""

from functools import cached_property

import numpy as np
import wgpu

from oldbones.arrays import Bytes
from oldbones.rendering.draw_list import Rgba
from oldbones.rendering.gpu.device import check_limit
from oldbones.rendering.gpu.pipelines import COLOR_FORMAT, DEPTH_FORMAT, bind_group, finishing_pipeline, textures_layout
from oldbones.rendering.gpu.textures import trilinear_sampler

_ROW_ALIGNMENT = 256  # bytes, in a copy from a texture
_READABLE = wgpu.TextureUsage.TEXTURE_BINDING | wgpu.TextureUsage.COPY_SRC


class Targets:
    """For pictures of one size. With one sample to a pixel, they are drawn at twice the size and scaled down."""

    def __init__(self, device: wgpu.GPUDevice, width: int, height: int, samples: int) -> None:
        self.size = width, height
        self._device = device
        self._scale = 2 if samples == 1 else 1
        check_limit(device, "max-texture-dimension-2d", max(self.size) * self._scale, "size")
        self._depth = self._attachment(DEPTH_FORMAT, self._scale, samples)
        self._samples = None if samples == 1 else self._attachment(COLOR_FORMAT, 1, samples)
        self._drawn = self._attachment(COLOR_FORMAT, self._scale, usage=_READABLE)
        self._row_bytes = -(-4 * width // _ROW_ALIGNMENT) * _ROW_ALIGNMENT

    def begin(self, encoder: wgpu.GPUCommandEncoder, background: Rgba) -> wgpu.GPURenderPassEncoder:
        red, green, blue, alpha = background
        color = {"view": self._drawn, "store_op": "store"}
        if self._samples:
            color = {"view": self._samples, "resolve_target": self._drawn, "store_op": "discard"}
        clear = tuple(round(255 * alpha * value) / 255 for value in (red, green, blue, 1))
        depth = {"view": self._depth, "depth_clear_value": 0.0, "depth_load_op": "clear", "depth_store_op": "discard"}
        return encoder.begin_render_pass(
            color_attachments=[color | {"load_op": "clear", "clear_value": clear}], depth_stencil_attachment=depth
        )

    def finish(self, encoder: wgpu.GPUCommandEncoder, background: Rgba) -> wgpu.GPUTextureView:
        """The picture with straight alpha. On an opaque background it has that already."""
        if background[3] == 1 and self._scale == 1:
            return self._drawn
        target = {"view": self._finished, "load_op": "clear", "store_op": "store"}
        finishing = encoder.begin_render_pass(color_attachments=[target])
        finishing.set_pipeline(finishing_pipeline(self._device, self._scale == 2))
        finishing.set_bind_group(0, self._drawn_group)
        finishing.draw(3)
        finishing.end()
        return self._finished

    def read_back(self, encoder: wgpu.GPUCommandEncoder, picture: wgpu.GPUTextureView, out: Bytes) -> None:
        """Submit the commands, and wait for the picture. Its top left corner fills `out`."""
        staging = self._staging
        rows = {"buffer": staging, "bytes_per_row": self._row_bytes}
        encoder.copy_texture_to_buffer({"texture": picture.texture}, rows, (*self.size, 1))
        self._device.queue.submit([encoder.finish()])
        staging.map_sync(wgpu.MapMode.READ)
        try:
            height, width, _ = out.shape
            out[:] = np.asarray(staging.read_mapped(copy=False)).reshape(self.size[1], -1, 4)[:height, :width]
        finally:
            staging.unmap()

    @cached_property
    def _finished(self) -> wgpu.GPUTextureView:
        return self._attachment(COLOR_FORMAT, 1, usage=_READABLE)

    @cached_property
    def _drawn_group(self) -> wgpu.GPUBindGroup:
        resources = [self._drawn, trilinear_sampler(self._device, False, False)]
        return bind_group(self._device, textures_layout(self._device, 1), resources)

    @cached_property
    def _staging(self) -> wgpu.GPUBuffer:
        usage = wgpu.BufferUsage.COPY_DST | wgpu.BufferUsage.MAP_READ
        return self._device.create_buffer(size=self._row_bytes * self.size[1], usage=usage)

    def _attachment(self, format: str, scale: int, samples: int = 1, usage: int = 0) -> wgpu.GPUTextureView:
        size = self.size[0] * scale, self.size[1] * scale, 1
        usage |= wgpu.TextureUsage.RENDER_ATTACHMENT
        return self._device.create_texture(size=size, sample_count=samples, format=format, usage=usage).create_view()
