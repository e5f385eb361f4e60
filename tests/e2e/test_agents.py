"""Running, listing, awaiting and killing agents."""
import json
import os
import re

import pytest

from support.orcr import Orcr
from support.processes import await_exit, is_running
from support.providers import Agents, interactive


def test_ask_prints_the_reply_and_ends_the_agent(orcr, agents):
    assert orcr.run("agent", "ask", "--name", "a", "-p", "echo hello; echo noise >&2").stdout == "hello\n"
    assert agents.show("a")["exit_reason"] == "completed"
    assert agents.paths() == []


def test_a_failed_command_is_never_a_reply(orcr, agents):
    error = orcr.error("agent", "ask", "--name", "a", "-p", "echo partial; echo the cause >&2; exit 3")
    assert (error["code"], error["exit"]) == ("transcript_unavailable", 1)
    assert "exit status 3: the cause" in error["message"]
    assert agents.wait("a", check=5)["reason"] == "failed"


def test_an_agent_without_a_prompt_becomes_idle(orcr, agents):
    agents.idle("a")
    assert agents.show("a")["status"] == "idle"
    assert orcr.error("agent", "logs", "a", "--last-response")["details"]["cause"] == "no_final_response"


def test_events_tell_an_agents_life_in_order(orcr, agents):
    uuid = agents.run("a", "echo hi", "--gc", "immediate")
    orcr.await_event("agent.ended", uuid=uuid)
    events = orcr.events()
    assert [event["seq"] for event in events] == list(range(1, len(events) + 1))
    story = [event.get("status", event["kind"]) for event in events if event["kind"] != "agent.location_changed"]
    assert story == ["queued", "queue.promoted", "starting", "working", "agent.turn_completed",
                     "agent.response_captured", "ended", "agent.ended"]


@pytest.mark.parametrize("words, reason", [
    (["run"], "name_required"),
    (["run", "--name", "a", "--path", "b"], "name_and_path"),
    (["run", "--name", "A-b"], "invalid_name"),
    (["run", "--path", "a//b"], "invalid_segment"),
    (["run", "--path", "idle/a"], "reserved_name"),
    (["run", "--name", "a", "--gc", "soon"], "invalid_gc"),
    (["run", "--name", "a", "--timeout", "5"], "bad_duration"),
    (["run", "--name", "a", "--cwd", "missing"], "bad_cwd"),
    (["run", "--name", "a", "--permissions", "all"], "cli_parse"),
    (["ask", "--name", "a"], "prompt_required"),
    (["send", "a/*", "hi"], "wildcard_not_allowed"),
    (["wait"], "target_required"),
    (["wait", "a*"], "invalid_pattern"),
    (["ls", "--managed", "--unmanaged"], "conflicting_flags"),
])
def test_bad_input_is_refused_with_its_reason(orcr, agents, words, reason):
    error = orcr.error("agent", *words)
    assert (error["code"], error["details"]["reason"], error["exit"]) == ("invalid_request", reason, 1)
    assert agents.paths("--all") == []


def test_only_one_living_agent_holds_a_path(orcr, agents):
    first = agents.idle("a/b")
    error = orcr.error("agent", "run", "--path", "a/b")
    assert (error["exit"], error["details"]["occupant"]["uuid"]) == (7, first)
    orcr.run("agent", "kill", "a/b")
    second = agents.idle("a/b")
    assert agents.wait("a/b")["uuid"] == second
    assert agents.wait(first, check=5)["reason"] == "killed"


def test_patterns_and_uuid_prefixes(orcr, agents):
    uuids = [agents.run(path) for path in ["a", "a/b", "a/b/c", "r_{rand}"]]
    assert agents.paths("a") == ["a"]
    assert agents.paths("a/*") == ["a/b"]
    assert agents.paths("a/**") == ["a/b", "a/b/c"]
    assert re.fullmatch(r"r_[a-z0-9]{5}", agents.paths(uuids[3])[0])
    rows = [line.split("\t") for line in orcr.out("agent", "ls").splitlines()]
    assert [agents.paths(row[1]) for row in rows] == [[row[0]] for row in rows]
    ambiguous = orcr.error("agent", "screen", os.path.commonprefix(uuids[:2]).ljust(9, "-"))
    assert ambiguous["exit"] == 6


def test_an_agent_runs_agents_within_its_scope(orcr, agents):
    child = 'echo "$ORCR_PATH from $ORCR_PARENT_PATH"'
    parent = agents.run("team/lead", f"orcr agent ask --name helper -p '{child}'")
    agents.wait(parent)
    assert agents.response(parent) == "team/helper from team/lead"
    assert agents.show("team/helper")["parent_id"] == parent


