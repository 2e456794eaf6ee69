"""Telling a pattern from a path."""

import os


def has_wildcard(text: str | os.PathLike[str]) -> bool:
    return any(wildcard in os.fspath(text) for wildcard in "*?[")


def is_pattern(text: str | os.PathLike[str]) -> bool:
    """A file may really have brackets in its name."""
    return has_wildcard(text) and not os.path.lexists(text)
