"""Writes rulings back into the tables that a dataset was imported from."""
