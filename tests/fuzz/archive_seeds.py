"""A small MPQ archive for each way of storing its members."""

from pathlib import Path

import mpq
from support.mpq_files import ZLIB, write_archive

MEMBERS = {"text": b"bones and more bones " * 60, "Folder/mixed": bytes(range(256)) * 3}


def archives():
    """Written in the current folder."""
    methods = mpq.COMPRESSION_BZIP2, mpq.COMPRESSION_PKZIP, mpq.COMPRESSION_LZMA
    ways = [ZLIB, ZLIB.encrypted(), *(mpq.FileCreateOptions.compressed(method, method) for method in methods)]
    ways += [mpq.FileCreateOptions(flags, 0, 0, 0, 0) for flags in (0, mpq.FILE_FLAG_IMPLODE)]
    return [
        write_archive(Path(f"{number}.mpq"), MEMBERS, way, version=min(number, 1), sector_size=512).read_bytes()
        for number, way in enumerate(ways)
    ]
