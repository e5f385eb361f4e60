"""Every socket method and every command, on a nearly empty home and on a huge one.

The methods come from the schema and the commands from --help, so one that has no case here fails the run.
"""
import itertools
import json
import random
import re
import socket
import statistics
import threading
from contextlib import contextmanager

from bench.tasks import backlog, deep, wide
from support.bus import Bus
from support.history import copy_agent, copy_events
from support.measure import process_ms, time_ms
from support.orcr import BUILD, Orcr
from support.providers import interactive
from support.repository import Repository
from support.shop import Shop

MOST_RUNS, MOST_MS = 15, 1500

UNTIMED = {
    "task.import_progress": "it only waits for an import",
    "server enable": "it asks systemd",
    "server disable": "it asks systemd",
    "agent attach": "it needs a person; agent.attach.prepare is its work",
    "swarm attach": "it needs a person",
    "swarm directive": "it is another name for commands of swarm",
    "top": "scripts/bench top has it",
    "completion": "it prints a fixed script",
    "scaffold": "its time is npm's",
    "init": "it does not use the server",
    "hook": "it does not use the server",
}


class Home:
    """A server with a project and one of each thing. The makers are for cases that use something up."""

    def __init__(self, orcr, tasks, shape):
        self.orcr, self.numbers = orcr, itertools.count()
        repo = Repository(orcr.scratch / "project", orcr.env)
        orcr.cwd = repo.path
        self.shop = Shop(orcr, repo)
        orcr.provider("sh", 'bash "$ORCR_PROMPT_FILE"')
        orcr.provider("repl", interactive(), kind="interactive")
        orcr.configure(concurrency={"max": 200})
        self.shop.add("first")
        self.shop.work("first")
        self.project = self.shop.project()
        orcr.run("agent", "ask", "--name", "ended", "-a", "sh", "-p", "echo hello")
        if tasks:
            chance = random.Random(tasks)
            self.shop.tasks.out("import", "-", input=backlog(shape(tasks, chance), chance)[1], timeout=600)
            orcr.run("task", "backup")
            copy_agent(orcr, "ended", 100_000)
            copy_events(orcr, 1_000_000)
        self.connect()
        self.call("loop.create", name="nightly", cron="@yearly", command=["true"])
        self.call("memory.add", project=self.project, text="Run the migrations first")
        self.idle, self.task = self.agent(), self.new_task()
        self.epic = self.new_task(type="epic")
        (orcr.scratch / "one.jsonl").write_text('{"id": "imported", "title": "t"}\n')
        repo.write({"PLAN.md": "- [ ] Planned\n"})
        orcr.run("plan", "run")

    def connect(self):
        self.orcr.run("server", "start")
        connection = socket.socket(socket.AF_UNIX)
        connection.connect(str(self.orcr.home / "orcr.sock"))
        self.socket = connection.makefile("rwb", buffering=1 << 20)

    def exchange(self, method, params):
        self.socket.write(json.dumps({"protocol": 1, "method": method, "params": params}).encode() + b"\n")
        self.socket.flush()
        line = self.socket.readline()
        assert b'"ok":true' in line[:30], (method, line[:500])
        return line

    def call(self, method, **params):
        return json.loads(self.exchange(method, params))["result"]

    def name(self):
        return f"n{next(self.numbers)}"

    def agent(self, prompt="echo hello", provider="sh"):
        uuid = self.call("agent.run", name=self.name(), agent=provider, prompt=prompt, gc="never")["agent"]["uuid"]
        self.call("agent.wait", targets=[uuid])
        return uuid

    def asking(self):
        return self.agent("echo Why | orcr-hook blocked question; false", "repl")

    def lease(self):
        return self.call("agent.attach.prepare", target=self.idle)["lease_id"]

    def new_task(self, **fields):
        return self.call("task.create", project=self.project, task={"title": "t", **fields})["task"]["id"]

    def held(self):
        self.shop.configure(approve="human")
        task = self.new_task()
        self.shop.work(task, check=None)
        self.shop.configure(approve="auto")
        return task

    def memory(self):
        return self.call("memory.add", project=self.project, text=self.name())["memory"]["id"]

    def loop(self):
        return self.call("loop.create", name=self.name(), cron="@yearly", command=["sleep", "600"])["loop"]["name"]

    def running_loop(self):
        return self.call("loop.run.start", name=self.loop())["run"]["loop"]

    def swarm(self):
        """One that has nothing to do."""
        self.stop_swarms()
        return self.call("swarm.start", options={"project": self.project}, scope={"epic": self.epic})["run"]

    def stop_swarms(self):
        for run in self.call("swarm.status", project=self.project)["swarms"]:
            self.call("swarm.direct", project=self.project, directive="stop", run=run["run"], force=True)
            self.call("swarm.wait", run=run["run"])

    def ended_run(self):
        run = self.swarm()
        self.stop_swarms()
        return run

    def head(self):
        return self.call("journal.read")["head"]


