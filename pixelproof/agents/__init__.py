"""Runs one episode of a coding agent; profiles and steering."""
