"""A model that is stood up moves as it did, turned as a whole."""

import numpy as np
import pytest
from support.x_files import HEADER, clip, frame, keys, mesh

import oldbones

MOTION = clip(
    "A",
    keys(0, {0: (1, 0, 0, 0), 10: (0.5, 0.5, 0.1, 0.7)}),
    keys(1, {0: (1, 2, 3), 10: (3, 1, 2)}),
    keys(2, {0: (1, 0, 0), 10: (4, 5, 6)}),
)


@pytest.mark.parametrize(
    ("up", "height"),
    [("x", (1, 0, 0)), ("-x", (-1, 0, 0)), ("y", (0, 1, 0)), ("-y", (0, -1, 0)), ("Z", (0, 0, -1)), ("-z", (0, 0, 1))],
)
def test_heights_come_from_the_chosen_axis_and_the_shape_is_kept(up, height, tmp_path):
    (path := tmp_path / "a.x").write_text(HEADER + frame("A", mesh()) + MOTION)
    lying, standing = oldbones.load(path), oldbones.load(path, up=up)
    before, after = (oldbones.pose(model, 0, model.idle.duration / 3).positions for model in (lying, standing))
    np.testing.assert_allclose(after[:, 1], before @ height, atol=1e-5)
    np.testing.assert_allclose(after @ after.T, before @ before.T, rtol=1e-5)
    assert np.linalg.det(after) == pytest.approx(np.linalg.det(before), rel=1e-4)


def test_the_command_takes_a_negative_axis_and_refuses_others(cli, tmp_path):
    (path := tmp_path / "a.x").write_text(HEADER + mesh())
    assert cli("info", path, "--up", "-z")[0] == 0
    status, _, complaint = cli("info", path, "--up", "w")
    assert (status, "up must be" in complaint) == (2, True)
