"""What goes wrong with nobody watching."""
import pytest

from support.shop import FOREVER, WRITE


def test_a_stalled_worker_is_replaced_for_one_attempt(shop):
    shop.configure(stall_after="700ms")
    shop.add("t-1", worker=f'touch "turn$TURN"; ((TURN > 1)) || {FOREVER}')
    assert shop.work("t-1")["task"]["attempts"] == 1 and shop.files() == {"turn1", "turn2"}
    shop.orcr.await_event("work.healed", task="t-1", sign="stalled")


def test_a_flaky_gate_is_reported(shop):
    shop.configure(gate=[f"git symbolic-ref -q HEAD || ! mkdir {shop.orcr.scratch}/once"])
    shop.add("t-1")
    assert shop.work("t-1")["task"]["attempts"] == 0
    shop.orcr.await_event("gate.flaky", task="t-1")


def test_a_stale_branch_and_worktree_are_saved_then_replaced(shop):
    shop.orcr.shell("git worktree add -q -b agent/t-1 ../stale && cd ../stale && touch old unsaved && "
                    "git add old && git commit -qm Old")
    shop.add("t-1")
    shop.work("t-1")
    assert shop.files() == {"t-1.txt"} and (shop.orcr.scratch / "stale/unsaved").exists()
    assert shop.files(shop.orcr.await_event("worktree.replaced", task="t-1")["saved"]) == {"old"}


def test_a_claim_without_an_agent_is_requeued(shop):
    shop.add("t-1")
    shop.orcr.call("task.claim", {"project": shop.project(), "owner": "orcr"})
    shop.orcr.crash("dispatcher")
    shop.orcr.await_event("work.healed", task="t-1", sign="orphaned")
    assert shop.swarm()["landed"] == ["t-1"]


def test_a_task_that_landed_unknown_to_the_dispatcher_is_closed_from_its_record(shop):
    moved, go = shop.orcr.channel("moved"), shop.orcr.channel("go")
    shop.repo.write({".git/hooks/post-merge": f"#!/bin/bash\necho >{moved}; read -r _ <{go}"})
    shop.add("t-1")
    shop.start()
    moved.get()
    shop.orcr.run("server", "stop")
    go.put()
    for file in (shop.orcr.home / "state").glob("dispatcher.db*"):
        file.unlink()
    shop.orcr.await_event("work.healed", task="t-1", sign="orphaned")
    assert shop.work("t-1")["commit"] == shop.repo.git("rev-parse", "main")
    assert shop.landed() == ["t-1"] and len(shop.prompts("t-1")) == 1
    shop.orcr.await_event("work.healed", task="t-1", sign="landed_unclosed")


def test_finished_epics_close_and_status_names_what_the_rest_wait_for(shop):
    for epic, command in ("good", "test -e a.txt"), ("failing", "test -e missing"):
        shop.add(epic, type="epic", acceptance=f"Cmd: {command}")
    shop.add("a", parent="good")
    shop.add("b", parent="failing")
    shop.add("after", depends_on=["failing"])
    summary = shop.swarm(check=4)
    assert (summary["blocked"], summary["remaining"]) == (["failing"], ["after"])
    assert shop.tasks.show("good")["status"] == "closed"
    assert shop.swarm("--epic", "failing", check=4)["blocked"] == ["failing"]
    [waiting] = shop.status()["waiting"]
    assert waiting["task"] == "after" and "failing" in waiting["reason"]


def test_a_red_base_charges_nothing_and_pauses_until_the_tip_moves(shop):
    shop.repo.commit("Break it", {"bad": ""})
    shop.add("t-1")
    assert shop.work("t-1", check=4)["needs"][0]["kind"] == "base_red"
    shop.orcr.run("start")
    shop.orcr.await_event("work.stage", since=shop.orcr.await_event("work.ended")["seq"], stage="base_red")
    shop.add("t-2")
    status = shop.status()
    assert (status["state"], status["reason"], status["queue"]["ready"]) == ("paused", "base_red", 1)
    shop.orcr.shell("git rm -q bad && git commit -qm Mend")
    for task in "t-1", "t-2":
        shop.await_end(task)
    assert shop.tasks.show("t-1")["attempts"] == 0 and len(shop.prompts("t-1")) == 2


