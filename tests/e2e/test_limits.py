"""Each limit of orcr-limits(7) is refused with its reason, in bounded memory, and costs no service its life."""
import json
import os
import resource
import socket
import sqlite3
import uuid
from contextlib import ExitStack

import msgpack
import pytest

from support.api import Api
from support.bus import Bus
from support.history import copy_agent, copy_events
from support.orcr import SANITIZED
from support.processes import eventually
from support.tasks import lines_of

MIB = 1 << 20
PROJECT = {"id": "p"}


@pytest.fixture(autouse=True)
def memory_cap(orcr):
    """For every tool, and so for every service. ASan needs its terabytes of address space."""
    orcr.prefix = [] if SANITIZED else ["prlimit", f"--data={800 * MIB}", "--"]
    yield
    assert [each for each in orcr.json("server", "status")["services"] if each["restarts"]] == []


@pytest.fixture
def bus(orcr):
    with Bus(orcr) as connection:
        yield connection


def why(error):
    return error["details"].get("reason") or error["details"]["cause"]


def refusal(bus, method, **params):
    header, error = bus.ask(method, params)
    assert header["failed"]
    return error


def shell_error(orcr, script):
    return json.loads(orcr.shell(script, check=None).stdout)["error"]


def sparse_file(path, size):
    path.touch()
    os.truncate(path, size)
    return path


def nils(count):
    return b"\xdd" + count.to_bytes(4, "big") + b"\xc0" * count


def test_a_frame(bus):
    request = {"type": "request", "id": "1", "method": "agent.wait"}
    for parts, reason in [
        ([request, {"targets": ["x" * 16 * MIB]}], "frame_too_large"),
        ([request, b"\x81\xa7targets" + nils(15 * MIB)], "too_many"),
        ([request, b"\xdd\x00\x0f\xff\xff" * 100 + b"\xc0" * MIB], "too_many"),
        ([nils(100 * MIB), {}], "too_many"),
        ([request, b"\x91" * 129 + b"\xc0"], "bad_frame"),
        ([{**request, "id": "i" * 513}, {}], "bad_frame"),
    ]:
        assert why(bus.exchange(*parts)[1]) == reason


def test_a_line_on_the_socket(orcr):
    with Api(orcr) as api:
        for line, reason in (b"[" + b"0," * 7 * MIB + b"0]", "too_many"), (b"[" * 129 + b"]" * 129, "bad_json"):
            api.socket.sendall(line + b"\n")
            assert why(json.loads(api.lines.readline())["error"]) == reason
        for _ in range(64):
            api.send("events.subscribe")
            assert api.reply()["ok"]
        api.send("events.subscribe")
        assert why(api.reply()["error"]) == "server_busy"


def test_connections_to_the_socket(orcr):
    resource.setrlimit(resource.RLIMIT_NOFILE, [resource.getrlimit(resource.RLIMIT_NOFILE)[1]] * 2)
    with Api(orcr) as first, ExitStack() as stack:
        for number in range(2, 4002):
            connection = stack.enter_context(socket.socket(socket.AF_UNIX))
            connection.connect(str(orcr.home / "orcr.sock"))
            connection.sendall(b"{}\n")
            assert number == 4001 or connection.recv(1)
        first.call("agent.ls")
        with pytest.raises(BlockingIOError):
            connection.recv(1, socket.MSG_DONTWAIT)
        first.socket.shutdown(socket.SHUT_RDWR)
        assert connection.recv(1)


def test_a_reply(orcr, bus):
    for _ in range(37):
        bus.call("task.create", project=PROJECT, task={"title": "t", "description": "x" * 7 * MIB})
    assert why(refusal(bus, "task.list", project=PROJECT)) == "frame_too_large"
    assert len(bus.call("task.list", project=PROJECT, filter={"limit": 2})["tasks"]) == 2


@pytest.mark.parametrize("command", [
    "agent run --name a -p -", "agent send a -", "agent wait -", "task create t -d -", "task close -", "memory add -",
    "call agent.ls -", "plan --goal -"])
def test_endless_input(orcr, repo, command):
    assert "limit" in shell_error(orcr, f"yes | orcr --json {command}")["message"]


def test_piped_lines(orcr, repo):
    assert why(shell_error(orcr, "yes | head -n 1000001 | orcr --json task close -")) == "too_many"


