"""Putting the sample's files in a folder."""

from pathlib import Path

from oldbones.errors import OldbonesError
from oldbones.output import write_files
from oldbones.sample.scarab.assembly import NAME, scarab_files


def write_sample(folder: str | Path = "sample", overwrite: bool = False) -> Path:
    """Returns the model's path. Nothing is written if a different file of the same name is in the way."""
    files = {Path(folder, name): content for name, content in scarab_files().items()}
    if not overwrite:
        for path, content in files.items():
            if _differs(path, content):
                raise OldbonesError(f"{path}: exists and is not the sample's; choose another folder or use --overwrite")
    write_files(files)
    return Path(folder, f"{NAME}.m2")


def _differs(path: Path, content: bytes) -> bool:
    try:
        return path.is_file() and (path.stat().st_size != len(content) or path.read_bytes() != content)
    except OSError as error:
        raise OldbonesError(f"{path}: cannot be read: {error.strerror}") from error