@pytest.mark.parametrize("block, resume", [("limit --resets-in 500ms", False), ("login", True), ("unknown", True)])
def test_a_providers_trouble_pauses_and_then_the_same_agent_goes_on(shop, block, resume):
    shop.configure(worker={"agent": "chat"})
    shop.add("t-1", worker=f"echo $ORCR_ID >>who; ((TURN > 1)) || {{ orcr-hook blocked {block}; false; }}")
    shop.orcr.run("start")
    shop.await_stage("t-1", "paused")
    if resume:
        assert shop.needs() == ({None: "login"} if block == "login" else {})
        shop.orcr.run("swarm", "resume")
    shop.await_end("t-1")
    first, second = shop.file("who").split()
    assert first == second and shop.tasks.show("t-1")["attempts"] == 0


def test_a_full_context_is_handed_over_in_mid_turn(shop):
    shop.configure(worker={"agent": "chat"})
    shop.add("t-1", worker='''echo $ORCR_ID >>who
        case $TURN in
          1) orcr-hook usage --input 70 --output 7 --context 75; false ;;
          2) echo "Only the roof is left" ;;
        esac''')
    task = shop.work("t-1")["task"]
    first, second, third = shop.file("who").split()
    assert first == second != third and (task["attempts"], task["tokens"]) == (0, 77)
    assert "handoff note" in shop.prompts("t-1")[1] and "Only the roof is left" in shop.prompts("t-1")[2]


@pytest.mark.parametrize("budget, status", [("task_tokens", "blocked"), ("run_tokens", "open")])
def test_a_budget_stops_a_turn(shop, budget, status):
    shop.configure(worker={"agent": "chat"}, budget={budget: 100})
    shop.add("t-1", worker="touch begun; orcr-hook usage --input 100 --output 1 --context 1; false")
    summary = shop.swarm(check=4)
    assert summary["tokens"] == 101 and "budget of 100 tokens" in summary["needs"][0]["detail"]
    assert shop.tasks.show("t-1")["status"] == status and shop.files("refs/orcr/work/t-1") == {"begun"}


def test_a_swarm_goes_through_the_death_of_every_service(shop):
    reached, go = shop.orcr.channel("reached"), shop.orcr.channel("go")
    pause = f"echo >{reached}; read -r _ <{go}"
    shop.configure(reviewer=True, gate=[f"! git symbolic-ref -q HEAD || {{ {pause}; }}"], after_land=[pause])
    shop.add("t-1", worker=f"{WRITE}; {pause}", reviewer=f"{pause}; echo 'VERDICT: APPROVED'")
    command = shop.orcr.spawn("start", "--until-done")
    for _ in "worker", "gate", "reviewer", "after_land":
        reached.get()
        for service in "dispatcher", "repo", "tasks", "agents", "broker":
            shop.orcr.crash(service)
        go.put()
    assert command.wait() == 0, command.stdout.read()
    assert shop.landed() == ["t-1"] and shop.tasks.show("t-1")["attempts"] == 0
    assert len(shop.prompts("t-1")) == len(shop.prompts("t-1", "reviewer")) == 1


def test_a_task_imported_as_in_progress_under_orcr_is_requeued(shop):
    shop.add("t-1")
    shop.orcr.call("task.claim", {"project": shop.project(), "owner": "orcr"})
    shop.orcr.shell("orcr task export | sed s/t-1/t-2/ | orcr task import -")
    shop.orcr.await_event("work.healed", task="t-2", sign="orphaned")
    assert "t-2" in shop.swarm()["landed"]
