"""The two renderers, held to each other on every real model."""

from support.corpus import each_file
from support.gpu import gpu_renderer, mean_difference

import oldbones

MOST_DIFFERENCE = 3  # of 255, in the worst channel


def check_agreement(path):
    gpu_renderer()
    try:
        model = oldbones.load(path)
    except oldbones.OldbonesError as error:
        if "which holds the triangles, was not found" in str(error) or "has no mesh" in str(error):
            return  # it has nothing to draw, and says so
        raise
    on_cpu, on_gpu = (oldbones.render(model, size=256, device=device) for device in ("cpu", "gpu"))
    assert mean_difference(on_cpu, on_gpu) < MOST_DIFFERENCE


@each_file("*.m2")
def test_m2(path):
    check_agreement(path)


@each_file("*.x")
def test_x(path):
    check_agreement(path)
