"""How an engine is named: a built-in level, `file.py:Class`, or a command line."""

import re
import shlex
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path

import turnkeeper_engines
from turnkeeper.errors import UserError
from turnkeeper_engines.types import LEVELS, Level

ENGINES_HOME = str(Path(turnkeeper_engines.__file__).parents[1])
# The engines need only the standard library. This starts sooner than `-m` does, and no file beside
# the owner's settings can shadow a module.
START = "import sys; sys.path.append(sys.argv[1]); import turnkeeper_engines.__main__"
BUILT_IN = (sys.executable, "-P", "-S", "-c", START, ENGINES_HOME)
PYTHON_CLASS = re.compile(r"(?P<file>.+\.py):(?P<name>\w+)")


def level_of(engine: str) -> Level | None:
    """None for an owner's engine."""
    return next((level for level in LEVELS if level == engine), None)


def command_of(engine: str) -> tuple[str, ...]:
    """Raises ValueError if `engine` is empty or has an open quote."""
    if engine in LEVELS:
        return BUILT_IN
    if named := PYTHON_CLASS.fullmatch(engine):
        return (sys.executable, "-m", "turnkeeper_engines.host", named["file"], named["name"])
    if words := shlex.split(engine):
        return tuple(words)
    raise ValueError("the command is empty")


def find_fault(engine: str, folder: Path = Path()) -> str | None:
    """Why `engine` could not be started from `folder`, as far as that shows without trying."""
    if named := PYTHON_CLASS.fullmatch(engine):
        return None if (folder / named["file"]).is_file() else f"{named['file']} does not exist"
    try:
        program = command_of(engine)[0]
    except ValueError as error:
        return f"{engine!r} cannot be read as a command: {error}"
    if shutil.which((folder / program).absolute() if "/" in program else program):
        return None
    return f"{program!r} is not a program that can be run"


def require_engines(engines: Mapping[str, str | None], folder: Path) -> None:
    for game, engine in engines.items():
        if engine and (fault := find_fault(engine, folder)):
            raise UserError(f"games.{game}.engine: {fault}")
