"""Plays pairs of games, seats swapped, in parallel."""

import contextlib
import queue
import random
import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from dataclasses import dataclass, field

from turnkeeper.engine.process import EngineFailed, EngineProcess, Reply
from turnkeeper.engine.spec import command_of, level_of
from turnkeeper.errors import UserError
from turnkeeper.match.referee import play_game
from turnkeeper_engines.catalog import CATALOG
from turnkeeper_engines.request import Request
from turnkeeper_engines.types import DICECHESS

# Beyond twice its budget, an engine has this long to start and answer before it forfeits.
GRACE_SECONDS = 15
# For each job, so that a long pair does not leave the others idle.
PAIRS_AHEAD = 50


@dataclass
class Entrant:
    engine: str
    budget_ms: float
    on_stderr: Callable[[str], None]
    moves: int = 0
    seconds: float = 0
    forfeits: Counter[str] = field(default_factory=Counter)
    lock: threading.Lock = field(default_factory=threading.Lock)


class _Seat:
    """One of an entrant's processes."""

    def __init__(self, entrant: Entrant, over: threading.Event) -> None:
        self._entrant = entrant
        self._over = over
        self._level = level_of(entrant.engine)
        self.process = EngineProcess(command_of(entrant.engine), entrant.on_stderr)

    def move(self, request: Request, legal: Callable[[], list[str]]) -> str:
        if self._over.is_set():
            raise CancelledError
        entrant = self._entrant
        request = request._replace(
            budget_ms=entrant.budget_ms,
            level=self._level,
            legal=None if self._level else legal() or None,
        )
        started = time.perf_counter()
        choice = self.process.ask(request, entrant.budget_ms / 500 + GRACE_SECONDS)
        with entrant.lock:
            entrant.seconds += time.perf_counter() - started
            entrant.moves += 1
        return choice.move

    def rules(self, request: Request) -> Reply:
        try:
            reply = self.process.send(request, GRACE_SECONDS)
            if reply.player is None:
                raise EngineFailed(reply.error or 'its reply has no "player"')
        except EngineFailed as error:
            raise UserError(
                f'{request.game!r} is not built in, so A must answer "legal" requests: {error}'
            ) from error
        return reply

    def forfeit(self, reason: str) -> None:
        with self._entrant.lock:
            self._entrant.forfeits[reason] += 1


def play_pairs(
    game: str,
    variants: Sequence[str],
    entrants: tuple[Entrant, Entrant],
    *,
    pairs: int,
    jobs: int,
    seed: int,
    opening_plies: int,
) -> Generator[tuple[float, float]]:
    """Yields the first entrant's points in each pair.

    Pairs come in the order they were dealt: by finishing time, short games would count first.
    """
    idle: queue.SimpleQueue[tuple[_Seat, _Seat]] = queue.SimpleQueue()
    over = threading.Event()

    def play_pair(luck: int) -> tuple[float, float]:
        seats = idle.get()
        try:
            rules = None if game in (*CATALOG, DICECHESS) else seats[0].rules
            first = play_game(game, variants, seats, luck, opening_plies, rules)
            second = play_game(game, variants, seats[::-1], luck, opening_plies, rules)
        finally:
            idle.put(seats)
        return (1 in first) / len(first), (2 in second) / len(second)

    with contextlib.ExitStack() as cleanup:
        for _ in range(jobs):
            seats = (_Seat(entrants[0], over), _Seat(entrants[1], over))
            for seat in seats:
                cleanup.callback(seat.process.close)
                seat.process.start()
            idle.put(seats)
        pool = ThreadPoolExecutor(jobs)
        cleanup.callback(pool.shutdown, cancel_futures=True)
        cleanup.callback(over.set)
        dealer = random.Random(seed)
        dealt: deque[Future[tuple[float, float]]] = deque()
        for _ in range(pairs):
            dealt.append(pool.submit(play_pair, dealer.getrandbits(64)))
            if len(dealt) == PAIRS_AHEAD * jobs:
                yield dealt.popleft().result()
        yield from (pair.result() for pair in dealt)
