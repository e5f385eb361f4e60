"""Any part of the server may be killed at any time, and nobody notices."""
import os

import pytest

from support.processes import await_exit, is_running

PARTS = ["broker", "supervisor", "agents", "tmux", "herdr", "journal", "reaper"]


def blocked_waiter(orcr, agents, provider):
    """An agent in mid-turn, and a `wait` that has reached the server."""
    began, go = orcr.channel("began"), orcr.channel("go")
    agents.idle("w/probe")
    agents.run("w/a", f"echo $$ >{began}; read -r <{go}; echo the answer", "-a", provider)
    pid = int(began.get())
    waiter = orcr.spawn("agent", "wait", "--stream", "w/*")
    assert waiter.stdout.readline() == "w/probe\tturn_complete\n"
    return pid, go, waiter


def finish(agents, pid, go, waiter):
    assert is_running(pid)
    go.put()
    assert (waiter.stdout.read(), waiter.wait()) == ("w/a\tturn_complete\n", 0)
    assert agents.response("w/a") == "the answer"


def test_every_part_can_be_killed_in_mid_turn(orcr, agents):
    turn = blocked_waiter(orcr, agents, "repl")
    for part in ["supervisor", *(service["name"] for service in orcr.json("server", "status")["services"])]:
        orcr.crash(part)
    finish(agents, *turn)


def test_a_waiting_client_starts_a_server_that_has_died_whole(orcr, agents):
    turn = blocked_waiter(orcr, agents, "sh")
    pids = [orcr.pid_of(part) for part in ["broker", "supervisor"]]
    for signal in 19, 9:
        for pid in pids:
            os.kill(pid, signal)
    finish(agents, *turn)


def test_a_restart_keeps_agents_and_waiters(orcr, agents):
    turn = blocked_waiter(orcr, agents, "repl")
    for service in [[], ["agents"], ["broker"]]:
        orcr.run("server", "restart", *service)
    finish(agents, *turn)


def test_a_turn_that_ends_while_the_server_is_stopped_is_not_lost(orcr, agents):
    told, go = orcr.channel("told"), orcr.channel("go")
    agents.run("fine", f"echo $$ >{told}; read -r <{go}; echo meanwhile")
    agents.run("broken", f"echo $$ >{told}; read -r <{go}; exit 9")
    pids = [int(told.get()), int(told.get())]
    orcr.run("server", "stop")
    go.put("\n")
    go.put("\n")
    for pid in pids:
        await_exit(pid)
    broken, fine = agents.wait("broken", "fine", check=5)
    assert "exit status 9" in broken["exit_detail"] and fine["ok"]
    assert agents.response("fine") == "meanwhile"


@pytest.mark.parametrize("provider", ["sh", "repl"])
def test_sends_arrive_once_each_while_parts_are_killed(orcr, agents, provider):
    agents.idle("a", "-a", provider)
    log = orcr.scratch / "turns"
    callers = [orcr.spawn("agent", "send", "--wait", "a", f"echo {number} | tee -a {log}") for number in range(18)]
    for part in PARTS:
        orcr.crash(part)
    replies = [caller.communicate() for caller in callers]
    turns = log.read_text().split()
    assert len(turns) == len(set(turns))
    for number, (out, err) in enumerate(replies):
        assert out == f"{number}\n" or "delivery_unknown" in err  # If the bridge died with the prompt in hand.
    sequence = [event["seq"] for event in orcr.events()]
    assert sequence == list(range(1, len(sequence) + 1))


def test_agents_start_once_each_while_parts_are_killed(orcr, agents):
    log = orcr.scratch / "starts"
    callers = [orcr.spawn("agent", "ask", "--path", "a_{rand}", "-p", f"echo {n} | tee -a {log}") for n in range(12)]
    for part in PARTS:
        orcr.crash(part)
    assert [caller.communicate()[0] for caller in callers] == [f"{number}\n" for number in range(12)]
    assert sorted(map(int, log.read_text().split())) == list(range(12))
    assert len(agents.paths("--all")) == 12
