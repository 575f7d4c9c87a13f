"""Which challenges the settings allow."""

from turnkeeper.abstractplay.notices import Challenge
from turnkeeper.settings import Settings
from turnkeeper_engines.catalog import CATALOG, check_variants
from turnkeeper_engines.types import BadPosition

# Their histories and records have other shapes, so no engine would ever get a turn.
SIMULTANEOUS = {"assembly", "entropy", "fnap", "frames", "pigs", "pigs2", "strings"}


def objection_to(challenge: Challenge, settings: Settings) -> str | None:
    policy = settings.abstractplay
    assert policy
    variants = settings.board_games().get(challenge.game)
    if variants is None:
        return f"this bot does not play {challenge.game!r}"
    if challenge.game in SIMULTANEOUS:
        return f"this bot cannot play {challenge.game}, whose players move at the same time"
    for variant in challenge.variants:
        if variant not in variants:
            return f"this bot does not play the variant {variant!r} of {challenge.game}"
    if challenge.game in CATALOG:
        try:
            check_variants(challenge.game, challenge.variants)
        except BadPosition as error:
            return str(error)
        if len(challenge.challengers) > 1:
            return f"this bot plays {challenge.game} with one opponent only"
    least, most = policy.min_clock_hours, policy.max_clock_hours
    if not least <= challenge.clock_start <= most:
        return f"the clock must start at {least:g} to {most:g} hours"
    return next(filter(None, map(policy.objection_to, challenge.challengers)), None)
