import pytest
import requests

from turnkeeper.errors import UserError
from turnkeeper.local.cloud import embedded_cloud


def test_a_browser_is_turned_away(cloud):
    assert requests.post(cloud.url, headers={"Origin": "null"}).status_code == 403


def test_a_profile_that_is_gone_is_named(monkeypatch):
    monkeypatch.setenv("AWS_PROFILE", "gone")
    with pytest.raises(UserError, match="unset AWS_PROFILE"), embedded_cloud():
        pass
