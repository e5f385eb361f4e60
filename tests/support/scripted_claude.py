"""A script that keeps Claude Code's status file and transcript. It replies with what bash makes of a prompt."""
import json
import os
import re
import subprocess
import sys
import tty
import uuid
from pathlib import Path

config, session = Path.home() / ".claude", str(uuid.uuid4())
transcript = config / "projects" / re.sub(r"[^A-Za-z0-9]", "-", os.getcwd()) / f"{session}.jsonl"
for folder in transcript.parent, config / "sessions":
    folder.mkdir(parents=True, exist_ok=True)


def set_status(status):
    (config / f"sessions/{os.getpid()}.json").write_text(json.dumps({"sessionId": session, "status": status}))


def record(**fields):
    with open(transcript, "a") as file:
        print(json.dumps(fields, separators=(",", ":")), file=file)


tty.setraw(0)
set_status("idle")
print("scripted and ready", end="\r\n", flush=True)
while True:
    keys = "".join(iter(lambda: sys.stdin.buffer.read(1).decode() or sys.exit(), "\r"))
    prompt = re.sub(r"\x13|\x1b\[20[01]~", "", keys).strip()
    if prompt == "/exit":
        break
    set_status("busy")
    record(type="user", promptId=str(uuid.uuid4()), promptSource="typed", message={"content": prompt})
    reply = subprocess.run(["bash", "-c", prompt], stdin=subprocess.DEVNULL, capture_output=True, text=True).stdout
    record(type="assistant", message={"content": [{"type": "text", "text": reply.strip()}]})
    record(type="system", subtype="turn_duration")
    set_status("idle")
