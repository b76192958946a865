"""An instance as the gallery shows it."""

from collections.abc import Mapping, Sequence
from os.path import commonprefix
from typing import NamedTuple

from pixelproof.apps.catalog.models import Instance
from pixelproof.typesetting import formula_around
from review.gallery.facets import Facets
from review.gallery.params import STATES
from review.gallery.selecting import models_say

_LONGEST = 240  # characters of a text on a tile


class Tile(NamedTuple):
    instance: Instance
    label: str
    state: str
    models_answer: str = ""  # only where most models disagree with the label
    sign: str = ""  # a fault that the row itself shows, where the order is by suspicion
    shared: int = 0  # how many characters open every question on its page

    @property
    def state_name(self) -> str:
        return STATES[self.state]

    @property
    def question(self) -> str:
        """On one line, and never cut inside a formula."""
        whole = " ".join(self.instance.question.split())
        if len(whole) <= _LONGEST:
            return whole
        short = whole[: formula_around(whole, _LONGEST).stop]
        return whole if short == whole else f"{short}…"

    @property
    def caption(self) -> str:
        """A tile has room for a few words, so they are those that tell it from the others."""
        question = self.question
        start = self.shared and formula_around(question, self.shared).start
        return f"…{question[start:]}" if start else question


def tiles_at(facets: Facets, places: Sequence[int], signs: Mapping[int, str]) -> list[Tile]:
    ids = facets.ids[list(places)].tolist()
    rows = (
        Instance.objects.select_related("image").only("key", "question", "more_images", "image").in_bulk(ids)
    )
    doubted, answers = models_say(facets, "most-disagree"), facets.models_answer
    tiles = []
    for at, pk in zip(places, ids, strict=True):
        label, answer = facets.labels.at(at), answers.at(at)
        other = answer if doubted[at] and answer != label else ""
        tiles.append(Tile(rows[pk], label, facets.states.at(at), other, signs.get(pk, "")))
    opening = commonprefix([tile.question for tile in tiles])  # noqa: RUF071 - of texts
    return [tile._replace(shared=opening.rfind(" ") + 1) for tile in tiles]


def layout_of(tiles: Sequence[Tile]) -> str:
    """The grid's classes. A question that every tile asks says nothing, and text needs wider tiles than pictures."""
    asks = len({tile.instance.question for tile in tiles}) > 1
    is_text = 2 * sum(not tile.instance.image_id for tile in tiles) > len(tiles)
    return " ".join(["asks"] * asks + ["texts"] * is_text)
