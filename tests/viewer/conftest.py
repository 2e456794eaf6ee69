import shutil

import pytest

from oldbones.sample.writing import write_sample


@pytest.fixture(scope="session")
def pristine_sample(tmp_path_factory):
    return write_sample(tmp_path_factory.mktemp("sample")).parent


@pytest.fixture
def scarab(pristine_sample, tmp_path):
    """A copy of the sample, which a test may change."""
    return shutil.copytree(pristine_sample, tmp_path / "models") / "Scarab.m2"
