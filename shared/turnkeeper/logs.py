"""The one logger. Use it through `telemetry`, which loads it only when there is a line to log."""

from aws_lambda_powertools import Logger

logger = Logger()
