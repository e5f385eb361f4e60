"""The task store and project memory, at sizes where other trackers take seconds."""
import itertools
import random
import statistics
from contextlib import contextmanager

from support.measure import median_process_ms, memory_mb, process_ms, report
from support.orcr import BUILD, Orcr
from support.repository import Repository
from support.tasks import lines_of

TASK = BUILD / "bin/orcr-task"
RUNS = 60


@contextmanager
def project():
    with Orcr() as orcr:
        orcr.cwd = Repository(orcr.scratch / "project", orcr.env).path
        yield orcr


def wide(size, chance):
    """Half the tasks are ready, and each of the rest waits for four of them."""
    return [chance.sample(range(size // 2), 4) if n >= size // 2 else [] for n in range(size)]


def deep(size, _):
    """One chain, in which each task waits for the two before it."""
    return [range(max(0, n - 2), n) for n in range(size)]


def backlog(edges, chance):
    names = [f"b-{name:06x}" for name in chance.sample(range(1 << 24), len(edges))]
    return names, lines_of(
        {"id": names[n], "title": f"Parse record number {n} of the input", "description": "What to do and why. " * 10,
         "status": "open", "priority": n % 5, "issue_type": "task", "labels": [f"l{n % 20}"],
         "created_at": "2025-10-12T00:43:03.453438-07:00", "updated_at": "2025-10-12T00:43:03.453438-07:00",
         "dependencies": [{"issue_id": names[n], "depends_on_id": names[on], "type": "blocks"} for on in awaited]}
        for n, awaited in enumerate(edges))


def measure_backlog(shape, size):
    chance, where = random.Random(size), f"{size:,} {shape.__name__}"
    names, lines = backlog(shape(size, chance), chance)
    with project() as orcr:
        (orcr.scratch / "tasks.jsonl").write_text(lines)
        service = orcr.pid_of("tasks")
        seconds = process_ms(orcr, [TASK, "import", orcr.scratch / "tasks.jsonl"]) / 1000
        if size == 100_000:
            report(f"import, {where}", seconds, "s", at_most=6)
            peak = memory_mb([service], "VmHWM", "status")
            report(f"import, {where}: the service's peak memory", peak, "MB", at_most=300)
        orcr.await_event("store.backed_up")

        def each(name, commands, **goal):
            times = [process_ms(orcr, [TASK, *command]) for command in commands]
            report(f"{name}, {where}", statistics.median(times), "ms", **goal)

        each("ready --limit 20", [["ready", "--limit", "20"]] * RUNS, at_most=8)
        if size == 10_000:
            each("all of ready", [["ready"]] * RUNS, at_most=15)
            each("all of ready --json", [["ready", "--json"]] * RUNS, at_most=15)
        each("search", [["search", "number 777"]] * 5)
        each("show", [["show", name] for name in chance.sample(names, RUNS)], at_most=8)
        each("create", [["create", "New", "--after", name] for name in chance.sample(names, RUNS)], at_most=8)
        # The cycle check walks all that the awaited task waits for, so these are among the first hundred.
        edges = [(chance.choice(names[100:]), chance.choice(names[:100])) for _ in range(RUNS)]
        each("dep add", [["dep", "add", *edge] for edge in edges], at_most=8)
        if shape is deep:
            each("dep add that checks the whole chain", [["dep", "add", names[-2], names[-n]] for n in range(5, 8)])
        each("close", [["close", name] for name in chance.sample(names, RUNS)], at_most=8)


def figure_backlogs():
    for size, shape in itertools.product((1_000, 10_000, 100_000), (wide, deep)):
        measure_backlog(shape, size)


def figure_writers():
    with project() as orcr:
        rate = int(orcr.execute([BUILD / "tests/bench_task_writers", 30, 300]).stdout)
        report("durable creates over 30 connections", rate, "/s", at_least=2000)


def figure_recall():
    chance = random.Random(1)
    words = ["".join(chance.choices("abcdefghijklmnopqrstuvwxyz", k=7)) for _ in range(20_000)]
    zipf = list(itertools.accumulate(1 / rank for rank in range(1, len(words) + 1)))

    def prose(length):
        return " ".join(chance.choices(words, cum_weights=zipf, k=length))

    with project() as orcr:
        orcr.out("task", "create", "Names the project")
        where = {"id": orcr.await_event("task.created")["project"]}
        for _ in range(1000):
            reply = "".join(f"[MEMORY] {prose(15)}\n" for _ in range(50))
            orcr.call("memory.learn", {"project": where, "reply": reply})
        search = [BUILD / "bin/orcr-memory", "search"]
        report("recall among 50,000: the first after a start", process_ms(orcr, [*search, prose(3)]), "ms")
        for name, query in ("the 3 commonest words", " ".join(words[:3])), ("a task of 200 words", prose(200)):
            report(f"recall among 50,000: {name}", median_process_ms(orcr, [*search, query], RUNS), "ms", at_most=20)
        report("consolidating 50,000", process_ms(orcr, [BUILD / "bin/orcr-memory", "consolidate"]), "ms")
