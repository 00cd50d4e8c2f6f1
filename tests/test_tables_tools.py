"""A table's tools give exact figures, explain an empty answer, and hide the columns that are left out."""

import json

import pytest

from fivesteps.cli import main
from fivesteps.tables import TableError, load
from table_calls import aggregate, figures

ORDERS = """day,city,status,amount,margin,reach,Phone
2026-03-31 23:30,Cluj,paid,0.10,77.77,ana@example.com,555 0101
2026-04-01 08:00,cluj,paid,0.20,77.77,bo@example.com,555 0102
2026-04-30 18:00,Iasi,refunded,5.00,77.77,,555 0103
2026-05-02 09:00,Arad,,100.00,77.77,,555 0104
"""
SUM = {"column": "amount"}


def table_of(folder, text):
    (folder / "a.csv").write_text(text, encoding="utf-8")
    return load(folder / "a.csv")


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    return table_of(tmp_path_factory.mktemp("orders"), ORDERS)


def call(toolbox, name="aggregate", **arguments):
    return figures(toolbox, name, arguments)


@pytest.mark.parametrize(
    ("arguments", "total"),
    [
        ({}, "105.30"),
        ({"filter_column": "city", "filter_value": "CLUJ"}, "0.30"),
        ({"filter_column": "status", "filter_value": "!=refunded"}, "100.30"),
        ({"filter_column": "amount", "filter_value": ">=5"}, "105.00"),
        ({"filter_column": "amount", "filter_value": 5}, "5.00"),
        (
            {
                "filter_column": "day",
                "filter_value": "2026-Q2",
                "filter2_column": "status",
                "filter2_value": "paid",
            },
            "0.20",
        ),
        ({"date_from": "2026-04-01", "date_to": "2026-04-30"}, "5.20"),
    ],
)
def test_filters(table, arguments, total):
    assert call(table.toolbox(), **SUM, **arguments) == {"sum of amount": total}


def test_groups_periods_and_top(table):
    def rows(**arguments):
        return [tuple(row.values()) for row in call(table.toolbox(), **arguments)["rows"]]

    assert rows(**SUM, period="month") == [("2026-03", "0.10"), ("2026-04", "5.20"), ("2026-05", "100.00")]
    assert rows(function="count", period="quarter") == [("2026-Q1", 1), ("2026-Q2", 3)]
    assert rows(**SUM, group_by="city", top=2) == [("Arad", "100.00"), ("Iasi", "5.00")]
    assert rows(**SUM, group_by="status", top=1, order="lowest") == [("paid", "0.30")]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"filter_column": "city", "filter_value": "Clug"}, "closest values are: 'Cluj'"),
        ({"filter_column": "status", "filter_value": "!=refund"}, "'refunded'"),
        ({"filter_column": "city", "filter_value": "x' OR 1=1 --"}, "No row has city"),
        ({"date_from": "2023-01-01", "date_to": "2023-12-31"}, "from 2026-03-31"),
        ({"date_from": "May"}, "not a date"),
        ({"filter_column": "town", "filter_value": "Cluj"}, "Columns: day, city"),
        ({"column": "city"}, "'sum of amount'"),
    ],
)
def test_a_wrong_call_is_an_error_and_never_a_zero(table, arguments, message):
    result = aggregate(table.toolbox(), SUM | arguments)
    assert not result.ok
    assert message in result.content


def test_left_out_columns_leak_by_no_route(table):
    toolbox = table.toolbox(exclude=["Margin"])
    assert table.left_out(exclude=["Margin"]) == ["margin", "reach", "Phone"]
    said = [json.dumps(table.preview(exclude=["Margin"])), toolbox.call("describe_table", {}).content]
    said += [aggregate(toolbox, SUM | {"column": name}).content for name in ("city", "nope")]
    assert not [secret for secret in ("margin", "77.77", "reach", "@", "Phone", "555") if secret in str(said)]
    for name in ("margin", "reach", "c4"):
        assert not toolbox.call("list_values", {"column": name}).ok
        for arguments in (
            {"column": name},
            {"group_by": name},
            {"filter_column": name, "filter_value": ">1"},
        ):
            assert not aggregate(toolbox, SUM | arguments).ok


def test_contact_details_can_be_asked_for_and_a_misspelt_name_is_refused(table):
    found = call(table.toolbox(include=["reach"]), "list_values", column="reach", containing="ANA")
    assert found["values"] == ["ana@example.com"]
    with pytest.raises(TableError, match="no column 'margins'"):
        table.toolbox(exclude=["margins"])


