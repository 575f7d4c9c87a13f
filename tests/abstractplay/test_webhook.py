import base64
import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from turnkeeper.aws.webhook import handle
from turnkeeper.errors import Unavailable

CHALLENGE = {
    "verb": "challenge",
    "metaGame": "abande",
    "variants": [],
    "clockStart": 72,
    "clockInc": 24,
    "clockMax": 168,
    "challengers": ["rival"],
}
MOVE = {
    "verb": "move",
    "metaGame": "abande",
    "variants": [],
    "gameid": "game-1",
    "clockCurr": 48,
    "numPlayers": 2,
    "moves": [["a1", "b2"], ["c3"]],
    "context": [],
}


def event(body, headers):
    return {
        "requestContext": {"http": {"method": "POST"}},
        "headers": headers,
        "body": body.decode(),
    }


@pytest.fixture
def post(abstractplay):
    def post(bot, payload):
        body = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
        answer = handle(event(body, abstractplay.sign(body)), bot)
        return answer["statusCode"], json.loads(answer["body"]).get("error")

    return post


def test_a_ping_needs_no_signature_and_no_settings():
    answer = handle({"requestContext": {"http": {"method": "GET"}}})
    assert (answer["statusCode"], json.loads(answer["body"])) == (200, {"operational": True})


def test_a_move_is_queued_and_then_answered(bot, post):
    assert post(bot, MOVE | {"numPlayers": 3, "variants": ["libre"]}) == (202, None)
    [job] = bot.correspondence_queue.jobs
    assert job.model_dump(exclude_defaults=True) == {
        "platform": "abstractplay",
        "game": "abande",
        "game_id": "game-1",
        "ply": 3,
        "moves": ["a1", "b2", "c3"],
        "context": [],
        "players": 3,
        "variants": ["libre"],
        "noticed_at": pytest.approx(time.time(), abs=600),
        "deadline": pytest.approx(job.noticed_at + 47.5 * 3600, abs=0.01),
    }


def test_the_exact_bytes_are_verified_however_they_arrive(bot, abstractplay):
    body = json.dumps(MOVE | {"note": "Zoë"}, indent=3, ensure_ascii=False).encode() + b"\r\n"
    headers = {name.lower(): value for name, value in abstractplay.sign(body).items()}
    encoded = event(base64.b64encode(body), headers) | {"isBase64Encoded": True}
    assert [handle(each, bot)["statusCode"] for each in (event(body, headers), encoded)] == [
        202
    ] * 2


def test_unsigned_and_forged_requests_queue_nothing(bot, abstractplay):
    body = json.dumps(MOVE).encode()
    for headers in ({}, None, abstractplay.sign(body + b" "), abstractplay.sign(body, now=1)):
        assert handle(event(body, headers), bot)["statusCode"] == 401
    assert handle(event(b"not even JSON", {}), bot)["statusCode"] == 401
    assert bot.correspondence_queue.jobs == []


@pytest.mark.parametrize(
    ("payload", "status", "cause"),
    [
        (b"{", 400, "Invalid JSON"),
        (b"[" * 100_000, 400, "Invalid JSON"),
        (MOVE | {"verb": "dance"}, 400, "verb"),
        (MOVE | {"gameid": "../x"}, 400, "gameid"),
        (MOVE | {"moves": ["a1"]}, 400, "moves"),
        (MOVE | {"moves": [["a1", "b2"]] * 5001}, 400, "longer than 10000 plies"),
        (MOVE | {"context": "x" * 300_000}, 413, "too large"),
    ],
    ids=range(7),
)
def test_a_bad_body_is_refused_with_its_cause(bot, post, payload, status, cause):
    answer = post(bot, payload)
    assert answer[0] == status
    assert cause in answer[1]
    assert bot.correspondence_queue.jobs == []


def test_a_move_that_cannot_be_queued_is_not_acknowledged(bot, post, log):
    def send(job):
        raise Unavailable("down")

    bot.correspondence_queue.send = send
    assert post(bot, MOVE)[0] == 503
    assert log.alarms == ["MoveFailed"]


