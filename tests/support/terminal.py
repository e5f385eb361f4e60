"""Runs orcr, or another argv, on a pseudo-terminal, as a person would."""
import fcntl
import os
import select
import subprocess
import termios

from support.orcr import BUILD


class Terminal:
    def __init__(self, orcr, *args, argv=None):
        self.master, slave = os.openpty()
        termios.tcsetwinsize(slave, (40, 120))
        self.process = subprocess.Popen(
            [*orcr.prefix, *(argv or [BUILD / "bin/orcr", *args])], stdin=slave, stdout=slave, stderr=slave,
            cwd=orcr.cwd, env={**orcr.env, "TERM": "xterm-256color"}, start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0))
        os.close(slave)
        self.seen = b""

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self.master)

    def type(self, keys):
        os.write(self.master, keys.encode())

    def await_text(self, text):
        while text.encode() not in self.seen:
            assert select.select([self.master], [], [], 30)[0], f"no {text!r} in {self.seen[-2000:]!r}"
            try:
                self.seen += os.read(self.master, 65536)
            except OSError:
                raise AssertionError(f"it ended without {text!r}: {self.seen[-2000:]!r}") from None
