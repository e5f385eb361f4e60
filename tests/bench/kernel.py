"""The server itself, each figure beside the floor beneath it."""
import os
import sqlite3
import statistics
import time

from support.bus import Bus
from support.measure import cpu_ms, median_ms, median_process_ms, memory_mb, process_ms, report, server_pids, time_ms
from support.orcr import BUILD, Orcr
from support.processes import await_exit
from support.providers import Agents

AGENT = BUILD / "bin/orcr-agent"


def bare_client(orcr):
    return [BUILD / "tests/bench_bare_client", orcr.home / "run/bus.sock"]


def figure_floors():
    with Orcr() as orcr, Bus(orcr) as bus:
        report("floor: start an empty program", median_process_ms(orcr, ["/bin/true"]), "ms")
        report("floor: one request, connection open (from Python)", median_ms(lambda: bus.call("agent.ls"), 1000), "ms")
        db = sqlite3.connect(orcr.scratch / "floor.db", isolation_level=None)
        db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE t (x)")
        report("floor: one SQLite commit", median_ms(lambda: db.execute("INSERT INTO t VALUES (1)"), 200), "ms")


def figure_tool_call():
    with Orcr() as orcr:
        orcr.run("server", "start")
        commands = {"bare": bare_client(orcr), "orcr-agent ls": [AGENT, "ls"],
                    "orcr agent ls": [BUILD / "bin/orcr", "agent", "ls"]}
        rounds = [[process_ms(orcr, argv) for argv in commands.values()] for _ in range(300)]
        medians = dict(zip(commands, map(statistics.median, zip(*rounds))))
        floor = medians.pop("bare")
        for name, median in medians.items():
            report(name, median, "ms", at_most=1.5 * floor, beside=f"a bare ZeroMQ client: {floor:.2f} ms")


def figure_first_command():
    def first_ls(orcr):
        elapsed = process_ms(orcr, [AGENT, "ls"])
        orcr.run("server", "start")
        orcr.run("server", "stop")
        return elapsed

    def in_new_home():
        with Orcr() as orcr:
            return first_ls(orcr)

    with Orcr() as orcr:
        report("agent ls on a stopped server", statistics.median(first_ls(orcr) for _ in range(21)), "ms", at_most=50)
    report("agent ls in a new home", statistics.median(in_new_home() for _ in range(11)), "ms", at_most=50)


def figure_ask():
    with Orcr() as orcr:
        orcr.configure(providers={"cat": {"kind": "oneshot", "command": ["cat"]}})
        median = median_process_ms(orcr, [AGENT, "ask", "--path", "a_{rand}", "-a", "cat", "-p", "hello"])
        floor = median_process_ms(orcr, bare_client(orcr))
        report(
            "agent ask of an instant oneshot provider",
            median,
            "ms",
            at_most=40,
            beside=f"a bare client: {floor:.2f} ms",
        )


def figure_recovery():
    with Orcr() as orcr:
        Agents(orcr).idle("a")
        for part in ["agents", "broker", "supervisor"]:
            def kill_and_ask(pid):
                os.kill(pid, 9)
                await_exit(pid)
                process_ms(orcr, [AGENT, "ls"])

            times = []
            for _ in range(7):
                time.sleep(1.1)  # Or it would be backed off as a crash loop.
                pid = orcr.pid_of(part)
                times.append(time_ms(lambda: kill_and_ask(pid)))
            report(f"from kill -9 of the {part} to an answer", statistics.median(times), "ms", at_most=100)


def figure_idle():
    with Orcr() as orcr:
        orcr.run("server", "start")
        pids = server_pids(orcr)
        time.sleep(3)
        before = cpu_ms(pids)
        time.sleep(30)
        report(f"idle server, {len(pids)} processes: processor", (cpu_ms(pids) - before) / 300, "% core", at_most=0.1)
        report(f"idle server, {len(pids)} processes: memory", memory_mb(pids), "MB PSS", at_most=30)
