import pytest

from pixelproof.answers.repeats import Repeats

FIRST = (["picture"], "What is it?", ["cat", "dog", "none of the above"], "cat")


@pytest.mark.parametrize(
    ("second", "repeats"),
    [
        ((["picture"], "What is it?", ["cow", "cat"], "cat"), True),
        ((["picture"], "what is  it? ", ["dog", "Cat"], "Cat"), True),
        ((["picture"], "What is it?", ["cat", "fox"], "fox"), True),
        ((["picture"], "What is it?", ["dog", "fox"], "dog"), True),
        ((["picture"], "What is it?", ["fox", "cat", "pet"], "cat, pet"), True),
        ((["picture"], "What is it?", [], "cat"), True),
        ((["picture"], "What is it?", ["asleep", "awake"], "asleep"), False),
        ((["picture"], "What is it?", ["red", "none of the above"], "none of the above"), False),
        ((["another"], *FIRST[1:]), False),
        ((["picture"], "What is behind it?", *FIRST[2:]), False),
    ],
)
def test_a_repeat_is_found_in_either_order(second, repeats):
    for order in ((FIRST, second), (second, FIRST)):
        seen = Repeats()
        assert [seen.is_repeat(*each) for each in order] == [False, repeats]


@pytest.mark.parametrize("options", [[], ["one", "none of these"]])
def test_the_same_question_with_another_key_is_a_repeat(options):
    seen = Repeats()
    assert [seen.is_repeat([], "How many?", options, key) for key in ("none of these", "two")] == [
        False,
        True,
    ]
