"""Timing and reporting, for the benchmarks."""
import os
import statistics
import time
from pathlib import Path


def time_ms(action):
    start = time.perf_counter()
    action()
    return (time.perf_counter() - start) * 1000


def median_ms(action, runs):
    return statistics.median(time_ms(action) for _ in range(runs))


def process_ms(orcr, argv):
    """One whole process, start to exit, with as little of Python's own cost as can be."""
    argv = [str(word) for word in argv]
    os.chdir(orcr.cwd)
    start = time.perf_counter()
    pid = os.posix_spawn(argv[0], argv, orcr.env, file_actions=[(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)])
    status = os.waitpid(pid, 0)[1]
    elapsed = (time.perf_counter() - start) * 1000
    os.chdir("/")
    assert status == 0, f"{argv} failed"
    return elapsed


def median_process_ms(orcr, argv, runs=100):
    return statistics.median(process_ms(orcr, argv) for _ in range(runs))


def server_pids(orcr):
    report = orcr.json("server", "status")
    return [report["pid"], *(service["pid"] for service in report["services"] if service["pid"])]


def cpu_ms(pids):
    """Processor time used so far by every thread of these processes."""
    files = [file for pid in pids for file in Path(f"/proc/{pid}/task").glob("*/schedstat")]
    return sum(int(file.read_text().split()[0]) for file in files) / 1e6


def memory_mb(pids, field="Pss", file="smaps_rollup"):
    lines = [line for pid in pids for line in Path(f"/proc/{pid}/{file}").read_text().splitlines()]
    return sum(int(line.split()[1]) for line in lines if line.startswith(f"{field}:")) / 1024


def report(name, value, unit, at_most=None, at_least=None, beside=""):
    goal = ""
    if at_most is not None:
        goal = f"{'ok  ' if value <= at_most else 'MISS'} goal <= {at_most:.4g}"
    if at_least is not None:
        goal = f"{'ok  ' if value >= at_least else 'MISS'} goal >= {at_least:.4g}"
    print(f"{name:<64}{value:>10.2f} {unit:<9}{goal:<20}{beside}".rstrip(), flush=True)
