import random

import pytest

from pixelproof.stats.audit.evidence import AnswerClasses, Look
from pixelproof.stats.audit.rule import PRIOR, judge
from pixelproof.stats.audit.wording import sentence

FOUR = AnswerClasses(dict.fromkeys("abcd", 0.25), 4)
YES_NO = AnswerClasses({"yes": 0.5, "no": 0.5}, 2)
COUNTS = AnswerClasses(dict.fromkeys("23456", 0.2), 4, slips=("one more than", "one less than"))


def looks(pairs, times=1, **fields):
    """From "ab cc": recorded a and answered b, then recorded c and answered c."""
    return [Look(*pair, **fields) for pair in pairs.split()] * times


def test_without_answers_the_probabilities_are_the_prior():
    found = judge([], FOUR)
    assert found.status == "open"
    assert [found.right, found.wrong, found.unanswerable, found.too_hard] == pytest.approx([*PRIOR.values()])


def test_the_short_cut_for_unanswered_worlds_gives_each_class_its_own_doubt():
    labels = AnswerClasses({"b": 0.7, "a": 0.1, "c": 0.2}, 4)
    in_full = judge([Look("a", "a", weight=0)], labels)
    assert judge([], labels).class_doubts == pytest.approx(in_full.class_doubts)


def test_swapped_classes_are_suspect_and_named():
    given = looks("ab", 11) + looks("aa") + looks("ba cc dd", 5)
    found = judge(given, FOUR)
    assert found.status == "suspect"
    assert sentence(found, given) == (
        "Recorded a, answered b, 11 of 12; recorded b, answered a, 5 of 5 (27 answers to 27 scenes)."
    )


@pytest.mark.parametrize("pairs", ["ab bb cc dd", "ab bc cd da"], ids=["one class", "every class"])
def test_other_relabellings_are_suspect(pairs):
    assert judge(looks(pairs, 5), FOUR).status == "suspect"


def test_inverted_yes_and_no_are_suspect():
    assert judge([Look("yes", "no"), Look("no", "yes")] * 5, YES_NO).status == "suspect"


def test_one_inverted_prompt_family_is_suspect_beside_a_right_one():
    labels = AnswerClasses(YES_NO.shares, 2, families=("apart", "touch"))
    given = [Look("yes", "no", family="apart"), Look("no", "yes", family="apart")] * 5
    given += [Look("yes", "yes", family="touch"), Look("no", "no", family="touch")] * 5
    found = judge(given, labels)
    assert found.status == "suspect"
    assert sentence(found, given).startswith("In the prompt family apart: recorded yes, answered no, 5 of 5")


def test_counts_that_are_off_by_one_are_suspect_though_no_error_repeats():
    given = looks("23 34 45 56 67", slip="one more than")
    found = judge(given, COUNTS)
    assert found.status == "suspect"
    assert sentence(found, given).startswith("Answered one more than the recorded answer, 5 of 5")


def test_miscounts_in_both_directions_are_not():
    given = looks("23 45", 6, slip="one more than") + looks("32 54", 6, slip="one less than")
    assert judge(given + looks("22 33 44 55 66", 8), COUNTS).status != "suspect"


def test_a_world_that_nobody_can_answer_is_suspect():
    given = [Look(label, None) for label in "abcd"] * 2
    found = judge(given, FOUR)
    assert found.status == "suspect"
    assert sentence(found, given).startswith("""Answered "I can't tell", 8 of 8""")


@pytest.mark.parametrize("accuracy", [0.1, 0.25, 0.5, 0.7])
def test_scattered_errors_make_no_suspect_however_many(accuracy):
    rng = random.Random(1)
    for _ in range(20):
        given = [
            Look(label, label if rng.random() < accuracy else rng.choice("abcd".replace(label, "")))
            for label in "abcd" * 15
        ]
        assert judge(given, FOUR).status != "suspect"


def test_answers_at_chance_confirm_nothing():
    given = looks(" ".join(r + a for r in "abcd" for a in "abcd"), 3)
    found = judge(given, FOUR)
    assert found.status == "open"
    assert "the errors scatter" in sentence(found, given)


def test_confirming_takes_six_scenes_and_every_common_class():
    assert judge(looks("aa bb cc dd"), FOUR).status == "open"
    assert judge(looks("aa bb cc", 20), FOUR).unseen == ("d",)
    assert judge(looks("aa bb cc", 20), FOUR).status == "open"
    assert judge(looks("aa bb cc dd", 2), FOUR).status == "confirmed"


def test_matches_after_a_reveal_do_not_wash_out_the_errors_before_it():
    errors = looks("ab ba")
    assert judge(errors + looks("aa bb cc dd", 6), FOUR).status == "confirmed"
    assert judge(errors + looks("aa bb cc dd", 6, after_reveal=True), FOUR).status == "open"


def test_errors_after_a_reveal_count_for_less_but_still_convict():
    late = judge(looks("ab ba", 4, after_reveal=True), FOUR)
    assert late.status == "suspect"
    assert late.wrong < judge(looks("ab ba", 4), FOUR).wrong


def test_thousands_of_open_answers_are_judged():
    labels = AnswerClasses(dict.fromkeys(map(str, range(3000)), 1 / 3000), 10)
    assert judge([Look(label, label) for label in labels.shares], labels).status == "confirmed"
