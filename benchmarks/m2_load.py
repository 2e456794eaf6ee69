"""Loading an M2, beside @wowserhq/format. The peer parses every key and does not pose; both read from disk."""

import json
from functools import partial

from harness import Row, best, corpus_file, main, node

import oldbones
from oldbones.model import Channel
from oldbones.model.series import decode_runs

PEER = "@wowserhq/format, load"
# The smallest have floors of 1, and the large ones of 10.
FLOORS = {
    "Helm_Eyepatch_A_01_GoM.M2": 1,
    "Rabbit.m2": 1,
    "tank.m2": None,
    "UI_MainMenu_Northrend.m2": 10,
    "Hobgoblin.M2": 10,
    "TyraelMount.M2": 10,
    "GoblinMale.M2": 10,
}


def load_and_pose(path):
    model = oldbones.load(path)
    oldbones.pose(model, model.idle, 0.1)


def load_and_decode(path):
    """Clips are decoded together, as the exporters do it."""
    clips = oldbones.load(path).animations
    for channel in Channel:
        list(decode_runs(clips, channel))


def rows():
    paths = [corpus_file(name) for name in FLOORS]
    pairs = [[str(path), str(path.with_name(f"{path.stem}00.skin"))] for path in paths]
    for path, theirs in zip(paths, node("m2_load.mjs", json.dumps(pairs)), strict=True):
        name = f"{path.name} ({path.stat().st_size / 1000:,.0f} kB)"
        yield Row(f"Load {name}", best(partial(oldbones.load, path)), PEER, theirs)
        yield Row("... and pose it", best(partial(load_and_pose, path)), PEER, theirs, FLOORS[path.name])
        yield Row("... or decode every track", best(partial(load_and_decode, path)), PEER, theirs)
    for path in (paths[1], paths[-1]):
        yield Row(f"Pose {path.name} again", best(partial(oldbones.pose, oldbones.load(path), "Run", 0.1)))


if __name__ == "__main__":
    main(rows)
