import secrets

import pytest

from turnkeeper.local.cloud import create_table
from turnkeeper.storage.table import FORMAT, Key, Table, When

KEY = Key("TEST", "item")


@pytest.fixture
def table(cloud):
    return Table(cloud.aws("dynamodb"), create_table(cloud.aws, secrets.token_hex(4)))


def test_every_kind_of_value_comes_back_as_it_went_in(table):
    values = {"text": "é#:x", "whole": -(2**60), "part": 0.125, "flag": False, "none": None}
    values["blob"] = bytes(range(256))
    table.put(KEY, values)
    read = table.get(KEY)
    assert read == {**KEY._asdict(), **values, "format": FORMAT}
    assert [type(read[name]) for name in values] == [*map(type, values.values())]


def test_each_clause_must_hold_whatever_its_alternatives(table):
    table.put(KEY, {"a": 1, "b": 1})
    either = "#a = :one OR #a = :two"
    assert not table.update(KEY, {"a": 3}, when=When(either, "#b = :two", one=1, two=2))
    assert table.update_and_read(KEY, {"a": 3}, When(either, "#b = :one", one=1, two=2))["a"] == 3
