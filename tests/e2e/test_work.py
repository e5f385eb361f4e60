"""One task's way, and each thing that must not land."""
import signal

import pytest

from support.shop import APPROVE, FOREVER, WRITE

TEST_FIRST = "echo 'test -e feature' >check.sh; commit test; touch feature"
ACCEPTANCE = "Test: check.sh:feature | Cmd: bash check.sh"


def test_a_task_is_proved_gated_reviewed_and_landed_as_one_commit(shop):
    shop.configure(tdd=True, reviewer=True, after_land=['echo "$ORCR_BRANCH $ORCR_TASK" >after.local'])
    shop.add("t-1", worker=TEST_FIRST, acceptance=ACCEPTANCE, areas=["core"], type="bug")
    stages = [line.split()[2] for line in shop.orcr.out("work", "t-1").splitlines()]
    assert [stage for stage in stages if stage != "land"] == [
        "claim", "worktree", "implement", "proof", "proof", "gate", "review", "after_land", "landed"]
    assert shop.repo.git("log", "--format=%B", "-1") == "fix(core): Do t-1\n\nTask: t-1"
    task = shop.tasks.show("t-1")
    assert (task["status"], task["commit"]) == ("closed", shop.repo.git("rev-parse", "main"))
    assert (shop.repo.path / "feature").exists() and (shop.repo.path / "after.local").read_text() == "main t-1\n"
    assert "+test -e feature" in shop.prompts("t-1", "reviewer")[0]
    assert shop.refs() == ["refs/heads/main"] and shop.orcr.json("agent", "ls")["agents"] == []
    assert shop.orcr.error("work", "t-1", check=7)["details"]["reason"] == "not_ready"


@pytest.mark.parametrize("worker", [
    "echo 'test -e feature' >check.sh; touch feature",  # One commit.
    "echo true >check.sh; commit; touch feature",  # Never red.
    "echo no-such-program >check.sh; commit; echo true >check.sh",  # Exit 127 is not red.
    "touch other; commit; echo true >check.sh",  # Red only for want of the test.
    "echo false >check.sh; commit; touch feature",  # Never green.
])
def test_a_proof_needs_red_then_green(shop, worker):
    shop.configure(tdd=True, attempts=1)
    shop.add("t-1", worker=worker, acceptance=ACCEPTANCE)
    assert "failed in proof" in shop.work("t-1", check=4)["task"]["blocked_reason"]
    assert shop.landed() == []


@pytest.mark.parametrize("gate, said", [("echo oops; false | cat", "oops"), ("./missing", "exit status 127"),
                                        ("sleep 1000", "timed out")])
def test_a_gate_that_fails_is_missing_or_hangs_lands_nothing(shop, gate, said):
    shop.configure(gate=[f"if [[ -e t-1.txt ]]; then {gate}; fi"], attempts=2,
                   gate_timeout="700ms" if "sleep" in gate else "1m")
    shop.add("t-1")
    result = shop.work("t-1", check=4)
    assert result["outcome"] == "set_aside" and said in result["task"]["blocked_reason"]
    assert said in shop.prompts("t-1")[1]
    assert shop.landed() == [] and shop.files("refs/orcr/work/t-1") == {"t-1.txt"}


@pytest.mark.parametrize("edit", ["echo true >ci/inner.sh", "echo '{}' >orcr.json",
                                  """echo '{"scripts": {"test": "true"}}' >package.json"""])
def test_a_change_to_the_gate_is_held_for_a_person(shop, edit):
    shop.repo.commit("Gate", {"ci/gate.sh": '#!/bin/sh\n. "$(dirname "$0")/inner.sh"', "ci/inner.sh": "test ! -e bad",
                              "package.json": '{"scripts": {"test": "jest"}}'})
    shop.configure(gate=["ci/gate.sh"], protected=["package.json#scripts"])
    shop.add("t-1", worker=edit)
    assert shop.work("t-1", check=4)["outcome"] == "held"
    assert shop.landed() == [] and shop.needs() == {"t-1": "held"}


