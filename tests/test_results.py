"""Whatever a tool returns or raises, the model gets valid JSON within the cap."""

import itertools
import json
import random
import sqlite3
import uuid
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal

import pandas as pd
import pytest
import sqlalchemy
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


@pytest.mark.parametrize("count", [1, 5000])
def test_columns_refuse_rows_that_have_no_names(count):
    row = ("Ana", "ana@example.com")
    for value in (row, [row] * count, (row,) * count, iter([row] * count), {"rows": [row] * count}):
        result = returning(value, columns=["rows", "name"])
        assert result.error == "unusable_result"
        assert "plain tuple" in str(result.exception)
    assert returning([row]).ok
    assert returning(({"name": ("Ana", "Pop"), "email": ""},), columns=["name"]).value == [
        {"name": ["Ana", "Pop"]}
    ]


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


RANDOM = "Zq8x7Lm2Pw9Rt4Vb6Nc1"


@pytest.mark.parametrize(
    "leak",
    [
        *({name: RANDOM} for name in ["token", "github_token", "API Key", "clientSecret", "Authorization"]),
        {f"sk-proj-{RANDOM}": 1, f"sk-proj-{RANDOM}x": 2},
        f"GITHUB_TOKEN={RANDOM}",
        f"export AWS_SECRET_ACCESS_KEY='{RANDOM}'",
        f"Authorization: Basic {RANDOM}",
        f"X-Api-Key: {RANDOM}",
        f"https://example.com/a?page=2&token={RANDOM}",
        f"-----BEGIN RSA PRIVATE KEY-----\nProc-Type: 4,ENCRYPTED\n\n{RANDOM}\n-----END",
        *(f"use {prefix}{RANDOM}{RANDOM} here" for prefix in ["AQ.", "AIza", "ghp_", "sk-ant-api03-", "hf_"]),
    ],
)
def test_a_credential_is_hidden_and_the_result_says_so(leak):
    content = returning(leak).content
    assert RANDOM not in content and "credential was hidden" in content


@pytest.mark.parametrize(
    "value",
    [
        {"Victoria's Secret": 1200, "authorization": "120.50", "needs_authorization": False, "token": "ETH"},
        {
            "Reset password": "41",
            "sum of Password": "3",
            "password_changed": "2026-05-01",
            "has_password": "yes",
        },
        {"next_page_token": RANDOM, "secret": "Santa", "key": RANDOM, "id": str(uuid.UUID(int=7))},
        ["sk-2026-000123-blue-xl", "sk-test-tube-rack-large-blue", "pk_2026_000123_blue_xl", "AQ.12"],
        ["/home/kitchen", r"C:\Users\ana\sales.xlsx", "Secret: 20% off", "Authorization: 482913"],
        ["Password: forgotten again.", "Bearer bonds-and-securities", "https://shop.example:8080/@ana"],
    ],
)
def test_what_only_resembles_a_credential_is_left_alone(value):
    assert returning(value).value == value


def test_rows_of_databases_keep_every_column():
    query, wanted = "SELECT 1 AS id, 2 AS id, 3 AS id_2", [{"id": 1, "id_3": 2, "id_2": 3}]
    lite = sqlite3.connect(":memory:")
    lite.row_factory = sqlite3.Row
    assert returning(lite.execute(query).fetchall()).value == wanted
    with sqlalchemy.create_engine("sqlite://").connect() as connection:
        assert returning(connection.exec_driver_sql(query).all()).value == wanted
        assert returning(connection.exec_driver_sql(query).mappings().all()).value == wanted


SALES = pd.DataFrame({"year": [2025, 2026, 2026], "lei": [1, 2, 3]})


@pytest.mark.parametrize(
    ("frame", "expected"),
    [
        (pd.Series({2025: 1, 2026: 5}, name="lei"), [{"index": 2025, "lei": 1}, {"index": 2026, "lei": 5}]),
        (pd.DataFrame([[1, 2]], columns=["id", "id"]), [{"id": 1, "id_2": 2}]),
        (SALES.groupby("year")["year"].count()[:1], [{"year": 2025, "year_2": 1}]),
        (
            SALES.groupby("year").agg({"lei": ["min", "max"]})[1:],
            [{"year": 2026, "lei min": 2, "lei max": 3}],
        ),
        (
            pd.Series([7], pd.PeriodIndex(["2026-05"], freq="M", name="month"), name="n"),
            [{"month": "2026-05", "n": 7}],
        ),
    ],
)
def test_frames_keep_their_index_and_every_column(frame, expected):
    assert returning(frame).value == expected


def test_columns_never_make_data_look_absent(caplog):
    rows = [{"name": "Ana", "email": "ana@example.com"}]
    for value, columns in [({"Cluj": rows[0]}, ["name"]), (rows, ["nmae"]), ({"rows": rows}, ["name"])]:
        assert returning(value, columns).error == "unusable_result"
    assert "keeps none of the result's keys" in caplog.text
    assert "left out" in returning({"rows": rows, "total": 1}, ["name", "total"]).value["rows"]


def test_times_rows_and_addresses_of_other_shapes():
    days = pd.to_datetime(["2026-05-01"]).astype("datetime64[ns]").values
    assert returning(days).value[0].startswith("2026-05-01T00:00")
    assert "left out" in returning({"name": "Ana", "name_2": "Kettle"}, ["name"]).value["name_2"]
    address = "https://shop.example:8443?contact=ana@example.com"
    assert returning(address).value == address
    row = pd.Series({"name": "Ana", "password": 123456, "Authorization": f"Token {RANDOM}"})
    assert [value == "Ana" or "hidden" in value for value in returning(row).value.values()] == [True] * 3
