import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pixelproof.answers import AnswerForm, Kind, Target, read_reply
from pixelproof.vlm.prompts import short_answer
from tests.answers.test_properties import PIECES, odd_text, seeded

COUNT = AnswerForm("integer", question="How many loops cross the 2 lines?")
COLOUR = AnswerForm("choice", ("red", "dark red", "blue", "green"), question="Which colour is the ring?")
YES_NO = AnswerForm("choice", ("yes", "no"), question="Is Red less than Blue?")
LENGTH = AnswerForm("choice", (r"$1 \mathrm{~cm}$", r"$12 \mathrm{~cm}$", r"$\frac{1}{2}$"))
LETTER = AnswerForm("choice", ("A", "E", "G", "H"), question="Which letter is it?")
GEARS = AnswerForm("set", question="Which lettered gears turn clockwise?")
SEVERAL = AnswerForm("multiple", COLOUR.options)
SIGN = AnswerForm("text", question="What does the sign say?")
CELLS = AnswerForm("set", question="Which cells are shaded?")
CITY = AnswerForm("text", question="Which city is marked?")
NUMBER = AnswerForm("number", question="What is x?")

READ = {
    (COUNT, "12"): [
        r"\boxed{12}",
        r"So we get $\boxed{\text{12 loops}}$.",
        r"\boxed{n = 5 + 7 = 12}",
        r"<answer>\boxed{12}</answer>",
        "<answer>The answer is 12.</answer>",
        "<|begin_of_box|>12<|end_of_box|>",
        '{"answer": "12 loops", "rationale": "Not 4."}',
        "<think>The answer is 4.</think>There are twelve loops.",
        "The answer is 12, because 3 pairs overlap.",
        "The answer is 5 + 7 = 12.",
        "**Final Answer**\n\\[\n12\n\\]",
        "The answer is 4. Wait, I missed some. The answer is 12.",
        "Answer: 4\nFinal answer: 12",
        "<answer>4</answer> On reflection: <answer>12</answer>",
        "<answer>12</answer><answer>12</answer>",
        r"First I got \boxed{4}, but the left half has 8 more. So \boxed{12}.",
        r"\boxed{12}. If the border counted, the answer would be 13.",
        "The answer is 12. The answer is not 13.",
        "答案是\uff1a12。",
        "答えは12です。",
        "La respuesta correcta es 12.",
        "Die Antwort lautet 12.",
        "Ответ: 12",
        "There are 12 loops that cross the 2 lines.",
        "I count 5 on the left and 7 on the right. Therefore, 12 loops cross.",
        "There are **12** loops:\n- 5 red\n- 7 blue\n\nI hope this helps!",
        "12\n\nFive are red and 7 are blue.",
        "The answer is 12.\n\nQuestion: What is 2 + 2?\nThe answer is 4.",
        "12</s>",
        "The figure contains 12 loops: 5 small and 7 large.",
        '{"count": 12, "confidence": 0.9}',
        '```json\n{"loops": 12}\n```',
        "The figure has 6 knots and 12 loops.",
        "| Colour | Loops |\n|---|---|\n| Red | 5 |\n| Blue | 7 |\n| **Total** | **12** |",
        "I count 11... wait, I missed one. 12.",
        "Answer: 12\nConfidence: 90%",
        "It's 12, not 8.",
        "#### 12",
    ],
    (COLOUR, "dark red"): [
        "The answer is (B).",
        "B. dark red",
        "b",
        r"\boxed{\textbf{(B) }\text{dark red}}",
        "I would choose option B, since A is too bright.",
        "Option B is correct.",
        "It's B.",
        "The ring is dark red.",
        "The ring is not blue but dark red.",
        "A. red: no\nB. dark red: yes\nC. blue: no\nD. green: no\n\nAnswer: B",
        "The answer is a dark red ring.",
        "The answer is B because A, C and D are too bright.",
        "故选B",
        "{'choice': 'B'}",
        "At first I thought blue, but on closer inspection it's dark red.",
        "- **A (red)**: ❌ too bright\n- **B (dark red)**: ✅\n- **C (blue)**: ❌",
        "Option A: incorrect\nOption B: correct\nOption C: incorrect",
        "I can't see it well. If I had to guess, the answer is B.",
        "정답은 B입니다.",
    ],
    (COUNT, "0"): ["There are no loops.", "There are no loops in the image."],
    (CELLS, "C6, D3"): [
        "Shaded cells:\n- C6\n- D3",
        "1. D3\n2. C6",
        "<answer>\n1. D3\n2. C6\n</answer>",
        r"\boxed{\{C6, D3\}}",
    ],
    (CITY, "Paris"): ["It's Paris!", "Paris\n\nThe dot lies on the Seine.", '{"city": "Paris"}'],
    (YES_NO, "no"): [
        "No, it is greater.",
        "**No**",
        "Red is not less than Blue.",
        "The answer is B (no).",
        "否",
        "Nope!",
        "Yes. Wait, I misread the legend. So no.",
    ],
    (YES_NO, "yes"): ["Yes. There is no doubt.", "Based on the image, Red is less than Blue."],
    (LENGTH, LENGTH.options[1]): ["12", "12 cm", "So the side is 12 centimetres long."],
    (LENGTH, LENGTH.options[2]): ["0.5", r"\boxed{\dfrac12}"],
    (LETTER, "E"): ["E", "The letter is E.", "A gap shaped like the letter E is visible."],
    (GEARS, "A, D"): ["The answer is D and A.", r"\boxed{A}, \boxed{D}", "The gears that turn are A and D."],
    (SEVERAL, "red, blue"): ["AC", "The correct options are (A) and (C).", '{"answer": ["red", "blue"]}'],
    (SIGN, "No entry"): ["No entry", 'The sign says "No entry".', "Answer: No entry. It is red."],
    (NUMBER, "-1200.5"): ["So x = \u22121,200.5 cm."],
    (NUMBER, "2√3"): [r"\boxed{2\sqrt{3}}", r"The answer is $2\sqrt{3}$."],
    (AnswerForm("number", unit="cm"), "5 m"): ["The answer is 5 metres."],
}
UNREAD = {
    COUNT: [
        "3 or 4",
        "The answer is 3 or 4.",
        "The answer is either 3 or 4.",
        "The answer is 3, maybe 4.",
        "The answer is 3. Or maybe 4.",
        "The answer is 3, but it could also be 4.",
        "The answer is between 3 and 5.",
        "The answer is 3-4.",
        "The answer is 3, 4, 5.",
        "The answer is not 3.",
        "There are at least 3 loops.",
        "There are 3 loops, or perhaps 4.",
        "There are 3 loops. There are 4 loops.",
        "Answer: 3\nAnswer: 4",
        "3\n4\n5",
        "<answer>3</answer><answer>4</answer>",
        "<answer>3</answer> or <answer>4</answer>",
        "<answer>3 or 4</answer>",
        "<answer>3</answer> Well. <answer>unsure</answer>",
        r"\boxed{3} \boxed{4}",
        r"\boxed{3} or 4",
        r"3 or \boxed{4}",
        r"\boxed{3, 4}",
        r"\boxed{3 \text{ or } 4}",
        '{"answer": [3, 4]}',
        '{"answer": "3", "rationale": "cut o',
        "<think>The answer is 3, but",
        "<answer>1",
        "4. 5.",
        '{"count": 3, "count": 4}',
        '{"red": 3, "blue": 4}',
        '{"error": 404}',
        "There is no way to count the loops.",
        "There are no loops on the left.",
        '{"answer": "4", "answer": "5"}',
        "I see 3 large ones. Now let me look at the small ones.",
        r"So it is \boxed{1",
        "I see 3 loops on the left. On the right there are 4 loops and",
        "The answer is 3. Wait, let me recount the",
        "The answer is 3. No wait, that is wrong.",
        "I can't tell how many of the 5 loops cross.",
        "There are 3 shapes. It is not possible to determine the number of loops.",
        "Answer: 3" + " " * 30_000 + "or 4",
        "",
    ],
    COLOUR: [
        "A or B",
        "A, B, C, D",
        "The answer is A/B.",
        "The answer is (A) or (B).",
        "The answer is (A) red or (C) blue.",
        "The answer is A and C.",
        "The answer is (A) blue.",
        "A. red\nB. dark red\nC. blue\nD. green",
        "The answer is:\n(A) red\n(B) dark red\n(C) blue\n(D) green",
        "(A) red (B) dark red (C) blue (D) green",
        "The ring could be red, blue or green.",
        "The ring is not blue.",
        "Option A is incorrect.",
        "I cannot see the image.",
        "A ring is shown.",
        "If the rim counted, the answer would be red. It doesn't, so I can't tell.",
        "- **A (red)**: ✅\n- **B (dark red)**: ✅\n- **C (blue)**: ❌",
        "**A (red)**: too bright\n**B (dark red)**: too dark",
        "It is red. It is blue.",
        "The answer is E.",
        r"\boxed{A} or \boxed{C}",
    ],
    YES_NO: [
        "Yes or no",
        "Yes, no.",
        "yes/no",
        "yes\nno",
        "yes. no.",
        "<answer>yes no yes yes</answer>",
        "Yes and no.",
        "No one can say.",
        "I don't know if Red is less than Blue.",
    ],
    LENGTH: ["112", "1.2 cm", "The side is 12 km."],
    LETTER: ["B", "It is E or G.", "E. H."],
    GEARS: ["A or D", r"\boxed{A} or \boxed{D}", "<answer>A</answer><answer>D</answer>", "I can't tell."],
    CELLS: ["Not shaded:\n- C6\n- D3", "- C6\n- maybe D3"],
    SIGN: ["The answer is either stop or go.", "I cannot read the sign."],
}


