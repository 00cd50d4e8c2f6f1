"""Whatever a tool returns or raises, the model gets valid JSON within the cap."""

import itertools
import json
import random
import uuid
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal

import pandas as pd
import pytest
from pydantic import BaseModel

from fivesteps import Toolbox, ToolError, tool


def returning(value, columns=None, **options):
    return Toolbox([tool(lambda: value, name="give", columns=columns)], **options).call("give")


def strict_loads(text):
    return json.loads(text.encode("utf-8"), parse_constant=pytest.fail)


class Price(BaseModel):
    amount: Decimal


@dataclass
class Point:
    x: float


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (Decimal("1.10"), "1.10"),
        ([date(2026, 5, 1), datetime(2026, 5, 1, 9)], ["2026-05-01", "2026-05-01T09:00:00"]),
        (uuid.UUID(int=1), "00000000-0000-0000-0000-000000000001"),
        ({"a": float("nan"), "b": Decimal("NaN")}, {"a": None, "b": None}),
        (
            {date(2026, 5, 1): Price(amount="2.50"), 2: Point(float("inf"))},
            {"2026-05-01": {"amount": "2.50"}, "2": {"x": None}},
        ),
        (
            pd.DataFrame({"n": [1.5, None], "day": pd.to_datetime([None, "2026-05-01"])}),
            [{"n": 1.5, "day": None}, {"n": None, "day": "2026-05-01T00:00:00"}],
        ),
        (pd.DataFrame({"city": ["Iași"], "n": [2]}).groupby("city").sum(), [{"city": "Iași", "n": 2}]),
        (pd.Series([1, 2]).sum(), 3),
        ((n for n in range(2)), [0, 1]),
        (0, 0),
        (False, False),
    ],
)
def test_values_encode(value, expected):
    assert strict_loads(returning(value).content) == expected


@pytest.mark.parametrize("empty", [None, [], {}, "", pd.DataFrame()])
def test_an_empty_result_says_so(empty):
    result = returning(empty)
    assert result.ok
    assert "returned nothing" in result.content


def test_unusable_results():
    cycle = []
    cycle.append(cycle)
    for value in [cycle, object(), itertools.count(), {"rows": itertools.count()}, {1: "a", "1": "b"}]:
        assert returning(value).error == "unusable_result"


def test_a_big_result_is_cut_by_whole_rows_and_says_how_many_are_missing():
    rows = [{"id": n, "note": "x" * 40} for n in range(100_000)]
    result = returning({"rows": rows, "total": "12.50"})
    shown = result.value["result"]["rows"]
    assert 9000 < len(result.content) <= 10_000
    assert shown == rows[: len(shown)]
    assert result.value["result"]["total"] == "12.50"
    assert f"{len(shown)} of 100000 items, so {100_000 - len(shown)} are missing" in result.value["truncated"]


def test_a_big_text_and_a_big_mapping_are_cut_too():
    assert "of 5000000 characters" in returning("ș\n" * 2_500_000).value["truncated"]
    assert "of 50000 items" in returning(dict.fromkeys(range(50_000), 1)).value["truncated"]


@pytest.mark.parametrize("count", [1, 5000])
def test_only_declared_columns_leave(count):
    rows = [{"name": "Ana", "email": "ana@example.com"}] * count
    content = returning({"rows": rows, "phone": "0700"}, columns=["rows", "name"]).content
    assert "Ana" in content
    assert "example.com" not in content
    assert "0700" not in content


@pytest.mark.parametrize(
    "leak",
    [
        "postgres://shop:hunter2@db/sales",
        "login failed, password=hunter2",
        "password: hunter2",
        '{"api_key": "hunter2"}',
        "Authorization: Bearer hunter2hunter2",
        "sk-hunter2hunter2hunter2",
        {"db_password": "hunter2"},
    ],
)
def test_credentials_are_redacted(leak):
    assert "hunter2" not in returning(leak).content
    assert "hunter2" in returning(leak, redact=False).content


def test_ordinary_data_is_not_redacted():
    value = {
        "url": "https://shop.example/home/garden?page=2",
        "review": "My secret: soak it first. I forgot my password, sadly. 10:30 and/or 11:00",
        "sku": "pk-garden-furniture-covers",
        "input_tokens": 12,
    }
    assert returning(value).value == value


def random_value(rng, depth=0):
    text = rng.choice(['"', "\\", "\x00", "ș", "\ud800", "password=a ", "x"]) * rng.choice(
        [0, 1, 9, 700, 20_000]
    )
    plain = [
        text,
        None,
        True,
        1,
        10 ** rng.choice([3, 5000]),
        float("nan"),
        Decimal("1.5"),
        b"\xff",
        object(),
    ]
    if depth > 2 or rng.random() < 0.3:
        return rng.choice(plain[: rng.choice([4, 4, 4, 9])])
    items = [random_value(rng, depth + 1) for _ in range(rng.randrange(4))] * rng.choice([1, 1, 40])
    return (
        items
        if rng.random() < 0.5
        else {f"{text[: rng.choice([5, 900])]}{n}": x for n, x in enumerate(items)}
    )


def test_any_name_arguments_and_behaviour_give_valid_json_within_the_cap():
    kinds = set()
    for seed in range(400):
        rng = random.Random(seed)
        value, cap = random_value(rng), rng.choice([300, 1000, 10_000])
        error = rng.choice([None, None, None, ToolError, RuntimeError, SystemExit])

        def anything(n: int = 0):
            if error:  # noqa: B023
                raise error(value)  # noqa: B023
            return value  # noqa: B023

        name = "anything" if rng.random() < 0.8 else random_value(rng)
        arguments = rng.choice([{}, {}, {}, {"n": random_value(rng)}, random_value(rng)])
        toolbox = Toolbox([anything], max_chars=cap)
        result = toolbox.call(name, arguments)
        strict_loads(result.content)
        assert len(result.content) <= cap, seed
        assert len(toolbox.audit.records) == 1, seed
        kinds.add(result.error)
    assert kinds == {None, "tool_failed", "bad_arguments", "unknown_tool", "unusable_result"}