def test_settings(orcr, repo):
    sparse_file(repo.path / "orcr.json", 4096 * MIB)
    assert "limit of 1048576" in orcr.error("plan")["message"]


def test_a_prompt_and_its_options(orcr, bus):
    assert why(refusal(bus, "agent.run", name="a", prompt="x" * 1_000_001)) == "too_large"
    assert why(refusal(bus, "agent.send", target="a", prompt="x" * 1_000_001)) == "too_large"
    assert why(refusal(bus, "agent.run", name="a", model="x" * 4097)) == "too_large"
    assert why(refusal(bus, "agent.run", path="/".join("a" * 9))) == "path_too_deep"
    assert why(refusal(bus, "agent.run", path="/".join(["a" * 60] * 5))) == "path_too_long"


def test_what_an_agent_reports(orcr):
    orcr.provider("sh", 'bash "$ORCR_PROMPT_FILE"')

    def ask(name, script):
        return orcr.error("agent", "ask", "--name", name, "-a", "sh", "-p", script)["message"]

    assert "over the limit" in ask("a", "orcr-hook done </dev/zero")
    assert "32 MiB" in ask("c", "head -c 33M /dev/zero")
    usage = f"orcr-hook usage --input {2 ** 63 - 1};"
    assert len(ask("b", f"{usage * 2} yes | head -c 1M | orcr-hook blocked question; sleep 600")) < 70_000
    assert orcr.json("agent", "ls", "b")["agents"][0]["tokens"]["input"] == 10 ** 12


def test_a_transcript_with_an_endless_line(orcr):
    orcr.configure(providers={"cat": {"kind": "oneshot", "command": ["cat"]}})
    orcr.run("agent", "ask", "--name", "a", "-a", "cat", "-p", "first")
    with sparse_file(next(orcr.home.glob("data/a/*/.orcr/spool")), 600 * MIB).open("a") as transcript:
        transcript.write('\n{"kind": "done", "text": "last"}\n')
    assert [line.split()[-1] for line in orcr.out("agent", "logs", "a").splitlines()] == ["first", "first", "last"]
    assert orcr.out("agent", "logs", "a", "--tail", "5") == "assistant [text] last"


@pytest.mark.skipif(SANITIZED, reason="it takes minutes")
def test_the_queue_of_agents(orcr):
    orcr.configure(providers={"cat": {"kind": "oneshot", "command": ["cat"]}}, concurrency={"max": 1})
    for name in "running", "queued":
        orcr.run("agent", "run", "--name", name, "-a", "cat")
    copy_agent(orcr, "queued", 99_999)
    eventually(lambda: orcr.run("agent", "ls", "running", check=None).returncode == 0, 150)
    assert why(orcr.error("agent", "run", "--name", "more", "-a", "cat")) == "queue_full"


def test_a_task(bus):
    for task, words in [
        ({"title": "x" * 4097}, "4096 bytes"),
        ({"description": "x" * 5 * MIB, "acceptance": "x" * 4 * MIB}, "8 MiB"),
        ({"labels": [f"{n:04000}" for n in range(2200)]}, "8 MiB"),
        ({"labels": ["x" * 4097]}, "too long"),
        ({"metadata": {str(n): "x" for n in range(250_001)}}, "250000"),
        ({"status": "blocked", "reason": "x" * (128 * 1024 + 1)}, "128 KiB"),
    ]:
        assert words in refusal(bus, "task.create", project=PROJECT, task={"title": "t", **task})["message"]
    bus.call("task.create", project=PROJECT, task={"title": "t"})
    assert "200 bytes" in refusal(bus, "task.claim", project=PROJECT, owner="x" * 201)["message"]
    claim = bus.call("task.claim", project=PROJECT, owner="me")
    task = claim["task"]["id"]
    bus.call("task.report", project=PROJECT, id=task, token=claim["token"], evidence=[{"text": "x" * 20_000}] * 51)
    evidence = bus.call("task.show", project=PROJECT, ids=[task])["tasks"][0]["evidence"]
    assert [len(each["text"]) for each in evidence] == [16_384] * 50


