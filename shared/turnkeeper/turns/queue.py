"""What a sender of jobs must know. The webhook does not load the Job model."""

from typing import Protocol

# Ids end up in addresses, table keys and file names.
GAME_ID_PATTERN = r"^[A-Za-z0-9][A-Za-z0-9_.:-]{0,127}$"


class Message(Protocol):
    def to_json(self) -> str:
        """A Job."""


class JobQueue(Protocol):
    def send(self, job: Message) -> None:
        """Raises Unavailable, in which case the job may still arrive."""
