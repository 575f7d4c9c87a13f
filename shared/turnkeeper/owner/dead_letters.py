"""Jobs that failed so often that their queue set them aside."""

from collections.abc import Callable, Iterator
from typing import Any

from pydantic import ValidationError

from turnkeeper.owner.connection import Connection
from turnkeeper.turns.job import Job

# The shorter a poll, the likelier that SQS answers it with nothing although there are messages.
SHORT_WAIT_SECONDS = 1
LONG_WAIT_SECONDS = 10


def count_dead_letters(connection: Connection) -> int:
    return sum(_count(connection, dead) for dead in connection.dead_letter_queues.values())


def send_back(connection: Connection, before_dropping: Callable[[str], None]) -> int:
    """A job whose turn has passed ends at its claim, so an old one does no harm.

    A message that is no job at all would only come round again, and is dropped.
    """
    sqs, sent_back = connection.aws("sqs"), 0
    for queue, dead in connection.dead_letter_queues.items():
        for message in _messages(connection, dead):
            try:
                Job.model_validate_json(message["Body"])
            except ValidationError:
                before_dropping(message["Body"])
            else:
                sqs.send_message(QueueUrl=queue, MessageBody=message["Body"])
                sent_back += 1
            sqs.delete_message(QueueUrl=dead, ReceiptHandle=message["ReceiptHandle"])
    return sent_back


def _messages(connection: Connection, queue: str) -> Iterator[dict[str, Any]]:
    expected = _count(connection, queue)
    while True:
        wait = LONG_WAIT_SECONDS if expected > 0 else SHORT_WAIT_SECONDS
        reply = connection.aws("sqs").receive_message(
            QueueUrl=queue,
            MaxNumberOfMessages=10,
            # The embedded cloud hides nothing, and a wait there would hold up the bot.
            WaitTimeSeconds=wait if connection.stack else 0,
        )
        if not (messages := reply.get("Messages")):
            return
        expected -= len(messages)
        yield from messages


def _count(connection: Connection, queue: str) -> int:
    count = "ApproximateNumberOfMessages"
    reply = connection.aws("sqs").get_queue_attributes(QueueUrl=queue, AttributeNames=[count])
    return int(reply["Attributes"][count])
