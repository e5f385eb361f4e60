"""The task store, through `orcr task`."""
import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.repository import Repository
from support.tasks import Tasks


def test_a_task_keeps_every_field_that_it_was_given(tasks):
    epic, first = tasks.create("Epic", "--type", "epic", "--metadata", "branch=next"), tasks.create("First")
    made = tasks.json("create", "Parse", "--type", "bug", "--priority", "P1", "--description", "-", "--acceptance",
                      "Cmd: make | tail -1", "--estimate", "7m", "--parent", epic, "--area", "a", "--area", "b",
                      "--tier", "deep", "--label", "x", "--metadata", "k=v=w", "--after", first[-4:], input="naïve\n")
    shown = tasks.show(made["task"]["id"])
    assert shown["id"].startswith("project-")
    assert shown == {**made["task"], "evidence": [], "branch": "next", "not_ready": f"waits for {first}"}
    assert shown.items() >= {"type": "bug", "priority": 1, "acceptance": "Cmd: make | tail -1", "estimate": 7,
                             "parent": epic, "areas": ["a", "b"], "tier": "deep", "labels": ["x"], "attempts": 0,
                             "metadata": {"k": "v=w"}, "depends_on": [first], "status": "open"}.items()
    assert shown["description"].startswith("naïve")


@pytest.mark.parametrize("flags", [["--priority", "5"], ["--type", "saga"], ["--estimate", "90s"], ["--tier", "x"],
                                   ["--metadata", "x"], ["--after", "nothing"], ["--parent", "nothing"]])
def test_a_bad_value_is_named_and_creates_nothing(tasks, flags):
    assert flags[1] in tasks.error("create", "T", *flags)["message"]
    assert tasks.titles("ls", "--all") == []


def test_ready_and_blocked_follow_edges_ancestors_deferrals_and_holds(tasks):
    design = tasks.create("design")
    epic = tasks.create("epic", "--type", "epic", "--after", design)
    child = tasks.create("child", "--parent", epic)
    tasks.out("dep", "add", epic, child)
    held, later = tasks.create("held", "--hold"), tasks.create("later", "--priority", "0")
    tasks.out("defer", later, "--until", "2h")
    assert tasks.titles("ready") == ["design"]
    causes = {task["title"]: task["not_ready"] for task in tasks.json("blocked")["tasks"]}
    assert causes["child"] == f"its ancestor {epic} waits for {design}"
    assert causes["held"] == "set aside: held" and causes["later"].startswith("deferred until 2")
    assert f"\tchild\t{causes['child']}" in tasks.out("blocked")

    tasks.out("close", design)
    tasks.out("update", held, "--status", "open")
    tasks.out("defer", later, "--until", "now")
    assert tasks.titles("ready") == ["later", "child", "held"]
    tasks.out("close", child)
    assert tasks.show(epic)["status"] == "closed"
    tasks.out("reopen", epic)
    assert tasks.show(epic)["status"] == "open"


def test_a_cycle_is_refused_and_printed(tasks):
    a = tasks.create("a")
    b = tasks.create("b", "--after", a)
    c = tasks.create("c", "--after", b)
    assert f"{c} -> {b} -> {a} -> {c}" in tasks.error("dep", "add", a, c)["message"]
    assert tasks.error("create", "d", "--parent", a, "--after", a)["details"]["reason"] == "cycle"
    assert tasks.error("update", a, "--parent", a)["details"]["reason"] == "cycle"
    assert tasks.titles("ready") == ["a"]
    tasks.out("dep", "rm", b, a)
    assert tasks.titles("ready") == ["a", "b"]


def test_a_suffix_must_be_unambiguous_and_one_bad_id_changes_nothing(tasks):
    tasks.load({"id": name, "title": name} for name in ["x-1", "y-1", "y-2"])
    error = tasks.error("close", "2", "1")
    assert (error["exit"], sorted(error["details"]["candidates"])) == (6, ["x-1", "y-1"])
    assert len(tasks.titles("ready")) == 3


def test_removal_hides_a_task_until_it_is_reopened(tasks):
    gone = tasks.create("gone")
    tasks.create("next", "--after", gone)
    tasks.out("note", gone, "kept")
    tasks.out("rm", gone)
    assert tasks.titles("ls", "--all") == tasks.titles("ready") == ["next"]
    assert tasks.titles("ls", "--removed") == ["gone"]
    tasks.out("reopen", gone)
    assert tasks.titles("ready") == ["gone"] and tasks.show(gone)["notes"] == ["kept"]


def test_filters_and_search(tasks):
    epic = tasks.create("epic", "--type", "epic")
    one = tasks.create("Über parser", "--parent", epic, "--label", "x", "--area", "core")
    tasks.create("two", "--parent", one, "--type", "bug", "--description", "fix parse_line() 100% 日本語")
    tasks.out("close", tasks.create("old parser"))
    assert tasks.titles("ls", "--label", "x") == tasks.titles("ready", "--area", "core") == ["Über parser"]
    assert tasks.titles("ls", "--parent", epic) == tasks.titles("search", "über PARS") == ["Über parser"]
    assert tasks.titles("ls", "--epic", epic) == tasks.titles("search", "parse") == ["Über parser", "two"]
    assert tasks.titles("list", "--type", "bug") == tasks.titles("search", "line() 100% 本語") == ["two"]
    assert tasks.titles("ls", "--status", "closed") == tasks.titles("search", "old", "--all") == ["old parser"]
    assert tasks.titles("ls", "--limit", "1") == ["epic"]
    assert tasks.titles("search", "priority") == []


