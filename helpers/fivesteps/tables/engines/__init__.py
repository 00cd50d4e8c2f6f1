"""What differs between DuckDB, SQLite and PostgreSQL: connecting, the catalogue, and a few functions."""
