"""Tables that no built-in recipe knows: nothing that belongs to a question is dropped or misread in silence."""

import shlex

import pytest

from pixelproof.apps.catalog.models import Instance
from tests.support.benchmark_layouts import PICTURE, build
from tests.support.importing import problems, stored


@pytest.fixture
def load(command, tmp_path):
    def run(cells, *options, name="quiz.jsonl", beside=()):
        build(tmp_path / "source", {name: [{"question": "Which?"} | cells]} | dict.fromkeys(beside, PICTURE))
        return command("import", tmp_path / "source", "--name", "d", *options)

    return run


@pytest.mark.parametrize(
    ("cells", "option", "field", "value"),
    [
        ({"ans0": "cat", "ans1": "dog", "answer": "B"}, "--map options=ans0,ans1", "answer", "dog"),
        ({"opa": "cat", "opb": "dog", "answer": "cat"}, "--map options=opa,opb", "options", ["cat", "dog"]),
        ({"choice_list": ["cat", "dog"], "answer": "A"}, "--map options=choice_list", "answer", "cat"),
        ({"choice_list": ["cat", "dog"], "answer": "A"}, "--map options=", "answer", "A"),
        ({"answer": "10,20,110,220"}, "--set keys.lists=text", "answer_kind", "text"),
        ({"answer": "(120, 45)"}, "--set keys.lists=sequence", "answer", "120, 45"),
        ({"answer": "grey|gray"}, "--set 'keys.any_of=|'", "accepted_answers", ["grey", "gray"]),
        ({"answer": "grey|gray"}, "--set keys.any_of=", "answer", "grey|gray"),
    ],
)
def test_it_asks_and_the_option_settles_it(load, cells, option, field, value):
    asked = load(cells)
    assert (asked.code, f"Choose it with {option}\n" in asked.err) == (2, True)
    assert (problems(load(cells, *shlex.split(option))), stored(field)) == ([], [value])


@pytest.mark.parametrize(
    "cells",
    [
        {"answer1": "cat", "answer2": "cat", "answer3": "dog", "answer": "cat"},
        {"answer": "3, 1"},
        {"answer": "1,200.50"},
        {"answer": "P(A|B)"},
        {"image": "a.png", "imageId": "17", "answer": "cat"},
        {"image": "a.png", "caption": "A cat on a mat", "relation": "on", "label": "mat"},
    ],
)
def test_what_only_resembles_those_or_a_benchmark_needs_nothing(load, cells):
    assert problems(load(cells, beside=["a.png"] * ("image" in cells))) == []
    assert stored("question", "answer") == [("Which?", cells.get("answer") or cells["label"])]


def test_embedded_images_are_found_under_any_name(load):
    assert problems(load({"shots": [PICTURE, PICTURE], "answer": "no"}, name="quiz.parquet")) == []
    assert len(Instance.objects.get().image_ids) == 2


def test_it_asks_which_of_several_columns_hold_the_images(load):
    cells = {"before": PICTURE, "after": PICTURE, "answer": "no"}
    assert "Choose it with --map image=before,after\n" in load(cells, name="quiz.parquet").err
    assert problems(load(cells, "--map", "image=before,after", name="quiz.parquet")) == []
    assert len(Instance.objects.get().image_ids) == 2


def test_texts_and_labels_side_by_side_are_not_two_options(load):
    cells = {"choices": {"text": ["cat", "dog"], "label": ["A", "B"]}, "answerKey": "B"}
    assert "--map options=choices.text" in load(cells).err
    assert (problems(load(cells, "--map", "options=choices.text")), stored("answer")) == ([], ["dog"])


def test_the_result_names_the_columns_that_nobody_is_shown(load):
    notes = load({"Context": "Tom has the red box.", "answer": "cat"}).json["notes"]
    assert "Reviewers and models are not shown `Context`." in notes
