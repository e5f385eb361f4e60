#!/usr/bin/python3
"""A scripted stand-in for the Anthropic, OpenAI and Gemini APIs. No model is involved.

usage: scripted_model.py LOG      Run it in a network namespace of its own: it brings loopback up.

The newest prompt that holds `DO:[step, ...]` is the script: the n-th model call after it plays step n.
A prompt without one is answered with "echo: " and its last line. A step has any of:
  text            the reply                     shell         a command to run, with the provider's own tool
  tool, input     any other tool call           ask           a question for the user
  began, gate     FIFOs: write to the one, then wait for a line on the other
  status, error   an HTTP error, and its type   tokens        input tokens to report
"""
import fcntl
import json
import os
import socket
import struct
import sys
import time
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PORT = 8765


def log(**record):
    with open(sys.argv[1], "a") as out:
        out.write(json.dumps({"at": time.time(), **record}) + "\n")


def new_id(prefix):
    return prefix + uuid.uuid4().hex[:16]


def texts_of(content):
    if isinstance(content, str):
        return [content]
    return [part["text"] for part in content or [] if isinstance(part.get("text"), str)]


def pick_step(history):
    """history: ("user", text) and ("call", None) in order."""
    calls = 0
    for role, text in reversed(history):
        if role == "call":
            calls += 1
        elif "DO:[" in text:
            steps = json.JSONDecoder().raw_decode(text, text.rindex("DO:[") + 3)[0]
            return (steps[calls] if calls < len(steps) else {"text": "done"}), text
        elif text.strip() and not text.lstrip().startswith("<"):  # The provider's own notes are in tags.
            return {"text": "echo: " + text.strip().splitlines()[-1][-200:]}, text
    return {"text": "done"}, ""


class Anthropic:
    @staticmethod
    def history(request):
        for message in request["messages"]:
            if message["role"] == "assistant":
                yield "call", None
            elif message["role"] == "user":
                yield from (("user", text) for text in texts_of(message["content"]))

    @staticmethod
    def error(step):
        kinds = {401: "authentication_error", 429: "rate_limit_error"}
        return {"type": "error", "error": {"type": kinds.get(step["status"], "api_error"), "message": "scripted"}}

    @staticmethod
    def events(request, step):
        if "shell" in step:
            name = next(tool["name"] for tool in request["tools"] if tool["name"].lower() == "bash")
            step = {
                **step,
                "tool": name,
                "input": {"command": step["shell"], "description": "run", **step.get("input", {})},
            }
        if "ask" in step:
            options = [{"label": label, "description": label} for label in ["Red", "Blue"]]
            question = {"question": step["ask"], "header": "Ask", "multiSelect": False, "options": options}
            step = {**step, "tool": "AskUserQuestion", "input": {"questions": [question]}}
        usage = {"input_tokens": step.get("tokens", 100), "cache_read_input_tokens": 30000, "output_tokens": 7}
        yield {"type": "message_start", "message": {"id": new_id("msg_"), "type": "message", "role": "assistant",
                                                    "model": request["model"], "content": [], "usage": usage}}
        blocks = []
        if "text" in step:
            blocks.append(({"type": "text", "text": ""}, {"type": "text_delta", "text": step["text"]}))
        if "tool" in step:
            blocks.append(({"type": "tool_use", "id": new_id("toolu_"), "name": step["tool"], "input": {}},
                           {"type": "input_json_delta", "partial_json": json.dumps(step["input"])}))
        for index, (block, delta) in enumerate(blocks):
            yield {"type": "content_block_start", "index": index, "content_block": block}
            yield {"type": "content_block_delta", "index": index, "delta": delta}
            yield {"type": "content_block_stop", "index": index}
        stop = "tool_use" if "tool" in step else "end_turn"
        yield {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage}
        yield {"type": "message_stop"}


