"""Full and read-only disks. test_faults.py runs these where they may mount."""
import contextlib
import subprocess

import pytest

from support.shop import WRITE


@pytest.fixture
def own_disk(orcr):
    """Moves a folder to a small disk."""
    mounted = []

    def move(folder):
        staging = orcr.scratch / "staging"
        orcr.shell(f"mkdir {staging} && mount -t tmpfs -o size=48m,mode=700 none {staging} && "
                   f"cp -a {folder}/. {staging} && mount --bind {staging} {folder} && umount {staging}")
        mounted.append(folder)
        return folder
    yield move
    orcr.shut_down()
    for folder in mounted:
        subprocess.run(["umount", "--lazy", folder], check=True)


@contextlib.contextmanager
def full(folder):
    with open(folder / "ballast", "wb", buffering=0) as ballast:
        for size in 1 << 20, 1 << 12:
            with contextlib.suppress(OSError):
                while ballast.write(bytes(size)):
                    pass
    yield "free some disk space"
    (folder / "ballast").unlink()


@contextlib.contextmanager
def read_only(folder):
    subprocess.run(["mount", "-o", "remount,bind,ro", folder], check=True)
    yield "Read-only file system"
    subprocess.run(["mount", "-o", "remount,bind,rw", folder], check=True)


@pytest.mark.parametrize("fault", [full, read_only])
def test_a_swarm_waits_for_its_repositorys_disk(shop, own_disk, fault):
    disk = own_disk(shop.repo.path)
    go = shop.hold_first_gate("a", "b", "c")
    with fault(disk) as cause:
        go.put()
        assert cause in shop.await_stage("a", "outage")["message"]
    shop.assert_all_land_at_no_cost("a", "b", "c")


def test_a_gate_that_fails_for_want_of_space_costs_no_attempt(shop, own_disk):
    disk = own_disk(shop.repo.path)
    go = shop.hold_first_gate("a", then=f"echo x >{disk}/probe.local")
    with full(disk):
        go.put()
        shop.await_stage("a", "outage")
    go.put()
    shop.assert_all_land_at_no_cost("a")


def test_a_full_home_refuses_writes_and_loses_none_that_it_took(shop, own_disk):
    disk = own_disk(shop.orcr.home)
    working, go = shop.orcr.channel("working"), shop.orcr.channel("go")
    shop.add("a", worker=f"{WRITE}; ((TURN > 1)) || {{ echo >{working}; read -r _ <{go}; }}")
    shop.add("b", "c", depends_on=["a"])
    shop.orcr.run("start")
    working.get()
    taken = []
    with full(disk):
        while (note := shop.orcr.run("task", "note", "c", f"n{len(taken)}", check=None)).returncode == 0:
            taken.append(f"n{len(taken)}")
        go.put()
        refusals = [note, *(shop.orcr.run(*command, check=None) for command in [
            ("task", "create", "More"), ("agent", "run", "--name", "more", "-p", "hello"), ("memory", "add", "More"),
            ("loop", "create", "more", "@daily", "--", "true")])]
        for refusal in refusals:
            assert refusal.returncode != 0 and "free some disk space" in refusal.stderr
    for task in "abc":
        shop.await_end(task)
    assert shop.landed() == ["a", "b", "c"] or shop.landed() == ["a", "c", "b"]
    assert shop.tasks.show("c").get("notes", []) == taken and shop.tasks.titles("ls") == []
    shop.orcr.run("task", "check")


@pytest.mark.parametrize("fault", [full, read_only])
def test_a_server_that_cannot_start_for_its_home_says_why(orcr, tasks, own_disk, fault):
    disk = own_disk(orcr.home)
    tasks.create("Kept")
    orcr.run("server", "stop")
    with fault(disk) as cause:
        assert cause in tasks.error("create", "Refused")["message"]
    assert tasks.titles("ls") == ["Kept"]
