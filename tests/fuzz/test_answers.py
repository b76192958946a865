"""The answer parser on any text at all. tests/answers holds what it makes of sensible ones."""

import json

from hypothesis import given
from hypothesis import strategies as st

from pixelproof.answers import Kind, infer_kind, parse
from pixelproof.answers.replies import strict
from pixelproof.answers.stored import key
from tests.fuzz import odd

MARKS = [
    *"aB1-,.*_`\"'()[]{}:> \n",
    "->",
    "none",
    "and",
    "Answer: ",
    "<answer>",
    "</answer>",
    "</think>",
    "```",
]
pieces = st.one_of(st.sampled_from(MARKS), st.sampled_from(odd.TEXTS), st.characters(exclude_categories=()))
texts = st.lists(pieces, max_size=8).map("".join)
replies = texts | st.builds(lambda said: json.dumps({"answer": said}), texts | odd.values | st.lists(texts))


@odd.seeded(100)
@given(replies, st.sampled_from(Kind), st.lists(st.text(min_size=1, max_size=4), max_size=4))
def test_any_text_gives_nothing_or_a_storable_answer_that_reads_as_itself(text, kind, options):
    options = options if kind == Kind.CHOICE else []
    for answer in (parse(text, kind, options), strict.read(text, kind, options)):
        if answer is not None:
            assert answer in options if kind == Kind.CHOICE else b"\0" not in answer.encode()
            assert parse(answer, kind, options) == answer
    assert key(text, kind, options) == key(parse(text, kind, options) or text, kind, options)
    assert isinstance(key(text, infer_kind([text])), str)
