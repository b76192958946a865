"""PixelProof. This file imports only the table of moved names, so that sandboxed worlds never load Django."""

from pixelproof import _moved  # noqa: F401
