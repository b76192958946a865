"""What a model replied. The span that it commits to is found first, and then all of it is read, or nothing."""
