"""Sets the recorded answers of each world against the blind human answers and the models' answers."""
