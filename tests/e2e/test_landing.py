"""The merge queue, and the user's own checkout."""
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.shop import WRITE, Shop


def together(shop, *tasks):
    """A script for each task that lets none finish its first turn until all have begun."""
    arrived = shop.orcr.channel("arrived")
    go = shop.orcr.channel("go")

    def release():
        for step in [arrived.get] * len(tasks) + [go.put] * len(tasks):
            step()
    return f"((TURN > 1)) || {{ echo >{arrived}; head -c1 {go} >/dev/null; }}; ", release


def test_two_changes_that_fail_together_land_one_and_tell_the_other(shop):
    shop.configure(gate=["if [[ -e a.txt && -e b.txt ]]; then echo they clash; false; fi"])
    wait, release = together(shop, "a", "b")
    shop.add("a", "b", worker=wait + f'if ((TURN == 1)); then {WRITE}; else git mv "$ORCR_TASK.txt" mended; fi')
    summary = shop.start()
    release()
    first, second = summary()["landed"]
    assert shop.files() == {f"{first}.txt", "mended"} and "they clash" in shop.prompts(second)[1]


def test_two_inserts_at_one_line_both_land_and_the_proof_outlives_the_conflict(shop):
    shop.repo.commit("List", {"list": "top\nbottom\n"})
    shop.configure(tdd=True, reviewer=True)
    wait, release = together(shop, "a", "b")
    worker = wait + f'''if ((TURN == 1)); then {WRITE}; commit; sed -i "1a $ORCR_TASK" list
                        elif ((TURN == 3)); then sed -i '/^[<=>]/d' list; fi'''
    for task in "ab":
        shop.add(task, worker=worker, acceptance=f"Cmd: grep -x {task} list")
    summary = shop.start()
    release()
    second = summary()["landed"][1]
    assert sorted(shop.file("list").split()) == ["a", "b", "bottom", "top"]
    prompts = shop.prompts(second)
    assert "- list" in prompts[1] and "two commits" not in prompts[1] and "conflict markers" in prompts[2]
    assert len(shop.prompts(second, "reviewer")) == 2


def test_a_task_starts_only_on_a_base_that_holds_what_it_depends_on(shop):
    shop.add("a")
    shop.add("b", worker="cp a.txt b.txt", depends_on=["a"])
    assert shop.swarm()["landed"] == ["a", "b"] and shop.tasks.show("b")["attempts"] == 0


@pytest.mark.parametrize("victim", ["repo", "dispatcher", "tasks", "broker"])
def test_a_crash_just_after_the_branch_moves_lands_and_closes_once(shop, victim):
    moved, go = shop.orcr.channel("moved"), shop.orcr.channel("go")
    shop.repo.write({".git/hooks/post-merge": f"#!/bin/bash\necho >{moved}; read -r _ <{go}"})
    shop.add("t-1")
    summary = shop.start()
    moved.get()
    shop.orcr.crash(victim)
    go.put()
    assert summary()["landed"] == shop.landed() == ["t-1"]
    assert shop.tasks.show("t-1")["commit"] == shop.repo.git("rev-parse", "main")
    assert len(shop.prompts("t-1")) == 1


def test_the_users_edits_and_commits_are_all_kept(shop):
    gating, go = shop.orcr.channel("gating"), shop.orcr.channel("go")
    shop.configure(gate=[f"git symbolic-ref -q HEAD || test -e mine || {{ echo >{gating}; read -r _ <{go}; }}"])
    shop.add("t-1")
    summary = shop.start()
    gating.get()
    shop.repo.commit("Mine", {"mine": ""})
    shop.repo.write({"README.md": "edited", "staged": ""})
    shop.repo.git("add", "staged")
    before = shop.repo.git("status", "--porcelain")
    go.put()
    assert summary()["landed"] == ["t-1"]
    assert shop.files() == {"mine", "t-1.txt"} and shop.repo.git("status", "--porcelain") == before


@pytest.mark.parametrize("path", ["README.md", "deep/notes.local"])
def test_a_landing_waits_for_a_file_of_the_users_and_others_pass_it(shop, path):
    shop.repo.write({path: "precious"})
    shop.add("t-1", worker=f"mkdir -p deep; echo theirs >{path}; git add -f {path}")
    shop.add("t-2")
    assert shop.swarm(check=4)["landed"] == ["t-2"]
    assert shop.needs() == {"t-1": "landing_waits"} and (shop.repo.path / path).read_text() == "precious"
    shop.orcr.shell(f"git checkout {path} || rm {path}")
    shop.await_end("t-1")
    assert (shop.repo.path / path).read_text() == "theirs\n"