def test_a_request_about_many_tasks(bus):
    ids = [bus.call("task.create", project=PROJECT, task={"title": "t"})["task"]["id"] for _ in range(40)]
    large = {"description": "x" * 7 * MIB}
    assert why(refusal(bus, "task.update", project=PROJECT, ids=ids, set=large)) == "too_large"
    assert {task["description"] for task in bus.call("task.list", project=PROJECT)["tasks"]} == {""}
    assert why(refusal(bus, "task.show", project=PROJECT, ids=["x"] * 50_001)) == "too_many"
    for wanted in {"labels": ["x"] * 101}, {"text": "x" * 4097}:
        assert why(refusal(bus, "task.list", project=PROJECT, filter=wanted)) == "too_many"


def test_a_flood_of_slow_reads_waits_its_turn(orcr, bus):
    bus.call("task.create", project=PROJECT, task={"title": "t"})
    for _ in range(1000):
        bus.send("task.count", project=PROJECT)
    assert [bus.receive()["open"] for _ in range(1000)] == [1] * 1000


def test_the_depth_of_parents_but_not_of_dependencies(tasks):
    def chain(field, length):
        return [{"id": f"{field}{n}", "title": "t", **({field: link} if n else {})}
                for n in range(length) for link in [f"parent{n - 1}" if field == "parent" else [f"{field}{n - 1}"]]]

    assert why(tasks.error("import", "-", input=lines_of(chain("parent", 20_000)[:259]))) == "too_deep"
    tasks.load(chain("parent", 257) + chain("depends_on", 5000))
    assert why(tasks.error("create", "t", "--parent", "parent256")) == "too_deep"
    assert "5000 steps" in tasks.error("dep", "add", "depends_on0", "depends_on4999")["message"]
    assert len(tasks.out("graph", "depends_on4999").splitlines()) >= 5000


def test_an_import(orcr, tasks, bus):
    huge = sparse_file(orcr.scratch / "huge", 1024 * MIB + 1)
    assert why(tasks.error("import", huge)) == "too_large"
    assert why(refusal(bus, "task.import", project=PROJECT, file=str(huge))) == "too_large"
    assert "plain file" in refusal(bus, "task.import", project=PROJECT, file="/dev/zero")["message"]
    one_line = sparse_file(huge, 1000 * MIB)
    assert "64 MiB each" in refusal(bus, "task.import", project=PROJECT, file=str(one_line))["message"]
    assert "at most 200" in tasks.error("import", "-", input=lines_of([{"id": "x" * 201, "title": "t"}]))["message"]
    assert not list(orcr.home.glob("*.spool"))


@pytest.mark.skipif(SANITIZED, reason="it takes minutes")
def test_the_records_of_an_import(tasks):
    lines = "".join(f'{{"id":"t{n}","title":"t"}}\n' for n in range(500_001))
    assert "line 500001: split the file" in tasks.error("import", "-", input=lines)["message"]
    assert tasks.titles("ls") == []


def phase(number, size):
    return f"# Phase {number}\n" + "".join(f"- [ ] {number}.{n}\n" for n in range(size))


ALIASES = "a0: &a0 " + "x" * 100_000 + "".join(f"\na{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]" for n in range(9))
PLANS = {
    "2 MiB": ("PLAN.md", "x" * (2 * MIB + 1)),
    "50000 tasks": ("PLAN.md", phase(1, 50_001)),
    "1000000 dependencies": ("PLAN.md", phase(1, 10_000) + phase(2, 10_000)),
    "nested over 64": ("PLAN.md", "- " * 200 + "[ ] x"),
    "over 64 MiB": ("HANDOFF.md", "# Next\n" + "- x\n" * 1000 + "# Notes\n" + "x" * MIB),
    "too large or too deep": ("HANDOFF.yaml", ALIASES),
}


@pytest.mark.parametrize("limit", PLANS)
def test_a_plan(orcr, repo, limit):
    repo.write(dict([PLANS[limit]]))
    assert limit in orcr.error("plan")["message"]


def test_a_list_of_issues_and_a_template(orcr, repo):
    repo.write({".ctx/git/issues/open.json": "", ".orcr/prompts/planner.md": "x" * 100_001})
    sparse_file(repo.path / ".ctx/git/issues/open.json", 256 * MIB + 1)
    assert "256 MiB" in orcr.error("plan")["message"]
    assert "limit of 100000" in orcr.error("plan", "--goal", "x")["message"]


