import pytest

from pixelproof.errors import InputError
from pixelproof.formats.reading.choices import read_answer, read_options, split_question


@pytest.mark.parametrize(
    "cell",
    [
        ["a cat", "1.10", None],
        {"A": "a cat", "B": "1.10", "C": ""},
        '["a cat", 1.10]',
        "['a cat', 1.10]",
        "['a cat' '1.10']",
        "[a cat, 1.10]",
        '{"A": "a cat", "B": "1.10"}',
        "a cat | 1.10",
        "a cat;1.10",
        "a cat\r\n1.10",
    ],
)
def test_options_are_read_from_any_spelling_of_a_list(cell):
    assert read_options(cell).texts == ("a cat", "1.10")


def test_a_list_is_parsed_and_never_run(tmp_path):
    with pytest.raises(InputError, match="not a list"):
        read_options(f"[open({str(tmp_path / 'ran')!r}, 'w')]")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("options", "answer", "option"),
    [
        (["red", "blue"], "BLUE", "blue"),
        (["red", "blue"], "(B)", "blue"),
        (["B", "A"], "A", "A"),
        ({"a": "B", "b": "A"}, "A", "B"),
        ({"a": "x", "b": "", "c": "z"}, "C", "z"),
        (["(A) red", "(B) blue"], "B", "(B) blue"),
        (["5", "4"], "4.0", "4"),
    ],
)
def test_an_answer_names_its_option(options, answer, option):
    assert read_answer(answer, read_options(options)) == option


@pytest.mark.parametrize(
    ("options", "answer", "cause"),
    [
        ({"a": "red", "b": "", "c": "blue"}, "B", "not among the options"),
        (["red", "blue"], "1", "answer_index"),
        (["1.1", "2"], "1.10", "not among the options"),
    ],
)
def test_an_answer_is_never_guessed(options, answer, cause):
    with pytest.raises(InputError, match=cause):
        read_answer(answer, read_options(options))


@pytest.mark.parametrize(
    ("cell", "texts"),
    [
        ("(1, 2), (3, 4)", ["(1, 2)", "(3, 4)"]),
        ("[(1, 2), (3, 4)]", ["(1, 2)", "(3, 4)"]),
        ("[0, 1), (1, 2]", ["[0, 1)", "(1, 2]"]),
        ("1,000, 2,500", ["1,000", "2,500"]),
        ("[1,000, 2,500]", ["1,000", "2,500"]),
        ("1,2,3", ["1", "2", "3"]),
        ("$5, $10", ["$5", "$10"]),
        ("$x,y$, $|z|$", ["$x,y$", "$|z|$"]),
        ('"red, white", blue', ["red, white", "blue"]),
        ("red, white | blue", ["red, white", "blue"]),
        ("it's red, it's blue", ["it's red", "it's blue"]),
        ("(a) Red, white (b) Green (dark)", ["Red, white", "Green (dark)"]),
        ("(a) Red (b) Green", ["Red", "Green"]),
        ("A. 1,5 B. 2,5 C. none", ["1,5", "2,5", "none"]),
    ],
)
def test_options_are_never_cut_at_a_comma_inside_them(cell, texts):
    assert list(read_options(cell).texts) == texts


@pytest.mark.parametrize(
    ("question", "rest", "texts"),
    [
        ("Which?\nOptions: A: a cart, red, B: a boat, C: nan", "Which?", ["a cart, red", "a boat"]),
        ("Which?\nChoices:\n(A) see (B) here\n(B) 2", "Which?", ["see (B) here", "2"]),
        ("Which?\nA. x\nB. y\nGive the letter.", "Which?\nGive the letter.", ["x", "y"]),
        ("Is it point A. or point B. here?", "Is it point A. or point B. here?", []),
    ],
)
def test_options_are_taken_out_of_a_question(question, rest, texts):
    found = split_question(question)
    assert (found[0], list(found[1].texts)) == (rest, texts)
