"""The dashboard's processor time, in tmux at 200x50, with scripted agents that really run."""
import time

from support.bus import Bus
from support.measure import cpu_ms, memory_mb, report, server_pids
from support.orcr import Orcr
from support.repository import Repository
from support.screen import Screen

AGENTS = 1000
SECONDS = 20


def percent_of_core(pids, meanwhile):
    before, start = cpu_ms(pids), time.monotonic()
    meanwhile()
    return (cpu_ms(pids) - before) / (time.monotonic() - start) / 10


def figure_thousand_agents():
    with Orcr() as orcr:
        orcr.configure(concurrency={"max": AGENTS})
        for name, command in ("cat", ["cat"]), ("slow", ["sleep", "900"]):
            orcr.configure(providers={name: {"kind": "oneshot", "command": command}})
        repo = Repository(orcr.cwd, orcr.env)
        repo.write({"orcr.json": '{"gate": ["true"]}'})
        orcr.run("swarm", "start", "-a", "cat")  # It has no tasks, but each event now has its status read too.
        with Bus(orcr) as bus:
            paths = [f"team{number % 20}/a{number}" for number in range(AGENTS)]
            for number, path in enumerate(paths):
                bus.call("agent.run", path=path, agent="cat" if number % 2 else "slow", prompt="hello", gc="never")
            talkers = paths[1::2]
            bus.call("agent.wait", targets=talkers)

            def take_turns():
                start = time.monotonic()
                for turn in range(20 * SECONDS):
                    time.sleep(max(0, start + turn / 20 - time.monotonic()))
                    bus.call("agent.send", target=talkers[turn % len(talkers)], prompt="again")

            with Screen(orcr, "orcr", "top", size=(200, 50)) as top:
                top.shows(f"{AGENTS} agents  {AGENTS // 2} working  {AGENTS // 2} idle")
                top.press("j")  # To a working agent, whose screen is then read.
                report("1,000 agents, half of them working, no events",
                       percent_of_core(top.pids(), lambda: time.sleep(SECONDS)), "% core", at_most=2)
                head = bus.call("journal.read")["head"]
                report("the same, while 20 turns a second are taken", percent_of_core(top.pids(), take_turns), "% core",
                       at_most=2, beside=f"{(bus.call('journal.read')['head'] - head) / SECONDS:.0f} events a second")
                report("the dashboard's memory", memory_mb(top.pids()), "MB PSS")
                watched = percent_of_core(server_pids(orcr), take_turns)
            report("the server during those turns", watched, "% core",
                   beside=f"without the dashboard: {percent_of_core(server_pids(orcr), take_turns):.2f}")
