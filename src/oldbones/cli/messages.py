"""Lines for the user on standard error."""

import sys
from collections.abc import Iterable
from functools import cache

from oldbones.errors import printable
from oldbones.notices import Kind, Notice


def say(label: str, message: str) -> None:
    print(f"{label}: {printable(message)}", file=sys.stderr)


@cache
def say_once(message: str) -> None:
    say("note", message)


def report(notices: Iterable[Notice]) -> None:
    for notice in notices:
        say("note" if notice.kind is Kind.GUESSED else "warning", notice.message)


def progress_bar[Item](items: Iterable[Item], count: int, label: str = "Drawing") -> Iterable[Item]:
    """Shown only on a terminal."""
    if not sys.stderr.isatty():
        return items
    from rich.console import Console
    from rich.progress import track

    return track(items, label, total=count, console=Console(stderr=True), transient=True)
