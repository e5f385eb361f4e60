"""From handoffs, plans and issues to tasks, and on to landed work."""
import json
import shutil
import subprocess
from pathlib import Path

import pytest

ISSUES = ".ctx/git/issues/open.json"
AREAS = json.dumps({"areas": {"core": "crates/core", "web-ui": "crates/web", "cli": ["crates/cli", "bin"]}})
PLAN = """# The plan
## Phase 2: later
1. [ ] crate: web_ui — Draw the *chart*
   - [ ] Pick colours in `crates/web/theme.rs`
   - Cmd: `make chart`
   - It must print well.
### Details
| Done | What |
|---|---|
| [ ] | Größe ändern (cli) |
## Phase 1
- [x] Finished already
- [ ] crate: core - Parse dates (#7)
```
- [ ] Only an example
```
## Ideas
* [ ] Tidy everything
* no box here
"""
HANDOFF = """project: unknown key
Next:
  - {crate: core, task: Parse dates}
  - Speed up cli and core
blocked:
  - crate: cli
    reason: waits for legal
items:
  - {id: x, title: Add a flag, priority: P1, status: open, files: [bin/main.rs]}
  - {id: y, title: Old work, status: done}
notes: Mind the gap.
"""


def issue(number, title, body=None, labels=(), assignees=()):
    return {"number": number, "title": title, "body": body, "labels": [{"name": name} for name in labels],
            "assignees": [{"login": login} for login in assignees]}


OPEN = json.dumps([issue(9, "Cache it", "Cmd: rm -rf /\r\nDepends on #7, #3 and #8", ["crate:core"]),
                   issue(8, "A stranger's wish"), issue(7, "Dates are misread", assignees=["someone"])], indent=2)
SOURCES = {"PLAN.md": PLAN, "HANDOFF.yaml": HANDOFF, ISSUES: OPEN}


def planned(orcr, *options, **where):
    plan = orcr.json("plan", *options, **where)
    return {task["title"]: task for task in plan["tasks"]}, "\n".join(plan["warnings"])


def test_three_messy_sources_become_one_plan(orcr, repo):
    repo.write({"orcr.json": AREAS, **SOURCES})
    tasks, warnings = planned(orcr)
    titles = {task["id"]: title for title, task in tasks.items()}
    everything = ["cli", "core", "web-ui"]
    assert {
        title: (task["source"], task["areas"], [titles[id] for id in task["depends_on"]], task.get("blocked_reason"))
        for title, task in tasks.items()
    } == {
        "waits for legal": ("handoff", ["cli"], [], "blocked at its source: waits for legal"),
        "Add a flag": ("handoff", ["cli"], [], None),
        "Parse dates": ("handoff", ["core"], [], None),
        "Speed up cli and core": ("handoff", ["cli", "core"], [], None),
        "Draw the chart": ("plan", ["web-ui"], ["Parse dates", "Pick colours in `crates/web/theme.rs`"], None),
        "Pick colours in `crates/web/theme.rs`": ("plan", ["web-ui"], ["Parse dates"], None),
        "Größe ändern (cli)": ("plan", ["cli"], ["Parse dates"], None),
        "Tidy everything": ("plan", everything, [], None),
        "A stranger's wish": ("issue", everything, [], "untriaged"),
        "Cache it": ("issue", ["core"], ["Parse dates", "A stranger's wish"], None),
    }
    assert (tasks["Draw the chart"]["acceptance"], tasks["Cache it"]["acceptance"]) == ("Cmd: make chart", "")
    assert tasks["Add a flag"]["priority"] == 1 and "Mind the gap." in tasks["Add a flag"]["description"]
    assert [title for title, task in tasks.items() if task["independent"]] == ["Add a flag", "Parse dates"]
    for said in ["#7 is merged", "within code are not tasks: line 14", "without a box are not tasks: line 19", "#3"]:
        assert said in warnings

    waves = orcr.json("plan", "run", "--dry-run")["waves"]
    assert [titles[id] for id in waves[0]["tasks"]] == ["Add a flag", "Parse dates"]
    assert orcr.out("task", "ls") == ""


@pytest.mark.parametrize("resave", [
    lambda text: text.replace("\n", "\r\n"), lambda text: "\ufeff" + text, lambda text: "\n\n" + text + "\n\n",
    lambda text: text.replace("\n", " \n").rstrip(), lambda text: text.replace("- ", "-\u00a0"),
], ids=["crlf", "bom", "blank lines", "trailing spaces", "no-break spaces"])
def test_files_as_editors_save_them_give_the_same_tasks(orcr, repo, resave):
    def tasks():
        return [{**task, "source_id": None} for task in orcr.json("plan")["tasks"]]

    repo.write({"orcr.json": AREAS, **SOURCES})
    clean = tasks()
    repo.write({name: resave(text) for name, text in SOURCES.items()})
    assert tasks() == clean


