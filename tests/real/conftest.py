import pytest

from support.real_agents import RealAgents


@pytest.fixture
def real(orcr, repo, agents):
    with RealAgents(orcr) as instance:
        yield instance
        for path in agents.paths():  # Shown if the test fails.
            print(*filter(None, orcr.run("agent", "screen", path, check=None).stdout.splitlines()), sep="\n")
        for spool in orcr.home.rglob("spool"):
            print(*(line[:90] + line[90:][-200:] for line in spool.read_text().splitlines()[-30:]), sep="\n")
        print(instance.records("request")[-1:])
