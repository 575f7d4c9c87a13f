"""The webhook function: HTTP API events, payload format 2.0. A ping imports nothing more."""

import base64
import json
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from turnkeeper.bot import Bot


def handle(event: dict[str, Any], bot: "Bot | None" = None) -> dict[str, Any]:
    if event["requestContext"]["http"]["method"] == "GET":
        return _response(200, {"operational": True})

    from turnkeeper.aws.environment import deployed_webhook

    body = event.get("body") or ""
    raw = base64.b64decode(body) if event.get("isBase64Encoded") else body.encode(errors="replace")
    webhook = bot.webhook if bot else deployed_webhook()
    return _response(*webhook.receive(event.get("headers") or {}, raw))


def _response(status: int, body: dict[str, object]) -> dict[str, Any]:
    headers = {"content-type": "application/json"}
    return {"statusCode": status, "headers": headers, "body": json.dumps(body)}
