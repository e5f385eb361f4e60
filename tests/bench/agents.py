"""The agents service at scale, with scripted providers."""
import json
import time

from support.bus import Bus
from support.history import copy_agent
from support.measure import cpu_ms, median_process_ms, report, server_pids, time_ms
from support.orcr import BUILD, Orcr

AGENT = BUILD / "bin/orcr-agent"


def with_cat(orcr, **config):
    orcr.configure(providers={"cat": {"kind": "oneshot", "command": ["cat"]}}, defaults={"agent": "cat"}, **config)


def figure_fan_out():
    with Orcr() as orcr:
        with_cat(orcr)
        orcr.run("server", "start")
        pipeline = ("seq 500 | xargs -P4 -I{} orcr-agent run --path 'f/a{}' --gc immediate -p hello"
                    " | orcr-agent wait - | grep -c completed | grep -x 500")
        report(
            "500 oneshot agents run and awaited, by xargs", time_ms(lambda: orcr.shell(pipeline)) / 1000, "s", at_most=5
        )
        with Bus(orcr) as bus:
            def over_the_bus():
                for _ in range(500):
                    bus.send("agent.run", path="g/a{rand}", gc="immediate", prompt="hello", cwd=str(orcr.cwd))
                assert bus.call("agent.wait", targets=[bus.receive()["agent"]["uuid"] for _ in range(500)])["all_ok"]

            report(
                "500 oneshot agents run and awaited, over one connection", time_ms(over_the_bus) / 1000, "s", at_most=5
            )


def figure_idle_fleet():
    with Orcr() as orcr:
        with_cat(orcr, concurrency={"max": 200})
        orcr.configure(providers={"slow": {"kind": "oneshot", "command": ["sleep", "600"]}})
        with Bus(orcr) as bus:
            for number in range(200):
                bus.call("agent.run", name=f"a{number}", agent="slow", prompt="hello")
            for number in range(1000):
                bus.send("agent.wait", targets=[f"a{number % 200}"])
            time.sleep(5)
            assert len(bus.call("agent.ls", status="working")["agents"]) == 200
            pids = server_pids(orcr)
            time.sleep(3)
            before = cpu_ms(pids)
            time.sleep(20)
            report(
                "200 working agents and 1,000 waiters: the services",
                (cpu_ms(pids) - before) / 200,
                "% core",
                at_most=0.1,
            )


def figure_long_history():
    commands = {"ls": [AGENT, "ls"], "run": [AGENT, "run", "--path", "a{rand}", "--gc", "immediate", "-p", "hello"]}
    with Orcr() as orcr:
        with_cat(orcr)
        empty = {name: median_process_ms(orcr, argv, 200) for name, argv in commands.items()}
        orcr.run("agent", "wait", "**", check=None)
        orcr.run("agent", "ask", "--name", "ended", "-p", "hello")
        copy_agent(orcr, "ended", 100_000)
        for name, argv in commands.items():
            report(f"agent {name} with 100,000 ended agents", median_process_ms(orcr, argv, 200), "ms",
                   at_most=1.5 * empty[name], beside=f"with none: {empty[name]:.2f} ms")


def figure_long_transcript():
    with Orcr() as orcr:
        with_cat(orcr)
        folder = orcr.json("agent", "run", "--name", "a", "-p", "hello")["agent"]["data_dir"]
        orcr.run("agent", "wait", "a")
        with open(f"{folder}/.orcr/spool", "a") as transcript:
            transcript.write((json.dumps({"kind": "prompt", "text": "x" * 1000}) + "\n") * 100_000)
        orcr.run("agent", "send", "--wait", "a", "last")
        for options in [["--last-response"], ["--tail", "20"]]:
            report(f"agent logs {' '.join(options)} of a 100 MB transcript",
                   median_process_ms(orcr, [AGENT, "logs", "a", *options]), "ms", at_most=20)
