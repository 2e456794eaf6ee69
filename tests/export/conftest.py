import pytest
from support.gltf import Glb, node_script, three_js

import oldbones


@pytest.fixture(scope="session")
def validate():
    """Gives the Khronos validator's errors and warnings for a path."""
    with node_script("validate.mjs") as ask:
        yield ask


@pytest.fixture(scope="session")
def play():
    with three_js() as player:
        yield player


@pytest.fixture
def export(tmp_path, validate):
    """Saves a GLB, which must draw no complaint from the validator, and reads it back."""

    def call(model, *arguments, **options):
        path = tmp_path / "model.glb"
        oldbones.save(model, path, *arguments, **options)
        assert validate(path) == []
        return Glb(path)

    return call
