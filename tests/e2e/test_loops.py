"""Loops and their runs."""
import json
import sqlite3
import time
from pathlib import Path

import msgpack
import pytest

from support import providers
from support.processes import await_exit


def create(orcr, script, *options, name="n", **where):
    cadence = [] if "--once-at" in options else ["@yearly"]
    return orcr.json("loop", "create", name, *cadence, *options, "--", "bash", "-c", script, **where)["loop"]


def start(orcr, name="n"):
    return orcr.json("loop", "run", "start", name)["run"]


def ending(orcr, run):
    return orcr.await_event("loop_run.ended", run_uuid=run["uuid"])


def runs(orcr, name="n"):
    return orcr.json("loop", "run", "ls", name, "--all")["runs"]


def make_due(orcr, name, in_ms):
    """Moves a loop's next fire, as the passing of time would: no test can wait for a cron's minute."""
    orcr.run("server", "stop")
    due = int(time.time() * 1000) + in_ms
    with sqlite3.connect(orcr.home / "state/scheduler.db") as db:
        record = msgpack.unpackb(db.execute("SELECT record FROM loops WHERE name = ?", [name]).fetchone()[0])
        db.execute("UPDATE loops SET due_at = ?, record = ? WHERE name = ?",
                   [due, msgpack.packb({**record, "next_fire_at": due}), name])
    db.close()
    orcr.run("server", "start")
    return due


def fire(orcr, name):
    """The event of a fire. If the server was too slow to start, and so missed it, it is given longer."""
    in_ms = 100
    while "reason" in (event := orcr.await_event("loop.*", due_at=make_due(orcr, name, in_ms))):
        in_ms *= 2
    return event


def test_creating_says_when_it_will_fire_in_the_creators_zone(orcr):
    orcr.run("server", "start")
    lines = orcr.out(
        "loop", "create", "n", "30 2 * * *", "--", "echo", "a b", env={"TZ": "America/New_York"}
    ).splitlines()
    assert lines[:3] == ["loop n created", "  command: echo 'a b'",
                         "  cadence: 30 2 * * * (at 02:30 every day, America/New_York)"]
    assert " 02:30:00 E" in lines[3] and lines[4] == "  cancel:  orcr loop rm n"


def test_a_loop_created_just_after_its_slot_does_not_fire_for_it(orcr):
    now = time.gmtime()
    loop = orcr.json("loop", "create", "n", f"{now.tm_min} {now.tm_hour} * * *", "--tz", "UTC", "--", "true")["loop"]
    assert loop["next_fire_at"] / 1000 - time.time() > 23 * 3600 and runs(orcr) == []


def test_a_taken_name_is_refused_and_the_first_is_untouched(orcr):
    first = create(orcr, "true")
    error = orcr.error("loop", "create", "n", "@daily", "--", "false")
    assert (error["exit"], error["details"]["occupant"]["uuid"]) == (7, first["uuid"])
    assert orcr.json("loop", "ls")["loops"] == [first]


@pytest.mark.parametrize("words, reason", [
    (["--", "true"], "cadence_required"),
    (["@daily", "--once-at", "1m", "--", "true"], "cadence_conflict"),
    (["@daily"], "command_required"),
    (["61 * * * *", "--", "true"], "invalid_cron"),
    (["0 0 30 2 *", "--", "true"], "invalid_cron"),
    (["--once-at", "2001-01-01 00:00", "--", "true"], "invalid_once_at"),
    (["@daily", "--overlap", "both", "--", "true"], "invalid_overlap"),
    (["@daily", "--max-concurrency", "0", "--", "true"], "invalid_max_concurrency"),
    (["@daily", "--timeout", "10ms", "--", "true"], "timeout_too_small"),
    (["@daily", "--tz", "Mars/Olympus", "--", "true"], "invalid_tz"),
])
def test_bad_input_is_refused_with_its_reason(orcr, words, reason):
    assert orcr.error("loop", "create", "n", *words)["details"]["reason"] == reason


def test_a_one_shot_fires_ends_and_logs_its_output(orcr):
    script = 'echo "$PWD $ORCR_PATH $MINE $GIVEN"; printf unfinished >&2; exit 3'
    create(orcr, script, "--once-at", "20ms", "--env", "MINE", "--env", "GIVEN=g", env={"MINE": "s3cret"})
    assert orcr.await_event("loop_run.ended")["exit_code"] == 3
    run = runs(orcr)[0]
    assert (run["status"], run["kind"]) == ("failed", "scheduled")
    assert orcr.out("loop", "logs", "n", "--source", "command").splitlines() == [
        f"[{run['run_id']}] {orcr.cwd} {run['path']} s3cret g", f"[{run['run_id']}] unfinished"]
    assert orcr.json("loop", "ls", "--all")["loops"][0]["ended_reason"] == "fired"
    assert not any(b"s3cret" in file.read_bytes() for file in (orcr.home / "state").rglob("*") if file.is_file())


def test_a_runs_true_exit_status_survives_a_restart(orcr):
    told, go = orcr.channel("told"), orcr.channel("go")
    create(orcr, f"echo $PPID >{told}; read -r <{go}; echo meanwhile; exit 42")
    run = start(orcr)
    pid = int(told.get())
    orcr.crash("scheduler")
    orcr.run("server", "stop")
    go.put()
    await_exit(pid)
    assert ending(orcr, run)["exit_code"] == 42
    assert "meanwhile" in orcr.out("loop", "logs", "n", "--run", run["run_id"])


