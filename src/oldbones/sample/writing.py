"""Putting the sample's files in a folder."""

from pathlib import Path

from oldbones.errors import OldbonesError
from oldbones.output import differs, write_files
from oldbones.sample.scarab.assembly import NAME, scarab_files


def write_sample(folder: str | Path = "sample", overwrite: bool = False) -> Path:
    """Returns the model's path. Nothing is written if a different file of the same name is in the way."""
    files = {Path(folder, name): content for name, content in scarab_files().items()}
    if not overwrite:
        for path, content in files.items():
            if differs(path, content):
                raise OldbonesError(f"{path}: exists and is not the sample's; choose another folder or use --overwrite")
    write_files(files)
    return Path(folder, f"{NAME}.m2")
