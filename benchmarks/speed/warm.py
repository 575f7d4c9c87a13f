"""A warm turn: our own CPU, and the calls to AWS."""

import json
import os
import statistics
import time
from collections import Counter
from contextlib import contextmanager

from benchmarks.speed.built import built_packages, launch
from benchmarks.speed.engine import drawn_out
from benchmarks.speed.rig import listed, rig
from tests.support.fixtures import job_of, sqs_event
from turnkeeper.dicechess.models import ply_of
from turnkeeper.turns.job import Job

TURNS = 100
SWEEPS_AN_HOUR = 4
# The servers and the engine run elsewhere, so this process's CPU is ours alone. Its logs and
# metrics are part of the cost, and come before the line with the result.
FUNCTION = """
import json, sys, time
from functions.{name}.app import handler
marks = []
if "{name}" == "worker":
    from turnkeeper.turns import play
    celebrate = play._celebrate  # The first thing after the site's answer.
    play._celebrate = lambda *facts: (marks.append(time.process_time()), celebrate(*facts))
for line in sys.stdin:
    began = time.process_time()
    reply = handler(json.loads(line), None)
    marks.append(time.process_time())
    print("=", json.dumps([[1000 * (mark - began) for mark in marks], reply]), flush=True)
    marks.clear()
"""


@contextmanager
def core_apart():
    """Keeps this process's stand-ins off one core: real services do not evict our caches."""
    *others, core = sorted(os.sched_getaffinity(0))
    os.sched_setaffinity(0, others or [core])
    try:
        yield core
    finally:
        os.sched_setaffinity(0, [*others, core])


@contextmanager
def function(name, core, environment, succeeded):
    """Gives a call that takes an event, and returns the milliseconds spent up to each mark."""
    with launch(built_packages(), environment, "-c", FUNCTION.format(name=name)) as child:
        os.sched_setaffinity(child.pid, [core])

        def invoke(event):
            print(json.dumps(event), file=child.stdin, flush=True)
            spent, reply = json.loads(next(line for line in child.stdout if line[0] == "=")[1:])
            assert reply.items() >= succeeded.items(), reply
            return spent

        yield invoke


def board_turns(site, game, variants, opening):
    """Each game's turns by number, with their payloads."""
    while True:
        game_id = site.start_game(game, variants, bot_seat=1, moves=opening, opponent="manual")
        for turn in range(8):
            if site.game(game_id).winner:
                break
            yield turn, site.move_payload(game_id)
            if not site.game(game_id).winner:
                site.play_opponent(game_id)


def hex_turns(site, size, plies):
    # Row by row with the last rows left empty, where neither side can have joined its edges.
    cells = [f"{chr(97 + x)}{y + 1}" for y in range(size) for x in range(size - 1)]
    return board_turns(site, "hex", [f"size-{size}"], cells[:plies])


def long_turns(site, game, plies):
    moves = drawn_out(game, [], plies)["moves"]
    assert len(moves) == plies
    return board_turns(site, game, [], moves)


def dice_turns(site):
    while True:
        game = site.game(site.start_game(opponent="manual"))
        turn = 0
        while not game.over:
            if not game.turns:
                time.sleep(0.01)
            elif " w " not in game.dfen:
                site.play_opponent(game.id)
            else:
                now, ply = time.time(), ply_of(game.dfen)
                facts = {"game_id": game.id, "ply": ply, "dfen": game.dfen, "noticed_at": now}
                yield turn, Job(platform="dicechess", game="dicechess", deadline=now + 300, **facts)
                turn += 1


def rows():
    built_packages()
    with (
        core_apart() as core,
        rig(tls=True) as deployment,
        function("webhook", core, deployment.environment, {"statusCode": 202}) as webhook,
        function("worker", core, deployment.environment, {"batchItemFailures": []}) as worker,
    ):
        board, dice, _, bot, calls = deployment
        before = calls.copy()
        for _ in range(SWEEPS_AN_HOUR):
            bot.sweeper.sweep(60)
        yield "Sweeper, an idle hour", listed(calls - before)

        def from_the_queue(job):
            return 0, *worker(sqs_event(job.to_json()))

        def from_the_webhook(payload):
            return *webhook(deployment.webhook_event(payload)), *from_the_queue(job_of(payload))[1:]

        for name, turns, play in (
            ("Dice Chess", dice_turns(dice), from_the_queue),
            ("Hex at ply 10", hex_turns(board, 11, 10), from_the_webhook),
            ("19x19 Hex at ply 300", hex_turns(board, 19, 300), from_the_webhook),
            ("Lines of Action at ply 3,000", long_turns(board, "loa", 3000), from_the_webhook),
        ):
            times, counted = [], Counter()
            while len(times) < TURNS:
                turn, notice = next(turns)
                before, moves = calls.copy(), board.tally().moves + dice.tally().moves
                spent = play(notice)
                assert board.tally().moves + dice.tally().moves == moves + 1
                # A game's first turn also opens its books.
                if turn:
                    times.append(spent)
                    counted[listed(calls - before)] += 1
            queued, sent, settled = map(statistics.median, zip(*times, strict=True))
            before_it = f", after {queued:.1f} in the webhook" if queued else ""
            yield (
                f"Warm turn: {name}",
                f"{sent:.1f} ms up to the site's answer{before_it}; {settled - sent:.1f} more to "
                f"log it and close the claim; {counted.most_common(1)[0][0]}",
            )
