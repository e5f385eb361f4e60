"""tmux and herdr, seen and used as their own user would: past orcr's bridges."""
import json
import os
import shutil
import socket
import struct
import subprocess
import time
from pathlib import Path

from support.processes import await_exit, eventually

REAL_HERDR = shutil.which("herdr")
STAND_IN = Path(__file__).with_name("herdr_stand_in") / "herdr"


class Tmux:
    name = "tmux"
    detach_keys = "\x02d"

    def __init__(self, orcr):
        self.orcr = orcr

    def choose(self):
        self.orcr.configure(terminal=self.name)
        return self

    def run(self, *args):
        return self.orcr.execute(["tmux", "-S", "tmux.sock", *args], cwd=self.orcr.home / "run").stdout.strip("\n")

    def panes(self):
        """By label: its workspace and the status shown."""
        lines = self.run("list-panes", "-a", "-F", "#{session_name} #{@status} #{window_name}").splitlines()
        rows = [line.split(" ", 2) for line in lines if not line.startswith("control-")]
        return {label: {"workspace": session.split("/")[0], "status": status} for session, status, label in rows}

    def type(self, pane_id, keys):
        self.run("send-keys", "-t", pane_id, "-l", keys)

    def close(self, pane_id):
        self.run("kill-pane", "-t", pane_id)

    def stop(self, signal=15):
        end_server(int(self.run("display-message", "-p", "#{pid}")), signal)


class Herdr:
    """One session of the real herdr where that is on PATH, and elsewhere of the stand-in."""
    name = "herdr"
    detach_keys = "\x02q"

    def __init__(self, orcr, session="orcr", program=REAL_HERDR or STAND_IN):
        self.orcr, self.session, self.program = orcr, session, program
        config = Path(orcr.env["HOME"]) / ".config/herdr"
        config.mkdir(parents=True, exist_ok=True)
        (config / "config.toml").write_text("onboarding = false\n[update]\n"
                                            "version_check = false\nmanifest_check = false\n")
        self.socket = (config if session == "default" else config / "sessions" / session) / "herdr.sock"
        orcr.env["ORCR_HERDR_BIN"] = str(program)

    def choose(self):
        self.orcr.configure(terminal=self.name)
        return self

    def start(self):
        argv = [*self.orcr.prefix, self.program, "--session", self.session, "server"]
        self.orcr.children.append(subprocess.Popen(argv, env=self.orcr.env, cwd=self.orcr.cwd, start_new_session=True,
                                                   stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
                                                   stderr=subprocess.DEVNULL))
        eventually(lambda: listener_at(self.socket))
        return self

    def exchange(self, method, **params):
        with socket.socket(socket.AF_UNIX) as connection:
            connection.connect(str(self.socket))
            connection.sendall(json.dumps({"id": "test", "method": method, "params": params}).encode() + b"\n")
            return json.loads(connection.makefile().readline())

    def call(self, method, **params):
        reply = self.exchange(method, **params)
        assert "result" in reply, reply
        return reply["result"]

    def panes(self):
        panes = self.call("pane.list")["panes"]
        labels = {each["workspace_id"]: each["label"] for each in self.call("workspace.list")["workspaces"]}
        return {pane["label"]: {"workspace": labels.get(pane["workspace_id"]),
                                "status": pane["agent_status"].replace("done", "idle")}
                for pane in panes if "label" in pane}

    def shell(self):
        return self.call("workspace.create", label="mine", cwd=str(self.orcr.cwd))["root_pane"]["pane_id"]

    def report(self, pane_id, agent, state):
        self.call("pane.report_agent", pane_id=pane_id, source="custom:test", agent=agent, state=state,
                  seq=time.monotonic_ns())

    def screen(self, pane_id):
        return self.call("pane.read", pane_id=pane_id, source="visible")["read"]["text"]

    def type(self, pane_id, keys):
        self.call("pane.send_text", pane_id=pane_id, text=keys)

    def close(self, pane_id):
        self.call("pane.close", pane_id=pane_id)

    def stop(self, signal=15):
        end_server(listener_at(self.socket), signal)


def listener_at(path):
    with socket.socket(socket.AF_UNIX) as connection:
        if connection.connect_ex(str(path)) != 0:
            return None
        return struct.unpack("3i", connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))[0]


def end_server(pid, signal):
    os.kill(pid, signal)
    await_exit(pid)


def end_herdr_servers(home):
    """Those of a scratch home. Returns the requests that the stand-in found to break herdr's schema."""
    for pid in filter(None, map(listener_at, (home / ".config/herdr").rglob("herdr.sock"))):
        if pid != os.getpid():
            end_server(pid, 9)
    return "".join(file.read_text() for file in (home / ".config/herdr").rglob("invalid-requests"))
