"""The real files and expected values, which live outside the project."""

import json
import os
from pathlib import Path

import numpy as np
import pytest

SHARED = Path(os.environ.get("OLDBONES_SHARED", Path(__file__).parents[3] / "shared"))
CORPUS = SHARED / "corpus"


def need(present, what):
    """Skip a test when something outside the project is absent. In CI, fail it."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is absent")


def corpus_file(name):
    """The first corpus file whose path ends with `name`."""
    need(CORPUS.is_dir(), "the corpus")
    return min(CORPUS.rglob(name))


def each_file(pattern):
    """Runs a test once for each matching corpus file, given as `path`."""
    paths = sorted(path for path in CORPUS.rglob(pattern, case_sensitive=False) if path.is_file())
    return _each("path", paths, [path.relative_to(CORPUS).as_posix() for path in paths])


def each_row(table):
    """Runs a test once for each row of a table of expected values, given as `row` with its `path` added."""
    source = SHARED / "expected" / f"{table}.jsonl"
    rows = [json.loads(line) for line in source.read_text("utf-8").splitlines()] if source.exists() else []
    return _each("row", [row | {"path": CORPUS / row["file"]} for row in rows], [row["file"] for row in rows])


def _each(argument, values, ids):
    if values:
        return pytest.mark.parametrize(argument, values, ids=ids)
    return lambda test: lambda: need(False, "the corpus")


def worst_miss(points, positions):
    """How far the farthest of `points` is from its nearest position."""
    offsets = np.asarray(points)[:, None] - positions[None]
    return np.linalg.norm(offsets, axis=2).min(axis=1).max()
