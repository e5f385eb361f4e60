"""The supervisor, the broker, and what every tool shares."""
import json
import os
import stat
from pathlib import Path

import pytest

from support.bus import Bus
from support.measure import cpu_ms, server_pids
from support.orcr import BUILD
from support.processes import eventually, is_running


@pytest.fixture
def bus(orcr):
    with Bus(orcr) as connection:
        yield connection


def test_twenty_first_commands_start_one_server(orcr):
    commands = [orcr.spawn("--json", "server", "status") for _ in range(20)]
    assert len({json.loads(command.communicate()[0])["result"]["pid"] for command in commands}) == 1


def test_start_stop_and_logs(orcr):
    assert orcr.out("server", "stop") == "server not_running"
    assert orcr.out("server", "logs") == ""
    assert [orcr.json("server", "start")["status"] for _ in range(2)] == ["started", "already_running"]
    pids = server_pids(orcr)
    assert orcr.out("server", "stop") == "server stopped"
    assert not any(map(is_running, pids))
    assert json.loads(orcr.out("server", "logs", "--tail", 1))["msg"] == "stopping"


def test_stopping_fails_a_follower_and_is_not_undone_by_it(orcr, agents):
    agents.idle("a")
    follower = orcr.spawn("agent", "logs", "a", "--follow", "--json")
    follower.stdout.readline()
    watcher = orcr.spawn("events", "--follow", "--since", 0, "--kind", "agent.created")
    watcher.stdout.readline()
    orcr.run("server", "stop")
    assert (follower.wait(), watcher.wait()) == (2, 2)


def test_a_foreground_server_serves_until_it_is_stopped(orcr):
    log = orcr.spawn("server", "logs", "--follow")
    server = orcr.spawn("server", "start", "--foreground")
    assert "started" in log.stdout.readline()
    assert orcr.pid_of("supervisor") == server.pid
    server.terminate()
    assert server.wait() == 0


def test_state_is_private_and_nothing_listens_on_tcp(orcr, agents):
    agents.wait(agents.run("a", "echo hi"))
    for file in [orcr.home, *orcr.home.rglob("*")]:
        assert file.name == "config.json" or stat.S_IMODE(file.lstat().st_mode) & 0o007 == 0, file
    sockets = {os.readlink(fd) for pid in server_pids(orcr) for fd in Path(f"/proc/{pid}/fd").iterdir() if fd.exists()}
    tables = [table.read_text() for table in Path("/proc/net").glob("tcp*")]
    assert not sockets & {f"socket:[{line.split()[9]}]" for table in tables for line in table.splitlines()[1:]}


def test_an_unsafe_home_is_refused(orcr):
    orcr.home.chmod(0o777)
    error = orcr.error("agent", "ls")
    assert (error["exit"], error["details"]["cause"]) == (2, "unsafe_home") and "chmod 700" in error["message"]


@pytest.mark.parametrize("text, named", [
    ('{"timings": {"idle_after": "soon"}}', "timings.idle_after"),
    ('{"concurrency": {"max": 0}}', "concurrency.max"),
    ('{"terminal": "screen"}', "auto, herdr, tmux"),
    ('{"providers": {"x": {"command": ["x"]}}}', "providers.x.kind"),
    ('{\n"defaults": }', "line 2"),
])
def test_a_bad_config_value_is_named(orcr, text, named):
    (orcr.home / "config.json").write_text(text)
    error = orcr.error("agent", "ls")
    assert (error["exit"], error["details"]["cause"]) == (2, "config_invalid") and named in error["message"]


def test_a_config_as_people_save_it_is_read_and_a_typo_is_pointed_out(orcr):
    (orcr.home / "config.json").write_bytes(
        b'\xef\xbb\xbf// Mine\r\n{"timmings": {},\r\n"herdr": {"session": "x"}}\r\n'
    )
    assert "did you mean timings?" in orcr.run("server", "start").stderr
    assert orcr.json("server", "status")["herdr"]["session"] == "x"


def test_a_restart_with_a_bad_config_stops_nothing(orcr):
    supervisor = orcr.pid_of("supervisor")
    (orcr.home / "config.json").write_text("{")
    assert orcr.error("server", "restart")["exit"] == 2
    orcr.crash("agents")
    assert orcr.json("agent", "ls") == {"agents": []} and orcr.pid_of("supervisor") == supervisor


def test_a_service_that_crashes_at_every_start_is_backed_off_and_can_be_mended(orcr):
    orcr.configure(services={"reaper": {"command": ["false"]}})
    orcr.run("server", "start")
    reaper = next(each for each in orcr.json("server", "status")["services"] if each["name"] == "reaper")
    assert reaper["state"] == "failed" and reaper["restarts"] < 20
    (orcr.home / "config.json").unlink()
    assert orcr.out("server", "restart", "reaper") == "reaper restarted"


