import pytest

from tests.support.fixtures import Mailbox, job_of
from turnkeeper.abstractplay.site import AbstractPlaySite


@pytest.fixture(autouse=True)
def no_quiet_period(monkeypatch):
    monkeypatch.setattr(AbstractPlaySite, "quiet_seconds", 0)


@pytest.fixture
def bot(make_bot, abstractplay):
    bot = make_bot(abstractplay)
    bot.correspondence_queue = Mailbox()
    return bot


@pytest.fixture
def notice(abstractplay):
    """The job that a game's webhook would make now."""
    return lambda game_id: job_of(abstractplay.move_payload(game_id))


@pytest.fixture
def start(abstractplay):
    def start(game="abande", variants=(), bot_seat=1, **options):
        return abstractplay.start_game(
            game, variants, bot_seat=bot_seat, opponent="manual", **options
        )

    return start
