import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from pixelproof.answers import AnswerForm, Target, algebra


def target(right, kind="number", **details):
    return Target(AnswerForm(kind, **details), (right,))


@pytest.mark.parametrize("kind", ["number", "text"])
@pytest.mark.parametrize(
    ("first", "second", "details"),
    [
        ("1/2", "0.5", {}),
        (r"$\dfrac{1}{2}$", ".50", {}),
        (r"2\frac12", "2½", {}),
        ("13.80", "13.8", {}),
        ("1,200", "1200.0", {}),
        (r"1.2 \times 10^{3}", "1200", {}),
        ("2%", "2", {"question": "By what percentage did it grow?"}),
        ("50%", "1/2", {"question": "What is the probability?"}),
        (r"120^{\circ}", "120", {"question": "How large is the angle?"}),
        (r"5 \mathrm{~cm}^2", "5 square centimetres", {}),
        ("$8", "8", {"unit": "$"}),
        ("1.25", "1.3", {"precision": 1}),
        (r"25\pi", "25 * pi", {}),
        (r"2\sqrt{3}", "2 sqrt(3)", {}),
        ("(3,-4)", "(3, \u22124)", {}),
        ("The dog\u2019s bowl", "dog's bowl.", {}),
    ],
)
def test_answers_that_differ_only_in_form_agree(first, second, details, kind):
    form = AnswerForm(kind, **details)
    assert form.key(first) == form.key(second)
    assert Target(form, ("other", first)).accepts(second)


@pytest.mark.parametrize(
    ("right", "given", "accepted"),
    [
        (target("007", "text"), "7", False),
        (target("7", "text"), "007", False),
        (target("1.10", "text", question="Which version is shown?"), "1.1", False),
        (target("1"), "12", False),
        (target("3"), "-3", False),
        (target("1/3"), "0.33", False),
        (target("2", question="How many cubes?"), "2%", False),
        (target("5", unit="cm"), "5 m", False),
        (target("5", question="How many minutes pass?"), "5 hours", False),
        (target("5 cm", "text"), "5 m", False),
        (target("5 cm", "text"), "5", True),
        (target("5"), "5 million", False),
        (target("2x", "text"), "2", False),
        (target("y = 2x", "text"), "2x", True),
        (target("y = 2", "text"), "x = 2", False),
        (target("1.3", precision=1), "1.24", False),
        (target("100", tolerance=0.05), "105", True),
        (target("100", tolerance=0.05), "105.1", False),
        (target("2015", tolerance=0.05, question="In which year was the total highest?"), "2016", False),
        (target("2015", tolerance=0.05), "2016", False),
        (target("2015", tolerance=0.05, question="Name the year that had the most sales."), "2016", False),
        (target("2015", tolerance=0.05, question="Sales peaked in the year ___"), "2016", False),
        (target("2015", tolerance=0.05, question="How many fell in the year with no rain?"), "2016", True),
        (target("2015", tolerance=0.05, question="How many were sold that year?"), "2016", True),
        (target("1.41", precision=2), r"\sqrt2", True),
        (target(r"\frac{\sqrt{2}}{2}", "text"), r"1/\sqrt 2", True),
        (target("(x+1)^2", "text"), "x^2 + 2x + 1", True),
        (target(r"(\frac12, \sqrt{4})", "text"), "(0.5, 2)", True),
        (target("[0, 1/2)", "text"), "(0, 0.5)", False),
        (target("96"), r"3 \cdot 2^{5}", True),
        (target("x", "text"), r"\sqrt{x^2}", False),
        (target("3.14159265"), r"\pi", False),
        (target("listen", "text"), "silent", False),
        (target("A-B-C", "text"), "A-C-B", False),
        (target("10-20", "text"), "20-30", False),
    ],
)
def test_what_a_target_accepts(right, given, accepted):
    assert right.accepts(given) is accepted


@pytest.mark.parametrize(
    "given",
    ["9^9^9^9^9", "exp(exp(exp(99)))", "1/0", "0^-1", "ln(0)", "(" * 99 + "2", "exit()", "2()", "1e99^999"],
)
def test_a_formula_that_has_no_value_is_wrong_in_any_thread(given):
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(target(r"\sqrt{2}").accepts, given).result(60) is False


def test_a_comparison_ends_at_its_deadline(monkeypatch):
    assert algebra.equal("x+x", "2x")
    monkeypatch.setattr(algebra, "SECONDS", -1)
    assert not algebra.equal("x+x", "2x")


def test_sympy_is_loaded_only_for_a_formula():
    code = (
        "import sys; from pixelproof.answers import *;"
        "assert not Target(AnswerForm('text'), ('2.5', 'red')).accepts('well-read'); assert 'sympy' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
