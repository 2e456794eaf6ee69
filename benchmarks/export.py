"""Converting a file to a GLB file: .x beside Assimp, and an M2 beside @wowserhq/format parsing it."""

import ctypes
import ctypes.util
import json
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import CORPUS, Row, best, corpus_file, main, node

import oldbones

X_FILES = [
    "dxsdk-2010/Tiny/tiny.x",
    "irrlicht/dwarf.x",
    "assimp/fromtruespace_bin32.x",
    "assimp/Testwuson.X",
    "dxsdk-2010/MultiAnimation/tiny_4anim.x",
]
TEXTURED = "ui_worgen.m2"


def assimp_converter():
    """In this process, with only the steps that its exporter asks for. It names textures and does not read them."""
    library = ctypes.CDLL(ctypes.util.find_library("assimp"))
    library.aiImportFile.restype = ctypes.c_void_p

    def convert(source, target):
        scene = ctypes.c_void_p(library.aiImportFile(bytes(source), 0))
        assert scene, f"Assimp cannot read {source}"
        assert library.aiExportScene(scene, b"glb2", bytes(target), 0) == 0
        library.aiReleaseImport(scene)

    return convert


def convert_plain(source, target):
    """No textures, and the animations whose keys are in the file itself."""
    model = oldbones.load(source)
    oldbones.save(model, target, [clip for clip in model.animations if not clip.details.get("file")], textures=False)


def rows():
    assimp = assimp_converter()
    with TemporaryDirectory() as folder:
        target = Path(folder, "model.glb")

        def timed(convert, source):
            return best(lambda: (convert(source, target), target.unlink()))

        for path in (CORPUS / "x" / name for name in X_FILES):
            yield Row(f"{path.name} to GLB", timed(convert_plain, path), "Assimp", timed(assimp, path), floor=2)

        path = corpus_file("GoblinMale.M2")
        (theirs,) = node("m2_load.mjs", json.dumps([[str(path), str(path.with_name(f"{path.stem}00.skin"))]]))
        yield Row(f"{path.name} to GLB", timed(convert_plain, path), "@wowserhq/format, parse only", theirs, floor=1)

        path = corpus_file(TEXTURED)
        every, one = (
            timed(
                lambda source, target, threads=threads: oldbones.save(
                    oldbones.load(source), target, [], threads=threads
                ),
                path,
            )
            for threads in (None, 1)
        )
        yield Row(f"{TEXTURED} to GLB, textures and no animation", every, "the same on one core", one)


if __name__ == "__main__":
    main(rows)
