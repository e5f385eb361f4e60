"""The manual and the programs agree."""
import re

import pytest

from support.orcr import BUILD, SOURCE

MANUAL = SOURCE / "man"
TOOLS = sorted(tool.name for tool in (BUILD / "bin").glob("orcr-*"))
EVERYWHERE = {"--json", "--help", "--version"}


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
            assert (MANUAL / f"{program.name}.{section}.md").exists(), program.name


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
