import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from tests.support.engines import named
from turnkeeper.cli import main

EXAMPLES = Path(__file__).parents[2] / "examples" / "engines"
FIRST_MOVE = str(EXAMPLES / "first_move.sh")


def match(*arguments):
    quick = ("--budget-ms", "0", "--seed", "1", "--games", "20", "--jobs", "2")
    return CliRunner().invoke(main, ["match", *quick, *arguments])


def result_of(*arguments):
    played = match(*arguments, "--json")
    assert played.exit_code == 0, played.output
    return json.loads(played.stdout)


@pytest.mark.parametrize(
    ("game", "a", "b"),
    [
        ("dicechess", "best", "random"),
        ("dicechess", f"{EXAMPLES}/greedy.py:Greedy", "random"),
        ("breakthrough", "best", FIRST_MOVE),
        ("complica", f"{EXAMPLES}/complica.py:Complica", FIRST_MOVE),
    ],
)
def test_the_better_engine_wins(game, a, b):
    result = result_of(game, a, b)
    assert result["won"] + result["drawn"] + result["lost"] == result["games"] == 20
    assert result["score_interval"][0] < result["score"] > 0.6
    assert result["a"]["forfeits"] == result["b"]["forfeits"] == {}


@pytest.mark.parametrize("game", ["dicechess", "hex"])
def test_paired_luck_makes_an_engine_even_with_itself(game):
    result = result_of(game, named("First"), named("First"), "--games", "6")
    assert (result["score"], result["elo"]) == (0.5, 0)


@pytest.mark.parametrize("engine", ["Cheats", "Crashes"])
def test_a_failing_engine_forfeits_and_the_result_says_why(engine):
    played = match("hex", "random", named(engine), "--games", "2")
    assert "A won 2" in played.stdout
    assert "forfeited" in played.stdout


def test_a_dead_end_is_a_loss_and_no_forfeit():
    # This seed's first opening fills the board without a winner.
    result = result_of(
        "havannah", "best", "best", "--variant", "size-4", "--opening", "99", "--seed", "1785"
    )
    assert result["won"] == result["lost"] == 10
    assert result["a"]["forfeits"] == result["b"]["forfeits"] == {}


def test_a_sequential_test_stops_early():
    result = result_of("dicechess", "best", "random", "--games", "1000000", "--sprt", "0", "50")
    assert result["sprt"] == "high"
    assert result["games"] < 100


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("chess", "best", "best"), "chess"),
        (("chess", FIRST_MOVE, FIRST_MOVE), 'must answer "legal"'),
        (("hex", "best", "bets"), "'bets' is not a program"),
        (("hex", "best", "missing.py:X"), "missing.py does not exist"),
        (("hex", "best", "'open"), "cannot be read"),
        (("hex", "best", "best", "--variant", "size-5"), "size-5"),
        (("hex", "best", "best", "--sprt", "5", "0"), "lower first"),
    ],
)
def test_a_mistake_is_named(arguments, cause):
    played = match(*arguments)
    assert (played.exit_code, cause in played.stderr) == (1, True)
