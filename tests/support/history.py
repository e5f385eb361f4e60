"""Long histories, written straight into the stores of a stopped server."""
import sqlite3
import time

import msgpack


def copy_agent(orcr, path, count):
    """Copies the row of one real agent, as old/a0 and so on."""
    orcr.run("server", "stop")
    with sqlite3.connect(orcr.home / "state/agents.db") as db:
        packed, finished = db.execute("SELECT record, finished FROM agents WHERE path = ?", [path]).fetchone()
        record = msgpack.unpackb(packed)
        agent = record["agent"]

        def rows():
            for number in range(count):
                agent.update(uuid=f"019{number:05x}-0000-7000-8000-{number:012x}", path=f"old/a{number}")
                yield (agent["uuid"], agent["path"], f"r{number}", agent["created_at"], agent.get("ended_at"), finished,
                       msgpack.packb(record))

        db.executemany("INSERT INTO agents VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", rows())


def copy_events(orcr, total):
    """Repeats the journal's real events until it holds that many."""
    orcr.run("server", "stop")
    with sqlite3.connect(orcr.home / "state/journal.db") as db:
        real = db.execute("SELECT kind, ref, fields FROM events").fetchall()
        now = int(time.time() * 1000)
        db.executemany("INSERT INTO events VALUES (NULL, ?, ?, ?, ?)",
                       ((now, *real[number % len(real)]) for number in range(len(real), total)))
