"""Sampling and drawing, for renderers."""
