"""The window: its layout, its pointer and keys, and when it is drawn."""

import os
import warnings
from pathlib import Path
from time import monotonic

from imgui_bundle import imgui  # first, so that glfw shares its library

# isort: split
import glfw
from rendercanvas.glfw import RenderCanvas, loop
from wgpu.utils.imgui import ImguiRenderer

from oldbones import notices
from oldbones.errors import OldbonesError
from oldbones.rendering.draw_list import TRANSPARENT
from oldbones.rendering.gpu.device import open_device
from oldbones.viewer.bars import show_timeline, show_toolbar
from oldbones.viewer.keys import follow_keys, shortcuts
from oldbones.viewer.session import Session
from oldbones.viewer.sidebar import Sidebar, model_name
from oldbones.viewer.stage import show_stage
from oldbones.viewer.viewport import Device, Viewport
from oldbones.viewer.widgets import encodable, pane, set_style

_SIZE = 1280, 800
_SIDEBAR_WIDTH = 420
_BAR_HEIGHT = 40
_POLL_SECONDS = 0.1
_LINGER_SECONDS = 0.6  # of drawing after an event, for tooltips to appear
_SETTLING_FRAMES = 3  # ImGui lays some things out a frame or two late
_LONGEST_STEP = 0.25  # seconds: after a stall, a clip goes on from where it was
_EVENTS = "pointer_down", "pointer_up", "pointer_move", "wheel", "key_down", "key_up", "char", "resize"


class Window:
    """It draws only while something moves or is being done."""

    def __init__(self, session: Session, device: Device, screenshots: Path) -> None:
        self._session, self._screenshots = session, screenshots
        gpu = open_device()
        self._canvas = _open_canvas()
        context = self._canvas.get_wgpu_context()
        # The renderers' bytes are what the screen should get, so the surface must not encode them again.
        plain_format = context.get_preferred_format(gpu.adapter).removesuffix("-srgb")
        self._imgui = ImguiRenderer(gpu, self._canvas, plain_format)
        self._imgui.set_gui(self._lay_out)
        set_style()
        self._viewport = Viewport(gpu, self._imgui.backend, device)
        self._sidebar = Sidebar(session)
        self._shortcuts = shortcuts(session, self._save_screenshot, lambda: loop.call_soon(self._canvas.close))
        self._title, self._waiting_for = "", ""
        self._last_frame = self._last_event = monotonic()
        self._frames_owed = _SETTLING_FRAMES

    def run(self) -> None:
        self._canvas.add_event_handler(self._wake, *_EVENTS, order=-100)  # before ImGui, which may keep an event
        self._canvas.request_draw(self._draw)
        loop.call_soon(self._poll)
        notices.listeners.add(self._on_wait)
        try:
            loop.run()
        finally:
            notices.listeners.discard(self._on_wait)

    def _wake(self, event: object = None) -> None:
        self._last_event, self._frames_owed = monotonic(), _SETTLING_FRAMES
        self._canvas.request_draw()

    def _on_wait(self, message: str) -> None:
        self._waiting_for = message

    def _poll(self) -> None:
        loop.call_later(_POLL_SECONDS, self._poll)
        if self._session.poll():
            self._waiting_for = ""
            self._wake()
        elif self._session.is_loading:
            self._canvas.request_draw()

    def _draw(self) -> None:
        now, shown = monotonic(), self._session.shown
        elapsed, self._last_frame = min(now - self._last_frame, _LONGEST_STEP), now
        if shown:
            shown.playback.advance(elapsed)
        imgui.get_io().delta_time = max(elapsed, 1e-4)
        self._imgui.render()
        if (title := _title(self._session)) != self._title:
            self._canvas.set_title(encodable(title).replace("$", "\N{FULLWIDTH DOLLAR SIGN}"))  # `$fps` is a template
            self._title = title

        is_playing = self._session.shown and self._session.shown.playback.playing
        self._frames_owed = _SETTLING_FRAMES if self._has_input() else self._frames_owed - 1
        if is_playing or self._frames_owed > 0 or now < self._last_event + _LINGER_SECONDS:
            self._canvas.request_draw()

    def _has_input(self) -> bool:
        """ImGui takes one press or release a frame, and keeps the rest waiting."""
        return bool(self._imgui.imgui_context.input_events_queue.size())

    def _lay_out(self) -> None:
        session, viewport = self._session, self._viewport
        width, height = self._canvas.get_logical_size()
        side = min(_SIDEBAR_WIDTH, width // 2)
        with pane("sidebar", 0, 0, side, height):
            self._sidebar.show()
        with pane("toolbar", side, 0, width - side, _BAR_HEIGHT):
            show_toolbar(session, viewport, self._shortcuts, self._save_screenshot)
        with pane("timeline", side, height - _BAR_HEIGHT, width - side, _BAR_HEIGHT):
            if session.shown:
                show_timeline(session.shown.playback)
        size = width - side, max(height - 2 * _BAR_HEIGHT, 1)
        session.aspect = size[0] / size[1]
        viewport.resize(*size, self._canvas.get_pixel_ratio())
        viewport.is_hurried = self._has_input()
        with pane("stage", side, _BAR_HEIGHT, *size):
            show_stage(session, viewport, self._waiting_for)
        follow_keys(self._shortcuts)

    def _save_screenshot(self, transparent: bool) -> None:
        session, viewport = self._session, self._viewport
        with session.showing_errors():
            if session.shown:
                pixels = viewport.pixels(session, session.shown, TRANSPARENT if transparent else viewport.background)
                session.save_screenshot(pixels, self._screenshots)


def _open_canvas() -> RenderCanvas:
    with warnings.catch_warnings(action="ignore"):
        if not glfw.init():
            cause = os.fsdecode(glfw.get_error()[1] or "GLFW did not start")
            raise OldbonesError(f"no window can be opened; is there a display (DISPLAY or WAYLAND_DISPLAY)? {cause}")
    return RenderCanvas(size=_SIZE, title="oldbones", update_mode="ondemand", max_fps=60)


def _title(session: Session) -> str:
    state = "loading" if session.is_loading else "error" if session.error else ""
    if session.shown and not state:
        state = session.shown.playback.clip.name + ("" if session.shown.playback.playing else " (paused)")
    return f"{model_name(session)} - {state} - oldbones"
