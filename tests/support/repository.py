"""A scratch git repository."""
import subprocess


class Repository:
    def __init__(self, path, env):
        self.path, self.env = path, env
        path.mkdir(parents=True, exist_ok=True)
        self.git("init", "-q", "-b", "main")
        self.commit("Start", {"README.md": "A scratch project.\n"})

    def git(self, *args):
        done = subprocess.run(["git", *map(str, args)], cwd=self.path, env=self.env, text=True, capture_output=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def write(self, files):
        for name, text in files.items():
            file = self.path / name
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text)
            if text.startswith("#!"):
                file.chmod(0o755)

    def commit(self, message, files):
        self.write(files)
        self.git("add", "--", *files)
        self.git("commit", "-q", "-m", message)
        return self.git("rev-parse", "HEAD")
