"""A real terminal, through a tmux server of the test's own, in which keys are typed and the screen is read."""
import re
import subprocess
import tempfile
import time
from pathlib import Path

from support.processes import await_exit

REPORT_EXIT = 'trap : INT; "$@"; echo "[exit $?]"; exec cat'


class Screen:
    def __init__(self, orcr, *argv, size=(80, 24), env=None):
        self.tmux = ["tmux", "-u", "-f", "/dev/null", "-S", tempfile.mktemp(dir=orcr.scratch)]
        self.env = orcr.env
        variables = [f"{name}={value}" for name, value in {**orcr.env, "TERM": "screen", **(env or {})}.items()]
        self.call("start", ";", "set", "-g", "status", "off", ";", "new", "-d", "-x", size[0], "-y", size[1],
                  "-c", orcr.cwd, "sh", "-c", REPORT_EXIT, "sh", "env", "-i", *variables, *argv)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        pids = self.pids()
        self.call("kill-server")
        for pid in pids:
            await_exit(pid)

    def pids(self):
        shell = self.ask("pane_pid")
        return [int(pid) for pid in Path(f"/proc/{shell}/task/{shell}/children").read_text().split()]

    def call(self, *args):
        done = subprocess.run([*self.tmux, *map(str, args)], env=self.env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def ask(self, variable):
        return self.call("display", "-p", f"#{{{variable}}}").strip()

    def text(self, *options):
        return self.call("capture-pane", "-p", *options)

    def press(self, *keys):
        self.call("send-keys", *keys)

    def type(self, text):
        self.call("send-keys", "-l", "--", text)

    def paste(self, text):
        self.call("set-buffer", "--", text, ";", "paste-buffer", "-p")

    def resize(self, width, height):
        self.call("resize-window", "-x", width, "-y", height)

    def shows(self, *patterns, but=None):
        """Waits until the screen matches every pattern, and not `but`. No event tells of that."""
        deadline = time.monotonic() + 30
        while True:
            text = self.text()
            if all(re.search(each, text, re.MULTILINE) for each in patterns) and not (but and re.search(but, text)):
                return text
            assert time.monotonic() < deadline, f"wanted {patterns} but not {but!r} in:\n{text}"
            time.sleep(0.03)

    def exit_code(self):
        return int(re.search(r"\[exit (\d+)]", self.shows(r"\[exit \d+]"))[1])
