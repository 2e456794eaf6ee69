"""The layout of a command's help."""

from pathlib import Path

from cyclopts import Group, Parameter


def section(title: str, place: int) -> Parameter:
    """For options that are listed together. The lowest place comes first."""
    return Parameter(group=Group(title, sort_key=place))


def worth_showing(default: object) -> str | None:
    """An empty list or text, or a flag, goes without saying."""
    if isinstance(default, str | Path):
        return str(default) or None
    return f"{default:g}" if type(default) in (int, float) else None
