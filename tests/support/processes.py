"""Waiting for processes, and letting a test hold a scripted one."""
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


def eventually(condition, timeout=30):
    """For what no event tells of, such as a screen."""
    deadline = time.monotonic() + timeout
    while not condition():
        assert time.monotonic() < deadline, "it did not come to pass"
        time.sleep(0.01)


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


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