def test_a_landing_waits_for_a_rebase(shop):
    shop.repo.commit("Last", {"last": ""})
    shop.orcr.shell("GIT_SEQUENCE_EDITOR='sed -i s/^pick/edit/' git rebase -i --autostash HEAD~1")
    shop.add("t-1")
    command = shop.orcr.spawn("work", "t-1", "--base-branch", "main")
    assert "rebase" in shop.await_stage("t-1", "landing_waits")["message"] and shop.landed() == []
    shop.orcr.shell("git commit --amend -qm Reworded && git rebase --continue")
    assert command.wait() == 0
    assert shop.repo.git("log", "--format=%s", "-3") == "feat: Do t-1\nReworded\nSet up"


@pytest.mark.parametrize("runaway, timeout", [("sleep 1000", "5s"), ("yes", "20m")])
def test_a_hook_that_runs_away_is_stopped_and_its_worker_is_told(shop, runaway, timeout):
    shop.configure(gate_timeout=timeout)
    shop.repo.write({".git/hooks/pre-commit": f"#!/bin/sh\nif test -e endless; then {runaway}; fi"})
    shop.add("t-1", worker=f"{WRITE}; if ((TURN == 1)); then touch endless; else rm endless; fi")
    shop.work("t-1")
    assert "a hook was stopped" in shop.prompts("t-1")[1] and shop.files() == {"t-1.txt"}


def test_a_slow_filter_may_finish_in_the_users_checkout_and_a_runaway_hook_there_may_not(shop):
    shop.configure(gate_timeout="3s")
    shop.repo.git("config", "filter.slow.required", "true")
    shop.repo.git("config", "filter.slow.clean", "cat")
    shop.repo.git("config", "filter.slow.smudge", "if test -d .git; then sleep 4; fi; cat")
    shop.repo.write({".git/info/attributes": "t-1.txt filter=slow", ".git/hooks/post-merge": "#!/bin/sh\nsleep 1000"})
    shop.add("t-1")
    shop.work("t-1")
    assert (shop.repo.path / "t-1.txt").read_text() == "t-1\n"
    assert "a hook was stopped" in shop.orcr.out("server", "logs")


@pytest.mark.parametrize("gate", [["set -e; false; true"], ["set -e; false; true", "true"], ["false | true"]])
def test_a_gate_fails_with_any_step_that_it_has_bash_check(shop, gate):
    shop.configure(gate=[f"if test -e t-1.txt; then {gate[0]}; fi", *gate[1:]], attempts=1)
    shop.add("t-1")
    shop.work("t-1", check=4)
    assert shop.landed() == [] and not shop.await_stage("t-1", "gate")["ok"]


def test_no_ref_is_lost_or_left_while_the_user_packs_them(shop):
    tasks = [f"t-{number}" for number in range(60)]
    shop.add(*tasks)
    over, mine = threading.Event(), []

    def branch_and_pack():
        while not over.is_set():
            branch = f"refs/heads/mine-{len(mine)}"
            shop.repo.git("update-ref", branch, "main")
            mine.append(branch)
            shop.orcr.execute(["git", "pack-refs", "--all"], check=None)

    with ThreadPoolExecutor() as pool:
        packing = pool.submit(branch_and_pack)
        try:
            shop.swarm("--workers", 8)
        finally:
            over.set()
        packing.result()
    assert sorted(shop.landed()) == sorted(tasks)
    assert set(shop.refs()) == {"refs/heads/main", *mine}


def test_hooks_and_signing_apply_and_a_change_of_hooks_pauses_landing(shop):
    key = shop.orcr.scratch / "key"
    for name, value in ("commit.gpgSign", "true"), ("gpg.format", "ssh"), ("user.signingKey", key):
        shop.repo.git("config", name, value)
    shop.repo.write({".git/hooks/commit-msg": '#!/bin/sh\necho "Checked: yes" >>"$1"',
                     ".git/hooks/pre-commit": "#!/bin/sh\n! test -e rude || { echo Too rude; exit 1; }"})
    shop.add("t-1", worker=f"{WRITE}; if ((TURN == 1)); then touch rude; else rm rude; fi")
    assert shop.orcr.error("work", "t-1", check=2)["details"]["cause"] == "signing_failed"
    shop.orcr.execute(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key])
    shop.work("t-1")
    commit = shop.repo.git("cat-file", "commit", "main")
    assert "BEGIN SSH SIGNATURE" in commit and commit.endswith("Checked: yes") and "Too rude" in shop.prompts("t-1")[1]

    shop.add("t-2", worker=f'{WRITE}; echo "#!/bin/sh" >"$(git rev-parse --git-path hooks)/post-merge"')
    shop.orcr.run("start")
    shop.await_stage("t-2", "hooks_changed")
    assert shop.landed() == ["t-1"]
    shop.orcr.run("swarm", "resume")
    shop.await_end("t-2")


