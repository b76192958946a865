"""Finds single faulty instances. docs/suspects.md describes the method."""
