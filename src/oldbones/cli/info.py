"""`oldbones info`. The tables are plain text: they print at once, and no name can act as markup."""

from collections.abc import Iterable, Iterator
from json import dumps
from pathlib import Path
from typing import TYPE_CHECKING, Any

from oldbones.cli.messages import report
from oldbones.cli.model_options import ModelOptions
from oldbones.errors import printable
from oldbones.notices import Kind, Notice

if TYPE_CHECKING:
    from oldbones.model.effect_facts import Facts

_WIDEST_PADDING = 80


def info(model: Path | None = None, /, *, json: bool = False, options: ModelOptions = ModelOptions()) -> None:
    """Show what a model holds, and the shader of each batch.

    Parameters
    ----------
    model
        An M2 or .x file, or a name in the data.
    json
        Print everything as JSON, warnings included.
    """
    from oldbones.description import describe

    facts = describe(options.load(model))
    if json:
        print(dumps(facts, indent=2))
        return
    print("\n".join(printable(line.rstrip()) for line in _lines(facts)), flush=True)
    report(Notice(Kind(warning["kind"]), warning["message"]) for warning in facts["warnings"])


def _lines(facts: Facts) -> Iterator[str]:
    yield f"{facts['name']}: {'M2' if facts['format'] == 'm2' else 'DirectX .x'}, version {facts['version']}"
    yield from _columns(list(_summary(facts)))
    yield from _table("Animations", map(_animation, facts["animations"]))
    yield from _table("Textures", map(_texture, facts["textures"]))
    yield from _table("Parts", map(_part, facts["parts"]))
    yield from _table("Batches", map(_batch, facts["batches"]))
    yield from _table("Shaders, by batch", map(_shader, facts["batches"]))
    yield from _table("Attachments", map(_attachment, facts["attachments"]))
    yield from _table("Particle emitters", map(_emitter, facts["emitters"]))
    yield from _table("Ribbons", map(_ribbon, facts["ribbons"]))
    yield from _table("Lights", map(_light, facts["lights"]))
    yield from _table("Cameras", map(_camera, facts["cameras"]))


def _summary(facts: Facts) -> Iterator[list[str]]:
    yield from ([name, f"{facts[name]:,}"] for name in ("vertices", "triangles", "bones", "influences"))
    if bounds := facts["bounds"]:
        yield ["size", " x ".join(f"{high - low:.4g}" for low, high in zip(*bounds.values(), strict=True))]
    for name, value in facts["details"].items():
        if value and name != "section_bones":
            yield [name.replace("_", " "), hex(value) if name == "flags" else _in_words(value)]


def _in_words(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key} {_in_words(entry)}" for key, entry in value.items() if entry not in (None, [], {}))
    if isinstance(value, list):
        return ("; " if value and isinstance(value[0], dict) else " ").join(map(_in_words, value))
    return "yes" if value is True else str(value)


def _animation(clip: Facts) -> Facts:
    notes = _words(
        {
            "plays once": not clip["loops"],
            f"alias of {clip.get('alias_of')}": clip.get("alias_of") is not None,
            f"{clip['missing_file']} is missing": clip["missing_file"],
        }
    )
    return {
        "name": clip["name"],
        "seconds": f"{clip['duration']:.3f}",
        "id": clip.get("id"),
        "ticks a second": clip.get("ticks_per_second"),
        "notes": notes,
    }


def _texture(texture: Facts) -> Facts:
    from oldbones.formats.m2.names import slot_label

    return {
        "name": f"replaceable {slot_label(texture['slot'])}" if texture["slot"] else texture["name"],
        "clamped": _words({"u": not texture["repeat_u"], "v": not texture["repeat_v"]}),
        "found": texture["found"] or "-",
    }


def _part(part: Facts) -> Facts:
    return {
        "name": part["name"],
        "geoset": part["group"] or None,
        "triangles": f"{part['triangles']:,}",
        "shown": "yes" if part["visible"] else "no",
    }


