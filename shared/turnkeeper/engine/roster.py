"""Gets a legal move from the engine that the owner chose or, failing that, from a fallback."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Collection
from typing import NamedTuple

from turnkeeper.engine.process import EngineFailed, EngineProcess
from turnkeeper.engine.spec import command_of, level_of
from turnkeeper.errors import Unavailable
from turnkeeper.settings import Settings
from turnkeeper.telemetry import Metric, alert, logger
from turnkeeper.turns.model import Decision
from turnkeeper_engines.request import Request
from turnkeeper_engines.types import Choice

# Past its budget an engine has this long to start and answer.
GRACE_SECONDS = 5.0
# How records name the fallbacks.
INSTANT = "fallback: instant"
FIRST_LEGAL = "fallback: first legal"


class Question(NamedTuple):
    request: Request
    # Empty where nobody can list the moves: some openings, and games whose rules we lack.
    legal: Collection[str]
    is_legal: Callable[[str], bool]
    # `legal` leaves out some of what the built-in engine would work out for itself.
    narrowed: bool = False
    # `legal` is a server's own list. It outranks our rules, and nearly always agrees with them.
    from_server: bool = False
    has_rules: bool = True


class Roster:
    def __init__(self, settings: Settings, max_processes: int) -> None:
        self._settings = settings
        self._idle: dict[tuple[str, ...], list[EngineProcess]] = defaultdict(list)
        self._room = threading.Semaphore(max_processes)

    def choose(self, question: Question) -> Decision:
        play = self._settings.play(question.request.game)
        engine = play.engine or play.level
        started = time.monotonic()
        try:
            choice = self.ask(engine, question, GRACE_SECONDS)
        except EngineFailed as error:
            _report(engine, question, error)
            return self.instant(question)._replace(seconds=time.monotonic() - started)
        return Decision(choice.move, engine, choice.value, time.monotonic() - started)

    def instant(self, question: Question, patience: float = GRACE_SECONDS) -> Decision:
        started = time.monotonic()
        if question.has_rules:
            hurried = question._replace(request=question.request._replace(budget_ms=0))
            level = self._settings.play(question.request.game).level
            try:
                move, value, _ = self.ask(level, hurried, patience)
                return Decision(move, INSTANT, value, time.monotonic() - started)
            except EngineFailed as error:
                _report(INSTANT, hurried, error)
        if not question.legal:
            raise Unavailable("no engine gave a move, and there is no list to take one from")
        return Decision(next(iter(question.legal)), FIRST_LEGAL, None, time.monotonic() - started)

    def close(self) -> None:
        for processes in list(self._idle.values()):
            while processes:
                processes.pop().close()

    def ask(self, engine: str, question: Question, grace: float = GRACE_SECONDS) -> Choice:
        """With no fallback: raises EngineFailed."""
        request = question.request._replace(level=level_of(engine))
        if request.level and not question.narrowed:
            choice = self._exchange(engine, request, grace)
            if question.from_server and not question.is_legal(choice.move):
                bound = request._replace(legal=list(question.legal), budget_ms=0)
                choice = self._exchange(engine, bound, grace)
        else:
            choice = self._exchange(
                engine, request._replace(legal=[*question.legal] or None), grace
            )
        if not question.is_legal(choice.move):
            raise EngineFailed(f"it chose {choice.move[:100]!r}, which is not legal")
        return choice

    def _exchange(self, engine: str, request: Request, grace: float) -> Choice:
        command = command_of(engine)
        with self._room:
            try:
                process = self._idle[command].pop()
            except IndexError:
                process = EngineProcess(command, _stderr_logger(engine), self._settings.folder)
            try:
                return process.ask(request, request.budget_ms / 1000 + grace)
            finally:
                self._idle[command].append(process)


def _stderr_logger(engine: str) -> Callable[[str], None]:
    return lambda line: logger.info("Engine output", engine=engine, line=line)


def _report(engine: str, question: Question, error: EngineFailed) -> None:
    request = question.request.to_json()
    alert(Metric.ENGINE_FAULT, "An engine failed", engine=engine, cause=str(error), request=request)
