"""The table of a benchmark paper: accuracy by task for people, each model and chance."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pixelproof import markup
from pixelproof.answers.metrics import Metric
from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.evaluations.models import Evaluator
from pixelproof.apps.evaluations.services.instance_arrays import (
    CHANCE,
    InstanceArrays,
    scores_of,
    with_credit,
)
from pixelproof.apps.evaluations.services.leaderboard import GROUPINGS, Averaging, Sums, groups_of
from pixelproof.apps.evaluations.services.responses import outdated
from pixelproof.errors import InputError
from pixelproof.formats.spreadsheet import csv_chunks
from pixelproof.markup import PrintedTable, counted
from pixelproof.stats.headline import Average
from pixelproof.stats.intervals import Estimate, proportion, sum_of_squares, undefined, wilson
from pixelproof.stats.ratings import Floats
from review.reports.human_answers import human_answers
from review.write_up.tables import MOST_ROWS

PEOPLE, MODEL, GUESSING = "people", "model", "chance"
FILE_TYPES = {"tex": "application/x-tex", "md": "text/markdown", "csv": "text/csv"}
_MOST_COLUMNS = 4  # of figures with intervals, beside the names and chance, on a printed page


@dataclass(frozen=True, eq=False)
class Column:
    """People, one model, or chance."""

    kind: str
    name: str
    earned: Floats  # by group
    answered: NDArray[np.intp]  # how many instances of each group
    overall: Estimate

    def of(self, group: int) -> Estimate:
        found = proportion(float(self.earned[group]), int(self.answered[group]))
        return replace(found, low=None, high=None) if self.kind == GUESSING else found


class AccuracyTable:
    """By today's final labels and the dataset's metric. Make and use it within `one_moment`.

    `by` is "task", or anything else that the model report can be grouped by.
    """

    def __init__(self, dataset: Dataset, *, actor: str, by: str) -> None:
        self.dataset, self.by = dataset, by
        self._arrays = arrays = InstanceArrays(dataset, [CHANCE, GROUPINGS.get(by, "pk")])
        self._names, self._group = groups_of(arrays, by)
        self._averaging = Averaging(arrays)
        self._sizes = np.bincount(self._group[arrays.counted], minlength=len(self._names))
        self._groups: list[int] = np.flatnonzero(self._sizes).tolist()
        if not self._groups:
            raise InputError(f"The dataset {dataset.name!r} has no instance that counts in scores.")

        names = dict(Evaluator.objects.values_list("pk", "name"))
        models = [
            self._column(MODEL, names[pk], scores.credit, scores.replied)
            for pk, scores in with_credit(arrays, scores_of(arrays)).items()
            if (scores.replied & arrays.counted).any()
        ]
        models.sort(key=lambda each: (-(each.overall.value or 0), each.name))
        self.columns = [*self._people(actor), *models, self._chance()]

    @cached_property
    def note(self) -> str:
        """What to mend before quoting the table. Empty if nothing."""
        if len(self.columns) == 1:
            return "No model has replied yet, and nobody has answered a random sample."
        return str(outdated(self._arrays))

    def printed(self, columns: Sequence[Column] | None = None) -> PrintedTable:
        shown = columns or self.columns
        rows = [
            (self._name(group), f"{self._sizes[group]:,}", *(_cell(each.of(group)) for each in shown))
            for group in self._groups[:MOST_ROWS]
        ]
        rows.append(("All", f"{self._sizes.sum():,}", *(_cell(each.overall) for each in shown)))
        head = (self.by[:1].upper() + self.by[1:], "n", *(each.name for each in shown))
        return PrintedTable("accuracy-by-task", self._caption(shown), head, rows)

    def rows(self) -> Iterator[dict[str, Any]]:
        """A row for each group and column, and last those for the whole dataset, whose `group` is None."""
        for group in (*self._groups, None):
            for column in self.columns:
                found = column.overall if group is None else column.of(group)
                yield {
                    "group": None if group is None else self._name(group),
                    "instances": int(self._sizes.sum() if group is None else self._sizes[group]),
                    "kind": column.kind,
                    "name": column.name,
                    "answered": int(column.answered.sum()) if group is None else found.n,
                    **{end: getattr(found, end) for end in ("value", "low", "high")},
                }

    def as_json(self) -> dict[str, Any]:
        return {
            "dataset": self.dataset.name,
            "metric": self.dataset.metric,
            "by": self.by,
            "caption": self._caption(self.columns),
            "note": self.note,
            "rows": list(self.rows()),
        }

    def as_latex(self) -> str:
        """Columns that would run off the page go into further tables."""
        *others, chance = self.columns
        starts = range(0, max(1, len(others)), _MOST_COLUMNS)
        parts = [self.printed([*others[start : start + _MOST_COLUMNS], chance]) for start in starts]
        parts[1:] = [replace(each, name=f"{each.name}-{number}") for number, each in enumerate(parts[1:], 2)]
        return markup.LATEX_NEEDS + "\n".join(map(markup.latex_table, parts))

    def file(self, suffix: str) -> bytes:
        """The suffix is one of FILE_TYPES."""
        if suffix == "csv":
            rows = list(self.rows())
            return b"".join(csv_chunks([list(rows[0]), *(list(row.values()) for row in rows)]))
        return (self.as_latex() if suffix == "tex" else markup.markdown_table(self.printed())).encode()

    def _name(self, group: int) -> str:
        return self._names[group] or "(none)"

    def _people(self, actor: str) -> list[Column]:
        """An instance counts once, with the mean of its answers."""
        arrays, answers = self._arrays, human_answers(self.dataset, actor=actor, what="the accuracy table")
        places, held = arrays.locate([each.instance for each in answers])
        counts = np.bincount(places, minlength=len(arrays.ids))
        if not (answered := (counts > 0) & arrays.counted).any():
            return []
        scores = np.bincount(
            places, np.array([each.score for each in answers])[held], len(counts)
        ) / counts.clip(1)
        column = self._column(PEOPLE, "People", scores, answered)
        if self._averaging.headline.average != Average.INSTANCES:
            return [column]
        # A study often takes as many instances from a small task as from a large one, and a model answers them all.
        whole, sampled = (
            np.bincount(arrays.task[each], minlength=len(arrays.tasks)) for each in (arrays.counted, answered)
        )
        weights = answered * (whole / sampled.clip(1))[arrays.task]
        return [replace(column, overall=self._estimate(Sums(scores * weights, weights)))]

    def _chance(self) -> Column:
        arrays, part = self._arrays, self._averaging.part
        column = self._column(GUESSING, "Chance", arrays.chance, arrays.counted)
        value = column.overall.value
        if self._averaging.headline.average == Average.GROUPS:  # every guess of a group must be right
            kept = arrays.counted
            value = float(
                np.exp(np.bincount(part[kept], np.log(arrays.chance[kept])))[np.unique(part[kept])].mean()
            )
        return replace(column, overall=replace(column.overall, value=value, low=None, high=None))

    def _column(self, kind: str, name: str, scores: Floats, answered: NDArray[np.bool_]) -> Column:
        known, size = answered & self._arrays.counted, len(self._names)
        return Column(
            kind,
            name,
            np.bincount(self._group[known], scores[known], size).astype(float),
            np.bincount(self._group[known], minlength=size),
            self._estimate(self._averaging.sums(scores, answered, self._arrays.counted)),
        )

    def _estimate(self, sums: Sums) -> Estimate:
        """With Wilson's interval, for as many observations as the weights are worth."""
        if (value := sums.value) is None:
            return undefined("No group was answered whole.")
        total = float(sums.weight.sum())
        by_group = self._averaging.headline.average == Average.GROUPS
        size = total if by_group else total**2 / sum_of_squares(sums.weight)
        return Estimate(value, *wilson(min(value, 1.0), size), n=round(size))

    def _caption(self, columns: Sequence[Column]) -> str:
        total, headline = int(self._sizes.sum()), self._averaging.headline
        left_out = int((~self._arrays.counted).sum())
        sentences = [
            f"{Metric(self.dataset.metric).label} on {self.dataset.name} by {self.by}, in percent, with 95% Wilson "
            "intervals. Chance is a uniform guess among a question's options, or else among its task's answers."
        ]
        if headline.wording:
            sentences.append(f"The last row is {headline.wording}.")
        if left_out:
            sentences.append(
                f"{counted(left_out, 'instance')} that cannot be scored {'is' if left_out == 1 else 'are'} left out."
            )
        for each in columns:
            answered = int(each.answered.sum())
            if each.kind == PEOPLE:
                weighted = (
                    answered < total and headline.average == Average.INSTANCES and len(self._arrays.tasks) > 1
                )
                sentences.append(
                    f"People answered {answered:,} of the {counted(total, 'instance')} blind"
                    + ("; their last row weighs the tasks that they answered by size." if weighted else ".")
                )
            elif answered < total:
                sentences.append(f"{each.name} replied to {answered:,} of the {total:,}.")
        if any(each.kind == MODEL for each in columns):
            sentences.append("A model's reply that gives no answer counts as wrong.")
        if len(self._groups) > MOST_ROWS:
            sentences.append(f"The first {MOST_ROWS} of {len(self._groups):,} rows are shown.")
        return " ".join(sentences)


def _cell(estimate: Estimate) -> str:
    if estimate.value is None:
        return "\u2013"
    if estimate.low is None or estimate.high is None:
        return f"{100 * estimate.value:.1f}"
    return f"{100 * estimate.value:.1f} ({100 * estimate.low:.1f}\u2013{100 * estimate.high:.1f})"