@pytest.mark.skipif(SANITIZED, reason="it takes minutes")
def test_a_loops_log(orcr, bus):
    bus.call("loop.create", name="a", cron="@yearly", command=["true"])
    run = bus.call("loop.run.start", name="a")["run"]
    orcr.await_event("loop_run.ended")
    (orcr.home / "data" / run["path"] / "run.log").write_text(lines_of([{"text": "x" * MIB}] * 66))
    assert len(bus.call("loop.logs", name="a", source="command")["lines"]) == 64


def test_a_loop(orcr, bus):
    loop = {"name": "a", "cron": "@yearly", "command": ["sleep", "600"]}
    assert "1000 bytes" in refusal(bus, "loop.create", **{**loop, "cron": "1," * 500 + "1 * * * *"})["message"]
    assert why(refusal(bus, "loop.create", **{**loop, "command": ["x" * MIB]})) == "too_large"
    bus.call("loop.create", **loop)
    for _ in range(2):
        pending = bus.call("loop.run.start", name="a")["run"]["uuid"]

    orcr.run("server", "stop")
    with sqlite3.connect(orcr.home / "state/scheduler.db") as db:
        row = db.execute("SELECT loop, record FROM runs WHERE uuid = ?", [pending]).fetchone()
        db.executemany("INSERT INTO runs VALUES (NULL, ?, ?, '', 0, NULL, ?)", [(n, *row) for n in range(998)])
        record = msgpack.unpackb(db.execute("SELECT record FROM loops").fetchone()[0])
        others = [{**record, "uuid": str(uuid.uuid4()), "name": f"b{n}"} for n in range(9999)]
        db.executemany("INSERT INTO loops VALUES (NULL, ?, ?, 0, NULL, ?)",
                       [(each["uuid"], each["name"], msgpack.packb(each)) for each in others])
    assert why(orcr.error("loop", "run", "start", "a")) == "queue_full"
    assert why(orcr.error("loop", "create", "c", "@yearly", "--", "true")) == "queue_full"


def test_memories_and_events(bus):
    assert why(refusal(bus, "memory.add", project=PROJECT, text="x" * 8193)) == "too_large"
    assert len(bus.call("memory.learn", project=PROJECT, reply="[MEMORY] x\n" * 51)["memories"]) == 50
    for turn in range(3):
        memory = bus.call("memory.add", project=PROJECT, text="x", tags=[f"{turn}.{n}" for n in range(60)])["memory"]
    assert len(memory["tags"]) == 100
    assert why(refusal(bus, "journal.read", kinds=["*a"] * 1000)) == "too_many"


def test_the_journal_drops_its_oldest_events(orcr, tasks):
    tasks.create("first")
    orcr.await_event("store.backed_up")
    copy_events(orcr, 1_000_010)
    tasks.create("one more")
    orcr.await_event("task.created", since=1_000_010)
    assert orcr.error("events", "--since", "1")["details"]["oldest_seq"] == 12


def test_a_long_diff_is_cut(shop):
    shop.configure(approve="human", reviewer=True)
    shop.add("t", worker="seq 1200000 >long")
    shop.work("t", check=None)
    patch = shop.tasks.json("diff", "t")
    assert patch["cut_short"] and len(patch["diff"]) == 8 * MIB
    assert 60_000 < len(shop.prompts("t", "reviewer")[0]) < 65_000


def test_a_gate_that_prints_for_ever_is_stopped(shop):
    shop.configure(gate=["test ! -e t.txt || yes"], attempts=1)
    shop.add("t")
    shop.work("t", check=None)
    task = shop.tasks.show("t")
    assert task["status"] == "blocked" and shop.landed() == []
    assert "printed over 256 MiB" in task["evidence"][-1]["text"] and len(task["evidence"][-1]["text"]) < 16_384


def test_a_task_too_long_for_a_prompt_is_set_aside(shop):
    shop.add("t", description="x" * 1_000_001)
    shop.work("t", check=None)
    assert "at most 1000000 bytes" in shop.tasks.show("t")["blocked_reason"]
    assert why(shop.orcr.error("swarm", "start", "--workers", "501")) in ("bad_value", "cli_parse")