def test_a_damaged_store_is_reported_and_never_replaced(orcr, agents):
    agents.wait(agents.run("a", "echo hi", "--gc", "immediate"))
    orcr.run("server", "stop")
    file = orcr.home / "state/agents.db"
    whole = file.read_bytes()
    for damaged in [b"", b"not a database" * 100]:
        file.write_bytes(damaged)
        assert orcr.error("agent", "ls")["details"]["cause"] == "store_open_failed"
        assert file.read_bytes() == damaged
        orcr.run("server", "stop")
    file.write_bytes(whole[:60] + (99).to_bytes(4, "big") + whole[64:])  # The user_version of SQLite's header.
    assert orcr.error("agent", "ls")["details"]["cause"] == "store_version_mismatch"
    orcr.run("server", "stop")
    file.write_bytes(whole)
    assert agents.paths("--all") == ["a"]


def test_a_bad_frame_costs_only_its_sender(orcr, bus):
    request = {"type": "request", "id": "1", "method": "agent.ls"}
    for parts, reason in [
        ([b"\xc1"], "bad_frame"),
        ([b"\xc1", b""], "bad_frame"),
        ([{"type": "notice"}, {}], "bad_frame"),
        ([request, b"\xdd\xff\xff\xff\xff"], "bad_frame"),
        ([request, b"\x91" * 100_000], "bad_frame"),
        ([request, {"all": "yes"}], "bad_field"),
        ([request, b"x" * (17 << 20)], "frame_too_large"),
        ([{**request, "method": ""}, {}], "missing_method"),
        ([{**request, "method": "no.such"}, {}], "unknown_method"),
    ]:
        header, error = bus.exchange(*parts)
        assert header["failed"] and error["details"]["reason"] == reason
    assert bus.exchange(request, {"unknown": 1})[1] == {"agents": []}
    assert all(service["restarts"] == 0 for service in orcr.json("server", "status")["services"])


def test_a_repeated_request_has_one_effect(orcr, agents, bus):
    request = [{"type": "request", "id": "once", "method": "agent.run"}, {"path": "a_{rand}"}]
    first = bus.exchange(*request)
    orcr.crash("agents")
    assert bus.exchange(*request) == first
    assert len(agents.paths()) == 1


def test_usage(orcr):
    for words in [[], ["--help"], ["--version"], ["agent"], ["agent", "run", "--help"]]:
        assert "orcr" in orcr.out(*words)
    for words, meant in [(["agnet"], "agent"), (["agent", "wiat"], "wait"), (["agent", "ls", "--al"], "--all")]:
        error = orcr.error(*words)
        assert (error["exit"], error["details"]["reason"]) == (1, "cli_parse")
        assert f"did you mean {meant}?" in error["message"]
    assert orcr.run("call", "agent.ls", "{", check=1).stderr.startswith("error: invalid_request: not valid JSON")


def test_orcr_runs_a_tool_from_path(orcr):
    tool = orcr.scratch / "tmp/orcr-mine"
    tool.write_text('#!/bin/sh\necho "$@"\n')
    tool.chmod(0o755)
    assert orcr.out("mine", "a b", env={"PATH": str(tool.parent)}) == "a b"


def test_a_closed_pipe_is_quiet_and_a_full_disk_is_not(orcr, agents):
    agents.wait(agents.run("a", "seq 100000"))
    assert orcr.shell("orcr agent logs a | head -1", check=None).stderr == ""
    assert "No space left" in orcr.shell("orcr agent ls >/dev/full", check=1).stderr


def test_at_rest_there_are_no_forks_no_writes_and_next_to_no_cpu(orcr, agents):
    agents.idle("a", "-a", "repl")
    uuid = agents.run("b", "sleep 600")
    orcr.await_event("agent.location_changed", uuid=uuid)
    eventually(lambda: "accepted" in Path(agents.show("b")["data_dir"], ".orcr/spool").read_text())
    pids = server_pids(orcr)
    assert agents.wait("b", "--timeout", "200ms", check=3)

    def activity():
        faults = [Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[8] for pid in pids]
        return faults, {file: file.stat().st_mtime_ns for file in orcr.home.rglob("*")}  # Those of reaped children.

    before, cpu_before = activity(), cpu_ms(pids)
    assert agents.wait("b", "--timeout", "2s", check=3)
    assert activity() == before and cpu_ms(pids) - cpu_before < 100


def test_an_installed_tree_works_after_it_is_moved(orcr):
    orcr.execute(["cmake", "--install", BUILD, "--prefix", orcr.scratch / "first"])
    moved = (orcr.scratch / "first").rename(orcr.scratch / "moved")
    orcr.provider("where", 'readlink "/proc/$PPID/exe"')
    asked = orcr.execute([moved / "bin/orcr", "agent", "ask", "--name", "a", "-a", "where", "-p", "."],
                         env={"PATH": "/usr/bin:/bin"})
    assert asked.stdout == f"{moved}/libexec/orcr/orcr-oneshot\n"