def method_cases(home):
    """Each gives a request's parameters. Words after a method's name tell its cases apart."""
    def there(**params):
        return {"project": home.project, **params}

    def one_of(**params):
        return lambda: there(**params)

    def once(**params):
        return {"name": home.name(), "agent": "sh", "prompt": "echo hello", "gc": "immediate", **params}

    return {
        **dict.fromkeys(["agent.ls", "agent.prune", "api.schema", "api.snapshot", "loop.ls", "server.handshake",
                         "server.status", "task.backup", "task.check", "watch.open"], dict),
        "agent.ls all": lambda: {"all": True},
        "agent.ls all, of one name": lambda: {"all": True, "pattern": "**/ended"},
        "agent.run": once,
        "agent.ask": once,
        "agent.answer": lambda: {"target": home.asking(), "text": "true"},
        "agent.attach.prepare": lambda: {"target": home.idle},
        "agent.attach.heartbeat": lambda: {"lease_id": home.lease()},
        "agent.attach.release": lambda: {"lease_id": home.lease()},
        "agent.kill": lambda: {"targets": [home.agent()]},
        "agent.logs": lambda: {"target": "ended"},
        "agent.screen": lambda: {"target": home.idle},
        "agent.send": lambda: {"target": home.idle, "prompt": "echo hello", "wait": True},
        "agent.wait": lambda: {"targets": [home.idle]},
        "events.subscribe": lambda: {"since_seq": home.head()},
        "events.subscribe from the start": dict,
        "journal.read": lambda: {"since": home.head() - 10},
        "loop.create": lambda: {"name": home.name(), "cron": "@yearly", "command": ["true"]},
        **dict.fromkeys(["loop.logs", "loop.run.ls"], lambda: {"name": "nightly"}),
        **dict.fromkeys(["loop.pause", "loop.resume", "loop.rm"], lambda: {"names": [home.loop()]}),
        "loop.run.start": lambda: {"name": home.loop()},
        "loop.run.stop": lambda: {"name": home.running_loop()},
        "memory.add": lambda: there(text=home.name()),
        "memory.learn": lambda: there(reply=f"[MEMORY] {home.name()}"),
        "memory.search": one_of(text="migration"),
        "memory.remove": lambda: there(ids=[home.memory()]),
        **dict.fromkeys(["memory.consolidate", "memory.list", "task.count", "task.list", "task.list_lines",
                         "swarm.status", "swarm.cleanup"], there),
        "project.find": lambda: {"folder": str(home.orcr.cwd)},
        "task.create": one_of(task={"title": "t"}),
        "task.claim": lambda: there(id=home.new_task(), owner="bench"),
        "task.depend": lambda: there(id=home.new_task(), on=home.task),
        "task.export": one_of(file=str(home.orcr.scratch / "export")),
        "task.import": one_of(file=str(home.orcr.scratch / "one.jsonl")),
        "task.graph": one_of(id=home.task),
        "task.list 20 ready": one_of(filter={"view": "ready", "limit": 20}),
        "task.list by words": one_of(filter={"text": "number 777"}),
        "task.list by status": one_of(filter={"status": "in_progress"}),
        "task.list by type": one_of(filter={"type": "epic"}),
        "task.list by label": one_of(filter={"labels": ["none"]}),
        "task.note": one_of(ids=[home.task], text="A note"),
        "task.remove": lambda: there(ids=[home.new_task()]),
        "task.show": one_of(ids=[home.task]),
        "task.update": lambda: there(ids=[home.new_task()], set={"status": "closed"}),
        "work.preview": lambda: {"start": {"options": there(), "id": home.task}},
        "work.start": lambda: {"options": there(), "id": home.new_task()},
        "work.checkout": lambda: there(id=home.held()),
        "work.cancel": lambda: there(ids=[home.held()]),
        "work.decide": lambda: there(ids=[home.held()]),
        "swarm.start": lambda: home.stop_swarms() or {"options": there(), "scope": {"epic": home.epic}},
        "swarm.direct": lambda: there(directive="pause", run=home.swarm()),
        "swarm.wait": lambda: {"run": home.ended_run()},
        "task.restore": there,
        "server.restart": lambda: {"service": "tasks"},
        "server.stop": dict,
    }


