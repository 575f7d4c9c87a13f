"""Our flat items in DynamoDB's wire form.

boto3's converters refuse floats, and importing them brings its S3 machinery into a cold start.
"""

import base64
import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

Item = dict[str, Any]

_WRITERS: dict[type, Callable[[Any], dict[str, Any]]] = {
    str: lambda text: {"S": text},
    int: lambda number: {"N": str(number)},
    float: lambda number: {"N": f"{number:.3f}"},
    bool: lambda flag: {"BOOL": flag},
    bytes: lambda blob: {"B": blob},
    type(None): lambda _: {"NULL": True},
}
_READERS: dict[str, Callable[[Any], Any]] = {
    "S": str,
    "N": lambda digits: int(digits) if digits.lstrip("-").isdigit() else float(digits),
    "BOOL": bool,
    "B": base64.b64decode,
    "NULL": lambda _: None,
}


def encode(item: Mapping[str, Any]) -> dict[str, Any]:
    return {name: _WRITERS[type(value)](value) for name, value in item.items()}


def decode(stored: Mapping[str, Any]) -> Item:
    """A kind that we never write is left as it is, for the format check or a model to refuse."""
    return {
        name: _READERS[kind](value) if kind in _READERS else typed
        for name, typed in stored.items()
        for kind, value in typed.items()
    }


def keep_replies_raw(client: Any) -> None:
    """botocore walks each attribute of a reply through its model, only to decode base64."""
    client.meta.events.register("before-parse.dynamodb", _take_body, unique_id=__name__)


def _take_body(
    response_dict: dict[str, Any], customized_response_dict: dict[str, Any], **_: object
) -> None:
    if response_dict["status_code"] == 200:
        # A damaged body is left to botocore, which retries on its checksum.
        with suppress(ValueError):
            customized_response_dict.update(json.loads(response_dict["body"]))
            response_dict["body"] = b"{}"
