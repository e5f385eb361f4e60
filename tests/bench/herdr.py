"""herdr beside tmux, by turns. It needs the real herdr on PATH; and for the turns, scripts/test run once."""
import contextlib
import statistics
import time

from bench.real_agents import PROVIDERS, idle_agent, turn_end_ms
from support.measure import cpu_ms, process_ms, report
from support.multiplexers import REAL_HERDR, Herdr, Tmux
from support.orcr import BUILD, Orcr


def compare(name, on_tmux, on_herdr, runs):
    tmux, herdr = map(statistics.median, zip(*[(on_tmux(), on_herdr()) for _ in range(runs)]))
    report(f"{name}, on herdr", herdr, "ms", at_most=tmux + 10, beside=f"on tmux: {tmux:.2f} ms")


def asker(orcr, multiplexer):
    multiplexer(orcr).choose()
    orcr.configure(providers={"cat": {"kind": "oneshot", "command": ["cat"]}})
    return lambda: process_ms(orcr, [BUILD / "bin/orcr-agent", "ask", "--path", "a_{rand}", "-a", "cat", "-p", "hello"])


if REAL_HERDR:
    def figure_ask():
        with Orcr() as one, Orcr() as other:
            compare("agent ask of an instant oneshot provider", asker(one, Tmux), asker(other, Herdr), 200)

    def figure_turn_end():
        for provider in PROVIDERS:
            with contextlib.ExitStack() as stack:
                one, other = (stack.enter_context(idle_agent(provider, each)) for each in (Tmux, Herdr))
                compare(f"{provider}: from the model's last byte to wait returning",
                        lambda: turn_end_ms(*one), lambda: turn_end_ms(*other), 30)

    def figure_idle():
        for name, runs in [("herdr installed, and not running", False), ("one session of the user's running", True)]:
            with Orcr() as orcr:
                theirs = Herdr(orcr, "mine")
                if runs:
                    theirs.start().shell()
                pids = [orcr.pid_of("herdr")]
                time.sleep(2)
                before = cpu_ms(pids)
                time.sleep(10)
                report(f"the idle bridge, {name}", (cpu_ms(pids) - before) / 100, "% core", at_most=0.1)
else:
    print("herdr is not on PATH, so there is nothing to measure")
