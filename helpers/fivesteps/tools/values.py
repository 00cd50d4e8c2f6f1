"""Turn the outermost layer of whatever a tool returned into a JSON type, losing nothing."""

import dataclasses
import math
from collections.abc import Iterable, Iterator, Mapping, Set
from decimal import Decimal
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from fivesteps.conversation import Json


def as_json_type(value: Any) -> Any:
    if value is None or type(value) in (str, int, bool, dict, list):
        return value
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, Decimal):
        return str(value) if value.is_finite() else None  # as text, so that money stays exact
    if isinstance(value, BaseModel):
        return as_json_type(value.model_dump())
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if type(value).__name__ == "RowMapping":  # SQLAlchemy's, which refuses to look up a repeated name
        return _row(value.keys(), value._values_impl())
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(type(value), "_fields"):  # a named tuple, or SQLAlchemy's Row
        return _row(value._fields, value)
    if type(value).__name__ in ("Row", "Record") and hasattr(value, "keys"):  # of sqlite3 or asyncpg
        return _row(value.keys(), value)
    if isinstance(value, list | tuple | Set | range):
        return list(value)
    if isinstance(value, Iterator):
        raise ValueError("an iterator inside a result may never end: make it a list")
    return _from_data_library(value)


def numbered(names: Iterable[str]) -> list[str]:
    """A join often repeats a column's name. The repeats become name_2, name_3 and so on."""
    names = list(names)
    taken, unique = set(names), list(dict.fromkeys(names))
    if len(unique) == len(names):
        return names
    unique = []
    for name in names:
        new_name, number = name, 1
        while new_name in unique or (number > 1 and new_name in taken):
            number += 1
            new_name = f"{name}_{number}"
        unique.append(new_name)
    return unique


def _row(names: Iterable[str], values: Iterable[Any]) -> Json:
    return dict(zip(numbered(names), values, strict=True))


def _from_data_library(value: Any) -> Any:
    """pandas, Polars, Arrow and NumPy, known by their methods so that none is imported."""
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    if type(value).__name__ in ("Period", "Interval"):  # pandas' labels for months and bins
        return str(value)
    if hasattr(value, "reset_index"):
        return _from_pandas(value)
    if hasattr(value, "rename_columns"):  # Arrow
        return value.rename_columns(numbered(value.column_names)).to_pylist()
    if getattr(getattr(value, "dtype", None), "names", None):  # NumPy's records
        return list(value) if value.ndim else _row(value.dtype.names, value)
    if getattr(getattr(value, "dtype", None), "kind", None) in ("M", "m"):  # tolist() would give nanoseconds
        value = value.astype(str)
    for method in ("to_dicts", "to_pylist", "to_list", "tolist"):
        if hasattr(value, method):
            return as_json_type(getattr(value, method)())
    return to_jsonable_python(value)  # dates, UUIDs, enums, paths; an unknown type raises


def _from_pandas(table: Any) -> Any:
    """The index is kept, unless it only counts the rows from 0: it may hold years or ids."""
    index = table.index
    only_counts = not any(index.names) and index.dtype.kind == "i" and list(index) == list(range(len(index)))
    if only_counts and table.ndim == 1:
        return table.tolist()
    is_one_row = table.ndim == 1 and not any(index.names) and index.inferred_type == "string"
    if is_one_row:
        return _row(index, table.tolist())
    if not only_counts:
        table = table.reset_index(allow_duplicates=True)
    names = numbered(_column_name(each) for each in table.columns)
    return table.set_axis(names, axis="columns").to_dict("records")


def _column_name(label: Any) -> str:
    if isinstance(label, tuple):  # of several levels, as after agg() or pivot_table()
        return " ".join(str(part) for part in label if part != "")
    return str(as_json_type(label))
