import json
import shutil
from pathlib import Path


def findings(orcr, *options, check=0, **where):
    found = orcr.json("doctor", *options, check=check, **where)["findings"]
    assert all(each["verdict"] == "ok" or each["fix"] for each in found)
    return {each["check"]: each for each in found if each["verdict"] != "ok"}


def test_it_finds_a_gate_that_passes_only_in_the_users_checkout(shop):
    shop.repo.write({"key.local": ""})
    shop.configure(gate=["cat key.local"])
    assert findings(shop.orcr, "--quick") == {}
    assert "key.local: No such file" in findings(shop.orcr, check=2)["gate"]["output"]
    shop.configure(copy=["key.local"])
    assert "passes on a clean checkout of main" in shop.orcr.out("doctor")
    shop.configure(cache=["target", "**/node_modules"])
    assert findings(shop.orcr, "--quick")["git"]["message"] == "agents could commit node_modules"
    shop.add("t-1")
    assert shop.work("t-1")["outcome"] == "landed"


def test_each_thing_that_is_missing_comes_with_its_fix(orcr, repo):
    programs = orcr.scratch / "programs"
    programs.mkdir()
    for name, program in ("git", "git"), ("codex", "true"):
        (programs / name).symlink_to(shutil.which(program))
    repo.git("config", "user.name", "")
    found = findings(orcr, check=2, env={"PATH": str(programs)})
    assert "tmux" in found["terminal"]["fix"] and "user.name" in found["git"]["fix"]
    assert found["gate"]["fix"] == "orcr init" and "use codex" in found["provider"]["fix"]


def test_it_reads_trust_and_sees_settings_that_are_not_in_force(orcr, repo):
    user = Path(orcr.env["HOME"])
    orcr.configure(providers={"claude": {"command": ["true"]}, "codex": {"command": ["true"]}})
    repo.write({"orcr.json": '{"gate": ["true"], "reviewer": {"agent": "codex"}}'})
    assert set(findings(orcr)) == {"provider", "trust"}
    (user / ".claude.json").write_text(json.dumps(
        {"hasCompletedOnboarding": True, "projects": {str(repo.path): {"hasTrustDialogAccepted": True}}}))
    assert "codex" in findings(orcr)["trust"]["message"]
    (user / ".codex").mkdir()
    (user / ".codex/config.toml").write_text(f'[projects."{repo.path}"]\r\ntrust_level = "trusted"\r\n')
    assert findings(orcr) == {}

    orcr.configure(concurrency={"max": 3})
    assert findings(orcr)["server"]["fix"] == "orcr server restart"
    orcr.configure(terminal="screen")
    assert "terminal" in findings(orcr, check=2)["config"]["message"]
