import pytest

from support.real_agents import RealAgents


@pytest.fixture
def real(orcr, repo, agents):
    with RealAgents(orcr) as instance:
        yield instance
        for path in agents.paths():  # Shown if the test fails.
            print(agents.show(path), orcr.run("agent", "screen", path, check=None).stdout, sep="\n")
