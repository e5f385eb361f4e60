"""Agents that the user started in herdr sessions of their own. Here a script plays Claude Code."""
import pytest

from support.bus import Bus
from support.multiplexers import Herdr
from support.orcr import SOURCE
from support.processes import await_exit, eventually
from support.providers import Agents
from support.terminal import Terminal

PATH = "unmanaged/my_work/w1_p1"


@pytest.fixture
def theirs(orcr):
    orcr.configure(terminal="tmux", timings={"idle_after": "1ms", "kill_after": "1ms"}, concurrency={"max": 1})
    return Herdr(orcr, "My-Work")


@pytest.fixture
def fleet(orcr, theirs):
    return Agents(orcr)


def start_claude(theirs):
    pane = theirs.shell()
    theirs.type(pane, f"/usr/bin/python3 {SOURCE}/tests/support/scripted_claude.py\r")
    eventually(lambda: "scripted and ready" in theirs.screen(pane))
    theirs.report(pane, "claude", "idle")
    return pane


def found(orcr, path=PATH):
    return orcr.await_event("agent.created", path=path, managed=False)["uuid"]


def test_one_is_listed_sent_to_awaited_and_read_but_never_moved(orcr, fleet, theirs):
    orcr.run("server", "start")
    pane, go = start_claude(theirs.start()), orcr.channel("go")
    uuid = found(orcr)
    agent = fleet.show(uuid)
    assert [agent[key] for key in ["managed", "agent", "status", "herdr_session", "cwd"]] == [
        False, "claude", "idle", "My-Work", str(orcr.cwd)]
    assert (fleet.paths("--unmanaged"), fleet.paths("--managed")) == ([PATH], [])
    assert orcr.out("agent", "send", "--wait", PATH, "echo quick") == "quick"  # herdr never hears of it.

    assert orcr.json("agent", "send", PATH, f"read -r <{go}; echo slow")["delivered_while"] == "idle"
    waiter = orcr.spawn("agent", "wait", PATH)
    orcr.run("server", "restart")
    assert fleet.show(PATH)["status"] == "working"
    go.put()
    assert (waiter.wait(), fleet.response(PATH)) == (0, "slow")
    assert [entry["text"] for entry in orcr.json("agent", "logs", PATH)["entries"][:2]] == ["echo quick", "quick"]

    orcr.await_event("agent.ended", uuid=fleet.run("own", "echo it has a slot"), exit_reason="reaped")
    assert [fleet.show(PATH)[key] for key in ["uuid", "status", "pane_id"]] == [uuid, "idle", pane]
    assert orcr.json("server", "status")["counts"]["unmanaged"] == 1
    with Terminal(orcr, "agent", "attach", PATH) as terminal:
        terminal.await_text("ready")
        terminal.type(theirs.detach_keys)
        terminal.await_text("detached")


def test_killing_one_needs_force(orcr, fleet, theirs):
    start_claude(theirs.start())
    found(orcr)
    pid = int(orcr.out("agent", "send", "--wait", PATH, "echo $PPID"))
    assert orcr.json("agent", "kill", "**", check=7)["skipped"][0]["reason"] == "force_required"
    assert orcr.out("agent", "kill", "--force", PATH) == f"killed {PATH}"
    await_exit(pid)
    assert fleet.wait(PATH, check=5)["reason"] == "killed"


def test_the_shell_that_one_leaves_gets_no_prompt(orcr, fleet, theirs):
    pane = start_claude(theirs.start())
    uuid, keys = found(orcr), orcr.scratch / "keys"
    pid = int(orcr.out("agent", "send", "--wait", PATH, "echo $PPID"))
    keys.write_text("touch ran\r")
    with Bus(orcr) as bus:
        seen = bus.ask("terminal.strangers", {}, service="herdr")[1]["agents"][0]
        write = {"terminal_id": seen["terminal_id"], "file": str(keys)}
        theirs.report(pane, "claude", "blocked")
        assert bus.ask("terminal.write", write, service="herdr")[1]["details"] == {"reason": "dialog_open"}
        theirs.type(pane, "/exit\r")
        await_exit(pid)
        eventually(lambda: bus.ask("terminal.write", write, service="herdr")[1]["code"] == "not_found")
    assert keys.exists()
    assert orcr.await_event("agent.ended", uuid=uuid)["exit_reason"] is None
    assert fleet.wait(uuid, check=5)["reason"] == "failed"


def test_one_without_files_mirrors_herdr_until_its_session_stops(orcr, fleet):
    theirs = Herdr(orcr, "default").start()
    pane = theirs.shell()
    theirs.type(pane, "bash -c 'echo Proceed$?; exec -a scripted-gemini cat'\r")
    eventually(lambda: "Proceed0" in theirs.screen(pane))
    theirs.report(pane, "gemini", "working")
    uuid = found(orcr, "unmanaged/default/w1_p1")
    fleet.await_status(uuid, "working")
    theirs.report(pane, "gemini", "blocked")
    assert "Proceed0" in fleet.wait(uuid, check=4)["blocked_detail"]
    assert orcr.error("agent", "send", uuid, "yes")["details"]["reason"] == "dialog_open"
    theirs.report(pane, "gemini", "idle")
    fleet.await_status(uuid, "idle")
    theirs.stop()
    orcr.await_event("agent.ended", uuid=uuid)


def test_names_that_collide_are_set_apart(orcr, fleet, theirs):
    for session in theirs, Herdr(orcr, "my.work"):
        start_claude(session.start())
    eventually(lambda: len(fleet.paths()) == 2)
    first, second = fleet.paths()
    assert first == PATH and second.startswith(PATH + "_") and len(second) == len(PATH) + 7
