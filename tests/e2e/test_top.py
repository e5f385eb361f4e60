"""The dashboard, in a real terminal."""
import re
import shlex

import pytest

from support.examples import examples_in
from support.orcr import SOURCE
from support.processes import eventually
from support.providers import Agents
from support.screen import Screen

FOREVER = "exec sleep 1000"
COLOUR = r"\x1b\[[\d;]*3[1-7][;m]"


@pytest.fixture
def fleet(orcr):
    return Agents(orcr)


def block(fleet, path, kind, text):
    uuid = fleet.run(path, f"printf {shlex.quote(text)} | orcr-hook blocked {kind}; false", "-a", "repl")
    fleet.wait(uuid, check=4)


def test_it_follows_agents_loops_and_lineage(orcr, fleet):
    with Screen(orcr, "orcr", "top", size=(120, 30)) as top:
        top.shows("No agents are running")
        child = "orcr-hook usage --input 52000 --output 900 --context 64; " + FOREVER
        fleet.run("review/lead", f"orcr agent run --name db -a repl -p '{child}'; {FOREVER}")
        orcr.run("loop", "create", "nightly", "0 3 * * *", "--", "sh", "-c", f"orcr agent run --name sweep; {FOREVER}")
        orcr.run("loop", "run", "start", "nightly")
        top.shows(r"review/lead +working +sh", r"└─↳ db +working +repl +52\.9k +64%", r"nightly +loop",
                  r"└─r\w{5} +running", r"  └─sweep +idle", "3 agents .* 1 loop")
        block(fleet, "zz", "question", "Which colour?")
        top.shows(r"NEEDS YOU.*\n›zz +blocked", r"│ Which colour\?", "Agents !1")
        top.press("/", *"DB", "Enter")
        top.shows("›review/db", but="nightly")
        top.press("Escape")
        top.shows("nightly")
        orcr.run("agent", "kill", "review/*")
        top.shows("2 agents", but="review")
        top.press("q")
        assert top.exit_code() == 0 and top.ask("alternate_on") == "0"


def test_keys_answer_send_attach_and_kill(orcr, fleet):
    block(fleet, "a", "question", "Which colour?")
    with Screen(orcr, "orcr", "top") as top:
        top.shows("a answer")
        top.press("a")
        top.paste("echo 青\necho xy")
        top.shows(r"Answer a: echo 青\\necho xy")
        top.press("Enter")
        top.shows("›a +idle", "s send")
        assert fleet.response("a") == "青\nxy"

        top.paste("xy")
        top.press("s")
        top.type("echo on the pane >/dev/tty; echo 'Bash: make' | orcr-hook blocked permission; false\r")
        top.shows("It asks permission", "Bash: make")
        top.press("Enter")
        top.shows("on the pane", "detaches")
        top.press("C-b", "d")
        top.shows("a allow/deny")
        top.press("a", "n")
        top.shows("denied a")

        top.press("x", "n", "x")
        top.shows(r"Kill a\?")
        assert fleet.paths() == ["a"]
        top.press("y")
        top.shows("killed a", "No agents")


def test_an_agents_text_cannot_drive_the_terminal(orcr, fleet):
    block(fleet, "a", "question", r"\e]2;taken\a\e[2J\xc2\x9b31m\xff 日本語日本語 😀 end")
    with Screen(orcr, "orcr", "top", env={"NO_COLOR": "1"}) as top:
        top.shows(re.escape(r"\x1b]2;taken\x07\x1b[2J\x9b31m") + "\ufffd 日本語日本語 😀 end", "q quit")
        assert top.ask("pane_title") != "taken"
        assert not re.search(COLOUR, top.text("-e")) and "\x1b[7m" in top.text("-e")
    with Screen(orcr, "orcr", "top", env={"LANG": "C"}) as top:
        assert top.shows(">a +blocked", r"\?+ end").isascii()
        assert re.search(COLOUR, top.text("-e"))


