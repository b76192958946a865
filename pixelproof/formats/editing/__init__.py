"""Changes single cells and rows of a user's table, and leaves the rest as it was saved."""
