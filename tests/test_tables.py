"""Files as people save them give the same table as clean ones, or a refusal that says what to do."""

import csv
import random
from datetime import date, datetime, timedelta
from decimal import Decimal
from pathlib import Path

import duckdb
import pytest

from fivesteps.tables import TableError, load
from fivesteps.tables.files import delimited

SAMPLE = Path(__file__).parents[1] / "data" / "samples" / "bike_hire.csv"
HEADER = "id,day,customer,amount\n"
BODY = "1,2026-03-04,Sète Crème,1200.50\n2,2026-03-25,Total Fitness,12.25\n3,2026-04-01,Total,-5.00\n"
CLEAN = HEADER + BODY


@pytest.fixture
def read(tmp_path):
    def read(content, name="file.csv", **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode("utf-8"))
        return load(path, **options).profile()

    return read


@pytest.fixture
def column(read):
    """Profile one column, given as its cells."""

    def column(cells, name="x", **options):
        return read(f"k\t{name}\n" + "".join(f"k\t{cell}\n" for cell in cells), **options)["columns"][1]

    return column


def facts(profile):
    return profile["rows"], [
        (c["name"], c["type"], c["min"], c["max"], c.get("sum")) for c in profile["columns"]
    ]


EXPECTED = (
    3,
    [
        ("id", "integer", 1, 3, 6),
        ("day", "date", "2026-03-04", "2026-04-01", None),
        ("customer", "text", "Sète Crème", "Total Fitness", None),
        ("amount", "decimal", Decimal("-5"), Decimal("1200.5"), Decimal("1207.75")),
    ],
)
SAVED = {
    "clean": (CLEAN, []),
    "bom and crlf": ("\ufeff" + CLEAN.replace("\n", "\r\n"), []),
    "mixed line ends": (CLEAN.replace("\n", "\r", 1).replace("\n", "\r\n", 1), []),
    "padded cells": (CLEAN.replace(",", " , "), []),
    "tabs after cells": (CLEAN.replace("\n", "\t\n"), []),
    "unicode text": (CLEAN.replace(",", "\t").encode("utf-16"), []),
    "cp1252": (CLEAN.encode("cp1252"), []),
    "sep line": ("sep=;\n" + CLEAN.replace(",", ";").replace(".", ","), [1]),
    "padded title": ("Sales, March;;;\nFrom:;2026-03-01;;\n;;;\n" + CLEAN.replace(",", ";"), [1, 2, 3]),
    "group names": ("Order,Order,Who,Money\n" + CLEAN, [1]),
    "blank edges": ("".join(f",{line},\n" for line in CLEAN.splitlines()), []),
    "trailing separators": (HEADER + BODY.replace("\n", ",\n"), []),
    "repeated header": (CLEAN.replace("\n3,", "\n\n" + HEADER + "3,"), [4, 5]),
    "total": (CLEAN + "Total,,,1207.75\n", [5]),
    "stale total": (CLEAN + ",,Grand Total:,99\n", [5]),
    "total without a label": (CLEAN + ",,,1207.75\n", [5]),
    "total in another language": (CLEAN + ",,Toplam,1207.75\n", [5]),
    "total with more words": (CLEAN + "TOTAL,,All customers,1207.75\n", [5]),
    "dated total": (CLEAN + ",2026-04-30,Total,1207.75\n", [5]),
    "subtotal of a day": (CLEAN.replace("\n2,", "\n,2026-03-04 Total,,1200.50\n2,"), [3]),
    "subtotal without a label": (CLEAN.replace("\n3,", "\n,,,1212.75\n3,"), [4]),
    "units": (HEADER + ",,,€\n" + BODY, [2]),
    "no-break spaces": (CLEAN.replace(" ", "\xa0"), []),
    "subtotal": (CLEAN.replace("\n3,", "\n,,March Total,1212.75\n3,"), [4]),
    "footer": (CLEAN + "\nRows,3\nPrinted by Ana on 2026-05-01\n", [5, 6, 7]),
}


