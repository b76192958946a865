"""Splits, fine-tunes and transfer studies."""
