import gzip
import traceback

import pytest
import trustme
from werkzeug import Response

from tests.support.front import authority, front
from tests.support.ministack import free_port
from turnkeeper import web
from turnkeeper.errors import Unavailable
from turnkeeper.sandbox.http import serve


def call(response, **options):
    with serve(response) as url:
        return web.Web(read_retries=0).call("POST", url, timeout=30, **options)


def test_a_refused_connection_is_known_not_to_have_happened_and_quotes_no_secret():
    hidden = "hunter" + "2"
    with pytest.raises(Unavailable) as raised:
        web.Web(0).call(
            "POST", f"http://127.0.0.1:{free_port()}", timeout=5, token=hidden, params={"s": hidden}
        )
    assert not isinstance(raised.value, web.NoAnswer)
    assert hidden not in "".join(traceback.format_exception(raised.value))


def test_a_token_that_cannot_be_a_header_is_not_quoted_either():
    hidden = "hunter" + "2"
    with pytest.raises(Unavailable) as raised:
        call(Response(), token=f"{hidden}\nmore")
    assert hidden not in "".join(traceback.format_exception(raised.value))


@pytest.mark.parametrize(
    ("header", "seconds"), [("7", 7), ("Wed, 21 Oct 2015 07:28:00 GMT", 0), ("soon", None)]
)
def test_retry_after_is_read_in_both_forms(header, seconds):
    with pytest.raises(Unavailable) as raised:
        call(Response("<html>", 429, {"Retry-After": header}))
    assert raised.value.retry_after == seconds


def test_an_oversized_reply_is_refused(monkeypatch):
    monkeypatch.setattr(web, "MAX_BODY_BYTES", 1000)
    with pytest.raises(web.NoAnswer, match="too large"):
        call(Response("x" * 1001))


def test_a_redirect_is_not_followed():
    assert call(Response("", 307, {"Location": "/elsewhere"}), token="t").status == 307


def test_a_compressed_reply_is_unpacked():
    assert call(Response(gzip.compress(b"{}"), headers={"Content-Encoding": "gzip"})).body == b"{}"


@pytest.fixture
def trusted(tmp_path, monkeypatch):
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "roots.pem"))
    web._environment_for.cache_clear()
    return authority(tmp_path / "roots.pem")


def get_over_tls(issuer, name="127.0.0.1"):
    with serve(Response("hello")) as plain, front(plain, issuer, name) as url:
        return web.Web(read_retries=0).call("GET", url, timeout=30)


def test_the_trusted_roots_are_read_once(trusted, tmp_path):
    assert get_over_tls(trusted) == (200, b"hello")
    (tmp_path / "roots.pem").unlink()
    assert get_over_tls(trusted) == (200, b"hello")


def test_a_certificate_from_a_stranger_or_for_another_name_is_refused(trusted):
    for issuer, name in ((trustme.CA(), "127.0.0.1"), (trusted, "localhost")):
        with pytest.raises(Unavailable, match="SSLError"):
            get_over_tls(issuer, name)


def test_a_proxy_is_held_to_the_same_roots(trusted, monkeypatch):
    with serve(Response("hello")) as plain, front(plain, trusted) as url:

        def get_through(issuer):
            web._environment_for.cache_clear()
            with front(url, issuer) as proxy:
                monkeypatch.setenv("HTTPS_PROXY", proxy)
                return web.Web(read_retries=0).call("GET", url, timeout=30)

        assert get_through(trusted) == (200, b"hello")
        with pytest.raises(Unavailable, match="ProxyError"):
            get_through(trustme.CA())
