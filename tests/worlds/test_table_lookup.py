import pytest

from pixelproof.kit.see.colour import pixels_of
from pixelproof.kit.see.probe import label_at
from pixelproof.kit.see.text import DIGITS


def table(column):
    return {
        "cities": ["Dubai", "Dublin", "Delhi"],
        "fruits": ["Pears", "Peaches", "Plums"],
        "cells": [[12, 386, 368], [386, 836, 90], [683, 74, 386]],
        "row_height": 40,
        "tint": 0,
        "striped": True,
        "asked": {"column": column, "number": 386, "rows": [2, 0, 1]},
    }


@pytest.mark.parametrize(("column", "city"), [(0, "Dublin"), (1, "Dubai"), (2, "Delhi")])
def test_the_number_counts_only_in_the_named_column(both_answers, column, city):
    assert both_answers("table_lookup", table(column)) == (city, city)


def test_the_inverse_declines_a_number_that_no_offered_city_has(load_world):
    world = load_world("table_lookup")
    with pytest.raises(ValueError, match="0 of the cities"):
        world.oracle.decision_from_image(
            world.renderer.render(table(0)), "Which sold exactly 386 crates of pears?", ("Dubai", "Delhi")
        )


def test_the_proofs_row_and_column_meet_at_the_number(load_world, marks_of):
    column, row = (mark["box"] for mark in marks_of("table_lookup", table(1)))
    dark = pixels_of(load_world("table_lookup").renderer.render(table(1)))[..., 0] < 128
    assert label_at(dark, ((column[0] + column[2]) / 2, (row[1] + row[3]) / 2), (40, 14), DIGITS) == "386"
