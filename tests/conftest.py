import pytest
from hypothesis import settings

from oldbones.cli.main import run
from oldbones.sample.writing import write_sample

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def no_user_data(monkeypatch):
    monkeypatch.delenv("OLDBONES_DATA", raising=False)


@pytest.fixture
def cli(capsys):
    """Runs a command line in this process, and gives (status, stdout, stderr)."""

    def call(*arguments):
        status = run([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return call


@pytest.fixture(scope="session")
def scarab(tmp_path_factory):
    """The sample's .m2, which tests must not change."""
    return write_sample(tmp_path_factory.mktemp("sample"))
