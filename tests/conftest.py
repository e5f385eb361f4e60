import pytest

from support.orcr import Orcr
from support.providers import Agents
from support.repository import Repository
from support.shop import Shop
from support.tasks import Tasks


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
def agents(orcr):
    """Short forms of `orcr agent`, with the scripted providers `sh` (the default) and `repl`."""
    return Agents(orcr)


@pytest.fixture
def shop(orcr, repo):
    """That repository, set up for `orcr work` with scripted workers and reviewers."""
    return Shop(orcr, repo)
