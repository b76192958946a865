"""The one reader of users' tables: CSV, TSV, xlsx, JSON, JSON Lines and Parquet, however they were saved."""

from pixelproof.formats.tables.reader import SUFFIXES, read_table
from pixelproof.formats.tables.rows import Row, as_json, as_text, column_key

__all__ = ["SUFFIXES", "Row", "as_json", "as_text", "column_key", "read_table"]
