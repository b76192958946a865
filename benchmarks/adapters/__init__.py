"""Runs each adapter with the real program, against a scripted model on loopback."""
