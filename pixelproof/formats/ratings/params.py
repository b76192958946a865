"""How a file of ratings is to be read, as every interface asks for it."""

from collections.abc import Mapping
from pathlib import Path

from pixelproof.params import ParameterError, Params, option, required

FIELDS = ("item", "reviewer", "label", "task", "answer", "note")
LAYOUTS = {
    "long": "a row per rating",
    "wide": "a column per reviewer",
    "transposed": "a row per reviewer",
    "counts": "a column per category",
    "lists": "a list of ratings per item",
    "crossed": "a cross table of two reviewers",
}


class ReadRatings(Params):
    file: Path = required(
        "A table, an MTurk batch, an export of Label Studio, or reviews.csv.", argument=True
    )
    layout: str = option(
        "",
        f"The table's shape: {', '.join(LAYOUTS.values())}. It is needed only where two would fit.",
        choices=LAYOUTS,
    )
    map: Mapping[str, str] = option(
        {},
        f"Names the column that holds a field: {', '.join(FIELDS)}. With a column per reviewer, list them "
        "as in reviewer=Ana,Ben.",
        label="Columns",
        metavar="FIELD=COLUMN",
    )
    missing: tuple[str, ...] = option(
        (), "A label that marks a missing rating, such as NA.", label="No rating", metavar="TEXT"
    )
    encoding: str = option("", "The file's encoding, such as cp1251, if it is not Unicode.", metavar="NAME")

    def check(self) -> None:
        if unknown := [field for field in self.map if field not in (*FIELDS, "world")]:
            raise ParameterError("map", f"--map takes {', '.join(FIELDS)}, and not {unknown[0]!r}.")
