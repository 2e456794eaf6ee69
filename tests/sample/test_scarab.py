import numpy as np
import pytest

import oldbones
from oldbones.model import Billboard
from oldbones.notices import Kind
from oldbones.sample.scarab.shapes import UP, ball, spline
from oldbones.sample.writing import write_sample


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return write_sample(tmp_path_factory.mktemp("sample"))


@pytest.fixture(scope="module")
def scarab(path):
    return oldbones.load(path)


def toes(scarab, animation, times):
    """(times, 6, 3): the tip of each foot, which touches the ground at rest."""
    rest = oldbones.pose(scarab, None).positions
    low = np.flatnonzero(rest[:, 1] < 0.002)
    _, first_of_each = np.unique(scarab.mesh.joints[low, 0], return_index=True)
    assert len(first_of_each) == 6
    return np.array([oldbones.pose(scarab, animation, time).positions[low[first_of_each]] for time in times])


def test_the_command_writes_the_sample_and_may_be_run_again(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for _ in range(2):
        status, out, err = cli("sample")
        assert (status, err) == (0, "")
        assert (tmp_path / out.strip()).samefile(tmp_path / "sample/Scarab.m2")


def test_a_users_file_is_kept_unless_they_say_otherwise(cli, tmp_path):
    mine = tmp_path / "ScarabSkinRuby.blp"
    mine.write_bytes(b"repainted")
    status, _, err = cli("sample", tmp_path)
    assert status == 1
    assert "ScarabSkinRuby.blp: exists" in err
    assert list(tmp_path.iterdir()) == [mine]
    assert mine.read_bytes() == b"repainted"
    assert cli("sample", tmp_path, "--overwrite")[0] == 0
    assert mine.read_bytes().startswith(b"BLP2")


def test_a_file_in_the_folders_place_is_one_line(cli, tmp_path):
    (tmp_path / "taken").touch()
    status, _, err = cli("sample", tmp_path / "taken")
    assert (status, err.count("\n")) == (1, 1)


def test_it_needs_no_repairs_and_finds_its_textures(scarab):
    assert all(texture.image for texture in scarab.textures)
    [notice] = scarab.warnings
    assert notice.kind is Kind.GUESSED
    assert "ScarabSkinEmerald.blp" in notice.message


def test_it_shows_what_the_format_can_do(scarab):
    assert [animation.name for animation in scarab.animations] == ["Stand", "Walk", "Run", "Fly"]
    shaders = [batch["shader"] for batch in oldbones.describe(scarab)["batches"]]
    assert shaders[:4] == [0x8002, 0x8000, 0x000E, 0x8000]
    assert Billboard.SPHERICAL in scarab.skeleton.billboards
    assert (scarab.mesh.weights[:, 1] > 0.2).sum() > 100


def test_triangles_face_the_way_of_their_normals(scarab):
    first, second, third = scarab.mesh.positions[scarab.mesh.triangles.T]
    facing = np.vecdot(np.cross(second - first, third - first), scarab.mesh.normals[scarab.mesh.triangles].sum(axis=1))
    assert -facing[facing < 0].sum() < 0.001 * facing.sum()


@pytest.mark.parametrize("name", ["Stand", "Walk", "Run", "Fly"])
def test_each_loop_moves_and_has_no_seam(scarab, name):
    duration = scarab.animation(name).duration
    times = (0, 0.3 * duration, duration - 1e-5)
    start, middle, end = (oldbones.render(scarab, name, time, size=96, background="black") for time in times)
    assert np.abs(start.astype(int) - end).mean() < 0.1
    assert np.abs(start.astype(int) - middle).mean() > 2


@pytest.mark.parametrize(("name", "fewest_down"), [("Stand", 5), ("Walk", 3)])
def test_feet_keep_to_the_ground(scarab, name, fewest_down):
    heights = toes(scarab, name, np.linspace(0, scarab.animation(name).duration, 40, endpoint=False))[..., 1]
    assert heights.min() > -0.03
    assert (np.abs(heights) < 0.005).sum(axis=1).min() >= fewest_down
    assert heights.max() > 0.04


def test_the_other_skin_is_red(path, scarab):
    ruby = oldbones.load(path, textures=[path.with_name("ScarabSkinRuby.blp")])
    usual, other = (oldbones.render(model, size=64).mean(axis=(0, 1)) for model in (scarab, ruby))
    assert other[0] > usual[0]
    assert other[1] < usual[1]


def test_a_spline_of_three_controls_is_a_parabola():
    x, y = spline([(-1, 1), (0, -1), (1, 1)], 9).T
    assert y == pytest.approx(x**2, abs=1e-3)
    assert x[[0, 4, -1]] == pytest.approx([-1, 0, 1], abs=1e-3)


def test_a_ball_is_round():
    sphere = ball(UP, 2)
    assert sphere.points == pytest.approx(UP + 2 * sphere.normals)
