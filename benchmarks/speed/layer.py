"""The engines as `sam build` compiles them against the checkout's own build.

The two take turns, and each is credited with its best round, in nodes a CPU second.
"""

import json
import os
import resource
import subprocess
import sys

from benchmarks.speed.built import built_packages, launch
from benchmarks.speed.engine import drawn_out
from turnkeeper_engines.request import Request

ROUNDS = 9
BUDGET_MS = 1500
MIDDLE_GAME = "r1bq1rk1/pp2bppp/2n1pn2/2pp4/3P4/2PBPN2/PP1N1PPP/R1BQ1RK1 w - - 0 9 PNQ"
ENGINE = ("-m", "turnkeeper_engines")


def local():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    return subprocess.Popen([sys.executable, *ENGINE], text=True, **pipes)


def deployed():
    return launch(built_packages(), dict(os.environ), *ENGINE)


def speed(start, request: Request) -> float:
    engine = start()
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    reply = json.loads(engine.communicate(request.to_json() + "\n")[0])
    return reply["nodes"] / (sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)


def rows():
    ratios = []
    for game in ("dicechess", "abande", "breakthrough", "hex", "gomoku", "reversi"):
        # Some first moves are not searched.
        start = (
            {"game": game, "dfen": MIDDLE_GAME} if game == "dicechess" else drawn_out(game, [], 6)
        )
        request = Request(**start, budget_ms=BUDGET_MS, seed=1)
        results = [(speed(local, request), speed(deployed, request)) for _ in range(ROUNDS)]
        ours, built = map(max, zip(*results, strict=True))
        ratios.append(f"{game} {built / ours:.2f}")
    yield "Search speed in the layer, as a share of the local build's", ", ".join(ratios)
