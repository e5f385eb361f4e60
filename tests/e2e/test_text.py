"""What people and agents write stays text: in shells, tmux, git, queries, prompts and at the terminal."""
import json
import re
import subprocess

import pytest

from support.multiplexers import Tmux
from support.orcr import Orcr
from support.repository import Repository
from support.shop import Shop
from support.terminal import Terminal

# Each would make a file named `ran` in the user's home, or show as something else.
WORDS = """-x 'a' "b" $(cd;touch ran) `cd;touch ran` #(cd;touch ran) #{pid} ;%s%n {} {{id}} {title} \\ *[ ') OR 1;--"""
CONTROLS = "\x1b]52;c;cmFu\x07\x1b[201~\x1b[6n\x9b6n\x7f\r"
TEXT = f"{WORDS} {CONTROLS}."
BRANCH = """b'"$(cd;>ran)`cd;>ran`#{pid};%s{id}"""


@pytest.fixture(autouse=True)
def nothing_ran(orcr):
    yield
    assert not list(orcr.scratch.rglob("ran"))


def at_terminal(orcr, *args):
    with Terminal(orcr, argv=["bash", "-c", 'orcr "$@"; echo "END $?"', "bash", *args]) as terminal:
        terminal.await_text("END ")
        return terminal.seen.decode()


def assert_harmless(orcr, *commands):
    """Each shows the words, and none of the controls, with --json too."""
    for command in commands:
        for words in command, ["--json", *command]:
            shown = at_terminal(orcr, *words)
            assert "touch ran" in shown, words
            assert not re.search(r"\x1b\]|\x1b\[(6n|201~)|[\x07\x7f-\x9f]|\r\.", shown), words


def test_tasks_and_memories(orcr, tasks):
    fields = ["--description", "--acceptance", "--label", "--area"]
    task = tasks.out("create", *(f"{field}={TEXT}" for field in fields), f"--metadata=k={TEXT}", "--", TEXT)
    other = tasks.out("create", "--after", task, "--", TEXT)
    tasks.out("note", task, "--", TEXT)
    tasks.out("update", other, "--status", "blocked", f"--reason={TEXT}")
    tasks.create("plain")
    stored = tasks.show(task)
    assert [stored["title"], stored["description"], *stored["labels"], *stored["notes"]] == [TEXT] * 4
    assert tasks.titles("ls", f"--label={TEXT}") == [TEXT] and tasks.titles("search", "--", WORDS) == [TEXT] * 2
    assert tasks.titles("search", "%") == [TEXT] * 2 and tasks.titles("search", "_") == []
    orcr.out("memory", "add", f"--tag={TEXT}", "--", TEXT)
    orcr.await_event("task.status_changed")

    assert_harmless(
        orcr, ["task", "show", task, other], ["task", "ls"], ["task", "ready"], ["task", "blocked"], ["task", "export"],
        *(["task", "graph", "--format", form] for form in ("tree", "dot", "mermaid")), ["events"], ["swarm", "status"],
        ["task", "show", "--", TEXT], ["task", "claim", other], ["memory", "ls"], ["memory", "search", "--", TEXT],
        ["call", "--", TEXT], ["task", TEXT.lstrip("-")], [TEXT.lstrip("-")])


def test_prompts_replies_and_folders(orcr, agents):
    folder = orcr.scratch / TEXT
    folder.mkdir()
    orcr.provider("echo", 'cat; echo "$PWD" "$ORCR_MODEL"')
    agents.run("a", None, "-a", "echo", f"--cwd={folder}", f"--model={TEXT}")
    reply = orcr.json("agent", "send", "--wait", "a", "--", TEXT)["response"]["text"]
    assert reply == f"{TEXT}{folder} {TEXT}\n"

    (orcr.cwd / "text").write_text(TEXT)
    agents.run("b", "orcr-hook blocked question <text; sleep 600")
    agents.run("c", "cat text >&2; false")
    agents.wait("b", "c", check=4)
    assert_harmless(orcr, ["agent", "logs", "a"], ["agent", "logs", "a", "--last-response"], ["agent", "screen", "a"],
                    ["agent", "ls", "b"], ["agent", "wait", "b"], ["agent", "wait", "c"], ["api", "snapshot"])


def test_a_typed_prompt_cannot_leave_its_paste(orcr, agents):
    agents.idle("a", "-a", "repl")
    prompt = "printf %s 'a\x1b[201~\x9b201~\x03\x04b'"
    assert orcr.json("agent", "send", "--wait", "a", prompt)["response"]["text"] == "a[201~201~b"


