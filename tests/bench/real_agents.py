"""The real Claude Code and Codex against the scripted model. Run scripts/test first, which installs them."""
import contextlib
import os
import statistics
import subprocess
import time

from support.measure import report, time_ms
from support.multiplexers import Tmux
from support.orcr import Orcr
from support.real_agents import RealAgents, do
from support.repository import Repository

PROVIDERS = ["claude", "codex"]


@contextlib.contextmanager
def idle_agent(provider, multiplexer=Tmux):
    with Orcr() as orcr, RealAgents(orcr) as real:
        orcr.cwd = Repository(orcr.scratch / "project", orcr.env).path
        multiplexer(orcr).choose()
        orcr.configure(defaults={"agent": provider})
        orcr.run("agent", "run", "--name", "a", "--trust", "-p", "hello")
        orcr.run("agent", "wait", "a")
        yield orcr, real


def turn_end_ms(orcr, real):
    gate = orcr.channel(f"gate{len(orcr.channels)}")
    orcr.run("agent", "send", "a", do({"gate": gate, "text": "."}))
    waiter = orcr.spawn("agent", "wait", "a")
    time.sleep(0.3)
    gate.put()
    waiter.stdout.readline()
    elapsed = (time.time() - real.records("last_byte")[-1]["at"]) * 1000
    time.sleep(0.2)
    return elapsed


def figure_turns():
    for provider in PROVIDERS:
        with idle_agent(provider) as (orcr, real):
            ends, whole = [], []
            for _ in range(30):
                ends.append(turn_end_ms(orcr, real))
                whole.append(time_ms(lambda: orcr.shell("orcr-agent send a hello && orcr-agent wait a")))
            report(
                f"{provider}: from the model's last byte to wait returning", statistics.median(ends), "ms", at_most=80
            )
            report(f"{provider}: send, then wait, with an instant model", statistics.median(whole), "ms", at_most=200)


def bare_ms(orcr, real, provider):
    """From starting the TUI in tmux, with the prompt as its argument, to its own Stop hook."""
    stopped = orcr.channel(f"stopped{time.time_ns()}")
    hook = f"echo >{stopped.path}"
    argv = {"claude": ["--settings", '{"hooks":{"Stop":[{"hooks":[{"type":"command","command":"%s"}]}]}}' % hook],
            "codex": ["--no-daemon", "--dangerously-bypass-hook-trust", "-c", "check_for_update_on_startup=false",
                      "-c", 'projects={"%s"={trust_level="trusted"}}' % orcr.cwd,
                      "-c", 'hooks.Stop=[{hooks=[{type="command",command="%s"}]}]' % hook]}[provider]
    tmux = ["tmux", "-S", orcr.scratch / "bare.sock"]
    orcr.execute([*tmux, "new-session", "-d", "cat"])
    try:
        return time_ms(lambda: (orcr.execute([*tmux, "new-window", provider, *argv, "--", "hello"]), stopped.get()))
    finally:
        orcr.execute([*tmux, "kill-server"])


def figure_ask():
    for provider in PROVIDERS:
        with idle_agent(provider) as (orcr, real):
            bare, asked = [], []
            for _ in range(11):
                time.sleep(1)
                bare.append(bare_ms(orcr, real, provider))
                time.sleep(1)
                asked.append(time_ms(lambda: orcr.run("agent", "ask", "--path", "b{rand}", "--trust", "-p", "hello")))
            floor = statistics.median(bare)
            report(f"{provider}: ask", statistics.median(asked), "ms", at_most=floor + 150,
                   beside=f"the bare agent: {floor:.0f} ms")


def figure_sends_under_load():
    """Three callers at once, while every core is kept busy."""
    for provider in PROVIDERS:
        with idle_agent(provider) as (orcr, real):
            spinners = [subprocess.Popen(["sh", "-c", "while :; do :; done"]) for _ in range(os.cpu_count())]
            try:
                lines = orcr.shell("seq 300 | xargs -P3 -I{} sh -c 'echo {} $(orcr-agent send --wait a n{} 2>&1)'",
                                   timeout=1800).stdout.splitlines()
            finally:
                for spinner in spinners:
                    spinner.kill()
                    spinner.wait()
            arrived = [prompt.strip() for prompt in real.prompts()]
            faults = [number for number in range(1, 301)
                      if f"{number} echo: n{number}" not in lines or arrived.count(f"n{number}") != 1]
            report(f"{provider}: of 300 sends, lost, doubled or given another's reply", len(faults), "", at_most=0)
