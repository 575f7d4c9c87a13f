"""How fast the Dice Chess engine is, in CPU time on one thread. Run `make dicechess-speed`."""

import argparse
import json
import shlex
import statistics
import subprocess
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.dicechess_loops import Positions
from benchmarks.speed.engine import WIDE_ROLL
from turnkeeper_engines.dicechess import choose, legal_turns

WIDE_POSITIONS = {
    "206,929 turns": "8/1b3r2/8/q5r1/3q4/8/1K5k/7q b - - 3 6 rqq",  # It is won at once.
    "138,391 turns": WIDE_ROLL,
}
BUDGETS_MS = (0, 1, 10, 30, 100)


def cpu_seconds(work: Callable[[], object]) -> float:
    started = time.thread_time()
    work()
    return time.thread_time() - started


def rate(work: Callable[[], int], count: int) -> int:
    return round(count / statistics.median(cpu_seconds(work) for _ in range(301)))


def worst_overrun_ms(dfens: list[str], *, with_list: bool) -> float:
    """In CPU time, so run it on a quiet machine: time spent descheduled would hide an overrun."""
    overruns = []
    for dfen in dfens:
        allowed = legal_turns(dfen) if with_list else None
        for budget_ms in BUDGETS_MS:
            spent_ms = 1000 * cpu_seconds(partial(choose, dfen, budget_ms, allowed=allowed))
            overruns.append(spent_ms - budget_ms)
    return round(max(overruns), 2)


def measure(dfens: list[str]) -> dict[str, object]:
    positions = Positions(dfens)
    choose(dfens[0], 0)  # Loads the weights.
    instant = statistics.fmean(cpu_seconds(partial(choose, dfen, 0)) for dfen in dfens)
    groups = {name: [dfen] for name, dfen in WIDE_POSITIONS.items()} | {"games": dfens[::10]}
    return {
        "outcomes": positions.count_outcomes(),
        "king_capture_rolls": positions.count_capture_rolls(),
        "positions_per_second": rate(positions.count_outcomes, len(dfens)),
        "king_capture_per_second": rate(positions.count_capture_rolls, len(dfens)),
        "instant_move_ms": round(1000 * instant, 3),
        "worst_overrun_ms": {
            name: {
                "own_rules": worst_overrun_ms(group, with_list=False),
                "allowed_list": worst_overrun_ms(group, with_list=True),
            }
            for name, group in groups.items()
        },
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("positions", type=Path, help="a file with one DFEN a line")
    parser.add_argument("--peer", help="a command that takes the file and prints its rates as JSON")
    arguments = parser.parse_args()
    figures = measure(arguments.positions.read_text(encoding="utf-8").splitlines())
    if arguments.peer:
        command = [*shlex.split(arguments.peer), str(arguments.positions)]
        figures["peer"] = json.loads(subprocess.check_output(command))
    print(json.dumps(figures, indent=2))


if __name__ == "__main__":
    main()
