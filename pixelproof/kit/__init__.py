"""All that a world may import from PixelProof: `draw` for renderers and `see` for inverse programs."""
