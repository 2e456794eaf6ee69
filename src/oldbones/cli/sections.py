"""The sections of a command's help."""

from cyclopts import Group, Parameter


def section(title: str, place: int) -> Parameter:
    """For options that are listed together. The lowest place comes first."""
    return Parameter(group=Group(title, sort_key=place), show_default=_worth_showing)


def _worth_showing(default: object) -> str | None:
    """An empty list, or a flag that is off, goes without saying."""
    return str(default) if type(default) in (str, int, float) else None
