"""The table as plain Python values, with conditions as booleans and failures as TableDown."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from botocore.exceptions import BotoCoreError, ClientError

from turnkeeper.errors import TableDown, UserError
from turnkeeper.storage.attributes import Item, decode, encode, keep_replies_raw

FORMAT = 2
DAY = 86_400


class Key(NamedTuple):
    pk: str
    sk: str


class When:
    """DynamoDB conditions that must all hold. `#name` is that attribute, `:name` that keyword."""

    def __init__(self, *clauses: str, **values: object) -> None:
        self.clauses = clauses
        self.values = values

    @property
    def expression(self) -> str:
        if len(self.clauses) == 1:
            return self.clauses[0]
        # Only where they are needed: DynamoDB refuses redundant parentheses.
        return " AND ".join(f"({each})" if " OR " in each else each for each in self.clauses)


class Table:
    def __init__(self, client: Any, name: str) -> None:
        self._client = client
        self._name = name
        # Whether the latest call failed.
        self.is_down = False
        keep_replies_raw(client)

    def get(self, key: Key) -> Item | None:
        found = self._call("get_item", Key=encode(key._asdict()), ConsistentRead=True)
        return read_item(found["Item"]) if found and "Item" in found else None

    def query(self, pk: str, *, newest_first: bool = False, page: int = 5000) -> Iterator[Item]:
        start: dict[str, Any] = {}
        while True:
            found = self._call(
                "query",
                **_expressions({"pk": pk}, KeyConditionExpression="#pk = :pk"),
                ScanIndexForward=not newest_first,
                ConsistentRead=True,
                Limit=page,
                **start,
            )
            assert found
            yield from map(read_item, found["Items"])
            if "LastEvaluatedKey" not in found:
                return
            start = {"ExclusiveStartKey": found["LastEvaluatedKey"]}

    def put(self, key: Key, values: Item, when: When | None = None) -> bool:
        item = encode({**key._asdict(), **values, "format": FORMAT})
        return self._call("put_item", Item=item, **_condition(when)) is not None

    def update(
        self, key: Key, values: Item, remove: Sequence[str] = (), when: When | None = None
    ) -> bool:
        return self._update(key, values, remove, when or When(), "NONE") is not None

    def update_and_read(self, key: Key, values: Item, when: When) -> Item | None:
        """The item as it now is, or None if the condition failed."""
        updated = self._update(key, values, (), when, "ALL_NEW")
        return None if updated is None else read_item(updated["Attributes"])

    def delete(self, key: Key, when: When | None = None) -> None:
        self._call("delete_item", Key=encode(key._asdict()), **_condition(when))

    def _update(
        self, key: Key, values: Item, remove: Sequence[str], when: When, read_back: str
    ) -> dict[str, Any] | None:
        values = {**values, "format": FORMAT}
        action = "SET " + ", ".join(f"#{name} = :new_{name}" for name in values)
        if remove:
            action += " REMOVE " + ", ".join(f"#{name}" for name in remove)
        # After a rollback, a later release's item must not be relabelled as ours.
        known = "attribute_not_exists(#format) OR #format <= :new_format"
        condition = When(known, *when.clauses).expression
        operands = {f"new_{name}": value for name, value in values.items()} | when.values
        return self._call(
            "update_item",
            Key=encode(key._asdict()),
            ReturnValues=read_back,
            **_expressions(operands, UpdateExpression=action, ConditionExpression=condition),
        )

    def _call(self, operation: str, **parameters: Any) -> dict[str, Any] | None:
        try:
            reply = dict(getattr(self._client, operation)(TableName=self._name, **parameters))
        except self._client.exceptions.ConditionalCheckFailedException:
            reply = None
        except (BotoCoreError, ClientError) as error:
            self.is_down = True
            raise TableDown(f"the table did not answer: {error}") from error
        self.is_down = False
        return reply


class HurriedTable(Table):
    """The same table for a caller whose clock is running: botocore has no limit for one call."""

    def __init__(self, table: Table, seconds: float) -> None:
        self._table = table
        self._seconds = seconds

    def _call(self, operation: str, **parameters: Any) -> dict[str, Any] | None:
        from concurrent.futures import ThreadPoolExecutor

        helper = ThreadPoolExecutor(1)
        try:
            return helper.submit(self._table._call, operation, **parameters).result(self._seconds)
        except TimeoutError:
            self._table.is_down = True
            raise TableDown(f"the table did not answer within {self._seconds:.1f} s") from None
        finally:
            helper.shutdown(wait=False)


def _condition(when: When | None) -> dict[str, Any]:
    return _expressions(when.values, ConditionExpression=when.expression) if when else {}


def _expressions(operands: Item, **expressions: str) -> dict[str, Any]:
    """DynamoDB refuses a placeholder that is defined and not used, and an empty map of them."""
    used = set(re.findall(r"[#:]\w+", " ".join(expressions.values())))
    parameters: dict[str, Any] = {
        **expressions,
        "ExpressionAttributeNames": {name: name[1:] for name in used if name[0] == "#"},
    }
    if values := {name: operands[name[1:]] for name in used if name[0] == ":"}:
        parameters["ExpressionAttributeValues"] = encode(values)
    return parameters


def read_item(stored: dict[str, Any]) -> Item:
    item = decode(stored)
    if item["format"] > FORMAT:
        raise UserError(f"{item['pk']} was stored by a later release of Turnkeeper: upgrade")
    return item
