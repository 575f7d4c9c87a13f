from collections.abc import Callable
from typing import Any

from turnkeeper.errors import Unavailable
from turnkeeper.turns.queue import Message


class SqsQueue:
    def __init__(self, aws: Callable[[str], Any], url: str) -> None:
        self._aws = aws
        self._url = url

    def send(self, job: Message) -> None:
        from botocore.exceptions import BotoCoreError, ClientError

        try:
            self._aws("sqs").send_message(QueueUrl=self._url, MessageBody=job.to_json())
        except (BotoCoreError, ClientError) as error:
            raise Unavailable(f"the queue did not answer: {error}") from error
