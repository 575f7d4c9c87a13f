import base64
import gzip
import json

import pytest

from tests.sandbox.clients import AbstractPlayClient, Inbox, wait_until
from turnkeeper.sandbox import AbstractPlaySandbox
from turnkeeper_engines import board
from turnkeeper_engines.catalog import CATALOG


def first_move(game, variants=()):
    return board.replay(game, variants).legal_moves()[0]


def test_a_pie_swap_hands_the_bot_the_turn_without_a_new_ply():
    with AbstractPlaySandbox() as site, Inbox().listening(site) as inbox:
        site.switches.swap_chance = 1
        bot, game_id = AbstractPlayClient(site), site.start_game("hex", announce=False)
        bot.move(game_id, "a1")
        assert inbox.next()["moves"] == [["a1"]]
        record = bot.record(game_id)
        assert (record["toMove"], record["pieInvoked"]) == ("1", True)
        assert record["players"][1]["id"] == site.client_id


def test_a_swap_in_tumbleweed_also_passes():
    with AbstractPlaySandbox() as site:
        opening = first_move("tumbleweed")
        game = site.game(site.start_game("tumbleweed", moves=[opening], opponent="manual"))
        site.swap_seats(game.id)
        assert (game.moves, game.bot_seat, game.bot_to_move) == ([opening, "pass"], 2, False)


def test_the_later_backend_lets_the_bot_swap_once():
    with AbstractPlaySandbox(pie_verb=True) as site:
        bot = AbstractPlayClient(site)
        game_id = site.start_game("hex", bot_seat=2, moves=["a1"], opponent="manual")
        assert bot.move(game_id, None, verb="pie")[0] == 200
        assert site.game(game_id).bot_seat == 1
        with pytest.raises(ValueError, match="once"):
            site.swap_seats(game_id)


def test_amazons_loses_its_variants_everywhere_but_the_record():
    with AbstractPlaySandbox() as site:
        bot, variants = AbstractPlayClient(site), [next(iter(CATALOG["amazons"].variants))]
        opening = first_move("amazons", variants)
        record = bot.record(site.start_game("amazons", variants, bot_seat=2, moves=[opening]))
        [listed] = bot.query("games", metaGame="amazons", type="current").json()
        assert record["variants"] == variants
        assert json.loads(record["state"])["variants"] == listed["variants"] == []


def test_mvolcano_can_be_rebuilt_from_its_state_alone():
    with AbstractPlaySandbox() as site:
        bot, game = AbstractPlayClient(site), site.game(site.start_game("mvolcano", bot_seat=2))
        wait_until(lambda: game.bot_to_move)
        rebuilt = board.replay("mvolcano", (), game.moves, bot.record(game.id)["state"])
        assert bot.move(game.id, board.choose(rebuilt, 0).move)[0] == 200


def test_gonnect_packs_its_state_until_the_game_is_over():
    with AbstractPlaySandbox() as site:
        bot, game_id = AbstractPlayClient(site), site.start_game("gonnect")
        packed = base64.b64decode(bot.record(game_id)["state"])
        assert json.loads(gzip.decompress(packed))["gameover"] is False
        site.resign_opponent(game_id)
        assert json.loads(bot.record(game_id)["state"])["gameover"] is True
