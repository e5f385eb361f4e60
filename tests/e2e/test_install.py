"""Installing, upgrading and packaging what was built."""
import os
import shutil
import subprocess

from support.orcr import BUILD
from support.processes import eventually
from support.screen import Screen


def install(prefix):
    subprocess.run(["cmake", "--install", BUILD, "--prefix", prefix], check=True, capture_output=True)


def test_a_restart_after_an_upgrade_moves_to_the_new_binaries_in_mid_task(shop):
    orcr, prefix = shop.orcr, shop.orcr.scratch / "my prefix"
    began, go = orcr.channel("began"), orcr.channel("go")
    install(prefix)
    orcr.env["PATH"] = orcr.env["PATH"].replace(str(BUILD), str(prefix))

    def binaries():
        report = orcr.json("server", "status")
        return {os.readlink(f"/proc/{each['pid']}/exe") for each in [report, *report["services"]]}

    orcr.shell("orcr server start")
    shop.add("t-1", worker=f"echo >{began}; read -r _ <{go}; echo x >file")
    with Screen(orcr, "orcr", "work", "t-1", "-a", "chat") as work:
        began.get()
        shutil.rmtree(prefix / "libexec")  # Otherwise files that are the same would be left as they are.
        install(prefix)
        assert all(each.endswith("(deleted)") for each in binaries())
        assert "fix: orcr server restart" in orcr.shell("orcr doctor --quick").stdout
        orcr.shell("orcr server restart")
        assert all(each.startswith(str(prefix)) and os.path.exists(each) for each in binaries())
        go.put()
        assert work.exit_code() == 0
    assert shop.landed() == ["t-1"] and len(shop.prompts("t-1")) == 1


def test_help_opens_the_page_with_man_or_without(orcr):
    with Screen(orcr, "orcr", "help", "start") as screen:
        screen.shows(r"ORCR-SWARM\(1\)")
    programs = orcr.scratch / "programs"
    programs.mkdir()
    with Screen(orcr, BUILD / "bin/orcr", "help", "beads", env={"PATH": programs}) as screen:
        assert screen.exit_code() == 0
        eventually(lambda: "orcr-from-beads - " in screen.text("-S", "-"))
    assert orcr.json("help", "orcr-memory(8)")["page"]["section"] == "8"
    assert "did you mean tutorial" in orcr.error("help", "tutorail", check=6)["message"]
