"""Many inputs at once: mirroring, failures, resuming, executors and the gallery."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from html.parser import HTMLParser

import numpy as np
import PIL.Image
import pytest
from support.corpus import need

import oldbones
from oldbones.batch.work import Status

TRIANGLE = """xof 0303txt 0032
Mesh { 3; 0;0;0;, 0;1;0;, %s;0;0;; 1; 3;0,1,2;;
  MeshTextureCoords { 3; 0;0;, 0;1;, 1;0;; }
  MeshMaterialList { 1; 1; 0;; Material { 1;1;1;1;; 0; 0;0;0;; 0;0;0;; TextureFilename { "skin.png"; } } } }
"""


def make_tree(folder, *names):
    for index, name in enumerate(names, 1):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(TRIANGLE % index)
    return folder


def files_in(folder):
    found = (path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    return sorted(set(found) - {".oldbones-journal.jsonl", "oldbones-report.json"})


def statuses(*arguments, **keywords):
    return [outcome.status for outcome in oldbones.render_all(*arguments, **{"size": 16} | keywords).outcomes]


def test_a_folder_is_mirrored_past_a_bad_file(cli, tmp_path):
    tree = make_tree(tmp_path / "in", "a/one.x", "b c/one.X", "v1.2.x", "._junk.x", "notes.txt")
    (tree / "bad.m2").write_bytes(b"MD20")
    status, summary, errors = cli("render", tree, "-o", tmp_path / "out", "--size", 32)
    assert (status, summary.splitlines()[0]) == (1, "3 written, 0 unchanged, 1 failed")
    assert errors.count("\n") == errors.count("bad.m2") == 1
    assert files_in(tmp_path / "out") == ["a/one.png", "b c/one.png", "v1.2.png"]
    alone = oldbones.render(oldbones.load(tree / "b c/one.X"), size=32)
    np.testing.assert_array_equal(oldbones.load_texture(tmp_path / "out/b c/one.png"), alone)
    report = json.loads((tmp_path / "out/oldbones-report.json").read_bytes())
    assert [entry["output"] for entry in report["results"]] == ["a/one.png", "b c/one.png", None, "v1.2.png"]
    assert report["results"][0]["warnings"][-1]["kind"] == "missing"


def test_equal_names_do_not_collide(cli, tmp_path):
    tree = make_tree(tmp_path / "in", "p/a.x", "p/a.m2", "p/a.x.x", "q/a.x")
    assert cli("convert", tree / "p", tree / "q/a.x", tree / "p/a.x", "-o", tmp_path / "out")[0] == 0
    assert files_in(tmp_path / "out") == ["p/a.m2.glb", "p/a.x-2.glb", "p/a.x.glb", "q/a.glb"]


def test_patterns_on_disk_and_in_the_data(cli, scarab, tmp_path):
    tree = make_tree(tmp_path / "in [1]", "a/one.x", "a/two.x", "b/one.x")
    assert cli("convert", tree / "*/ONE.*", "-o", tmp_path / "disk", "--to", "stl")[0] == 0
    assert files_in(tmp_path / "disk") == ["a/one.stl", "b/one.stl"]
    assert cli("convert", tree / "[ab]", "-o", tmp_path / "folders")[0] == 0
    assert files_in(tmp_path / "folders") == ["a/one.glb", "a/two.glb", "b/one.glb"]
    shutil.copytree(scarab.parent, tmp_path / "game/Creature/Scarab")
    assert cli("render", "creature/*", "--data", tmp_path / "game", "-o", tmp_path / "data", "--size", 8)[0] == 0
    assert files_in(tmp_path / "data") == ["Creature/Scarab/Scarab.png"]


def test_a_folder_of_textures(cli, scarab, tmp_path):
    assert cli("convert", scarab.parent, "-o", tmp_path, "--to", "png")[0] == 0
    assert files_in(tmp_path) == sorted(f"{path.stem}.png" for path in scarab.parent.glob("*.blp"))


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["-o", "a.png"], "is a folder"),
        (["-o", "out", "--to", "glb"], "one of"),
        (["-o", "out", "--zoom", "0"], "zoom"),
    ],
)
def test_a_wrong_call_is_one_error(cli, tmp_path, monkeypatch, arguments, said):
    monkeypatch.chdir(make_tree(tmp_path, "in/a.x", "in/b.x"))
    status, _, errors = cli("render", "in", *arguments)
    assert (status, errors.count("\n")) == (2, 1)
    assert said in errors


def test_only_what_is_stale_is_done_again(tmp_path):
    tree, out = make_tree(tmp_path / "in", "a/m.x", "b/m.x", "c/m.x", "d/m.x", "e/m.x"), tmp_path / "out"
    assert statuses(tree, out) == [Status.WRITTEN] * 5
    assert statuses(tree, out) == [Status.UNCHANGED] * 5
    (tree / "a/m.x").write_text(TRIANGLE % 0.25)
    PIL.Image.new("RGB", (2, 2), "red").save(tree / "b/skin.png")
    (out / "c/m.png").write_bytes(b"cut short")
    (tree / "d/m.x").write_text("broken")
    with (out / ".oldbones-journal.jsonl").open("a") as journal:
        journal.write('{"target": "e/m.p')
    assert statuses(tree, out) == [Status.WRITTEN] * 3 + [Status.FAILED, Status.UNCHANGED]
    assert not (out / "d/m.png").exists()
    assert statuses(tree / "e", out / "e", size=17) == [Status.WRITTEN]


def test_a_mistyped_option_loses_no_earlier_output(tmp_path):
    tree, out = make_tree(tmp_path / "in", "a.x"), tmp_path / "out"
    statuses(tree, out)
    assert statuses(tree, out, animation="Rnu") == [Status.FAILED]
    assert statuses(tree, out) == [Status.UNCHANGED]


def test_another_models_texture_is_not_replaced(tmp_path):
    make_tree(tmp_path, "user.x")
    (tmp_path / "skin.x").write_text(TRIANGLE.replace("skin.png", "other.png") % 1)
    PIL.Image.new("RGB", (2, 2), "red").save(tmp_path / "skin.png")
    assert statuses(tmp_path, tmp_path) == [Status.FAILED, Status.WRITTEN]
    assert oldbones.load_texture(tmp_path / "skin.png").shape == (2, 2, 4)


def test_an_output_that_was_edited_among_the_inputs_is_kept(tmp_path):
    make_tree(tmp_path, "a.x", "b.x")
    statuses(tmp_path, tmp_path)
    (tmp_path / "a.png").write_bytes(b"my work")
    assert statuses(tmp_path, tmp_path, size=17) == [Status.FAILED, Status.WRITTEN]
    assert (tmp_path / "a.png").read_bytes() == b"my work"


def test_work_that_finishes_after_an_interruption_is_on_record(tmp_path):
    def interrupted(outcomes, count):
        with closing(outcomes):
            next(outcomes)
        raise KeyboardInterrupt

    make_tree(tmp_path, *(f"{number}.x" for number in range(20)))
    with pytest.raises(KeyboardInterrupt):
        statuses(tmp_path, tmp_path, workers=2, progress=interrupted)
    done = len(list(tmp_path.glob("*.png")))
    assert Counter(statuses(tmp_path, tmp_path)) == Counter({Status.UNCHANGED: done, Status.WRITTEN: 20 - done})


def test_side_files_that_are_no_longer_needed_go(tmp_path):
    tree, out = make_tree(tmp_path / "in", "a.x"), tmp_path / "out"
    PIL.Image.new("RGB", (2, 2), "red").save(tree / "skin.png")
    oldbones.convert_all(tree, out, "obj")
    assert len(files_in(out)) == 3
    oldbones.convert_all(tree, out, "obj", textures=False)
    assert files_in(out) == ["a.mtl", "a.obj"]


class Fatal(str):
    """A background that kills any worker that is drawing `fatal.x`."""

    def strip(self):
        frame = sys._getframe()
        while frame and "job" not in frame.f_locals:
            frame = frame.f_back
        if frame.f_locals["job"].label.endswith("fatal.x"):
            os._exit(1)
        return "black"


def test_a_killed_worker_costs_only_its_own_file(tmp_path):
    import cloudpickle

    cloudpickle.register_pickle_by_value(sys.modules[__name__])
    tree = make_tree(tmp_path / "in", "50fatal.x", *(f"{number}.x" for number in range(110)))
    report = oldbones.render_all(tree, tmp_path / "out", size=8, workers=2, background=Fatal())
    assert [outcome.target.name for outcome in report.failures] == ["50fatal.png"]
    assert len(files_in(tmp_path / "out")) == 110


@pytest.mark.skipif(os.name == "nt", reason="process groups")
def test_ctrl_c_then_resume(tmp_path):
    tree, out = make_tree(tmp_path / "in", *(f"{number}.x" for number in range(400))), tmp_path / "out"
    command = [sys.executable, "-m", "oldbones", "render", tree, "-o", out, "-j", "2"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, start_new_session=True, preexec_fn=_hear_ctrl_c) as running:
        while running.poll() is None and len(list(out.glob("*.png"))) < 40:
            time.sleep(0.005)
        os.killpg(running.pid, signal.SIGINT)
        assert b"Traceback" not in running.communicate()[1]
    assert running.returncode == 130
    assert all(name.endswith(".png") for name in files_in(out))
    written, _, unchanged, *_ = subprocess.check_output(command, text=True).split()
    assert (int(written) + int(unchanged), len(files_in(out))) == (400, 400)
    assert min(int(written), int(unchanged)) > 0


def _hear_ctrl_c():
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # a background shell leaves it ignored


def test_any_executor_and_a_dask_cluster(tmp_path):
    from distributed import Client

    tree = make_tree(tmp_path / "in", *(f"{number}.x" for number in range(20)))
    with ThreadPoolExecutor(3) as threads:
        assert statuses(tree, tmp_path / "threads", executor=threads) == [Status.WRITTEN] * 20
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with Client(n_workers=2, threads_per_worker=1, **loopback) as client:
        executor = client.get_executor()
        assert statuses(tree, tmp_path / "dask", executor=executor) == [Status.WRITTEN] * 20
        assert statuses(tree, tmp_path / "dask", executor=executor) == [Status.UNCHANGED] * 20
    for name in files_in(tmp_path / "threads"):
        assert (tmp_path / "dask" / name).read_bytes() == (tmp_path / "threads" / name).read_bytes()


class Cards(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


@pytest.mark.skipif(os.name == "nt", reason="the name cannot exist")
def test_the_gallery_searches_and_keeps_names_as_text(tmp_path):
    need(shutil.which("chromium"), "Chromium")
    odd = "<img src=x onerror=alert(1)>\"' #?%20&amp;"
    tree = make_tree(tmp_path / "in", "Beasts/Wolf.x", "Beasts/Bear.x", f"{odd}/{odd}.x")
    oldbones.render_all(tree, tmp_path / "out", size=16, gallery=True)
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-sync"
    flags += " --disable-component-update --dump-dom" + " --no-sandbox" * (os.geteuid() == 0)
    address = (tmp_path / "out/index.html").as_uri() + "?q=beasts+WOL"
    command = ["chromium", *flags.split(), f"--user-data-dir={tmp_path / 'profile'}", address]
    page = Cards(subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout)
    assert [tag for tag, _ in page.tags].count("img") == 3
    assert [link["href"] for tag, link in page.tags if tag == "a" and "hidden" not in link] == ["Beasts/Wolf.png"]
    assert odd in page.text
    assert "1 of 3" in page.text


def test_a_users_own_index_page_is_kept(tmp_path):
    tree = make_tree(tmp_path / "in", "a.x")
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(oldbones.OldbonesError, match="not a gallery of ours"):
        oldbones.render_all(tree, tmp_path, gallery=True)


def test_an_output_folder_above_the_inputs_replaces_no_texture(tmp_path):
    make_tree(tmp_path, "a/user.x", "b/user.x")
    (tmp_path / "a/user.png").write_bytes(b"my work")
    assert statuses([tmp_path / "a", tmp_path / "b"], tmp_path) == [Status.FAILED, Status.WRITTEN]
    assert (tmp_path / "a/user.png").read_bytes() == b"my work"


def test_only_the_input_that_made_an_output_can_take_it_away(tmp_path):
    make_tree(tmp_path, "good/a.x", "bad/a.x")
    good, out = tmp_path / "good/a.x", tmp_path / "out"
    (tmp_path / "bad/a.x").write_text("broken")
    statuses(good, out)
    good.unlink()
    for other in (tmp_path / "mistyped/a.x", tmp_path / "bad/a.x", good):
        assert (statuses(other, out), files_in(out)) == ([Status.FAILED], ["a.png"])
    good.write_text("broken")
    assert oldbones.render_all(good, out, size=16).failures[0].error.endswith("its earlier output was removed")


@pytest.mark.parametrize("to", ["png", "jpg"])
def test_a_thumbnail_does_not_stand_in_for_a_missing_texture(tmp_path, to):
    (tmp_path / "skin.x").write_text(TRIANGLE.replace("skin.png", "skin.bmp") % 1)
    assert [*statuses(tmp_path, tmp_path, to), *statuses(tmp_path, tmp_path, to)] == [Status.WRITTEN, Status.UNCHANGED]
    assert oldbones.load(tmp_path / "skin.x").textures[0].source.path is None
    with PIL.Image.open(tmp_path / f"skin.{to}") as picture:
        picture.load()
        assert "Rendered by oldbones" in str(picture.info)


def test_outputs_among_the_inputs_that_missed_the_record_are_taken_up(tmp_path):
    statuses(make_tree(tmp_path, "a.x", "b.x"), tmp_path)
    (tmp_path / ".oldbones-journal.jsonl").unlink()
    assert statuses(tmp_path, tmp_path) == [Status.WRITTEN] * 2


def test_a_folder_that_cannot_be_searched_is_named(tmp_path, monkeypatch):
    def refusing(path, scandir=os.scandir):
        if os.fspath(path).endswith("locked"):
            raise PermissionError(13, "Permission denied", os.fspath(path))
        return scandir(path)

    tree = make_tree(tmp_path / "in", "a.x", "locked/b.x")
    monkeypatch.setattr(os, "scandir", refusing)
    (warning,) = oldbones.convert_all(tree, tmp_path / "out").warnings
    assert warning.message == f"{tree / 'locked'}: cannot be searched: Permission denied"


def test_a_file_that_has_become_readable_counts(tmp_path, monkeypatch):
    tree, out = make_tree(tmp_path / "in", "a.x"), tmp_path / "out"
    PIL.Image.new("RGB", (2, 2), "red").save(tree / "skin.png")
    with monkeypatch.context() as patch:
        patch.setattr(os, "access", lambda path, mode: not os.fspath(path).endswith(".png"))
        statuses(tree, out)
    assert statuses(tree, out) == [Status.WRITTEN]
