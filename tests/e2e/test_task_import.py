"""`orcr task import` and `export`."""
import json
import os
import pty
import subprocess

import pytest

from support.orcr import BUILD, SHARED
from support.repository import Repository
from support.tasks import Tasks, lines_of


def bead(name, *edges, **fields):
    return {"id": name, "title": name, "status": "open", "issue_type": "task", "created_at": "2025-10-24T07:43:03Z",
            "updated_at": "2025-10-25T07:43:03Z",
            "dependencies": [{"issue_id": name, "depends_on_id": on, "type": kind} for kind, on in edges], **fields}


def another_project(orcr, name):
    return Tasks(orcr, Repository(orcr.scratch / name, orcr.env).path)


def counts(report):
    return [report[name] for name in ("created", "updated", "unchanged", "skipped")]


def test_an_export_comes_back_without_loss(orcr, tasks):
    epic = tasks.create("epic", "--type", "epic", "--metadata", "branch=b")
    tasks.out("close", tasks.create("done", "--parent", epic, "--estimate", "3", "--area", "a"), "--reason", "why")
    tasks.out("reopen", epic)
    tasks.out("rm", tasks.create("removed", "--after", epic))
    tasks.out("defer", tasks.create("held", "--hold", "--tier", "fast", "--label", "ü"), "--until", "2099-01-01")
    tasks.load([bead("b-1", ("related", "b-9"), issue_type="message", notes="one\ntwo")])
    tasks.create("worked")
    project = {"id": orcr.await_event("task.created")["project"]}
    claim = orcr.call("task.claim", {"project": project, "owner": "script"})
    orcr.call("task.report", {"project": project, "id": claim["task"]["id"], "token": claim["token"], "tokens": 9,
                              "spend_attempt": True, "evidence": [{"stage": "gate", "text": "red"}]})

    exported, copy = tasks.out("export"), another_project(orcr, "copy")
    assert counts(copy.json("import", "-", input=exported)) == [6, 0, 0, 0]
    assert copy.out("export") == exported and '"text":"red"' in exported
    assert tasks.json("export")["tasks"] == [json.loads(line) for line in exported.splitlines()]
    assert counts(copy.json("import", "-", input=exported)) == [0, 0, 6, 0]


def test_an_older_export_reopens_nothing_and_a_newer_one_wins(tasks):
    closed, removed = tasks.create("closed"), tasks.create("removed")
    old = tasks.out("export")
    tasks.out("close", closed)
    tasks.out("rm", removed)
    assert counts(tasks.json("import", "-", input=old)) == [0, 0, 2, 0]
    assert tasks.titles("ls") == []

    future = {"id": closed, "title": "from a fast clock", "updated_at": "2099-01-01"}
    assert counts(tasks.load([future])) == [0, 1, 0, 0]
    tasks.out("close", closed)
    assert counts(tasks.load([future, {"id": removed, "title": "no time given"}])) == [0, 0, 2, 0]
    assert tasks.titles("ls") == []


@pytest.mark.parametrize("name, imported, ready", [("oldest", 8, 6), ("small-epic", 13, 1), ("tombstones", 379, 71)])
def test_real_beads_exports(tasks, name, imported, ready):
    file = SHARED / f"data/beads/{name}.jsonl"
    if not file.exists():
        pytest.skip(f"no {file}")
    assert tasks.json("import", file)["created"] == imported
    assert len(tasks.titles("ready")) == ready
    assert counts(tasks.json("import", file))[:3] == [0, 0, imported]
    assert tasks.json("check")["tasks"] == imported


