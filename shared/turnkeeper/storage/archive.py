"""Finished games, kept until the owner deletes them."""

import gzip
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from operator import itemgetter
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Literal, Protocol, TypeVar

from pydantic import BaseModel, TypeAdapter, ValidationError

from turnkeeper.errors import UserError, describe
from turnkeeper.storage.attributes import Item
from turnkeeper.storage.table import Key, Table, When
from turnkeeper.turns.job import GameId, Platform

FINISHED = "FINISHED"
RECORD_NAME = re.compile(r"(abstractplay|dicechess)-.+\.json")
INDEX_EVERY = 500

Game = TypeVar("Game", bound="GameSummary")
# When a game finished, and its summary as JSON, which is parsed only if it is asked for.
IndexEntry = tuple[float, str]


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


class TableArchive:
    def __init__(self, table: Table) -> None:
        self._table = table

    def add(self, record: GameRecord) -> bool:
        new = When("attribute_not_exists(#pk)")
        added = self._table.put(record_key(record), _packed(record), new)
        # Written in either case: an earlier try may have stopped between the two writes.
        listed = record if added else self.get(record.platform, record.game_id) or record
        self._table.put(summary_key(listed), listed.model_dump(include={*GameSummary.model_fields}))
        return added

    def replace(self, record: GameRecord) -> None:
        self._table.put(record_key(record), _packed(record))

    def get(self, platform: Platform, game_id: str) -> GameRecord | None:
        item = self._table.get(Key(f"RECORD#{platform}#{game_id}", "RECORD"))
        return unpacked(item) if item else None

    def newest_first(self, page: int = 5000) -> Iterator[GameSummary]:
        items = self._table.query(FINISHED, newest_first=True, page=page)
        return map(GameSummary.model_validate, items)


def record_key(game: GameSummary) -> Key:
    return Key(f"RECORD#{game.platform}#{game.game_id}", "RECORD")


def summary_key(game: GameSummary) -> Key:
    return Key(FINISHED, f"{game.finished_at:014.3f}#{game.platform}#{game.game_id}")


def _packed(record: GameRecord) -> dict[str, bytes]:
    return {"gzip": gzip.compress(record.model_dump_json().encode())}


def unpacked(item: Item) -> GameRecord:
    return GameRecord.model_validate_json(gzip.decompress(item["gzip"]))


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
        index = self._folder / ".index"
        entries = sorted(self._entries(index), key=itemgetter(0), reverse=True)
        return (_parse(summary, GameSummary, index) for _, summary in entries)

    def records_of(self, games: Iterable[GameSummary]) -> Iterator[GameRecord]:
        return filter(None, (self.get(game.platform, game.game_id) for game in games))

    def delete(self, games: Iterable[GameSummary]) -> None:
        for game in games:
            self._path(game.platform, game.game_id).unlink()

    def _entries(self, index: Path) -> Iterable[IndexEntry]:
        """A game's summary never changes, so a large folder keeps them all in one more file."""
        present = set(os.listdir(self._folder) if self._folder.exists() else ())  # noqa: PTH208
        layout = TypeAdapter(dict[str, IndexEntry])
        entries: dict[str, IndexEntry] = {}
        with suppress(OSError, ValidationError):
            entries = layout.validate_json(index.read_bytes())
        gone = entries.keys() - present
        new = list(filter(RECORD_NAME.fullmatch, present - entries.keys()))
        for name in gone:
            del entries[name]
        for name in new:
            game = _read(self._folder / name, GameSummary)
            entries[name] = game.finished_at, game.model_dump_json()
        if gone or len(new) > INDEX_EVERY:
            with suppress(OSError):
                self._write(index, layout.dump_json(entries))
        return entries.values()

    def _path(self, platform: Platform, game_id: str) -> Path:
        return self._folder / f"{platform}-{game_id}.json"

    def _write(self, path: Path, content: bytes) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        with NamedTemporaryFile(dir=self._folder, suffix=".part", delete=False) as draft:
            draft.write(content)
        Path(draft.name).replace(path)


def _read(path: Path, model: type[Game]) -> Game:
    return _parse(path.read_bytes(), model, path)


def _parse(text: str | bytes, model: type[Game], source: Path) -> Game:
    try:
        return model.model_validate_json(text)
    except ValidationError as error:
        raise UserError(f"{source} is not a game's record ({describe(error)}): move it") from None
