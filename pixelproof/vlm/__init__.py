"""Asks a model a question."""
