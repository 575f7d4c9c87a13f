"""The engines as `sam build` compiles them against the checkout's own build.

The two take turns at short searches, so that each pair of them meets the same machine.
"""

import json
import os
import statistics
import subprocess
import sys
import time

from benchmarks.speed.built import built_packages, launch
from benchmarks.speed.engine import drawn_out
from turnkeeper_engines.catalog import CATALOG

ROUNDS = 11
SEARCH = {"op": "move", "budget_ms": 200, "seed": 1}
MIDDLE_GAME = "r1bq1rk1/pp2bppp/2n1pn2/2pp4/3P4/2PBPN2/PP1N1PPP/R1BQ1RK1 w - - 0 9 PNQ"
ENGINE = ("-m", "turnkeeper_engines")


def speed(engine, position):
    """Nodes a second."""
    began = time.perf_counter()
    print(json.dumps(position | SEARCH), file=engine.stdin, flush=True)
    return json.loads(engine.stdout.readline())["nodes"] / (time.perf_counter() - began)


def searched_position(engine, game):
    """A forced move, and some first moves, are not searched."""
    early = (drawn_out(game, [], plies) for plies in range(6, 20))
    return next(position for position in early if speed(engine, position))


def rows():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with (
        subprocess.Popen([sys.executable, *ENGINE], **pipes) as local,
        launch(built_packages(), dict(os.environ), *ENGINE) as built,
    ):
        positions = [{"game": "dicechess", "dfen": MIDDLE_GAME}]
        positions += [searched_position(local, game) for game in CATALOG]
        shares = sorted(
            (statistics.median(speed(built, p) / speed(local, p) for _ in range(ROUNDS)), p["game"])
            for p in positions
        )
    lowest = ", ".join(f"{game} {share:.2f}" for share, game in shares[:3])
    mean = statistics.geometric_mean(share for share, _ in shares)
    yield (
        f"Search speed in the layer, as a share of the local build's, in {len(shares)} games",
        f"Geometric mean {mean:.2f}; lowest {lowest}",
    )