class OpenAI:
    @staticmethod
    def history(request):
        for item in request["input"]:
            if item.get("type", "").endswith("_call_output") or item.get("phase") == "final_answer":
                yield "call", None
            elif item.get("role") == "user":
                yield from (("user", text) for text in texts_of(item["content"]))

    @staticmethod
    def error(step):
        return {"error": {"message": "scripted", "type": step.get("error"), "resets_at": int(time.time()) + 3600}}

    @staticmethod
    def events(_request, step):
        if "shell" in step:
            step = {
                **step,
                "tool": "exec_command",
                "input": {"cmd": step["shell"], "yield_time_ms": 30000, **step.get("input", {})},
            }
        if "ask" in step:
            question = {"title": step["ask"], "options": ["Red", "Blue"]}
            step = {**step, "tool": "request_user_input_async", "input": {"questions": [question]}}
        response = {"id": new_id("resp_")}
        yield {"type": "response.created", "response": response}
        if "text" in step:
            yield {"type": "response.output_item.done", "item": {
                "type": "message", "role": "assistant", "id": new_id("msg_"),
                "phase": "commentary" if "tool" in step else "final_answer",
                "content": [{"type": "output_text", "text": step["text"]}]}}
        if "tool" in step:
            yield {"type": "response.output_item.done", "item": {
                "type": "function_call", "name": step["tool"], "call_id": new_id("call_"),
                "arguments": json.dumps(step["input"]), **step.get("item", {})}}
        tokens = step.get("tokens", 100) + 30000
        usage = {"input_tokens": tokens, "input_tokens_details": {"cached_tokens": 30000}, "output_tokens": 7,
                 "total_tokens": tokens + 7}
        yield {"type": "response.completed", "response": {**response, "usage": usage}}


class Gemini:
    @staticmethod
    def history(request):
        for content in request["contents"]:
            if content["role"] == "model":
                yield "call", None
            else:
                yield from (("user", text) for text in texts_of(content["parts"]))

    @staticmethod
    def error(step):
        return {"error": {"code": step["status"], "message": "scripted"}}

    @staticmethod
    def events(_request, step):
        parts = [{"text": step["text"]}] if "text" in step else []
        if "shell" in step:
            parts.append({"functionCall": {"name": "run_shell_command", "args": {"command": step["shell"]}}})
        usage = {"promptTokenCount": 30100, "cachedContentTokenCount": 30000, "candidatesTokenCount": 7,
                 "totalTokenCount": 30107}
        yield {"candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}],
               "usageMetadata": usage}


class Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def reply(self, status, content_type, body, headers=()):
        self.send_response(status)
        for name, value in [("content-type", content_type), *headers]:
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())

    def do_HEAD(self):
        self.reply(200, "text/plain", "")

    def do_GET(self):
        self.reply(404, "application/json", "{}")

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        if "count_tokens" in self.path or "countTokens" in self.path:
            return self.reply(200, "application/json", '{"input_tokens": 100, "totalTokens": 100}')
        api = Anthropic if "messages" in request else OpenAI if "input" in request else Gemini
        is_aside = request.get("text", {}).get("format") if api is OpenAI else not request.get("tools")
        step, prompt = ({"text": '{"title": "Scripted"}'}, None) if is_aside else pick_step(list(api.history(request)))
        if not is_aside:
            log(
                event="request",
                prompt=prompt,
                last=json.dumps(request.get("messages", request.get("input", []))[-3:])[-4000:],
            )
        if "began" in step:
            with open(step["began"], "w") as fifo:
                print(file=fifo)
        if "gate" in step:
            with open(step["gate"], "rb", buffering=0) as fifo:
                fifo.read(1)
        try:
            self.play(api, request, step)
        except ConnectionError:
            return
        if not is_aside:
            log(event="last_byte")

    def play(self, api, request, step):
        if "status" in step:
            headers = [("x-codex-primary-used-percent", "100"), ("x-codex-primary-window-minutes", "300"),
                       ("x-codex-primary-reset-at", str(int(time.time()) + 3600))] if "error" in step else []
            return self.reply(step["status"], "application/json", json.dumps(api.error(step)), headers)
        events = list(api.events(request, step))
        if api is Gemini and "stream" not in self.path:
            return self.reply(200, "application/json", json.dumps(events[0]))
        self.reply(
            200,
            "text/event-stream",
            "".join(
                (f"event: {event['type']}\n" if "type" in event else "") + f"data: {json.dumps(event)}\n\n"
                for event in events
            ),
        )


if __name__ == "__main__":
    assert [name for _, name in socket.if_nameindex() if name.startswith(("e", "w"))] == [], "not isolated"
    SIOCSIFFLAGS, IFF_UP = 0x8914, 1
    fcntl.ioctl(socket.socket(), SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
    server = ThreadingHTTPServer(("127.0.0.1", PORT), Handler)
    print(os.getpid(), flush=True)
    server.serve_forever()
