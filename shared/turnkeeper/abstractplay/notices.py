"""The two payloads that the site sends.

Checked by pydantic's core alone: importing its models would add half to a move's cold start.
"""

import time
from collections.abc import Callable
from typing import Any, NamedTuple

from pydantic_core import CoreSchema, SchemaValidator, to_json
from pydantic_core import core_schema as core

from turnkeeper.turns.queue import GAME_ID_PATTERN
from turnkeeper_engines.request import MAX_PLIES

HOUR = 3600


class Challenge(NamedTuple):
    game: str
    variants: list[str]
    clock_start: float
    challengers: list[str]


class MoveNotice(NamedTuple):
    game: str
    variants: list[str]
    game_id: str
    clock_hours: float
    players: int
    moves: list[str]
    context: Any

    def to_json(self) -> str:
        """As a job that was noticed just now."""
        job, now = self._asdict(), time.time()
        # The site rounds the clock to whole hours.
        deadline = now + (job.pop("clock_hours") - 0.5) * HOUR
        job.update(platform="abstractplay", ply=len(self.moves), noticed_at=now, deadline=deadline)
        return to_json(job).decode()


def _flatten(rounds: list[list[str]]) -> list[str]:
    moves = [move for round_ in rounds for move in round_]
    if len(moves) > MAX_PLIES:
        raise ValueError(f"the history is longer than {MAX_PLIES} plies")
    return moves


def _payload(kind: Callable[..., object], **sent_as: tuple[str, CoreSchema]) -> CoreSchema:
    fields = {
        name: core.typed_dict_field(schema, validation_alias=key)
        for name, (key, schema) in sent_as.items()
    }
    return core.no_info_after_validator_function(
        lambda values: kind(**values), core.typed_dict_schema(fields)
    )


_NAME = core.str_schema(min_length=1, max_length=128)
_HOURS = core.float_schema(gt=-1e6, lt=1e6)
_VARIANTS = core.with_default_schema(core.list_schema(_NAME, max_length=32), default_factory=list)
_ROUNDS = core.list_schema(core.list_schema(core.str_schema()))
_BY_VERB = {
    "challenge": _payload(
        Challenge,
        game=("metaGame", _NAME),
        variants=("variants", _VARIANTS),
        clock_start=("clockStart", _HOURS),
        challengers=("challengers", core.list_schema(_NAME, min_length=1, max_length=16)),
    ),
    "move": _payload(
        MoveNotice,
        game=("metaGame", _NAME),
        variants=("variants", _VARIANTS),
        game_id=("gameid", core.str_schema(pattern=GAME_ID_PATTERN)),
        clock_hours=("clockCurr", _HOURS),
        players=("numPlayers", core.int_schema(ge=1, le=17)),
        moves=("moves", core.no_info_after_validator_function(_flatten, _ROUNDS)),
        context=("context", core.with_default_schema(core.any_schema(), default=None)),
    ),
}
_NOTICE = SchemaValidator(core.tagged_union_schema({**_BY_VERB}, discriminator="verb"))


def read_notice(body: bytes) -> Challenge | MoveNotice:
    """Raises ValidationError."""
    notice: Challenge | MoveNotice = _NOTICE.validate_json(body)
    return notice
