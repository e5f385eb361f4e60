"""Services are replaced while agents run."""
from support.multiplexers import Herdr, Tmux
from support.orcr import SOURCE
from support.providers import Agents


def test_the_python_reaper_takes_over_from_the_built_in_one(orcr):
    agents, go = Agents(orcr), orcr.channel("go")
    orcr.configure(timings={"idle_after": "10ms", "kill_after": "10ms"})
    first = agents.run("a", f"read -r <{go}; echo done")
    agents.await_status(first, "working")

    orcr.configure(services={"reaper": {"command": ["/usr/bin/python3", str(SOURCE / "tools/examples/reaper.py")]}})
    orcr.run("server", "restart", "reaper")
    assert "reaper.py" in open(f"/proc/{orcr.pid_of('reaper')}/cmdline").read()
    go.put()
    orcr.await_event("agent.ended", uuid=first, exit_reason="reaped")
    assert agents.response(first) == "done"

    pid = orcr.pid_of("reaper")
    orcr.crash("broker")
    assert orcr.error("agent", "ask", "--name", "b", "--timeout", "100ms", "-p", "sleep 600")["code"] == "timeout"
    assert orcr.call("reaper.tally") == {"park": 1, "reap": 1, "time_out": 1} and orcr.pid_of("reaper") == pid


def test_an_agent_stays_with_the_bridge_that_started_it(orcr):
    agents, tmux, herdr = Agents(orcr), Tmux(orcr), Herdr(orcr)
    for multiplexer in tmux, herdr:
        multiplexer.choose()
        orcr.run("server", "restart")
        agents.idle(f"on_{multiplexer.name}", "-a", "repl")
    tmux.choose()
    orcr.run("server", "restart")
    for multiplexer in tmux, herdr:
        path = f"on_{multiplexer.name}"
        assert orcr.out("agent", "send", "--wait", path, "echo still here") == "still here"
        assert (agents.show(path)["terminal"], list(multiplexer.panes())) == (multiplexer.name, [path])
