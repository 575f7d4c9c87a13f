"""Quirks and tactics of the line and connection games that the recorded games rarely reach."""

import pytest

from turnkeeper_engines.board import choose, replay
from turnkeeper_engines.types import IllegalMove

AMPLE_MS = 60_000  # The level limits the effort, so results do not depend on the clock.


def game_after(uid, variants, moves):
    return replay(uid, variants.split(), moves.split())


def strong_move(game):
    return choose(game, AMPLE_MS, level="strong", seed=0).move


@pytest.mark.parametrize("uid", ["gomoku", "pente"])
@pytest.mark.parametrize("opening", ["h8", "h8,h9", "h9,a1,h8", "i1,a1,h8", "h8,h8,h9", "pass"])
def test_swap_2_refuses_an_unfinished_or_unordered_opening(uid, opening):
    with pytest.raises(IllegalMove):
        game_after(uid, "swap-2", opening)


def test_swap_2_can_use_the_last_two_cells():
    assert game_after("gomoku", "swap-2", "o14,a1,o15").player == 2


def test_swap_2_cannot_reuse_a_cell_captured_in_the_same_turn():
    game = game_after("pente", "swap-2", "b1,a1,c1")
    with pytest.raises(IllegalMove):
        game.play("d1,b1")
    game.play("d1,h8")
    assert {"b1", "c1"} <= set(game.legal_moves())


@pytest.mark.parametrize("uid", ["gomoku", "pente"])
def test_a_strong_opening_is_taken_over(uid):
    assert strong_move(game_after(uid, "swap-2", "g8,a1,h8")) == "pass"


@pytest.mark.parametrize("uid", ["gomoku", "pente"])
def test_an_open_three_is_blocked(uid):
    game = game_after(uid, "swap-1st", "g8 a1 h8 a15 i8")
    assert strong_move(game) in {"f8", "j8"}


def test_gomoku_sees_no_threat_in_a_line_of_six():
    game = game_after("gomoku", "swap-1st", "a8 a1 b8 c1 c8 o1 e8 o15 f8 a15")
    assert choose(game, AMPLE_MS, level="strong", seed=0).value < 1
    game.play("d8")
    assert game.winner is None


def test_pente_breaks_a_five_in_overtime():
    game = game_after("pente", "swap-1st overtime-capture", "d8 f10 e8 a1 f8 a15 f9 o1 g8 o15 h8")
    assert game.winner is None
    assert strong_move(game) == "f7"


# Seat 1 has d8 to g8, but a fifth stone on h8 would pair with h9 between h7 and h10.
FALSE_FOUR = "d8 c8 e8 h7 f8 h10 h9 f2 a15 g2 g8"


def test_pente_defends_when_its_own_five_would_capture_itself():
    game = game_after("pente", "swap-1st self-capture", f"{FALSE_FOUR} h2")
    assert strong_move(game) in {"e2", "i2"}


def test_pente_ignores_a_five_that_would_capture_itself():
    game = game_after("pente", "swap-1st self-capture", f"{FALSE_FOUR} h2 o15")
    assert choose(game, AMPLE_MS, level="strong", seed=0).value == 1


def test_a_havannah_ring_may_enclose_its_own_stone():
    game = game_after("havannah", "size-4", "d4 a1 d3 a3 c3 g1 c4 g3 d5 d1 e4 d7")
    assert game.winner is None
    game.play("e3")
    assert game.winner == [1]


def test_tumbleweed_refuses_an_unfinished_setup():
    with pytest.raises(IllegalMove):
        game_after("tumbleweed", "free-neutral", "a1,b2")


def test_tumbleweed_values_a_central_start_above_a_corner():
    def second_seats_chance(setup):
        return choose(game_after("tumbleweed", "", setup), AMPLE_MS, level="strong", seed=0).value

    assert second_seats_chance("g7,a1") < 0.4 < 0.6 < second_seats_chance("a1,g7")
