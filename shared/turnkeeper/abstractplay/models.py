"""The parts of the site's replies that we read."""

import base64
import gzip
import json
import zlib
from functools import cached_property
from typing import Any

from pydantic import BaseModel, Field, RootModel, SecretStr, field_validator
from pydantic.alias_generators import to_camel

from turnkeeper.errors import Unavailable
from turnkeeper.turns.job import GameId, Job

# These end a game and stand last in its history, though they are not moves.
ENDINGS = ("resign", "timeout", "draw", "abandoned")
UNREADABLE = (ValueError, LookupError, TypeError, RecursionError, OSError, EOFError, zlib.error)


class Wire(BaseModel, alias_generator=to_camel, defer_build=True):
    pass


class Token(BaseModel, defer_build=True):
    access_token: SecretStr
    expires_in: float = 3600


class Player(Wire):
    id: str
    name: str | None = None
    # Milliseconds left when the current turn began.
    time: float | None = None


class Seating(Wire):
    id: GameId
    players: list[Player]

    def seat_of(self, player_id: str) -> int | None:
        ids = [player.id for player in self.players]
        return ids.index(player_id) + 1 if player_id in ids else None

    def others(self, player_id: str) -> list[Player]:
        return [player for player in self.players if player.id != player_id]


class Listing(RootModel[list[Seating]]):
    pass


class Game(Seating):
    game: str = Field(alias="metaGame")
    # An index into `players`, or "" once the game is over.
    to_move: str = Field(coerce_numbers_to_str=True)
    variants: list[str] = []
    last_move_time: float
    game_ended: float | None = None
    pie_invoked: bool = False
    winner: list[int] | None = None
    state: str

    @field_validator("variants", mode="before")
    @classmethod
    def _default_variants(cls, variants: Any) -> Any:
        return variants or []

    @cached_property
    def _stack(self) -> tuple[list[str], str]:
        try:
            state = json.loads(_unpacked(self.state))
            moves = [str(position["lastmove"]) for position in state["stack"][1:]]
            start = state | {"stack": state["stack"][:1], "gameover": False, "winner": []}
        except UNREADABLE as error:
            raise Unavailable(f"the game's state cannot be read: {error!r}") from error
        return moves, json.dumps(start, separators=(",", ":"))

    @property
    def moves(self) -> list[str]:
        return self._stack[0]

    @property
    def setup(self) -> str:
        """The state as it was before the first move."""
        return self._stack[1]

    @property
    def is_over(self) -> bool:
        return self.to_move == ""

    def is_turn_of(self, seat: int) -> bool:
        return self.to_move == str(seat - 1)

    @property
    def turn_began(self) -> float:
        return self.last_move_time / 1000

    def deadline(self, seat: int) -> float:
        return self.turn_began + (self.players[seat - 1].time or 0) / 1000

    def job(self, seat: int, now: float) -> Job:
        return Job(
            platform="abstractplay",
            game_id=self.id,
            game=self.game,
            ply=len(self.moves),
            noticed_at=now,
            deadline=self.deadline(seat),
            variants=self.variants,
            moves=self.moves,
            players=len(self.players),
        )


class GameReply(Wire):
    game: Game


def _unpacked(state: str) -> str | bytes:
    """Gonnect, Go and a few others write their state as base64 of gzip."""
    return state if state.startswith("{") else gzip.decompress(base64.b64decode(state))
