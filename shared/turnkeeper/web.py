"""HTTP calls that tell "did not happen" from "may have happened", and never quote a secret."""

import json
import ssl
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import certifi
import requests
from pydantic import BaseModel, ValidationError
from requests.adapters import HTTPAdapter
from urllib3 import Retry
from urllib3.exceptions import ConnectTimeoutError, HTTPError, InvalidHeader, MaxRetryError
from urllib3.util import create_urllib3_context

from turnkeeper.errors import CredentialsRefused, Unavailable, describe

# The largest move tree is about 3 MB, and the largest game states are of that order.
MAX_BODY_BYTES = 32 * 2**20
CHUNK_BYTES = 2**16
# Two streams a game at most, and their calls.
POOL_SIZE = 80
HEADERS = {"User-Agent": "turnkeeper", "Accept": "*/*", "Accept-Encoding": "gzip"}

Model = TypeVar("Model", bound=BaseModel)


class NoAnswer(Unavailable):
    """The request may have been carried out. For a read that makes no difference."""


class Reply(NamedTuple):
    status: int
    body: bytes

    @property
    def excerpt(self) -> str:
        return f"HTTP {self.status} {self.body[:300].decode(errors='replace')}"

    def parse(self, model: type[Model], object_hook: Callable[[Any], Any] | None = None) -> Model:
        if self.status not in (200, 201):
            raise Unavailable(self.excerpt)
        try:
            return model.model_validate(json.loads(self.body, object_hook=object_hook))
        except (ValueError, RecursionError) as error:
            cause = describe(error) if isinstance(error, ValidationError) else "not JSON"
            raise Unavailable(f"not a {model.__name__}: {cause}") from None


class Web:
    def __init__(self, read_retries: int) -> None:
        retry = Retry(
            total=read_retries,
            backoff_factor=0.1,
            allowed_methods={"GET"},
            status_forcelist={500, 502, 503, 504},
            other=0,
            raise_on_status=False,
            respect_retry_after_header=False,
        )
        # No session: it would spend CPU on cookies, redirects and .netrc, none of which we want.
        self._adapter = _Adapter(pool_maxsize=POOL_SIZE, max_retries=retry)

    def call(
        self, method: str, url: str, *, timeout: float, token: str | None = None, **options: Any
    ) -> Reply:
        with self.open(method, url, timeout=timeout, token=token, **options) as response:
            deadline = time.monotonic() + timeout
            body = bytearray()
            for chunk in chunks(response):
                body += chunk
                if len(body) > MAX_BODY_BYTES or time.monotonic() > deadline:
                    raise NoAnswer(f"{method} {url}: the reply is too large or too slow")
            return Reply(response.status_code, bytes(body))

    @contextmanager
    def open(
        self,
        method: str,
        url: str,
        *,
        timeout: float | tuple[float, float],
        token: str | None = None,
        headers: Mapping[str, str] | None = None,
        **content: Any,
    ) -> Iterator[requests.Response]:
        """`content` is requests' `params`, `data` or `json`."""
        headers = {**HEADERS, **(headers or {})}
        if token:
            if not (token.isascii() and token.isprintable()):
                raise CredentialsRefused("the token holds a character that no token has")
            headers["Authorization"] = f"Bearer {token}"
        environment = _environment_for("/".join(url.split("/")[:3]))
        try:
            request = requests.Request(method, url, headers, **content).prepare()
            with self._adapter.send(request, timeout=timeout, **environment) as response:
                if response.status_code == 429:
                    raise Unavailable(f"{method} {url}: HTTP 429", _retry_after(response.headers))
                yield response
        except (requests.RequestException, HTTPError) as error:
            # Only the type is kept: the text can hold a header or the query string.
            kind = Unavailable if _never_connected(error) else NoAnswer
            raise kind(f"{method} {url}: {type(error).__name__}") from None


class _Adapter(HTTPAdapter):
    """Loads the trusted roots once. requests would for each connection, in time and memory."""

    def build_connection_pool_key_attributes(
        self, request: requests.PreparedRequest, verify: Any, cert: Any = None
    ) -> tuple[Any, Any]:
        host, pool = super().build_connection_pool_key_attributes(request, True, cert)
        if host["scheme"] == "https":
            pool["ssl_context"] = _trusting(certifi.where() if verify is True else verify)
        return host, pool

    def cert_verify(self, conn: Any, url: str, verify: Any, cert: Any) -> None:
        # The pool's context already requires a valid certificate, but not of an https proxy.
        if conn.proxy:
            super().cert_verify(conn, url, verify, cert)  # type: ignore[no-untyped-call]


@cache
def _trusting(roots: str) -> ssl.SSLContext:
    context = create_urllib3_context()
    context.load_verify_locations(*((None, roots) if Path(roots).is_dir() else (roots,)))
    return context


@cache
def _environment_for(origin: str) -> dict[str, Any]:
    """The proxies and certificates that the environment asks for, and a streamed body."""
    return dict(requests.Session().merge_environment_settings(origin, {}, True, None, None))


def chunks(response: requests.Response) -> Iterator[bytes]:
    """Yields bytes as they arrive, however the server frames them."""
    while chunk := response.raw.read1(CHUNK_BYTES, decode_content=True):
        yield chunk


def _never_connected(error: Exception) -> bool:
    cause = error.args[0] if error.args else None
    # Refused connections and failed look-ups are subclasses.
    return isinstance(cause, MaxRetryError) and isinstance(cause.reason, ConnectTimeoutError)


def _retry_after(headers: Mapping[str, str]) -> float | None:
    try:
        return Retry().parse_retry_after(headers["Retry-After"])
    except (KeyError, InvalidHeader):
        return None
