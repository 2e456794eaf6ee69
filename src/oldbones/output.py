"""Writing files whole or not at all, and never over an input."""

import os
import re
from collections.abc import Buffer, Iterable, Mapping
from pathlib import Path

from oldbones.errors import OldbonesError

_FORBIDDEN = r'[\x00-\x1f<>:"|?*\\/]|[. ]$|^(?=(?:con|prn|aux|nul|com\d|lpt\d) *(?:\.|$))'


def portable_name(name: str) -> str:
    """One part of a path from inside a file, as a name that is a plain file on every system."""
    return re.sub(_FORBIDDEN, "_", name, flags=re.IGNORECASE)


def write_files(contents: Mapping[Path, Buffer], inputs: Iterable[Path] = ()) -> None:
    """Write every file under a temporary name, then move them into place in order. Makes their folders."""
    drafts: dict[Path, Path] = {}
    target = None
    try:
        refuse_inputs(contents, inputs)
        for target, content in contents.items():
            target.parent.mkdir(parents=True, exist_ok=True)
            drafts[target] = target.with_name(f".{os.urandom(8).hex()}.part")
            drafts[target].write_bytes(content)
        for target in contents:
            drafts[target].replace(target)
            del drafts[target]
    except OSError as error:
        raise OldbonesError(f"{target or error.filename}: cannot be written: {error.strerror}") from error
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


def refuse_inputs(targets: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Raise if a target is one of the inputs, under any name, or is not a plain file."""
    existing = [target for target in targets if target.exists()]
    sources = [source for source in inputs if source.exists()] if existing else []
    for target in existing:
        if not target.is_file():
            raise OldbonesError(f"{target}: cannot be written: it exists and is not a plain file")
        if any(target.samefile(source) for source in sources):
            raise OldbonesError(f"{target}: is one of the inputs; choose another output")
