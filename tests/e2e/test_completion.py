"""Tab, in the real shells."""
import pytest

from support.orcr import BUILD
from support.providers import Agents
from support.screen import Screen

SHELLS = {
    "bash": (["bash", "--norc"], "source <(orcr completion bash)"),
    "zsh": (["zsh", "-f"], "autoload compinit; compinit -u -D; source <(orcr completion zsh)"),
    "fish": (["fish", "--no-config", "-C", "set fish_autosuggestion_enabled 0"], "orcr completion fish | source"),
}


@pytest.mark.parametrize("shell", SHELLS)
def test_tab_completes_commands_flags_and_what_exists_now(orcr, repo, tasks, shell):
    Agents(orcr).idle("review/database")
    tasks.load([{"id": "kit-words", "title": "Split $(touch taken): `touch taken` \x1b[2J"},
                {"id": "kit-slug", "title": "Make slugs"}])
    (orcr.scratch / "user/.local/share/fish/generated_completions").mkdir(parents=True)  # Or it reads every man page.
    argv, set_up = SHELLS[shell]
    with Screen(orcr, *argv, size=(160, 30)) as screen:
        screen.type(f"{set_up}; echo rea''dy\r")
        screen.shows("^ready")
        for typed, completed in [("ag", "agent"), ("agent ls --unm", "agent ls --unmanaged"),
                                 ("agent ls --status=blo", "agent ls --status=blocked"),
                                 ("agent send rev", "agent send review/database"),
                                 ("work --trust kit-w", "work --trust kit-words"), ("logs kit-s", "logs kit-slug"),
                                 ("task import READ", "task import README.md"), ("help tuto", "help tutorial")]:
            screen.type(f"orcr {typed}\t")
            screen.shows(f"orcr {completed}$")
            screen.press("C-u")
        screen.type("orcr task show kit-\t\t")
        screen.shows("kit-slug", "kit-words")
    assert not (repo.path / "taken").exists()


def test_a_mistyped_command_suggests_the_nearest(orcr):
    for typed, meant in ("docter", "doctor?"), ("ask", "agent ask?"), ("ls", "task ls or agent ls"):
        assert f"did you mean {meant}" in orcr.error(typed, check=1)["message"]


def test_every_tool_is_offered_and_tab_starts_nothing(orcr):
    def words(*typed):
        return [each["word"] for each in orcr.json("completion", "candidates", "--", *typed)["candidates"]]

    tools = {tool.name.removeprefix("orcr-") for tool in (BUILD / "bin").glob("orcr-*")} - {"hook"}
    assert tools | {"start", "attach"} <= set(words(""))
    for tool in tools:
        assert "--help" in words(tool, "-")
    assert words("agent", "kill", "") == []
    assert orcr.out("server", "stop") == "server not_running"