@pytest.mark.parametrize("way", SAVED)
def test_saved_another_way(read, way):
    content, skipped = SAVED[way]
    profile = read(content)
    assert facts(profile) == EXPECTED
    assert [entry["line"] for entry in profile["skipped"]] == skipped


def test_the_sample_adds_up_to_its_own_total_line():
    profile = load(SAMPLE).profile()
    stated = SAMPLE.read_text(encoding="utf-8").splitlines()[-1].split(";")[8]
    assert profile["columns"][8]["sum"] == Decimal(stated[:-2].replace(".", "").replace(",", "."))
    assert profile["rows"] == 320
    assert [c["name"] for c in profile["columns"] if c.get("contact")] == ["Email", "Phone"]


@pytest.mark.parametrize(
    ("body", "rows"),
    [
        ("Ana,1.5\nTotal Fitness,7\nBo,2\n", 3),
        ("Ana,1.5\nBo,2\nTotal Fitness,7\n", 3),
        ("Ana,1.5\nBo,2\nTotal,3.5\n", 2),
        ("Ana,1.5\nBo,2\nNorth total,3.5\nCy,1\nDi,1\nSouth total,2\nTotal,5.5\n", 4),
        ("Ana,1.5\nBo,2\nCy,\n", 3),
    ],
)
def test_a_total_needs_more_than_its_label(read, body, rows):
    assert read("customer,amount\n" + body)["rows"] == rows


@pytest.mark.parametrize(
    ("cells", "total"),
    [
        (["$1,234.50", "($34.25)", "-$1", "$-1"], "1198.25"),
        (["1.234,50 €", "−4,25 €", "10,-", "1,00- €"], "1239.25"),
        (["1\xa0234,5", "1 000", "2\u202f000"], "4234.5"),
        (["CHF 1'234.50", "CHF 1’000"], "2234.5"),
        (["40.00", "'-1.20"], "38.8"),
        (["₦1,200.00", "₦3.50"], "1203.5"),
        (["NGN 1,200.00", "NGN 3.50"], "1203.5"),
        (["10 EUR", "EUR 2.5", "3 €"], "15.5"),
        (["Rs. 1,23,456.50", "Rs. 1"], "123457.5"),
        (["12.5%", "7 %", "0"], "19.5"),
        (["1.5e3", "2.5E-2", ".5"], "1500.525"),
        (["12.500", "1.234.000"], "1246500"),
        (["12.500", "0.125"], "12.625"),
        (["0.1", "0.2", "N/A", "-", "#DIV/0!"], "0.3"),
        (["1.5"] * 300 + ["0.125"], "450.125"),
        (["1"] * 30_000 + ["2.6"], "30002.6"),
        (["99999999999999999.99", "0.02"], "100000000000000000.01"),
    ],
)
def test_numbers(column, cells, total):
    assert column(cells)["sum"] == Decimal(total)


@pytest.mark.parametrize(
    ("cells", "first", "last"),
    [
        (["03/04/2026", "25/04/2026"], "2026-04-03", "2026-04-25"),
        (["3/4/26", "4/25/26"], "2026-03-04", "2026-04-25"),
        (["03.04.26", "25.04.26"], "2026-04-03", "2026-04-25"),
        (["Sat, 31st Jan 2026", "September 2, 2026", "3-Sept-26"], "2026-01-31", "2026-09-03"),
        (["1/31/2026 12:05 AM", "2/1/2026 2:05:09 PM"], "2026-01-31T00:05:00", "2026-02-01T14:05:09"),
        (
            ["2026-03-31T23:30:00-04:00", "2026-04-01 08:00:00 +0200"],
            "2026-03-31T23:30:00",
            "2026-04-01T08:00:00",
        ),
        (["2026-01-31T10:00:00.250Z", "2026/02/01"], "2026-01-31T10:00:00.250000", "2026-02-01T00:00:00"),
        (["03/17/2026 as of 03/15/2026", "03/20/2026"], "2026-03-17", "2026-03-20"),
        (["20260131", "20260201"], "2026-01-31", "2026-02-01"),
        (["46053", "46054"], "2026-01-31", "2026-02-01"),
    ],
)
def test_dates(column, cells, first, last):
    found = column(cells, "Order date")
    assert (found["min"], found["max"]) == (first, last)


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("x", ["00123", "45678"]),
        ("x", ["45678"] * 300 + ["00123"]),
        ("x", ["1234567890123456789", "1234567890123456790"]),
        ("x", ["+40722123456", "+40722123457"]),
        ("Phone", ["722123456", "722123457"]),
        ("InvoiceNo", ["536365"] * 20 + ["C536379"]),
        ("x", ["10.0.0.1", "192.168.100.200"]),
        ("x", ["12E3", "4471"]),
        ("Account", ["4000.1", "4000.10"]),
        ("size", ["38", "40", "XL"]),
        ("country", ["NA", "RO"]),
    ],
)
def test_codes_stay_as_written(column, name, cells):
    found = column(cells, name)
    assert (found["type"], found["min"], found["max"]) == ("text", min(cells), max(cells))


