"""The tabs at the side of the window."""

from dataclasses import replace
from os.path import commonpath

from imgui_bundle import imgui

from oldbones.model import Batch, Model
from oldbones.notices import Kind
from oldbones.viewer.preparing import Shown
from oldbones.viewer.session import Session
from oldbones.viewer.widgets import DIM, TEXT, WARNING, SearchList, aside, choice, tab_strip, text


class Sidebar:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._tab = "Clips"
        self._lists = {name: SearchList(name) for name in ("clips", "parts", "skins", "bones", "files")}
        paths = [path.absolute() for path in session.files if path]
        root = commonpath([path.parent for path in paths]) if paths else ""
        self._file_names = [str(path.relative_to(root)) for path in paths]

    def show(self) -> None:
        shown = self._session.shown
        self._heading()
        tabs = {"Clips": self._clips, "Parts": self._parts, "Skins": self._skins, "Bones": self._bones}
        tabs |= {"Shaders": self._shaders, "Notes": self._notes}
        self._tab = tab_strip([*tabs, "Files"], self._tab)
        if self._tab == "Files":
            self._files()
        elif shown:
            tabs[self._tab](shown)

    def _heading(self) -> None:
        session = self._session
        text(model_name(session))
        aside(f"{session.index + 1} of {len(session.files)}")
        counts = ""
        if session.shown:
            model = session.shown.exhibit.model
            counts = f"{len(model.mesh.triangles):,} triangles, {len(model.skeleton):,} bones"
        text(counts, DIM)
        if session.shown and (notes := len(session.shown.exhibit.model.warnings)):
            aside(f"{notes} note{'s' * (notes > 1)}")

    def _clips(self, shown: Shown) -> None:
        clips = [*shown.exhibit.model.animations, shown.exhibit.model.rest]

        def row(index: int) -> None:
            clip = clips[index]
            if choice(clip.name, clip is shown.playback.clip, DIM if clip.missing_file else TEXT):
                self._session.play(clip)
            aside("its file is missing" if clip.missing_file else f"{clip.duration:.2f} s")

        self._lists["clips"].show([clip.name for clip in clips], row, clips.index(shown.playback.clip))

    def _parts(self, shown: Shown) -> None:
        parts, defaults = shown.exhibit.model.parts, [part.visible for part in shown.exhibit.loaded.parts]
        for label, visible in {"Default": defaults, "All": [True] * len(parts), "None": [False] * len(parts)}.items():
            if imgui.button(label):
                self._session.show_parts(visible)
            imgui.same_line()
        if not shown.exhibit.model.effects.sources:
            imgui.new_line()
        elif imgui.checkbox("Particles and ribbons", shown.exhibit.effects)[0]:
            self._session.toggle_effects()

        def row(index: int) -> None:
            if imgui.checkbox("##shown", parts[index].visible)[0]:
                self._session.show_parts([part.visible != (at == index) for at, part in enumerate(parts)])
            imgui.same_line()
            text(parts[index].name)
            aside(f"{parts[index].triangle_count:,}")

        self._lists["parts"].show([part.name for part in parts], row)

    def _skins(self, shown: Shown) -> None:
        skins, worn = shown.exhibit.skins, shown.exhibit.skin
        if not skins:
            text("No other skin was found beside this model.", DIM, wrap=True)
            return

        def row(index: int) -> None:
            if choice(skins[index].name, skins[index] is worn):
                self._session.wear(skins[index])

        self._lists["skins"].show([skin.name for skin in skins], row, skins.index(worn) if worn else None)

    def _bones(self, shown: Shown) -> None:
        session, skeleton = self._session, shown.exhibit.model.skeleton
        labels = [f"{index}  {name}" for index, name in enumerate(skeleton.names)]

        def row(index: int) -> None:
            is_chosen = session.overlays.bone == index
            if choice(labels[index], is_chosen):
                session.overlays = replace(session.overlays, bone=None if is_chosen else index, weights=not is_chosen)
            aside("root" if skeleton.parents[index] < 0 else f"under {skeleton.parents[index]}")

        text("Choose a bone to see its weights.", DIM)
        self._lists["bones"].show(labels, row)

    def _shaders(self, shown: Shown) -> None:
        session, model = self._session, shown.exhibit.model
        text("Choose a batch to see it alone.", DIM)
        imgui.begin_child("batches")
        for index, batch in enumerate(model.batches):
            if not (part := model.parts[batch.part]).visible:
                continue
            imgui.push_id(index)
            if choice(f"{index}  {part.name}", session.isolated == index):
                session.isolated = None if session.isolated == index else index
            if isinstance(shader := batch.details.get("shader"), int):
                aside(f"0x{shader:04X}")
            imgui.indent()
            for line in batch_lines(model, batch):
                text(line, DIM, wrap=True)
            imgui.unindent()
            imgui.pop_id()
        imgui.end_child()

    def _notes(self, shown: Shown) -> None:
        imgui.begin_child("notes")
        for kind, message in shown.exhibit.model.warnings:
            text(message, TEXT if kind is Kind.GUESSED else WARNING, wrap=True)
            imgui.separator()
        if not shown.exhibit.model.warnings:
            text("Nothing was missing, repaired or guessed.", DIM)
        imgui.end_child()

    def _files(self) -> None:
        def row(index: int) -> None:
            if choice(self._file_names[index], index == self._session.index):
                self._session.open(index)

        self._lists["files"].show(self._file_names, row, self._session.index)


def model_name(session: Session) -> str:
    if session.path:
        return session.path.name
    return session.shown.exhibit.model.name if session.shown else "Model"


def batch_lines(model: Model, batch: Batch) -> list[str]:
    """Its shaders, its state, and each stage's texture."""
    if not (material := batch.material):
        return ["Not drawn by itself"]
    shaders = [batch.details.get("vertex_shader"), batch.details.get("pixel_shader") or material.combiner.name]
    flags = {
        "unlit": not material.lit,
        "two-sided": material.two_sided,
        "no depth test": not material.depth_test,
        "no depth write": not material.depth_write,
    }
    state = [f"Blend: {material.blend.name.lower().replace('_', ' ')}", *(flag for flag, on in flags.items() if on)]
    stages = [f"{stage.coordinates.name}: {_texture_name(model, stage.texture)}" for stage in material.stages]
    return [", ".join(map(str, filter(None, shaders))), ", ".join(state), *stages]


def _texture_name(model: Model, index: int | None) -> str:
    if index is None:
        return "white"
    texture = model.textures[index]
    name = texture.source.path.name if texture.source.path else texture.name or f"slot {texture.slot}"
    return name if texture.image else f"{name} (missing)"
