"""A typed column, and its name."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from fivesteps.tables.options import TableError

FEW = 1000  # a text column with no more values than this keeps them at hand, for filters

PHONE_NAME = r"\b(\w*phone|tel|telefon\w*|mobile?|cell|fax|whatsapp)( (no|nr|number|\d))?$"
CONTACT_NAME = PHONE_NAME + r"|\b(e?mails?|phone|contact|addr|ad+res+[ea]?|street|stra(ss|ß)e|iban|ssn)\d?\b"
CONTACT = (
    r"[\w.+-]@[\pL\d-]+\.\pL|\+\d[\d ().-]{7,}\d|\(\d{3}\) ?\d{3}[ -]\d{4}|\b\d{3}[ .-]\d{3}[ .-]\d{4}\b"
    r"|\b0[1-9]\d{1,3}[ /-]\d{3,4}[ -]?\d{3,4}\b|^0[1-9]\d{8,9}$"
    r"|\b\d+ (\pL+ ){1,3}(St|Street|Rd|Road|Ave|Avenue|Lane|Blvd)\b"
)
CODE_NAME = r"\b(id|no|nr|number|code|sku|ref|zip|postcode|ean|isbn|barcode|version)$|#$"
CODE_NAME += r"|^(account|acct|konto|section|clause|wbs|part)$"


@dataclass(frozen=True)
class Column:
    name: str
    key: str  # its name in SQL
    type: str  # text, integer, decimal, float, date or timestamp
    note: str
    units: tuple[str, ...]  # with more than one, each row's is in the SQL column `{key}_unit`
    contact: bool
    values: tuple[str, ...] | None  # commonest first, if it is text with few values
    secret: bool = False  # kept out of the profile too
    # These two come from a sample, so they shape what a model is offered and decide no figure.
    is_zero_or_one: bool = field(default=False, compare=False)
    is_often_empty: bool = field(default=False, compare=False)

    @property
    def is_number(self) -> bool:
        return self.type in ("integer", "decimal", "float")

    @property
    def is_date(self) -> bool:
        return self.type in ("date", "timestamp")

    @property
    def cell_or_null(self) -> str:
        """SQL for its cell, in which blank text counts as empty."""
        return f"nullif(trim({self.key}), '')" if self.type == "text" else self.key


def find_names(wanted: Sequence[str], names: Sequence[str]) -> set[str]:
    """The columns that the user means. A misspelt name is an error, or a secret column would stay in."""
    known = {name.casefold(): name for name in names}
    for name in wanted:
        if name.casefold() not in known:
            raise TableError(f"There is no column {name!r}. The columns are: {', '.join(map(repr, names))}.")
    return {known[name.casefold()] for name in wanted}


def words(name: str) -> str:
    """`CustomerID` and `customer_id` both give `customer id`."""
    return " ".join(re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).lower()


def distinct_names(names: list[str]) -> list[str]:
    taken: dict[str, str] = {}
    for name in names:
        name = "".join(filter(str.isprintable, name))[:100] or "column"
        unique, copy = name, 1
        while unique.casefold() in taken:
            copy += 1
            unique = f"{name} {copy}"
        taken[unique.casefold()] = unique
    return list(taken.values())