@pytest.mark.parametrize(
    ("cells", "message", "options", "highest"),
    [
        (["03/04/2026"], "--dates dmy", {"dates": "mdy"}, "2026-03-04"),
        (["26-03-04", "26-03-25"], "--dates ymd", {"dates": "ymd"}, "2026-03-25"),
        (["12.500", "3"], "--decimal comma", {"decimal": "comma"}, 12500),
        (["1,250"], "--decimal point", {"decimal": "."}, 1250),
        (["1.5", "2.5", "TBD"], "'TBD' on line 4", {"missing": ["tbd"]}, Decimal("2.5")),
        (["1.5", "2,5"], "mixes decimal marks", {"text": ["x"]}, "2,5"),
        (["15%", "0.2"], "'0.2' on line 3", {"text": "x"}, "15%"),
        (["25/03/2026", "03/26/2026"], "on line 3", {"text": ["x"]}, "25/03/2026"),
        (["2026-02-28", "2026-02-30"], "on line 3", {"missing": ["2026-02-30"]}, "2026-02-28"),
    ],
)
def test_doubt_is_refused_and_an_option_settles_it(column, cells, message, options, highest):
    with pytest.raises(TableError, match=f"Column 'x'.*{message}"):
        column(cells)
    assert column(cells, **options)["max"] == highest


def test_other_columns_settle_an_ambiguous_one(read):
    columns = read("a;b;c;d\n03/04/2026;25/04/2026;12.500;1.000,5\n")["columns"]
    assert (columns[0]["max"], columns[2]["sum"]) == ("2026-04-03", 12500)


@pytest.mark.parametrize(
    ("content", "total"),
    [
        ("price;other\n12.500 €;1,50 €\n", "12500"),
        ('price,other\n"1,250",4.50\n', "1250"),
        ("weight,other\n1.125,4.50\n", "1.125"),
        ("price;rating\n12.500;4.5\n", None),
        ("price,rating\n12.500,4.5\n", None),
        ("price,rating\n€1.125,4.5\n", None),
        ("weight;price\n1.125;4,50\n", None),
    ],
)
def test_a_decimal_mark_is_borrowed_only_from_a_related_column(read, content, total):
    if total:
        assert read(content)["columns"][0]["sum"] == Decimal(total)
    else:
        with pytest.raises(TableError, match="--decimal"):
            read(content)


def test_only_a_column_named_as_a_date_has_day_numbers(column):
    assert column(["46053", "46054"], "day")["min"] == "2026-01-31"
    assert column(["46053", "46054"], "Sales to date")["sum"] == 92107