@pytest.mark.parametrize(
    ("form", "answer", "reply"), [(*key, reply) for key, replies in READ.items() for reply in replies]
)
def test_the_answer_that_a_reply_commits_to_is_found(form, answer, reply):
    assert read_reply(reply, form) == answer


@pytest.mark.parametrize(
    ("form", "reply"),
    [(form, reply) for form, replies in UNREAD.items() for reply in replies],
    ids=lambda value: value[:60] if isinstance(value, str) else "",
)
def test_a_hedge_a_refusal_a_list_or_an_unfinished_thought_earns_nothing(form, reply):
    assert read_reply(reply, form) is None


def test_strict_scoring_never_searches_prose():
    assert read_reply(r"\boxed{4}", COUNT, scoring="strict") is None
    assert read_reply("Answer: 4", COUNT, scoring="strict") == "4"
    with pytest.raises(ValueError, match="read or strict"):
        read_reply("4", COUNT, scoring="loose")


@pytest.mark.parametrize("scoring", ["read", "strict"])
@pytest.mark.parametrize("reply", ["B", "(B)", "ANSWER: B", "B. E"])
def test_a_harness_letter_is_a_position(reply, scoring):
    assert read_reply(reply, LETTER, scoring=scoring, letters_are_positions=True) == "E"


