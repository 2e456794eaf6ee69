"""Which archives of a game folder the client reads, and in what order. The order is that of build 12340."""

import re
from pathlib import Path

from oldbones.errors import OldbonesError
from oldbones.files.folder import Folder

# Without a setting, the first of these that is installed is taken.
_LOCALES = "enus engb dede eses esmx frfr itit kokr ptbr ptpt ruru zhcn zhtw encn entw".split()  # noqa: SIM905
# Highest first, below the numbered patches. Those from `wmo` on are 1.12's.
_FIXED = """
    patch {0}/patch-{0} expansion lichking common common-2
    {0}/locale-{0} {0}/speech-{0} {0}/expansion-locale-{0} {0}/lichking-locale-{0}
    {0}/expansion-speech-{0} {0}/lichking-speech-{0}
    wmo texture terrain speech sound model misc interface fonts dbc base
"""
_CASC_MARKS = {".build.info", ".flavor.info", ".product.db"}


def archives_in(folder: Path) -> list[Path]:
    """The archives of a game, of its Data folder or of any folder, highest first. Some may be unpacked folders."""
    children = Folder(folder).children()
    if "data" in children and (archives := _ordered(children["data"].resolve(), folder)):
        return archives
    archives = _ordered(folder, folder.parent)
    if not archives and (children.keys() & _CASC_MARKS or children.keys() >= {"data", "config", "indices"}):
        raise OldbonesError(f"{folder}: is CASC storage, which oldbones does not read; export the files from it first")
    return archives


def _ordered(data: Path, game: Path) -> list[Path]:
    children = Folder(data).children()
    found = _archives(children)
    if locale := _locale([name for name in _LOCALES if name in children], game):
        found |= _archives(Folder(children[locale].resolve()).children(), f"{locale}/")
    elif locale := _locale(sorted({*map(_locale_of, found)} - {""}, key=_LOCALES.index), game):
        # A locale's own folder, or a game's archives copied into one.
        found = {f"{locale}/{name}" if _locale_of(name) == locale else name: path for name, path in found.items()}
    patches = [name for name in found if re.fullmatch(f"(patch|{locale}/patch-{locale})-.", name)]
    fixed = [name for name in _FIXED.format(locale).split() if name in found]
    known = [*sorted(patches, reverse=True), *fixed]
    # The client passes over any other name. They come last, but for the installer's stale copies.
    others = found.keys() - {*known, "backup", f"{locale}/backup-{locale}", f"{locale}/base-{locale}"}
    return [found[name] for name in [*known, *sorted(others, reverse=True)]]


def _archives(children: dict[str, Path], prefix: str = "") -> dict[str, Path]:
    named = ((name.removesuffix(".mpq"), path) for name, path in children.items() if name.endswith(".mpq"))
    # Launchers leave empty files in place of patches, and macOS leaves a `._` file beside each real one.
    return {prefix + name: path for name, path in named if not name.startswith("._") and _has_content(path)}


def _has_content(path: Path) -> bool:
    return not path.is_file() or path.stat().st_size > 0


def _locale_of(archive: str) -> str:
    return next((word for word in archive.split("-")[1:] if word in _LOCALES), "")


def _locale(installed: list[str], game: Path) -> str:
    if len(installed) > 1 and (settings := Folder(game).find("WTF/Config.wtf")):
        chosen = re.search(rb'(?im)^\W*SET\s+locale\s+"(\w+)"', settings.read())
        if chosen and (locale := chosen[1].decode().lower()) in installed:
            return locale
    return next(iter(installed), "")
