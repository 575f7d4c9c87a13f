"""Gets games, within the settings: answers challenges, makes them, seeks, and joins the ladder."""

import itertools
import time
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass

from turnkeeper.dicechess.client import Client
from turnkeeper.dicechess.clock import starting_seconds
from turnkeeper.dicechess.day_count import DayCount
from turnkeeper.dicechess.ladder import Ladder
from turnkeeper.dicechess.models import Challenge, Seek
from turnkeeper.errors import TableDown, Unavailable
from turnkeeper.settings import DiceChessSettings
from turnkeeper.storage.controls import Controls
from turnkeeper.storage.table import Table
from turnkeeper.telemetry import logger


@dataclass
class Load:
    """Games, and challenges of ours that may become games at any moment."""

    by_opponent: Counter[str]
    today: int

    def add(self, opponent: str) -> None:
        self.by_opponent[opponent] += 1
        self.today += 1


class Matchmaker:
    """One thread of one streamer takes all these decisions, which is what makes the caps hold."""

    def __init__(
        self,
        settings: DiceChessSettings,
        client: Client,
        table: Table,
        day_count: DayCount,
        self_test: Callable[[], None],
        on_new_game: Callable[[], None],
    ) -> None:
        self._settings = settings
        self._client = client
        self._table = table
        self._day_count = day_count
        self._self_test = self_test
        self._on_new_game = on_new_game
        self._introduced_with: int | None = None
        self._ladder: Ladder | None = None
        self._seek: Seek | None = None
        self._seeks = client.is_anonymous if settings.seek is None else settings.seek
        self._paused = False
        self._targets = itertools.cycle(settings.challenge)
        self._challenge_at = 0.0
        # Whom we accepted, by game id: a follower learns that only from its first snapshot.
        self._accepted: dict[str, str] = {}
        allowance = {
            "initialSeconds": settings.clock_seconds,
            "incrementSeconds": settings.increment_seconds,
        }
        self._clock = {"Fischer": allowance}

    @property
    def is_seeking(self) -> bool:
        return self._seek is not None

    def tend(self, followed: Mapping[str, str | None]) -> None:
        """`followed` gives the opponent, by game id, where that is known."""
        with suppress(TableDown):
            self._paused = Controls(self._table).is_paused()
        if self._seek and not self._client.is_seek_open(self._seek):
            self._seek = None
            self._on_new_game()
        # In this order, a challenge of ours that is accepted meanwhile counts twice and not never.
        challenges = self._client.challenges()
        load = self._measure(challenges.outgoing, followed)
        if self._introduced_with != self._client.token_fingerprint:
            try:
                self._introduce()
            except Unavailable as error:
                # Challenges can be answered all the same.
                logger.warning("The account could not be set up yet", cause=str(error))
        for challenge in challenges.incoming:
            self._answer(challenge, load)
        self._challenge_next(load)
        if self._seeks and not self._objection("", load):
            self._seek = self._seek or self._client.open_seek(self._clock)
        else:
            self._cancel_seek()
        if self._ladder:
            has_room = load.today < self._settings.max_games_per_day
            self._ladder.keep(wanted=self._settings.ladder and has_room and not self._paused)

    def withdraw(self, *, leave_ladder: bool) -> None:
        # The ladder first: a seek expires by itself, but the ladder would go on pairing us.
        if leave_ladder and self._ladder:
            self._ladder.leave()
        self._cancel_seek()

    def _introduce(self) -> None:
        # A seek outlives an anonymous identity, and would seat a player whose token has expired.
        self._cancel_seek()
        identity = self._client.account()
        registered = self._client.set_capacity(self._settings.max_games)
        self._ladder = (
            Ladder(self._client, self._table, identity, self._self_test) if registered else None
        )
        if self._settings.ladder and not registered:
            logger.warning("Only a registered bot can join the ladder: see `turnkeeper init`")
        logger.info("Playing Dice Chess", identity=str(identity))
        self._introduced_with = self._client.token_fingerprint

    def _measure(self, outgoing: list[Challenge], followed: Mapping[str, str | None]) -> Load:
        games = [game.game_id for game in self._client.games()]
        self._accepted = {game: name for game, name in self._accepted.items() if game in games}
        for game in games:
            self._day_count.add(game)
        opponents = (followed.get(game) or self._accepted.get(game, "unknown") for game in games)
        load = Load(Counter(opponents), self._day_count.total())
        for challenge in outgoing:
            load.add(str(challenge.target))
        return load

    def _objection(self, opponent: str, load: Load, extra: int = 0) -> str | None:
        if self._paused:
            return "the bot is paused"
        running = load.by_opponent.total() + extra
        return self._settings.objection_to_load(running, load.by_opponent[opponent], load.today)

    def _answer(self, challenge: Challenge, load: Load) -> None:
        settings, opponent = self._settings, str(challenge.challenger)
        objection = settings.objection_to(opponent) or self._objection(opponent, load)
        seconds = starting_seconds(challenge.time_control)
        if seconds <= 0:
            # The server lets any number through.
            objection = "its clock runs out before the first move"
        elif not settings.min_clock_seconds <= seconds <= settings.max_clock_seconds:
            objection = f"a clock of {seconds:g} s is outside the range in the settings"
        if objection := objection or self._make_room(opponent, load):
            self._client.decline(challenge.id)
            logger.info("Declined a challenge", opponent=opponent, reason=objection)
        elif game_id := self._client.accept(challenge.id):
            logger.info("Accepted a challenge", opponent=opponent, game_id=game_id)
            self._accepted[game_id] = opponent
            load.add(opponent)
            self._on_new_game()

    def _make_room(self, opponent: str, load: Load) -> str | None:
        """An open seek holds a place too, and gives it up unless it has just been taken."""
        if self._seek and self._objection(opponent, load, extra=1) and not self._cancel_seek():
            load.add("unknown")
        return self._objection(opponent, load)

    def _cancel_seek(self) -> bool:
        cancelled = self._seek is not None and self._client.cancel_seek(self._seek)
        self._seek = None
        return cancelled

    def _challenge_next(self, load: Load) -> None:
        if not self._settings.challenge or time.monotonic() < self._challenge_at:
            return
        target = next(self._targets)
        if not (self._objection(target, load) or self._make_room(target, load)):
            self._challenge_at = time.monotonic() + 60 * self._settings.challenge_every_minutes
            if self._client.challenge(target, self._clock):
                logger.info("Sent a challenge", opponent=target)
                load.add(target)
