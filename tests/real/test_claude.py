"""What only Claude Code does."""
from support.real_agents import do


def start(agents, prompt, *options):
    return agents.run("a", prompt, "-a", "claude", "--trust", *options)


def test_a_background_subagent_holds_the_turn(orcr, agents, real):
    orcr.configure(timings={"idle_after": "1ms"})
    began, gate = orcr.channel("began"), orcr.channel("gate")
    child = {"description": "child", "subagent_type": "general-purpose",
             "prompt": do({"began": began, "gate": gate, "text": "Child result.", "tokens": 50_000})}
    start(
        agents,
        do({"tool": "Agent", "input": child}, {"text": "Launched."}, {"text": "All done."}),
        "--permissions",
        "listed",
        "--allow-tools",
        "Agent",
    )
    began.get()
    agents.wait("a", "--timeout", "1500ms", check=3)
    gate.put()
    agents.wait("a")
    assert agents.response("a") == "All done."
    assert 50_000 < agents.show("a")["tokens"]["input"] < 51_000


def test_a_background_server_holds_the_turn_only_for_the_grace(orcr, agents, real):
    orcr.configure(timings={"background_grace": "200ms"})
    serve = {"shell": "sleep 600", "input": {"run_in_background": True}}
    start(agents, do(serve, {"text": "Serving."}), "--permissions", "listed", "--allow-tools", "Bash(sleep:*)")
    assert orcr.out("agent", "wait", "a") == "a\tturn_complete\ta background shell still runs"
    assert agents.response("a") == "Serving."


def test_a_dialog_that_fires_no_hook_is_reported(orcr, agents, real):
    start(agents, do({"shell": "python3 -c pass"}))
    outcome = agents.wait("a", check=4)
    assert outcome["blocked_by"] == "dialog" and "Auto mode can't check" in outcome["blocked_detail"]


def test_a_users_stop_hook_that_goes_on_is_waited_for(orcr, agents, real):
    once = "grep -q '\"stop_hook_active\":true' || { echo '<more>' >&2; exit 2; }"
    real.write(".claude/settings.json", {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": once}]}]}})
    start(agents, do({"text": "First answer."}))
    agents.wait("a")
    assert agents.response("a") != "First answer." and len(real.prompts()) == 2


def test_a_prompt_that_a_users_hook_rejects_is_no_success(orcr, agents, real):
    real.write(
        ".claude/settings.json",
        {"hooks": {"UserPromptSubmit": [{"hooks": [{"type": "command", "command": "exit 2"}]}]}},
    )
    assert orcr.error("agent", "ask", "--name", "a", "-a", "claude", "--trust", "-p", "hello")["exit"] == 4
