"""A client of orcr.sock that holds every reply and event to the schema."""
import json
import socket

import jsonschema


class Api:
    def __init__(self, orcr):
        orcr.run("server", "start")
        self.schema = orcr.json("api", "schema")
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.settimeout(60)
        self.socket.connect(str(orcr.home / "orcr.sock"))
        self.lines = self.socket.makefile("rb")
        self.events = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.lines.close()
        self.socket.close()

    def send(self, method, id=1, **params):
        self.socket.sendall(json.dumps({"protocol": 1, "id": id, "method": method, "params": params}).encode() + b"\n")

    def frame(self):
        frame = json.loads(self.lines.readline())
        check(frame, self.schema["envelope"]["event" if "event" in frame else "response"])
        if frame.get("seq"):
            check(frame["event"], self.schema["events"][frame["event"]["kind"]])
        return frame

    def reply(self):
        while "event" in (frame := self.frame()):
            self.events.append(frame)
        return frame

    def call(self, method, **params):
        check(params, self.schema["methods"][method]["params"])
        self.send(method, **params)
        reply = self.reply()
        assert reply["ok"], reply
        check(reply["result"], self.schema["methods"][method]["result"])
        return reply["result"]

    def events_until(self, kind):
        while not any(frame["event"]["kind"] == kind for frame in self.events):
            self.events.append(self.frame())
        frames, self.events = self.events, []
        return frames


def check(value, schema):
    jsonschema.Draft202012Validator(schema).validate(value)
