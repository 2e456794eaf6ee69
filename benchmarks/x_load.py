"""Loading a .x file and posing it once, against Assimp's import alone; and how the cost grows with the file."""

import ctypes
import ctypes.util
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from harness import CORPUS, Row, best, main

import oldbones

# A file, and the least that Assimp's time over ours should be.
FILES = {
    "dxsdk-2010/Tiny/tiny.x": 2,
    "irrlicht/dwarf.x": 2,
    "assimp/fromtruespace_bin32.x": 2,
    "dxsdk-2010/Scanner/scannerarm.x": None,
    "dxsdk-2010/LocalDeformablePRT/Media/bat.x": None,
    "dxsdk-2010/MultiAnimation/tiny_4anim.x": None,
    "bve-hokutetsu/Signal/Sigpole.x": None,
}
PEAK_GROWTH = """
import re, sys, oldbones
peak = lambda: int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
oldbones.pose(oldbones.load(sys.argv[1]))
before = peak()
oldbones.pose(oldbones.load(sys.argv[2]))
print((peak() - before) * 1024)
"""


def assimp_importer():
    """Imports in this process, with no post-processing: Assimp neither triangulates, welds nor poses."""
    library = ctypes.CDLL(ctypes.util.find_library("assimp"))
    library.aiImportFile.restype = ctypes.c_void_p
    library.aiReleaseImport.argtypes = [ctypes.c_void_p]

    def import_file(path):
        scene = library.aiImportFile(bytes(path), 0)
        assert scene, f"Assimp cannot read {path}"
        library.aiReleaseImport(scene)

    return import_file


def load_and_pose(path):
    model = oldbones.load(path)
    oldbones.pose(model, model.idle, model.idle.duration / 3)


def write_terrain(path, side):
    """A text file of about 180 bytes for each of its side * side vertices."""
    random = np.random.default_rng(0)
    cells = np.arange(side * side).reshape(side, side)[:-1, :-1].reshape(-1, 1)
    triangles = np.concatenate([cells + np.array(steps) for steps in ([0, side, 1], [1, side, side + 1])])

    def array(template, values):
        return f"{len(values)};\n" + ",\n".join(template % tuple(row) for row in values.tolist()) + ";\n"

    faces = array("3;%d,%d,%d;", triangles)
    positions, normals = (array("%f;%f;%f;", random.normal(size=(side * side, 3))) for _ in range(2))
    uvs = array("%f;%f;", random.random((side * side, 2)))
    members = f"MeshNormals {{\n{normals}{faces}}}\nMeshTextureCoords {{\n{uvs}}}\n"
    path.write_text(f"xof 0303txt 0032\nMesh {{\n{positions}{faces}{members}}}\n")


def peak_growth(warm_up, path):
    """How far one load raises a fresh process's resident memory, in bytes. Linux only."""
    command = [sys.executable, "-c", PEAK_GROWTH, warm_up, path]
    return int(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def rows():
    import_file = assimp_importer()

    def compare(job, path, floor=None):
        return Row(
            job, best(lambda: load_and_pose(path)), "Assimp, import only", best(lambda: import_file(path)), floor
        )

    for name, floor in FILES.items():
        path = CORPUS / "x" / name
        storage = path.read_bytes()[8:12].decode().strip()
        yield compare(f"Load and pose {path.name} ({storage}, {path.stat().st_size / 1e3:,.0f} kB)", path, floor)

    with TemporaryDirectory() as folder:
        small, large = Path(folder, "small.x"), Path(folder, "large.x")
        write_terrain(small, 3)
        for side in (176, 545):
            write_terrain(large, side)
            memory = f", {peak_growth(small, large) / 1e6:.0f} MB of memory" if sys.platform == "linux" else ""
            yield compare(f"Load and pose a text .x of {large.stat().st_size / 1e6:.0f} MB{memory}", large)


if __name__ == "__main__":
    main(rows)
