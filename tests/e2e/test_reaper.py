"""Parking, reaping, deadlines, lost panes, leases and history."""
import os
from pathlib import Path

from support.processes import await_exit
from support.terminal import Terminal


def test_an_idle_agent_is_parked_and_a_send_brings_it_back(orcr, agents, multiplexer):
    orcr.configure(timings={"idle_after": "50ms"})
    go = orcr.channel("go")
    agents.idle("kept", "--gc", "never")
    uuid = agents.run("team/a", "echo one", "-a", "repl")
    parked = orcr.await_event("agent.status_changed", uuid=uuid, status="parked")
    moved = orcr.await_event("agent.location_changed", since=parked["seq"], uuid=uuid)
    assert multiplexer.panes()["team/a"]["workspace"] == "idle"
    assert agents.wait("team/a")["reason"] == "turn_complete"

    assert orcr.json("agent", "send", "team/a", f"read -r <{go}")["delivered_while"] == "parked"
    orcr.await_event("agent.location_changed", since=moved["seq"], uuid=uuid)
    assert [multiplexer.panes()[path]["workspace"] for path in ["team/a", "kept"]] == ["team", "default"]


def test_a_parked_agent_is_reaped_and_its_reply_stays(orcr, agents):
    orcr.configure(timings={"idle_after": "10ms", "kill_after": "10ms"})
    uuid = agents.run("a", "echo kept")
    orcr.await_event("agent.ended", uuid=uuid, exit_reason="reaped")
    assert agents.wait("a")["next"] == {"kind": "logs_history", "command": f"orcr agent logs {uuid}"}
    assert agents.response("a") == "kept"


def test_a_timeout_ends_an_agent_that_works_or_is_queued(orcr, agents):
    orcr.configure(concurrency={"max": 1})
    assert orcr.error("agent", "ask", "--name", "a", "--timeout", "150ms", "-p", "sleep 600")["exit"] == 3
    agents.idle("holder")
    assert agents.wait(agents.run("b", "echo hi", "--timeout", "50ms"), check=5)["reason"] == "timeout"


def test_a_lost_pane_is_reported_and_its_processes_end(orcr, agents, multiplexer):
    pids = orcr.channel("pids")
    for end_pane in [multiplexer.close, lambda _: multiplexer.stop(), lambda _: multiplexer.stop(9)]:
        uuid = agents.run("a", f"trap '' HUP; echo $$ >{pids}; sleep 600")
        pid = int(pids.get())
        end_pane(orcr.await_event("agent.location_changed", uuid=uuid)["pane_id"])
        assert agents.wait(uuid, check=5)["reason"] == "lost"
        await_exit(pid)
        orcr.await_event("agent.ended", uuid=uuid, exit_reason="lost")
    assert orcr.out("agent", "ask", "--name", "a", "-p", "echo anew") == "anew"


def test_a_lease_postpones_parking_until_it_expires(orcr, agents):
    orcr.configure(timings={"idle_after": "1ms", "attach_lease_ttl": "1s"})
    go, began = orcr.channel("go"), orcr.channel("began")
    uuid = agents.run("a", f"echo >{began}; read -r <{go}; echo .")
    began.get()
    orcr.await_event("agent.location_changed", uuid=uuid)
    lease = orcr.call("agent.attach.prepare", {"target": "a"})
    go.put()
    parked = orcr.await_event("agent.status_changed", uuid=uuid, status="parked")
    assert orcr.await_event("attach.ended", lease_id=lease["lease_id"], reason="expired")["seq"] < parked["seq"]
    assert orcr.call("agent.attach.heartbeat", {"lease_id": lease["lease_id"]}) == {"ok": False}


def test_attach_is_read_only_until_takeover(orcr, agents, multiplexer):
    uuid = agents.run("a", "echo on the screen >&2", "-a", "repl")
    agents.wait("a")
    for options, word in [([], "watched"), (["--takeover"], "typed")]:
        with Terminal(orcr, "agent", "attach", "a", *options) as terminal:
            terminal.await_text("on the screen")
            terminal.type(f"\x1b[200~echo {word}\x1b[201~\r")
            if options:
                orcr.await_event("agent.turn_completed", uuid=uuid, input_seq=2)
            terminal.type(multiplexer.detach_keys)
            terminal.await_text("detached a")
    assert agents.response("a") == "typed"


def test_kill_asks_at_a_terminal(orcr, agents):
    agents.idle("a")
    for answer, outcome in [("n", "aborted"), ("y", "killed a")]:
        with Terminal(orcr, "agent", "kill", "*") as terminal:
            terminal.await_text("[y/N]")
            terminal.type(answer + "\r")
            terminal.await_text(outcome)


def test_old_history_goes_but_an_agents_own_files_wait_for_prune(orcr, agents):
    folders = {}
    for name, prompt in [("plain", "echo ."), ("wrote", 'echo . | tee "$ORCR_AGENT_DATA_DIR/notes"')]:
        orcr.run("agent", "ask", "--name", name, "-p", prompt)
        orcr.run("agent", "kill", name, check=7)  # Returns once its processes are gone.
        folders[name] = Path(agents.show(name)["data_dir"])
    orcr.call("agent.forget", {"ended_before": 2**60})
    assert agents.paths("--all") == []
    assert not folders["plain"].parent.exists() and os.listdir(folders["wrote"]) == ["notes"]
    assert orcr.json("server", "prune")["folders"] == [str(folders["wrote"])]
    assert os.listdir(orcr.home / "data") == []
