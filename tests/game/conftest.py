import pytest
from support.dbc_files import CLIENTS
from support.mpq_files import write_archive, write_tree
from support.small_game import game_files


@pytest.fixture(scope="session", params=CLIENTS)
def any_client(request, tmp_path_factory):
    """The small game as each client has it, packed."""
    return write_archive(tmp_path_factory.mktemp("client") / "common.MPQ", game_files(request.param))


@pytest.fixture(scope="session")
def packed(tmp_path_factory):
    return write_archive(tmp_path_factory.mktemp("packed") / "common.MPQ", game_files())


@pytest.fixture
def tree(tmp_path):
    return write_tree(tmp_path / "tree", game_files())
