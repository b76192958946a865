"""The Django apps around `review`."""
