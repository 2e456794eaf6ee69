"""Folders and MPQ archives for tests. libmpq writes the archives."""

import time

import mpq

ZLIB = mpq.FileCreateOptions.compressed(mpq.COMPRESSION_ZLIB, mpq.COMPRESSION_ZLIB)


def write_tree(folder, files):
    for name, content in files.items():
        path = folder / name.replace("\\", "/")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    return folder


def write_archive(path, files, options=ZLIB, listfile=True, **settings):
    path.parent.mkdir(parents=True, exist_ok=True)
    files = {name.replace("/", "\\"): content for name, content in files.items()}
    if listfile:  # libmpq's own cannot be longer than a sector
        files["(listfile)"] = "\r\n".join(files).encode()
    flags = mpq.ARCHIVE_CREATE_COMPRESSION_EXTENDED
    with mpq.Writer(path, max_files=2 * len(files) + 8, flags=flags, **settings) as writer:
        for name, content in files.items():
            writer.add(name, content, options)
    return path


def write_deletions(path, base, names):
    """A patch that marks some of an archive's files as deleted."""
    with mpq.Patch(base, path) as patch:
        for name in names:
            patch.remove(name.replace("/", "\\"))
        patch.finish()
    return path


def settle():
    """Nothing that has only just changed is kept between loads."""
    time.sleep(0.05)
