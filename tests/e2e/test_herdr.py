"""What is particular to herdr: finding it, its restarts, its sidebar, and the stand-in's likeness to it."""
import json
import socket
import threading

import pytest

from support.multiplexers import STAND_IN, Herdr
from support.orcr import SHARED
from support.processes import await_exit, eventually
from support.providers import Agents


@pytest.fixture
def herdr(orcr):
    return Herdr(orcr).choose()


def ask(orcr, run=None):
    return (run or orcr.out)("agent", "ask", "--path", "a_{rand}", "-p", "echo hello")


def test_auto_takes_herdr_if_found_and_starts_it_on_demand(orcr):
    agents = Agents(orcr)
    assert orcr.json("server", "status")["terminal"] == "tmux"
    herdr = Herdr(orcr, "crew")
    orcr.env["ORCR_HERDR_SESSION"] = "crew"
    orcr.run("server", "restart")
    before = orcr.json("server", "status")
    assert (before["terminal"], before["herdr"]["session_running"]) == ("herdr", False)
    assert before["integrations"]["claude"] == {"orcr": True, "herdr": False}

    assert agents.show(agents.idle("a"))["terminal"] == "herdr"
    eventually(lambda: agents.show("a").get("herdr_session") == "crew")
    after = orcr.json("server", "status")["herdr"]
    assert after["reachable"] and after["protocol"] >= 19 and after["socket"] == str(herdr.socket)


def test_a_missing_herdr_or_one_that_will_not_start_is_named(orcr):
    Agents(orcr)
    orcr.configure(terminal="herdr")
    assert "cannot find herdr" in ask(orcr, orcr.error)["message"]
    orcr.configure(herdr={"bin": "/bin/false"})
    orcr.run("server", "restart")
    assert "herdr did not start" in ask(orcr, orcr.error)["message"]


def test_too_old_a_protocol_is_refused(orcr, herdr):
    Agents(orcr)
    herdr.socket.parent.mkdir(parents=True)
    with socket.socket(socket.AF_UNIX) as listener:
        def answer_ping():
            with listener.accept()[0] as connection:
                connection.recv(4096)
                connection.sendall(b'{"id":"orcr","result":{"type":"pong","version":"0.7.5","protocol":17,"x":1}}\n')

        listener.bind(str(herdr.socket))
        listener.listen()
        threading.Thread(target=answer_ping, daemon=True).start()
        assert "herdr 0.7.5, whose protocol 17 is older than 19" in ask(orcr, orcr.error)["message"]


def test_the_sidebar_follows_an_agent(orcr, herdr):
    agents, go = Agents(orcr), orcr.channel("go")
    agents.run("team/a", f"read -r <{go}; echo why | orcr-hook blocked question; false", "-a", "repl")
    for status, next_step in [("working", go.put), ("blocked", lambda: orcr.run("agent", "send", "team/a", "echo .")),
                              ("idle", lambda: None)]:
        eventually(lambda: herdr.socket.exists() and herdr.panes().get("team/a", {}).get("status") == status)
        next_step()


def test_an_agent_is_not_left_in_herdrs_batch_mode(orcr, herdr):
    Agents(orcr)
    assert "SCHED_OTHER" in orcr.out("agent", "ask", "--name", "a", "-p", "chrt -p $$")


def test_after_a_restart_no_agent_runs_on_and_no_shell_gets_a_prompt(orcr, herdr):
    agents, told, ran = Agents(orcr), orcr.channel("told"), orcr.scratch / "ran"
    uuid = agents.run("a", f"(trap '' HUP; exec setsid sleep 600) >/dev/null & echo $! >{told}", "-a", "repl")
    pid = int(told.get())
    agents.wait(uuid)
    mine = herdr.shell()
    herdr.call("pane.rename", pane_id=mine, label="mine")
    orcr.run("server", "stop")
    herdr.stop()
    await_exit(pid)
    herdr.start()
    assert set(herdr.panes()) == {"a", "mine"}

    assert orcr.error("agent", "send", "a", f"touch {ran}")["code"] == "not_found"
    assert agents.wait(uuid, check=5)["reason"] == "lost"
    assert ask(orcr) == "hello"
    assert "a" not in herdr.panes() and "mine" in herdr.panes() and not ran.exists()


def fields_of(value, path=""):
    if isinstance(value, list):
        return {field for item in value for field in fields_of(item, path)}
    if isinstance(value, dict):
        return {field for key, item in value.items() for field in fields_of(item, f"{path}.{key}")}
    return {f"{path}={value}" if path.endswith((".type", ".code")) else f"{path}: {type(value).__name__}"}


@pytest.mark.skipif(not (SHARED / "lab/herdr").exists(), reason="the recordings are absent")
def test_the_stand_in_says_nothing_that_herdr_was_not_recorded_to_say(orcr):
    recorded, method = {}, None
    for file in (SHARED / "lab/herdr/recordings").iterdir():
        for line in map(json.loads, file.read_text().splitlines()):
            if isinstance(line.get("send"), dict):
                method = line["send"].get("method")
            elif "recv" in line:
                recorded.setdefault(method, set()).update(fields_of(line["recv"]))

    herdr = Herdr(orcr, program=STAND_IN).start()
    here, pane = str(orcr.cwd), {"pane_id": herdr.shell()}
    requests = [
        ("ping", {}), ("workspace.create", {"label": "b", "cwd": here}), ("workspace.list", {}), ("pane.list", {}),
        *(("layout.apply", {"workspace_id": workspace, "root": {"type": "pane", "command": [program], "cwd": here}})
          for workspace, program in [("w1", "cat"), ("w9", "cat"), ("w1", "/no/such/program")]),
        ("pane.report_agent", {**pane, "source": "custom:orcr", "agent": "x", "state": "idle", "seq": 1}),
        ("agent.list", {}), ("pane.rename", {"pane_id": "w2:p2", "label": "a"}),
        ("tab.rename", {"tab_id": "w2:t2", "label": "a"}),
        ("pane.move", {**pane, "destination": {"type": "new_workspace", "label": "idle"}}),
        *[("pane.get", pane), ("pane.process_info", pane), ("pane.send_text", {**pane, "text": "x"}),
          ("pane.read", {**pane, "source": "visible"}), ("pane.close", pane)] * 2]
    for method, params in requests:
        assert fields_of(herdr.exchange(method, **params)) <= recorded[method], method
    assert herdr.exchange("pane.read", **pane, source="all")["error"]["code"] == "invalid_request"
    herdr.socket.with_name("invalid-requests").unlink()
