"""The middle of the window: the picture, the pointer on it, and messages over it."""

from imgui_bundle import imgui

from oldbones.viewer.session import Session
from oldbones.viewer.viewport import Viewport
from oldbones.viewer.widgets import DIM, ERROR, text

_DEGREES_A_PIXEL = 0.4
_ZOOM_A_NOTCH = 1.15
_LEFT = imgui.MouseButton_.left
_BUTTONS = imgui.ButtonFlags_
_ANY_BUTTON = _BUTTONS.mouse_button_left | _BUTTONS.mouse_button_right | _BUTTONS.mouse_button_middle


def show_stage(session: Session, viewport: Viewport, waiting_for: str) -> None:
    corner, size, start = imgui.get_window_pos(), imgui.get_window_size(), imgui.get_cursor_pos()
    imgui.set_cursor_screen_pos(corner)
    imgui.invisible_button("picture", size, _ANY_BUTTON)
    _follow_pointer(session, min(size.x, size.y))
    with session.showing_errors():
        if session.shown:
            canvas = imgui.get_window_draw_list()
            texture = viewport.texture(session, session.shown)
            canvas.add_image(texture, corner, corner + size)
    imgui.set_cursor_pos(start)
    _show_messages(session, waiting_for)


def _follow_pointer(session: Session, shorter_side: float) -> None:
    io = imgui.get_io()
    right, down = io.mouse_delta.x, io.mouse_delta.y
    # A drag's last move may come in the same frame as its release.
    if (imgui.is_item_active() or imgui.is_item_deactivated()) and not imgui.is_item_activated() and (right or down):
        if (imgui.is_mouse_down(_LEFT) or imgui.is_mouse_released(_LEFT)) and not io.key_shift:
            session.steer(lambda orbit: orbit.turned(-right * _DEGREES_A_PIXEL, down * _DEGREES_A_PIXEL))
        else:
            session.steer(lambda orbit: orbit.panned(2 * right / shorter_side, -2 * down / shorter_side))
    if imgui.is_item_hovered() and io.mouse_wheel:
        session.steer(lambda orbit: orbit.zoomed(_ZOOM_A_NOTCH**io.mouse_wheel))


def _show_messages(session: Session, waiting_for: str) -> None:
    if session.error:
        text(session.error, ERROR, wrap=True)
    if session.is_loading:
        text(f"Loading... {waiting_for}", wrap=True)
    text(session.news, DIM, wrap=True)
