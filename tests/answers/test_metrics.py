"""The expected values are those that VLMEvalKit's and lmms-eval's scorers give."""

import pytest

from pixelproof.answers import AnswerForm, Target, metrics

TEN_COLOURS = ("red", "blue", "green", "pink", "grey", "black", "white", "brown", "tan", "navy")


def keyed(*listed, options=(), metric="vqa"):
    form = AnswerForm("choice" if options else "text", options)
    return Target(form, tuple(dict.fromkeys(listed)), listed, metric)


@pytest.mark.parametrize(
    ("matches", "score", "right"),
    [(0, 0, False), (1, 0.3, False), (2, 0.6, False), (3, 0.9, True), (4, 1, True)],
)
def test_vqa_accuracy_leaves_one_person_out(matches, score, right):
    target = keyed(*("cats",) * (10 - matches), *("two dogs",) * matches)
    assert target.score("The 2 dogs.") == pytest.approx(score)
    assert target.accepts("The 2 dogs.") is right


def test_one_of_ten_different_votes_earns_three_tenths():
    assert keyed(*TEN_COLOURS).score("navy") == pytest.approx(0.3)
    assert [keyed(*TEN_COLOURS).accepts(each) for each in ("red", "navy")] == [True, False]


@pytest.mark.parametrize(
    ("metric", "key", "given", "score"),
    [
        ("vqa", "t-shirt", "T shirt", 1),
        ("vqa", "don't walk", "dont walk", 1),
        ("vqa", "man's", "mans", 0),
        ("vqa", "10:30", "10 30", 0),
        ("vqa", "1,000", "1000", 1),
        ("vqa", "$5", "5", 0),
        ("anls", "acme", "ACME", 1),
        ("anls", "acme", "acne", 0.75),
        ("anls", "acme", "acxx", 0.5),
        ("anls", "acme", "oboe", 0),
        ("anls", "1,000", "1000", 0.8),
        ("anls", "2", "two", 0),
        ("relaxed", "100", "105", 1),
        ("relaxed", "100", "105.1", 0),
        ("relaxed", "-100", "-96", 1),
        ("relaxed", "0.57", "58%", 1),
        ("relaxed", "57", "57%", 0),
        ("relaxed", "0", "0.001", 0),
        ("relaxed", "Yes", "yes", 1),
        ("parts", "-1; -5", "-5 and -1", 1),
        ("parts", "-1; -5", "x = -1 or x = -5", 1),
        ("parts", "5/4", "d = 5/4", 1),
        ("parts", "5", "5 or 6", 0),
        ("parts", "-1; -5", "-1", 0),
        ("parts", "-1; -5", "-1, -5, 3", 0),
        ("parts", "1,000; salt and pepper", "Salt and pepper, 1000", 1),
        ("accuracy", "acme", "acne", 0),
    ],
)
def test_what_an_answer_earns(metric, key, given, score):
    assert keyed(key, metric=metric).score(given) == pytest.approx(score)


@pytest.mark.parametrize("metric", metrics.Metric)
def test_an_option_is_right_or_wrong_and_no_answer_earns_nothing(metric):
    target = keyed("100", options=("100", "101"), metric=metric)
    assert [target.score(given) for given in ("100", "101", None)] == [1, 0, 0]
    assert keyed(*TEN_COLOURS, metric=metric).score(None) == 0