@seeded
@given(st.lists(odd_text.filter(str.strip), min_size=1, max_size=5, unique=True))
def test_the_label_for_training_is_read_as_right(options):
    for option in options:
        assert read_reply(short_answer(option, options), AnswerForm("choice", tuple(options))) == option


@seeded
@given(
    st.lists(st.sampled_from([*PIECES, *"\\$^/=%√²½\ud800", r"\boxed{", r"\frac", "0"]), max_size=12).map(
        "".join
    ),
    st.sampled_from([COUNT, COLOUR, YES_NO, LENGTH, LETTER, GEARS, SEVERAL, SIGN, NUMBER]),
)
def test_any_text_gives_nothing_or_an_answer_that_can_be_stored_and_compared(text, form):
    for answer in filter(None, [read_reply(text, form), form.parse(text)]):
        assert b"\0" not in answer.encode()
        assert form.kind != Kind.CHOICE or answer in form.options
        assert isinstance(Target(form, (form.options or ("1/3",))[:1]).accepts(answer), bool)
    assert bool(form.problem(text)) is (form.parse(text) is None)


@pytest.mark.parametrize("piece", [r"\boxed{", "<answer>", "The answer is ", "(A) or ", "1 = ", "$"])
def test_a_long_odd_reply_is_not_read_over_and_over(piece):
    """A megabyte takes well under a second when read a bounded number of times, and minutes otherwise."""
    started = time.process_time()
    assert read_reply(piece * (1_000_000 // len(piece)), YES_NO) in (None, "yes")
    assert time.process_time() - started < 10
