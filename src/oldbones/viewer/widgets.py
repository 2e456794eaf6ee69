"""The look of the window, and widgets that show text from a file as it is."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib.resources import files

from imgui_bundle import imgui

from oldbones.rendering.draw_list import Rgba

TEXT: Rgba = (0.9, 0.9, 0.92, 1.0)
DIM: Rgba = (0.66, 0.68, 0.72, 1.0)
WARNING: Rgba = (1.0, 0.78, 0.35, 1.0)
ERROR: Rgba = (1.0, 0.5, 0.45, 1.0)

_ACCENT: Rgba = (0.2, 0.42, 0.68, 1.0)
_CONTROL: Rgba = (0.21, 0.22, 0.26, 1.0)
_THEME = {
    imgui.Col_.window_bg: (0.11, 0.115, 0.13, 1.0),
    imgui.Col_.text: TEXT,
    imgui.Col_.border: DIM,
    imgui.Col_.frame_bg: _CONTROL,
    imgui.Col_.button: _CONTROL,
    imgui.Col_.button_hovered: (0.28, 0.34, 0.44, 1.0),
    imgui.Col_.button_active: _ACCENT,
    imgui.Col_.header: (0.15, 0.27, 0.44, 1.0),
    imgui.Col_.header_hovered: (0.2, 0.26, 0.36, 1.0),
    imgui.Col_.slider_grab: _ACCENT,
}
_FONT_SIZE = 16.0
_FIXED = imgui.WindowFlags_.no_decoration | imgui.WindowFlags_.no_move | imgui.WindowFlags_.no_scroll_with_mouse


def set_style() -> None:
    font = files("imgui_bundle") / "assets/fonts/Roboto/Roboto-Regular.ttf"
    imgui.get_io().fonts.add_font_from_file_ttf(str(font), _FONT_SIZE)
    style = imgui.get_style()
    style.window_border_size, style.frame_rounding, style.grab_rounding = 0, 3, 3
    style.frame_padding, style.item_spacing = imgui.ImVec2(6, 4), imgui.ImVec2(8, 6)
    for element, color in _THEME.items():
        style.set_color_(element, imgui.ImVec4(*color))


@contextmanager
def pane(name: str, left: float, top: float, width: float, height: float) -> Iterator[None]:
    imgui.set_next_window_pos(imgui.ImVec2(left, top))
    imgui.set_next_window_size(imgui.ImVec2(width, height))
    imgui.begin(name, flags=_FIXED)
    try:
        yield
    finally:
        imgui.end()


def encodable(words: str) -> str:
    """A path may hold bytes that are not UTF-8, and a name may hold control characters."""
    return "".join(letter if letter.isprintable() else "?" for letter in words)


def text(words: str, color: Rgba = TEXT, wrap: bool = False) -> None:
    imgui.push_style_color(imgui.Col_.text, imgui.ImVec4(*color))
    imgui.push_text_wrap_pos(0.0 if wrap else -1.0)
    imgui.text_unformatted(encodable(words))
    imgui.pop_text_wrap_pos()
    imgui.pop_style_color()


def hint(words: str) -> None:
    """A tooltip for the widget before."""
    if imgui.begin_item_tooltip():
        text(words)
        imgui.end_tooltip()


def aside(words: str) -> None:
    """At the right end of the line before."""
    imgui.same_line()
    spare = imgui.get_content_region_avail().x - imgui.calc_text_size(words).x
    imgui.set_cursor_pos_x(imgui.get_cursor_pos_x() + max(spare, 0))
    text(words, DIM)


def choice(words: str, chosen: bool, color: Rgba = TEXT) -> bool:
    """A row of a list; true when clicked. The words are not its label, in which ImGui gives "##" a meaning."""
    left = imgui.get_cursor_pos_x()
    clicked, _ = imgui.selectable("##row", chosen)
    if imgui.calc_text_size(encodable(words)).x > imgui.get_item_rect_size().x:
        hint(words)
    imgui.same_line()
    imgui.set_cursor_pos_x(left)
    text(words, color)
    return clicked


def tab_strip(names: Sequence[str], current: str) -> str:
    """Gives the chosen name. ImGui's own tabs miss a click that comes in the frame when the pointer arrives."""
    width = (imgui.get_content_region_avail().x - (len(names) - 1)) / len(names)
    chosen = current
    imgui.push_style_var_x(imgui.StyleVar_.frame_padding, 0)
    for name in names:
        imgui.push_style_color(imgui.Col_.button, imgui.ImVec4(*(_ACCENT if name == current else _CONTROL)))
        if imgui.button(name, imgui.ImVec2(width, 0)):
            chosen = name
        imgui.pop_style_color()
        imgui.same_line(spacing=1)
    imgui.pop_style_var()
    imgui.new_line()
    return chosen


class SearchList:
    """A box to filter by, over a scrolling list. Only the rows in view are made, so any length is quick."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._filter = ""
        self._followed: int | None = None

    def show(self, labels: Sequence[str], row: Callable[[int], None], current: int | None = None) -> None:
        imgui.set_next_item_width(-1)
        _, self._filter = imgui.input_text_with_hint(
            f"##{self._name} filter", f"Find among {len(labels)}", self._filter
        )
        wanted = self._filter.casefold()
        found = [at for at, label in enumerate(labels) if wanted in label.casefold()] if wanted else range(len(labels))
        imgui.begin_child(self._name)
        if current != self._followed and current is not None and current in found:
            _scroll_to_row(found.index(current))
        self._followed = current
        clipper = imgui.ListClipper()
        clipper.begin(len(found))
        while clipper.step():
            for index in found[clipper.display_start : clipper.display_end]:
                imgui.push_id(index)
                row(index)
                imgui.pop_id()
        imgui.end_child()


def _scroll_to_row(row: int) -> None:
    line, height = imgui.get_text_line_height_with_spacing(), imgui.get_window_height()
    if not 0 <= row * line - imgui.get_scroll_y() <= height - line:
        imgui.set_scroll_y(row * line - height / 2)
