"""Drives the real executables, in a scratch home with an environment of its own."""
import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from support.multiplexers import end_herdr_servers
from support.processes import Channel, await_exit

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("ORCR_BUILD", SOURCE / "build")).resolve()
SHARED = SOURCE.parent / "shared"
SANITIZED = "ASAN_OPTIONS" in os.environ


class Orcr:
    def __init__(self, home_name="orcr"):
        self.scratch = Path(tempfile.mkdtemp(prefix="orcr-test-")).resolve()
        self.home = self.scratch / home_name
        self.cwd = self.scratch / "work"
        for folder in self.home, self.cwd, self.scratch / "user", self.scratch / "tmp":
            folder.mkdir(mode=0o700, parents=True)
        self.env = {
            "PATH": f"{BUILD / 'bin'}:/usr/local/bin:/usr/bin:/bin",
            "HOME": str(self.scratch / "user"),
            "TMPDIR": str(self.scratch / "tmp"),
            "ORCR_HOME": str(self.home),
            "ORCR_HERDR_BIN": str(self.scratch / "no-herdr"),  # Unless a test asks for one.
            "LANG": "C.UTF-8",
            "GIT_CONFIG_NOSYSTEM": "1",
            **{name: value for name, value in os.environ.items() if name.endswith("SAN_OPTIONS")},
        }
        (self.scratch / "user/.gitconfig").write_text("[user]\nname = Test\nemail = test@example.invalid\n")
        self.config = {}
        self.prefix = []  # Runs each command, for example inside a network namespace.
        self.children = []
        self.channels = []

    def __enter__(self):
        return self

    def shut_down(self):
        while self.children:
            child = self.children.pop()
            child.kill()
            child.communicate()
        self.run("server", "stop", check=None)
        self.end_jobs()
        subprocess.run(["tmux", "-S", "tmux.sock", "kill-server"], cwd=self.home / "run" if
                       (self.home / "run").is_dir() else self.scratch, env=self.env, capture_output=True)

    def __exit__(self, *_):
        self.shut_down()
        for channel in self.channels:
            os.close(channel.fd)
        invalid_requests = end_herdr_servers(self.scratch / "user")
        shutil.rmtree(self.scratch, ignore_errors=True)
        assert not invalid_requests

    def end_jobs(self):
        """Ends each shim that was started in this home, and with it its process tree."""
        shims = []
        for file in self.home.rglob("job.json"):
            try:
                shim = json.loads(file.read_text().splitlines()[-1])["shim"]
                stat = Path(f"/proc/{shim['pid']}/stat").read_text().rpartition(")")[2].split()
                if int(stat[19]) == shim["started"]:
                    os.kill(shim["pid"], 15)
                    shims.append(shim["pid"])
            except (OSError, IndexError):
                continue
        for pid in shims:
            await_exit(pid)

    def configure(self, **sections):
        """Adds to config.json, which the server reads when it starts."""
        for name, section in sections.items():
            self.config[name] = {**self.config.get(name, {}), **section} if isinstance(section, dict) else section
        (self.home / "config.json").write_text(json.dumps(self.config))

    def provider(self, name, script, kind="oneshot"):
        """Makes a bash script a provider."""
        file = self.scratch / f"provider-{name}.sh"
        file.write_text(script)
        self.configure(providers={name: {"kind": kind, "command": ["bash", str(file)]}})

    def channel(self, name):
        self.channels.append(Channel(self.scratch / f"{name}.fifo"))
        return self.channels[-1]

    def options(self, cwd=None, env=None):
        return {"cwd": cwd or self.cwd, "env": {**self.env, **(env or {})}, "text": True, "errors": "replace",
                "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}

    def execute(self, argv, check=0, input="", timeout=120, **where):
        done = subprocess.run([*self.prefix, *map(str, argv)], input=input, timeout=timeout, **self.options(**where))
        assert check is None or done.returncode == check, f"{argv} exited {done.returncode}\n{done.stdout}{done.stderr}"
        return done

    def run(self, *args, **options):
        """Runs `orcr ARGS`, and asserts the exit code `check` unless that is None."""
        return self.execute([BUILD / "bin/orcr", *args], **options)

    def shell(self, script, **options):
        return self.execute(["bash", "-o", "pipefail", "-c", script], **options)

    def out(self, *args, **options):
        return self.run(*args, **options).stdout.strip()

    def json(self, *args, **options):
        envelope = json.loads(self.run("--json", *args, **options).stdout)
        assert envelope["ok"], envelope
        return envelope["result"]

    def error(self, *args, check=None, **options):
        """The error of a command that must fail, with its exit code as "exit"."""
        done = self.run("--json", *args, check=check, **options)
        envelope = json.loads(done.stdout)
        assert not envelope["ok"], envelope
        return {**envelope["error"], "exit": done.returncode}

    def spawn(self, *args, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, **where):
        """Starts `orcr ARGS` in the background."""
        argv = [*self.prefix, str(BUILD / "bin/orcr"), *map(str, args)]
        self.children.append(subprocess.Popen(argv, stdin=stdin, **{**self.options(**where), "stdout": stdout}))
        return self.children[-1]

    def call(self, method, params=None, **options):
        return self.json("call", method, "-", input=json.dumps(params or {}), **options)

    def events(self, kind="*"):
        """The journal so far. A change's event may still be on its way: use await_event for that."""
        return [json.loads(line) for line in self.out("events", "--kind", kind).splitlines()]

    def await_event(self, kind, since=0, **fields):
        """The first event of that kind, past or future, that has these fields."""
        follower = self.spawn("events", "--follow", "--since", since, "--kind", kind)
        for line in follower.stdout:
            event = json.loads(line)
            if all(event.get(name) == value for name, value in fields.items()):
                follower.kill()
                return event
        raise AssertionError(f"the journal ended: {follower.stderr.read()}")

    def pid_of(self, service):
        self.call("server.handshake")
        report = self.json("server", "status")
        return {"supervisor": report["pid"], **{each["name"]: each["pid"] for each in report["services"]}}[service]

    def crash(self, service):
        """kill -9 of a service, "broker" or "supervisor"."""
        pid = self.pid_of(service)
        os.kill(pid, 9)
        await_exit(pid)

    def server_log(self):
        file = self.home / "logs/server.log"
        return file.read_text(errors="replace")[-8000:] if file.exists() else ""
