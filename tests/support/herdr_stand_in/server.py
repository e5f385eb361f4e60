"""The stand-in's server. It checks each request against herdr's schema, and runs panes on real terminals.

It has no terminal emulator and detects no agent: it lists those that are reported to it.
"""
import asyncio
import contextlib
import itertools
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import termios
import time
from pathlib import Path

import jsonschema

SCHEMA = json.loads(Path(__file__).with_name("schema.json").read_text())
REQUEST = SCHEMA["schemas"]["request"]
ENVELOPE = jsonschema.Draft202012Validator({name: REQUEST[name] for name in ["properties", "required"]})
CHECKS = {each["properties"]["method"]["const"]: jsonschema.Draft202012Validator({**SCHEMA, **each})
          for each in REQUEST["oneOf"]}
ROWS, COLUMNS = 39, 94


class Refusal(Exception):
    """A code and a message."""


class Pane:
    def __init__(self, server, pane_id, argv, cwd, env=None, label=None):
        self.terminal_id = f"term_{time.time_ns():x}"
        self.ids, self.cwd, self.label = [pane_id], cwd, label  # Earlier ids stay aliases.
        self.report, self.output, self.input, self.viewers = {}, b"", b"", []
        self.loop, self.server = asyncio.get_running_loop(), server
        self.master, slave = os.openpty()
        termios.tcsetwinsize(slave, (ROWS, COLUMNS))
        env = {**os.environ, **(env or {}), "TERM": "xterm-256color", "HERDR_ENV": "1", "HERDR_PANE_ID": pane_id}
        self.process = subprocess.Popen(["setsid", "--ctty", *argv], stdin=slave, stdout=slave, stderr=slave,
                                        cwd=cwd, env=env)
        self.slave, self.exit = slave, os.pidfd_open(self.process.pid)
        os.set_blocking(self.master, False)
        self.loop.add_reader(self.master, self.read)
        self.loop.add_reader(self.exit, self.close)
        server.panes.append(self)

    def read(self):
        output = os.read(self.master, 65536)
        self.output = self.output[-65536:] + output
        for viewer in self.viewers:
            viewer.write(output)

    def type(self, keys=b""):
        self.input += keys
        with contextlib.suppress(BlockingIOError):
            self.input = self.input[os.write(self.master, self.input):]
        self.loop.add_writer(self.master, self.type) if self.input else self.loop.remove_writer(self.master)

    def close(self):
        self.server.panes.remove(self)
        for fd in self.master, self.slave, self.exit:
            self.loop.remove_reader(fd)
            self.loop.remove_writer(fd)
            os.close(fd)
        for viewer in self.viewers:
            viewer.close()
        self.process.poll()

    def screen(self):
        text = re.sub(r"\x1b\[[0-?]*[ -/]*[@-~]|\r", "", self.output.decode(errors="replace"))
        return "".join(text.splitlines(keepends=True)[-ROWS:])

    def record(self):
        optional = {"label": self.label, "agent": self.report.get("agent")}
        return {"pane_id": self.ids[-1], "terminal_id": self.terminal_id, "tab_id": self.ids[-1].replace(":p", ":t"),
                "workspace_id": self.ids[-1].partition(":")[0], "focused": False, "cwd": self.cwd, "revision": 0,
                "agent_status": self.report.get("state", "unknown"), **{k: v for k, v in optional.items() if v}}


def foreground_process(pid):
    argv = Path(f"/proc/{pid}/cmdline").read_text().split("\0")[:-1]
    return {"pid": pid, "name": Path(f"/proc/{pid}/comm").read_text().strip(), "argv": argv, "cmdline": " ".join(argv)}


