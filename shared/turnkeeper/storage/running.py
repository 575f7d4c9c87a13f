"""One item for each running game: what a watcher last saw, and the claim on its current step."""

import time
from typing import Literal

from pydantic import BaseModel, Field, Json

from turnkeeper.storage.table import Key, Table, When
from turnkeeper.turns.job import Job, Platform
from turnkeeper.turns.model import Attempt

Phase = Literal["claimed", "submitting", "open", "closed", "stuck"]
# A ply, and the fields of its Decision.
Note = tuple[int, str, str, float | None, float]


class GameState(BaseModel, defer_build=True):
    game: str
    opponent: str | None = None
    seat: int
    ply: int
    our_turn: bool
    # When our clock runs out, while it is running.
    deadline: float | None = None
    dfen: str | None = None
    # The server's commitment to its dice, as shown before the game was played.
    commit: str | None = None


class RunningGame(BaseModel, defer_build=True):
    game_id: str = Field(validation_alias="sk")
    game: str
    changed_at: float
    state: Json[GameState] | None = None
    step: int = -1
    phase: Phase = "open"
    # Nobody else may have the step before this.
    until: float = 0
    attempt: Json[Attempt] | None = None
    last_played: int | None = None
    notes: Json[list[Note]] = []
    # Present for as long as we believe that we owe this move.
    job: Json[Job] | None = None
    # The owner has asked for this on the opponent's turn, when the site does not allow it.
    resigning: bool = False


def game_key(platform: Platform, game_id: str) -> Key:
    return Key(f"RUNNING#{platform}", game_id)


class RunningGames:
    def __init__(self, table: Table, platform: Platform) -> None:
        self._table = table
        self.platform: Platform = platform

    def all(self) -> list[RunningGame]:
        items = self._table.query(game_key(self.platform, "").pk)
        return [RunningGame.model_validate(item) for item in items]

    def get(self, game_id: str) -> RunningGame | None:
        item = self._table.get(game_key(self.platform, game_id))
        return RunningGame.model_validate(item) if item else None

    def save(self, game_id: str, state: GameState) -> None:
        values = {"game": state.game, "state": state.model_dump_json(), "changed_at": time.time()}
        self._table.update(game_key(self.platform, game_id), values)

    def start_afresh(self, game_id: str) -> bool:
        """Forgets what was tried at this step. False while a move may still be on its way."""
        quiet = "attribute_not_exists(#until) OR #until <= :now OR #phase = :open"
        return self._table.update(
            game_key(self.platform, game_id),
            {"phase": "open", "until": 0},
            remove=["attempt", "holder"],
            when=When("attribute_exists(#pk)", quiet, now=time.time(), open="open"),
        )

    def resign_next_turn(self, game_id: str) -> None:
        key = game_key(self.platform, game_id)
        self._table.update(key, {"resigning": True}, when=When("attribute_exists(#pk)"))

    def forget(self, game_id: str) -> None:
        self._table.delete(game_key(self.platform, game_id))
