"""Many tasks at once: slots, areas, steering, and what holds up nothing else."""
import json

from support.repository import Repository
from support.shop import FOREVER, WRITE
from support.tasks import Tasks


def names(count):
    return [f"t-{number:02}" for number in range(count)]


def test_eight_at_once_have_their_own_ports_and_files_and_leave_nothing_behind(shop):
    arrived, go = shop.orcr.channel("arrived"), shop.orcr.channel("go")
    shop.repo.write({"env.local": "KEY=1"})
    shop.configure(copy=["env.local"], gate=["test -e env.local", 'mkdir "$TMPDIR/only-once"'], reviewer=True)
    shop.add(*names(8), worker=f'{WRITE}; commit; echo "$ORCR_PORT $TMPDIR" >{arrived}; head -c1 {go}')
    summary = shop.start("--workers", "8")
    ports, folders = zip(*(arrived.get().split() for _ in range(8)))
    assert len({int(port) // 10 for port in ports}) == len(set(folders)) == 8
    assert [worker["stage"] for worker in shop.status()["workers"]] == ["implement"] * 8
    for _ in range(8):
        go.put()
    assert sorted(summary()["landed"]) == sorted(shop.landed()) == names(8)
    assert shop.refs() == ["refs/heads/main"] and all(shop.tasks.show(task)["attempts"] == 0 for task in names(8))


def test_twenty_tasks_share_a_small_pool_with_warm_caches(shop):
    log = shop.orcr.scratch / "setups"
    shop.configure(cache=["target"], setup=[f"mkdir -p target; echo $PWD $(cat a.lock) >>{log}"], gate_slots=1,
                   gate=["head -c 100000 /dev/zero >target/out", "mkdir junk.local"])
    shop.add(*names(20))
    shop.add("lock", worker="echo 2 >a.lock", depends_on=names(20))
    shop.swarm("--workers", "2")
    setups = log.read_text().splitlines()
    assert len(shop.repo.git("worktree", "list").splitlines()) <= 1 + 4 + 1 + 1
    assert len(setups) == len(set(setups)) and sum(line.endswith(" 2") for line in setups) == 2


def test_a_gate_holds_no_slot_an_area_holds_one_task_and_the_longest_chain_goes_first(shop):
    began, go = shop.orcr.channel("began"), shop.orcr.channel("go")
    shop.configure(gate=[f"if [[ $ORCR_TASK == head ]] && git symbolic-ref -q HEAD; then read -r _ <{go}; fi"])
    worker = f"{WRITE}; echo $ORCR_TASK >{began}"
    shop.add("rival", "head", worker=worker, areas=["core"])
    shop.add("tail", worker=worker, depends_on=["head"])
    shop.add("other", worker=worker, priority=3)
    summary = shop.start("--workers", "1")
    assert [began.get(), began.get()] == ["head", "other"]
    shop.await_end("other")
    go.put()
    assert len(summary()["landed"]) == 4


def test_a_provider_cap_of_one_is_no_deadlock(shop):
    shop.orcr.configure(concurrency={"chat": 1})
    shop.configure(worker={"agent": "chat"}, reviewer=True)
    shop.add(*names(3), reviewer="((TURN > 1)) && echo 'VERDICT: APPROVED' || echo 'VERDICT: REJECTED'")
    assert len(shop.swarm("--workers", "3")["landed"]) == 3


def test_held_changes_and_questions_hold_up_nothing_else(shop):
    shop.configure(protected=["held-*"], worker={"agent": "chat"})
    askers = [f"ask-{number}" for number in range(5)]
    ask = "echo Why | orcr-hook blocked question; false"
    shop.add(*askers, priority=0, worker=f"if ((TURN > 1)); then {WRITE}; else {ask}; fi")
    shop.add(*(f"held-{number}" for number in range(20)), priority=1)
    shop.add("plain")
    summary = shop.swarm("--workers", "2", check=4)
    assert (summary["landed"], len(summary["blocked"]), sorted(summary["remaining"])) == (["plain"], 20, askers)
    assert len(shop.repo.git("worktree", "list").splitlines()) < 15
    question = next(need for need in shop.status()["needs"] if need["task"] == "ask-0")
    assert question["detail"].strip() == "Why"
    shop.orcr.shell(question["command"])
    shop.await_end("ask-0")


def test_pause_scale_focus_and_stop(shop):
    began, go = shop.orcr.channel("began"), shop.orcr.channel("go")
    assert shop.orcr.error("swarm", "pause", check=6)
    shop.orcr.run("start", "--workers", "1")
    assert shop.orcr.error("start", check=7)["details"]["reason"] == "swarm_running"
    shop.orcr.run("directive", "pause")
    shop.add("epic", type="epic")
    shop.add("outside", priority=0)
    shop.add("a", "b", "c", parent="epic", worker=f"{WRITE}; orcr stop; echo $? >{began}; head -c1 {go}")
    assert shop.status()["state"] == "paused" and shop.status()["queue"]["ready"] == 4
    for words in ["focus", "epic"], ["scale", "2"], ["resume"]:
        shop.orcr.run("swarm", *words)
    assert [began.get(), began.get()] == ["7", "7"]
    assert shop.orcr.json("stop")["swarms"][0]["state"] == "stopping"
    go.put("\n")
    shop.orcr.await_event("swarm.changed", state="stopped")
    assert len(shop.landed()) == 2 and "outside" not in shop.landed()
    assert shop.orcr.out("logs", "--tail", "1").endswith("stopped: 2 landed, 0 blocked, 1 remaining")


def test_a_forced_stop_and_an_edit_of_a_running_task_save_the_work(shop):
    began = shop.orcr.channel("began")
    shop.add("first", status="blocked")
    shop.add("t-1", worker=f'touch "turn$TURN"; ls first.txt >saw; echo >{began}; {FOREVER}')
    shop.orcr.run("start")
    began.get()
    shop.tasks.out("dep", "add", "t-1", "first")
    shop.tasks.out("update", "first", "--status", "open")
    began.get()
    shop.orcr.run("stop", "--force")
    assert shop.files("refs/orcr/work/t-1") == {"turn1", "turn2", "first.txt", "saw"}
    assert shop.tasks.show("t-1")["status"] == "open" and shop.orcr.json("agent", "ls")["agents"] == []


def test_projects_branches_and_scopes_run_side_by_side(shop):
    other = Repository(shop.orcr.scratch / "other", shop.orcr.env)
    other.write({"orcr.json": json.dumps(shop.settings)})
    Tasks(shop.orcr, other.path).load([{"id": "far", "title": "Far away"}])
    shop.add("here", labels=["now"])
    shop.add("there", labels=["now"], metadata={"branch": "release"})
    shop.add("chosen", "never")
    summary = shop.start("--label", "now")
    run = shop.orcr.call("swarm.start", {"options": {"project": shop.project(), "base_branch": "side"},
                                         "scope": {"ids": ["chosen"]}, "until_done": True})["run"]
    assert shop.swarm(cwd=other.path)["landed"] == ["far"]
    assert sorted(summary()["landed"]) == ["here", "there"]
    assert shop.orcr.call("swarm.wait", {"run": run})["landed"] == ["chosen"]
    assert (shop.landed(), shop.landed("release")[-1], shop.landed("side")[-1]) == (["here"], "there", "chosen")


def test_the_manager_splits_an_epic_and_requeues_a_task(shop):
    (shop.scripts / "manager").write_text('''
        [[ $1 != *"epic is an epic"* ]] || orcr task create Part --parent epic
        [[ $1 != *"stuck was set aside: Help"* ]] || orcr task update stuck --status open''')
    shop.add("epic", type="epic")
    shop.add("stuck", worker=f"((TURN > 1)) && {WRITE} || echo Help >BLOCKED.md")
    assert len(shop.swarm("--manager")["landed"]) == 2
    assert shop.tasks.show("epic")["status"] == "closed"


def test_cleanup_keeps_what_never_landed(shop):
    shop.add("t-1", status="blocked")
    shop.orcr.shell('echo mended >"$(orcr task checkout t-1)/by-hand"')
    stray = shop.repo.git("commit-tree", "-p", "main", "-m", "Never landed", "main^{tree}")
    shop.repo.git("branch", "agent/gone", stray)
    assert len(shop.orcr.json("cleanup", "--dry-run")["removed"]) == 2 and "refs/heads/agent/gone" in shop.refs()
    saved = {removal["kind"]: removal["saved"] for removal in shop.orcr.json("cleanup")["removed"]}
    assert shop.repo.git("rev-parse", saved["branch"]) == stray and shop.file("by-hand", saved["worktree"]) == "mended"
    assert shop.repo.git("branch", "--format=%(refname:short)") == "main"
    assert len(shop.repo.git("worktree", "list").splitlines()) == 1


def test_an_agent_can_have_a_worktree_whose_branch_outlives_it(shop):
    shop.orcr.provider("scribe", "echo idea >notes; git branch --show-current")
    branch = shop.orcr.out("agent", "ask", "--name", "scribe", "-a", "scribe", "--worktree", "-p", "Go")
    assert not (shop.repo.path / "notes").exists()
    shop.orcr.run("cleanup")
    assert shop.file("notes", branch) == "idea"


def test_a_large_worktree_is_as_clean_for_the_next_task_as_a_small_one(shop):
    deep = "/".join(["long" * 60] * 4)  # Few files, but an index as large as thousands would make.
    shop.repo.write({f"{deep}/{number}": "" for number in range(220)})
    shop.repo.write({"gone": "", "to_folder": "", "to_file/inner": ""})
    shop.orcr.shell("git add -A && git commit -qm Many")
    shop.configure(gate=["echo spoilt >README.md; touch dropping junk.local"])
    shop.add("first", worker="rm -r gone to_*; mkdir to_folder; touch first.txt to_file 'to_folder/*'")
    shop.add("second", worker="seen=$(git status --porcelain --ignored; ls -p); echo $seen >seen", depends_on=["first"])
    shop.swarm()
    assert shop.file("seen") == f"README.md first.txt {'long' * 60}/ orcr.json to_file to_folder/"
    assert list(shop.orcr.home.glob("worktrees/*/*.state/scrub.lock"))


def test_until_done_waits_for_a_task_that_another_run_has(shop):
    working, go = shop.orcr.channel("working"), shop.orcr.channel("go")
    shop.add("a", worker=f"touch work; echo >{working}; read -r _ <{go}")
    shop.orcr.spawn("work", "a")
    working.get()
    summary = shop.start()
    shop.status()  # By its answer, the new run has seen what is left.
    go.put()
    assert summary()["remaining"] == [] and shop.landed() == ["a"]
