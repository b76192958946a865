"""Attention checks and practice items, for every kind of answer."""

import pytest

from pixelproof.errors import InputError
from tests.support.factories import make_dataset, make_instance
from tests.support.reviewed import account_of
from tests.support.reviewing import cast, open_study


def check_of(study):
    return study.items.get(role="check")


@pytest.mark.parametrize(
    ("fields", "planted"),
    [
        ({"options": ["a", "b", "c"], "answer": "a", "accepted_answers": ["a", "b"]}, {"c"}),
        ({"options": ["a", "b", "c"], "answer": "a, b", "answer_kind": "multiple"}, {"a, c", "b, c"}),
        ({"options": [], "answer": "2.50", "answer_kind": "number", "tolerance": 0.05}, {"8.00"}),
        ({"options": [], "answer": "4", "answer_kind": "integer"}, {"7"}),
    ],
)
def test_a_planted_answer_is_clearly_wrong_and_of_the_right_shape(fields, planted):
    study = open_study(dataset=make_dataset(size=2, **fields), sample=1, attention_checks=1)
    assert check_of(study).planted_answer in planted


def test_a_check_lists_accepted_answers_like_any_other_and_same_answer_does_not_pass_it():
    dataset, lists = make_dataset(size=0), [["cat", "kitten"], ["dog", "puppy"]]
    for accepted in lists:
        make_instance(dataset, options=[], answer_kind="text", answer=accepted[0], accepted_answers=accepted)
    study = open_study(dataset=dataset, sample=1, attention_checks=1)
    reviewer, _ = cast(study)
    regular = study.items.get(role="regular").instance
    for key in iter(reviewer.take, None):
        shown = reviewer.answer(key, check_of(study).instance.answer).json()
        assert (shown["accepted_answers"], shown["answer_matches"]) == (regular.accepted_answers, False)
        assert reviewer.verdict(key, ["answer"], same_answer=True).status_code == 400
        assert reviewer.verdict(key, same_answer=True).status_code == 200
    quality = account_of(study).reviewers[0]
    assert (quality.checks, quality.checks_passed) == (1, 0)


@pytest.mark.parametrize(
    "doubt", [{"defect": "The key is no option."}, {"ruling": "corrected", "corrected_answer": "no"}]
)
def test_an_instance_in_doubt_is_no_practice_item(doubt):
    dataset = make_dataset(size=2, **doubt)
    with pytest.raises(InputError):
        open_study(dataset=dataset, sample=1, practice_items=1)
