"""The keyboard. The window's help is made from the same table."""

from collections.abc import Callable
from typing import NamedTuple

from imgui_bundle import imgui

from oldbones.viewer.playback import Playback
from oldbones.viewer.session import Session

Key = imgui.Key

_FRAME_SECONDS = 1 / 30
_ZOOM_A_PRESS = 1.25

type Action = Callable[[], object]


class Shortcut(NamedTuple):
    keys: str
    meaning: str
    actions: dict[str | Key, Action]  # letters go by what is typed, so that they suit any keyboard layout


def follow_keys(table: list[Shortcut]) -> None:
    """Call this after the widgets: while one is being typed in, the keys are its own."""
    if imgui.is_any_item_active():
        return
    actions = {key: action for shortcut in table for key, action in shortcut.actions.items()}
    pressed: list[str | Key] = [key for key in actions if isinstance(key, Key) and imgui.is_key_pressed(key)]
    for key in pressed + [chr(code) for code in imgui.get_io().input_queue_characters]:
        if key in actions:
            actions[key]()


def shortcuts(session: Session, screenshot: Callable[[bool], None], close: Action) -> list[Shortcut]:
    def either(back: str | Key, on: str | Key, step: Callable[[int], object]) -> dict[str | Key, Action]:
        return {back: lambda: step(-1), on: lambda: step(1)}

    def letter(key: str, meaning: str, action: Action) -> Shortcut:
        return Shortcut(key.upper(), meaning, {key: action, key.upper(): action})

    def with_playback(action: Callable[[Playback], None]) -> None:
        if session.shown:
            action(session.shown.playback)

    def step_frame(steps: int) -> None:
        with_playback(lambda playback: playback.step(steps * _FRAME_SECONDS))

    def step_file(steps: int) -> None:
        session.open(session.index + steps)

    def zoom(steps: int) -> None:
        session.steer(lambda orbit: orbit.zoomed(_ZOOM_A_PRESS**steps))

    return [
        Shortcut("Drag", "Orbit", {}),
        Shortcut("Right or Shift drag", "Pan", {}),
        Shortcut("Wheel, - +", "Zoom", either("-", "+", zoom) | {"=": lambda: zoom(1)}),
        letter("f", "Frame the model", session.reframe),
        letter("u", "Tip a model that lies down a quarter turn", lambda: session.reframe(90.0)),
        letter("c", "The model's own cameras, in turn", session.step_camera),
        Shortcut("Space", "Play or pause", {" ": lambda: with_playback(Playback.toggle)}),
        Shortcut("Up, Down", "Previous or next clip", either(Key.up_arrow, Key.down_arrow, session.step_clip)),
        Shortcut(", .", "A frame back or on", either(",", ".", step_frame)),
        Shortcut("Home", "The clip's start", {Key.home: lambda: with_playback(lambda playback: playback.scrub(0.0))}),
        Shortcut("Left, Right", "Previous or next file", either(Key.left_arrow, Key.right_arrow, step_file)),
        Shortcut("[ ]", "Previous or next skin", either("[", "]", session.step_skin)),
        letter("b", "Bones", lambda: session.toggle_overlay("bones")),
        letter("w", "Wireframe", lambda: session.toggle_overlay("wireframe")),
        letter("e", "Blend weights", lambda: session.toggle_overlay("weights")),
        letter("p", "Particles and ribbons", session.toggle_effects),
        letter("s", "Save a screenshot", lambda: screenshot(False)),
        letter("t", "Save one with a transparent background", lambda: screenshot(True)),
        letter("r", "Reload", session.reload),
        letter("q", "Quit", close),
    ]
