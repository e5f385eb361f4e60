"""The real agent CLIs, with a scratch home and a made-up key, where only the scripted model can be reached."""
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from support import scripted_model
from support.orcr import SOURCE

MODULES = Path(os.environ.get("ORCR_TEST_AGENTS", SOURCE / "tests/real")) / "node_modules"
URL = f"http://127.0.0.1:{scripted_model.PORT}"
KEY = "made-up-key-for-the-scripted-model"


def do(*steps):
    """A prompt that scripts the model's next calls."""
    script = json.dumps(steps, default=lambda channel: str(channel.path))
    return "DO:" + script.replace("DO:[", "DO:\\u005b")  # A script within it is for a subagent.


class RealAgents:
    def __init__(self, orcr):
        self.orcr = orcr
        self.user = Path(orcr.env["HOME"])
        self.log = orcr.scratch / "model.jsonl"
        as_root = os.getuid() == 0
        self.model = subprocess.Popen(["unshare", "-n" if as_root else "-cn", "--keep-caps", sys.executable,
                                       scripted_model.__file__, self.log], stdout=subprocess.PIPE, env={}, text=True)
        pid = self.model.stdout.readline().strip()
        assert pid, "cannot make a network namespace"
        orcr.prefix = ["nsenter", "-t", pid, "-n", *([] if as_root else ["-U", "--preserve-credentials"])]
        self.install_programs()
        self.write_settings()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.orcr.prefix = []  # The namespace goes with the model, and the server has yet to be stopped.
        self.model.kill()
        self.model.communicate()

    def install_programs(self):
        programs = self.orcr.scratch / "programs"
        programs.mkdir()
        links = {name: MODULES / ".bin" / name for name in ["codex", "gemini", "pi"]}
        links["node"] = shutil.which("node")
        links["claude"] = next(MODULES.glob("@anthropic-ai/claude-code-linux-*/claude"))
        links["opencode"] = min(MODULES.glob("opencode-linux-*/bin/opencode"), key=lambda path: len(str(path)))
        for name, target in links.items():
            (programs / name).symlink_to(target)
        self.orcr.env["PATH"] = f"{programs}:{self.orcr.env['PATH']}"

    def write(self, name, content):
        file = self.user / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(content if isinstance(content, str) else json.dumps(content))

    def write_settings(self):
        """What a user's would hold after logging in."""
        self.orcr.env.update(
            ANTHROPIC_API_KEY=KEY, ANTHROPIC_BASE_URL=URL, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC="1",
            SCRIPTED_KEY=KEY, GEMINI_API_KEY=KEY, GOOGLE_GEMINI_BASE_URL=URL, PI_OFFLINE="1",
            OPENCODE_DISABLE_MODELS_FETCH="1", OPENCODE_DISABLE_AUTOUPDATE="1", npm_config_offline="true")
        self.write(".claude.json", {"hasCompletedOnboarding": True, "customApiKeyResponses": {"approved": [KEY[-20:]]}})
        self.write(".codex/config.toml", f'model_provider = "scripted"\n[model_providers.scripted]\nname = "scripted"\n'
                                         f'base_url = "{URL}/v1"\nenv_key = "SCRIPTED_KEY"\nrequest_max_retries = 0\n'
                                         'stream_max_retries = 0\n')
        self.write(".gemini/settings.json", {"security": {"auth": {"selectedType": "gemini-api-key"}},
                                             "model": {"name": "gemini-2.5-flash"}})
        self.write(".pi/agent/models.json", {"providers": {"anthropic": {"baseUrl": URL}}})
        self.write(".pi/agent/settings.json", {"defaultProvider": "anthropic", "defaultModel": "claude-sonnet-4-5"})
        self.write(".config/opencode/opencode.json", {"model": "anthropic/claude-sonnet-4-5",
                                                      "provider": {"anthropic": {"options": {"baseURL": f"{URL}/v1"}}}})

    def records(self, event):
        lines = self.log.read_text().splitlines() if self.log.exists() else []
        return [record for record in map(json.loads, lines) if record["event"] == event]

    def prompts(self):
        """The latest prompt in each call that the model has had."""
        return [record["prompt"] for record in self.records("request")]
