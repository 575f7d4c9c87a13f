"""How each of our moves was chosen, kept until the game's record takes it in."""

import time

from turnkeeper.storage.table import DAY, Key, Table
from turnkeeper.turns.job import Job, Platform
from turnkeeper.turns.model import Decision

# A correspondence game can run for years, and a live one is recorded within minutes.
KEEP_DAYS = {"abstractplay": 1500, "dicechess": 30}


def write_note(table: Table, job: Job, decision: Decision) -> None:
    now = time.time()
    key = Key(f"NOTES#{job.platform}#{job.game_id}", f"{job.ply:05}#{now:.3f}")
    expires = int(now) + KEEP_DAYS[job.platform] * DAY
    table.put(key, {"ply": job.ply, **decision._asdict(), "expires": expires})


def read_notes(table: Table, platform: Platform, game_id: str) -> list[tuple[int, Decision]]:
    """By ply, oldest first. A ply has several when a claim changed hands or a move was refused."""
    return [
        (note["ply"], Decision(*(note[field] for field in Decision._fields)))
        for note in table.query(f"NOTES#{platform}#{game_id}")
    ]
