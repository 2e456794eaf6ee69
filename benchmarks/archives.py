"""Reading and finding files in MPQ archives, beside zlib alone and libmpq's own calls."""

import struct
import tempfile
import time
import zlib
from itertools import pairwise
from pathlib import Path

import mpq
from harness import CORPUS, Row, best, corpus_file, main

import oldbones
from oldbones.files.data import open_data

ZLIB = mpq.FileCreateOptions.compressed(mpq.COMPRESSION_ZLIB, mpq.COMPRESSION_ZLIB)


def zlib_sectors(path, member):
    """The member's deflated sectors, cut out of the archive beforehand."""
    packed = path.read_bytes()[member.offset :]
    offsets = struct.unpack_from(f"<{member.blocks + 1}I", packed)
    spans = enumerate(pairwise(offsets))
    return [packed[start + 1 : end] for block, (start, end) in spans if end - start < member.block_size(block)]


def reading(path, name):
    member, data = mpq.Archive(path)[name], open_data(path)
    sectors = zlib_sectors(path, member)
    job = f"Find and read {name.rpartition('\\')[2]} ({member.unpacked_size // 1024:,} KB) in an archive"
    ours = best(lambda: data.find(name).read())
    yield Row(job, ours, "zlib alone, on its sectors", best(lambda: list(map(zlib.decompress, sectors))), floor=0.5)
    yield Row(job, ours, "libmpq's read()", best(member.read), floor=2)


def write_game(folder, files):
    """Ten archives. Gives the name of a file in the one that is searched last."""
    for number in range(10):
        names = [f"World\\Zone{number}\\Set{file // 50}\\Thing{file}.m2" for file in range(files // 10)]
        with mpq.Writer(folder / f"patch-{number}.MPQ", max_files=2 * len(names)) as writer:
            for name in names:
                writer.add(name, b"MD20")
            writer.add("(listfile)", "\r\n".join(names).encode(), ZLIB)
    time.sleep(0.1)  # what has only just changed is not kept open
    return "World/Zone0/Set1/Thing77.m2"


def finding():
    times = []
    for files in (3_000, 300_000):
        with tempfile.TemporaryDirectory() as folder:
            name = write_game(Path(folder), files)
            times.append(best(lambda folder=folder, name=name: open_data(folder).find(name).read()))
    yield Row("Reopen a game of 300,000 files and read one", times[1], "the same, with 3,000", times[0], floor=0.67)


def rows():
    items = corpus_file("Patch-Z.mpq")
    yield from reading(items, "DBFilesClient\\ItemDisplayInfo.dbc")
    yield from reading(corpus_file("patch-S.MPQ"), "creature\\Ghost\\GhostSkin.blp")
    yield from finding()
    data = [CORPUS / "m2/worgoblin/data/patch", items, CORPUS / "m2/vjeux/assets"]
    dressed = {"race": "goblin", "equipment": {"head": 1128, "mainhand": 39563}, "data": data}
    yield Row("Load a creature by display id", best(lambda: oldbones.load(creature=32385, data=data)))
    yield Row("Load a character with a helm and an axe", best(lambda: oldbones.load(**dressed)))


if __name__ == "__main__":
    main(rows)
