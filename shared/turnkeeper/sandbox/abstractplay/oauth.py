"""The client-credentials grant, with the errors that Amazon Cognito gives."""

import secrets
import time

from flask import request
from flask.typing import ResponseReturnValue

STAGE = "dev"
SCOPE = "default-m2m-resource-server-dev/communicate"


class OAuth:
    def __init__(self) -> None:
        self.client_id = secrets.token_hex(13)
        self.client_secret = secrets.token_hex(26)
        self.expiries: dict[str, float] = {}
        self.granted: list[str] = []

    def grant(self, lifetime_seconds: int) -> ResponseReturnValue:
        form = request.form
        if "grant_type" not in form:
            return {"error": "invalid_request"}, 400
        if form["grant_type"] != "client_credentials":
            return {"error": "unsupported_grant_type"}, 400
        client = (form.get("client_id"), form.get("client_secret"))
        if client != (self.client_id, self.client_secret):
            return {"error": "invalid_client"}, 400
        if form.get("scope") != SCOPE:
            return {"error": "invalid_scope"}, 400
        token = secrets.token_urlsafe(32)
        self.granted.append(token)
        self.expiries[token] = time.monotonic() + lifetime_seconds
        return {"access_token": token, "expires_in": lifetime_seconds, "token_type": "Bearer"}

    def admits_request(self) -> bool:
        bearer = request.authorization
        if bearer is None or bearer.type != "bearer":
            return False
        return time.monotonic() < self.expiries.get(bearer.token or "", 0)