def test_a_child_gets_no_more_permissions_than_its_parent(agents):
    script = "orcr agent ask --name b -p 'echo $ORCR_PERMISSIONS'; orcr agent run --name c --permissions bypass 2>&1; :"
    agents.wait(agents.run("a", script, "--permissions", "listed"))
    assert agents.response("a").startswith("listed\nerror: invalid_request")


def test_the_callers_environment_is_passed_on_and_stored_nowhere(orcr, agents):
    env = {"TOKEN": "s3cret-value", "TMUX": "/their/tmux", "CLAUDECODE": "1", "GIT_DIR": "/their/git"}
    orcr.run("server", "start")
    prompt = 'echo "${#TOKEN} $TMUX$CLAUDECODE$GIT_DIR$ORCR_SERVER."'
    assert orcr.out("agent", "ask", "--name", "a", "-p", prompt, env=env) == "12 ."
    orcr.run("server", "stop")
    assert [file for file in orcr.home.rglob("*") if file.is_file() and b"s3cret" in file.read_bytes()] == []


def test_the_callers_path_is_used_and_a_missing_program_is_named(orcr, agents):
    orcr.configure(providers={"mine": {"kind": "oneshot", "command": ["my-tool"]}})
    error = orcr.error("agent", "ask", "--name", "a", "-a", "mine", "-p", "hi")
    assert (error["code"], error["exit"]) == ("integration_missing", 2) and "my-tool" in error["message"]
    tool = orcr.scratch / "tmp/my-tool"
    tool.write_text("#!/bin/sh\ntr a-z A-Z\n")
    tool.chmod(0o755)
    env = {"PATH": f"{tool.parent}:{orcr.env['PATH']}"}
    assert orcr.out("agent", "ask", "--name", "a", "-a", "mine", "-p", "hi", env=env) == "HI"
    assert orcr.error("agent", "run", "--name", "a", "-a", "nobody")["details"]["provider"] == "nobody"


def test_a_full_provider_holds_up_only_its_own(orcr, agents):
    orcr.configure(concurrency={"max": 2, "repl": 1})
    agents.idle("first", "-a", "repl")
    waiting = [agents.run(name, None, "-a", "repl") for name in ["second", "third"]]
    agents.idle("other")
    assert [agents.show(uuid)["queue_position"] for uuid in waiting] == [1, 2]
    assert orcr.error("agent", "send", "second", "hi")["exit"] == 7
    orcr.run("agent", "kill", "first")
    agents.wait("second")
    orcr.run("agent", "kill", "third")
    assert agents.wait("third", check=5)["reason"] == "canceled"


def test_wait_exit_codes_follow_their_precedence(orcr, agents):
    never = orcr.channel("never")
    agents.run("w/ok", "echo fine")
    agents.run("w/slow", f"read -r <{never}")
    agents.wait(agents.run("dead", "exit 1"), check=5)
    agents.wait(agents.run("asks", "echo Which? | orcr-hook blocked question; false", "-a", "repl"), check=4)
    result = orcr.json("agent", "wait", "w/*", "--timeout", "100ms", check=3)
    assert result["timed_out"] and result["targets"][1]["reason"] == "wait_timeout"
    agents.wait("w/*", "dead", "--timeout", "10ms", check=5)
    agents.wait("w/*", "dead", "asks", "--timeout", "10ms", check=4)
    assert agents.wait("w/*", "--any")["path"] == "w/ok"
    assert orcr.error("agent", "wait", "nothing/*")["details"]["target"] == ["nothing/*"]


def test_wait_stream_prints_each_as_it_settles(orcr, agents):
    gates = {name: orcr.channel(name) for name in "ab"}
    for name, gate in gates.items():
        agents.run(name, f"read -r <{gate}; echo done")
    waiter = orcr.spawn("agent", "wait", "--stream", "a", "b")
    for name in "ba":
        gates[name].put()
        assert waiter.stdout.readline() == f"{name}\tturn_complete\n"
    assert waiter.wait() == 0


def test_the_manuals_pipelines(orcr, agents):
    orcr.provider("sh", "cat")
    (orcr.cwd / "src").mkdir()
    for name in "abc":
        (orcr.cwd / f"src/{name}.c").touch()
    replies = orcr.shell("ls src/*.c | xargs -I{} orcr-agent run --path 'review/f_{rand}' --gc immediate -p 'Review {}'"
                         " | orcr-agent wait --stream - | orcr-agent logs --last-response -").stdout
    assert sorted(replies.splitlines()) == [f"Review src/{name}.c" for name in "abc"]

    agents.idle("fine")
    agents.wait(agents.run("stuck", "orcr-hook blocked login; false", "-a", "repl"), check=4)
    for expected in ["killed stuck\n", ""]:
        assert orcr.shell("orcr-agent ls --status blocked | orcr-agent kill -").stdout == expected


