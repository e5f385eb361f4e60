"""The swarm, with scripted agents. Each bound is what agents and gates alone would take."""
import contextlib
import json
import shutil
import statistics
import time

from support.measure import memory_mb, report, server_pids, time_ms
from support.orcr import Orcr
from support.repository import Repository
from support.tasks import Tasks

AGENT = '''
if [[ $ORCR_ROLE == reviewer ]]; then echo "VERDICT: APPROVED"; exit; fi
{work}
echo "$ORCR_TASK" >"$ORCR_TASK.txt"
git add "$ORCR_TASK.txt" && git commit -qm "$ORCR_TASK"
'''


@contextlib.contextmanager
def project(tasks, work="", **settings):
    with Orcr() as orcr:
        repo = Repository(orcr.scratch / "project", orcr.env)
        orcr.cwd = repo.path
        repo.commit("Set up", {"orcr.json": json.dumps({"gate": ["true"], "tdd": False, **settings})})
        orcr.provider("bot", AGENT.format(work=work))
        orcr.configure(defaults={"agent": "bot"})
        Tasks(orcr).load([{"title": "A task", **task} for task in tasks])
        yield orcr, repo


def independent(count):
    return [{"id": f"t-{number}"} for number in range(count)]


def swarm_ms(orcr, workers, count):
    summaries = []
    elapsed = time_ms(lambda: summaries.append(orcr.json("start", "--until-done", "--workers", workers, timeout=600)))
    assert len(summaries[0]["landed"]) == count
    return elapsed


def scripts_ms(review):
    """The scripts of one task, run directly: the worker, two gates and the reviewer."""
    with project([]) as (orcr, repo):
        roles = ["worker", "reviewer"] if review else ["worker"]
        steps = "; ".join([f"ORCR_ROLE={role} bash ../provider-bot.sh" for role in roles] + ["bash -c true"] * 2)
        return time_ms(lambda: orcr.shell(f"for n in {{1..50}}; do export ORCR_TASK=t-$n; {steps}; done")) / 50


def figure_chain():
    chain = [{"id": f"t-{number}", "depends_on": [f"t-{number - 1}"] if number else []} for number in range(20)]
    times = []
    for _ in range(3):
        with project(chain) as (orcr, _):
            times.append(swarm_ms(orcr, 5, 20) / 20)
    report("a chain of 20 instant tasks with review, each", statistics.median(times), "ms", at_most=100,
           beside=f"bound {scripts_ms(True):.0f} ms")


def figure_overlap():
    with project(independent(48), work="sleep 2", gate=["sleep 1"], gate_slots=16) as (orcr, _):
        report("48 tasks on 8 workers: 2 s of work, a 1 s gate", swarm_ms(orcr, 8, 48) / 1000, "s", at_most=15.4,
               beside="bound 14 s")


def bisection_runs(bad):
    """A first change holds the only gate slot while the 32 join the queue."""
    tasks = independent(32)
    with project([{"id": "first"}, *tasks], reviewer=False, approve="human", attempts=1, gate_slots=1) as (orcr, repo):
        orcr.run("start", "--until-done", check=4)
        holding, go = orcr.channel("holding"), orcr.channel("go")
        gate = f"if [[ $ORCR_TASK == first ]]; then echo >{holding}; read -r _ <{go}; fi; test ! -e t-{bad}.txt"
        repo.write({"orcr.json": json.dumps({"gate": [gate], "attempts": 1, "gate_slots": 1})})
        orcr.run("task", "approve", "first")
        holding.get()
        orcr.run("task", "approve", *(task["id"] for task in tasks))
        assert len(orcr.json("status")["merge_queue"]) == 33
        go.put()
        for task in tasks:
            orcr.await_event("work.ended", task=task["id"])
        assert repo.git("rev-list", "--count", "main") == str(2 + 1 + 31)
        return sum(not event["speculative"] and event["task"] != "first" for event in orcr.events("landing.gated"))


def figure_bisection():
    report("landing gate runs for 32 changes, one bad (worst of 3 places)", max(map(bisection_runs, (0, 13, 31))),
           "runs", at_most=8, beside="bound 6")


def figure_throughput():
    """Files that have just been deleted slow the making of new ones. So this removes nothing before its end, and
    comes after the figures that its end would slow."""
    with contextlib.ExitStack() as projects:
        for count, review in (200, False), (200, True), (1000, False):
            bound = 2000 / scripts_ms(review)
            orcr, _ = projects.enter_context(project(independent(count), reviewer=review))
            rate = count * 1000 / swarm_ms(orcr, 20, count)
            report(f"{count} instant tasks on 20 workers, {'with' if review else 'no'} review", rate, "/s", at_least=40,
                   beside=f"bound {bound:.0f}/s on two cores; server then {memory_mb(server_pids(orcr)):.0f} MB PSS")
            orcr.run("server", "stop")


def move_tip(orcr, changes):
    orcr.execute(["git", "fast-import", "--quiet"],
                 input=f"commit refs/heads/big\ncommitter A <a@example.invalid> 0 +0000\ndata 0\n{changes}")


def figure_pool():
    """Each change is held, which gives its worktree back. The last tasks leave it no time to be idle."""
    with project(independent(12), reviewer=False, approve="human") as (orcr, repo):
        files = "".join(f"M 644 inline src/{n // 100}/{n}.txt\ndata <<END\n{f'line {n}{chr(10)}' * 50}END\n"
                        for n in range(20_000))
        move_tip(orcr, files)
        fresh = time_ms(lambda: repo.git("worktree", "add", "-q", "--detach", "../fresh", "big"))
        shutil.rmtree(orcr.scratch / "fresh")
        waits = []
        for number, task in enumerate(independent(12)):
            move_tip(orcr, f"from refs/heads/big^0\nM 644 inline src/7/new{number}.txt\ndata 0\n")
            time.sleep(0.5 if number < 7 else 0)
            orcr.run("work", task["id"], "--base-branch", "big", check=4)
            at = {line.get("stage"): line["ts"] for line in orcr.json("logs", task["id"])["lines"]}
            waits.append(at["worktree"] - at["claim"])
        pooled = statistics.median(waits[1:7])
        report("a pooled worktree of 20,000 files, against `git worktree add`", fresh / pooled, "x", at_least=20,
               beside=f"{pooled:.0f} ms against {fresh:.0f} ms; {statistics.median(waits[7:]):.0f} ms if taken at once")
