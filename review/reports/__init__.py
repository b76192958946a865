"""What a study has found, for organisers."""
