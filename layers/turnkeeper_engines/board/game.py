"""A game in the site's terms: seats, move strings and checked moves."""

from collections import Counter
from collections.abc import Iterable, Sequence
from importlib import import_module
from types import ModuleType

from turnkeeper_engines.board import notation
from turnkeeper_engines.board.reading import follow, tidy
from turnkeeper_engines.board.rules import Rules
from turnkeeper_engines.catalog import CATALOG, check_variants
from turnkeeper_engines.types import BadPosition, IllegalMove

SAMPLE_SIZE = 200


class Game:
    """Made by `replay`. Searching borrows the position, so use a game on one thread at a time."""

    def __init__(self, uid: str, rules: Rules) -> None:
        self.uid = uid
        self.rules = rules
        self._keys: dict[int, int] = {}  # By turn, since a move may be tried and taken back.

    @property
    def player(self) -> int:
        return self.rules.mover + 1

    @property
    def winner(self) -> list[int] | None:
        return self.rules.winning_seats()

    @property
    def dead_end(self) -> bool:
        """Whether the player has no move although the site has not ended the game."""
        return not self.rules.options() and self.winner is None

    @property
    def lists_every_move(self) -> bool:
        """False where `play` accepts more than `legal_moves` lists."""
        return self.rules.listed_actions() is None

    def legal_moves(self) -> list[str]:
        """The site's list, sorted. Where an opening has too many moves for one, a fixed sample."""
        if self.rules.listed_actions() == 0:
            lines = notation.random_lines(self.rules, SAMPLE_SIZE, seed=0)
            return sorted({notation.write(self.rules, line) for line in lines})
        return sorted(notation.listed_moves(self.rules))

    def play(self, move: str) -> str:
        """Make `move` and return it as the site records it."""
        rules, text = self.rules, tidy(move)
        if follow(rules, rules.as_listed(text)) is None:
            reason = "the game is over" if self.winner else f"seat {self.player} cannot play it"
            raise IllegalMove(f"illegal move {move!r:.60} at ply {rules.turns + 1}: {reason}")
        self._keys[rules.turns] = rules.identity()
        return rules.as_recorded(text)

    def allows(self, move: str) -> bool:
        return notation.read(self.rules, move) is not None

    def visits(self) -> Counter[int]:
        """How often a move has led to each position, by its key."""
        return Counter(key for turns, key in self._keys.items() if turns <= self.rules.turns)


def replay(
    uid: str, variants: Sequence[str] = (), moves: Iterable[str] = (), setup: str | None = None
) -> Game:
    """The game after `moves`, a history as the site records it."""
    check_variants(uid, variants)
    if not CATALOG[uid].random_start:
        rules = _module(uid).start(frozenset(variants))
    elif setup is None:
        raise BadPosition(f"{uid} starts from a random position, so it needs a setup")
    else:
        rules = _module(uid).start(frozenset(variants), setup)
    game = Game(uid, rules)
    for move in moves:
        game.play(rules.as_submitted(move))
    return game


def random_setup(uid: str, seed: int) -> str | None:
    """A `state` string like the site's, if the game has a random start."""
    check_variants(uid, ())
    return _module(uid).random_setup(seed) if CATALOG[uid].random_start else None


def _module(uid: str) -> ModuleType:
    return import_module(f"turnkeeper_engines.board.games.{uid}")
