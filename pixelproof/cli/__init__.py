"""The `pixelproof` command."""
