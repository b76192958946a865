"""The one reader of users' tables: CSV, TSV, xlsx, JSON, JSON Lines and Parquet, however they were saved."""

from pixelproof.formats.tables.jsons import parse_json
from pixelproof.formats.tables.parquet import parquet_metadata
from pixelproof.formats.tables.reader import SUFFIXES, TableError, read_table, table_encoding
from pixelproof.formats.tables.rows import Row, as_json, as_text, column_key

__all__ = [
    "SUFFIXES",
    "Row",
    "TableError",
    "as_json",
    "as_text",
    "column_key",
    "parquet_metadata",
    "parse_json",
    "read_table",
    "table_encoding",
]
