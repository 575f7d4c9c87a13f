import base64
import json

import pytest
import requests
from nacl.signing import VerifyKey

from tests.reference import read_lines
from tests.sandbox.clients import AbstractPlayClient, Inbox, wait_until
from turnkeeper.sandbox import AbstractPlaySandbox, Tally
from turnkeeper_engines import board


@pytest.fixture
def site(request):
    with AbstractPlaySandbox(**getattr(request, "param", {})) as site:
        yield site


@pytest.fixture
def bot(site):
    return AbstractPlayClient(site)


@pytest.fixture
def inbox(site):
    with Inbox().listening(site) as inbox:
        yield inbox


def history(record):
    return [position["lastmove"] for position in json.loads(record["state"])["stack"][1:]]


def test_a_challenge_is_signed_and_only_200_accepts_it(site, inbox):
    inbox.challenge_status = 202
    assert site.challenge("abande", ["size-5"], challenger="Zoë") is None
    headers, body = inbox.raw()
    key = VerifyKey(base64.b64decode(site.settings()["public_key"].split()[1])[-32:])
    signed = f"{headers['X-Signature-Timestamp']}.{headers['X-Signature-Nonce']}.".encode() + body
    key.verify(signed, base64.b64decode(headers["X-Signature"]))
    assert body.decode() == (
        '{"verb":"challenge","metaGame":"abande","variants":["size-5"],'
        '"clockStart":72,"clockInc":24,"clockMax":168,"challengers":["Zoë"]}'
    )

    inbox.challenge_status = 200
    game_id = site.challenge("abande", ["size-5"])
    inbox.next()
    assert inbox.next() == {
        "verb": "move",
        "metaGame": "abande",
        "variants": ["size-5"],
        "gameid": game_id,
        "clockCurr": 72,
        "numPlayers": 2,
        "moves": [],
    }


def test_a_whole_game_against_the_random_opponent(site, bot, inbox):
    game = site.game(site.start_game("abande", ["hex"], bot_seat=2))
    submitted = 0
    while game.winner is None:
        moves = [move for round in inbox.next()["moves"] for move in round]
        move = board.replay("abande", ["hex"], moves).legal_moves()[0]
        assert bot.move(game.id, move, len(moves))[0] == 200
        submitted += 1
        wait_until(lambda: game.bot_to_move or game.winner)
    record = bot.record(game.id)
    assert board.replay("abande", ["hex"], history(record)).winner == record["winner"]
    assert record["toMove"] == ""
    result = {(1,): "lost", (2,): "won", (1, 2): "drawn"}[tuple(game.winner)]
    assert site.tally() == Tally(started=1, finished=1, moves=submitted, **{result: 1})


@pytest.mark.parametrize(
    ("change", "error"),
    [
        ({"client_secret": "guess"}, "invalid_client"),
        ({"scope": "default-m2m-resource-server-zssvzy/communicate"}, "invalid_scope"),
        ({"grant_type": "password"}, "unsupported_grant_type"),
    ],
)
def test_a_bad_grant_is_refused(bot, change, error):
    reply = bot.grant(**change)
    assert (reply.status_code, reply.json()) == (400, {"error": error})


def test_tokens_and_secrets_end(site, bot):
    game_id = site.start_game()
    site.revoke_tokens()
    assert bot.submit(game_id, "d4").status_code == 401
    site.switches.token_seconds = 0
    assert AbstractPlayClient(site).submit(game_id, "d4").status_code == 401
    site.switches.token_seconds = 3600
    site.fail_next("botQuery", "expire_token")
    assert AbstractPlayClient(site).submit(game_id, "d4").status_code == 401
    old = site.client_secret
    site.rotate_secret()
    assert bot.grant(client_secret=old).status_code == 400
    assert AbstractPlayClient(site).move(game_id, " D4")[0] == 200


def test_refusals_hide_inside_http_200(site, bot):
    ours = site.start_game(opponent="manual")
    waiting = site.start_game(bot_seat=2, opponent="manual")
    foreign = site.start_game(bot_id="someone-else")
    finished = site.start_game()
    site.resign_opponent(finished)
    me = site.client_id
    refusals = [
        (bot.move(ours, "z9"), 500, "Unable to apply move z9"),
        (bot.move(waiting, "d4"), 500, f"It is not bot {me}'s turn in game {waiting}"),
        (bot.move(foreign, "d4"), 500, f"Bot {me} is not a player in game {foreign}"),
        (bot.move(finished, "d4"), 500, f"Unable to load game {finished}"),
        (bot.move(ours, "d4", gameid="none"), 500, "Unable to load game none"),
        (bot.move(ours, "d4", metaGame=""), 400, "metaGame is required"),
        (bot.move(ours, "d4", verb="pie"), 400, "Unknown bot verb 'pie'"),
    ]
    site.switches.bot_deleted = True
    refusals.append((bot.move(ours, "d4"), 500, f"Unknown bot {me}"))
    for reply, status, message in refusals:
        assert reply == (status, {"message": message})
    assert bot.post(data="no content type").status_code == 415
    assert site.tally() == Tally(started=3, running=2, finished=1, won=1, refused=8)


