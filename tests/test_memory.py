"""A model's bytes and textures go when it does. In a cycle, they would pile up until a full collection."""

import gc

import pytest
from support.x_files import ARM, HEADER

import oldbones


def use(path, folder):
    model = oldbones.load(path)
    oldbones.render(model, size=16)
    oldbones.save(model, folder / "out.glb")


@pytest.mark.parametrize("kind", ["m2", "x"])
def test_a_model_leaves_no_cycles(kind, scarab, tmp_path):
    (tmp_path / "arm.x").write_text(HEADER + ARM)
    path = scarab if kind == "m2" else tmp_path / "arm.x"
    use(path, tmp_path)  # compiling leaves cycles of its own
    gc.collect()
    gc.set_debug(gc.DEBUG_SAVEALL)
    try:
        use(path, tmp_path)
        gc.collect()
        kinds = {type(garbage) for garbage in gc.garbage}
    finally:
        gc.set_debug(0)
        gc.garbage.clear()
    assert [found for found in kinds if str(found.__module__).startswith("oldbones")] == []
