"""`oldbones find`."""

from json import dumps
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from oldbones.cli.messages import report, say
from oldbones.errors import printable

_IDS_ON_A_LINE = 12


def find(
    pattern: str = "", /, *, data: Annotated[list[Path] | None, Parameter(metavar="PATH")] = None, json: bool = False
) -> int:
    """List the models in a game's data, with their display ids.

    Parameters
    ----------
    pattern
        Any part of a name, or a pattern with *, ? and [], in any letter case. By default, every model.
    data
        A game folder, an MPQ archive or an extracted tree. Repeatable, and the first wins; also OLDBONES_DATA.
    json
        Print JSON, which has every id.
    """
    from oldbones.files.data import open_data
    from oldbones.game.catalog import Catalog
    from oldbones.game.game import Game

    game = Game(open_data(data))
    catalog = Catalog(game)
    found = [catalog.found(name) for name in catalog.names(pattern)]
    report(catalog.warnings)
    if json:
        print(dumps([model._asdict() for model in found], indent=2))
    else:
        for name, *ids in found:
            kinds = [_ids(kind, some) for kind, some in zip(("creature", "item", "object"), ids, strict=True) if some]
            print("\t".join([printable(name), *kinds]))
    if not found:
        say("note", f"no model in {game.data.origin} matches {pattern!r}")
    return 0 if found else 1


def _ids(kind: str, ids: list[int]) -> str:
    more = f" and {len(ids) - _IDS_ON_A_LINE} more" if len(ids) > _IDS_ON_A_LINE else ""
    return f"{kind} {','.join(map(str, ids[:_IDS_ON_A_LINE]))}{more}"
