"""Gomoku: exactly five in a row wins. Two passes in a row or a full board is a tie."""

from collections.abc import Set

import cython
from cython.cimports.turnkeeper_engines.board.constants import DRAW, FIRST, NONE, SECOND
from cython.cimports.turnkeeper_engines.board.five_in_a_row import FiveInARow
from cython.cimports.turnkeeper_engines.board.row_constants import (
    PASS,
    SWAP_FIRST,
    SWAP_FIVE,
    SWAP_TWO,
)
from cython.cimports.turnkeeper_engines.board.rules import Rules

from turnkeeper_engines.board.search.settings import AlphaBeta, Settings


@cython.final
@cython.cclass
class Gomoku(FiveInARow):
    breaks_ties: cython.bint
    first_passer: cython.int

    def __init__(self, variants: Set[str]) -> None:
        FiveInARow.__init__(self, variants, exact=True)
        self.breaks_ties = "pass" in variants
        self.first_passer = NONE

    def settings(self) -> Settings:
        return AlphaBeta(forcing_turns=24, width=20)

    @cython.cfunc
    @cython.exceptval(check=False)
    def may_pass(self) -> cython.bint:
        return self.is_past_opening() or self.may_swap()

    @cython.cfunc
    @cython.exceptval(check=False)
    def is_past_opening(self) -> cython.bint:
        """An ordinary pass must wait until two turns after the opening."""
        if self.opening == SWAP_FIVE:
            return self.placing_turns >= 7
        if self.opening == SWAP_TWO:
            return self.placing_turns >= 3 + self.laid_two
        return self.turns >= (4 if self.opening == SWAP_FIRST else 5)

    @cython.cfunc
    @cython.exceptval(check=False)
    def judge(self, cell: cython.int) -> cython.void:
        if cell == PASS:
            if self.first_passer == NONE:
                self.first_passer = self.mover
            if self.passed:
                self.result = self.tie_result()
        elif self.made_five(cell):
            self.result = self.mover
        elif self.free.count == 0:
            self.result = self.tie_result()

    @cython.cfunc
    @cython.exceptval(check=False)
    def tie_result(self) -> cython.int:
        if not self.breaks_ties:
            return DRAW
        if self.first_passer != NONE:
            return self.first_passer
        return FIRST if self.swapped else SECOND

    @cython.cfunc
    def candidates(self, out: cython.p_int) -> cython.int:
        count: cython.int = FiveInARow.candidates(self, out)
        useful: cython.bint = self.passed or (self.breaks_ties and self.first_passer == NONE)
        if useful and self.is_past_opening() and out[count - 1] != PASS:
            out[count] = PASS
            count += 1
        return count

    @cython.cfunc
    @cython.exceptval(-1, check=True)
    def evaluate(self) -> cython.int:
        score: cython.int = FiveInARow.evaluate(self)
        if self.breaks_ties and self.first_passer != NONE:
            # The right to a tied game gains in value as the board fills.
            claim: cython.int = 600 * (self.grid.count - self.free.count) // self.grid.count
            score += claim if self.first_passer == self.mover else -claim
        return score

    @cython.cfunc
    @cython.exceptval(-1, check=True)
    def key(self) -> cython.ulonglong:
        return FiveInARow.key(self) + self.tie_result() + 4 * (self.first_passer == NONE)


def start(variants: Set[str]) -> Rules:
    return Gomoku(variants)
