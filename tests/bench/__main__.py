"""Runs each function named figure_* in each file of this folder, or only the GROUP[.FIGURE]s given."""
import importlib
import sys
from pathlib import Path

wanted = sys.argv[1:]
for file in sorted(Path(__file__).parent.glob("[a-z]*.py")):
    if wanted and not any(name.partition(".")[0] == file.stem for name in wanted):
        continue
    print(f"# {file.stem}", flush=True)
    for name, figure in vars(importlib.import_module(f"bench.{file.stem}")).items():
        chosen = not wanted or file.stem in wanted or f"{file.stem}.{name.removeprefix('figure_')}" in wanted
        if name.startswith("figure_") and chosen:
            figure()