def command_cases(home):
    """Each gives the words that follow the command. Those after a comma tell its cases apart."""
    def words(*given):
        return lambda: given

    def new_agent():
        return ["--name", home.name(), "-a", "sh", "-p", "echo hello"]

    def in_swarm(*given):
        return lambda: home.swarm() and given

    return {
        **dict.fromkeys([
            "agent ls", "api schema", "api snapshot", "events", "loop ls", "memory ls", "memory consolidate", "plan",
            "plan run", "server start", "server status", "server logs", "server prune", "skill show", "skill install",
            "swarm status", "swarm logs", "swarm cleanup", "task ls", "task ready", "task blocked", "task graph",
            "task export", "task backup", "task check", "help", "doctor"], tuple),
        "agent ls, --all": words("--all"),
        "agent run": lambda: [*new_agent(), "--gc", "immediate"],
        "agent ask": new_agent,
        "agent answer": lambda: [home.asking(), "true"],
        "agent kill": lambda: [home.agent()],
        "agent send": words("--wait", home.idle, "echo hello"),
        **dict.fromkeys(["agent logs", "agent screen", "agent wait"], words(home.idle)),
        "call": words("agent.ls"),
        "events, of a rare kind": words("--kind", "loop.created"),
        "loop create": lambda: [home.name(), "@yearly", "--", "true"],
        **dict.fromkeys(["loop pause", "loop resume", "loop rm", "loop run start"], lambda: [home.loop()]),
        **dict.fromkeys(["loop logs", "loop run ls"], words("nightly")),
        "loop run stop": lambda: [home.running_loop()],
        **dict.fromkeys(["memory add", "memory search", "task create"], lambda: [home.name()]),
        "memory rm": lambda: [home.memory()],
        **dict.fromkeys(["task claim", "task close", "task reopen", "task rm", "work"], lambda: [home.new_task()]),
        **dict.fromkeys(["task dep add", "task dep rm"], lambda: [home.new_task(), home.task]),
        "task defer": lambda: [home.new_task(), "--until", "1d"],
        "task update": lambda: [home.new_task(), "--priority", "1"],
        "task import": words(home.orcr.scratch / "one.jsonl"),
        "task lint": words(home.epic),
        "task note": words(home.task, "A note"),
        "task ready, 20": words("--limit", "20"),
        "task search": words("number 777"),
        "task show": words(home.task),
        **dict.fromkeys(["task diff", "task checkout", "task cancel", "task approve"], lambda: [home.held()]),
        "task reject": lambda: [home.held(), "No"],
        "swarm start": lambda: home.stop_swarms() or ["--detach", "--epic", home.epic],
        **dict.fromkeys(["swarm pause", "swarm resume", "swarm stop"], in_swarm()),
        "swarm scale": in_swarm("2"),
        "swarm focus": in_swarm(home.epic),
        "task restore": lambda: home.stop_swarms() or [],
        "server restart": tuple,
        "server stop": tuple,
    }