def test_a_held_change_is_shown_sent_back_and_approved(shop):
    shop.configure(approve="human")
    shop.add("t-1", worker='echo "turn $TURN" >a; orcr task approve t-1; echo $? >refused')
    shop.work("t-1", check=4)
    assert "+turn 1" in shop.tasks.out("diff", "t-1")
    shop.tasks.out("reject", "t-1", "Say it twice")
    assert shop.work("t-1", check=4)["task"]["attempts"] == 0
    assert "Say it twice" in shop.prompts("t-1")[1]
    shop.tasks.out("approve", "t-1")
    shop.await_end("t-1")
    assert (shop.file("a"), shop.file("refused")) == ("turn 2", "7")
    assert shop.tasks.error("approve", "t-1", check=7)["details"]["reason"] == "not_held"


@pytest.mark.parametrize("reviewer", ["echo 'VERDICT: NOT APPROVED'", f"{APPROVE}; exit 1", "true"])
def test_a_review_without_approval_lands_nothing(shop, reviewer):
    shop.configure(reviewer=True, attempts=1)
    shop.add("t-1", reviewer=reviewer)
    shop.work("t-1", check=4)
    assert shop.landed() == [] and len(shop.prompts("t-1", "reviewer")) == 2


def test_feedback_goes_to_the_same_worker_and_the_last_attempt_to_the_deep_tier(shop):
    shop.configure(worker={"agent": "chat"}, reviewer={"agent": "bot"}, tiers={"chat": {"deep": {"model": "big"}}})
    shop.add("t-1", worker='echo "$ORCR_ID ${ORCR_MODEL:-plain}" >>who; echo "[MEMORY] type=gotcha: Widgets are shy"',
             reviewer=f"if ((TURN < 3)); then printf 'Name the gadget\\nVERDICT: REJECTED'; else {APPROVE}; fi")
    assert shop.work("t-1")["task"]["attempts"] == 2
    first, second, third = shop.file("who").splitlines()
    assert first == second and first.endswith("plain") and third.endswith("big")
    assert "Name the gadget" in shop.prompts("t-1")[1]

    shop.add("t-2", description="Paint the widgets and the gadget")
    prompt = shop.orcr.json("work", "t-2", "--dry-run")["prompt"]
    assert "Widgets are shy" in prompt and "Name the gadget" in prompt


def test_doing_nothing_closes_nothing(shop):
    shop.add("t-1", worker="echo Done")
    shop.add("t-2", worker="echo Done", acceptance="Cmd: true")
    assert "Nothing was changed" in shop.work("t-1", check=4)["task"]["blocked_reason"]
    assert shop.work("t-2", check=4)["task"]["blocked_reason"] == "already_done"


def test_blocked_work_is_set_aside_mended_by_hand_and_resumed(shop):
    shop.add("t-1", worker="if ((TURN == 1)); then touch begun; echo 'Which port?' >BLOCKED.md; fi")
    task = shop.work("t-1", check=4)["task"]
    assert (task["blocked_reason"], task["attempts"]) == ("Which port?", 0)
    shop.orcr.shell('cd "$(orcr task checkout t-1)" && test -e begun && echo 8080 >port')
    shop.tasks.out("update", "t-1", "--status", "open")
    shop.work("t-1")
    assert shop.files() == {"begun", "port"}


def test_an_agent_that_always_exits_is_set_aside_once(shop):
    shop.add("t-1", worker="exit 3")
    assert shop.swarm(check=4)["blocked"] == ["t-1"]
    assert len(shop.prompts("t-1")) == 3 and shop.needs() == {"t-1": "set_aside"}
    assert [line["outcome"] for line in shop.orcr.json("logs", "t-1")["lines"] if "outcome" in line] == ["set_aside"]


def test_a_missing_provider_or_a_broken_setup_stops_the_run_and_charges_nothing(shop):
    shop.add("t-1")
    assert shop.orcr.error("work", "t-1", "-a", "nobody", check=2)["code"] == "integration_missing"
    shop.configure(reviewer={"agent": "codx"})
    assert shop.orcr.error("start", "--detach", check=2)["details"]["provider"] == "codx"
    shop.configure(reviewer=False, setup=["echo no network; false"])
    assert "no network" in shop.orcr.error("start", "--until-done", check=2)["message"]
    assert (shop.tasks.show("t-1")["status"], shop.tasks.show("t-1")["attempts"]) == ("open", 0)


