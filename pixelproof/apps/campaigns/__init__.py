"""Campaigns: coding agents write worlds, episode by episode."""
