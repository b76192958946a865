"""Filters for the pages of campaigns."""
