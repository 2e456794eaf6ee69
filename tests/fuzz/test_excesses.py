"""Each limit stops a small input that asks for too much, within caps on memory and time."""

import pytest

pytest.importorskip("resource")

from fuzz.children import run_module
from fuzz.excesses import EXCESSES
from oldbones import limits


@pytest.mark.parametrize("name", EXCESSES)
def test_an_excess_is_stopped_by_its_limit(name, tmp_path):
    said = run_module("fuzz.excesses", name, folder=tmp_path).splitlines()
    if EXCESSES[name].limit is None:
        assert said == []
    else:
        limit = getattr(limits, EXCESSES[name].limit)
        (line,) = said
        assert f"limit of {limit.most:,}" in line
        assert limit.what.split()[0] in line


def test_every_limit_has_an_excess():
    """Particles are thinned out, and not refused."""
    stated = {name for name, limit in vars(limits).items() if isinstance(limit, limits.Limit)}
    assert stated - {"PARTICLES"} == {excess.limit for excess in EXCESSES.values()} - {None}
