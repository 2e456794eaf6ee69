"""Clips that are decoded together have the keys that each has alone."""

import numpy as np
import pytest
from support.corpus import corpus_file

import oldbones
from oldbones.model import Channel
from oldbones.model.series import decode_runs


@pytest.mark.parametrize("name", ["Jaina.m2", "FaerieDragon2.m2", "Hobgoblin.M2"])
@pytest.mark.parametrize("channel", [Channel.TRANSLATION, Channel.ROTATION, Channel.OPACITY])
def test_corpus_clips(name, channel):
    clips = oldbones.load(corpus_file(name)).animations
    together = [tracks for _, tracks in decode_runs(clips, channel)]
    assert len(together) < len(clips)
    for field in ("key_counts", "times", "values", "periods"):
        joined = (
            np.concatenate([getattr(tracks, field) for tracks in banks])
            for banks in (together, [clip.tracks(channel) for clip in clips])
        )
        np.testing.assert_array_equal(*joined)
