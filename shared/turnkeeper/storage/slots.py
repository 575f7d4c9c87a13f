"""Room for Abstract Play games. One item holds all of it, so that the caps are atomic.

A challenge carries no game id, so a slot is reserved first and tied to its game once that shows.
"""

import secrets
import time
from collections.abc import Callable, Collection, Sequence
from typing import TypeVar

from pydantic import BaseModel

from turnkeeper.errors import TableDown
from turnkeeper.settings import ChallengePolicy
from turnkeeper.storage.table import DAY, Key, Table, When

KEY = Key("BOT", "SLOTS")
# Every round has a winner, so this many writers can all get through at once.
MAX_ROUNDS = 25

Result = TypeVar("Result")


class Slot(BaseModel, defer_build=True):
    id: str
    game: str
    opponents: list[str]
    taken_at: float
    clock_hours: float = 0
    game_id: str | None = None


class Room(BaseModel, defer_build=True):
    slots: list[Slot] = []
    accepted_at: list[int] = []


class Slots:
    def __init__(self, table: Table) -> None:
        self._table = table

    def all(self) -> list[Slot]:
        return self._read()[0].slots

    def reserve(
        self, policy: ChallengePolicy, game: str, opponents: Sequence[str], clock_hours: float
    ) -> str | None:
        """Returns the objection if there is no room."""
        slot = _new_slot(game, opponents, clock_hours=clock_hours)

        def take(room: Room) -> str | None:
            if slot in room.slots:
                return None
            recent = [at for at in room.accepted_at if at > slot.taken_at - DAY]
            shared = sum(not set(other.opponents).isdisjoint(opponents) for other in room.slots)
            objection = policy.objection_to_load(len(room.slots), shared, len(recent))
            if not objection:
                room.slots.append(slot)
                room.accepted_at = [*recent, int(slot.taken_at)]
            return objection

        return self._change(take)

    def tie(self, game_id: str, game: str, opponents: Sequence[str] | None) -> None:
        """`opponents` is None when unknown. A game with no reservation gets a slot regardless."""

        def tie(room: Room) -> None:
            if any(slot.game_id == game_id for slot in room.slots):
                return
            for slot in room.slots:
                fits = opponents is None or set(slot.opponents) == set(opponents)
                if slot.game_id is None and slot.game == game and fits:
                    slot.game_id = game_id
                    return
            room.slots.append(_new_slot(game, opponents or (), game_id=game_id))

        self._change(tie)

    def free(self, ids: Collection[str]) -> None:
        """Takes slot ids and game ids alike."""

        def free(room: Room) -> None:
            room.slots = [s for s in room.slots if s.id not in ids and s.game_id not in ids]

        self._change(free)

    def _read(self) -> tuple[Room, int]:
        item = self._table.get(KEY)
        return (Room.model_validate_json(item["room"]), item["version"]) if item else (Room(), 0)

    def _change(self, edit: Callable[[Room], Result]) -> Result:
        for _ in range(MAX_ROUNDS):
            room, version = self._read()
            before = room.model_dump_json()
            result = edit(room)
            values = {"room": room.model_dump_json(), "version": version + 1}
            unchanged = When("attribute_not_exists(#version) OR #version = :read", read=version)
            if values["room"] == before or self._table.put(KEY, values, unchanged):
                return result
        raise TableDown("too many challenges at once")


def _new_slot(
    game: str, opponents: Sequence[str], clock_hours: float = 0, game_id: str | None = None
) -> Slot:
    return Slot(
        id=secrets.token_hex(6),
        game=game,
        opponents=list(opponents),
        taken_at=time.time(),
        clock_hours=clock_hours,
        game_id=game_id,
    )