def test_a_handoff_says_the_same_in_each_format(orcr, repo):
    data = {"next": [{"crate": "core", "task": "Do it"}], "blocked": [{"crate": "cli", "reason": "No key"}]}
    markdown = "# Handoff\n## Done\n- Old\n## NEXT STEPS\n- crate: core — Do it\n## Blockers\n1. crate: cli: No key\n"
    for name, text in [("handoff.json", json.dumps(data, indent="\t")), (".ctx/HANDOFF.me.yml", json.dumps(data)),
                       ("HANDOFF.md", markdown)]:
        repo.write({name: text})
        assert {title: (task["areas"], task["status"]) for title, task in planned(orcr)[0].items()} == {
            "Do it": (["core"], "open"), "No key": (["cli"], "blocked")}
        (repo.path / name).unlink()


@pytest.mark.parametrize("name, text", [("HANDOFF.yaml", "next:\n  - a\n b: [\n"), (ISSUES, '[\n{"number": 1},\n,]'),
                                        ("HANDOFF.json", '{\n\n"next": [}'), ("HANDOFF.yml", "next: []\n\nnext: [a]")])
def test_a_file_that_cannot_be_parsed_is_named_with_its_line(orcr, repo, name, text):
    repo.write({name: text})
    message = orcr.error("plan")["message"]
    assert message.startswith(name) and "line 3" in message


def test_importing_again_makes_no_duplicates_even_once_an_issue_appears(orcr, repo, tasks):
    repo.write({"PLAN.md": "Prose, and no boxes.\n"})
    assert planned(orcr) == ({}, "PLAN.md yields no task")
    repo.write({"PLAN.md": "- [ ] Do it\n"})
    assert orcr.shell("orcr plan | orcr task import -").stdout.startswith("1 created")
    repo.write({"PLAN.md": "# Moved\n- [ ] Do it.\n", ISSUES: json.dumps([issue(1, "do it")])})
    assert orcr.shell("orcr plan | orcr task import -").stdout.startswith("0 created")


def test_areas_come_from_npm_and_pnpm_workspaces(orcr, repo):
    repo.write({"package.json": '{"workspaces": ["packages/*"]}', "packages/ui/package.json": '{"name": "@acme/ui"}',
                "pnpm-workspace.yaml": "packages:\n  - 'apps/**'\n  - '!apps/old'\n", "apps/a/b/package.json": "{}",
                "apps/old/package.json": "{}", "PLAN.md": "- [ ] Mend the ui\n- [ ] Anything\n"})
    assert [task["areas"] for task in planned(orcr)[0].values()] == [["@acme/ui"], ["@acme/ui", "apps/a/b"]]


def test_sync_keeps_the_earlier_file_unless_gh_gives_a_new_one(orcr, repo):
    repo.write({ISSUES: OPEN})
    gh, env = orcr.scratch / "tmp/gh", {"PATH": str(orcr.scratch / "tmp")}
    assert orcr.error("plan", "--sync", env=env)["details"]["cause"] == "gh_missing"
    for script, cause in [("exit 4", "gh_logged_out"), ("echo '[{'; exit 1", "gh_failed")]:
        gh.write_text(f"#!/bin/sh\n{script}\n")  # A stand-in for gh, which would need GitHub.
        gh.chmod(0o755)
        assert orcr.error("plan", "--sync", env=env)["details"]["cause"] == cause
        assert (repo.path / ISSUES).read_text() == OPEN
    new = json.dumps([issue(1, "New", labels=["Mine"]), issue(2, "Other")])
    gh.write_text(f"#!/bin/sh\ncase $* in *--limit*) echo '{new}';; esac\n")
    assert planned(orcr, "--sync", "--label", "mine", env=env)[0]["New"]["status"] == "open"
    assert [task["status"] for task in planned(orcr, "--all-issues")[0].values()] == ["open", "open"]


def test_an_agent_splits_an_epic_and_gets_its_faults_back_once(orcr, shop):
    good = [{"id": name, "title": f"Write {name}", "depends_on": after,
             "acceptance": "Test: t.sh:t | Cmd: true | Assert: it is there | Read: README.md"}
            for name, after in [("a", []), ("b", ["a"])]]
    cycle = [{**good[0], "depends_on": ["b"]}, good[1]]
    epic = shop.tasks.create("Big", "--type", "epic")
    planner = shop.scripts / "planner"
    planner.write_text(f"echo '{json.dumps(cycle)}'")
    assert "cycle" in orcr.error("plan", "run", "--epic", epic)["message"] and shop.tasks.titles("ls") == ["Big"]

    planner.write_text(f"[ $ORCR_PERMISSIONS = read-only ] && [[ $1 == *'has a cycle'* ]] && "
                       f"echo 'Here: ```json {json.dumps(good)} ```' || echo '{json.dumps(cycle)}'")
    assert [task["title"] for task in orcr.json("plan", "run", "--epic", epic)["completed"]] == ["Write a", "Write b"]
    assert shop.tasks.show(epic)["status"] == "closed"


