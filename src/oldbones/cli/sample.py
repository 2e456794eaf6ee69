"""`oldbones sample`."""

from pathlib import Path

from oldbones.errors import printable


def sample(folder: Path = Path("sample"), /, *, overwrite: bool = False) -> None:
    """Write the sample creature, to try the other commands on.

    It is a clockwork scarab with Stand, Walk, Run and Fly animations and two skins.

    Parameters
    ----------
    folder
        Where Scarab.m2, its .skin and its textures go.
    overwrite
        Replace files of the same names that differ from the sample's.
    """
    from oldbones.sample.writing import write_sample

    print(printable(str(write_sample(folder, overwrite))))
