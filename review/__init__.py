"""Studies, assignments, reviews and their reports."""
