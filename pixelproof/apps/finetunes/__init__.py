"""Splits, trained adapters and transfer studies."""
