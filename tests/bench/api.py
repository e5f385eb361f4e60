"""The socket and the scheduler."""
import json
import selectors
import socket
import statistics
import time

from support.bus import Bus
from support.measure import cpu_ms, median_ms, report, time_ms
from support.orcr import Orcr

LIST = b'{"protocol":1,"id":1,"method":"agent.ls"}\n'


def connect(orcr):
    orcr.run("server", "start")
    connection = socket.socket(socket.AF_UNIX)
    connection.connect(str(orcr.home / "orcr.sock"))
    return connection


def figure_requests():
    with Orcr() as orcr:
        connections = [connect(orcr) for _ in range(50)]
        one = connections[0]
        report("a socket request", median_ms(lambda: (one.sendall(LIST), one.recv(4096)), 2000), "ms", at_most=1)
        selector = selectors.DefaultSelector()
        for connection in connections:
            selector.register(connection, selectors.EVENT_READ)
            connection.sendall(LIST)
        start, answered = time.perf_counter(), 0
        while answered < 30_000:
            for key, _ in selector.select():
                answered += key.fileobj.recv(4096).count(b'"ok":true')
                key.fileobj.sendall(LIST)
        report(
            "socket requests over 50 connections", answered / (time.perf_counter() - start), "a second", at_least=5000
        )


def figure_event():
    with Orcr() as orcr, Bus(orcr) as bus:
        bus.call("loop.create", name="n", cron="@yearly", command=["true"])
        subscriber = connect(orcr).makefile("rwb", buffering=4096)
        subscriber.write(b'{"protocol":1,"method":"watch.open"}\n')
        subscriber.flush()
        subscriber.readline()
        times = []
        for method in ["loop.pause", "loop.resume"] * 100:
            times.append(time_ms(lambda: (bus.send(method, names=["n"]), subscriber.readline())))
            bus.receive()
        report(
            "from a request, through its commit, to its event at a subscriber",
            statistics.median(times),
            "ms",
            at_most=5,
        )


def figure_loops():
    with Orcr() as orcr, Bus(orcr) as bus:
        for number in range(1000):
            bus.call("loop.create", name=f"idle{number}", cron="@yearly", command=["true"])
        told = orcr.channel("told")
        lateness, stops = [], []
        for number in range(21):
            loop = bus.call("loop.create", name=f"n{number}", once_at="100ms",
                            command=["bash", "-c", f"echo $EPOCHREALTIME >{told}; exec sleep 600"])["loop"]
            lateness.append(float(told.get()) * 1000 - loop["next_fire_at"])
            stops.append(time_ms(lambda: json.loads(orcr.out("--json", "loop", "run", "stop", loop["name"]))))
        report(
            "from a loop's time to its command running, among 1,000 loops",
            statistics.median(lateness),
            "ms",
            at_most=20,
        )
        report("loop run stop, of a run that obeys TERM", statistics.median(stops), "ms", at_most=100)
        scheduler = [orcr.pid_of("scheduler")]
        before = cpu_ms(scheduler)
        time.sleep(20)
        report("the scheduler, idle with 1,000 loops", (cpu_ms(scheduler) - before) / 200, "% core", at_most=0.1)
