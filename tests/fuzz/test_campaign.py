"""A short, seeded run of the fuzzer."""

import json

from fuzz.children import run_module
from fuzz.targets import TARGETS

INPUTS = 100


def test_damaged_files_give_a_result_or_one_line(tmp_path, pytestconfig):
    # Checked kernels are kept apart, or they would push out the usual ones.
    checked = {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(pytestconfig.cache.mkdir("checked-kernels"))}
    run_module("fuzz.campaign", ".", "--inputs", INPUTS, "--seconds", "inf", folder=tmp_path, **checked)
    counts = json.loads((tmp_path / "counts.json").read_text())
    assert counts.keys() == TARGETS.keys()
    for outcomes in counts.values():
        assert outcomes.get("read"), "nothing got past the reader, so nothing after it was tried"
        assert sum(outcomes.values()) == INPUTS
