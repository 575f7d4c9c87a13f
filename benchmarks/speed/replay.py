"""Replaying the longest recorded history of each game, beside the site's rules library."""

import time
import timeit

from benchmarks.board_library import Library
from tests.reference import read_lines
from turnkeeper_engines.board import replay
from turnkeeper_engines.catalog import CATALOG

REPEATS = 4  # The best counts, which lets the library's JIT warm up.


def longest(uid):
    records = read_lines(f"abstractplay/games/{uid}.jsonl.gz")
    record = max(records, key=lambda record: len(record["plies"]))
    return uid, record["variants"], [ply["played"] for ply in record["plies"]], record.get("state0")


def our_milliseconds(history):
    once = timeit.repeat(lambda: replay(*history), timer=time.thread_time, number=1, repeat=REPEATS)
    return 1000 * min(once)


def rows(peer):
    histories = {uid: longest(uid) for uid in CATALOG}
    ours = {uid: our_milliseconds(history) for uid, history in histories.items()}
    slowest = max(ours, key=ours.get)
    yield "Replaying each game's longest history", f"{ours[slowest]:.1f} ms at most ({slowest})"
    if peer:
        library = Library(peer)
        with library.process:
            ratios = sorted(
                (min(library.replay(*history)["cpu_ms"] for _ in range(REPEATS)) / ours[uid], uid)
                for uid, history in histories.items()
            )
        least, middle, most = ratios[0], ratios[len(ratios) // 2], ratios[-1]
        yield (
            "The same, times faster than the site's library",
            f"{least[0]:.0f} ({least[1]}) to {most[0]:,.0f} ({most[1]}); median {middle[0]:.0f}",
        )
