"""The toolbar above the picture, and the timeline below it."""

from collections.abc import Callable

from imgui_bundle import imgui

from oldbones.rendering.staging import ORBIT
from oldbones.viewer.keys import Action, Shortcut
from oldbones.viewer.playback import Playback
from oldbones.viewer.session import Session
from oldbones.viewer.viewport import Viewport
from oldbones.viewer.widgets import DIM, aside, hint, text

_PLAY_WIDTH, _SPEED_WIDTH, _KEYS_WIDTH = 64, 130, 150
_SPEEDS = 0.05, 4.0


def show_toolbar(
    session: Session, viewport: Viewport, shortcuts: list[Shortcut], screenshot: Callable[[bool], None]
) -> None:
    for name in ("bones", "wireframe", "weights"):
        if imgui.checkbox(name.title(), getattr(session.overlays, name))[0]:
            session.toggle_overlay(name)
        imgui.same_line()
    imgui.push_style_var(imgui.StyleVar_.frame_border_size, 1.0)  # or the grey swatch would pass for a checkbox
    changed, (red, green, blue) = imgui.color_edit3(
        "Background", list(viewport.background[:3]), imgui.ColorEditFlags_.no_inputs
    )
    imgui.pop_style_var()
    if changed:
        viewport.background = red, green, blue, 1.0
    buttons: dict[str, Action] = {"Frame": session.reframe, "Screenshot": lambda: screenshot(False)}
    for label, action in buttons.items():
        imgui.same_line()
        if imgui.button(label):
            action()
    imgui.same_line()
    _show_keys(shortcuts)
    if session.shown and (cameras := session.shown.exhibit.model.effects.cameras):
        imgui.same_line()
        if imgui.button(f"Camera: {ORBIT if session.camera is None else cameras[session.camera].name}###camera"):
            session.step_camera()
    aside(viewport.renderer_name)
    hint(f"The {viewport.renderer_name} draws the model. The window is on {viewport.adapter_name}.")


def show_timeline(playback: Playback) -> None:
    if imgui.button("Pause###play" if playback.playing else "Play###play", imgui.ImVec2(_PLAY_WIDTH, 0)):
        playback.toggle()
    imgui.same_line()
    imgui.set_next_item_width(-_SPEED_WIDTH - imgui.get_style().item_spacing.x)
    duration = playback.clip.duration
    moved, position = imgui.slider_float("##time", playback.position, 0.0, duration, f"%.3f of {duration:.3f} s")
    if moved:
        playback.scrub(position)
    imgui.same_line()
    imgui.set_next_item_width(_SPEED_WIDTH)
    flags = imgui.SliderFlags_.logarithmic | imgui.SliderFlags_.always_clamp
    _, playback.speed = imgui.slider_float("##speed", playback.speed, *_SPEEDS, "Speed %.2f", flags)
    if imgui.is_item_clicked(imgui.MouseButton_.right):
        playback.speed = 1.0
    hint("Right-click for normal speed")


def _show_keys(shortcuts: list[Shortcut]) -> None:
    if imgui.button("Keys"):
        imgui.open_popup("keys")
    if imgui.begin_popup("keys"):
        for keys, meaning, _ in shortcuts:
            text(keys, DIM)
            imgui.same_line(_KEYS_WIDTH)
            text(meaning)
        imgui.end_popup()
