"""Runs worlds: the contract, the sandbox, checks, replay, generation and spatial patterns.

This file imports nothing, because every sandboxed process passes through it.
"""
