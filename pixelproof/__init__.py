"""PixelProof. This file imports nothing, so that sandboxed world processes never load Django."""
