"""Targeted studies, which choose what to review next from what the reviews so far have shown."""
