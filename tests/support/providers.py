"""Scripted providers: plain bash, plugged in as any provider is."""

# Runs its prompt as a bash script, so each test says what the turn does.
ONESHOT = 'bash "$ORCR_PROMPT_FILE"'

# Reads one bracketed paste and its Enter, and runs it likewise. `turn` may be redefined by what follows.
INTERACTIVE = r'''
read_prompt() {
  local text='' piece
  while [[ $text != *$'\e[201~' ]]; do
    IFS= read -r -d '~' piece || exit
    text+="$piece~"
  done
  IFS= read -r -N 1 _
  text=${text#*$'\e[200~'}
  prompt=${text%$'\e[201~'}
}
turn() {
  orcr-hook accepted
  if reply=$(eval "$prompt" </dev/null); then printf %s "$reply" | orcr-hook done; fi
}
'''
SERVE = r'''
stty raw -echo
orcr-hook ready
while read_prompt; do turn; done
'''


def interactive(changes=""):
    return INTERACTIVE + changes + SERVE


def install(orcr):
    orcr.provider("sh", ONESHOT)
    orcr.provider("repl", interactive(), kind="interactive")
    orcr.configure(defaults={"agent": "sh"})


class Agents:
    """Short forms of `orcr agent`."""

    def __init__(self, orcr):
        self.orcr = orcr
        install(orcr)

    def run(self, path, prompt=None, *options, **where):
        words = ["-p", prompt] if prompt else []
        return self.orcr.json("agent", "run", "--path", path, *words, *options, **where)["agent"]["uuid"]

    def idle(self, path, *options):
        uuid = self.run(path, None, *options)
        self.wait(uuid)
        return uuid

    def wait(self, *targets, check=0):
        outcomes = self.orcr.json("agent", "wait", *targets, check=check)["targets"]
        return outcomes[0] if len(outcomes) == 1 else outcomes

    def show(self, target):
        return self.orcr.json("agent", "ls", "--all", target)["agents"][-1]

    def paths(self, *options, **where):
        return [agent["path"] for agent in self.orcr.json("agent", "ls", *options, **where)["agents"]]

    def response(self, target):
        return self.orcr.out("agent", "logs", target, "--last-response")

    def await_status(self, uuid, status):
        self.orcr.await_event("agent.status_changed", uuid=uuid, status=status)
