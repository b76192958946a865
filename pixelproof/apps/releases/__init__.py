"""Frozen releases of datasets, and the restyled images that may enter them after review."""
