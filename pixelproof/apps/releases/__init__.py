"""Frozen versions of a dataset."""
