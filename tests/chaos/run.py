"""One seeded chaos run. The seed fixes the backlog and the blows, but not how the processes interleave."""
import random
import time

from chaos.audit import Audit
from chaos.saboteur import Saboteur
from chaos.workload import Workload

SECONDS_BETWEEN_BLOWS = 0.12


def run_chaos(orcr, seed, tasks, kills):
    """Returns its figures, if every promise held."""
    started = time.monotonic()
    chance = random.Random(seed)
    with Workload(orcr, seed) as workload, Saboteur(orcr, chance) as saboteur:
        while saboteur.kills < kills:
            workload.offer_tasks(tasks * (saboteur.kills + 1) // kills)
            time.sleep(chance.expovariate(1 / SECONDS_BETWEEN_BLOWS))
            saboteur.strike()
        saboteur.relent()
        workload.offer_tasks(tasks)
        workload.finish()
    figures = Audit(workload).check_all()
    return {"seconds": round(time.monotonic() - started), **dict(sorted(saboteur.tally.items())), **figures}
