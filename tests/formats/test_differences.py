import pytest

from pixelproof.differences import marked
from pixelproof.formats.release.errata import Erratum, page
from pixelproof.typesetting import typeset


@pytest.mark.parametrize(
    ("before", "after", "html"),
    [
        ("Is it 3.5?", "Is it 3.6?", "Is it <del>3.5</del><ins>3.6</ins>?"),
        ("a", "a<b", "a<ins>&lt;b</ins>"),
        ("$x^2 + 1$?", "$x^3 + 1$?", f"<del>{typeset('$x^2 + 1$')}</del><ins>{typeset('$x^3 + 1$')}</ins>?"),
    ],
)
def test_words_numbers_and_formulas_change_whole(before, after, html):
    assert marked(before, after) == html


def test_the_errata_mark_what_a_rewrite_changed():
    was = {"original_question": "Which is red?", "original_options": ("cat", "dog"), "original_answer": "cat"}
    rewrite = Erratum("q1", "rewritten", question="Which is blue?", options=("cat", "fox"), **was)
    html = "".join(page([rewrite], title="pets", image=bytes))
    assert "Which is <del>red</del><ins>blue</ins>?" in html and "<del>dog</del><ins>fox</ins>" in html