def _batch(batch: Facts) -> Facts:
    row = {"part": batch["part"], "layer": batch["layer"]}
    if not (material := batch["material"]):
        return row | {"blend": "-", "textures": None, "state": "not drawn"}
    state = {
        "unlit": not material["lit"],
        "two-sided": material["two_sided"],
        "no depth test": not material["depth_test"],
        "no depth write": not material["depth_write"],
        f"priority {batch['priority']}": batch["priority"],
    }
    textures = ", ".join("-" if stage["texture"] is None else str(stage["texture"]) for stage in material["stages"])
    return row | {"blend": material["blend"], "textures": textures, "state": _words(state)}


def _shader(batch: Facts) -> Facts:
    if "shader" not in batch:
        return {}
    fields = batch["shader_fields"].items()
    return {
        "on disk": f"{batch['shader_on_disk']:#06x}",
        "final": f"{batch['shader']:#06x}",
        "bit fields": " ".join(
            name if value is True else f"{name}={value}" for name, value in fields if value is not False
        ),
        "vertex shader": batch["vertex_shader"] or "-",
        "pixel shader": batch["pixel_shader"] or "-",
    }


def _attachment(point: Facts) -> Facts:
    return {key: point[key] for key in ("name", "id", "bone")}


def _emitter(emitter: Facts) -> Facts:
    settings = {
        "shape": emitter["shape"],
        "speed": _numbers(emitter["speed"]),
        "colour slot": emitter["color_slot"] or None,
    }
    return _source(emitter) | settings | {"style": ", ".join(emitter["style"]).replace("_", " ")}


def _ribbon(ribbon: Facts) -> Facts:
    return _source(ribbon) | {key: _numbers(ribbon[key]) for key in ("above", "below")}


def _source(source: Facts) -> Facts:
    passes, cells = source["passes"], (source["columns"], source["rows"])
    return {
        "bone": source["bone"],
        "blend": ", ".join(each["blend"] for each in passes) or "not drawn",
        "textures": ", ".join("-" if each["texture"] is None else str(each["texture"]) for each in passes),
        "cells": "{}x{}".format(*cells) if cells != (1, 1) else None,
        "rate": _numbers(source["rate"]),
        "lifespan": _numbers(source["lifespan"]),
    }


def _light(light: Facts) -> Facts:
    levels = {key.replace("_", " "): _numbers(light[key]) for key in light if key.startswith(("ambient", "diffuse"))}
    return {"kind": "directional" if light["directional"] else "point", "bone": light["bone"], **levels}


def _camera(camera: Facts) -> Facts:
    moves = any(isinstance(camera[key], dict) for key in ("eye_offset", "target_offset", "roll"))
    places = {key.replace("_", " "): _numbers(camera[key]) for key in ("eye", "target", "field_of_view")}
    return {"name": camera["name"], **places, "notes": "moves" if moves else None}


def _numbers(value: Any) -> str:
    """A number, a vector, or the range of a track."""
    if isinstance(value, dict):
        return f"{_numbers(min(value['values']))} to {_numbers(max(value['values']))}"
    return " ".join(map(_numbers, value)) if isinstance(value, list) else f"{value:.3g}"


def _words(conditions: Facts) -> str:
    return ", ".join(word for word, holds in conditions.items() if holds)


def _table(title: str, entries: Iterable[Facts]) -> Iterator[str]:
    """Numbered rows, without the columns that are empty throughout."""
    rows = [{key: "" if value is None else str(value) for key, value in entry.items()} for entry in entries]
    if headings := [key for key in (rows[0] if rows else ()) if any(row[key] for row in rows)]:
        cells = [[str(number), *(printable(row[key]) for key in headings)] for number, row in enumerate(rows)]
        yield from ("", title, *_columns([["#", *headings], *cells]))


def _columns(rows: list[list[str]]) -> Iterator[str]:
    widths = [min(max(map(len, column)), _WIDEST_PADDING) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  " + "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True))
