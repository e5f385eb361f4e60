"""orcr plan on a large workspace. It needs cargo."""
import json
import os
import subprocess

from support.measure import median_process_ms, report
from support.orcr import BUILD, Orcr
from support.repository import Repository


def figure_many_issues():
    with Orcr() as orcr:
        repo = Repository(orcr.scratch / "project", orcr.env)
        orcr.cwd = repo.path
        toolchain = subprocess.check_output(["rustc", "--print", "sysroot"], text=True).strip()
        orcr.env["PATH"] += os.pathsep + f"{toolchain}/bin"
        crates = [f"crate-{number}" for number in range(200)]
        repo.write({"Cargo.toml": "[workspace]\nresolver = '2'\nmembers = ['crates/*']\n"})
        for crate in crates:
            repo.write({f"crates/{crate}/Cargo.toml": f"[package]\nname = '{crate}'\nversion = '0.1.0'\n",
                        f"crates/{crate}/src/lib.rs": ""})
        issues = [
            {
                "number": number,
                "title": f"Fault {number}",
                "assignees": [],
                "body": "It fails when the input is long. " * 30 + (f"Depends on #{number // 2}" if number % 3 else ""),
                "labels": [{"name": f"crate:{crates[number % 200]}"}] if number % 10 else [],
            }
            for number in range(1, 5001)
        ]
        repo.write({".ctx/git/issues/open.json": json.dumps(issues)})
        for options in [[], ["--dry-run"]]:
            report(f"plan {' '.join(options)} of 5,000 issues over 200 crates",
                   median_process_ms(orcr, [BUILD / "bin/orcr-plan", "--json", *options], 5), "ms", at_most=1000)
