"""The processes in which world code runs, and what confines them."""
