"""How each of our moves was chosen, kept until the game's record takes it in.

The latest few travel in the game's own item, so most turns need no write for their note.
"""

import json
import time
from collections.abc import Sequence

from turnkeeper.storage.running import Note, game_key
from turnkeeper.storage.table import DAY, Key, Table
from turnkeeper.turns.job import Job, Platform
from turnkeeper.turns.model import Decision

# A correspondence game can run for years, and a live one is recorded within minutes.
KEEP_DAYS = {"abstractplay": 1500, "dicechess": 30}
# What a Dice Chess game's item has to spare of the kilobyte that one write pays for.
CARRIED_BYTES = 150


def add_note(table: Table, job: Job, carried: Sequence[Note], decision: Decision) -> str:
    """Gives what the game's item must carry from now on."""
    move, engine, value, seconds = decision
    note = (job.ply, move, engine, value and round(value, 3), round(seconds, 3))
    notes = json.dumps([*carried, note], separators=(",", ":"))
    if len(notes) <= CARRIED_BYTES:
        return notes
    now = time.time()
    key = Key(_partition(job.platform, job.game_id), f"{job.ply:05}#{now:.3f}")
    table.put(key, {"notes": notes, "expires": int(now) + KEEP_DAYS[job.platform] * DAY})
    return "[]"


def read_notes(table: Table, platform: Platform, game_id: str) -> list[tuple[int, Decision]]:
    """Oldest first. A ply has several when a claim changed hands or a move was refused."""
    # The game's item is read first, so that notes which leave it meanwhile are not missed.
    carrier = table.get(game_key(platform, game_id)) or {}
    notes = []
    for item in (*table.query(_partition(platform, game_id)), carrier):
        if "ply" in item:  # Format 1 had an item for each note.
            notes.append([item[field] for field in ("ply", *Decision._fields)])
        notes += json.loads(item.get("notes", "[]"))
    return [(ply, Decision(*decision)) for ply, *decision in notes]


def _partition(platform: Platform, game_id: str) -> str:
    return f"NOTES#{platform}#{game_id}"
