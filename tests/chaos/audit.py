"""What must be true after a workload, whatever was killed."""
import collections
import contextlib
import json
import sqlite3

from chaos.saboteur import part_of
from support.processes import eventually, processes_of

# How an attempt fails when its agent or its gate is killed or stopped.
BLOWS = ("The worker was lost", "The reviewer was lost", "[stopped before it finished]")


def repeated(items):
    return [item for item, count in collections.Counter(items).items() if count > 1]


class Audit:
    def __init__(self, workload):
        self.workload, self.orcr, self.repo = workload, workload.orcr, workload.repo
        self.tasks = {task["id"]: task for task in workload.shop.tasks.json("show", *workload.tasks)["tasks"]}
        self.landed = workload.shop.landed()

    def lines(self, name):
        file = self.orcr.scratch / name
        return file.read_text().split() if file.exists() else []

    def check_all(self):
        self.acknowledged_writes_are_there()
        self.each_task_landed_once_or_has_a_true_reason()
        self.the_branch_was_never_red()
        self.no_prompt_came_twice()
        events = self.the_journal_has_no_gap_or_repeat()
        self.nothing_is_left_over()
        self.every_database_is_sound()
        work = self.workload
        statuses = collections.Counter(task["status"] for task in self.tasks.values())
        causes = collections.Counter(error["details"].get("cause", error["code"]) for error in work.refusals)
        return {"tasks landed": len(self.landed), "tasks set aside": statuses["blocked"],
                "  of them made to fail the gate": sum(task.startswith("bad") for task in self.tasks),
                "tasks that wait for those": statuses["open"], "events": events, "replies": len(work.replies),
                "acknowledged writes": sum(map(len, [work.tasks, work.notes, work.memories, work.runs])),
                "loop runs": len(self.lines("runs")), "commands refused": dict(causes)}

    def acknowledged_writes_are_there(self):
        work = self.workload
        notes = [note for task in self.tasks.values() for note in task.get("notes", [])]
        assert set(work.notes) <= set(notes) and not repeated(notes)
        memories = [memory["text"] for memory in self.orcr.json("memory", "ls", "--limit", 10 ** 6)["memories"]]
        assert set(work.memories) <= set(memories) and not repeated(memories)
        runs = {run["path"]: run["status"] for run in self.orcr.json("loop", "run", "ls", "often", "--all")["runs"]}
        assert set(work.runs) <= set(runs) and not repeated(self.lines("runs"))
        assert {path for path, status in runs.items() if status == "ok"} <= set(self.lines("runs"))

    def each_task_landed_once_or_has_a_true_reason(self):
        assert not repeated(self.landed) and sorted(self.landed) == sorted(self.workload.summary["landed"])
        files = self.workload.shop.files()
        for name, task in self.tasks.items():
            assert (task["status"] == "closed") == (name in self.landed) == (f"done/{name}" in files), task
            if task["status"] == "closed":
                assert f"Task: {name}" in self.repo.git("log", "-1", "--format=%B", task["commit"])
            elif task["status"] == "open":
                assert any(self.tasks[other]["status"] != "closed" for other in task["depends_on"]), task
            else:
                assert task["blocked_reason"].startswith(("no attempts left", "it still conflicts")), task
            for failure in (each for each in task.get("evidence", []) if not each["ok"]):
                own_fault = name.startswith(("bad", "rival")) and "The gate fails" in failure["text"]
                assert own_fault or any(blow in failure["text"] for blow in BLOWS), (name, failure)
        shared = [name for name in self.landed if name.startswith("shared")]
        assert not shared or sorted(self.workload.shop.file("list").split()) == sorted(shared)

    def the_branch_was_never_red(self):
        moves = [line.split(" ", 1) for line in self.repo.git("log", "-g", "--format=%T %gs", "main").splitlines()]
        trees = {tree for tree, how in moves if how.startswith("orcr")}
        assert trees and trees <= set(self.lines("passed"))
        for tree in trees:
            files = self.workload.shop.files(tree)
            assert "bad" not in files and sum(file.startswith("rivals/") for file in files) < 2
        assert self.repo.git("status", "--porcelain") == ""

    def no_prompt_came_twice(self):
        prompts, replies = self.lines("prompts"), self.workload.replies
        assert not repeated(prompts) and not repeated(self.lines("turns"))
        assert set(replies) <= set(prompts) and all(reply.strip() == token for token, reply in replies.items())

    def the_journal_has_no_gap_or_repeat(self):
        self.orcr.await_event("swarm.changed", state="stopped")
        events = self.orcr.events()
        assert [event["seq"] for event in events] == list(range(1, len(events) + 1))
        for kind in "agent.created", "agent.ended", "loop_run.started", "loop_run.ended":
            assert not repeated(event["ref_uuid"] for event in events if event["kind"] == kind), kind
        ended = [event["task"] for event in events if event["kind"] == "work.ended" and event["outcome"] == "landed"]
        assert sorted(ended) == sorted(self.landed)
        followed = self.orcr.scratch / "followed"
        assert self.workload.follower.poll() is None, self.workload.follower.stderr.read()
        eventually(lambda: followed.read_text().count("\n") >= len(events))
        assert list(map(json.loads, followed.read_text().splitlines()[:len(events)])) == events
        self.workload.follower.kill()
        return len(events)

    def nothing_is_left_over(self):
        def jobs():
            return [each for each in processes_of(self.orcr.home)
                    if part_of(each) in ("a shim", "an agent") or "ORCR_ID" in each.env or "ORCR_TASK" in each.env]
        eventually(lambda: not jobs(), or_else=jobs)
        assert self.orcr.json("agent", "ls")["agents"] == []
        with self.database("repo") as pool:
            assert pool.execute("SELECT * FROM worktrees WHERE holder IS NOT NULL").fetchall() == []
        refs = {ref for ref in self.workload.shop.refs() if self.tasks.get(ref.split("/")[-1], {}).get("commit")}
        assert not refs and "agent/" not in self.repo.git("branch")
        self.orcr.run("swarm", "cleanup")
        assert len(self.repo.git("worktree", "list").splitlines()) == 1
        assert list((self.orcr.home / "worktrees").glob("*/project-*")) == []
        if self.workload.terminal.name == "herdr":
            assert self.workload.terminal.panes() == {}
            self.workload.terminal.stop()
        self.orcr.run("server", "stop")
        # tmux goes with its last pane.
        eventually(lambda: not processes_of(self.orcr.home), or_else=lambda: processes_of(self.orcr.home))

    def database(self, name):
        return contextlib.closing(sqlite3.connect(f"file:{self.orcr.home}/state/{name}.db?mode=ro", uri=True))

    def every_database_is_sound(self):
        names = [file.stem for file in (self.orcr.home / "state").glob("*.db")]
        assert {"agents", "dispatcher", "journal", "memory", "repo", "scheduler", "tasks"} <= set(names)
        for name in names:
            with self.database(name) as database:
                assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)], name
                assert database.execute("PRAGMA foreign_key_check").fetchall() == [], name
        self.orcr.run("task", "check")
        self.repo.git("fsck", "--no-dangling")
