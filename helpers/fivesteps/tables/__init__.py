"""A user's own file, as a typed table and a few safe tools. The model writes no SQL."""

from fivesteps.tables.loading import load
from fivesteps.tables.options import DoubtfulLines, TableError
from fivesteps.tables.statements import statements
from fivesteps.tables.table import Table

__all__ = ["DoubtfulLines", "Table", "TableError", "load", "statements"]