@pytest.mark.parametrize(
    "text",
    ["city,amount\nA,€1.50\nA,900 JPY\nB,€2\n", "city,amount,Currency\nA,1.50,EUR\nA,900,JPY\nB,2,EUR\n"],
)
def test_currencies_stay_apart(tmp_path, text):
    toolbox = table_of(tmp_path, text).toolbox()
    assert [tuple(row.values()) for row in call(toolbox, **SUM)["rows"]] == [
        ("JPY", "900.00"),
        ("EUR", "3.50"),
    ]
    assert [row["city"] for row in call(toolbox, **SUM, group_by="city", top=1)["rows"]] == ["A", "B"]


def test_rows_are_capped_and_names_stay_text(tmp_path):
    name = "x'); DROP TABLE data; --"
    toolbox = table_of(tmp_path, f"{name},count\n" + "".join(f"item {i},1\n" for i in range(1200))).toolbox()
    result = call(toolbox, function="count", group_by=name, top=1000)
    assert (len(result["rows"]), "first 50" in result["note"]) == (50, True)
    assert call(toolbox, "list_values", column=name)["distinct"] == 1200
    assert call(toolbox, function="count", filter_column=name, filter_value="ITEM 7") == {"count": 1}
    assert call(toolbox, function="count", group_by="count")["rows"] == [
        {"count": 1, "count (computed)": 1200}
    ]


def test_groups_agree_with_filters_on_letter_case(tmp_path):
    toolbox = table_of(tmp_path, "City,amount\nBonn,60\nbonn,40\nBonn,10\nBONN,10\nKöln,100\n").toolbox()
    assert call(toolbox, **SUM, group_by="City", top=1)["rows"] == [{"City": "Bonn", "sum of amount": 120}]
    assert call(toolbox, column="City", function="count_distinct") == {"count_distinct of City": 2}
    assert call(toolbox, "list_values", column="City") == {"values": ["Bonn", "Köln"], "distinct": 2}


@pytest.mark.parametrize(
    ("arguments", "total"),
    [
        ({"filter_column": "day", "filter_value": ">2026-04-30 12:00"}, "105.00"),
        ({"filter_column": "day", "filter_value": "2026-04-01 08:00"}, "0.20"),
        ({"date_from": "2026-04-01T08:01", "date_to": "2026-05-02T08:59:59Z"}, "5.00"),
    ],
)
def test_times_in_filters_count(table, arguments, total):
    assert call(table.toolbox(), **SUM, **arguments) == {"sum of amount": total}


def test_a_time_that_the_column_lacks_is_refused(tmp_path):
    toolbox = table_of(tmp_path, "day,amount\n2026-05-01,1\n2026-05-02,2\n").toolbox()
    assert "no time of day" in aggregate(toolbox, SUM | {"date_from": "2026-05-01 12:00"}).content
    assert "no time zone" in aggregate(toolbox, SUM | {"date_to": "2026-05-01T00:00+02:00"}).content
    whole_day = {"date_from": "2026-05-01T00:00:00", "date_to": "2026-05-01T23:59:59"}
    assert call(toolbox, **SUM, **whole_day) == {"sum of amount": 1}


def test_ties_show(tmp_path):
    toolbox = table_of(tmp_path, "name,amount\nZed,100\nAl,100\nBo,5\n").toolbox()
    result = call(toolbox, **SUM, group_by="name", top=1)
    assert ([row["name"] for row in result["rows"]], "tie" in result["note"]) == (["Al", "Zed"], True)
    assert "note" not in call(toolbox, **SUM, group_by="name", top=2)


def test_profile_command(tmp_path, capsys):
    path = tmp_path / "a.csv"
    path.write_text("day,amount\n03/04/2026,99999999999999999.99\n\n", encoding="utf-8")
    assert main(["profile", str(path)]) != 0
    refusal = capsys.readouterr()
    assert (refusal.out, "--dates dmy" in refusal.err) == ("", True)
    assert main(["profile", str(path), "--dates", "dmy", "--json"]) == 0
    profile = json.loads(capsys.readouterr().out, parse_float=str)
    assert (profile["columns"][0]["min"], profile["columns"][1]["sum"]) == (
        "2026-04-03",
        "99999999999999999.99",
    )
    assert main(["profile", str(path), "--dates", "mdy"]) == 0
    assert "line 3, blank" in capsys.readouterr().out
