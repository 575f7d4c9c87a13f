"""Tries each thing that a bot depends on. One failure does not hide the others."""

import json
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any, Literal, NamedTuple, get_args

from botocore.config import Config

from turnkeeper.abstractplay.client import Client as AbstractPlayClient
from turnkeeper.aws.stack import Stack, advice_for, aws_errors
from turnkeeper.credentials import FixedSecret, Secret
from turnkeeper.dicechess.client import Client as DiceChessClient
from turnkeeper.engine.check import check_engines
from turnkeeper.errors import CredentialsRefused, Unavailable, UserError
from turnkeeper.owner import alarms
from turnkeeper.owner.connection import Connection
from turnkeeper.owner.secrets_file import VARIABLES, SecretsFile, credentials_in
from turnkeeper.owner.stack_secrets import SECRETS, plays
from turnkeeper.owner.status import read_status
from turnkeeper.settings import Settings
from turnkeeper.turns.job import Platform
from turnkeeper.web import Web

REDEPLOY = "Run `sam build && sam deploy`."
# Abstract Play's own patience with a webhook.
ENDPOINT_TIMEOUT_SECONDS = 30
# Longer than the worker may run.
WORKER_CALL = Config(read_timeout=180, retries={"total_max_attempts": 1})


class Finding(NamedTuple):
    check: str
    result: Literal["ok", "warning", "failed"]
    detail: str


class Caution(str):
    """A check's answer when the bot works, but perhaps not as its owner thinks."""


class Credentials(NamedTuple):
    secret: Secret
    source: str
    # What to do if they are missing or refused.
    fix: str
    optional: bool = False


def credentials_of(connection: Connection) -> dict[Platform, Credentials]:
    return {
        platform: Credentials(
            secret,
            connection.name,
            f"Store them with `turnkeeper secrets {platform} --replace`."
            if connection.stack
            else f"Set {_variables(platform)}, and start `turnkeeper run` again.",
        )
        for platform, secret in connection.secrets.items()
    }


def credentials_here(config: Path, environment: Mapping[str, str]) -> dict[Platform, Credentials]:
    """Those that a run would have if it began now, once the file had been sourced."""
    file, found = SecretsFile(config), {}
    for platform in get_args(Platform):
        values, source = credentials_in(environment, platform), "the environment"
        if not values and (values := file.read(platform)):
            source = f"{file.path} (`{file.source_command}` gives them to `run`)"
        fix = f"Set {_variables(platform)}, run `turnkeeper init`, or remove [{platform}]."
        found[platform] = Credentials(FixedSecret(values), source, fix, platform == "dicechess")
    return found


def _variables(platform: Platform) -> str:
    return " and ".join(VARIABLES[platform].values())


def attempt(name: str, check: Callable[[], str]) -> Finding:
    try:
        with aws_errors():
            detail = check()
    except (UserError, Unavailable) as error:
        return Finding(name, "failed", str(error))
    return Finding(name, "warning" if isinstance(detail, Caution) else "ok", detail)


def check_settings(
    settings: Settings, credentials: Mapping[Platform, Credentials]
) -> Iterator[Finding]:
    yield attempt("Engines here", lambda: _judge_engines(check_engines(settings)))
    if settings.abstractplay and (found := credentials.get("abstractplay")):
        yield attempt("Abstract Play", partial(_sign_in, _abstractplay, settings, found))
    if settings.dicechess and (found := credentials.get("dicechess")):
        if found.optional and not found.secret.read():
            yield attempt("Dice Chess", partial(_anonymous, settings))
        else:
            yield attempt("Dice Chess", partial(_sign_in, _dicechess, settings, found))


def check_bot(connection: Connection, settings: Settings | None) -> Iterator[Finding]:
    if stack := connection.stack:
        yield attempt("Stack", partial(_stack, stack, settings))
        yield attempt("Deployed worker", partial(_worker, stack, settings))
        yield attempt("Alarm email", partial(_email, stack))
    if connection.endpoint:
        yield attempt("Endpoint", partial(_endpoint, connection.endpoint))
    yield attempt("Health", partial(_health, connection))


def send_test_alarm(stack: Stack) -> str:
    return f"{alarms.ring_test_alarm(stack)} was set off. Its mail should come within minutes."


def _judge_engines(results: Mapping[str, Mapping[str, Any]]) -> str:
    failed = [
        f"{game} ({r['engine']}): {r['error']}" for game, r in results.items() if "error" in r
    ]
    if failed:
        raise UserError(f"{'; '.join(failed)}. See docs/own-engine.md.")
    engines = ", ".join(sorted({result["engine"] for result in results.values()}))
    games = next(iter(results)) if len(results) == 1 else f"each of {len(results)} games"
    return f"A move in {games}, by {engines}."


