"""Reads a table of ratings: who gave which label to which item."""
