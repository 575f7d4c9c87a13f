"""A notice that it may be our turn, as it travels through the queue."""

import time
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from turnkeeper.turns.queue import GAME_ID_PATTERN
from turnkeeper_engines.request import MAX_PLIES

Platform = Literal["abstractplay", "dicechess"]
GameId = Annotated[str, StringConstraints(pattern=GAME_ID_PATTERN)]


class Job(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    platform: Platform
    game_id: GameId
    game: str
    ply: int
    kind: Literal["draw", "move"] = "move"
    noticed_at: float
    # When the clock runs out, as nearly as the notice tells.
    deadline: float
    # A watcher saw this turn still open although its claim is closed: the site has gone back.
    reopen: bool = False

    # Abstract Play
    variants: list[str] = []
    moves: Annotated[list[str], Field(max_length=MAX_PLIES)] = []
    context: Any = None
    players: int = 2

    # Dice Chess
    dfen: str | None = None
    think_seconds: float | None = None
    # From this moment the turn is the streamer's, and no worker sends anything.
    expires_at: float | None = None

    @property
    def step(self) -> int:
        """Orders a game's decisions. A draw offer is answered before the roll of its ply."""
        return 2 * self.ply + (self.kind == "move")

    def seconds_left(self) -> float:
        return self.deadline - time.time()

    def to_json(self) -> str:
        return self.model_dump_json(exclude_defaults=True)