@pytest.mark.parametrize(
    ("keys", "change", "reason"),
    [
        ({}, {"metaGame": "chess"}, "'chess'"),
        ({}, {"metaGame": "dicechess"}, "'dicechess'"),
        ({}, {"variants": ["size-5"]}, "'size-5'"),
        ({}, {"variants": ["hex", "snub"]}, "snub"),
        ({}, {"challengers": ["a", "b"]}, "one opponent"),
        ({"games": {"abande": {"variants": ["hex"]}}}, {"variants": ["snub"]}, "'snub'"),
        ({"games": {"pigs": {"engine": "mine"}}}, {"metaGame": "pigs"}, "at the same time"),
        ({"min_clock_hours": 100}, {}, "clock"),
        ({"max_clock_hours": 24}, {}, "clock"),
        ({"block": ["RIVAL"]}, {}, "opponent"),
        ({"allow": ["friend"]}, {}, "opponent"),
        ({"max_games_per_day": 0}, {}, "max_games_per_day"),
        ({"credentials": False}, {}, "waiting"),
    ],
)
def test_a_challenge_is_declined_and_the_reason_logged(
    make_bot, abstractplay, post, log, keys, change, reason
):
    bot = make_bot(abstractplay, **keys)
    assert post(bot, CHALLENGE | change)[0] == 400
    assert reason in log.said("Declined")[0]["reason"]
    assert bot.slots.all() == []


def test_a_paused_bot_declines_challenges_but_takes_moves(bot, post):
    bot.controls.set_paused(True)
    assert [post(bot, CHALLENGE), post(bot, MOVE)] == [(400, "the bot is paused"), (202, None)]
    bot.controls.set_paused(False)
    assert post(bot, CHALLENGE | {"variants": ["libre"]}) == (200, None)


def test_the_caps_hold_across_simultaneous_invocations(make_bot, abstractplay, post):
    bots = [make_bot(abstractplay, max_games=3, max_games_per_opponent=2) for _ in range(8)]

    def challenge(number):
        return post(bots[number], CHALLENGE | {"challengers": [f"rival-{number % 2}"]})[0]

    with ThreadPoolExecutor(8) as pool:
        assert sorted(pool.map(challenge, range(8))) == [200] * 3 + [400] * 5
    assert len({slot.opponents[0] for slot in bots[0].slots.all()}) == 2


@pytest.fixture
def function(bot, cloud, tmp_path):
    """Gives the statuses from a new process, and the modules that it loaded."""

    def function(settings, *events):
        script = f"""
import json, sys
from turnkeeper.aws.webhook import handle
print(json.dumps([[handle(event)["statusCode"] for event in {events!r}], [*sys.modules]]))
"""
        (tmp_path / "turnkeeper.toml").write_text(settings, encoding="utf-8-sig", newline="\r\n")
        environment = os.environ | {
            "AWS_ENDPOINT_URL": cloud.url,
            "TURNKEEPER_SETTINGS_FILE": str(tmp_path / "turnkeeper.toml"),
            "TURNKEEPER_TABLE": bot.table_name,
            "TURNKEEPER_CORRESPONDENCE_QUEUE": bot.correspondence_queue_url,
        }
        output = subprocess.check_output([sys.executable, "-c", script], env=environment)
        return json.loads(output.splitlines()[-1])

    return function


def signed(site, payload):
    body = json.dumps(payload).encode()
    return event(body, site.sign(body))


def test_the_function_loads_no_engine_and_for_a_move_no_models(abstractplay, function):
    settings = f"[abstractplay]\npublic_key = {abstractplay.settings()['public_key']!r}\n"
    statuses, modules = function(settings, signed(abstractplay, MOVE))
    assert statuses == [202]
    assert not {"pydantic", "boto3", "aws_lambda_powertools"} & {*modules}
    statuses, modules = function(settings, signed(abstractplay, CHALLENGE | {"metaGame": "chess"}))
    engines = {name.split(".")[1] for name in modules if name.startswith("turnkeeper_engines.")}
    assert (statuses, engines) == ([400], {"catalog", "request", "types"})


@pytest.mark.parametrize(("settings", "status"), [("[abstractplay]", 401), ("[dicechess]", 404)])
def test_the_function_trusts_only_the_site_by_default(abstractplay, function, settings, status):
    assert function(settings, signed(abstractplay, MOVE))[0] == [status]
