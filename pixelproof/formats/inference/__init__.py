"""Finds the recipe for a source, and completes it. A reading is taken only where no other fits."""

from pixelproof.formats.inference.doubts import Doubt
from pixelproof.formats.inference.planning import Plan, open_plan

__all__ = ["Doubt", "Plan", "open_plan"]
