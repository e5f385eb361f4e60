import json

import pytest

SCRIPTS = json.dumps({"scripts": {"test": "node --test", "lint": "eslint ."}})
VENV = "python3 -m venv .venv && echo '*' >.venv/.gitignore"
VENV_GATE, PIP = ".venv/bin/python -B -m pytest", ".venv/bin/pip install -q"


@pytest.mark.parametrize("files, gate, setup, cache", [
    ({"Cargo.toml": ""}, "cargo test --workspace", ["cargo fetch"], ["target"]),
    ({"go.mod": ""}, "go test ./...", ["go mod download"], []),
    ({"package.json": "\ufeff" + SCRIPTS, "package-lock.json": ""}, "npm run lint", ["npm ci"], ["**/node_modules"]),
    ({"package.json": SCRIPTS, "pnpm-lock.yaml": ""}, "pnpm test", ["pnpm install --frozen-lockfile"],
     ["**/node_modules"]),
    ({"pyproject.toml": "", "uv.lock": "", "bin/uv": "#!"}, "uv run python -B -m pytest", ["uv sync --frozen"],
     [".venv"]),
    ({"pyproject.toml": "\ufeff[build-system]\r\n[project]\r\noptional-dependencies.tests = [\r\n"}, VENV_GATE,
     [VENV, f"{PIP} pytest -e '.[tests]'"], [".venv", "**/*.egg-info"]),
    ({"pyproject.toml": "[dependency-groups]\ndev = []\ntest=[]", "requirements.txt": ""}, VENV_GATE,
     [VENV, f"{PIP} 'pip>=25.1'", f"{PIP} pytest --group test -r requirements.txt"], [".venv"]),
    ({"tests/test_it.py": ""}, "python3 -B -m pytest", [], []),
    ({"CMakeLists.txt": ""}, "ctest --test-dir build --output-on-failure", [], ["build"]),
    ({"Makefile": "all:\r\ncheck: all\r\n"}, "make check", [], []),
    ({"Cargo.toml": "", "scripts/quality_gate.sh": "#!/bin/sh"}, "./scripts/quality_gate.sh", ["cargo fetch"],
     ["target"]),
])
def test_knows_each_kind_of_project(orcr, repo, files, gate, setup, cache):
    repo.write(files)
    orcr.run("init", env={"PATH": f"{repo.path}/bin:{orcr.env['PATH']}"})
    config = json.loads((repo.path / "orcr.json").read_text())
    assert gate in config["gate"]
    assert (config["setup"], config["cache"]) == (setup, cache)
    assert not {"Cargo.toml", "package.json", "pyproject.toml", "Makefile", "tests"} & set(config["protected"])


def test_the_worker_is_an_agent_that_is_installed(orcr, repo):
    repo.write({"bin/codex": "#!", "go.mod": ""})
    orcr.run("init", env={"PATH": f"{repo.path}/bin"})
    assert json.loads((repo.path / "orcr.json").read_text())["worker"] == {"agent": "codex"}


def test_never_overwrites_and_work_needs_a_gate(orcr, repo, tasks):
    assert "no way to test" in orcr.run("init").stderr
    assert orcr.error("init", check=7)["details"]["reason"] == "file_exists"
    assert "orcr init" in orcr.error("work", tasks.create("Anything"), check=2)["message"]


def test_a_bad_setting_is_named_and_a_saved_file_is_read_as_it_is(orcr, repo, tasks):
    task = tasks.create("Anything")
    for text, named in [('{"gate": "make"}', "gate"), ('{"attempts": 0}', "attempts"), ('{"copy": ["../x"]}', "../x"),
                        ('{"reviewer": "codex"}', "reviewer"), ('{"stall_after": "soon"}', "stall_after")]:
        repo.write({"orcr.json": text})
        assert named in orcr.error("work", task, check=2)["message"]
    repo.write({"orcr.json": '\ufeff{\r\n// A comment\r\n"gate": ["make"],\r\n\r\n"reviewer": false}\r\n'})
    plan = orcr.json("work", task, "--dry-run")
    assert plan["gate"] == ["make"] and "reviewer" not in plan and "Anything" in plan["prompt"]
    assert tasks.show(task)["status"] == "open"
