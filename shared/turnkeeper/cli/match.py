import json
import os
import secrets
from contextlib import closing
from typing import TYPE_CHECKING, Any

import click

from turnkeeper.errors import UserError
from turnkeeper_engines.request import MAX_BUDGET_MS
from turnkeeper_engines.types import DICECHESS, LEVELS, BadPosition

if TYPE_CHECKING:
    from turnkeeper.match.contest import Entrant
    from turnkeeper.match.statistics import Score

BUDGET = click.IntRange(0, MAX_BUDGET_MS)


@click.command("match", context_settings={"show_default": True})
@click.argument("game")
@click.argument("a")
@click.argument("b")
@click.option("--games", type=click.IntRange(2, 10**6), default=100, help="Rounded up to pairs.")
@click.option("--budget-ms", type=BUDGET, default=100, help="Thinking time for each move.")
@click.option("--budget-ms-b", type=BUDGET, help="Another thinking time for B.")
@click.option("--variant", "variants", multiple=True, help="May be repeated.")
@click.option("--opening", type=click.IntRange(0, 999), default=2, help="Random plies (boards).")
@click.option("--jobs", type=click.IntRange(1, 256), default=os.cpu_count(), help="Games at once.")
@click.option("--seed", type=int, help="Fixes the dice and the openings.")
@click.option(
    "--sprt",
    type=(float, float),
    metavar="LOW HIGH",
    help="Stop once it is clear which of these Elo differences is nearer the truth.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
def command(
    game: str,
    a: str,
    b: str,
    games: int,
    budget_ms: int,
    budget_ms_b: int | None,
    variants: tuple[str, ...],
    opening: int,
    jobs: int,
    seed: int | None,
    sprt: tuple[float, float] | None,
    as_json: bool,
) -> None:
    """Play engine A against engine B.

    GAME is dicechess or an Abstract Play game. An engine is a built-in level (random, beginner,
    casual, strong, best), a Python class (engines/mine.py:Mine) or a command in quotes.
    For a game that is not built in, A also supplies the rules.
    """
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    from turnkeeper.match.contest import Entrant, play_pairs
    from turnkeeper.match.statistics import Score

    _check(game, variants, (a, b), sprt)
    console = Console(stderr=True, markup=False, highlight=False)
    entrants = (
        Entrant(a, budget_ms, console.print),
        Entrant(b, budget_ms if budget_ms_b is None else budget_ms_b, console.print),
    )
    seed = secrets.randbits(32) if seed is None else seed
    pairs = (games + 1) // 2
    score, verdict = Score(), None
    results = play_pairs(
        game, variants, entrants, pairs=pairs, jobs=min(jobs, pairs), seed=seed,
        opening_plies=opening,
    )  # fmt: skip
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with closing(results), Progress(*columns, console=console, transient=True) as progress:
        bar = progress.add_task("", total=2 * pairs)
        for pair in results:
            score.add_pair(*pair)
            progress.update(bar, completed=score.games, description=f"{score.mean:.1%}")
            if sprt and (verdict := score.sequential_verdict(*sprt)):
                break
    result = {"game": game, "seed": seed, "sprt": verdict} | _summarise(score, entrants)
    click.echo(json.dumps(result) if as_json else _in_words(result))


def _check(
    game: str, variants: tuple[str, ...], engines: tuple[str, str], sprt: tuple[float, float] | None
) -> None:
    from turnkeeper.engine.spec import find_fault
    from turnkeeper_engines.catalog import CATALOG, check_variants

    if sprt and not -1000 <= sprt[0] < sprt[1] <= 1000:
        raise UserError("--sprt takes two Elo differences within 1000, the lower first, as in 0 20")
    if game == DICECHESS and variants:
        raise UserError("dicechess has no variants")
    try:
        if game in CATALOG or (game != DICECHESS and set(engines) & set(LEVELS)):
            check_variants(game, variants)
    except BadPosition as error:
        raise UserError(str(error)) from error
    for engine in engines:
        if fault := find_fault(engine):
            raise UserError(f"{fault}. The built-in levels are {', '.join(LEVELS)}.")


def _summarise(score: "Score", entrants: "tuple[Entrant, Entrant]") -> dict[str, Any]:
    from turnkeeper.match.statistics import elo

    return {
        "games": score.games,
        "won": score.won,
        "drawn": score.drawn,
        "lost": score.lost,
        "score": score.mean,
        "score_interval": score.interval(),
        "elo": elo(score.mean),
        "elo_interval": [elo(end) for end in score.interval()],
    } | {
        side: {
            "engine": entrant.engine,
            "ms_per_move": 1000 * entrant.seconds / max(1, entrant.moves),
            "forfeits": entrant.forfeits,
        }
        for side, entrant in zip("ab", entrants, strict=True)
    }


def _in_words(result: dict[str, Any]) -> str:
    low, high = result["score_interval"]
    elo, elo_low, elo_high = (
        "unbounded" if value is None else f"{value:+.0f}"
        for value in (result["elo"], *result["elo_interval"])
    )
    lines = [
        "{games} games of {game}, seed {seed}: A won {won}, drew {drawn}, lost {lost}".format_map(
            result
        ),
        f"Score  {result['score']:.1%}  (95%: {low:.1%} to {high:.1%})",
        f"Elo    {elo}  (95%: {elo_low} to {elo_high})",
    ]
    for side in "ab":
        entrant = result[side]
        lines.append(
            f"{side.upper()}      {entrant['engine']}, {entrant['ms_per_move']:.1f} ms a move"
        )
        lines += [f"       forfeited {n}: {why!r}" for why, n in entrant["forfeits"].most_common(3)]
    if result["sprt"]:
        lines.append(f"Stopped early: the {result['sprt']} Elo difference fits.")
    return "\n".join(lines)