def test_the_oddities_of_beads(orcr, tasks):
    report = tasks.load([
        bead("a", ("blocks", "b"), ("blocks", "missing"), ("discovered-from", "e"), title="newer", assignee="ann",
             updated_at="2025-11-01T00:00:00Z", acceptance_criteria="Cmd: x", comments=[{"text": "hi"}], odd={"x": 1}),
        bead("b", ("blocks", "a"), ("parent_child", "e")),
        bead("c", ("parent-child", "e"), ("blocks", "e"), status="hooked"),
        bead("e", ("parent-child", "c"), issue_type="epic"),
        bead("a", title="older"), bead("t", status="tombstone"), {"_type": "memory", "key": "k"}])
    assert counts(report) == [4, 0, 0, 3]
    assert sorted(warning[:6] for warning in report["warnings"]) == ["line 1", "line 2", "line 3", "line 4"]
    assert tasks.show("a").items() >= {
        "title": "newer", "depends_on": ["b"], "links": [{"type": "discovered-from", "id": "e"}], "notes": ["hi"],
        "acceptance": "Cmd: x", "metadata": {"assignee": "ann", "odd": '{"x":1}'}}.items()
    assert tasks.show("c").items() >= {"status": "blocked", "blocked_reason": "hooked", "parent": "e"}.items()
    assert tasks.titles("ready", "--parent", "e") == ["b"]
    orcr.await_event("task.loaded", created=4)
    assert len(orcr.events("task.*")) == 1


@pytest.mark.parametrize("bad, cause", [
    ('{"id": "b", "title": ', "JSON"), ("[]", "object"), ('{"title": "b"}', "no id"), ('{"id": "b"}', "title"),
    ('{"id": "../b", "title": "b"}', "../b"), ('{"id": "b", "title": "b", "priority": 9}', "priority"),
    ('{"id": "b", "title": "b", "labels": 3}', "labels"), ("<<<<<<< HEAD", "JSON"),
    ('{"id": "b", "title": "b", "updated_at": "01/02/2025"}', "ambiguous")])
def test_a_bad_record_is_named_and_nothing_is_imported(tasks, bad, cause):
    message = tasks.error("import", "-", input=lines_of([bead("a")]) + f"\n{bad}\n")["message"]
    assert message.startswith("line 3: ") and cause in message
    assert tasks.titles("ls", "--all") == []


def test_a_file_as_people_save_it_reads_as_the_clean_one(orcr, tasks):
    clean = lines_of([bead("a"), bead("b", ("blocks", "a"))])
    tasks.out("import", "-", input=clean)
    variants = ["\ufeff" + clean.replace("\n", "\r\n"), "\ufeff\n \n" + clean.replace("\n", "\n\r\n"), clean.strip(),
                clean.replace('"open"', '"OPEN"').replace('"task"', '"Task"').replace("blocks", "Blocks"),
                *(clean.replace('"2025-10-24T07:43:03Z"', date) for date in [
                    '"2025-10-24 00:43:03-07:00"', '"10/24/2025 7:43:03 AM"', '"Fri, 24 Oct 2025 07:43:03 GMT"',
                    "1761291783", "1761291783000"])]
    for number, text in enumerate(variants):
        copy = another_project(orcr, f"variant{number}")
        copy.out("import", "-", input=text)
        assert copy.out("export") == tasks.out("export"), text


def test_a_long_import_shows_progress_while_reads_and_writes_go_on(orcr, tasks):
    tasks.create("before")
    file = orcr.scratch / "long.jsonl"
    file.write_text(lines_of({"id": f"n-{n}", "title": "t", "depends_on": [f"n-{n + 1}"]} for n in range(30_000)))
    screen, terminal = pty.openpty()
    with subprocess.Popen([BUILD / "bin/orcr-task", "import", file], **{**orcr.options(), "stderr": terminal}) as job:
        os.close(terminal)
        shown = b""
        while b"stored" not in shown:
            shown += os.read(screen, 1000)
        writer = orcr.spawn("task", "create", "meanwhile")
        assert tasks.titles("ready") == ["before"]
        assert job.communicate()[0].startswith("30000 created")
    os.close(screen)
    assert writer.wait() == 0
    assert sorted(tasks.titles("ready")) == ["before", "meanwhile", "t"]
