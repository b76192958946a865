"""Runs one episode of a coding agent; profiles and steering.

This file imports nothing, because the agent's own `pixelproof` command passes through it.
"""
