import pytest

from pixelproof.answers import AnswerForm, means_cannot_tell, row_kind, task_kind
from pixelproof.errors import InputError
from review.services.reviewing import read_answer

CELLS = AnswerForm("set", question="A cell is named by its letter and number, such as B3. Which differ?")
LETTERS = AnswerForm("sequence", question="Answer with all the letters, separated by commas.")
SOME_LETTERS = AnswerForm("set", question="Which lettered gears turn? Answer with their letters.")
SET, SEQUENCE, COUNT, NUMBER = map(AnswerForm, ["set", "sequence", "integer", "number"])
SEVERAL = AnswerForm("multiple", ("red", "salt and pepper", "blue"))


@pytest.mark.parametrize(
    ("form", "typed", "tidy"),
    [
        *(
            (CELLS, typed, "C6, D3")
            for typed in ("C 6, D 3", "d3c6", "c-6 d-3", "6C 3D", "c6 & d3", "c6. d3.")
        ),
        (CELLS, "\uff23\uff16\uff0c\uff24\uff13", "C6, D3"),
        (CELLS, "Nothing", "none"),
        (SET, "C 6, D 3", "C6, D3"),
        (SET, "a5e2e3", "A5, E2, E3"),
        *(
            (LETTERS, typed, "B, C, D, A, E")
            for typed in ("BCD AE", "bcd,ae", "b.c.d.a.e", "b\u3001c d then ae")
        ),
        (SEQUENCE, "BCD AE", "B, C, D, A, E"),
        (SEQUENCE, "dac-bef", "D, A, C, B, E, F"),
        (LETTERS, "dac-bef", "D, A, C, B, E, F"),
        (AnswerForm("sequence", question="The bars are numbered 1 to 3. Sort them."), "312", "3, 1, 2"),
        (SEQUENCE, "red blue", "red, blue"),
        (SEQUENCE, "A, 1, B, 2", "A, 1, B, 2"),
        (SEQUENCE, "9 5", "9, 5"),
        (SET, "AB, CD", "AB, CD"),
        (SOME_LETTERS, "f and ad", "A, D, F"),
        (COUNT, "\uff11\uff12", "12"),
        (COUNT, "\u0664\u0662", "42"),
        (COUNT, "1,250", "1250"),
        (COUNT, "twenty-one", "21"),
        (AnswerForm("integer", question="How many loops are there?"), "7 loops", "7"),
        (AnswerForm("number", unit="cm"), "2.50 centimetres", "2.50"),
        (AnswerForm("number", unit="million"), "3 million", "3"),
        (NUMBER, "1 1/2", "3/2"),
        (NUMBER, "-1.5e3", "-1500"),
        (AnswerForm("choice", ("$100$", "$200$")), "200", "$200$"),
        *(
            (SEVERAL, typed, "red, blue")
            for typed in ("CA", "a c", "(A) and (C)", "Blue; red", '["red","blue"]')
        ),
        (SEVERAL, "salt and pepper, red", "red, salt and pepper"),
    ],
)
def test_typed_text_is_stored_as_it_was_meant(form, typed, tidy):
    assert form.parse(typed) == tidy
    assert form.parse(tidy) == tidy
    assert form.problem(typed) == ""


@pytest.mark.parametrize(
    ("form", "typed", "said"),
    [
        *((COUNT, typed, "more than one number") for typed in ("4,5", "4 5", "3-4", "12,34")),
        *((COUNT, typed, "Give one answer") for typed in ("7 or 8", "7?", "about 7")),
        *((COUNT, typed, "a whole number") for typed in ("3.5", "1.000", "8/4", "", "1/0")),
        (NUMBER, "4,5", "as in 4.5"),
        (AnswerForm("number", unit="cm"), "2 m", "alone, in cm"),
        *((form, "cant tell", "I can't tell") for form in (CELLS, LETTERS, SET, COUNT)),
        *((LETTERS, typed, "in order") for typed in ("i think a b", "A to C", "A/B", "no")),
        *((CELLS, typed, "any order") for typed in ("C6 D", "C6, 3", "none, C6")),
        (SOME_LETTERS, "green", "any order"),
        *((form, "312", "as in 3, 1, 2, or write [312]") for form in (SEQUENCE, SET)),
        (SEQUENCE, "dac-hef", "as in D, A, C, H, E, F"),
        *((SEQUENCE, typed, "in order") for typed in ("A 1 B 2", "A to C")),
        (SET, "b1 through b4", "any order"),
        (SEVERAL, "A or C", "Give one answer"),
    ],
)
def test_what_has_no_clear_reading_is_refused_with_a_reason(form, typed, said):
    assert form.parse(typed) is None
    assert said in form.problem(typed)


def test_one_item_of_several_digits_is_typed_in_brackets():
    assert SEQUENCE.parse("[312]") == read_answer(SEQUENCE, ["312"]) == "312"
    with pytest.raises(InputError, match="two ways"):
        read_answer(SEQUENCE, "312")
    assert SEQUENCE.key("312") != SEQUENCE.key("3, 1, 2")


def test_cannot_tell_is_known_in_its_spellings():
    assert all(
        map(means_cannot_tell, ["cant tell", "I can\u2019t tell.", "IDK", "not sure", "??", "dont know"])
    )
    assert not any(map(means_cannot_tell, ["", "none", "tell", "C, A, N, T", "7?"]))


@pytest.mark.parametrize(
    ("answers", "kind", "of_last_row"),
    [
        (["1.0", "0.0", "1,250"], "integer", "integer"),
        (["12", "1,250"], "integer", "integer"),
        (["1", "2", "3", "(3,-4)"], "integer", "text"),
        (["1", "2", "3", "C"], "integer", "text"),
        (["1", "2", "3", "4", "5", "4.8"], "integer", "number"),
        (["0.5", r"$\frac{1}{3}$", "2"], "number", "number"),
        (["123", "450", "871", "007"], "text", "text"),
        (["red", "blue", "3"], "text", "text"),
        (["3", "5", "4, 1"], "sequence", "sequence"),
        (["3", "1, 4", "none"], "set", "set"),
    ],
)
def test_one_odd_answer_gets_a_kind_of_its_own(answers, kind, of_last_row):
    assert task_kind(answers) == kind
    assert row_kind(answers[-1:], kind) == of_last_row


def test_a_blank_option_keeps_its_place_and_is_never_chosen():
    form = AnswerForm("choice", ("leaf", "", "root"))
    assert [form.parse(typed) for typed in ("", ".", "B", "C")] == [None, None, None, "root"]
