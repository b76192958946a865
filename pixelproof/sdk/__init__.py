"""PixelProof from Python: proved questions without end, an exact reward, and your data as Arrow tables.

    from pixelproof import sdk

    for item in sdk.stream(["maze", "tangled_loops"], seed=0, size=1000):
        item.score(my_model(item.images, item.prompt))

Only `instances`, `reviews` and `responses` open the database. See docs/python.md.
"""

from pixelproof.errors import InputError
from pixelproof.sdk._items import Item, reward
from pixelproof.sdk._stream import Stream, stream, worlds
from pixelproof.sdk._tables import instances, responses, reviews

__all__ = ["InputError", "Item", "Stream", "instances", "responses", "reviews", "reward", "stream", "worlds"]