def test_a_copied_file_never_lands_nor_does_a_change_that_needs_an_ignored_one(shop):
    shop.repo.write({"secret": "hush"})
    shop.configure(copy=["secret"], attempts=1, gate=["test -e secret", "test ! -e needy || test -e crutch.local"])
    shop.add("left")
    shop.add("added", worker=f"{WRITE}; commit")
    shop.add("needy", worker="touch needy crutch.local")
    assert shop.swarm(check=4)["landed"] == ["left"]
    assert shop.files() == {"left.txt"}
    assert "clean checkout" in shop.tasks.show("needy")["blocked_reason"]


def test_git_dir_does_not_reach_agents_or_gates_and_the_environment_is_not_stored(shop):
    shop.configure(gate=['test -z "$GIT_DIR$GIT_INDEX_FILE" -a "$ORCR_ROLE" = gate -a -n "$PRIVATE"'])
    shop.add("t-1", worker='echo "$GIT_DIR$GIT_INDEX_FILE ${#PRIVATE}" >seen; commit')
    shop.work("t-1", env={"GIT_DIR": str(shop.repo.path / ".git"), "GIT_INDEX_FILE": "/nowhere", "PRIVATE": "k9q7zzv"})
    assert shop.file("seen") == "7" and shop.repo.git("log", "--format=%s", "-2") == "feat: Do t-1\nSet up"
    shop.orcr.run("server", "stop")
    assert not [file for file in shop.orcr.home.rglob("*") if file.is_file() and b"k9q7zzv" in file.read_bytes()]


def test_ctrl_c_a_timeout_and_cancel_all_keep_the_work(shop):
    begun = shop.orcr.channel("begun")
    shop.add("t-1", worker=f'touch "turn$TURN"; echo >{begun}; ((TURN > 2)) || {FOREVER}')
    command = shop.orcr.spawn("work", "t-1")
    begun.get()
    command.stdout.readline()
    command.send_signal(signal.SIGINT)
    assert command.wait() == 130 and shop.tasks.show("t-1")["status"] == "open"

    command = shop.orcr.spawn("work", "t-1")
    begun.get()
    assert shop.tasks.json("cancel", "t-1")["tasks"][0]["blocked_reason"] == "canceled"
    assert command.wait() == 4 and shop.orcr.json("agent", "ls")["agents"] == []

    shop.tasks.out("update", "t-1", "--status", "open")
    shop.configure(gate=["sleep 1000"])
    assert shop.work("t-1", "--timeout", "500ms", check=3)["outcome"] == "timed_out"
    shop.configure(gate=["true"])
    assert shop.work("t-1")["task"]["attempts"] == 0
    assert shop.files() >= {"turn1", "turn2", "turn3"}


def test_a_missing_target_is_created_and_a_retargeted_task_brings_only_its_own_work(shop):
    shop.repo.git("branch", "old")
    shop.repo.commit("Only on main", {"new": ""})
    shop.add("t-1")
    assert "created feature/x from main" in shop.orcr.out("work", "t-1", "--base-branch", "feature/x")
    assert (shop.landed("feature/x"), shop.landed()) == (["t-1"], [])

    shop.add("t-2", worker="((TURN > 1)) || { touch two; echo Wrong branch >BLOCKED.md; }")
    shop.work("t-2", check=4)
    shop.tasks.out("update", "t-2", "--status", "open", "--metadata", "branch=old")
    shop.work("t-2")
    assert shop.files("old") == {"two"}


def test_a_gates_colours_are_kept_out_of_the_feedback(shop):
    shop.configure(gate=[r"test ! -e bad || { printf '\033[1;3%dm%s\033[m\n' 1 FAILED; false; }"])
    shop.add("t-1", worker="touch work; if ((TURN == 1)); then touch bad; else rm bad; fi")
    shop.work("t-1")
    assert "\nFAILED\n" in shop.prompts("t-1")[1]
