"""One suite for the real Claude Code and Codex TUIs, against the scripted model."""
import json
import time

import pytest

from support.processes import is_running
from support.real_agents import do


@pytest.fixture(params=["claude", "codex"])
def provider(request, orcr, real):
    orcr.configure(defaults={"agent": request.param})
    return request.param


def start(agents, prompt=None, *options):
    return agents.run("a", prompt, "--trust", *options)


def reply_to(orcr, prompt):
    return orcr.out("agent", "send", "--wait", "a", "-", input=prompt)


@pytest.fixture
def press(agents, multiplexer):
    return lambda keys: multiplexer.type(agents.show("a")["pane_id"], keys)


def test_ask_two_turns_a_tool_and_resume(orcr, agents, provider):
    assert orcr.out("agent", "ask", "--name", "a", "--trust", "-p", "first") == "echo: first"
    orcr.run("agent", "kill", "a", check=7)
    start(agents, "second", "--resume", "a", "--allow-tools", "Bash(touch:*)")
    agents.wait("a")
    assert agents.response("a") == "echo: second"
    assert reply_to(orcr, do({"text": "Running.", "shell": "touch made"}, {"text": "Made."})) == "Made."
    assert (orcr.cwd / "made").exists()

    entries = orcr.json("agent", "logs", "a")["entries"]
    assert [entry["text"].strip() for entry in entries[:4]] == ["first", "echo: first", "second", "echo: second"]
    assert [entry["kind"] for entry in entries[-3:]] == ["tool_use", "tool_result", "text"]
    agent = agents.show("a")
    assert agent["tokens"] == {"input": 300, "output": 21, "cached": 90000} and 0 < agent["context_percent"] < 20


def test_awkward_text_arrives_once_as_a_prompt(orcr, agents, real, provider):
    start(agents, "/exit")
    agents.wait("a")
    large = "línea 日本語 🙂 see a.png\n" * 3300 + "end"
    assert len(large.encode()) > 100_000
    prompts = ["/clear", "!touch ran", "exit", "a\x1b[201~b", "ends in \\", "$name", "@README.md", large]
    for prompt in prompts:
        reply_to(orcr, prompt)
    arrived = [prompt.removeprefix("Message: ").strip() for prompt in real.prompts()]
    assert arrived == ["/exit", *(prompt.replace("\x1b", "") for prompt in prompts)]
    assert not (orcr.cwd / "ran").exists()


def test_a_draft_is_not_submitted(orcr, agents, real, provider, press):
    start(agents)
    agents.wait("a")
    press("\x1b[200~my draft\nof two lines\x1b[201~")
    assert reply_to(orcr, "only this") == "echo: only this"
    assert [prompt.strip() for prompt in real.prompts()] == ["only this"]


def test_a_mid_turn_send_is_taken_and_the_wait_covers_it(orcr, agents, provider):
    began, gate = orcr.channel("began"), orcr.channel("gate")
    uuid = start(agents, do({"began": began, "gate": gate, "text": "first"}))
    began.get()
    sender = orcr.spawn("agent", "send", "a", "and this")
    orcr.await_event("agent.status_changed", uuid=uuid, input_seq=2)
    gate.put()  # Codex gives its receipt only once the model's call has returned.
    assert sender.communicate()[0] == "a delivered (while working) input_seq=2\n"
    agents.wait("a")
    assert agents.response("a") == "echo: and this"


def test_esc_ends_the_wait_and_interrupt_replaces_the_turn(orcr, agents, provider, press):
    began, never = orcr.channel("began"), orcr.channel("never")
    slow = do({"began": began, "gate": never})
    start(agents, slow)
    began.get()
    press("\x1b")
    assert agents.wait("a", check=4)["blocked_by"] == "interrupt"
    orcr.run("agent", "send", "a", slow)
    began.get()
    assert orcr.out("agent", "send", "--interrupt", "--wait", "a", "instead") == "echo: instead"


def test_a_question_blocks_until_it_is_answered(orcr, agents, real, provider):
    start(agents, do({"ask": "Which colour?"}, {"text": "Asked."}))
    outcome = agents.wait("a", check=4)
    assert (outcome["reason"], outcome["blocked_detail"]) == ("blocked:question", "Which colour? (Red, Blue)")
    orcr.run("agent", "send", "a", "Ultramarine")
    agents.wait("a")
    assert "Ultramarine" in real.records("request")[-1]["last"]


