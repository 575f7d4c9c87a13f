"""Plays one game between two players. The seed alone fixes the dice, the setup and the opening."""

import random
from collections.abc import Callable, Sequence
from typing import Protocol

from turnkeeper.engine.process import EngineFailed, Reply
from turnkeeper_engines.request import Request
from turnkeeper_engines.types import DICECHESS, IllegalMove

# Some games have no rule that ends them.
MAX_PLIES = 2000
DRAW = [1, 2]


class Player(Protocol):
    def move(self, request: Request, legal: Callable[[], list[str]]) -> str:
        """`legal` is a function because listing moves can cost more than choosing one."""

    def forfeit(self, reason: str) -> None: ...


def play_game(
    game: str,
    variants: Sequence[str],
    seats: Sequence[Player],
    seed: int,
    opening_plies: int,
    rules: Callable[[Request], Reply] | None = None,
) -> list[int]:
    """Returns the winning seats. An engine that fails or moves illegally loses.

    `rules` answers `legal` requests, for a game that is not built in.
    """
    luck = random.Random(seed)
    table: _DiceChess | _Board | _OwnersGame
    if rules:
        table = _OwnersGame(Request(game, variants, op="legal"), rules, luck, opening_plies)
    else:
        table = (
            _DiceChess(luck) if game == DICECHESS else _Board(game, variants, luck, opening_plies)
        )
    for _ in range(MAX_PLIES):
        if winner := table.winner():
            return winner
        seat, request = table.next_turn()
        try:
            move = seats[seat - 1].move(request._replace(seed=luck.getrandbits(32)), table.legal)
            table.play(move)
        except (EngineFailed, IllegalMove) as error:
            seats[seat - 1].forfeit(str(error))
            return [3 - seat]
    return DRAW


class _DiceChess:
    def __init__(self, luck: random.Random) -> None:
        from turnkeeper_engines import dicechess

        self._rules = dicechess
        self._dice = random.Random(luck.getrandbits(64))
        self._fen = self._dfen = dicechess.START

    def winner(self) -> list[int] | None:
        return self._rules.winner(self._fen)

    def next_turn(self) -> tuple[int, Request]:
        while True:
            self._dfen = self._rules.with_dice(self._fen, self._dice.choices(range(1, 7), k=3))
            try:
                self.play("")
            except IllegalMove:
                return 1 if " w " in self._dfen else 2, Request(DICECHESS, dfen=self._dfen)

    def legal(self) -> list[str]:
        return self._rules.legal_turns(self._dfen)

    def play(self, move: str) -> None:
        self._fen = self._rules.play_turn(self._dfen, move).fen


class _Board:
    def __init__(
        self, game: str, variants: Sequence[str], luck: random.Random, opening_plies: int
    ) -> None:
        from turnkeeper_engines import board

        setup = board.random_setup(game, luck.getrandbits(32))
        self._game = board.replay(game, variants, setup=setup)
        self._start = Request(game, variants, setup=setup)
        self._moves: list[str] = []
        while len(self._moves) < opening_plies and not self.winner():
            self.play(board.choose(self._game, 0, level="random", seed=luck.getrandbits(32)).move)

    def winner(self) -> list[int] | None:
        """At a dead end the site leaves the mover only resignation."""
        return [3 - self._game.player] if self._game.dead_end else self._game.winner

    def next_turn(self) -> tuple[int, Request]:
        return self._game.player, self._start._replace(moves=self._moves)

    def legal(self) -> list[str]:
        return self._game.legal_moves()

    def play(self, move: str) -> None:
        self._moves.append(self._game.play(move))


class _OwnersGame:
    def __init__(
        self,
        start: Request,
        rules: Callable[[Request], Reply],
        luck: random.Random,
        opening_plies: int,
    ) -> None:
        self._rules = rules
        self._request, self._position = start, rules(start)
        while len(self._request.moves) < opening_plies and self.legal():
            self.play(luck.choice(self.legal()))

    def winner(self) -> list[int] | None:
        return [*self._position.winner] if self._position.winner else None

    def next_turn(self) -> tuple[int, Request]:
        return self._position.player or 1, self._request._replace(op="move")

    def legal(self) -> list[str]:
        return self._position.legal

    def play(self, move: str) -> None:
        if move not in self.legal():
            raise IllegalMove(f"{move[:100]!r} is not legal")
        self._request = self._request._replace(moves=[*self._request.moves, move])
        self._position = self._rules(self._request)