def test_a_dead_process_ends_the_wait(orcr, agents):
    pids = orcr.channel("pids")
    agents.run("a", f"echo $$ >{pids}; sleep 600", "-a", "repl")
    waiter = orcr.spawn("agent", "wait", "a")
    os.kill(int(pids.get()), 9)
    assert waiter.wait() == 5


def test_kill_ends_even_a_setsid_child_that_ignores_term(orcr, agents):
    orcr.configure(integrations={"sh": {"shutdown_grace_ms": 50}})
    pids = orcr.channel("pids")
    agents.run("a", f"(setsid sh -c 'trap \"\" TERM; echo $$ >{pids}; exec sleep 600' &); sleep 600")
    child = int(pids.get())
    assert orcr.out("agent", "kill", "a") == "killed a"
    assert not is_running(child)
    assert orcr.out("agent", "kill", "a", check=7) == "skipped a (ended)"


def test_a_server_started_by_an_agent_outlives_it(orcr, agents):
    go, told = orcr.channel("go"), orcr.channel("told")
    agents.run("a", f"echo >{told}; read -r <{go}; orcr server start; echo >{told}; sleep 600")
    told.get()
    orcr.run("server", "stop")
    go.put()
    told.get()
    supervisor = orcr.pid_of("supervisor")
    orcr.run("agent", "kill", "a")
    assert orcr.pid_of("supervisor") == supervisor
    assert b"ORCR_ID" not in open(f"/proc/{supervisor}/environ", "rb").read()


def test_a_slow_starter_works(orcr, agents):
    go = orcr.channel("go")
    orcr.provider("slow", interactive(f"read -r <{go}\n"), kind="interactive")
    agents.idle("first")  # So that the terminal's own start does not count.
    orcr.configure(timings={"max_starting": "2s"})
    orcr.run("server", "restart")
    uuid = agents.run("a", "echo at last", "-a", "slow")
    assert "not reported that it is ready" in agents.wait("a", check=4)["blocked_detail"]
    go.put()
    orcr.await_event("agent.turn_completed", uuid=uuid)
    assert agents.response("a") == "at last"


def test_the_users_own_tmux_is_left_alone(orcr, agents):
    theirs = ["tmux", "-S", orcr.scratch / "theirs.sock"]
    pid = int(orcr.execute([*theirs, "new-session", "-d", "-P", "-F", "#{pane_pid}", "cat"]).stdout)
    try:
        env = {"TMUX": f"{orcr.scratch}/theirs.sock,1,0", "TMUX_PANE": "%0"}
        agents.wait(agents.run("a", "echo hi", env=env))
        orcr.run("agent", "kill", "**", env=env)
        orcr.run("server", "stop", env=env)
        assert orcr.execute([*theirs, "list-panes", "-a", "-F", "#{pane_pid}"]).stdout == f"{pid}\n"
    finally:
        orcr.execute([*theirs, "kill-server"])
        await_exit(pid)


def test_a_long_home_with_awkward_characters_works():
    with Orcr(home_name="a home; with 'quotes' $(x) #{y} " + "x" * 130) as orcr:
        agents = Agents(orcr)
        agents.idle("a", "-a", "repl")
        assert orcr.out("agent", "send", "--wait", "a", "echo there; echo shown >&2") == "there"
        assert "shown" in orcr.out("agent", "screen", "a")


def test_logs_give_entries_a_tail_and_a_stream(orcr, agents):
    agents.wait(agents.run("a", "echo one"))
    follower = orcr.spawn("--json", "agent", "logs", "a", "--follow")
    assert len(json.loads(follower.stdout.readline())["result"]["entries"]) == 2
    orcr.run("agent", "send", "--wait", "a", "echo two")
    assert orcr.out("agent", "logs", "a", "--tail", 2) == "user [text] echo two\nassistant [text] two"
    orcr.run("agent", "kill", "a")
    batches = [json.loads(line)["result"]["entries"] for line in follower.stdout]
    assert [entry["text"] for batch in batches for entry in batch] == ["echo two", "two\n"]
    assert follower.wait() == 0 and agents.response("a") == "two"


def test_usage_reports_add_up(orcr, agents):
    agents.wait(agents.run("a", "orcr-hook usage --input 5 --output 1; orcr-hook usage --input 7 --context 40; echo ."))
    agent = agents.show("a")
    assert (agent["tokens"], agent["context_percent"]) == ({"input": 12, "output": 1, "cached": 0}, 40)
