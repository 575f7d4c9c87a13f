"""Every setting and its default. docs/settings.md explains them."""

from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    PrivateAttr,
    model_validator,
)

from turnkeeper.abstractplay.key import SITE_KEY
from turnkeeper.settings.values import (
    AnyCase,
    BotName,
    Engine,
    LevelName,
    PublicKey,
    ThinkSeconds,
    WebAddress,
    Word,
    suggest,
)
from turnkeeper_engines.catalog import CATALOG
from turnkeeper_engines.types import DICECHESS, Level


class Stage(NamedTuple):
    api_url: str
    token_url: str
    scope: str
    site_url: str


STAGES = {
    "prod": Stage(
        "https://7n1lziet28.execute-api.us-east-1.amazonaws.com/prod",
        "https://botauth.abstractplay.com/oauth2/token",
        "default-m2m-resource-server-zssvzy/communicate",
        "https://play.abstractplay.com",
    ),
    "dev": Stage(
        "https://alyhqu85me.execute-api.us-east-1.amazonaws.com/dev",
        "https://abstract-play-bots-dev.auth.us-east-1.amazoncognito.com/oauth2/token",
        "default-m2m-resource-server-dev/communicate",
        "https://play.dev.abstractplay.com",
    ),
}


class Section(BaseModel):
    model_config = ConfigDict(defer_build=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _refuse_mistakes(cls, table: Any) -> Any:
        for key, value in table.items() if isinstance(table, dict) else ():
            if key in ("token", "client_id", "client_secret"):
                raise ValueError(f"{key!r} does not belong in this file: see `turnkeeper secrets`")
            if key not in cls.model_fields:
                raise ValueError(f"unknown key {key!r}; {suggest(key, cls.model_fields)}")
            # pydantic would read `true` as the number 1.
            if isinstance(value, bool) and "bool" not in str(cls.model_fields[key].annotation):
                raise ValueError(f"{key} cannot be true or false")
        return table


class ChallengePolicy(Section):
    allow: list[Word] = []
    block: list[Word] = []
    max_games: PositiveInt
    max_games_per_opponent: PositiveInt
    max_games_per_day: NonNegativeInt

    def objection_to(self, opponent: str) -> str | None:
        name = opponent.lower()
        if name in self.block or (self.allow and name not in self.allow):
            return "this bot does not play that opponent"
        return None

    def objection_to_load(self, running: int, with_opponent: int, today: int) -> str | None:
        if running >= self.max_games:
            return f"already playing max_games ({self.max_games})"
        if with_opponent >= self.max_games_per_opponent:
            return f"already playing max_games_per_opponent ({self.max_games_per_opponent})"
        if today >= self.max_games_per_day:
            return f"already began max_games_per_day ({self.max_games_per_day})"
        return None


class AbstractPlaySettings(ChallengePolicy):
    stage: Annotated[Literal["prod", "dev"], AnyCase] = "prod"
    api_url: WebAddress = ""
    token_url: WebAddress = ""
    public_key: PublicKey = SITE_KEY
    think_seconds: ThinkSeconds = 10
    level: LevelName = "best"
    games: list[Word] | None = None
    min_clock_hours: NonNegativeFloat = 0
    max_clock_hours: PositiveFloat = 10_000
    max_games: Annotated[int, Field(ge=1, le=500)] = 50
    max_games_per_opponent: PositiveInt = 5
    max_games_per_day: Annotated[int, Field(ge=0, le=10_000)] = 50

    @model_validator(mode="after")
    def _complete(self) -> Self:
        self.api_url = self.api_url or STAGES[self.stage].api_url
        self.token_url = self.token_url or STAGES[self.stage].token_url
        if self.min_clock_hours > self.max_clock_hours:
            raise ValueError("min_clock_hours is above max_clock_hours")
        return self


class DiceChessSettings(ChallengePolicy):
    url: WebAddress = "https://api.fortemate.com"
    think_seconds: ThinkSeconds = 2
    level: LevelName = "best"
    allow: list[BotName] = []
    block: list[BotName] = []
    min_clock_seconds: NonNegativeFloat = 10
    max_clock_seconds: PositiveFloat = 86_400
    max_games: Annotated[int, Field(ge=1, le=32)] = 4
    max_games_per_opponent: PositiveInt = 32
    max_games_per_day: NonNegativeInt = 300
    ladder: bool = False
    seek: bool | None = None
    challenge: list[BotName] = []
    challenge_every_minutes: Annotated[float, Field(ge=1)] = 15
    clock_seconds: PositiveInt = 300
    increment_seconds: NonNegativeInt = 3

    @model_validator(mode="after")
    def _check_range(self) -> Self:
        if self.min_clock_seconds > self.max_clock_seconds:
            raise ValueError("min_clock_seconds is above max_clock_seconds")
        return self


class GameSettings(Section):
    engine: Engine | None = None
    level: LevelName | None = None
    think_seconds: ThinkSeconds | None = None
    variants: list[str] | None = None


class Play(NamedTuple):
    """How one game is played, once its own settings have overridden its platform's."""

    engine: str | None
    level: Level
    think_seconds: float


class Settings(Section):
    abstractplay: AbstractPlaySettings | None = None
    dicechess: DiceChessSettings | None = None
    games: dict[Word, GameSettings] = {}
    _folder: Path = PrivateAttr(default_factory=Path)

    @property
    def folder(self) -> Path:
        """Where the owner's engines run: beside the settings file."""
        return self._folder

    def play(self, game: str) -> Play:
        platform = self.dicechess if game == DICECHESS else self.abstractplay
        assert platform
        own = self.games.get(game) or GameSettings()
        think_seconds = platform.think_seconds if own.think_seconds is None else own.think_seconds
        return Play(own.engine, own.level or platform.level, think_seconds)

    def board_games(self) -> dict[str, list[str]]:
        """The Abstract Play games on offer, each with the variants on offer."""
        offered = {uid: list(entry.variants) for uid, entry in CATALOG.items()}
        for uid, own in self.games.items():
            if uid != DICECHESS:
                offered[uid] = offered.get(uid, []) if own.variants is None else own.variants
        chosen = self.abstractplay.games if self.abstractplay else []
        return {uid: offered[uid] for uid in offered if chosen is None or uid in chosen}

    @model_validator(mode="after")
    def _check_games(self) -> Self:
        if not self.abstractplay and not self.dicechess:
            raise ValueError("no platform is on: add an [abstractplay] or a [dicechess] table")
        built_in = {*CATALOG, DICECHESS}
        for uid, own in self.games.items():
            if uid not in built_in and not own.engine:
                raise ValueError(
                    f"games.{uid}: a game that is not built in needs an engine; "
                    + suggest(uid, built_in)
                )
            if uid in built_in and own.variants:
                own.variants = [variant.strip().lower() for variant in own.variants]
                known = CATALOG[uid].variants if uid in CATALOG else {}
                for variant in set(own.variants) - set(known):
                    raise ValueError(
                        f"games.{uid}.variants: unknown {variant!r}; {suggest(variant, known)}"
                    )
        playable = {*CATALOG, *self.games} - {DICECHESS}
        for uid in set((self.abstractplay and self.abstractplay.games) or ()) - playable:
            raise ValueError(f"abstractplay.games: unknown {uid!r}; {suggest(uid, playable)}")
        return self
