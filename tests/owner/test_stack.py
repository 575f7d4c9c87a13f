"""What the commands make of a stack, or an account, that is not ready."""

import pytest


@pytest.mark.parametrize(
    ("status", "advice"),
    [
        ("REVIEW_IN_PROGRESS", "Run `sam deploy` and confirm"),
        ("CREATE_IN_PROGRESS", "Wait"),
        ("ROLLBACK_COMPLETE", "`sam delete`"),
        ("UPDATE_ROLLBACK_IN_PROGRESS", "Wait"),
        ("UPDATE_ROLLBACK_FAILED", "continue-update-rollback"),
        ("UPDATE_FAILED", "The latest deploy failed"),
    ],
)
def test_only_a_stack_that_never_played_is_to_be_deleted(turnkeeper, new_stack, status, advice):
    new_stack.status, new_stack.outputs = status, {}
    said = turnkeeper("status", status=1).stderr
    assert advice in said
    assert ("sam delete" in said) == (status == "ROLLBACK_COMPLETE")


def test_exported_credentials_that_have_expired_are_named(turnkeeper, monkeypatch):
    monkeypatch.setenv("AWS_CREDENTIAL_EXPIRATION", "2020-01-01T00:00:00Z")
    assert "have expired. Sign in" in turnkeeper("status", "--stack", "bot", status=1).stderr


@pytest.mark.parametrize(
    ("saved", "said"),
    [
        ("default = 3", "Cannot read samconfig.toml"),
        ('[default.deploy.parameters]\nstack_name = "bot"\nregion = 7.5', "'7.5'"),
    ],
)
def test_a_mistake_in_samconfig_is_named(turnkeeper, tmp_path, saved, said):
    (tmp_path / "samconfig.toml").write_text(saved)
    assert said in turnkeeper("status", status=1).stderr
