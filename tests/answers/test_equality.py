import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from pixelproof.answers import AnswerForm, Target, formulas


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
        ("2.46", "2.5", {"precision": 1}),
        ("120°", "120", {}),
        ("March 4 2019", "march 4, 2019", {}),
        ("T-shirt", "t shirt", {}),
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
        (target("-4"), "0-4", False),
        (target("120/80"), "1.5", False),
        (target("6/8", question="What fraction is shaded?"), "0.75", True),
        (target("3x4", "text"), "2x6", False),
        (target("5 cm", "text", question="One is 2 cm and one is 3 m. How long is the third?"), "5 m", False),
        (target("5"), "2(3)", False),
        (target("6"), "2(3)", True),
        (target("x", "text"), "x^T", False),
        (target("-1"), "I^2", False),
        (target("x+500", "text"), "|x+500|", False),
        (target("e^{x^2}e", "text"), "e^{x^2+1}", True),
        (target("24"), "4!", True),
        (target("3"), r"\log_2 8", True),
        (target("x/2", "text"), "0.5x", True),
        (target(r"\frac{1}{2x}", "text"), r"\frac{1}{2}x", False),
        (target("2R", "text"), "2r", False),
        (target("N/A", "text"), "n/a", True),
        (target("T=5, N=500", "text"), "500", False),
    ],
)
def test_what_a_target_accepts(right, given, accepted):
    assert right.accepts(given) is accepted


@pytest.mark.parametrize(
    "given",
    [
        "9^9^9^9^9",
        "exp(exp(exp(99)))",
        "1/0",
        "0^-1",
        "ln(0)",
        "(" * 99 + "2",
        "exit()",
        "2()",
        "1e99^999",
        "(9^(9^9))!",
        "9999!!!",
        "(" * 60 + "2" + ")" * 60,
    ],
)
def test_a_formula_that_has_no_value_is_wrong_in_any_thread(given):
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(target(r"\sqrt{2}").accepts, given).result(60) is False


@pytest.mark.parametrize(
    "given",
    [
        "__import__('os').mkdir('@')",
        r"\text{open('@','w')}+1",
        r"\variable{open('@','w')}",
        "x_(open('@','w'))",
    ],
)
def test_a_formula_is_never_run_as_code(given, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert formulas._values(given.replace("@", "made")) == ()
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("given", ["(" * 7 + "x+1" + ")" * 7, "-" * 8 + "x+1", "x+1" + "+0" * 100])
def test_a_formula_that_would_be_slow_is_not_parsed(given):
    assert formulas.equal("((x+1))+0", "1+x")
    assert not formulas.equal(given, "1+x")


def test_a_comparison_ends_at_its_deadline(monkeypatch):
    assert formulas.equal("x+" * 14 + "x", "15x")
    monkeypatch.setattr(formulas, "SECONDS", -1)
    assert not formulas.equal("y+" * 14 + "y", "15y")


@pytest.mark.parametrize(
    ("written", "bracketed", "misread"),
    [
        ("-x^2", "-(x^2)", "(-x)^2"),
        ("1/2x", "(1/2)*x", "1/(2x)"),
        ("x^2y", "(x^2)*y", "x^(2y)"),
        ("x-y+2", "(x-y)+2", "x-(y+2)"),
        ("x*-y+2", "2-(x*y)", "x*(2-y)"),
        ("2^-x", "1/(2^x)", "2^x"),
        ("√2x", "x*√(2)", "√(2x)"),
        ("2 sin x cos x", "sin(2x)", "2sin(x*cos(x))"),
        ("sin x / cos x", "tan x", "sin(x/cos(x))"),
        ("sin^2 x cos 2x", "cos(2x)(sin(x))^2", "(sin(x*cos(2x)))^2"),
        ("ln x^2 ln y", "ln(y)ln(x^2)", "ln(x^2*ln(y))"),
        ("sin2x", "sin(2*x)", "x*sin(2)"),
        ("sin^2 3x", "(sin(3x))^2", "sin(9x^2)"),
        ("log_2 8", "ln(8)/ln(2)", "log(8)"),
        ("log100", "2", "ln(100)"),
        ("2*3!", "12", "(2*3)!"),
        ("arctan1", "π/4", "tan(1)"),
        ("|x-500|", "√((x-500)^2)", "500-x"),
        ("e^x", "exp(x)", "2.718^x"),
    ],
)
def test_a_formula_is_read_as_it_is_written_by_hand(written, bracketed, misread):
    assert formulas.equal(written, bracketed)
    assert not formulas.equal(written, misread)


@pytest.mark.parametrize("given", ["2^3^2", "2 3+1", "(2+1", "2+1)", "2+", "2**3", "sin", "√", "(-1)!"])
def test_a_formula_with_no_clear_reading_has_no_value(given):
    assert formulas.value_of(given) is None


def test_sympy_is_loaded_only_for_a_formula():
    code = (
        "import sys; from pixelproof.answers import *;"
        "assert not Target(AnswerForm('text'), ('2.5', 'red')).accepts('well-read'); assert 'sympy' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
