"""A project whose workers and reviewers are bash scripts that each test writes."""
import json
import shlex

from support.providers import interactive
from support.tasks import Tasks

# Keeps the prompt, then runs the task's script for this role, with TURN counting from 1.
TAKE_TURN = r'''
take_turn() {
  local script=$SCRIPTS/${ORCR_TASK:-swarm}.$ORCR_ROLE TURN=1
  while [[ -e $script.$TURN ]]; do ((TURN += 1)); done
  printf %s "$1" >"$script.$TURN"
  [[ -e $script ]] || script=$SCRIPTS/$ORCR_ROLE
  . "$script"
}
commit() { git add -A && git commit -qm "${1:-work}"; }
'''
WRITE = 'echo "$ORCR_TASK" >"$ORCR_TASK.txt"'
APPROVE = "echo 'VERDICT: APPROVED'"
FOREVER = "exec sleep 1000"


class Shop:
    """The provider `bot` is oneshot. `chat` is interactive, and its turn ends only if the script succeeds."""

    def __init__(self, orcr, repo):
        self.orcr, self.repo, self.tasks = orcr, repo, Tasks(orcr)
        self.scripts = orcr.scratch / "scripts"
        self.scripts.mkdir()
        (self.scripts / "worker").write_text(WRITE)
        (self.scripts / "reviewer").write_text(APPROVE)
        head = f"SCRIPTS={shlex.quote(str(self.scripts))}\n{TAKE_TURN}"
        orcr.provider("bot", head + 'take_turn "$(cat)"')
        orcr.provider("chat", interactive(head + '''turn() {
          orcr-hook accepted
          if reply=$(take_turn "$prompt" </dev/null); then printf %s "$reply" | orcr-hook done; fi
        }'''), kind="interactive")
        orcr.configure(defaults={"agent": "bot"})
        self.settings = {}
        self.configure(gate=["test ! -e bad"], tdd=False, reviewer=False)
        repo.commit("Set up", {"orcr.json": json.dumps(self.settings), ".gitignore": "*.local\n/target\n"})

    def configure(self, **settings):
        self.settings.update(settings)
        (self.repo.path / "orcr.json").write_text(json.dumps(self.settings))

    def add(self, *ids, worker=None, reviewer=None, **fields):
        for task in ids:
            for role, script in ("worker", worker), ("reviewer", reviewer):
                if script is not None:
                    (self.scripts / f"{task}.{role}").write_text(script)
        self.tasks.load([{"id": task, "title": f"Do {task}", **fields} for task in ids])

    def work(self, task, *options, check=0, **where):
        return self.orcr.json("work", task, *options, check=check, **where)

    def swarm(self, *options, check=0, **where):
        return self.orcr.json("swarm", "start", "--until-done", *options, check=check, **where)

    def start(self, *options):
        """Returns a function that waits for the summary."""
        run = self.orcr.json("swarm", "start", "--detach", "--until-done", *options)["run"]
        return lambda: self.orcr.call("swarm.wait", {"run": run})

    def hold_first_gate(self, first, *rest, then="true", until_done=False):
        """Starts a swarm on tasks that wait for the first. Returns once that is in its gate, with the way on."""
        self.gating, go = self.orcr.channel("gating"), self.orcr.channel("go")
        self.configure(gate=[f'[[ $(git branch --show-current) != agent/{first} ]] || '
                             f'{{ echo >{self.gating}; read -r _ <{go}; {then}; }}'])
        self.add(first)
        self.add(*rest, depends_on=[first])
        self.run = self.orcr.json("start", "--detach", *["--until-done"] * until_done)["run"]
        self.gating.get()
        return go

    def assert_all_land_at_no_cost(self, *tasks):
        for task in tasks:
            assert self.orcr.await_event("work.ended", task=task)["outcome"] == "landed"
            assert self.tasks.show(task)["attempts"] == 0 and len(self.prompts(task)) == 1
        assert sorted(self.landed()) == sorted(tasks)

    def project(self):
        return {"id": (self.repo.path / ".git/orcr-project").read_text().strip(), "root": str(self.repo.path)}

    def status(self):
        return self.orcr.json("swarm", "status")

    def needs(self):
        return {need.get("task"): need["kind"] for need in self.status()["needs"]}

    def await_stage(self, task, stage):
        return self.orcr.await_event("work.stage", task=task, stage=stage)

    def await_end(self, task, outcome="landed"):
        return self.orcr.await_event("work.ended", task=task, outcome=outcome)

    def prompts(self, task, role="worker"):
        return [file.read_text() for file in sorted(self.scripts.glob(f"{task}.{role}.*"))]

    def landed(self, branch="main"):
        return self.repo.git("log", "--reverse", "--format=%(trailers:key=Task,valueonly)", branch).split()

    def file(self, name, ref="main"):
        return self.repo.git("show", f"{ref}:{name}")

    def files(self, ref="main"):
        names = self.repo.git("ls-tree", "-r", "--name-only", ref).splitlines()
        return set(names) - {"README.md", "orcr.json", ".gitignore"}

    def refs(self):
        return self.repo.git("for-each-ref", "--format=%(refname)").split()
