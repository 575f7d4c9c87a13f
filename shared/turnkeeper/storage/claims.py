"""Claims as conditional writes on the game's item.

The item holds one step, the latest, so claiming a step also shuts out every earlier one.
"""

import secrets
import time
from collections.abc import Sequence
from typing import get_args

from turnkeeper.storage.attributes import Item
from turnkeeper.storage.notes import add_note
from turnkeeper.storage.running import Phase, RunningGame, game_key
from turnkeeper.storage.table import Table, When
from turnkeeper.turns.job import Job
from turnkeeper.turns.model import Attempt, Decision, Taken


class TableClaims:
    def __init__(self, table: Table) -> None:
        self._table = table

    def acquire(self, job: Job, hold_seconds: float, *, steal: bool) -> "TableClaim | Taken | None":
        key, holder, now = game_key(job.platform, job.game_id), secrets.token_hex(8), time.time()
        values = {
            "game": job.game,
            "step": job.step,
            "phase": "claimed",
            "holder": holder,
            "until": now + hold_seconds,
            "job": job.to_json(),
            "changed_at": now,
        }
        if item := self._table.update_and_read(key, values, _is_free(job, holder, now, steal)):
            return TableClaim(self._table, job, holder, RunningGame.model_validate(item))
        if (item := self._table.get(key)) is None:
            return None
        game = RunningGame.model_validate(item)
        finished = game.step > job.step or game.phase == "closed"
        if game.phase == "stuck" or (finished and not job.reopen):
            return None
        return Taken(max(0, game.until - now))


def _is_free(job: Job, holder: str, now: float, steal: bool) -> When:
    # The holder's own write counts, because boto3 repeats a call whose reply was lost.
    cases = ["attribute_not_exists(#step)", "#step < :step", "#holder = :us"]
    if job.reopen:
        cases.append("#until <= :now AND #phase <> :stuck")
    else:
        cases.append(
            "#step = :step AND #until <= :now AND #phase IN (:claimed, :submitting, :open)"
        )
    if steal:
        cases.append("#step = :step AND #phase = :claimed")
    phases = {phase: phase for phase in get_args(Phase)}
    return When(" OR ".join(cases), step=job.step, us=holder, now=now, **phases)


class TableClaim:
    def __init__(self, table: Table, job: Job, holder: str, game: RunningGame) -> None:
        self._table = table
        self._job = job
        self._holder = holder
        self._notes = game.notes
        earlier = game.attempt
        self.attempt = earlier if earlier and earlier.step == job.step else Attempt(step=job.step)
        self._recorded = self.attempt
        self.last_played = game.last_played
        self.resigning = game.resigning

    def begin_submit(self, decision: Decision, hold_seconds: float) -> bool:
        self._recorded = self.attempt.model_copy(update={"sent": decision.move})
        values = {"phase": "submitting", "attempt": self._recorded.model_dump_json()}
        # Noted now: once the move is sent, the game may end and be recorded at any moment.
        if self.attempt.sent is None and self._job.kind == "move":
            values["notes"] = add_note(self._table, self._job, self._notes, decision)
        return self._write(values, hold_seconds)

    def release(self, attempt: Attempt, rest_seconds: float = 0, *, owed: bool = True) -> None:
        values = {"phase": "open" if attempt.sent is None else "submitting"}
        # A reopened step that has tried nothing must not erase what a later one has sent.
        if attempt != self._recorded:
            values["attempt"] = attempt.model_dump_json()
        self._write(values, rest_seconds, remove=[] if owed else ["job"])

    def close(self, quiet_seconds: float = 0, *, played: bool = False) -> None:
        values = {"phase": "closed"} | ({"last_played": self._job.ply} if played else {})
        self._write(values, quiet_seconds, remove=["job"])

    def give_up(self) -> None:
        self._write({"phase": "stuck"}, 0)

    def _write(self, values: Item, seconds: float, remove: Sequence[str] = ()) -> bool:
        key = game_key(self._job.platform, self._job.game_id)
        values = values | {"until": time.time() + seconds}
        held = When("#holder = :us", us=self._holder)
        return self._table.update(key, values, remove, held)
