"""A stack's finished games, read and deleted in batches: each call from here is a long trip."""

import time
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any

from turnkeeper.storage.archive import (
    GameRecord,
    GameSummary,
    TableArchive,
    record_key,
    summary_key,
    unpacked,
)
from turnkeeper.storage.attributes import encode
from turnkeeper.storage.table import Key, Table, read_item

# DynamoDB's limits for one call.
READ_BATCH = 100
WRITE_BATCH = 25
FIRST_PAUSE_SECONDS = 0.05
MOST_DOUBLINGS = 6


class StackArchive(TableArchive):
    def __init__(self, client: Any, table_name: str) -> None:
        super().__init__(Table(client, table_name))
        self._client = client
        self._name = table_name

    def records_of(self, games: Iterable[GameSummary]) -> Iterator[GameRecord]:
        """In the order given, which DynamoDB does not keep."""
        for batch in _batches(games, READ_BATCH):
            keys = list(map(record_key, batch))
            request = {"Keys": _encoded(keys), "ConsistentRead": True}
            found = {
                item["pk"]: item
                for reply in self._replies(self._client.batch_get_item, request, "UnprocessedKeys")
                for item in map(read_item, reply["Responses"].get(self._name, ()))
            }
            yield from (unpacked(found[key.pk]) for key in keys if key.pk in found)

    def delete(self, games: Iterable[GameSummary]) -> None:
        for batch in _batches(games, WRITE_BATCH):
            # Summaries last, so that whatever an interruption leaves is still listed.
            for key_of in (record_key, summary_key):
                request = [{"DeleteRequest": {"Key": key}} for key in _encoded(map(key_of, batch))]
                self._replies(self._client.batch_write_item, request, "UnprocessedItems")

    def _replies(self, call: Callable[..., Any], request: object, rest: str) -> list[Any]:
        """A batch that is throttled, or too large, succeeds with part of it left undone."""
        replies = [call(RequestItems={self._name: request})]
        while undone := replies[-1].get(rest):
            time.sleep(FIRST_PAUSE_SECONDS * 2 ** min(len(replies) - 1, MOST_DOUBLINGS))
            replies.append(call(RequestItems=undone))
        return replies


def _encoded(keys: Iterable[Key]) -> list[dict[str, Any]]:
    return [encode(key._asdict()) for key in keys]


def _batches(games: Iterable[GameSummary], size: int) -> Iterator[list[GameSummary]]:
    remaining = iter(games)
    while batch := list(islice(remaining, size)):
        yield batch
