"""Reads a benchmark, in whichever layout it comes, as records with checked images."""
