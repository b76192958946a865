"""What can be done with evaluators and their responses."""
