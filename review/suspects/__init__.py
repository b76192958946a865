"""Ranks single instances by how likely each is to be faulty, and says why."""