def test_loops(orcr):
    orcr.run("loop", "create", "a", "@yearly", f"--env=V={TEXT}", "--", "bash", "-c", 'echo "$0$V"', TEXT)
    orcr.run("loop", "run", "start", "a")
    orcr.await_event("loop_run.ended")
    assert [line["text"] for line in orcr.json("loop", "logs", "a", "--source", "command")["lines"]] == [TEXT * 2]
    assert_harmless(orcr, ["loop", "logs", "a"])
    assert "\x1b]" not in at_terminal(orcr, "loop", "create", "b", "@yearly", "--", "echo", TEXT)


def test_plans(orcr, repo):
    repo.write({".ctx/git/issues/open.json": json.dumps([{"number": 1, "title": TEXT, "body": TEXT}])})
    assert orcr.json("plan")["tasks"][0]["title"] == TEXT
    assert_harmless(orcr, ["plan"], ["plan", "--dry-run"])


def test_a_task_on_its_way_to_landing(orcr, shop):
    (orcr.scratch / "text").write_text(TEXT)
    text = f"$(cat {orcr.scratch}/text)"
    shop.configure(gate=[f'echo "{text}"; test -e fixed || test ! -e first'], reviewer=True, approve="human",
                   area_gate=[f'test "$ORCR_AREA" = "{text}" && echo "$ORCR_AREA" && test -e fixed'])
    worker = f'echo "{text}" | tee -- "{text}" ":(glob)x" first; ((TURN == 1)) || touch fixed; echo "[MEMORY] {text}"'
    shop.add("t#1", title=TEXT, description=TEXT, areas=[TEXT], metadata={"branch": BRANCH}, worker=worker)
    shop.work("t#1", check=None)
    assert shop.needs() == {"t#1": "held"}, shop.tasks.show("t#1")
    assert_harmless(orcr, ["task", "diff", "t#1"], ["task", "show", "t#1"])
    for command in ["swarm", "status"], ["swarm", "logs"], ["server", "logs"], ["events"]:
        assert "\x1b]" not in at_terminal(orcr, *command)
    orcr.run("task", "approve", "t#1")
    shop.swarm()

    assert shop.landed(BRANCH) == ["t#1"]
    names = subprocess.check_output(["git", "ls-tree", "-z", "--name-only", BRANCH], cwd=shop.repo.path).decode()
    assert {TEXT, ":(glob)x"} <= set(names.split("\0"))
    subject = shop.repo.git("log", "-1", "--format=%s", BRANCH)
    assert subject.count(WORDS) == 2 and "\x1b" not in subject
    assert all(WORDS in prompt for prompt in shop.prompts("t#1") + shop.prompts("t#1", "reviewer"))


@pytest.mark.parametrize("branch", ["--orphan", "-d", "a b", "a..b", "@{-1}", "\x1b[6n"])
def test_what_cannot_be_a_branch_never_reaches_git(orcr, shop, branch):
    before = shop.refs()
    shop.add("t", "u")
    assert orcr.error("work", "t", f"--base-branch={branch}")["details"]["reason"] == "invalid_name"
    shop.tasks.out("update", "u", f"--metadata=branch={branch}")
    shop.work("u", check=None)
    assert "cannot be a branch" in shop.tasks.show("u")["blocked_reason"] and shop.refs() == before


def test_the_home_and_the_repository_may_be_named_anything():
    with Orcr(home_name=WORDS) as orcr:
        repo = Repository(orcr.scratch / f"{WORDS} project", orcr.env)
        orcr.cwd = repo.path
        Tmux(orcr).choose()
        shop = Shop(orcr, repo)
        shop.add("t")
        shop.work("t", "-a", "chat")
        assert shop.landed() == ["t"]

        orcr.provider("echo", "cat")
        orcr.run("server", "restart")
        orcr.run("agent", "run", "--name", "a", "-a", "echo", "--worktree", "-p", "hello")
        orcr.run("agent", "wait", "a")
        assert orcr.out("agent", "screen", "a") == "hello"
        with Terminal(orcr, "agent", "attach", "a") as terminal:
            terminal.await_text("hello")

        repo.write({"package.json": '{"workspaces": ["web/*"]}', "web/ui/package.json": "{}", "PLAN.md": "- [ ] Do it"})
        assert orcr.json("plan")["tasks"][0]["areas"] == ["web/ui"]
        assert not list(orcr.scratch.rglob("ran"))
