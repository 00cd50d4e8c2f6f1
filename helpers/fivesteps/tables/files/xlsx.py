"""What calamine does not tell of an xlsx sheet: how far its cells reach, and how they are shown."""

import re
from pathlib import Path
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile, is_zipfile

from fivesteps.tables.files.numbers import find_currency
from fivesteps.tables.options import MAX_BYTES, TableError, check_limit

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c (?=[^>]*\br="([A-Z]+)(\d+)")(?:[^>]*\bs="(\d+)")?[^>]*(?<!/)><(?!/)')
_MOST_EMPTY_CELLS = 5_000_000  # calamine gives each 32 bytes


def survey(path: Path, sheet: str) -> dict[tuple[int, int], str]:
    """The currency or the padding zeros that cells are shown with, by row and column from 0."""
    if not is_zipfile(path):
        return {}
    try:
        with ZipFile(path) as book:
            if "xl/workbook.xml" not in book.namelist():
                return {}
            check_limit(sum(part.file_size for part in book.infolist()), MAX_BYTES, "bytes once unpacked")
            styles, xml = _styles(book), book.read(_part(book, sheet))
    except (BadZipFile, KeyError, ElementTree.ParseError) as error:
        raise TableError(f"{path.name} is not a readable workbook ({error}). Save it again.") from error

    formats = {}
    filled, lowest, widest = 0, (0, ""), (0, "")
    for cell in _FILLED_CELL.finditer(xml):
        letters, row, style = cell[1].decode(), int(cell[2]), int(cell[3] or 0)
        column = _column_number(letters)
        filled += 1
        lowest, widest = max(lowest, (row, f"{letters}{row}")), max(widest, (column, f"{letters}{row}"))
        if style in styles:
            formats[row - 1, column - 1] = styles[style]
    if lowest[0] * widest[0] > _MOST_EMPTY_CELLS + filled * 10:
        far = " and ".join(sorted({lowest[1], widest[1]}))
        raise TableError(f"Sheet {sheet!r} is nearly empty, yet reaches {far}. Delete any stray cell there.")
    return formats


def _part(book: ZipFile, sheet: str) -> str:
    """The name of the sheet's file in the archive."""
    sheets = ElementTree.fromstring(book.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    attributes = {each.get("name"): each.attrib for each in sheets}[sheet]
    link = next(value for name, value in attributes.items() if name.endswith("}id"))
    links = ElementTree.fromstring(book.read("xl/_rels/workbook.xml.rels"))
    target = {each.get("Id"): each.attrib["Target"] for each in links}[link]
    return "xl/" + target.removeprefix("/").removeprefix("xl/")


def _styles(book: ZipFile) -> dict[int, str]:
    if "xl/styles.xml" not in book.namelist():
        return {}
    root = ElementTree.fromstring(book.read("xl/styles.xml"))
    codes = {each.get("numFmtId"): each.get("formatCode", "") for each in root.iterfind("{*}numFmts/*")}
    styles = {}
    for number, style in enumerate(root.iterfind("{*}cellXfs/*")):
        code = codes.get(style.get("numFmtId"), "")
        visible = re.sub(r"\[\$([^-\]]*)[^\]]*\]|[_*].|\[.*?\]|[\\\"]", r"\1", code)  # [$¥-411] shows ¥
        shown_as = code if re.fullmatch("00+", code) else find_currency(visible)
        if shown_as:
            styles[number] = shown_as
    return styles


def _column_number(letters: str) -> int:
    number = 0
    for letter in letters:
        number = number * 26 + ord(letter) - ord("A") + 1
    return number
