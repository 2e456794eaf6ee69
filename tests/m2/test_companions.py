"""Finding skins, skeletons, animation files and textures."""

from dataclasses import replace

import pytest
from support.m2 import busy, messages, read_files, simple, triangle, write_built

import oldbones
from oldbones.files.finder import Finder
from oldbones.files.source import Memory
from oldbones.formats.listfile import Listfile
from oldbones.formats.m2 import open_m2, profile_numbers, read_m2
from oldbones.formats.options import ReadOptions
from oldbones.notices import Kind
from oldbones.sample.builder import RUN, STAND, Bone, FileIds, Sequence, Texture, Track, build

IDS = FileIds(skin=10, first_animation=20, skeleton=30)
BY_ID = replace(busy(), textures=[Texture(file_id=40), Texture(file_id=41)])


def listfile(text):
    return Listfile(Memory({"list.csv": text}).find("list.csv"))


def renamed(files, names):
    return {names.get(name, name): data for name, data in files.items()}


def test_any_letter_case_on_disk(tmp_path):
    path = write_built(tmp_path, busy())
    for file in list(tmp_path.glob("Model0*")):
        file.rename(file.with_name(file.name.upper()))
    model = oldbones.load(path)
    assert sorted(file.name for file in model.files) == ["MODEL00.SKIN", "MODEL0005-00.ANIM", "Model.m2"]


def test_the_lowest_skin_is_the_default_and_others_can_be_chosen():
    files = renamed(build(simple()), {"Model00.skin": "Model01.skin"})
    files["Model03.skin"] = build(simple(sections=[triangle(triangles=[(0, 1, 2)] * 2)]))["Model00.skin"]
    source = Memory(files)
    arguments = files["Model.m2"], source.find("Model.m2"), Finder(source), ReadOptions()
    assert profile_numbers(open_m2(*arguments)) == [1, 3]
    assert read_m2(*arguments).details["skin_profile"] == 1
    assert len(read_m2(*arguments, profile=3).mesh.triangles) == 2
    with pytest.raises(oldbones.OldbonesError, match="there is no profile 0, only 1, 3"):
        read_m2(*arguments, profile=0)


@pytest.mark.parametrize("lost", ["Model00.skin", "Model.skel"])
def test_a_lost_skin_or_skeleton_is_named(lost):
    files = build(BY_ID, 274, IDS)
    del files[lost]
    with pytest.raises(oldbones.OldbonesError, match=rf"{lost}.* was not found in memory, nor as [13]0\.sk"):
        read_files(files)


@pytest.mark.parametrize("pattern", ["{id}.{kind}", "Model_{id}.{kind}", "deep/Down/file{id}.{kind}"])
def test_file_ids(pattern):
    kinds = {10: "skin", 21: "anim", 30: "skel", 40: "blp"}
    names = {number: pattern.format(id=number, kind=kind) for number, kind in kinds.items()}
    files = renamed(
        build(BY_ID, 274, IDS), {"Model00.skin": names[10], "Model0005-00.anim": names[21], "Model.skel": names[30]}
    )
    lines = "\r\n".join(f"{number};{name.lower()}" for number, name in reversed(names.items()))
    model = read_files(
        files | {names[40]: b""}, listfile=listfile(lines.encode("utf-8-sig")) if "/" in pattern else None
    )
    assert oldbones.pose(model, "Run", 1.0).positions[0].tolist() == [0, 0, 3]
    assert [texture.source.origin for texture in model.textures] == [names[40], None]
    assert "41.blp" in messages(model, Kind.MISSING)[0]


def test_listfile_lines():
    names = listfile(b"id;name\n7;a/b c.blp\n\n123456;x.m2\n12,y.m2")
    assert [names.name(number) for number in (7, 12, 123456, 1, 999999)] == ["a/b c.blp", "y.m2", "x.m2", None, None]
    with pytest.raises(oldbones.OldbonesError, match="is not a listfile"):
        listfile(b"Creature\\Rabbit\\Rabbit.m2\n").name(1)


def family(parent_id=31):
    def lifted(*heights):
        return [Bone(translation=Track({index: {0: (0, 0, height)} for index, height in enumerate(heights)}))]

    parent = simple(name="Parent", bones=lifted(1, 2), sequences=[Sequence(STAND), Sequence(RUN, external=True)])
    inherited = build(parent, 274, FileIds(first_animation=50, skeleton=31))
    child = build(simple(bones=lifted(7)), 274, replace(IDS, parent_skeleton=parent_id))
    return child | {"31.skel": inherited["Parent.skel"], "51.anim": inherited["Parent0005-00.anim"]}


def test_a_child_skeleton_inherits_the_clips_that_it_lacks():
    model = read_files(family())
    assert {clip.name: oldbones.pose(model, clip).positions[0, 1] for clip in model.animations} == {
        "Stand": 7,
        "Run": 2,
    }


def test_a_lost_parent_skeleton_is_a_warning():
    model = read_files(family(parent_id=99))
    assert [clip.name for clip in model.animations] == ["Stand"]
    assert "99.skel" in messages(model, Kind.MISSING)[0]


def test_a_ring_of_skeletons_is_refused():
    files = family(parent_id=30)
    with pytest.raises(oldbones.OldbonesError, match="ring"):
        read_files(files | {"30.skel": files["Model.skel"]})


@pytest.mark.parametrize(("version", "ids", "first"), [(274, IDS, 3), (274, None, 0), (264, None, 0)])
def test_a_later_skin_counts_its_vertices_from_a_base(version, ids, first):
    both = build(simple(sections=[triangle(), triangle()]), version, ids)
    ((name, skin),) = [entry for entry in build(simple(), version, ids).items() if entry[0].endswith(".skin")]
    model = read_files(both | {name: skin[:44] + (3).to_bytes(4, "little") + skin[48:]})
    assert model.mesh.triangles.tolist() == [[first, first + 1, first + 2]]
