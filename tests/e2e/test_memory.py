"""Project memory, through `orcr memory`."""
from support.orcr import SOURCE
from support.processes import eventually
from support.repository import Repository


def texts(orcr, *args, **options):
    return [memory["text"] for memory in orcr.json("memory", *args, **options)["memories"]]


def test_memories_are_recalled_in_their_project_after_a_crash(orcr, repo):
    orcr.out("memory", "add", "Migrations must run first", "--type", "gotcha", "--tag", "database")
    orcr.out("memory", "add", "The linter is slow", "--pin")
    orcr.crash("memory")
    assert texts(orcr, "search", 'running a "migration (NEAR* -') == ["Migrations must run first"]
    assert texts(orcr, "search", "databases") == texts(orcr, "ls", "--type", "gotcha") == ["Migrations must run first"]
    assert texts(orcr, "search", "linter", cwd=Repository(orcr.scratch / "other", orcr.env).path) == []

    orcr.shell("orcr-memory search linter | orcr-memory rm -")
    assert texts(orcr, "search", "linter") == []
    assert orcr.error("memory", "rm", "m-none")["exit"] == 6
    assert orcr.error("memory", "add", " ")["exit"] == 1


def test_consolidation_runs_by_itself_as_tasks_land(orcr, tasks):
    orcr.out("memory", "add", "Run cargo fmt before committing")
    orcr.out("memory", "add", "Always run cargo fmt before committing code")
    assert "would be merged" in orcr.out("memory", "consolidate", "--dry-run")
    assert len(texts(orcr, "ls")) == 2

    task = tasks.create("work")
    project = {"id": orcr.await_event("task.created")["project"]}
    token = orcr.call("task.claim", {"project": project, "owner": "script"})["token"]
    orcr.call("task.report", {"project": project, "id": task, "token": token, "status": "closed", "commit": "abc"})
    orcr.await_event("memory.consolidated", merged=1)
    assert texts(orcr, "ls") == ["Always run cargo fmt before committing code"]


def test_memories_come_back_from_their_backup(orcr, repo):
    orcr.out("memory", "add", "Worth keeping")
    eventually(lambda: list(orcr.home.glob("backups/memory-*.db")))
    orcr.run("server", "stop")
    (orcr.home / "state/memory.db").write_text("damaged")
    assert orcr.error("memory", "ls")["details"]["cause"] == "store_open_failed"

    runbook = (SOURCE / "man/orcr-recovery.7.md").read_text().partition("## The memories")[2]
    orcr.shell(runbook.split("```")[1].removeprefix("sh"), cwd=orcr.home,
               env={"COPY": str(max(orcr.home.glob("backups/memory-*.db")))})
    assert texts(orcr, "search", "keep") == ["Worth keeping"]
