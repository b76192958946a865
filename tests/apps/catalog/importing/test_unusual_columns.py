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


def test_a_key_among_its_distractors_is_not_always_first(command, tmp_path):
    rows = [{"question": f"Which, {n}?", "right": "B", "wrong": "A"} for n in range(12)]
    options = "--map=options=right,wrong", "--map=answer=right"
    assert problems(command("import", build(tmp_path / "s", {"q.jsonl": rows}), "--name=d", *options)) == []
    assert set(stored("answer")) == {"B"}
    assert set(map(tuple, stored("options"))) == {("A", "B"), ("B", "A")}


@pytest.mark.parametrize(
    ("cells", "file"),
    [
        ({"image": "a.png", "answer": "cat"}, "quiz/a.png"),
        ({"image": "documents/a.png", "answers": ["cat"], "docId": 1}, "spdocvqa_images/a.png"),
    ],
)
def test_images_are_found_where_benchmarks_unpack_them(load, cells, file):
    assert (problems(load(cells, beside=[file])), len(Instance.objects.get().image_ids)) == ([], 1)


def test_a_missing_image_names_a_folder_that_has_its_namesake(load):
    refused = load({"image": "a.png", "answer": "cat"}, beside=["coco/val/a.png"])
    assert (refused.code, "('coco/val/' has a file of that name)" in refused.err) == (2, True)


def test_the_hubs_splits_may_have_any_name(command, tmp_path):
    files = {f"data/{s}-00000-of-00001.parquet": [{"question": s, "answer": "1"}] for s in ("main", "plain")}
    notes = command("import", build(tmp_path / "s", files), "--name=d").json["notes"]
    assert "The splits are main, plain; --split takes one of them alone." in notes