class Server:
    """Each of herdr's methods is the one here that has `_` for its dot."""

    def __init__(self, folder):
        self.folder, self.panes, self.labels = folder, [], {}
        saved = folder / "session.json"
        self.labels, panes = json.loads(saved.read_text()) if saved.exists() else ({}, [])
        self.numbers = itertools.count(1 + max((int(pane["pane_id"].partition(":p")[2]) for pane in panes), default=0))
        for pane in panes:
            Pane(self, pane["pane_id"], ["/bin/sh"], pane["cwd"], label=pane.get("label"))

    def stop(self):
        (self.folder / "session.json").write_text(json.dumps([self.labels, self.pane_list()["panes"]]))
        (self.folder / "herdr.sock").unlink()
        os._exit(0)

    def pane(self, pane_id):
        for pane in self.panes:
            if pane_id in pane.ids:
                return pane
        raise Refusal("pane_not_found", f"pane {pane_id} not found")

    def workspaces(self):
        held = {pane.record()["workspace_id"] for pane in self.panes}
        return [{"workspace_id": each, "label": label} for each, label in self.labels.items() if each in held]

    def place_in(self, workspace_id):
        if workspace_id not in [workspace["workspace_id"] for workspace in self.workspaces()]:
            raise Refusal("workspace_not_found", f"workspace {workspace_id} not found")
        return f"{workspace_id}:p{next(self.numbers)}"

    def place_in_new(self, label):
        workspace_id = f"w{len(self.labels) + 1}"
        self.labels[workspace_id] = label
        return f"{workspace_id}:p{next(self.numbers)}"

    def ping(self):
        return {"type": "pong", "version": "0.8.2", "protocol": SCHEMA["protocol"]}

    def workspace_list(self):
        return {"type": "workspace_list", "workspaces": self.workspaces()}

    def workspace_create(self, label, cwd, **_):
        pane = Pane(self, self.place_in_new(label), ["/bin/sh"], cwd)
        return {"type": "workspace_created", "workspace": self.workspaces()[-1], "root_pane": pane.record()}

    def layout_apply(self, workspace_id, root, **_):
        if not shutil.which(root["command"][0]):
            raise Refusal("layout_apply_failed", f"Unable to spawn {root['command'][0]}")
        pane = Pane(self, self.place_in(workspace_id), root["command"], root["cwd"], root.get("env"), root.get("label"))
        return {"type": "layout_apply", "layout": {"root": {"type": "pane", "pane_id": pane.ids[0]}}}

    def pane_list(self):
        return {"type": "pane_list", "panes": [pane.record() for pane in self.panes]}

    def agent_list(self):
        return {"type": "agent_list", "agents": [pane.record() for pane in self.panes if pane.report]}

    def pane_get(self, pane_id):
        return {"type": "pane_info", "pane": self.pane(pane_id).record()}

    def pane_move(self, pane_id, destination, **_):
        pane = self.pane(pane_id)
        is_new = destination["type"] == "new_workspace"
        pane.ids.append(self.place_in_new(destination["label"]) if is_new else
                        self.place_in(destination["workspace_id"]))
        return {"type": "pane_move", "move_result": {"changed": True, "pane": pane.record()}}

    def pane_send_text(self, pane_id, text):
        self.pane(pane_id).type(text.encode())

    def pane_read(self, pane_id, **_):
        return {"type": "pane_read", "read": {"text": self.pane(pane_id).screen(), "truncated": False}}

    def pane_rename(self, pane_id, label):
        self.pane(pane_id).label = label
        return self.pane_get(pane_id)

    def tab_rename(self, tab_id, label):
        return {"type": "tab_info", "tab": {"tab_id": tab_id, "label": label}}

    def pane_report_agent(self, pane_id, **report):
        pane = self.pane(pane_id)
        if report["seq"] > pane.report.get("seq", 0):
            pane.report = report

    def pane_close(self, pane_id):
        self.pane(pane_id).close()

    def pane_process_info(self, pane_id):
        pane = self.pane(pane_id)
        group = os.tcgetpgrp(pane.master)
        info = {"shell_pid": pane.process.pid, "foreground_process_group_id": group}
        with contextlib.suppress(OSError):
            info["foreground_processes"] = [foreground_process(group)]
        return {"type": "pane_process_info", "process_info": info}

    def answer(self, request):
        try:
            ENVELOPE.validate(request)
            CHECKS[request["method"]].validate(request)
        except (KeyError, jsonschema.ValidationError) as fault:
            with open(self.folder / "invalid-requests", "a") as faults:
                print(request, fault, file=faults)
            return {"id": "", "error": {"code": "invalid_request", "message": f"invalid request: {fault}"}}
        try:
            result = getattr(self, request["method"].replace(".", "_"))(**request["params"])
            return {"id": request["id"], "result": result or {"type": "ok"}}
        except Refusal as refusal:
            return {"id": request["id"], "error": dict(zip(["code", "message"], refusal.args))}

    async def on_request(self, reader, writer):
        with contextlib.closing(writer):
            if line := await reader.readline():
                writer.write(json.dumps(self.answer(json.loads(line))).encode() + b"\n")

    async def on_viewer(self, reader, writer):
        terminal_id = (await reader.readline()).decode().strip()
        pane = next(pane for pane in self.panes if pane.terminal_id == terminal_id)
        writer.write(pane.output)
        pane.viewers.append(writer)
        while keys := await reader.read(65536):
            pane.type(keys)
        pane.viewers.remove(writer)


async def run(folder):
    server = Server(folder)
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, server.stop)
    await asyncio.start_unix_server(server.on_viewer, folder / "herdr-client.sock")
    requests = await asyncio.start_unix_server(server.on_request, folder / "herdr.sock", limit=1 << 20)
    await requests.serve_forever()


def serve(folder):
    folder.mkdir(parents=True, exist_ok=True)
    with socket.socket(socket.AF_UNIX) as probe:
        if probe.connect_ex(str(folder / "herdr.sock")) == 0:
            sys.exit("error: herdr server is already running")
    asyncio.run(run(folder))
