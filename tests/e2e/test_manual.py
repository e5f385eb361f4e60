"""The manual and the programs agree."""
import json
import re
import shlex

import pytest

from support.examples import blocks_in, examples_in
from support.orcr import BUILD, SOURCE

MANUAL = SOURCE / "man"
TOOLS = sorted(tool.name for tool in (BUILD / "bin").glob("orcr-*"))
EVERYWHERE = {"--json", "--help", "--version", "--describe"}
PAGES = [SOURCE / "README.md", *sorted(MANUAL.glob("*.md"))]
# Their examples need a terminal or a damaged store, and are run by test_top and test_task_recovery.
RUN_ELSEWHERE = {"orcr-top.1.md", "orcr-recovery.7.md"}

# A scripted agent for any task: a failing test in one commit, and what it asks for in the next.
ANY_TASK = r'''
prompt=$(cat)
[[ $ORCR_ROLE == worker ]] || exec echo 'VERDICT: APPROVED'
file=test_${ORCR_TASK//-/_}.py name=test_it
[[ $prompt =~ Test:\ ([^ :]+):([a-z_]+) ]] && file=${BASH_REMATCH[1]} name=${BASH_REMATCH[2]}
printf '\n\ndef %s():\n    open("%s")\n' "$name" "$ORCR_TASK" >>"$file"
git add -A && git commit -qm Test && touch "$ORCR_TASK"
'''


def flags_in(text):
    return set(re.findall(r"(?<![\w-])--[a-z][a-z-]+", text)) - EVERYWHERE


def interface_of(orcr, *command):
    """Every verb and flag that --help shows, beneath this command."""
    text = orcr.execute([*command, "--help"]).stdout
    listed = re.search(r"^Commands:\n((?:  .*\n)+)", text, re.MULTILINE)
    verbs = re.findall(r"^  ([a-z-]+)", listed[1], re.MULTILINE) if listed else []
    flags = flags_in(text)
    for verb in list(verbs):
        below = interface_of(orcr, *command, verb)
        verbs += below[0]
        flags |= below[1]
    return verbs, flags


def test_every_executable_has_a_page():
    for folder, section in [("bin", 1), ("libexec/orcr", 8)]:
        for program in (BUILD / folder).iterdir():
            assert program.suffix == ".so" or (MANUAL / f"{program.name}.{section}.md").exists(), program.name


@pytest.mark.parametrize("tool", TOOLS)
def test_a_page_has_the_verbs_and_flags_of_its_tool(orcr, tool):
    page = (MANUAL / f"{tool}.1.md").read_text()
    verbs, flags = interface_of(orcr, tool)
    headings = re.findall(r"[a-z-]+", " ".join(re.findall(r"^(?:## |`orcr )(.*)", page, re.MULTILINE)))
    assert set(verbs) - set(headings) == set()
    assert flags - flags_in(page) == set()
    defined = flags_in(" ".join(re.findall(r"^(`-.*)\n: ", page, re.MULTILINE)))
    assert defined - flags == set()


def test_every_page_that_is_referred_to_exists():
    for page in MANUAL.glob("*.md"):
        for name, section in re.findall(r"\*\*(orcr[\w.-]*)\*\*\((\d)\)", page.read_text()):
            assert (MANUAL / f"{name}.{section}.md").exists(), f"{page.name}: {name}({section})"


def test_the_readme_and_the_first_page_name_every_tool(orcr):
    for tool in set(TOOLS) - {"orcr-hook"}:
        assert f"**{tool}**(1)" in (MANUAL / "orcr.1.md").read_text()
        assert re.search(rf"^  {tool.removeprefix('orcr-')} ", orcr.out("--help"), re.MULTILINE)
    readme = (SOURCE / "README.md").read_text()
    assert {page.name for page in MANUAL.glob("*.[157].md")} == set(re.findall(r"\(man/([\w.-]+)\)", readme))


def test_every_command_that_the_text_quotes_has_those_verbs_and_flags(orcr):
    described = {tool.removeprefix("orcr-"): json.loads(orcr.execute([tool, "--describe"]).stdout)["commands"]
                 for tool in set(TOOLS) - {"orcr-hook"}}
    for page in PAGES:
        for quoted in re.findall(r"`orcr ([a-z][^`|]*)[`|]", page.read_text()):
            words = quoted.split(" -- ")[0].split()
            if words[0] == "foo":
                continue
            tool, *rest = words if words[0] in described else ["swarm", *words]
            command = [each for each in described[tool] if each["words"] == rest[:len(each["words"])]][-1]
            options, rest = command["options"], rest[len(command["words"]):]
            assert flags_in(" ".join(rest)) <= {flag for each in options for flag in each["flags"]}, (page.name, quoted)
            if rest and rest[0].isalpha() and rest[0].islower():
                assert any(not each["flags"] for each in options), (page.name, quoted)


@pytest.mark.parametrize("page", [page for page in PAGES if examples_in(page) and page.name not in RUN_ELSEWHERE],
                         ids=lambda page: page.name)
def test_the_examples_run(orcr, repo, page):
    orcr.provider("scripted", ANY_TASK)
    orcr.configure(defaults={"agent": "scripted"})
    orcr.env["PATH"] = orcr.env["PATH"].replace("/usr/local/bin:", "")  # The Python that has pytest.
    repo.commit("Begin", {"src/a.c": "", "src/b.c": "", "tests/test_a.py": "def test_a():\n    pass\n",
                          ".beads/issues.jsonl": '{"id": "bd-1", "title": "From beads"}\n'})
    (orcr.scratch / "user/my-project").symlink_to(repo.path)
    orcr.shell("set -eux\n" + "".join(examples_in(page)), timeout=170)


@pytest.mark.parametrize("name, file", [("orcr-config.5", "$ORCR_HOME/config.json"),
                                        ("orcr-providers.7", "$ORCR_HOME/config.json"), ("orcr.json.5", "orcr.json")])
def test_the_example_settings_are_valid(orcr, repo, name, file):
    [example] = blocks_in(MANUAL / f"{name}.md")
    orcr.shell(f"printf %s {shlex.quote(example)} >{file}")
    checks = {finding["check"] for finding in orcr.json("doctor", "--quick", check=None)["findings"]}
    assert "server" in checks and not checks & {"config", "orcr.json"}
