"""Waiting for processes, and letting a test hold a scripted one."""
import contextlib
import dataclasses
import os
import select
import shlex
import time
from pathlib import Path


def await_exit(pid, timeout=20):
    try:
        handle = os.pidfd_open(pid)
    except ProcessLookupError:
        return
    exited = select.select([handle], [], [], timeout)[0]
    os.close(handle)
    assert exited, f"process {pid} is still running"


def eventually(condition, timeout=30, every=0.01, or_else=lambda: "it did not come to pass"):
    """For what no event tells of, such as a screen. `or_else` says how things stand if it fails."""
    deadline = time.monotonic() + timeout
    while not condition():
        assert time.monotonic() < deadline, or_else()
        time.sleep(every)


def is_running(pid):
    try:
        return stat_of(pid)[1][0] != "Z"
    except OSError:
        return False


def stat_of(pid):
    """Its name, and the fields of proc(5) from the state on."""
    head, _, tail = Path(f"/proc/{pid}/stat").read_text().rpartition(")")
    return head.partition("(")[2], tail.split()


@dataclasses.dataclass
class Process:
    pid: int
    name: str
    parent_name: str
    state: str
    started: str
    env: dict = dataclasses.field(repr=False)

    def is_alive(self):
        with contextlib.suppress(OSError):
            return stat_of(self.pid)[1][19] == self.started
        return False


def processes_of(home):
    """Those that were started with this ORCR_HOME."""
    found = []
    for pid in map(int, filter(str.isdigit, os.listdir("/proc"))):
        with contextlib.suppress(OSError):
            entries = Path(f"/proc/{pid}/environ").read_bytes().decode(errors="replace").split("\0")
            if f"ORCR_HOME={home}" in entries:
                name, fields = stat_of(pid)
                env = dict(entry.split("=", 1) for entry in entries if "=" in entry)
                found.append(Process(pid, name, stat_of(fields[1])[0], fields[0], fields[19], env))
    return found


class Channel:
    """Lines between a test and a script, through a FIFO: `echo x >{channel}` or `read -r x <{channel}`."""

    def __init__(self, path):
        self.path = path
        os.mkfifo(path)
        self.fd = os.open(path, os.O_RDWR)  # Held open, so that neither side waits for the other to open it.

    def __str__(self):
        return shlex.quote(str(self.path))

    def put(self, line=""):
        os.write(self.fd, f"{line}\n".encode())

    def get(self, timeout=60):
        line = b""
        while not line.endswith(b"\n"):
            assert select.select([self.fd], [], [], timeout)[0], f"nothing came on {self.path.name}"
            line += os.read(self.fd, 1)
        return line.decode()[:-1]