@pytest.mark.parametrize(
    ("name", "cells", "secret"),
    [
        ("Password", ["hunter2", "letmein"], True),
        ("PIN", ["1234", "4321"], True),
        ("Note", ["fine", "$2b$12$abcdefghijklmnopqrstuv"], True),
        ("Token count", ["12", "40"], False),
    ],
)
def test_secrets_in_a_file_reach_neither_a_model_nor_the_profile(tmp_path, name, cells, secret):
    (tmp_path / "a.csv").write_text(f"Who,{name}\n" + "".join(f"Ana,{cell}\n" for cell in cells))
    table = load(tmp_path / "a.csv")
    assert (name in table.left_out()) == secret
    assert (cells[1] in f"{table.profile()} {table.preview()}") != secret


def test_a_column_of_money_called_mobile_is_not_a_phone(column):
    found = column(["10.50", "2"], "Mobile")
    assert (found["sum"], "contact" in found) == (Decimal("12.5"), False)


def test_currencies_are_never_summed_as_one(column):
    found = column(["$10.50", "€5", "2 EUR"])
    assert (found["sum"], found["sums"]) == (None, {"$": Decimal("10.5"), "EUR": 7})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        (CLEAN + "4,2026-04-02,Smith, John,5\n", "Line 5 has 5 cells"),
        (CLEAN + '4,2026-04-02,"Smith,5\n5,2026-04-02,Bo,5\n', "Line 5 has a stray quote"),
        (BODY, "--header 0"),
        (",".join(f"c{i}" for i in range(501)), "limit is 500"),
        (b"PK\x03\x04 cut short", "workbook"),
    ],
)
def test_broken_files_are_refused(read, content, message):
    with pytest.raises(TableError, match=message):
        read(content)


def test_too_many_rows_are_refused(read, monkeypatch):
    monkeypatch.setattr(delimited, "MAX_ROWS", 2)
    with pytest.raises(TableError, match="3 rows, and the limit is 2"):
        read(CLEAN)


def test_odd_names_quoted_newlines_and_short_rows(read):
    profile = read('a,A,,"x""; DROP TABLE cells; --",line\n1,2,3,"two\nlines",5\n\n6,7,8\n')
    assert [c["name"] for c in profile["columns"]] == [
        "a",
        "A 2",
        "column 3",
        'x"; DROP TABLE cells; --',
        "line",
    ]
    assert (profile["rows"], profile["columns"][3]["max"], profile["skipped"][0]["line"]) == (
        2,
        "two\nlines",
        4,
    )
    assert "line 5" in profile["notes"][0]


def test_a_guessed_code_page_is_reported_and_can_be_named(read):
    content = "miasto;kwota\nWrocław;1,5\nBiałystok;2\nElbląg;3\n".encode("cp1250")
    assert "--encoding" in read(content)["notes"][0]
    assert read(content, encoding="cp1250")["columns"][0]["max"] == "Wrocław"


@pytest.mark.parametrize(
    ("content", "encoding", "name"),
    [
        ("Oraş;Sumă\nBraşov;1,5\nIaşi;2\n", "cp1250", "Braşov"),
        ("Город;Сумма\nМосква;5\nКазань;3\n", "cp1251", "Казань"),
        ("都市,金額\n東京,5\n大阪,3\n", "cp932", "大阪"),
        ("city,n\n" + "Zug,1\n" * 40_000 + "Köln,1\n", "utf-8", "Köln"),
    ],
    ids=["Romanian", "Russian", "Japanese", "one late letter"],
)
def test_letters_survive(read, content, encoding, name):
    assert read(content.encode(encoding))["columns"][0]["min"] == name


