"""A swarm, loops and clients at work in one home. It notes all that orcr acknowledges."""
import itertools
import json
import random
import threading

from support import providers
from support.multiplexers import REAL_HERDR, Herdr, Tmux
from support.processes import eventually
from support.repository import Repository
from support.shop import Shop

# A failing test first, as the proof asks. Some tasks share a file, break the gate, or pass it only alone.
WORKER = r'''
set -e
echo "$ORCR_ID" >>"$SCRIPTS/../turns"
name=$ORCR_TASK
if [[ -e list ]]; then sed -i '/^[<=>]/d' list; fi
if ! git cat-file -e "HEAD:tests/$name" 2>/dev/null; then
  mkdir -p tests && echo "test -e done/$name" >"tests/$name" && commit test
fi
mkdir -p done && echo "$name" >"done/$name"
case $name in
  shared*) grep -qsx "$name" list || echo "$name" >>list ;;
  bad*) touch bad ;;
  rival*) if ((TURN == 1)); then mkdir -p rivals && touch "rivals/$name"; else rm -f "rivals/$name"; fi ;;
esac
sleep "0.$((RANDOM % 3))"
if ((RANDOM % 2)); then commit || true; fi
'''
GATE = 'test ! -e bad && (($(git ls-files rivals | wc -l) < 2)) && git rev-parse "HEAD^{{tree}}" >>{passed}'
KINDS = {"plain": 80, "shared": 10, "rival": 6, "bad": 4}


class Workload:
    def __init__(self, orcr, seed, pause=0.15):
        self.orcr, self.seed, self.pause = orcr, seed, pause
        self.repo = Repository(orcr.scratch / "project", orcr.env)
        orcr.cwd = self.repo.path
        self.terminal = (Herdr if REAL_HERDR else Tmux)(orcr).choose()
        providers.install(orcr)
        self.shop = Shop(orcr, self.repo)
        (self.shop.scripts / "worker").write_text(WORKER)
        self.shop.configure(gate=[GATE.format(passed=orcr.scratch / "passed")], tdd=True, reviewer=True, attempts=8,
                            stall_after="15s")
        self.repo.commit("Settings", {"orcr.json": json.dumps(self.shop.settings)})
        self.wanted = 0
        self.tasks, self.notes, self.memories, self.runs, self.replies = [], [], [], [], {}
        self.refusals = []
        self.done = threading.Event()
        self.failures = []

    def __enter__(self):
        log = self.orcr.scratch / "runs"
        self.orcr.run("loop", "create", "often", "* * * * *", "--max-concurrency", 4, "--", *self.logger(log))
        self.run = self.orcr.json("swarm", "start", "--detach", "--workers", 6)["run"]
        with open(self.orcr.scratch / "followed", "w") as followed:
            self.follower = self.orcr.spawn("events", "--follow", "--since", 0, stdout=followed)
        clients = [self.add_tasks, self.write_notes, self.fire_loops,
                   lambda number: self.converse("sh", number), lambda number: self.converse("repl", number)]
        self.threads = [threading.Thread(target=self.repeat, args=[client]) for client in clients]
        self.backlog = random.Random(self.seed)
        for thread in self.threads:
            thread.start()
        return self

    def __exit__(self, *_):
        self.done.set()
        for thread in self.threads:
            thread.join()

    @staticmethod
    def logger(log):
        return ["bash", "-c", f'echo "$ORCR_PATH" >>{log}; sleep 0.2']

    def repeat(self, client):
        try:
            for number in itertools.count():
                if self.done.wait(self.pause):
                    return
                client(number)
        except Exception as failure:
            self.failures.append(failure)

    def attempt(self, *args, **options):
        """The result, if orcr acknowledged the command."""
        envelope = json.loads(self.orcr.run("--json", *args, check=None, timeout=300, **options).stdout)
        if not envelope["ok"]:
            self.refusals.append(envelope["error"])
        return envelope.get("result")

    def offer_tasks(self, count):
        self.wanted = count

    def add_tasks(self, _):
        while len(self.tasks) < self.wanted:
            [kind] = self.backlog.choices(list(KINDS), KINDS.values())
            name = f"{kind}-{len(self.tasks)}"
            earlier = [task for task in self.tasks[-8:] if not task.startswith("bad")]
            record = {"id": name, "title": f"Do {name}", "acceptance": f"Test: tests/{name} | Cmd: sh tests/{name}",
                      "depends_on": self.backlog.sample(earlier, min(len(earlier), self.backlog.choice([0, 0, 1])))}
            # A refused import may have been made, and the same record again changes nothing.
            while not self.attempt("task", "import", "-", input=json.dumps(record) + "\n"):
                if self.done.wait(self.pause):
                    return
            self.tasks.append(name)

    def write_notes(self, number):
        if number % 2:
            if self.attempt("memory", "add", f"Fact number f{number}"):
                self.memories.append(f"Fact number f{number}")
        elif self.tasks and self.attempt("task", "note", self.tasks[-1 - number % len(self.tasks[-20:])], f"n{number}"):
            self.notes.append(f"n{number}")

    def fire_loops(self, number):
        if number % 4 == 0:
            log = self.orcr.scratch / "runs"
            self.attempt("loop", "create", f"once_{number}", "--once-at", "1s", "--", *self.logger(log))
        elif started := self.attempt("loop", "run", "start", "often"):
            self.runs.append(started["run"]["path"])

    def converse(self, provider, number):
        token = f"{provider}{number}"
        prompt = f"echo {token} | tee -a {self.orcr.scratch / 'prompts'}"
        # An agent that is stopped for good has no swarm to end it.
        if number % 10 == 0 or self.attempt("agent", "ls", f"talk/{provider}") == {"agents": []}:
            self.attempt("agent", "kill", f"talk/{provider}")
            self.attempt("agent", "run", "--path", f"talk/{provider}", "-a", provider, "--timeout", "15s")
        if sent := self.attempt("agent", "send", "--wait", f"talk/{provider}", prompt):
            self.replies[token] = sent["response"]["text"]

    def is_drained(self):
        assert not self.failures
        status = self.attempt("swarm", "status") if len(self.tasks) == self.wanted else None
        return status and not (status["queue"]["ready"] or status["workers"] or status["merge_queue"])

    def finish(self):
        """Lets the swarm work off its backlog, and ends all that the clients started."""
        eventually(self.is_drained, timeout=150, every=0.5, or_else=self.shop.status)
        self.__exit__()
        assert not self.failures
        eventually(lambda: self.attempt("swarm", "stop") and self.attempt("loop", "ls"))
        self.summary = self.orcr.call("swarm.wait", {"run": self.run})
        self.orcr.run("agent", "kill", "talk/*", "--json", check=None)
        for loop in self.orcr.json("loop", "ls")["loops"]:
            self.orcr.run("loop", "rm", loop["name"], "--kill-active", "--json", check=None)
