"""Typed warnings: what was repaired, guessed or left out."""

from collections.abc import Callable, Iterable, Iterator
from enum import StrEnum, auto
from typing import NamedTuple


class Kind(StrEnum):
    MISSING = auto()  # a file that the input names was not found, or could not be read
    REPAIRED = auto()  # the input was irregular, and was mended
    GUESSED = auto()  # the input does not say, so a choice was made
    APPROXIMATED = auto()  # the output cannot express the input exactly
    SKIPPED = auto()  # part of the input was left out


class Notice(NamedTuple):
    kind: Kind
    message: str


class Notices:
    """Warnings in the order that they arose, each once. Lazy decoding adds to them after a load."""

    def __init__(self, notices: Iterable[Notice] = ()) -> None:
        self._notices = dict.fromkeys(notices)

    def add(self, kind: Kind, message: str) -> None:
        self._notices[Notice(kind, message)] = None

    def __iter__(self) -> Iterator[Notice]:
        return iter(list(self._notices))  # a copy, as another thread may add one meanwhile

    def __len__(self) -> int:
        return len(self._notices)

    def __repr__(self) -> str:
        return f"Notices({list(self)!r})"


def announce(message: str) -> None:
    """Explain a wait. It goes to the `oldbones` logger at INFO, and to whatever `listeners` holds."""
    import logging

    logging.getLogger("oldbones").info(message)
    for listener in listeners:
        listener(message)


listeners: set[Callable[[str], None]] = set()