def test_a_permission_prompt_is_answered_only_by_answer(orcr, agents, real, provider):
    real.write(".claude/settings.json", {"permissions": {"ask": ["Bash(touch:*)"]}})
    orcr.configure(providers={"codex": {"command": ["codex", "-a", "on-request"]}})
    escalate = {"sandbox_permissions": "require_escalated", "justification": "May I?"} if provider == "codex" else {}
    start(agents)
    for answer, file in [("--deny", "denied"), ("--allow", "allowed")]:
        orcr.run(
            "agent", "send", "--queue", "a", do({"shell": f"touch {file}", "input": escalate}, {"text": "Went on."})
        )
        assert agents.wait("a", check=4)["blocked_detail"] == f"Bash: touch {file}"
        assert orcr.error("agent", "send", "a", "hello")["exit"] == 7
        orcr.run("agent", "answer", "a", answer)
        agents.wait("a")
    assert not (orcr.cwd / "denied").exists() and (orcr.cwd / "allowed").exists()


def test_provider_errors_block_and_are_never_a_reply(orcr, agents, provider):
    start(agents, "hello")
    agents.wait("a")
    for step, kind in [({"status": 401}, "login"), ({"status": 500}, "unknown"),
                       ({"status": 429, "error": "usage_limit_reached"}, "limit")]:
        error = orcr.error("agent", "send", "--wait", "a", do(step))
        assert (error["exit"], error["details"]["blocked_kind"]) == (4, kind)
        assert agents.wait("a", check=4)["reason"] == f"blocked:{kind}"
        assert orcr.error("agent", "logs", "a", "--last-response")["details"]["cause"] == "no_final_response"
    if provider == "codex":
        assert abs(agents.show("a")["resets_at"] / 1000 - time.time() - 3600) < 120


def test_without_trust_the_dialog_is_reported_and_left_open(orcr, agents, real, provider):
    settings = [real.user / ".claude.json", real.user / ".codex/config.toml"]
    error = orcr.error("agent", "ask", "--name", "a", "-p", "hello")
    assert error["exit"] == 4 and "--trust" in error["message"]
    assert orcr.error("agent", "send", "a", "hello")["exit"] == 7
    assert not any("trusted" in file.read_text() or 'Accepted": true' in file.read_text() for file in settings)
    assert real.prompts() == []


def test_read_only_changes_nothing(orcr, provider):
    script = do({"shell": "touch made"}, {"text": "Tried."})
    assert orcr.out("agent", "ask", "--name", "a", "--trust", "--permissions", "read-only", "-p", script) == "Tried."
    assert not (orcr.cwd / "made").exists()


def test_it_commits_in_a_worktree_and_calls_orcr_under_the_default_profile(orcr, repo, provider):
    worktree = orcr.scratch / "worktree"
    repo.git("worktree", "add", "-q", "-b", "side", worktree)
    script = do(
        {"shell": "git commit --allow-empty -m Made"}, {"shell": "orcr agent run --name child -a sh"}, {"text": "."}
    )
    orcr.run("agent", "ask", "--name", "a", "--trust", "--cwd", worktree, "-p", script,
             "--allow-tools", "Bash(git commit:*),Bash(orcr:*)")
    assert repo.git("log", "-1", "--format=%s", "side") == "Made"
    assert orcr.json("agent", "ls", "child")["agents"][0]["parent_path"] == "a"


def test_a_turn_outlives_the_server_and_kill_ends_everything(orcr, agents, provider):
    began, gate = orcr.channel("began"), orcr.channel("gate")
    start(agents, do({"began": began, "gate": gate, "text": "Still here."}))
    began.get()
    waiter = orcr.spawn("agent", "wait", "a")
    for part in ["agents", "tmux", "herdr", "broker", "supervisor"]:
        orcr.crash(part)
    gate.put()
    assert waiter.wait() == 0 and agents.response("a") == "Still here."
    job = json.loads(open(agents.show("a")["data_dir"] + "/.orcr/job.json").readlines()[-1])
    orcr.run("agent", "kill", "a")
    assert not is_running(job["pid"])
