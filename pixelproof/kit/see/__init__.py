"""Reading pixels, for inverse programs."""
