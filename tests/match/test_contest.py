import random
import threading
import tracemalloc
from contextlib import closing

from turnkeeper.match import contest
from turnkeeper.match.contest import Entrant, play_pairs
from turnkeeper_engines.request import Request


def pairs_of(game, entrants, count):
    return closing(play_pairs(game, (), entrants, pairs=count, jobs=1, seed=0, opening_plies=0))


def test_pairs_are_dealt_only_as_they_are_needed():
    entrants = (Entrant("random", 0, print), Entrant("random", 0, print))
    tracemalloc.start()
    try:
        with pairs_of("dicechess", entrants, 100_000) as results:
            next(results)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 20_000_000


def test_a_match_that_is_stopped_abandons_its_games(monkeypatch):
    first_luck = random.Random(0).getrandbits(64)
    endless, finished = threading.Event(), []

    def play_game(game, variants, seats, luck, *_):
        if luck != first_luck:
            endless.set()
            for _ in range(20_000):
                seats[0].move(Request(game), list)
            finished.append(luck)
        return [1]

    monkeypatch.setattr(contest, "play_game", play_game)
    with pairs_of("hex", (Entrant("random", 0, print),) * 2, 2) as results:
        assert next(results) == (1, 0)
        assert endless.wait(60)
    assert not finished
