"""A static, searchable page of a batch's outputs."""

import os
from html import escape
from importlib.resources import files
from pathlib import Path, PurePosixPath
from urllib.parse import quote

from oldbones.batch.report import Report
from oldbones.batch.work import Outcome, Status
from oldbones.errors import OldbonesError
from oldbones.export.pictures import SUFFIXES
from oldbones.files.folder import read_bytes

NAME = "index.html"
_SIGNATURE = b'<meta name="generator" content="oldbones">'


def refuse_foreign_page(folder: Path) -> None:
    page = folder / NAME
    if page.is_file() and _SIGNATURE not in read_bytes(page):
        raise OldbonesError(
            f"{page}: is not a gallery of ours, and would be replaced; move it or choose another folder"
        )


def gallery_page(report: Report) -> bytes:
    cards = [_card(report, outcome) for outcome in report.outcomes if outcome.status is not Status.FAILED]
    head, tail = files(__package__).joinpath("gallery.html").read_text("utf-8").split("<!-- cards -->")
    return "\n".join([head, *cards, tail]).encode(errors="replace")


def _card(report: Report, outcome: Outcome) -> str:
    target = PurePosixPath(report.relative_target(outcome))
    link = quote(os.fsencode(target))
    if target.suffix in SUFFIXES:
        face = f'<img src="{link}" alt="" loading="lazy">'
    else:
        face = f'<span class="kind">{escape(target.suffix)}</span>'
    notes = [str(target.parent)] if target.parent.name else []
    if target.stem.isdecimal() and outcome.model:  # an id says nothing of what it shows
        notes.append(outcome.model)
    small = " ".join(f"<small>{escape(note)}</small>" for note in notes)
    return f'<a href="{link}">{face}<b>{escape(target.stem)}</b> {small}</a>'
