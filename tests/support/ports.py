"""Reading a port back from its files alone, as a program would."""

import json

import numpy as np

from oldbones import process_vertices
from oldbones.d3d.elements import rows
from oldbones.d3d.tokens import read_tokens
from oldbones.d3d.vs.bytecode import from_bytecode
from oldbones.d3d.vs.interpreter import run_shader
from oldbones.d3d.words import Words, pack

MIRROR = np.array([1, 1, -1])
_LIGHT, _DIRECT, _PALETTE = 4, 5, 17


def manifest_of(files):
    return json.loads(files["manifest.json"])


def left_handed(matrices):
    """Matrices of the neutral model, as Direct3D has them."""
    mirror = np.diag([1, 1, -1, 1])
    return (mirror @ matrices @ mirror).mT


def posed_corners(files, joints):
    """(T, 3, 6): the position and normal of each triangle's corners, in the neutral model's space and winding."""
    manifest = manifest_of(files)
    indices = np.frombuffer(files[manifest["index_file"]], "<u2")
    corners = []
    for number, part in enumerate(manifest["parts"]):
        first_pass = next(batch for batch in manifest["batches"] if batch["part"] == number)["passes"][0]
        for draw in part["draws"]:
            buffer = manifest["vertex_buffers"][draw["buffer"]]
            start = buffer["offset"] + draw["base_vertex"] * buffer["stride"]
            data = files[manifest["vertex_file"]][start : start + draw["vertex_count"] * buffer["stride"]]
            if first_pass["shader"] is None:
                indexed = bool(first_pass["states"]["D3DRS_INDEXEDVERTEXBLENDENABLE"])
                posed = process_vertices(
                    data, buffer["fvf"], joints[draw["joints"]], draw["vertex_blend"], indexed=indexed
                )
            else:
                shader = manifest["shaders"][first_pass["shader"]]
                posed = _shaded(rows(data, buffer["stride"]), shader, files, joints[draw["joints"]])
            triangles = indices[draw["first_index"] :][: 3 * draw["triangle_count"]].reshape(-1, 3)
            corners.append(np.hstack([posed[0] * MIRROR, posed[1] * MIRROR])[triangles[:, ::-1]])
    return np.concatenate(corners)


def _shaded(vertices, shader, files, palette):
    """The normal is told by how the vertex is lit from either side of each axis."""
    tokens = read_tokens(Words(pack(shader["declaration"]), "declaration"))
    program = from_bytecode(files[shader["file"]])
    inputs = {number: element.read(vertices) for number, element in tokens.registers.items()} | {
        5: np.ones((len(vertices), 4))
    }
    constants = dict(enumerate(np.eye(4))) | dict(enumerate(palette.mT[:, :3].reshape(-1, 4), _PALETTE))
    constants |= tokens.constants | {_DIRECT: (1, 1, 1, 0)}

    def outputs(light):
        return run_shader(program, inputs, constants | {_LIGHT: light})

    normals = [outputs(axis)["oD0"][:, 0] - outputs(-axis)["oD0"][:, 0] for axis in np.eye(3, 4)]
    return outputs((0, 0, 0, 0))["oPos"][:, :3], np.stack(normals, axis=1)


def assert_same_triangles(found, wanted, normal_tolerance=1e-3):
    """The same triangles, each with its corners in the same order, whatever the order of the triangles."""
    assert found.shape == wanted.shape
    size = np.ptp(wanted[..., :3].reshape(-1, 3), axis=0).max()
    tolerances = np.array([1e-4 * size] * 3 + [normal_tolerance] * 3)
    ours, theirs = ((corners / tolerances).reshape(-1, 18) for corners in (found, wanted))
    for left, right in ((ours, theirs), (theirs, ours)):
        right = right[right[:, 0].argsort()]
        starts, ends = (right[:, 0].searchsorted(left[:, 0] + side) for side in (-1, 1))
        for triangle, start, end in zip(left, starts, ends, strict=True):
            assert (np.abs(right[start:end] - triangle).max(axis=1) <= 1).any()