def test_fires_at_capacity_are_merged_or_skipped_and_missed_ones_dropped(orcr):
    go = orcr.channel("go")
    create(orcr, f"read -r <{go}")
    create(orcr, "sleep 600", "--overlap", "skip", name="skips")
    first = start(orcr)
    start(orcr, "skips")
    assert [fire(orcr, name)["kind"] for name in ["skips", "n", "n"]] == [
        "loop.skipped", "loop.fired", "loop.coalesced"]
    orcr.await_event("loop.skipped", due_at=make_due(orcr, "n", -60_000), reason="missed_while_down")
    assert [run["status"] for run in runs(orcr)] == ["running", "pending"] and len(runs(orcr, "skips")) == 1

    orcr.run("loop", "pause", "n")
    go.put()
    ending(orcr, first)
    assert runs(orcr)[1]["status"] == "pending"
    assert orcr.out("loop", "resume", "n") == "n active"
    go.put()
    assert ending(orcr, runs(orcr)[1])["status"] == "ok"


def test_stopping_bars_new_agents_then_kills_those_beneath(orcr):
    providers.install(orcr)
    told = orcr.channel("told")
    create(orcr, f"""trap 'orcr --json agent run --name late >{told}; exit' TERM
                     orcr agent run --name early -p 'echo $ORCR_LOOP_DATA_DIR >{told}'; sleep 600 & wait""")
    run = start(orcr)
    assert told.get() == str(orcr.home / "data/n")
    assert orcr.out("loop", "run", "ls", "n") == f"{run['run_id']}\trunning\tmanual\tagents=1"
    assert orcr.error("agent", "run", "--path", f"{run['path']}/x")["details"]["reason"] == "reserved_name"
    assert orcr.out("loop", "run", "stop", "n") == f"{run['path']} stopped"
    assert json.loads(told.get())["error"]["details"]["reason"] == "run_stopping"
    assert [agent["path"] for agent in orcr.json("agent", "ls", "--status", "ended")["agents"]] == [
        f"{run['path']}/early"
    ]
    assert orcr.out("loop", "run", "stop", "n", run["run_id"]) == f"skipped {run['run_id']} (not_running)"


def test_a_natural_exit_leaves_its_agents_and_a_timeout_ends_a_deaf_run(orcr):
    providers.install(orcr)
    orcr.configure(timings={"run_term_grace": "50ms"})
    create(orcr, "orcr agent run --name stays")
    create(orcr, "trap '' TERM; sleep 600", "--timeout", "1s", name="deaf")
    run, deaf = start(orcr), start(orcr, "deaf")
    assert ending(orcr, run)["status"] == "ok" and ending(orcr, deaf)["status"] == "timeout"
    assert runs(orcr)[0]["agents"] == 1


def test_rm_cancels_pending_runs_and_stops_running_ones_only_if_asked(orcr):
    for name, options, statuses in [
        ("a", [], ["running", "canceled"]),
        ("b", ["--kill-active"], ["stopped", "canceled"]),
    ]:
        create(orcr, "sleep 600", name=name)
        start(orcr, name), start(orcr, name)
        assert orcr.out("loop", "rm", name, "none", *options) == f"removed {name} (removed)\nskipped none (not_found)"
        assert [run["status"] for run in runs(orcr, name)] == statuses
    create(orcr, "orcr loop rm n")
    ending(orcr, start(orcr))
    assert orcr.json("loop", "ls", "n", "--all")["loops"][0]["ended_reason"] == "removed_by_run"


def test_a_read_only_agent_creates_no_loops(orcr):
    providers.install(orcr)
    reply = orcr.out("agent", "ask", "--name", "a", "--permissions", "read-only",
                     "-p", "orcr loop create n @daily -- true 2>&1; :")
    assert "read-only" in reply and orcr.json("loop", "ls")["loops"] == []


def test_logs_rotate_and_a_follower_misses_no_line(orcr):
    orcr.configure(logs={"max_bytes": 2000, "max_files": 50})
    go = orcr.channel("go")
    create(orcr, f"seq 100; read -r <{go}; seq 101 200")
    run = start(orcr)
    follower = orcr.spawn("loop", "logs", "n", "--run", run["run_id"], "--source", "command", "--follow")
    lines = [follower.stdout.readline() for _ in range(100)]
    go.put()
    assert [int(line.split()[1]) for line in [*lines, *follower.stdout]] == list(range(1, 201))
    assert (orcr.home / "data" / run["path"] / "run.log.2").exists()
    assert orcr.out("loop", "logs", "n", "--source", "command", "--tail", 1).endswith("] 200")


def test_the_login_unit_is_valid_and_can_be_removed(orcr):
    unit = Path(orcr.json("server", "enable", env={"ORCR_HOME": str(orcr.scratch / '100% "odd"')})["unit"])
    verified = orcr.execute(["systemd-analyze", "verify", unit])
    assert unit.name not in verified.stderr and "KillMode=process" in unit.read_text()
    assert orcr.json("server", "status")["loops_firing"]
    assert orcr.json("server", "disable")["removed"] and not unit.exists()
