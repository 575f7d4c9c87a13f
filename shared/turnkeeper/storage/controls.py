"""The bot's few switches and timers."""

import secrets
import time

from turnkeeper.storage.table import Key, Table, When

PAUSE = Key("BOT", "PAUSE")
LEASE = Key("BOT", "LEASE")


class Controls:
    def __init__(self, table: Table) -> None:
        self._table = table

    def is_paused(self) -> bool:
        return bool((item := self._table.get(PAUSE)) and item["paused"])

    def set_paused(self, paused: bool) -> None:
        self._table.put(PAUSE, {"paused": paused})

    def is_due(self, task: str, every_seconds: float) -> bool:
        """True for one caller in each period."""
        now = time.time()
        due = When("attribute_not_exists(#at) OR #at <= :ago", ago=now - every_seconds)
        return self._table.put(Key("TIMER", task), {"at": now}, due)

    def last_done(self, task: str) -> float | None:
        item = self._table.get(Key("TIMER", task))
        return item["at"] if item else None

    def mark_done(self, task: str) -> None:
        self._table.put(Key("TIMER", task), {"at": time.time()})


class Lease:
    """The right to be the one streamer that plays."""

    def __init__(self, table: Table, seconds: float) -> None:
        self._table = table
        self._seconds = seconds
        self._holder = secrets.token_hex(8)

    def take(self) -> bool:
        """Also renews it."""
        now = time.time()
        free = When(
            "attribute_not_exists(#pk) OR #until <= :now OR #holder = :us", now=now, us=self._holder
        )
        return self._table.put(LEASE, {"holder": self._holder, "until": now + self._seconds}, free)

    def give_back(self) -> None:
        self._table.delete(LEASE, When("#holder = :us", us=self._holder))