@pytest.mark.parametrize("clone", ["--depth 1", "--filter=blob:none --sparse"])
def test_shallow_partial_and_sparse_clones_work(orcr, repo, clone):
    repo.commit("More", {"far/away": "text"})
    repo.git("config", "uploadpack.allowFilter", "true")
    orcr.shell(f"git clone -q {clone} file://$PWD ../clone && git -C ../clone update-index --split-index")
    repo.path = orcr.cwd = orcr.scratch / "clone"
    shop = Shop(orcr, repo)
    shop.configure(reviewer=True)
    shop.add("a", "b", "c")
    shop.swarm()
    assert shop.files() == {"a.txt", "b.txt", "c.txt", "far/away"}


def test_submodules_are_checked_out(shop):
    shop.orcr.shell("git config --global protocol.file.allow always && git clone -q . ../library && "
                    "git submodule -q add ../library && git commit -qm Library")
    shop.configure(gate=["test -e library/README.md"])
    shop.add("t-1")
    shop.work("t-1")
    assert shop.files() == {".gitmodules", "library", "t-1.txt"}


def test_a_sha256_repository_is_refused_by_name(orcr, tasks):
    orcr.shell("rm -rf .git && git init -q --object-format=sha256 && git commit -q --allow-empty -m Start")
    assert "SHA-256" in orcr.error("work", tasks.create("Anything"), check=2)["message"]


def test_changes_to_separate_files_and_to_one_file_land_as_git_would_merge_them(shop):
    shop.repo.commit("Tree", {"a/b/one": "1\n", "a/b.c": "", "a/gone": "bye\n", "long": "x\n" * 9, "z/old": "old\n"})
    edits = {"p": "mkdir -p a/b/c n/e/w; echo p | tee a/b/c/p a/b/one a/b-c n/e/w/p; sed -i 1s/x/p/ long",
             "q": "mkdir -p a/b/c a/d n/e; echo q | tee a/b/c/q a/d/q a/bq n/e/q n/q z/q q; ln -s long link",
             "r": "rm a/gone; git mv z/old z/new; sed -i 9s/x/r/ long",
             "s": "mkdir -p a/b/c/d a/e y; echo s | tee a/b/c/d/s a/e/s a/s y/s; chmod +x a/b.c"}
    shop.orcr.shell("git clone -q . ../expected && cd ../expected && " + " && ".join(
        f"({edit})" for edit in edits.values()) + " && git add -A")
    wait, release = together(shop, *edits)
    for task, edit in edits.items():
        shop.add(task, worker=wait + edit)
    summary = shop.start()
    release()
    assert len(summary()["landed"]) == 4
    assert shop.repo.git("rev-parse", "main^{tree}") == shop.repo.git("-C", "../expected", "write-tree")


def test_a_reftable_repository_is_refused_by_name(shop):
    shop.add("t-1")
    with open(shop.repo.path / ".git/config", "a") as config:
        config.write("[core]\nrepositoryformatversion = 1\n[extensions]\nrefStorage = reftable\n")
    error = shop.orcr.error("work", "t-1", check=2)
    assert error["details"]["cause"] == "unsupported_repository" and "reftable" in error["message"]


def test_lfs_must_be_set_up_and_then_gates_see_the_files_and_commits_hold_pointers(shop):
    shop.repo.commit("LFS", {".gitattributes": "*.bin filter=lfs diff=lfs merge=lfs -text\n"})
    shop.configure(gate=["grep -qx heavy data.bin"])
    shop.add("t-1", worker="echo heavy >data.bin")
    assert shop.orcr.error("work", "t-1", check=2)["details"]["cause"] == "lfs_missing" and shop.prompts("t-1") == []
    shop.repo.git("lfs", "install")
    shop.work("t-1")
    assert "oid sha256:" in shop.file("data.bin") and (shop.repo.path / "data.bin").read_text() == "heavy\n"


def test_a_pooled_worktree_keeps_nothing_of_the_last_task_but_the_cache(shop):
    shop.repo.commit("Tree", {"src/deep/kept": "as committed\n"})
    litter = "mkdir -p target src/deep/new; touch target/warm src/deep/new/x src/deep/y.local; echo x >src/deep/kept"
    shop.configure(cache=["target"], gate=[litter])
    shop.add("a")
    shop.add("b", depends_on=["a"], worker="{ find src target -type f | sort; cat src/deep/kept; } >b.txt")
    shop.swarm()
    assert shop.file("b.txt").splitlines() == ["src/deep/kept", "target/warm", "as committed"]