def test_workbook(tmp_path):
    openpyxl = pytest.importorskip("openpyxl")
    pytest.importorskip("python_calamine")
    book = openpyxl.Workbook()
    book.active.title = "Orders"
    rows = [
        ["Report"],
        [],
        ["day", "amount", "weight", "zip"],
        [datetime(2026, 3, 4), 0.1 + 0.2, 12.125, "01234"],
    ]
    for row in [*rows, [date(2026, 3, 5), "1,5", 1.375, 56789], ["Total", 1.8]]:
        book.active.append(row)
    book.active["E3"], book.active["E4"] = "region", "North"
    book.active.merge_cells("E4:E5")
    book.create_sheet("Notes").append(["Hello"])
    book.save(tmp_path / "a.xlsx")
    assert "not 'Notes'" in load(tmp_path / "a.xlsx").profile()["notes"][0]
    book["Notes"].append(["Now", "a table"])
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(TableError, match="--sheet.*'Orders', 'Notes'"):
        load(tmp_path / "a.xlsx")
    profile = load(tmp_path / "a.xlsx", sheet="orders").profile()
    assert profile["columns"].pop()["empty"] == 0
    assert facts(profile)[1] == [
        ("day", "date", "2026-03-04", "2026-03-05", None),
        ("amount", "decimal", Decimal("0.3"), Decimal("1.5"), Decimal("1.8")),
        ("weight", "decimal", Decimal("1.375"), Decimal("12.125"), Decimal("13.5")),
        ("zip", "text", "01234", "56789", None),
    ]


def test_parquet_and_duckdb_files_are_read_and_left_unchanged(tmp_path):
    (tmp_path / "a.csv").write_text(CLEAN, encoding="utf-8")
    with duckdb.connect(tmp_path / "it's [1].duckdb") as db:
        db.read_csv(str(tmp_path / "a.csv")).to_table("orders")
        db.execute(
            "CREATE TABLE other AS SELECT TIMESTAMPTZ '2026-01-01 10:00:00+02' AS t, [1] AS l, 1e-9 AS f"
        )
        db.table("orders").write_parquet(str(tmp_path / "it's [1].parquet"))
        db.table("other").write_parquet(str(tmp_path / "it's 1.parquet"))
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert facts(load(tmp_path / "it's [1].parquet").profile()) == EXPECTED
    assert facts(load(tmp_path / "it's [1].duckdb", table="orders").profile()) == EXPECTED
    other = load(tmp_path / "it's 1.parquet").profile()["columns"]
    assert [column["max"] for column in other] == ["2026-01-01T08:00:00", "[1]", 1e-9]
    with pytest.raises(TableError, match="--table"):
        load(tmp_path / "it's [1].duckdb")
    with pytest.raises(TableError, match="apply to a database"):
        load(tmp_path / "it's [1].duckdb", table="orders", skip=2)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize("seed", range(8))
def test_any_mix_of_habits_keeps_the_figures(tmp_path, seed):
    rng = random.Random(seed)
    marks = str.maketrans(",.", rng.choice([",.", ".,", " ,", "'."]))
    sign, minus = rng.choice(["{}", "${}", "{} €"]), rng.choice(["-{}", "({})", "{}-", "−{}"])
    form = rng.choice(["%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d %b %Y", "%Y-%m-%d"])
    days = [date(2026, 1, 1) + timedelta(rng.randrange(365)) for _ in range(40)]
    amounts = [Decimal(rng.randrange(-(10**6), 10**8)) / 100 * rng.choice([1, -1]) for _ in days]

    def money(amount):
        return (minus if amount < 0 else "{}").format(sign.format(f"{abs(amount):,.2f}".translate(marks)))

    rows = [
        [f"{day:{form}}", "Ana, Bo; Cy", money(amount)] for day, amount in zip(days, amounts, strict=True)
    ]
    path = tmp_path / "a.csv"
    with path.open("w", encoding=rng.choice(["utf-8", "utf-8-sig", "utf-16"]), newline="") as file:
        writer = csv.writer(file, delimiter=rng.choice(",;\t|"))
        writer.writerows([["Sales"], [], ["day", "who", "amount"], *rows, ["Total", "", money(sum(amounts))]])
    day, _, amount = load(path).profile()["columns"]
    assert (day["min"], day["max"], amount["sum"]) == (str(min(days)), str(max(days)), sum(amounts))


def test_an_export_with_titles_and_no_rows_has_no_rows(read):
    profile = read("Bookings;;;\nExported on Monday;;;\n;;;\nDay;City;Nights;Paid\n")
    assert (profile["rows"], len(profile["columns"]), profile["columns"][0]["name"]) == (0, 4, "Day")
