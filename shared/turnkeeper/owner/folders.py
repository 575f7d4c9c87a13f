"""The folders beside the settings."""

from pathlib import Path


def games_folder(config: Path) -> Path:
    return config.parent / "games"


def private_folder(config: Path) -> Path:
    """For what must stay on this machine."""
    return config.parent / ".turnkeeper"


def make_private(folder: Path) -> None:
    """The folder ignores itself, so it stays out of any repository that it is in."""
    folder.mkdir(mode=0o700, exist_ok=True)
    if not (ignore := folder / ".gitignore").exists():
        ignore.write_text("*\n")
