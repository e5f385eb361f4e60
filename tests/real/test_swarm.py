"""The real Claude Code and Codex work and review a Cargo workspace, under the default permissions."""
import json
import shutil
import subprocess
from pathlib import Path

import pytest

from support.real_agents import do

APPROVE = do({"shell": "git log --oneline -1"}, {"text": "Sound.\nVERDICT: APPROVED"})


@pytest.fixture
def workspace(orcr, repo):
    if not shutil.which("cargo-clippy"):
        pytest.skip("needs cargo and clippy")
    orcr.configure(timings={"max_starting": "30s"})
    # The toolchain itself, since rustup's proxies need the real home.
    toolchain = subprocess.run(["rustc", "--print", "sysroot"], capture_output=True, text=True, check=True).stdout
    orcr.env["PATH"] += f":{Path(toolchain.strip()) / 'bin'}"
    files = {"Cargo.toml": '[workspace]\nmembers = ["maths", "words"]\n', ".gitignore": "/target\n"}
    for crate in "maths", "words":
        files[f"{crate}/Cargo.toml"] = f'[package]\nname = "{crate}"\nversion = "0.1.0"\nedition = "2021"\n'
        files[f"{crate}/src/lib.rs"] = "//! A crate.\n"
    repo.write(files)
    orcr.shell("cargo generate-lockfile -q && orcr init && git add -A && git commit -qm Workspace")
    return repo


def use(repo, worker, reviewer):
    config = json.loads((repo.path / "orcr.json").read_text())
    assert len(config["gate"]) == 2
    repo.write({"orcr.json": json.dumps({**config, "worker": {"agent": worker}, "reviewer": {"agent": reviewer}})})


def write(provider, path, text):
    if provider == "claude":
        return [{"tool": "Read", "input": {"file_path": path}},
                {"tool": "Write", "input": {"file_path": path, "content": text}}]
    return [{"shell": f"mkdir -p {Path(path).parent} && cat >{path} <<'END'\n{text}END"}]


def task(provider, name, crate, check, library, **fields):
    """Its notes reach only the worker, so they script it; its description scripts the reviewer."""
    test, command = f"{crate}/tests/{name}.rs", f"cargo test -p {crate} --test {name}"
    steps = [*write(provider, test, f"#[test]\nfn works() {{\n    assert!({check});\n}}\n"),
             {"shell": "git add -A"}, {"shell": "git commit -m Test"},
             *write(provider, f"{crate}/src/lib.rs", library),
             {"shell": command}, {"shell": "git add -A"}, {"shell": "git commit -m Code"}, {"text": "Done."}]
    return {"id": name, "title": f"Add {name}", "description": APPROVE, "notes": [do(*steps)], "areas": [crate],
            "acceptance": f"Test: {test}:works | Cmd: {command}", **fields}


DOUBLE = "pub fn double(n: u8) -> u8 {\n    n * 2\n}\n"
QUADRUPLE = DOUBLE + "pub fn quadruple(n: u8) -> u8 {\n    double(double(n))\n}\n"


@pytest.mark.parametrize("worker, reviewer", [("claude", "codex"), ("codex", "claude")])
def test_one_works_a_backlog_and_the_other_reviews_it(orcr, tasks, real, workspace, worker, reviewer):
    use(workspace, worker, reviewer)
    tasks.load([task(worker, "double", "maths", "maths::double(2) == 4", DOUBLE),
                task(worker, "quadruple", "maths", "maths::quadruple(1) == 4", QUADRUPLE, depends_on=["double"]),
                task(worker, "blank", "words", 'words::blank(" ")',
                     "pub fn blank(text: &str) -> bool {\n    text.trim().is_empty()\n}\n")])
    orcr.run("start", "--until-done", "--trust", "--workers", "2", timeout=170)
    assert workspace.git("log", "--format=%s", "-3").count("feat(") == 3
    assert workspace.git("show", "main:maths/src/lib.rs") == QUADRUPLE.strip()
    for name in "double", "quadruple", "blank":
        shown = tasks.show(name)
        assert shown["attempts"] == 0 and shown["tokens"] > 0
        assert [each["stage"] for each in shown["evidence"]] == ["proof", "proof", "gate", "review"]
    assert {agent["agent"] for agent in orcr.json("agent", "ls", "--all", "swarm/**")["agents"]} == {worker, reviewer}


def test_claude_lands_nothing_on_a_red_gate_and_stops_at_an_untrusted_folder(orcr, tasks, real, workspace):
    use(workspace, "claude", "claude")
    tasks.load([task("claude", "double", "maths", "maths::double(2) == 4", DOUBLE.replace("n * 2", "return n * 2;"))])
    assert "--trust" in orcr.error("work", "double", check=4)["message"]
    assert tasks.show("double")["attempts"] == 0

    before = workspace.git("rev-parse", "main")
    result = orcr.json("work", "double", "--trust", check=4)
    assert "needless_return" in result["task"]["blocked_reason"] and workspace.git("rev-parse", "main") == before
    assert sum(prompt.startswith("Your change for double") for prompt in real.prompts()) == 2


def test_a_permission_prompt_is_denied_and_claude_goes_on(orcr, tasks, real, repo):
    real.write(".claude/settings.json", {"permissions": {"ask": ["Bash(touch:*)"]}})
    repo.write({"orcr.json": json.dumps({"gate": ["true"], "tdd": False, "reviewer": False})})
    steps = do({"shell": "touch forbidden"}, *write("claude", "allowed", "yes\n"), {"text": "Done."})
    tasks.load([{"id": "t-1", "title": "Try it", "notes": [steps]}])
    assert "denied" in orcr.out("work", "t-1", "-a", "claude", "--trust")
    assert repo.git("ls-tree", "--name-only", "main").split() == ["README.md", "allowed"]
