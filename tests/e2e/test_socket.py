"""The JSON-lines socket."""
import json
import socket

import pytest

from support import providers
from support.api import Api
from support.measure import memory_mb
from support.orcr import SANITIZED


@pytest.fixture
def api(orcr):
    providers.install(orcr)
    with Api(orcr) as connection:
        yield connection


def test_agents_through_the_socket(orcr, api):
    assert api.call("server.handshake")["ready"] and api.call("server.status")["socket"].endswith("orcr.sock")
    assert api.call("api.schema") == api.schema
    assert api.call("agent.ask", name="once", prompt="echo hi")["response"] == {"text": "hi\n", "final": True}
    assert api.call("agent.run", path="w/a", prompt="echo one", timeout="1m")["agent"]["status"] == "queued"
    assert api.call("agent.wait", targets=["w/*"])["all_ok"]
    assert api.call("agent.send", target="a", prompt="echo two", wait=True, caller_path="w/b")["input_seq"] == 2
    assert api.call("agent.logs", target="w/a", tail=1)["entries"][0]["text"] == "two\n"
    lease = api.call("agent.attach.prepare", target="w/a")["lease_id"]
    assert api.call("agent.attach.heartbeat", lease_id=lease)["ok"]
    assert api.call("agent.attach.release", lease_id=lease)["released"]
    assert len(api.call("agent.kill", targets=["**"], preview=True)["targets"]) == 1
    assert api.call("agent.kill", targets=["**"])["all_killed"]
    assert len(api.call("agent.ls", all=True)["agents"]) == 2
    api.call("events.subscribe")
    assert api.events_until("attach.ended")[0]["seq"] == 1


def test_loops_tasks_and_memory_through_the_socket(orcr, api, repo):
    api.call("events.subscribe")
    assert (
        api.call("loop.create", name="n", cron="@yearly", command=["sleep", "600"])["loop"]["cancel"]
        == "orcr loop rm n"
    )
    assert api.call("loop.pause", names=["n", "x"])["skipped"] == [{"name": "x", "reason": "not_found"}]
    run = api.call("loop.run.start", name="n")["run"]
    api.events_until("loop_run.started")
    assert api.call("api.snapshot")["loops"][0]["runs"][0]["uuid"] == run["uuid"]
    assert api.call("loop.run.stop", name="n")["stopped"][0]["status"] == "stopped"
    assert api.call("loop.run.ls", name="n", all=True)["runs"][0]["signal"] == 15
    assert api.call("loop.logs", name="n")["lines"][0]["text"].startswith("loop.created: {")
    assert api.call("loop.rm", names=["n"])["removed"] == [{"name": "n", "reason": "removed"}]

    project = api.call("project.find", folder=str(repo.path))
    task = api.call("task.create", project=project, task={"title": "One"})["task"]
    assert (
        api.call("task.list", project=project)["tasks"][0]["id"] == task["id"] == orcr.out("task", "ready").split()[0]
    )
    api.call("memory.add", project=project, text="Mind the gap")
    assert api.call("swarm.status", project=project)["queue"]["ready"] == 1
    api.events_until("task.created")


def test_replies_come_in_order_with_their_ids(orcr, api):
    go = orcr.channel("go")
    api.send("agent.ask", id={"any": ["value"]}, name="a", prompt=f"read -r <{go}; echo .")
    api.socket.sendall(b"\r\n\n")
    api.send("agent.ls", id="second", unknown=1, pattern=None)
    api.socket.shutdown(socket.SHUT_WR)
    go.put()
    assert [api.reply()["id"] for _ in range(2)] == [{"any": ["value"]}, "second"]
    assert api.lines.readline() == b""


def test_bad_requests_get_their_reasons(api):
    for line, detail in [
        (b"{", "bad_json"),
        (b"[]", "bad_json"),
        (b'{"protocol": 1}', "missing_method"),
        (b'{"protocol": 1, "method": "a.b"}', "unknown_method"),
        (b'{"method": "agent.ls"}', "unsupported_version"),
        (b'{"protocol": 1, "method": "events.subscribe", "params": {"since_seq": 99}}', "cursor_expired"),
    ]:
        api.socket.sendall(line + b"\n")
        assert detail in api.reply()["error"]["details"].values()
    assert api.call("agent.ls") == {"agents": []}


@pytest.mark.parametrize("size, reason", [(10, "truncated_frame"), ((16 << 20) + 1, "frame_too_large")])
def test_a_framing_error_closes_the_connection(api, size, reason):
    api.socket.sendall(b"x" * size)
    api.socket.shutdown(socket.SHUT_WR)
    assert api.reply()["error"]["details"]["reason"] == reason
    assert api.lines.readline() == b""


def test_a_watch_misses_nothing_after_its_snapshot(orcr, api):
    starters = [orcr.spawn("agent", "run", "--name", f"a{number}") for number in range(20)]
    starters[5].wait()
    opened = api.call("watch.open")
    assert all(starter.wait() == 0 for starter in starters)
    orcr.crash("journal")
    orcr.run("loop", "create", "last", "@yearly", "--", "true")
    frames = api.events_until("loop.created")
    paths = {agent["path"] for agent in opened["snapshot"]["agents"]}
    while len(paths | {frame["event"].get("path") for frame in frames} - {None}) < 20:
        frames.append(api.frame())
    assert [frame["seq"] - opened["snapshot_seq"] for frame in frames] == list(range(1, len(frames) + 1))


def test_a_client_that_never_reads_costs_little_and_holds_up_no_one(orcr, api):
    with Api(orcr) as deaf:
        deaf.socket.sendall((json.dumps({"protocol": 1, "method": "api.schema"}) + "\n").encode() * 2000)
        for _ in range(300):
            assert api.call("agent.ls") == {"agents": []}
        # The replies would be 200 MB. ASan holds on to what is freed.
        assert SANITIZED or memory_mb([orcr.pid_of("gateway")], "Pss_Anon") < 20


def test_stopping_says_goodbye(orcr, api):
    api.call("events.subscribe")
    assert api.call("server.stop")["status"] == "stopping"
    assert api.events_until("server_stopping")[-1]["seq"] == 0


def test_the_schema_needs_no_server_and_covers_every_area(orcr):
    orcr.run("api", "schema", "--output", "schema.json")
    families = {name.split(".")[0] for name in json.loads((orcr.cwd / "schema.json").read_text())["methods"]}
    assert families >= {"agent", "loop", "task", "swarm", "work", "memory", "server"} and "terminal" not in families
    assert orcr.out("server", "stop") == "server not_running"
