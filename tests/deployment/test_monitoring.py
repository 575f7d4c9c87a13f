"""The dashboard and the alarms, against what the code emits."""

import json
import re

import pytest

from tests.deployment.template import ROOT, Resolved
from turnkeeper.cli import main
from turnkeeper.telemetry import NAMESPACE, Metric, measure

# As AWS documents them: namespace, metric and dimension.
PUBLISHED_BY_AWS = {
    ("AWS/Lambda", "Errors", "FunctionName"),
    ("AWS/Lambda", "Invocations", "FunctionName"),
    ("AWS/Lambda", "Throttles", "FunctionName"),
    ("AWS/SQS", "ApproximateNumberOfMessagesVisible", "QueueName"),
}
ALARMS = Resolved().of_type("::Alarm")


@pytest.fixture(params=[{}, {"DiceChess": "false"}, {"AbstractPlay": "false"}], ids=str)
def stack(request):
    return Resolved(**request.param)


def widgets(stack):
    return [w["properties"] for w in json.loads(stack["Dashboard"]["DashboardBody"])["widgets"]]


def named_metrics(stack):
    """Each as (namespace, name, dimension, value)."""
    found = {tuple(line[:4]) for widget in widgets(stack) for line in widget.get("metrics", [])}
    for alarm in stack.of_type("::Alarm").values():
        parts = [m["MetricStat"]["Metric"] for m in alarm.get("Metrics", []) if "MetricStat" in m]
        for metric in parts or [alarm]:
            [dimension] = metric["Dimensions"]
            found.add((metric["Namespace"], metric["MetricName"], *dimension.values()))
    return found


def test_our_metrics_are_emitted_with_the_names_and_dimensions_shown(stack, monkeypatch, capsys):
    service = stack.environment("Worker")["POWERTOOLS_SERVICE_NAME"]
    monkeypatch.setenv("POWERTOOLS_SERVICE_NAME", service)
    monkeypatch.delenv("POWERTOOLS_METRICS_DISABLED", raising=False)
    for metric in Metric:
        measure(metric)
    emitted = set()
    for record in map(json.loads, capsys.readouterr().out.splitlines()):
        [group] = record["_aws"]["CloudWatchMetrics"]
        [[dimension]] = group["Dimensions"]
        emitted |= {
            (group["Namespace"], m["Name"], dimension, record[dimension]) for m in group["Metrics"]
        }

    assert {metric for metric in named_metrics(stack) if metric[0] == NAMESPACE} == emitted
    assert len(emitted) <= 10  # The free allowance.


def test_the_application_emits_each_metric_somewhere():
    code = "".join(file.read_text() for file in ROOT.glob("shared/turnkeeper/**/*.py"))
    assert set(re.findall(r"\bMetric\.([A-Z_]+)", code)) == {metric.name for metric in Metric}


def test_other_metrics_are_ones_that_aws_publishes(stack):
    assert {m[:3] for m in named_metrics(stack) if m[0] != NAMESPACE} <= PUBLISHED_BY_AWS


def test_the_dashboard_shows_every_alarm(stack):
    [shown] = [widget["alarms"] for widget in widgets(stack) if "alarms" in widget]
    assert sorted(shown) == sorted(f"<{alarm}.Arn>" for alarm in stack.of_type("::Alarm"))


@pytest.mark.parametrize("alarm", ALARMS.values(), ids=ALARMS)
def test_an_alarm_reaches_the_owner_and_is_quiet_when_idle(alarm):
    assert alarm["AlarmActions"] == ["<AlarmTopic>"]
    silence_is_the_fault = alarm.get("MetricName") == Metric.STREAMER_HEARTBEAT
    assert alarm["TreatMissingData"] == ("breaching" if silence_is_the_fault else "notBreaching")


@pytest.mark.parametrize("alarm", ALARMS.values(), ids=ALARMS)
def test_an_alarm_names_a_command_and_its_runbook_entry(alarm):
    commands = re.findall(r"`turnkeeper (\w+)", alarm["AlarmDescription"])
    assert commands
    assert set(commands) <= set(main.list_commands(None))
    entry = alarm["AlarmDescription"].rpartition("docs/runbook.md#")[2]
    runbook = (ROOT / "docs/runbook.md").read_text().lower()
    assert re.search(rf"^#+ `?{entry}`?$", runbook, re.MULTILINE)


def test_a_timeout_is_still_in_the_alarms_view_when_lambda_reports_it():
    """Lambda dates a metric from the start of the run, and sends it some time after the end."""
    stack = Resolved()
    alarm = stack["FunctionErrorsAlarm"]
    [period] = {m["MetricStat"]["Period"] for m in alarm["Metrics"] if "MetricStat" in m}
    longest_run = max(function["Timeout"] for function in stack.of_type("::Function").values())
    assert period * (alarm["EvaluationPeriods"] - 1) > longest_run
    assert alarm["DatapointsToAlarm"] == 1
