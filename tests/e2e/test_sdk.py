"""The TypeScript SDK, its scaffold and recipes, and the skill."""
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from support import providers
from support.orcr import BUILD, SOURCE

NODE = Path(shutil.which("node"))
needs_node_20 = pytest.mark.skipif(
    int(subprocess.check_output([NODE, "--version"], text=True)[1:].split(".")[0]) < 20, reason="needs Node 20")
TOOLS = SOURCE / "tools/sdk/dev/node_modules"


@pytest.fixture
def typescript(orcr):
    """Runs a program from a folder that has the built SDK installed."""
    folder = orcr.scratch / "programs"
    (folder / "node_modules/@orcr").mkdir(parents=True)
    (folder / "node_modules/@orcr/sdk").symlink_to(BUILD / "share/orcr/sdk")
    (folder / "package.json").write_text('{"type": "module"}')

    def run(file, *args, **options):
        return orcr.execute(
            [NODE, TOOLS / ".bin/tsx", shutil.copy(SOURCE / file, folder), *args], **options
        ).stdout.strip()

    return run


def test_the_sdks_types_have_not_drifted_from_the_schema(orcr):
    orcr.execute(
        [SOURCE / "scripts/sdk", "--check"], env={"ORCR_BUILD": str(BUILD), "PATH": f"{NODE.parent}:/usr/bin:/bin"}
    )


@needs_node_20
def test_a_program_uses_agents_loops_tasks_and_work(orcr, shop, typescript):
    providers.install(orcr)
    typescript("tests/e2e/sdk_program.ts")


@needs_node_20
def test_the_recipes(orcr, shop, typescript):
    orcr.provider("fake", 'tail -n 3 | tr -d "\\n"; touch fixed')
    orcr.configure(defaults={"agent": "fake"})
    assert typescript("tools/sdk/recipes/fix-until-green.ts", "test", "-e", "fixed") == "green"
    merged = typescript("tools/sdk/recipes/fan-out-and-merge.ts", "a.c", "b.c")
    assert "Review a.c" in merged and "Review b.c" in merged

    shop.configure(worker={"agent": "bot"})
    shop.add("t-1")
    assert typescript("tools/sdk/recipes/nightly.ts").startswith("at 03:00 every day")
    run = orcr.json("loop", "run", "start", "nightly")["run"]
    assert orcr.out("loop", "logs", "nightly", "--run", run["run_id"], "-f", "--source", "command").endswith(
        "landed 1, set aside 0")


@needs_node_20
def test_a_scaffolded_project_installs_checks_and_runs(orcr):
    orcr.provider("greeter", "printf 'Hello there'")
    orcr.configure(defaults={"agent": "greeter"})
    # npm reaches its registry as it does for whoever runs the tests.
    reach = {name: value for name, value in os.environ.items()
             if re.search("^npm_config_|_proxy$|^node_extra_ca_certs$", name.lower())}
    env = {**reach, "PATH": f"{orcr.env['PATH']}:{NODE.parent}", "npm_config_cache": str(Path.home() / ".npm"),
           "npm_config_prefer_offline": "true"}
    assert orcr.json("scaffold", "flow", env=env)["npm_installed"]
    assert orcr.shell("cd flow && npm run --silent check && npm start --silent", env=env).stdout == "Hello there\n"
    assert orcr.error("scaffold", "flow", env=env)["details"]["reason"] == "file_exists"


def test_scaffold_names_a_missing_node(orcr):
    assert orcr.error("scaffold", env={"PATH": "/nowhere"})["details"]["cause"] == "node_missing"


def test_the_skill_is_installed_and_an_edited_one_is_kept(orcr):
    claude, codex = map(Path, orcr.json("skill", "install")["installed"])
    assert claude.read_text() == codex.read_text() == orcr.run("skill", "show").stdout
    claude.write_text("mine")
    orcr.run("skill", "install", "-a", "claude")
    assert claude.with_name("SKILL.md.old").read_text() == "mine"


def test_the_skills_commands_have_only_real_verbs_and_flags(orcr):
    text = orcr.out("skill", "show")
    commands = re.findall(r"^orcr .*", text, re.MULTILINE) + re.findall(r"`(orcr [^`]*)`", text)
    assert len(commands) > 20
    for command in commands:
        for part in command.split(" -- "):
            words = shlex.split(part)[1:]
            help_text = orcr.out(*words[:3], "--help") if words[1:2] == ["dep"] else orcr.out(*words[:2], "--help")
            assert " COMMAND [OPTIONS]" not in help_text, command
            assert all(re.search(rf"[ ,]{word}\b", help_text) for word in words if word.startswith("-")), command
