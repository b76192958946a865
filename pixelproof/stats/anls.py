"""Normalised Levenshtein similarity, whose average is the score of DocVQA and its kin."""

from pixelproof.answers.metrics import THRESHOLD, similarity

__all__ = ["THRESHOLD", "similarity"]
