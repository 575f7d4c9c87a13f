"""CPU from process start, beside the textbook stack."""

import json
import statistics
from functools import partial

from benchmarks.speed.built import STOCK_PACKAGES, built_packages, launch
from benchmarks.speed.rig import PING, rig
from benchmarks.speed.warm import dice_turns
from tests.support.fixtures import job_of, sqs_event
from turnkeeper.abstractplay.key import raw_key
from turnkeeper_engines.catalog import CATALOG

ROUNDS = 15
# Each ends by printing its CPU time, so that the interpreter's shutdown is left out.
ANSWER = """
import json, sys, time
from {module} import handler
assert handler(json.load(sys.stdin), None)["statusCode"] == {status}
print(time.process_time())
"""
IMPORT = """
import time
import benchmarks.speed.textbook
print(time.process_time())
"""
# The engine's process is counted too. Its search is the instant one, which takes no time.
UP_TO_THE_SEARCH = """
import json, os, resource, sys, time
from functions.worker.app import handler
from turnkeeper.engine.roster import INSTANT, Roster

def stop_at_the_search(roster, question):
    assert roster.instant(question).engine == INSTANT
    roster.close()
    print(time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), flush=True)
    os._exit(0)

Roster.choose = stop_at_the_search
handler(json.load(sys.stdin), None)
"""


def side_by_side(ours, theirs):
    """Takes turns, so that both meet the same machine. The first round writes the bytecode."""
    rounds = [(ours(), theirs()) for _ in range(ROUNDS + 1)][1:]
    return tuple(statistics.median(column) for column in zip(*rounds, strict=True))


def rows():
    for tls in (False, True):
        with rig(tls=tls) as deployment:
            yield from measure(deployment, tls)


def measure(deployment, tls):
    site, over = deployment.abstractplay, ", over TLS" if tls else ""
    key = raw_key(site.settings()["public_key"]).hex()

    def milliseconds(packages, script, event):
        child = launch(packages, deployment.environment | {"TEXTBOOK_KEY": key}, "-c", script)
        return 1000 * float(child.communicate(json.dumps(event))[0].splitlines()[-1])

    def new_game(game):
        return site.move_payload(site.start_game(game, (), bot_seat=1, opponent="manual"))

    def answer(packages, module, event, status):
        return milliseconds(packages, ANSWER.format(module=module, status=status), event())

    def worker(game):
        job = next(dice_turns(deployment.dicechess))[1] if game == "dicechess" else None
        event = sqs_event((job or job_of(new_game(game))).to_json())
        return milliseconds(built_packages(), UP_TO_THE_SEARCH, event)

    requests = [("Cold move webhook", lambda: deployment.webhook_event(new_game("hex")), 202)]
    for name, event, status in requests if tls else [("Cold ping", PING.copy, 200), *requests]:
        ours, theirs = side_by_side(
            partial(answer, built_packages(), "functions.webhook.app", event, status),
            partial(answer, STOCK_PACKAGES, "benchmarks.speed.textbook", event, status),
        )
        yield name + over, f"{ours:.0f} ms against {theirs:.0f} ms: {theirs / ours:.2f}x less"

    slowest = max([*CATALOG, "dicechess"], key=lambda game: min(worker(game) for _ in range(3)))
    ours, theirs = side_by_side(
        partial(worker, slowest), partial(milliseconds, STOCK_PACKAGES, IMPORT, {})
    )
    yield (
        f"Cold worker up to its search{over} (slowest: {slowest})",
        f"{ours:.0f} ms against the textbook's import, {theirs:.0f} ms: {ours / theirs:.2f} of it",
    )