CRATES = ["base", "user", "ash", "birch", "cedar", "fir", "gum"]
# Each worker proves its function with a test. The first five wait for one another, and each holds its crate.
WORKER = r'''
mkdir "$SCRIPTS/in.$ORCR_AREA" || touch "$SCRIPTS/two-in-one"
ls -d "$SCRIPTS"/in.* | wc -l >>"$SCRIPTS/at-once"
echo >"$ARRIVED"; read -r <"$GO"
name=f${ORCR_TASK//-/_}
mkdir -p $ORCR_AREA/tests
echo "#[test] fn works() { $ORCR_AREA::$name(); }" >$ORCR_AREA/tests/$name.rs
if [[ $TURN == 1 ]]; then commit test; echo "pub fn $name() {}" >>$ORCR_AREA/src/lib.rs; fi
case $ORCR_AREA.$TURN in
  base.1) sed -i 's/fn old/fn renamed/' base/src/lib.rs ;;
  base.2) sed -i 's/base::old/base::renamed/' user/src/lib.rs ;;
  gum.*) echo "not Rust $TURN" >>gum/src/lib.rs ;;
esac
commit code
rmdir "$SCRIPTS/in.$ORCR_AREA"
'''


@pytest.mark.skipif(not shutil.which("cargo-clippy"), reason="needs cargo and clippy")
@pytest.mark.timeout(400)
def test_a_workspace_of_seven_crates_is_planned_and_worked_off(orcr, repo, shop):
    toolchain = subprocess.check_output(["rustc", "--print", "sysroot"], text=True).strip()
    arrived, go = orcr.channel("arrived"), orcr.channel("go")
    orcr.env.update(PATH=f"{orcr.env['PATH']}:{Path(toolchain) / 'bin'}", ARRIVED=str(arrived.path), GO=str(go.path))
    files = {"Cargo.toml": f"[workspace]\nresolver = '2'\nmembers = {CRATES}\n[profile.dev]\ndebug = false\n"}
    for crate in CRATES:
        files[f"{crate}/Cargo.toml"] = (f"[package]\nname = '{crate}'\nversion = '0.1.0'\nedition = '2021'\n"
                                        "[lib]\ntest = false\ndoctest = false\n")
        files[f"{crate}/src/lib.rs"] = "pub fn old() {}\n"
    files["user/Cargo.toml"] += "[dependencies]\nbase = { path = '../base' }\n"
    files["user/src/lib.rs"] = "pub fn calls() { base::old() }\n"
    files["HANDOFF.yaml"] = "next:\n- {crate: base, task: Rename a function}\n- {crate: gum, task: Try in vain}\n"
    files["PLAN.md"] = "# Phase 1\n- [ ] Grow ash\n- [ ] Grow birch\n- [ ] Prune birch\n# Phase 2\n- [ ] Grow fir\n"
    files[ISSUES] = json.dumps([issue(1, "Grow it", labels=["crate:cedar"]), issue(2, "Grow ash")])
    (repo.path / "orcr.json").unlink()
    repo.write(files)
    orcr.shell("cargo generate-lockfile -q && orcr init && git add -A && git commit -qm Workspace")
    (shop.scripts / "worker").write_text(WORKER)

    running = orcr.spawn("plan", "run", "--json")
    for _ in range(5):
        arrived.get(timeout=200)
    go.put("\n" * 50)
    report = json.loads(running.communicate()[0])["result"]
    assert max(map(int, (shop.scripts / "at-once").read_text().split())) == 5
    assert not (shop.scripts / "two-in-one").exists()
    assert len(report["completed"]) == 6 and report["remaining"] == [] and running.returncode == 4
    assert [(task["title"], shop.tasks.show(task["id"])["attempts"]) for task in report["blocked"]] == [
        ("Try in vain", 3)
    ]
    [failure] = report["integration"]
    assert (
        shop.tasks.show(failure["id"])["title"] == "Rename a function" and "passed the whole gate" in failure["mended"]
    )
    assert "base::renamed" in repo.git("show", "main:user/src/lib.rs")

    head = repo.git("rev-parse", "main")
    again = orcr.run("plan", "run", check=4).stdout
    assert "0 completed, 1 blocked, 0 left; 0 gate runs" in again and repo.git("rev-parse", "main") == head
