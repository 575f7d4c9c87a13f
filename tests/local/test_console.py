import io
import logging

from turnkeeper.local.console import log_locally
from turnkeeper.telemetry import logger


def test_others_text_stays_text_in_a_traceback(monkeypatch):
    underlying, screen = logging.getLogger(logger.name), io.StringIO()
    monkeypatch.setattr(underlying, "handlers", underlying.handlers)
    monkeypatch.setenv("POWERTOOLS_METRICS_DISABLED", "true")
    log_locally(underlying.level, to=screen)
    logger.error("A task failed", exc_info=ValueError("no game of \x1b[2J"))
    assert screen.getvalue().endswith("A task failed\nValueError: no game of \\x1b[2J\n")
