import pytest

from support.multiplexers import REAL_HERDR, Herdr, Tmux
from support.orcr import Orcr
from support.providers import Agents
from support.repository import Repository
from support.shop import Shop
from support.tasks import Tasks


def pytest_generate_tests(metafunc):
    """End-to-end tests of agents run on both terminals."""
    names = metafunc.fixturenames
    if "multiplexer" in names and "shop" not in names and metafunc.definition.path.parent.name == "e2e":
        metafunc.parametrize("multiplexer", [Tmux, Herdr], ids=["tmux", "herdr"], indirect=True)


@pytest.fixture
def orcr():
    """orcr with a scratch home of its own. Whatever it started is ended afterwards."""
    with Orcr() as instance:
        yield instance
        print(instance.server_log())  # Shown if the test fails.


@pytest.fixture
def repo(orcr):
    """A git repository with one commit, which is where `orcr` runs."""
    repository = Repository(orcr.scratch / "project", orcr.env)
    orcr.cwd = repository.path
    return repository


@pytest.fixture
def tasks(orcr, repo):
    """The tasks of that repository."""
    return Tasks(orcr)


@pytest.fixture
def multiplexer(request, orcr):
    """The terminal that agents get. A test that runs on one alone has the real herdr if it is on PATH, else tmux."""
    return getattr(request, "param", Herdr if REAL_HERDR else Tmux)(orcr).choose()


@pytest.fixture
def agents(orcr, multiplexer):
    """Short forms of `orcr agent`, with the scripted providers `sh` (the default) and `repl`."""
    return Agents(orcr)


@pytest.fixture
def shop(orcr, repo, multiplexer):
    """That repository, set up for `orcr work` with scripted workers and reviewers."""
    return Shop(orcr, repo)
