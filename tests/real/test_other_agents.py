"""The real Gemini CLI, pi and opencode, against the scripted model."""
import subprocess

import pytest

from support.real_agents import do

pytestmark = pytest.mark.skipif(
    int(subprocess.check_output(["node", "--version"], text=True)[1:].split(".")[0]) < 20, reason="needs Node 20")


@pytest.mark.parametrize("provider", ["gemini", "pi", "opencode"])
def test_two_turns_a_tool_an_error_and_resume(orcr, agents, real, provider):
    before = {file: file.read_bytes() for file in real.user.rglob("settings.json")}
    agents.run("a", "first", "-a", provider, "--trust", "--permissions", "bypass")
    agents.wait("a")
    assert agents.response("a") == "echo: first"
    assert orcr.out("agent", "send", "--wait", "a", do({"shell": "touch made"}, {"text": "Made."})) == "Made."
    assert (orcr.cwd / "made").exists()
    assert orcr.out("agent", "send", "--wait", "a", "/quit") == "echo: Message: /quit"
    assert orcr.error("agent", "send", "--wait", "a", do({"status": 401}))["exit"] == 4

    assert "tool_use" in [entry["kind"] for entry in orcr.json("agent", "logs", "a")["entries"]]
    assert agents.show("a")["tokens"] == {"input": 400, "output": 28, "cached": 120000}
    orcr.run("agent", "kill", "a")
    assert orcr.out("agent", "ask", "--name", "b", "--resume", "a", "--trust", "-p", "again") == "echo: again"
    assert all(b"orcr" not in file.read_bytes() for file in before)


@pytest.mark.parametrize("provider", ["gemini", "pi", "opencode"])
def test_read_only_changes_nothing(orcr, real, provider):
    write = {"gemini": {"shell": "touch made"}, "pi": {"tool": "write", "input": {"path": "made", "content": ""}},
             "opencode": {"tool": "write", "input": {"filePath": "made", "content": ""}}}[provider]
    assert orcr.out("agent", "ask", "--name", "a", "-a", provider, "--trust", "--permissions", "read-only",
                    "-p", do(write, {"text": "Tried."})) == "Tried."
    assert not (orcr.cwd / "made").exists()


def test_gemini_asks_before_a_command(orcr, agents, real):
    agents.idle("a", "-a", "gemini", "--trust")
    for answer, file in [("--deny", "denied"), ("--allow", "allowed")]:
        orcr.run("agent", "send", "a", do({"shell": f"touch {file}"}, {"text": "Went on."}))
        assert f"touch {file}" in agents.wait("a", check=4)["blocked_detail"]
        orcr.run("agent", "answer", "a", answer)
        agents.wait("a")
    assert not (orcr.cwd / "denied").exists() and (orcr.cwd / "allowed").exists()
