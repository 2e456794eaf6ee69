"""The model's picture, as a texture that the widgets can show."""

from typing import Literal

import wgpu
from imgui_bundle import imgui
from wgpu.utils.imgui import ImguiWgpuBackend

from oldbones import limits
from oldbones.arrays import Bytes
from oldbones.rendering.draw_list import DrawList, Rgba
from oldbones.rendering.gpu.device import is_software
from oldbones.rendering.gpu.renderer import GpuRenderer
from oldbones.rendering.gpu.textures import empty_texture, write_level
from oldbones.viewer.preparing import Shown
from oldbones.viewer.session import Session

type Device = Literal["auto", "cpu", "gpu"]


class Viewport:
    """On a software adapter it shows the CPU renderer's frames, which come sooner than the adapter's own."""

    def __init__(self, device: wgpu.GPUDevice, widgets: ImguiWgpuBackend, choice: Device) -> None:
        on_gpu = choice == "gpu" or (choice == "auto" and not is_software(device))
        self.renderer_name = "GPU" if on_gpu else "CPU"
        self.adapter_name: str = device.adapter.summary
        self.background: Rgba = (0.2, 0.21, 0.24, 1.0)
        self.is_hurried = False  # the last picture is shown again, so that slow ones do not hold up waiting input
        self._device, self._widgets = device, widgets
        self._gpu = GpuRenderer() if on_gpu else None
        self._size, self._pixel_ratio = (1, 1), 1.0
        self._view: wgpu.GPUTextureView | None = None
        self._reference = imgui.ImTextureRef()
        self._drawn_from: object = None

    def resize(self, width: float, height: float, pixel_ratio: float) -> None:
        across, down = (min(max(round(side * pixel_ratio), 1), limits.PICTURE_SIDE.most) for side in (width, height))
        self._size, self._pixel_ratio = (across, down), pixel_ratio

    def texture(self, session: Session, shown: Shown) -> imgui.ImTextureRef:
        """It is drawn again only if something that it depends on has changed."""
        playback = shown.playback
        moment = shown.exhibit.scene, playback.timed_clip, playback.time, playback.fading
        view = session.orbit, session.camera, session.overlays, session.isolated
        inputs = *moment, *view, self.background, self._size
        if inputs != self._drawn_from and not (self.is_hurried and self._view):
            self._register(self._draw(self._frame(session, shown), shown))
            self._drawn_from = inputs
        return self._reference

    def pixels(self, session: Session, shown: Shown, background: Rgba) -> Bytes:
        renderer = GpuRenderer() if self._gpu else shown.exhibit.renderer  # ours would draw over what is on show
        return renderer.draw(self._frame(session, shown), *self._size, background)

    def _frame(self, session: Session, shown: Shown) -> DrawList:
        return session.draw_list(shown, self._pixel_ratio / self._size[1])

    def _draw(self, frame: DrawList, shown: Shown) -> wgpu.GPUTextureView:
        if self._gpu:
            return self._gpu.draw_texture(frame, *self._size, self.background)
        view = self._view
        if view is None or view.size[:2] != self._size:
            view = empty_texture(self._device, *self._size).create_view()
        write_level(self._device, view.texture, shown.exhibit.renderer.draw(frame, *self._size, self.background))
        return view

    def _register(self, view: wgpu.GPUTextureView) -> None:
        if view is not self._view:
            if self._view:
                self._widgets.unregister_texture(self._reference)
            self._view, self._reference = view, self._widgets.register_texture(view)
