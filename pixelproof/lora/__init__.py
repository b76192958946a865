"""Trains a LoRA adapter. Only its modules may import the `train` extra."""
