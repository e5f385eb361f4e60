"""The real Claude Code and Codex in the real herdr, which must be on PATH: its sidebar, and agents started by hand."""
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


@pytest.mark.parametrize("command", ["claude", "codex --no-daemon", "codex"])
def test_one_started_by_hand_is_sent_to_awaited_and_read(orcr, agents, real, command):
    user = real.user / ".codex/config.toml"
    user.write_text(f'check_for_update_on_startup = false\n{user.read_text()}'
                    f'[projects."{orcr.cwd}"]\ntrust_level = "trusted"\n')
    theirs, gate = Herdr(orcr, "mine").start(), orcr.channel("gate")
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
