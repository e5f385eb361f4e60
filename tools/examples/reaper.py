"""A reaper in Python, to show a service in another language. It needs only what orcr-bus(7) says.

    {"services": {"reaper": {"command": ["/usr/bin/python3", "/path/to/reaper.py"]}}}

It parks, reaps and times out agents as the built-in one does, but keeps all history.
"""
import collections
import os
import re
import time
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgpack  # type: ignore[import]
import zmq

Map = dict[str, Any]
RUN = Path(os.environ["ORCR_HOME"]) / "run"
TIMINGS = msgpack.unpackb((RUN / "config.msgpack").read_bytes())["timings"]


class Service:
    """The duties that every service has."""

    def __init__(self, name: str, methods: dict[str, Callable[[Map], Map]]) -> None:
        self.name, self.methods = name, methods
        self.calls: dict[str, tuple[Map, Map, Callable[[Map], object]]] = {}
        self.socket = zmq.Context.instance().socket(zmq.DEALER)
        self.breaks = self.socket.get_monitor_socket(zmq.EVENT_DISCONNECTED)
        self.socket.connect("ipc://run/bus.sock")
        self.say_hello()

    def send(self, header: Map, body: Map) -> None:
        self.socket.send_multipart([msgpack.packb(header), msgpack.packb(body)])

    def say_hello(self) -> None:
        self.send({"type": "hello", "service": self.name}, {"methods": list(self.methods)})
        for header, body, _ in self.calls.values():
            self.send({**header, "retried": True}, body)

    def call(self, method: str, body: Map, then: Callable[[Map], object]) -> None:
        header: Map = {"type": "request", "id": str(uuid.uuid4()), "method": method, "patient": True}
        self.calls[header["id"]] = header, body, then
        self.send(header, body)

    def serve(self, patience_ms: int | None) -> None:
        """Deals with one message, if it comes in time."""
        ready = zmq.select([self.socket, self.breaks], [], [], None if patience_ms is None else patience_ms / 1000)[0]
        if self.breaks in ready:
            self.breaks.recv_multipart()
            self.say_hello()
        if self.socket not in ready:
            return
        header, body = (msgpack.unpackb(part) if part else {} for part in self.socket.recv_multipart())
        if header["type"] == "ping":
            self.send({"type": "pong"}, {})
        elif header["type"] == "request":
            handler = self.methods.get(header["method"])
            unknown = {"code": "invalid_request", "message": f"{self.name} has no method {header['method']}"}
            result = handler(body) if handler else unknown
            self.send({"type": "reply", "id": header["id"], "failed": not handler}, result)
        elif header["type"] == "reply" and header["id"] in self.calls:
            if header["failed"]:
                raise SystemExit(body["message"])  # The supervisor starts it afresh.
            self.calls.pop(header["id"])[2](body)


def awake_ms() -> int:
    return time.monotonic_ns() // 1_000_000


def milliseconds(duration: str) -> int:
    count, unit = re.findall(r"\d+|\D+", duration)
    return int(count) * {"ms": 1, "s": 1000, "m": 60_000, "h": 3_600_000, "d": 86_400_000}[unit]


def fates_of(agent: Map) -> list[tuple[int, str]]:
    """When each action falls due, if nothing happens to the agent."""
    fates = [(agent["deadline"], "time_out")] if "deadline" in agent else []
    waits = {"lost": ("0s", "confirm_lost")}
    if not agent["has_pane"]:
        waits["starting"] = TIMINGS["max_starting"], "fail_start"
    if agent["gc"] == "auto" and not agent["leased"]:
        waits |= {"idle": (TIMINGS["idle_after"], "park"), "parked": (TIMINGS["kill_after"], "reap")}
    if agent["status"] in waits:
        wait, action = waits[agent["status"]]
        fates.append((agent["status_since"] + milliseconds(wait), action))
    return fates


class Reaper:
    def __init__(self) -> None:
        self.done: dict[str, set[str]] = collections.defaultdict(set)
        self.service = Service("reaper", {"reaper.tally": lambda _: {key: len(ids) for key, ids in self.done.items()}})
        self.agenda: list[tuple[int, str, Map]] = []
        self.service.call("journal.read", {}, self.on_events)

    def on_events(self, page: Map) -> None:
        wanted = {"since": page["cursor"], "kinds": ["agent.*", "attach.*"], "wait": True}
        self.service.call("journal.read", wanted, self.on_events)
        self.look()

    def look(self) -> None:
        self.service.call("agent.vitals", {}, self.plan)

    def plan(self, vitals: Map) -> None:
        fates = [(due, action, agent) for agent in vitals["agents"] for due, action in fates_of(agent)]
        self.agenda = sorted(fates, key=lambda fate: fate[0])

    def run(self) -> None:
        while True:
            while self.agenda and self.agenda[0][0] <= awake_ms():
                _, action, agent = self.agenda.pop(0)
                self.done[action].add(agent["uuid"])
                self.service.call("agent.retire", {"action": action, "seen": agent}, lambda _: self.look())
            self.service.serve(max(0, self.agenda[0][0] - awake_ms()) if self.agenda else None)


if __name__ == "__main__":
    Reaper().run()
