"""Agreement, intervals and the label audit. docs/statistics.md gives the methods."""
