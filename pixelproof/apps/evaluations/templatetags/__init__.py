"""Template filters of the evaluation pages."""
