"""The real Claude Code and Codex in the real herdr, which must be on PATH: its sidebar, and agents started by hand."""
import contextlib
import os
from pathlib import Path

import pytest

from support.multiplexers import REAL_HERDR, Herdr
from support.processes import eventually
from support.real_agents import do

pytestmark = pytest.mark.skipif(not REAL_HERDR, reason="herdr is not on PATH")
PATH = "unmanaged/mine/w1_p1"


@pytest.mark.parametrize("provider", ["claude", "codex"])
def test_the_sidebar_shows_the_true_state(orcr, agents, real, multiplexer, provider):
    gate = orcr.channel("gate")
    agents.wait(agents.run("a", "hello", "-a", provider, "--trust"))
    for status, next_step in [("idle", lambda: orcr.run("agent", "send", "a", do({"gate": gate, "text": "."}))),
                              ("working", gate.put),
                              ("idle", lambda: orcr.run("agent", "send", "a", do({"status": 401}))),
                              ("blocked", lambda: None)]:
        eventually(lambda: multiplexer.panes()["a"]["status"] == status)
        next_step()


@pytest.fixture
def theirs(orcr, agents, real):
    """A session of the user's, who trusts the project in Codex."""
    settings = real.user / ".codex/config.toml"
    settings.write_text(f'check_for_update_on_startup = false\n{settings.read_text()}'
                        f'[projects."{orcr.cwd}"]\ntrust_level = "trusted"\n')
    yield Herdr(orcr, "mine").start()
    for program in Path("/proc").glob("[0-9]*/exe"):  # Codex's shared server, which it copies into this home.
        with contextlib.suppress(OSError):
            if program.readlink().is_relative_to(real.user):
                os.kill(int(program.parent.name), 9)


def test_two_codexes_that_share_a_server_are_told_apart(orcr, agents, theirs):
    paths = [PATH, "unmanaged/mine/w2_p1"]
    for path in paths:
        pane = theirs.shell()
        theirs.type(pane, "codex\r")
        agents.await_status(orcr.await_event("agent.created", path=path)["uuid"], "idle")
        theirs.type(pane, f"\x1b[200~typed in {path} \x1b[201~\r")
        eventually(lambda: "echo: typed in" in theirs.screen(pane))
    callers = [orcr.spawn("agent", "send", "--wait", path, "the same") for path in paths]
    assert [caller.communicate()[0] for caller in callers] == ["echo: the same\n"] * 2
    for path in paths:
        assert orcr.json("agent", "logs", path)["entries"][0]["text"].strip() == f"typed in {path}"


@pytest.mark.parametrize("command", ["claude", "codex --no-daemon", "codex"])
def test_one_started_by_hand_is_sent_to_awaited_and_read(orcr, agents, theirs, command):
    gate = orcr.channel("gate")
    pane = theirs.shell()
    theirs.type(pane, command + "\r")
    uuid = orcr.await_event("agent.created", path=PATH)["uuid"]
    if command == "claude":
        assert "Trust this" in agents.wait(PATH, check=4)["blocked_detail"]
        assert orcr.error("agent", "send", PATH, "hello")["details"]["reason"] == "dialog_open"
        theirs.type(pane, "\x1b[B")
        eventually(lambda: any("❯" in line and "Yes" in line for line in theirs.screen(pane).splitlines()))
        theirs.type(pane, "\r")
    agents.await_status(uuid, "idle")
    for word in ["one", "two", "three"]:
        assert orcr.out("agent", "send", "--wait", PATH, word) == f"echo: {word}"

    orcr.run("agent", "send", PATH, do({"gate": gate, "text": "At last."}))
    assert agents.show(PATH)["status"] == "working"
    gate.put()
    agents.wait(PATH)
    assert agents.response(PATH) == "At last."
    assert [entry["text"].strip() for entry in orcr.json("agent", "logs", PATH)["entries"][:2]] == ["one", "echo: one"]

    theirs.type(pane, "\x1b[200~/clear\x1b[201~\r")
    eventually(lambda: "At last." not in theirs.screen(pane))
    assert orcr.out("agent", "send", "--wait", PATH, "anew") == "echo: anew"
    orcr.run("agent", "kill", "--force", PATH)
