"""Sends KILL and STOP to the processes of one scratch home, and to no others."""
import collections
import contextlib
import os
import signal
import time

from support.processes import processes_of

SERVER = "the whole server"
EVERYTHING = "everything"


def part_of(process):
    """The part of orcr that a process is, if it is one."""
    if process.name == "orcr-shim":
        return "a shim"
    if "ORCR_AGENT_DATA_DIR" in process.env:
        return "an agent"
    if process.name in ("tmux: server", "herdr"):
        return "the terminal server"
    if "ORCR_SERVER" in process.env and process.name.startswith("orcr-"):
        return process.name.removeprefix("orcr-")
    return None


class Saboteur:
    def __init__(self, orcr, chance):
        self.orcr, self.chance = orcr, chance
        self.kills = 0
        self.tally = collections.Counter()
        self.stopped = []  # Each with the time at which it goes on; never, for one that orcr must deal with.

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process, _ in self.stopped:
            self.send(process, signal.SIGCONT)

    @staticmethod
    def send(process, number):
        with contextlib.suppress(ProcessLookupError):
            if process.is_alive():
                os.kill(process.pid, number)

    def choose(self):
        parts = collections.defaultdict(list)
        for process in processes_of(self.orcr.home):
            parts[part_of(process)].append(process)
        parts.pop(None, None)
        luck = self.chance.random()
        if luck < 0.03:
            spared = () if luck < 0.01 else ("a shim", "an agent", "the terminal server")
            return SERVER if spared else EVERYTHING, [each for part in parts.keys() - spared for each in parts[part]]
        part = self.chance.choice(sorted(parts) or ["nothing"])
        return part, self.chance.sample(parts[part], min(1, len(parts[part])))

    def strike(self):
        self.relent(time.monotonic())
        part, victims = self.choose()
        if not victims:
            return
        if self.chance.random() < 0.75:
            self.kills += 1
            self.tally[f"KILL to {part}"] += 1
            for process in victims:
                self.send(process, signal.SIGKILL)
            return
        # Whoever would notice must itself be running. Nothing watches a shim, and herdr is the user's.
        unwatched = part in (SERVER, EVERYTHING, "supervisor", "a shim") or victims[0].name == "herdr"
        for_good = not unwatched and self.chance.random() < 0.1
        self.tally["STOP for good" if for_good else "STOP for a while"] += 1
        until = float("inf") if for_good else time.monotonic() + self.chance.uniform(0, 1.5)
        for process in victims:
            self.send(process, signal.SIGSTOP)
            self.stopped.append((process, until))

    def relent(self, now=1e18):
        for process, until in self.stopped:
            if until <= now:
                self.send(process, signal.SIGCONT)
        self.stopped = [(process, until) for process, until in self.stopped if until > now]
