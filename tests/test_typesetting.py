"""Questions, options and answers as HTML."""

import random
import re
from html import unescape

import pytest
from django.template import Context, Template

from pixelproof import paths
from pixelproof.typesetting import formulas, standalone_styles, typeset


def shown(text):
    return unescape(re.sub(r"<[^>]*>", "", typeset(text)))


@pytest.mark.parametrize(
    "text",
    [
        r"Half is $\frac{1}{2}$.",
        r"Half is \(\frac12\).",
        r"$$\frac{1}{2}$$",
        r"\[ \frac{1}{2} \]",
        r"\frac{1}{2}",
        r"It costs $5, of which $ \frac{1}{2} $ is tax.",
    ],
)
def test_each_way_to_write_a_formula_is_typeset(text):
    assert re.search(r"<mfrac>(<mrow>)?<mn>1</mn>", typeset(text))
    assert "frac" not in shown(text)


@pytest.mark.parametrize(
    "text", ["$200$", "$A B C$", "$2 x+1$", "$ x = 3 $", "$abc$", "$5$ or $6$", "$3 sin x$"]
)
def test_short_formulas_are_no_prices(text):
    assert "$" not in typeset(text)


@pytest.mark.parametrize(
    "text",
    [
        "Pens cost $5 and books $12.50.",
        "$5-$10",
        "$1,200; $1,300",
        "From 5$ to 10$",
        "Cost ($) and price ($)",
        "It is $ 5 for one and $ 8 for two",
        "$5 per m^2, or $6 per m^2",
        "Debit $____ and credit $____",
        "Rent $400\nWages $(300)",
        "它是$5\uff0c那个是$六",
        r"Open C:\Users\ana",
        "Only $5",
    ],
)
def test_prices_and_paths_stay_as_written(text):
    assert typeset(text) == text.replace("\n", "<br>")


def test_nothing_in_a_formula_is_dropped():
    assert shown(r"$50% + 3$ of \$4") == "50%+3 of $4"
    assert '<mrow class="overline"><mrow><mn>12</mn>' in typeset(r"$0.\overline{12}$")
    assert shown(r"$\cos x \not= \sin^2 y$") == "cosx≠sin2y"
    assert shown(r"$\textdollar 5$") == "$5"
    assert shown(r"$\mathbf{AB} \in \mathbb{RZ}$") == "\U0001d400\U0001d401∈\u211d\u2124"


@pytest.mark.parametrize(
    "text",
    [
        r"$\frac{1}{2$",
        r"$\frac{1}$",
        r"$x^$",
        r"$\unheardof{1}{2}$",
        r"$\left( x$",
        r"$\def\a{\a\a}\a$",
        r"$\href{javascript:alert(1)}{x}$",
        r"$\style{position:fixed}{x}$",
        r"$\unicode{xD800}$",
    ],
    ids=lambda text: text[:20],
)
def test_what_cannot_be_typeset_stays_readable(text):
    assert shown(text) == text
    assert formulas(text) == [(text, False)]


def test_nothing_becomes_markup():
    parts = [
        *("$", "$", "{", "}", "<script>", '" onload="x', "&#x3C;b&#x3E;", "&", "\\\\", "^", "x", "<image 1>"),
        *(
            r"\text{",
            r"\color{",
            r"\hspace{",
            r"\unicode{x3C}",
            r"\begin{tabular}{l}",
            r"\end{tabular}",
            r"\verb|",
        ),
    ]
    ours = r'</?(?:m[a-z]+|span|code|w?br)(?: (?!on|style|href)[a-z-]+="[\w .#+-]*")*>'
    chance = random.Random(0)
    for _ in range(2000):
        text = "$" + "".join(chance.choices(parts, k=chance.randint(1, 6))) + "}$"
        assert not re.search('[<>"]', re.sub(ours, "", typeset(text))), text
    assert shown(r"$\text{<script>}$") == "<script>"


def test_images_lines_tables_and_direction():
    assert typeset("<image1>\r\n<image 2>").count('class="image-reference"') == 2
    assert shown("See <image 2> and <image1>") == "See image 2 and image 1"
    assert 'dir="auto"' in typeset("כמה עיגולים יש?")
    table = typeset(
        r"\begin{tabular}{|l|l|} \hline $2 \times 3$ & six \\ \hline 1 & 2 \\ \hline \end{tabular}"
    )
    assert (table.count('role="row"'), table.count('role="cell"'), table.count('class="formula"')) == (
        2,
        4,
        1,
    )


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("$x^3 - 6x^2 + 11x$", ["x3\u2212", "6x2+", "11x"]),
        (r"$\left\{1, -2, 3\right\}$", ["{1,", "\u22122,", "3}"]),
        ("$-a = (-1,000)$", ["\u2212a=", "(\u22121,000)"]),
        (r"$\text{all of them}$", ["all\xa0of\xa0", "them"]),
        (r"$\left(\frac{a+b}{2} + c\right)$", ["(a+b2+c)"]),
    ],
)
def test_a_formula_can_break_only_where_a_line_may_end(text, parts):
    assert [re.sub(r"<[^>]*>", "", part) for part in typeset(text).split("<wbr>")] == parts


@pytest.mark.parametrize("text", ["if a:\n    b", "  b", "a\tb", "$x$\n y", "a   b"])
def test_indentation_is_kept(text):
    assert typeset(text).startswith('<span class="spaced">')


def test_a_page_that_is_one_file_holds_the_font_only_if_it_has_a_formula():
    folder = paths.STATIC / "pixelproof"
    assert "url(" not in standalone_styles(folder, ["two"])
    assert 'url("data:font/woff2;base64,d09GM' in standalone_styles(folder, ["two", "$x^2$"])


def test_the_filter_takes_any_value():
    page = Template("{% load maths %}{{ a|typeset }}|{{ b|typeset }}|{{ c|typeset }}")
    assert page.render(Context({"a": "1 < 2", "b": 3, "c": None})) == "1 &lt; 2|3|"


def test_a_formula_that_is_nested_very_deeply_is_still_shown():
    """Whether it is typeset depends on the version of Python."""
    assert "x" in shown("$" + "{" * 900 + "x" + "}" * 900 + "$")
