"""Faults of the machine: each gives a clear error or a clean restart, loses nothing, and passes with its cause."""
import json
import os
import resource
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from support.multiplexers import Tmux
from support.orcr import BUILD
from support.providers import Agents
from support.shop import WRITE


def test_disk_faults():
    """They need mounts of their own."""
    tests = Path(__file__).with_name("disk_faults.py")
    done = subprocess.run(["unshare", "-rm", sys.executable, "-m", "pytest", tests], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("remedy", ["move it back", "resume there"])
def test_a_swarm_waits_for_a_repository_that_was_moved(shop, remedy):
    go = shop.hold_first_gate("a", "b", "c")
    old, new = shop.repo.path, shop.orcr.scratch / "moved"
    shop.repo.path = shop.orcr.cwd = old.rename(new)
    go.put()
    assert f"no longer at {old}" in shop.await_stage("a", "outage")["message"]
    assert shop.needs() == {"a": "outage"} and shop.status()["reason"] == "outage"
    if remedy == "move it back":
        shop.repo.path = shop.orcr.cwd = new.rename(old)
    else:
        shop.orcr.run("swarm", "resume")
    shop.assert_all_land_at_no_cost("a", "b", "c")


def test_a_run_until_done_returns_when_its_repository_is_deleted_and_goes_on_when_it_is_restored(shop):
    go = shop.hold_first_gate("a", "b", until_done=True)
    backup = shutil.copytree(shop.repo.path, shop.orcr.scratch / "backup")
    shutil.rmtree(shop.repo.path)
    shop.orcr.cwd = shop.orcr.scratch
    go.put()
    summary = shop.orcr.call("swarm.wait", {"run": shop.run})
    assert (summary["blocked"], summary["remaining"]) == ([], ["a", "b"])
    assert [(need["kind"], need["task"]) for need in summary["needs"]] == [("outage", "a")]
    shop.orcr.cwd = backup.rename(shop.repo.path)
    shop.orcr.run("start")
    shop.assert_all_land_at_no_cost("a", "b")


@pytest.mark.parametrize("lock", ["index.lock", "HEAD.lock", "refs/heads/agent/a.lock", "refs/orcr/work/a.lock"])
def test_a_stale_lock_on_what_is_orcrs_own_is_broken(shop, lock):
    shop.add("a", worker=f'{WRITE}; lock=$(git rev-parse --git-path {lock}); mkdir -p "${{lock%/*}}"; '
                         'touch -d "1 minute ago" "$lock"')
    assert shop.work("a")["task"]["attempts"] == 0 and shop.files() == {"a.txt"}


@pytest.mark.parametrize("lock", ["index.lock", "HEAD.lock", "refs/heads/main.lock"])
def test_a_stale_lock_of_the_users_is_named_and_left_alone(shop, lock):
    file = shop.repo.path / ".git" / lock
    file.touch()
    shop.add("a")
    [need] = shop.swarm(check=4)["needs"]
    assert need["kind"] == "landing_waits" and str(file) in need["detail"]
    assert shop.repo.git("status", "--porcelain") == ""
    file.unlink()
    shop.assert_all_land_at_no_cost("a")


def test_a_server_with_too_few_descriptors_says_so(orcr, tasks):
    refused = orcr.shell("ulimit -n 40; orcr task ls", check=2)
    assert "ulimit" in refused.stderr and tasks.json("ls")["tasks"] == []


@pytest.mark.parametrize("service", ["repo", "agents", "dispatcher", "tasks", "broker"])
def test_a_service_that_runs_out_of_descriptors_starts_afresh(shop, service):
    go = shop.hold_first_gate("a", "b", "c")
    pid = shop.orcr.pid_of(service)
    used = {int(fd) for fd in os.listdir(f"/proc/{pid}/fd")}
    lowest_free = min(set(range(1000)) - used)
    resource.prlimit(pid, resource.RLIMIT_NOFILE, (lowest_free, lowest_free))
    go.put()
    shop.assert_all_land_at_no_cost("a", "b", "c")


def test_a_service_that_crashes_at_every_start_holds_up_only_what_needs_it(shop):
    broken = shop.orcr.scratch / "broken"
    script = f"test ! -e {broken} && exec {BUILD}/libexec/orcr/orcr-repo"
    shop.orcr.configure(services={"repo": {"command": ["sh", "-c", script]}})
    go = shop.hold_first_gate("a", "b")
    broken.touch()
    shop.orcr.crash("repo")
    go.put()
    assert "orcr server status" in shop.await_stage("a", "outage")["message"]
    [report] = [each for each in shop.orcr.json("server", "status")["services"] if each["name"] == "repo"]
    assert report["state"] != "running" and report["restarts"] < 20
    assert shop.tasks.show("b")["status"] == "open"
    broken.unlink()
    shop.assert_all_land_at_no_cost("a", "b")


def test_a_gate_that_is_cut_off_is_run_again_at_no_cost(shop):
    go = shop.hold_first_gate("a")
    [job] = (shop.orcr.home / "worktrees").glob("*/*.state/job/job.json")
    os.kill(json.loads(job.read_text().splitlines()[0])["shim"]["pid"], signal.SIGTERM)
    shop.gating.get()
    go.put()
    shop.assert_all_land_at_no_cost("a")


def test_a_stopped_tmux_is_set_going_again(orcr):
    terminal, agents = Tmux(orcr).choose(), Agents(orcr)
    agents.idle("first")
    os.kill(int(terminal.run("display-message", "-p", "#{pid}")), signal.SIGSTOP)
    assert orcr.out("agent", "ask", "--name", "second", "-p", "echo awake") == "awake"


@pytest.mark.skipif("ASAN_OPTIONS" in os.environ, reason="ASan must be the first library loaded")
def test_an_hours_sleep_in_mid_turn_is_neither_a_stall_nor_a_timeout(shop):
    """To a program, sleep is a leap of the wall clock alone. Starting anew makes each service reckon its deadlines."""
    clock = shop.orcr.scratch / "clock"
    clock.write_text("+0")
    [library] = Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1")
    shop.orcr.env.update(LD_PRELOAD=str(library), FAKETIME_TIMESTAMP_FILE=str(clock), FAKETIME_NO_CACHE="1",
                         FAKETIME_DONT_FAKE_MONOTONIC="1")
    working, go = shop.orcr.channel("working"), shop.orcr.channel("go")
    shop.add("a", worker=f"{WRITE}; echo >{working}; read -r _ <{go}")
    command = shop.orcr.spawn("work", "a", "--timeout", "30m")
    working.get()
    clock.write_text("+1h")
    for service in "agents", "reaper", "dispatcher":
        shop.orcr.crash(service)
    [worker] = shop.status()["workers"]
    assert worker["age_ms"] > 3_600_000 > shop.orcr.json("agent", "ls")["agents"][0]["quiet_ms"] * 60
    go.put()
    assert command.wait() == 0 and shop.tasks.show("a")["attempts"] == 0
