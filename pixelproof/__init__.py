"""PixelProof. This file imports nothing, so that sandboxed worlds never load Django."""
