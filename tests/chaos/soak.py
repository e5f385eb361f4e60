"""The same workload without blows, for a long time, with an eye on what the server holds."""
import os
import time

from chaos.audit import Audit
from chaos.saboteur import part_of
from chaos.workload import Workload
from support.measure import memory_mb
from support.processes import processes_of

TASKS_A_SECOND = 1
SAMPLES = 15


def sample(orcr):
    """By part: its pid, its own memory in MB, and its descriptors."""
    pids = {part_of(each): each.pid for each in processes_of(orcr.home) if each.parent_name != each.name}
    return {part: (pid, memory_mb([pid], "RssAnon", "status"), len(os.listdir(f"/proc/{pid}/fd")))
            for part, pid in pids.items() if part not in (None, "a shim", "an agent")}


def soak(orcr, minutes):
    samples = []
    with Workload(orcr, seed=1, pause=0.5) as workload:
        started = time.monotonic()
        while len(samples) < SAMPLES:
            time.sleep(1)
            elapsed = time.monotonic() - started
            workload.offer_tasks(int(elapsed * TASKS_A_SECOND))
            if elapsed >= minutes * 60 * (len(samples) + 1) / SAMPLES:
                samples.append(sample(orcr))
                _, memory, descriptors = map(sum, zip(*samples[-1].values()))
                print(f"{elapsed / 60:5.1f} min {memory:6.1f} MB {descriptors:4} descriptors", flush=True)
        workload.finish()
    for part, (pid, _, _) in sorted(samples[0].items()):
        assert samples[-1][part][0] == pid, f"{part} was restarted"
        print(f"{part:<20}", " ".join(f"{each[part][1]:5.1f}/{each[part][2]:<3}" for each in samples[::2]))
    for name, value in Audit(workload).check_all().items():
        print(f"{name:<44}{value}")
