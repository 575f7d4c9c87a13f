"""Counts the games of the last 24 hours, an earlier streamer's included."""

import time
from itertools import takewhile

from turnkeeper.storage.ledger import Ledger
from turnkeeper.storage.table import DAY

PAGE = 500


class DayCount:
    """Stores nothing, since every game that was followed is either running or recorded."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._seen_at: dict[str, float] = {}
        self._recalled = False

    def add(self, game_id: str) -> None:
        """Safe to repeat, and from another thread."""
        self._seen_at.setdefault(game_id, time.time())

    def total(self) -> int:
        """Raises TableDown until the table has been read once."""
        yesterday = time.time() - DAY
        if not self._recalled:
            self._recall(yesterday)
            self._recalled = True
        for game_id, seen_at in self._seen_at.copy().items():
            if seen_at <= yesterday:
                del self._seen_at[game_id]
        return len(self._seen_at)

    def _recall(self, since: float) -> None:
        """A game's start is not stored. A later time stands in, which errs towards fewer games."""
        # In this order, a game that is being recorded meanwhile is not missed.
        self._seen_at |= {game.game_id: game.changed_at for game in self._ledger.running.all()}
        finished = self._ledger.archive.newest_first(PAGE)
        for summary in takewhile(lambda game: game.finished_at > since, finished):
            if summary.platform == "dicechess":
                self._seen_at[summary.game_id] = summary.finished_at
