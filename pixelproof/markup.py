"""Plurals, and tables and prose as LaTeX and Markdown. Whatever the text holds, it stays text."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

LATEX_NEEDS = "% Needs \\usepackage[T1]{fontenc} and \\usepackage{booktabs}.\n\n"
_LATEX = str.maketrans(
    {
        **{mark: f"\\{mark}" for mark in "#$%&_{}"},
        # After the end of a row, a bracket or a star would be read as part of that command.
        **{mark: f"{{{mark}}}" for mark in "[]*"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "`": r"\textasciigrave{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\textquotedbl{}",
        "±": r"\textpm{}",
    }
)
_LIGATURE = re.compile(r"([-',])(?=\1)")
# An underscore inside a word is no markup, and ids are full of them.
_MARKDOWN = re.compile(r"[\\`*\[\]<>|&~^$#@]|(?<![^\W_])_|_(?![^\W_])|:(?=\S)|(?<=www)\.|^[-+=](?!\d)")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


@dataclass(frozen=True)
class PrintedTable:
    """The first column names the row, and the others are figures."""

    name: str
    caption: str
    head: Sequence[str]
    rows: Sequence[Sequence[object]]


def counted(number: int, noun: str, nouns: str = "") -> str:
    """Such as "1 world" or "2,000 worlds"."""
    return f"{number:,} {noun if number == 1 else nouns or f'{noun}s'}"


def latex_text(text: object) -> str:
    return _LIGATURE.sub(r"\1{}", _one_line(text).translate(_LATEX))


def markdown_text(text: object) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", _one_line(text))


def latex_table(table: PrintedTable) -> str:
    head, *rows = (f"    {row} \\\\" for row in _joined(table, " & ", latex_text))
    lines = [
        r"\begin{table}",
        r"  \centering\small",
        rf"  \caption{{{latex_text(table.caption)}}}",
        rf"  \label{{tab:{table.name}}}",
        rf"  \begin{{tabular}}{{l{'r' * (len(table.head) - 1)}}}",
        r"    \toprule",
        head,
        r"    \midrule",
        *rows,
        r"    \bottomrule",
        r"  \end{tabular}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def markdown_table(table: PrintedTable) -> str:
    cells = [list(map(markdown_text, row)) for row in (table.head, *table.rows)]
    return f"{markdown_text(table.caption)}\n\n{markdown_grid(cells[0], cells[1:], figures=True)}\n"


def markdown_grid(head: Sequence[str], rows: Sequence[Sequence[str]], *, figures: bool = False) -> str:
    """The cells are Markdown already. With `figures`, all columns but the first are set to the right."""
    first, *others = (f"| {' | '.join(row)} |" for row in (head, *rows))
    return "\n".join([first, "|---" + ("|--:" if figures else "|---") * (len(head) - 1) + "|", *others])


def _joined(table: PrintedTable, between: str, escape: Callable[[object], str]) -> list[str]:
    return [between.join(map(escape, row)) for row in (table.head, *table.rows)]


def _one_line(text: object) -> str:
    return " ".join(_CONTROL.sub(" ", str(text)).split())


def task_noun(*, generated: bool) -> str:
    """What people read for a family of instances. It is a world only if worlds drew all that is meant."""
    return "world" if generated else "task"
