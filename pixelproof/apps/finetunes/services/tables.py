"""A report as the method's tables, for the page, the terminal, CSV and LaTeX."""

from dataclasses import astuple, fields
from pathlib import Path

from pixelproof.apps.finetunes.services.report import Row, TransferReport
from pixelproof.formats.spreadsheet import write_csv
from pixelproof.markup import PrintedTable, latex_table, latex_text

_BY_WORLD = "The change is in points, with a 95% interval paired by instance and clustered by {noun}."
# For each table: the first column's head, and the caption.
_TABLES = {
    "worlds": ("Test", f"Accuracy (%) on held-out {{noun}}s. {_BY_WORLD}"),
    "experiment": ("Transfer", f"Accuracy (%) on another experiment's {{noun}}s. {_BY_WORLD}"),
    "profile": ("Profile left out", f"Accuracy (%) on the profile left out of training. {_BY_WORLD}"),
    "benchmarks": (
        "Benchmark",
        "Scores (%) on outside benchmarks, which weigh alike in the average. "
        "The change is in points, with a 95% interval paired by instance and clustered by image.",
    ),
    "checkpoints": (
        "Checkpoint",
        f"Accuracy (%) of each checkpoint on its own held-out instances. {_BY_WORLD}",
    ),
}
_FIGURES = ("Base", "Mean ± SD", "Change", "95% interval", "Checkpoints")


def tables_of(report: TransferReport) -> list[PrintedTable]:
    """One for each kind of test and each base model."""
    models = list(dict.fromkeys(row.model for row in report.rows))
    tables = []
    for name, (head, caption) in _TABLES.items():
        for number, model in enumerate(models, 1):
            if rows := [_cells(row) for row in report.rows if (row.table, row.model) == (name, model)]:
                label = f"transfer-{name}" + (f"-{number}" if len(models) > 1 else "")
                tables.append(
                    PrintedTable(
                        label, f"{model}: {caption.format(noun=report.noun)}", (head, *_FIGURES), rows
                    )
                )
    return tables


def csv_rows(report: TransferReport) -> list[tuple[object, ...]]:
    return [tuple(field.name for field in fields(Row)), *map(astuple, report.rows)]


def latex(report: TransferReport) -> str:
    notes = "".join(f"% {latex_text(note)}\n" for note in report.notes)
    # A hyphen is too short for a minus sign.
    tables = (latex_table(table).replace("\u2212", "$-$") for table in tables_of(report))
    return f"% Needs \\usepackage{{booktabs}}.\n{notes}" + "\n".join(tables)


def text(report: TransferReport) -> str:
    blocks = []
    for table in tables_of(report):
        lines = [[str(cell) for cell in row] for row in (table.head, *table.rows)]
        first, *widths = (max(map(len, column)) for column in zip(*lines, strict=True))
        aligned = ("  ".join([name.ljust(first), *map(str.rjust, rest, widths)]) for name, *rest in lines)
        blocks.append("\n".join([table.caption, *aligned]))
    return "\n\n".join([*blocks, *filter(None, [unanswered(report)]), *report.notes])


def summary(report: TransferReport) -> str:
    """For a job's page, whose font aligns no columns."""
    lines = [
        "{}, {}: from {} to {}, a change of {} (95% interval: {}).".format(row.model, *_cells(row))
        for row in report.rows
        if row.table != "checkpoints"
    ]
    return "\n".join([*lines, *report.notes])


def unanswered(report: TransferReport) -> str:
    """A gain may be no more than learning the answer's form, so the reader is told how much room there was."""
    rows = [row for row in report.rows if row.table == "checkpoints"]
    if not rows:
        return ""
    return (
        f"Of {sum(row.pairs for row in rows):,} held-out questions, the base gave no readable answer to "
        f"{sum(row.base_unanswered for row in rows):,} and the checkpoints to "
        f"{sum(row.tuned_unanswered for row in rows):,}. Those count as wrong."
    )


def write_files(*, report: TransferReport, out: Path) -> None:
    write_csv(out / "transfer.csv", csv_rows(report))
    (out / "transfer.tex").write_text(latex(report), encoding="utf-8")


def _cells(row: Row) -> list[object]:
    return [
        row.test if row.metric in ("accuracy", "mixed") else f"{row.test} ({row.metric})",
        f"{row.base:.1f}",
        f"{row.mean:.1f}" + ("" if row.sd is None else f" ± {row.sd:.1f}"),
        _signed(row.change),
        "undefined" if row.low is None or row.high is None else f"{_signed(row.low)} to {_signed(row.high)}",
        row.checkpoints,
    ]


def _signed(points: float) -> str:
    return f"{points:+z.1f}".replace("-", "\u2212")
