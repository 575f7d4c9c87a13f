"""Keeps the bot on the ladder, or off it."""

import time
from collections.abc import Callable
from contextlib import suppress

from turnkeeper.dicechess.client import Client
from turnkeeper.dicechess.models import Identity
from turnkeeper.errors import TableDown
from turnkeeper.storage.rejoins import Rejoins
from turnkeeper.storage.table import Table
from turnkeeper.telemetry import Metric, alert, logger

CHECK_SECONDS = 300.0
MAX_REJOINS = 3


class Ladder:
    def __init__(
        self, client: Client, table: Table, identity: Identity, self_test: Callable[[], None]
    ) -> None:
        """`self_test` raises Unavailable if the bot is in no state to play."""
        self._client = client
        self._identity = identity
        self._self_test = self_test
        self._rejoins = Rejoins(table, str(identity))
        self._rejoins_left = self._stored = self._rejoins.read()
        self._check_at = 0.0
        self._has_left = False
        self._parked = False

    def keep(self, *, wanted: bool) -> None:
        if not wanted:
            self.leave()
        elif time.monotonic() >= self._check_at:
            if self._rejoins_left is None:
                self._join(MAX_REJOINS)
            elif not self._parked:
                self._check()
            elif self._rejoins_left:
                self._join(self._rejoins_left - 1)
            self._check_at = time.monotonic() + CHECK_SECONDS
        if self._rejoins_left != self._stored:
            with suppress(TableDown):
                self._rejoins.write(self._rejoins_left)
                self._stored = self._rejoins_left

    def leave(self) -> None:
        if not self._has_left:
            self._client.set_ladder(joined=False)
            # A pause is the owner's way of saying that the cause has been seen to.
            self._has_left, self._rejoins_left, self._check_at = True, None, 0

    def _check(self) -> None:
        if self._client.is_on_ladder(self._identity) is False:
            self._parked = True
            message = "The server has taken the bot off the ladder"
            alert(Metric.NEEDS_ATTENTION, message, rejoins_left=self._rejoins_left)

    def _join(self, rejoins_left: int) -> None:
        self._self_test()
        # Before the call, which may take effect and still fail.
        self._has_left = False
        if self._client.set_ladder(joined=True):
            logger.info("Joined the ladder")
            self._rejoins_left, self._parked = rejoins_left, False
