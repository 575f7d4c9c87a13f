"""Finished games, kept until the owner deletes them."""

import gzip
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Literal, Protocol, TypeVar

from pydantic import BaseModel, TypeAdapter, ValidationError

from turnkeeper.errors import UserError, describe
from turnkeeper.storage.table import Key, Table, When
from turnkeeper.turns.job import GameId, Platform

FINISHED = "FINISHED"
RECORD_NAME = re.compile(r"(abstractplay|dicechess)-.+\.json")
INDEX_EVERY = 500

Game = TypeVar("Game", bound="GameSummary")


class RecordedMove(BaseModel, defer_build=True):
    move: str
    ours: bool
    dice: list[int] | None = None
    fen_after: str | None = None
    # For moves that we chose.
    engine: str | None = None
    value: float | None = None
    seconds: float | None = None


class GameSummary(BaseModel, defer_build=True):
    platform: Platform
    game_id: GameId
    game: str
    opponent: str | None
    # 1, 0.5 or 0. None when the game had no result, or the platform no longer tells it.
    score: float | None
    ending: str
    finished_at: float


class GameRecord(GameSummary):
    format: Literal[1] = 1
    variants: list[str] = []
    seat: int
    moves: list[RecordedMove]
    link: str | None = None
    dice_commit: str | None = None
    dice_check: Literal["verified", "withheld", "mismatch"] | None = None


class Archive(Protocol):
    def add(self, record: GameRecord) -> bool:
        """False, and no change, if the game is already there."""

    def replace(self, record: GameRecord) -> None: ...

    def get(self, platform: Platform, game_id: str) -> GameRecord | None: ...

    def newest_first(self, page: int = 5000) -> Iterator[GameSummary]:
        """Reads lazily, `page` games at a time."""

    def delete(self, record: GameSummary) -> None: ...


class TableArchive:
    def __init__(self, table: Table) -> None:
        self._table = table

    def add(self, record: GameRecord) -> bool:
        new = When("attribute_not_exists(#pk)")
        added = self._table.put(_record_key(record), _packed(record), new)
        # Written in either case: an earlier try may have stopped between the two writes.
        listed = record if added else self.get(record.platform, record.game_id) or record
        self._table.put(
            _summary_key(listed), listed.model_dump(include={*GameSummary.model_fields})
        )
        return added

    def replace(self, record: GameRecord) -> None:
        self._table.put(_record_key(record), _packed(record))

    def get(self, platform: Platform, game_id: str) -> GameRecord | None:
        item = self._table.get(Key(f"RECORD#{platform}#{game_id}", "RECORD"))
        return GameRecord.model_validate_json(gzip.decompress(item["gzip"])) if item else None

    def newest_first(self, page: int = 5000) -> Iterator[GameSummary]:
        items = self._table.query(FINISHED, newest_first=True, page=page)
        return map(GameSummary.model_validate, items)

    def delete(self, record: GameSummary) -> None:
        self._table.delete(_summary_key(record))
        self._table.delete(_record_key(record))


def _record_key(game: GameSummary) -> Key:
    return Key(f"RECORD#{game.platform}#{game.game_id}", "RECORD")


def _summary_key(game: GameSummary) -> Key:
    return Key(FINISHED, f"{game.finished_at:014.3f}#{game.platform}#{game.game_id}")


def _packed(record: GameRecord) -> dict[str, bytes]:
    return {"gzip": gzip.compress(record.model_dump_json().encode())}


class FolderArchive:
    """For a local run, whose table is gone on exit."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def add(self, record: GameRecord) -> bool:
        if self._path(record.platform, record.game_id).exists():
            return False
        self.replace(record)
        return True

    def replace(self, record: GameRecord) -> None:
        path = self._path(record.platform, record.game_id)
        self._write(path, record.model_dump_json().encode() + b"\n")

    def get(self, platform: Platform, game_id: str) -> GameRecord | None:
        path = self._path(platform, game_id)
        return _read(path, GameRecord) if path.exists() else None

    def newest_first(self, page: int = 5000) -> Iterator[GameSummary]:
        """A game's summary never changes, so a large folder keeps them all in one more file."""
        present = os.listdir(self._folder) if self._folder.exists() else []  # noqa: PTH208
        names = set(filter(RECORD_NAME.fullmatch, present))
        index, path = TypeAdapter(dict[str, GameSummary]), self._folder / ".index"
        indexed: dict[str, GameSummary] = {}
        with suppress(OSError, ValidationError):
            indexed = index.validate_json(path.read_bytes())
        games = {n: indexed.get(n) or _read(self._folder / n, GameSummary) for n in names}
        if len(games) > len(indexed) + INDEX_EVERY or indexed.keys() - names:
            with suppress(OSError):
                self._write(path, index.dump_json(games))
        return iter(sorted(games.values(), key=lambda game: game.finished_at, reverse=True))

    def delete(self, record: GameSummary) -> None:
        self._path(record.platform, record.game_id).unlink()

    def _path(self, platform: Platform, game_id: str) -> Path:
        return self._folder / f"{platform}-{game_id}.json"

    def _write(self, path: Path, content: bytes) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        with NamedTemporaryFile(dir=self._folder, suffix=".part", delete=False) as draft:
            draft.write(content)
        Path(draft.name).replace(path)


def _read(path: Path, model: type[Game]) -> Game:
    try:
        return model.model_validate_json(path.read_bytes())
    except ValidationError as error:
        raise UserError(f"{path} is not a game's record ({describe(error)}): move it") from None
