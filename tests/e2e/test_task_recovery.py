"""Backups, damage, and the runbook in orcr-recovery(7)."""
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from support.orcr import SOURCE
from support.repository import Repository
from support.tasks import Tasks


@pytest.fixture
def other(orcr):
    return Tasks(orcr, Repository(orcr.scratch / "other", orcr.env).path)


def stopped_store(orcr):
    """All in one file. A slow backup can keep a stop from emptying the log, whose pages would hide any damage."""
    orcr.run("server", "stop")
    file = orcr.home / "state/tasks.db"
    with closing(sqlite3.connect(file)) as db:
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    return file


def run_runbook(orcr, heading, **variables):
    section = (SOURCE / "man/orcr-recovery.7.md").read_text().split(f"## {heading}\n")[1].split("\n#")[0]
    return orcr.shell("set -e\n" + re.search(r"```sh\n(.*?)```", section, re.S)[1], env=variables).stdout


def overwrite_the_tasks_table(file):
    with closing(sqlite3.connect(file)) as db:
        page, size = db.execute("SELECT rootpage, page_size FROM sqlite_master, pragma_page_size "
                                "WHERE name = 'tasks'").fetchone()
    with file.open("r+b") as stream:
        stream.seek((page - 1) * size)
        stream.write(b"\xff" * size)


DAMAGE = {
    "emptied": lambda file: file.write_bytes(b""),
    "truncated": lambda file: file.write_bytes(file.read_bytes()[:5000]),
    "overwritten": lambda file: file.write_bytes(b"not a database\n" * 999),
    "one bad page": overwrite_the_tasks_table,
    "deleted": Path.unlink,
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_store_is_refused_and_the_runbook_brings_every_project_back(orcr, tasks, other, damage):
    first = tasks.create("backed up")
    tasks.out("backup")
    tasks.create("after the backup", "--after", first)
    tasks.out("close", first)
    other.load([{"id": "o-1", "title": "in another project"}])
    before = tasks.out("export"), other.out("export")
    file = stopped_store(orcr)
    DAMAGE[damage](file)
    damaged = file.read_bytes() if file.exists() else None

    for command in ["ls"], ["create", "new"], ["check"]:
        error = tasks.error(*command)
        assert (error["exit"], error["details"]["cause"]) == (2, "store_open_failed")
        assert "orcr task restore" in error["message"] and error["details"]["backup"] in error["message"]
    assert (file.read_bytes() if file.exists() else None) == damaged

    run_runbook(orcr, "The task store is damaged")
    other.out("restore")  # Needless, but an easy thing to do.
    assert (tasks.out("export"), other.out("export")) == before
    assert [saved.read_bytes() for saved in orcr.home.glob("backups/*.damaged")] == [damaged] * (damaged is not None)
    orcr.await_event("task.created", id=tasks.create("life goes on"))


def test_a_store_that_is_overwritten_under_the_running_service_loses_nothing(orcr, tasks):
    tasks.create("one")
    file = stopped_store(orcr)
    tasks.create("two")
    DAMAGE["overwritten"](file)
    late = orcr.run("task", "create", "three", check=None)
    assert "orcr task restore" in tasks.error("check")["message"]
    assert tasks.json("restore")["rebuilt"]
    assert tasks.titles("ls") == ["one", "two"] + ["three"] * (late.returncode == 0)


def test_a_damaged_backup_is_passed_over(orcr, tasks):
    tasks.create("one")
    tasks.out("backup")
    tasks.create("two")
    newest = Path(tasks.out("backup"))
    stopped_store(orcr).write_bytes(b"")
    newest.write_bytes(b"junk" * 999)
    assert str(newest) in "".join(tasks.json("restore")["warnings"])
    assert tasks.titles("ls") == ["one", "two"]


def test_a_restore_rewinds_only_this_project_and_can_be_undone(orcr, tasks, other):
    kept = tasks.create("kept")
    other.create("theirs")
    backup = tasks.out("backup")
    tasks.out("rm", kept)
    tasks.create("mistake")
    other.create("theirs, later")
    printed = run_runbook(orcr, "A mistake changed many tasks", BACKUP=backup)
    assert tasks.titles("ls") == ["kept"] and other.titles("ls") == ["theirs", "theirs, later"]

    stopped_store(orcr).write_bytes(b"")
    tasks.out("restore")
    assert tasks.titles("ls") == ["kept"]
    tasks.out("restore", re.search(r"undo with: orcr task restore (.*)", printed)[1])
    assert tasks.titles("ls") == ["mistake"] and other.titles("ls") == ["theirs", "theirs, later"]


def test_a_file_that_is_no_backup_of_this_project_restores_nothing(orcr, tasks, other):
    other.create("theirs")
    without_us = other.out("backup")
    tasks.create("ours")
    (orcr.scratch / "junk").write_text("junk" * 999)
    assert [tasks.error("restore", file)["exit"] for file in (without_us, orcr.scratch / "junk", "absent")] == [6, 1, 6]
    assert tasks.titles("ls") == ["ours"]


def test_a_store_from_a_newer_orcr_is_refused_and_left_alone(orcr, tasks):
    tasks.create("one")
    file = stopped_store(orcr)
    with closing(sqlite3.connect(file)) as db:
        db.execute("PRAGMA user_version = 99")
    for command in "ls", "restore":
        error = tasks.error(command)
        assert error["details"]["cause"] == "store_version_mismatch" and "newer orcr" in error["message"]
    with closing(sqlite3.connect(file)) as db:
        assert db.execute("SELECT title FROM tasks").fetchall() == [("one",)]


def test_backups_are_automatic_private_and_rotated(orcr, tasks):
    tasks.create("one")
    orcr.await_event("store.backed_up", tasks=1)
    made = [tasks.out("backup") for _ in range(8)]
    kept = tasks.json("check")["backups"]
    assert kept[:-1] == made[:1:-1] and kept[-1].endswith("-automatic.db")
    assert all(file.stat().st_mode & 0o077 == 0 for file in (orcr.home / "backups").rglob("*"))


def test_a_store_of_the_first_format_opens_whole(orcr, tasks):
    epic = tasks.create("epic", "--type", "epic")
    tasks.create("held", "--parent", epic, "--hold")
    before = tasks.out("export")
    orcr.run("server", "stop")
    with closing(sqlite3.connect(orcr.home / "state/tasks.db")) as db:
        db.executescript("DROP INDEX tasks_by_state; DROP INDEX tasks_epics; PRAGMA user_version = 1")
    assert tasks.out("export") == before and tasks.titles("ls", "--status", "blocked") == ["held"]
    assert tasks.json("check")["tasks"] == 2