@pytest.mark.parametrize("site", [{"spec_only": True}], indirect=True)
def test_spec_only_has_real_statuses_and_no_lookups(site, bot):
    game_id = site.start_game(opponent="manual")
    assert history(bot.submit(game_id, "d4").json()) == ["d4"]
    assert bot.submit(game_id, "d5").status_code == 500
    assert bot.get_game(game_id).status_code == 403


def test_the_answer_to_a_duplicate_notice_is_played_and_counted_stale(site, bot, inbox):
    site.fail_next("webhook", "duplicate_notice")
    game_id = site.start_game(opponent="manual")
    assert inbox.next()["moves"] == inbox.next()["moves"] == []
    bot.move(game_id, "d4", ply=0)
    site.play_opponent(game_id, "d5")
    assert site.tally().stale == 0
    assert bot.move(game_id, "c4", ply=0)[0] == 200
    site.play_opponent(game_id, "d6")
    bot.move(game_id, "b4")
    assert site.tally() == Tally(started=1, running=1, moves=3, stale=1, unlabelled=1)


def test_lost_and_unannounced_turns_show_only_in_the_list(site, bot, inbox):
    site.fail_next("webhook", "drop_notice")
    silent = [site.start_game(), site.start_game(announce=False)]
    announced = site.start_game()
    assert inbox.next()["gameid"] == announced

    def listed():
        return [game["id"] for game in bot.query("games", metaGame="abande", type="current").json()]

    assert listed() == [*silent, announced]
    site.switches.page_size = 1
    assert listed() == silent[:1]


def test_reads_can_lag(site, bot):
    game_id = site.start_game(opponent="manual")
    site.fail_next("get_game", "stale_read", times=2)
    assert bot.get_game(game_id).status_code == 500
    bot.move(game_id, "d4")
    assert "numMoves" not in bot.record(game_id)
    body = {"query": "get_game", "pars": {"metaGame": "abande", "cbit": 0, "id": game_id}}
    assert requests.post(f"{site.url}/query", json=body).json()["game"]["numMoves"] == 1
    assert site.requests["get_game"] == 3


def test_a_webhook_can_show_the_game_before_its_last_move(site, bot, inbox):
    site.fail_next("webhook", "stale_read", times=2)
    game_id = site.start_game(opponent="manual")
    bot.move(game_id, "d4")
    site.play_opponent(game_id)
    # The first webhook found no game yet, and was dropped.
    assert inbox.next()["moves"] == [["d4"]]


@pytest.mark.parametrize(("fault", "moves"), [("lose_reply", ["d4"]), ("lose_request", [])])
def test_an_unclear_answer_does_not_tell_whether_the_move_was_played(site, bot, fault, moves):
    def submit(form):
        game_id = site.start_game(opponent="manual")
        site.fail_next("botQuery", fault, form=form)
        try:
            return bot.submit(game_id, "d4")
        finally:
            assert site.game(game_id).moves == moves

    assert submit("504").status_code == 504
    assert submit("inner_500").json()["statusCode"] == 500
    assert "errorType" in submit("lambda_error").json()
    with pytest.raises(requests.ConnectionError):
        submit("reset")
    assert site.tally().refused == 0


def test_rate_limits_come_as_html_with_or_without_a_wait(site, bot):
    for form, wait in (("retry_after", "1"), ("bare", None)):
        site.fail_next("token", "rate_limit", form=form)
        reply = bot.grant()
        assert (reply.status_code, reply.headers.get("Retry-After")) == (429, wait)
        assert reply.text.startswith("<html>")


def test_the_site_plays_forced_moves_itself(site, bot):
    plies, ply = next(
        (line["plies"], number)
        for line in read_lines("abstractplay/games/abande.jsonl.gz")
        for number, position in enumerate(line["plies"])
        if not line["variants"] and position["count"] == 1
    )
    moves = [position["played"] for position in plies]
    seat = plies[ply - 1]["player"]
    game_id = site.start_game(bot_seat=seat, moves=moves[: ply - 1], opponent="manual")
    _, record = bot.move(game_id, moves[ply - 1])
    assert history(record)[: ply + 1] == moves[: ply + 1]
    assert record["players"][2 - seat]["time"] >= (72 + 24) * 3_600_000
    assert site.tally().moves == 1


def test_a_late_move_is_taken_until_the_opponent_claims_the_game(site, bot):
    site.switches.claim_timeouts = False
    _, record = bot.move(site.start_game(clock_hours=(0, 2, 168), opponent="manual"), "d4")
    assert record["players"][0]["time"] == 2 * 3_600_000

    site.switches.claim_timeouts = True
    game = site.game(site.start_game(clock_hours=(0.00001, 0, 1)))
    wait_until(lambda: site.tally().lost_on_time == 1)
    assert (game.moves, game.winner) == (["timeout"], [2])
