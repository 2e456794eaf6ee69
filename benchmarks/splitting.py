"""Palette splitting beside first-fit in file order. `--quality` counts draws and duplicated vertices instead."""

import sys
from functools import partial

import numpy as np
from harness import CORPUS, HERE, Row, best, corpus_file, main

import oldbones
from oldbones.animate.splitting.draws import split_palette
from oldbones.files.finder import Finder
from oldbones.files.folder import file_at
from oldbones.formats.m2.profiles import profile_numbers
from oldbones.formats.m2.reader import open_m2, read_m2
from oldbones.formats.options import ReadOptions

sys.path.append(str(HERE.parent / "tests"))
from support.skins import cloth, first_fit

MESHES = ("tiny.x", "dwarf.x", "GoblinMale.M2", "TyraelMount.M2", "Hobgoblin.M2", "creature.m2", "Jaina.m2")


def skin_of(name):
    mesh = oldbones.load(corpus_file(name)).mesh
    return mesh.triangles, mesh.weights, mesh.joints


def rows():
    jobs = {f"`{name}`": skin_of(name) for name in ("tiny.x", "GoblinMale.M2")}
    jobs["100,352 triangles"] = cloth(225, 256)[:3]
    for name, skin in jobs.items():
        ours, theirs = (best(partial(split, *skin, 28), at_least=1) for split in (split_palette, first_fit))
        yield Row(f"`split_palette` of {name} for 28 bones", ours, "first-fit in Python", theirs)
    large = partial(split_palette, *cloth(708, 256)[:3], 28)
    yield Row("`split_palette` of 999,698 triangles for 28 bones", best(large, at_least=1))


def counts(*skin):
    split = split_palette(*skin)
    return np.array([len(split.draws), split.duplicated_vertices])


def profiles(path):
    file, finder = file_at(path), Finder.on_disk(path, None)
    data = path.read_bytes()
    numbers = profile_numbers(open_m2(data, file, finder))
    return [read_m2(data, file, finder, ReadOptions(), profile=number) for number in numbers]


def used_vertices(model):
    return sum(len(np.unique(model.mesh.triangles[part.span])) for part in model.parts)


def against_profiles():
    """Each section of the first profile is split for the budget of each later one that has the same triangles."""
    for path in sorted(CORPUS.rglob("*.m2", case_sensitive=False)):
        try:
            whole, *others = profiles(path)
        except oldbones.OldbonesError, ValueError:
            continue
        mesh = whole.mesh
        for other in {other.details["bone_budget"]: other for other in others}.values():
            budget = other.details["bone_budget"] or max(other.details["section_bones"], default=0)
            if len(other.mesh.triangles) == len(mesh.triangles) and len(other.parts) > len(whole.parts):
                skins = [(mesh.triangles[part.span], mesh.weights, mesh.joints, budget) for part in whole.parts]
                ours, plain = (np.sum([split(*skin) for skin in skins], axis=0) for split in (counts, first_fit))
                yield path.name, budget, ours, plain, (len(other.parts), used_vertices(other) - used_vertices(whole))


def print_quality():
    def show(name, size, *results):
        print(f"| `{name}` | {size} |", " | ".join(f"{draws}, {copies}" for draws, copies in results), "|")

    print("| Whole mesh | Palette | oldbones | First-fit |\n|---|--:|--:|--:|")
    for name in MESHES:
        for size in (12, 28):
            show(name, size, counts(*skin_of(name), size), first_fit(*skin_of(name), size))
    print("\n| Section by section | Palette | oldbones | First-fit | Its own `.skin` |\n|---|--:|--:|--:|--:|")
    for row in against_profiles():
        show(*row)


if __name__ == "__main__":
    print_quality() if "--quality" in sys.argv else main(rows)