def _sign_in(
    call: Callable[[Settings, Secret], str], settings: Settings, found: Credentials
) -> str:
    if not found.secret.read():
        raise UserError(f"There are no credentials, so the bot takes no games there. {found.fix}")
    try:
        return f"{call(settings, found.secret)}, with the credentials in {found.source}."
    except CredentialsRefused as error:
        raise UserError(f"{error} in {found.source}. {found.fix}") from error
    except Unavailable as error:
        raise UserError(f"{error}. Check your connection and the settings' address.") from error


def _abstractplay(settings: Settings, secret: Secret) -> str:
    assert settings.abstractplay
    AbstractPlayClient(settings.abstractplay, secret).token()
    return f"Signed in to the {settings.abstractplay.stage} stage"


def _dicechess(settings: Settings, secret: Secret) -> str:
    assert settings.dicechess
    return f"Signed in as {DiceChessClient(settings.dicechess.url, secret).account()}"


def _anonymous(settings: Settings) -> str:
    """Takes no identity: the server rations those."""
    assert settings.dicechess
    url = settings.dicechess.url
    if (reply := Web(read_retries=1).call("GET", f"{url}/health", timeout=10)).status != 200:
        raise UserError(f"{url} answered HTTP {reply.status}. Check dicechess.url.")
    if settings.dicechess.ladder:
        return Caution("The ladder needs a token: `turnkeeper init --register TEAM/NAME`.")
    return f"{url} answers. With no token, `turnkeeper run` plays anonymously."


def _stack(stack: Stack, settings: Settings | None) -> str:
    for platform in SECRETS if settings else ():
        if (wanted := bool(getattr(settings, platform))) != plays(stack, platform):
            here, there = ("on", "off") if wanted else ("off", "on")
            title = SECRETS[platform].title
            raise UserError(f"{title} is {here} in the settings but {there} deployed. {REDEPLOY}")
    state = f"{stack.name} in {stack.region} is {stack.status}."
    if not (advice := advice_for(stack.status)):
        return state
    if stack.status.endswith("FAILED"):
        raise UserError(f"{state} {advice}")
    return Caution(f"{state} {advice}")


def _worker(stack: Stack, settings: Settings | None) -> str:
    reply = stack.aws("lambda", config=WORKER_CALL).invoke(
        FunctionName=stack.output("Worker"), Payload=json.dumps({"check": True})
    )
    results = json.load(reply["Payload"])
    if "FunctionError" in reply:
        raise UserError(f"It failed: {results.get('errorMessage')}. Its log has the traceback.")
    verdict = _judge_engines(results)
    if settings:
        plays_here = {game: settings.play(game) for game in settings.board_games()}
        if settings.dicechess:
            plays_here["dicechess"] = settings.play("dicechess")
        here = {game: play.engine or play.level for game, play in plays_here.items()}
        if here != {game: result["engine"] for game, result in results.items()}:
            return Caution(f"{verdict} The settings name other games or engines. {REDEPLOY}")
    return verdict


def _email(stack: Stack) -> str:
    confirmed, asked = alarms.recipients(stack)
    if confirmed:
        return f"Alarms go to {', '.join(confirmed)}."
    subscribe = (
        "`aws sns subscribe --protocol email "
        f"--region {stack.region} --topic-arn {stack.output('AlarmTopic')} "
        "--notification-endpoint ADDRESS`"
    )
    if asked:
        raise UserError(
            f"{', '.join(asked)} is not confirmed, so alarms reach nobody. Follow the link in the "
            'mail "AWS Notification - Subscription Confirmation". '
            f"It lasts two days, and {subscribe} sends another."
        )
    raise UserError(f"Alarms reach nobody. Run {subscribe}.")


def _endpoint(url: str) -> str:
    call = partial(Web(read_retries=1).call, url=url, timeout=ENDPOINT_TIMEOUT_SECONDS)
    # A ping loads no settings. A POST has to, before it can refuse us.
    statuses = call("GET").status, call("POST", json={}).status
    if statuses != (200, 401):
        raise UserError(
            f"{url} answered a ping with {statuses[0]} and an unsigned notice with {statuses[1]}, "
            "where 200 and 401 are right. The webhook's log says why."
        )
    return f"{url} answers a ping, and refuses an unsigned notice."


def _health(connection: Connection) -> str:
    status = read_status(connection)
    if status.problems:
        raise UserError("\n".join(status.problems))
    if status.paused:
        return Caution("The bot is paused, and accepts nothing until `turnkeeper resume`.")
    return f"Nothing is overdue, stuck or ringing in {connection.name}."