def commands_of(orcr, *words):
    text = orcr.out(*words, "--help")
    listed = re.search(r"^Commands:\n((?:  .*\n)+)", text + "\n", re.MULTILINE)
    verbs = re.findall(r"^  ([a-z-]+)", listed[1], re.MULTILINE) if listed else []
    return [command for verb in verbs for command in commands_of(orcr, *words, verb)] or [" ".join(words)]


def median_of(once):
    times = []
    while len(times) < MOST_RUNS and sum(times) < MOST_MS:
        times.append(once())
    return statistics.median(times)


def time_method(home, case, make_params):
    method, params = case.split()[0], make_params()
    elapsed = time_ms(lambda: home.exchange(method, params))
    if method == "server.stop":
        home.orcr.run("server", "stop")
    if method in ("events.subscribe", "watch.open", "server.stop"):
        home.connect()
    return elapsed


def time_command(home, case, make_words):
    tool, *verbs = case.partition(",")[0].split()
    elapsed = process_ms(home.orcr, [BUILD / f"bin/orcr-{tool}", *verbs, *make_words()])
    if tool == "server":
        home.connect()
    return elapsed


def time_all(tasks):
    with Orcr() as orcr:
        home = Home(orcr, tasks, wide)
        methods, commands = method_cases(home), command_cases(home)
        tools = [tool.name.removeprefix("orcr-") for tool in (BUILD / "bin").glob("orcr-*")]
        offered = set(orcr.json("api", "schema")["methods"]).union(*(commands_of(orcr, tool) for tool in tools))
        cased = {case.split()[0] for case in methods} | {case.partition(",")[0] for case in commands}
        missing = [name for name in offered - cased if not name.startswith(tuple(UNTIMED))]
        assert not missing, f"no case for {missing}"
        times = {case: median_of(lambda: time_method(home, case, make)) for case, make in methods.items()}
        return times | {case: median_of(lambda: time_command(home, case, make)) for case, make in commands.items()}


def figure_everything():
    empty, huge = time_all(0), time_all(100_000)
    print(f"{'milliseconds':<40}{'empty':>10}{'huge':>10}")
    for case in sorted(empty, key=lambda case: empty[case] - huge[case]):
        print(f"{case:<40}{empty[case]:>10.2f}{huge[case]:>10.2f}")
    for name, reason in UNTIMED.items():
        print(f"{name:<40}not timed: {reason}")


@contextmanager
def worst_wait(orcr, method, **params):
    """Asks without a break meanwhile, and gathers how long each answer took."""
    times, over = [], threading.Event()

    def ask():
        with Bus(orcr) as bus:
            while not over.is_set():
                times.append(time_ms(lambda: bus.call(method, **params)))

    asker = threading.Thread(target=ask)
    asker.start()
    while not times:
        over.wait(0.001)
    yield times
    over.set()
    asker.join()


def figure_stalls():
    """What a large request on the huge home costs a small one to the same service."""
    for shape in wide, deep:
        with Orcr() as orcr:
            home = Home(orcr, 100_000, shape)
            where = {"project": home.project}
            last = home.call("task.list", **where, filter={"text": "number 99999 of"})["tasks"][0]["id"]
            awaited = home.new_task()
            home.new_task(after=[awaited])
            small = {"task": ("task.show", {**where, "ids": [home.task]}), "agent": ("agent.ls", {})}
            for method, params in [
                ("task.candidates", {**where, "limit": 5}), ("task.depend", {**where, "id": awaited, "on": last}),
                ("task.list", {**where, "filter": {"text": "number 777"}}), ("task.list", where),
                ("agent.ls", {"all": True}),
            ]:
                probe, its_params = small[method.partition(".")[0]]
                with worst_wait(orcr, probe, **its_params) as waits:
                    elapsed = process_ms(orcr, [BUILD / "bin/orcr-call", method, json.dumps(params)])
                name = f"{method} {' '.join(params.get('filter', params))}, {shape.__name__}"
                print(f"{name:<50}{elapsed:>10.2f} ms, and held up {probe} for {max(waits):.2f} ms", flush=True)