def test_it_copes_with_resizing_and_with_the_server_going_away(orcr, fleet):
    fleet.run("a", f"echo from the screen >/dev/tty; {FOREVER}")
    with Screen(orcr, "orcr", "top") as top:
        top.shows("^─ a ─", "^ from the screen")
        top.resize(140, 40)
        assert "q quit" in top.shows("│ from the screen").splitlines()[39]
        top.resize(12, 3)
        top.shows("orcr", but="from the screen")
        top.resize(80, 24)

        orcr.run("server", "stop")
        top.shows("waiting for the server")
        top.press("?")
        top.shows("Take over")
        top.press("?")
        fleet.run("b", FOREVER)
        top.shows("b +working", but="waiting for the server")
        orcr.run("server", "restart")
        orcr.crash("broker")
        fleet.run("c", FOREVER)
        top.shows("c +working")
        top.press("C-c")
        assert top.exit_code() == 0


def test_swarm_start_shows_the_work_and_keys_deal_with_what_needs_a_person(shop):
    orcr, go, gated = shop.orcr, shop.orcr.channel("go"), shop.orcr.channel("gated")
    is_landing = 'test -e t-slow.txt -a -z "$(git branch --show-current)"'
    shop.configure(protected=["*.lock"], gate=[f"! {is_landing} || read -r _ <{gated}"])
    shop.add("t-held", worker="echo pinned >deps.lock")
    shop.add("t-slow", worker=f"read -r _ <{go}; echo x >t-slow.txt")
    shop.add("t-next", depends_on=["t-slow"], worker="echo 'No key.' >BLOCKED.md")
    with Screen(orcr, "orcr", "start", "--workers", "2", size=(120, 30)) as top:
        top.shows("running on main · 2 workers", "0/3 closed", r"NEEDS YOU.*\n›t-held +held", r"│ \+pinned",
                  r"WORKERS.*\n t-slow +implement +1", "t-next +waiting +waits for t-slow")
        top.press("a", "y")
        top.shows("1/3 closed", "t-held +landed")
        top.press("+")
        top.shows("main · 3 workers")
        top.press("p")
        top.shows("paused on main")
        top.press("p")
        go.put()
        top.shows(r"MERGE QUEUE.*\n.t-slow +land")
        gated.put("\n" * 5)
        top.shows("2/3 closed", "t-next +set aside +No key")
        top.press("q")
        assert top.exit_code() == 0
        top.shows("to watch it again: orcr attach")
    with Screen(orcr, "orcr", "attach") as top:
        top.shows("running on main", "a try again")


@pytest.mark.parametrize("keys, code", [([], 0), (["q"], 0), (["C-c"], 130)])
def test_until_done_closes_the_dashboard_and_prints_the_summary(shop, keys, code):
    go = shop.orcr.channel("go")
    shop.add("t-1", worker=f"read -r _ <{go}; echo x >file")
    with Screen(shop.orcr, "orcr", "start", "--until-done") as top:
        top.shows("›t-1 +implement")
        top.press(*keys)
        if keys == ["q"]:
            top.shows("t-1 +claim", r"^[|/\\-] 0:\d\d since the last step")
        if code == 0:
            go.put()
        assert top.exit_code() == code
        text = top.text("-S", "-")
        assert f"{int(code == 0)} landed, 0 blocked" in text and "since the last step" not in text


def test_the_example_filters_and_a_pipe_is_refused(orcr, fleet):
    assert "orcr agent ls" in orcr.error("top", check=2)["message"]
    for path in "review/a", "other":
        fleet.run(path, FOREVER)
    fleet.idle("review/b")
    [example] = examples_in(SOURCE / "man/orcr-top.1.md")
    with Screen(orcr, "bash", "-c", example) as top:
        top.shows("review/a +working", "1 agent ", but="other|review/b")
    with Screen(orcr, "orcr", "top", env={"TERM": "no-such"}) as top:
        assert top.exit_code() == 2
        eventually(lambda: "set TERM" in top.text("-J", "-S", "-"))
