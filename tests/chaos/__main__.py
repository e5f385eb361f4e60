"""The long runs of scripts/chaos."""
import argparse

from chaos.run import run_chaos
from chaos.soak import soak
from support.orcr import Orcr

parser = argparse.ArgumentParser(prog="scripts/chaos")
parser.add_argument("--seed", type=int, default=1)
parser.add_argument("--tasks", type=int, default=200)
parser.add_argument("--kills", type=int, default=1000)
parser.add_argument("--soak", type=float, metavar="MINUTES")
options = parser.parse_args()
with Orcr() as orcr:
    if options.soak:
        soak(orcr, options.soak)
    else:
        for name, value in run_chaos(orcr, options.seed, options.tasks, options.kills).items():
            print(f"{name:<44}{value}")