def test_pipes(orcr, tasks):
    ids = [tasks.create(f"t{n}\t\x1b[2J\nx", *(["--label", "old"] if n % 2 else [])) for n in range(5)]
    assert tasks.out("ready").splitlines()[0] == f"{ids[0]}\tP2\topen\ttask\tt0\\t\\x1b[2J\\nx"
    shown = orcr.shell("orcr-task ready | head -3 | orcr-task show -").stdout
    assert [task for task in ids if task in shown] == ids[:3] and "\x1b" not in shown
    for _ in range(2):
        orcr.shell("orcr-task ls --label old | orcr-task close -")
    assert [task["id"] for task in tasks.json("ls")["tasks"]] == ids[::2]


def test_the_graph_in_each_format(tasks):
    tasks.load([{"id": "e", "title": "Epic", "type": "epic"}, {"id": "x", "title": 'Say "<hi>"'},
                {"id": "a", "title": "A", "parent": "e", "depends_on": ["x"]},
                {"id": "b", "title": "B", "parent": "e", "depends_on": ["a"]}, {"id": "z", "title": "Z"}])
    assert tasks.out("graph", "e").splitlines() == [
        "e [open] Epic", "├─ a [open] A", '│  └─ after x [open] Say "<hi>"', "└─ b [open] B",
        "   └─ after a [open] A …"]
    dot, mermaid = tasks.out("graph", "--format", "dot"), tasks.out("graph", "--format", "mermaid")
    assert '"b" -> "a";' in dot and '"e" -> "a" [style=dashed];' in dot and r'Say \"<hi>\""' in dot
    assert "t3 --> t2" in mermaid and "Say #34;#60;hi#62;#34;" in mermaid


def test_lint_exits_1_with_findings(tasks):
    good = tasks.create("Add", "--acceptance", "Test: t.py:a | Cmd: pytest | Assert: 2 | Read: a.py")
    assert tasks.json("lint") == {"findings": []}
    bad = tasks.create("Add and subtract")
    assert {finding["id"] for finding in tasks.json("lint", check=1)["findings"]} == {bad}
    assert tasks.out("lint", good) == ""


def test_every_worktree_sees_the_same_tasks_after_a_clean_and_a_move(orcr, repo, tasks):
    tasks.create("kept")
    repo.git("worktree", "add", orcr.scratch / "linked")
    assert Tasks(orcr, orcr.scratch / "linked").titles("ls") == ["kept"]
    assert Tasks(orcr, Repository(orcr.scratch / "other", orcr.env).path).titles("ls") == []
    repo.git("clean", "-xfd")
    orcr.cwd = shutil.move(repo.path, orcr.scratch / "moved")
    assert tasks.titles("ls") == ["kept"]


def test_an_agent_may_not_change_its_own_task_or_restore(tasks):
    own, other = tasks.create("own"), tasks.create("other")
    agent = {"ORCR_TASK": own, "ORCR_ROLE": "worker"}
    rewritten = json.dumps({"id": own, "title": "easier", "updated_at": "2099-01-01"})
    for command in (["close", other, own], ["update", own, "--acceptance", "Cmd: true"], ["rm", own], ["restore"],
                    ["defer", own, "--until", "1d"], ["dep", "add", own, other], ["import", "-"]):
        assert tasks.error(*command, env=agent, input=rewritten)["exit"] == 7, command
    assert tasks.titles("ready") == ["own", "other"]
    tasks.out("note", own, "found something", env=agent)
    tasks.out("close", other, env=agent)


def test_a_claimant_hears_that_its_task_was_closed(orcr, tasks):
    task = tasks.create("work")
    project = {"id": orcr.await_event("task.created", id=task)["project"], "root": str(orcr.cwd)}
    claim = orcr.call("task.claim", {"project": project, "owner": "script"})
    orcr.crash("tasks")
    assert orcr.call("task.claims", {"owner": "script"}) == {"claims": [claim]}
    assert orcr.call("task.count", {"project": project})["in_progress"] == 1
    tasks.out("close", task)
    orcr.await_event("task.claim_lost", id=task, why="closed")
    late = json.dumps({"project": project, "id": task, "token": claim["token"], "status": "open"})
    assert orcr.error("call", "task.report", late)["details"]["reason"] == "stale_claim"


def test_every_acknowledged_write_of_30_writers_is_there_once_despite_a_crash(orcr, tasks):
    shared, service = tasks.create("shared"), orcr.pid_of("tasks")

    def write(writer):
        first = tasks.create(f"{writer} a")
        if writer == 15:
            os.kill(service, 9)
        tasks.out("note", shared, writer)
        return [first, tasks.create(f"{writer} b", "--after", first)]

    with ThreadPoolExecutor(30) as pool:
        acknowledged = sum(pool.map(write, range(30)), [shared])
    assert sorted(task["id"] for task in tasks.json("ls")["tasks"]) == sorted(acknowledged)
    assert sorted(map(int, tasks.show(shared)["notes"])) == list(range(30))


def test_racing_claims_have_one_winner(orcr, tasks):
    only = tasks.create("only")
    assert sorted(racer.wait() for racer in [orcr.spawn("task", "claim", only) for _ in range(8)]) == [0] + [7] * 7
    ids = [tasks.create(f"t{n}") for n in range(4)]
    won = [racer.communicate()[0].strip() for racer in [orcr.spawn("task", "claim") for _ in range(8)]]
    assert sorted(filter(None, won)) == sorted(ids)
