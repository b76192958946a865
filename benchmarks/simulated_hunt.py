"""Tables of real faults, and a hunt through one by a simulated reviewer."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from pixelproof.stats.audit.policy import RANDOM_SHARE, Budget
from pixelproof.stats.intervals import Estimate
from pixelproof.stats.suspects import hunt, probabilities, rates, votes
from pixelproof.stats.suspects.rates import Said

UNCLEAR, ANOTHER = (
    "ambiguous",
    "another",
)  # in `truth`: no answer is right, or one that the table does not name
_Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class Table:
    rows: list[dict[str, str]]  # each with id, task, question, answer, truth, and each model's answer
    models: list[str]
    depths: tuple[int, ...]  # numbers of targeted reviews at which the faults are counted
    shares: rates.Array | None = None  # by row and option, where the one model is a classifier

    @classmethod
    def read(cls, path: Path) -> "Table":
        """MMLU-Redux has `expert_ruling`, and POPE has `truth`. The models' columns follow that one.

        CIFAR-10 has `label` and `people`, and then one classifier's probability for each class.
        """
        with path.open(newline="", encoding="utf-8") as file:
            rows = list(csv.DictReader(file))
        columns = list(rows[0])
        if "people" in columns:
            return cls._of_classifier(rows, sorted(columns[columns.index("people") + 1 :]))
        if "expert_ruling" in columns:
            rows = [row for row in rows if row["expert_ruling"] != "expert"]  # those are undecided
            for row in rows:
                truths = {"ok": row["answer"], "wrong_groundtruth": ANOTHER}
                row["truth"] = truths.get(row["expert_ruling"], UNCLEAR)
        models = columns[columns.index("expert_ruling" if "expert_ruling" in columns else "truth") + 1 :]
        return cls(
            [{"task": "", "question": f"Question {row['id']}"} | row for row in rows], models, _depths(rows)
        )

    @classmethod
    def _of_classifier(cls, rows: list[dict[str, str]], classes: list[str]) -> "Table":
        shares = np.array([[row[name] for name in classes] for row in rows], float)
        for row, best in zip(rows, shares.argmax(axis=1), strict=True):
            row.update(
                task="",
                question="Which class?",
                answer=row["label"],
                truth=row["people"],
                classifier=classes[best],
            )
        return cls(rows, ["classifier"], _depths(rows), shares)

    @property
    def budget(self) -> int:
        return round(self.depths[-1] / (1 - RANDOM_SHARE))

    @cached_property
    def options(self) -> list[str]:
        return sorted({row["answer"] for row in self.rows})

    @cached_property
    def faulty(self) -> _Flags:
        return np.array([row["truth"] != row["answer"] for row in self.rows])

    def of_subjects(self, subjects: Sequence[str]) -> "Table":
        rows = [row for row in self.rows if row["task"] in subjects]
        return Table(rows, self.models, _depths(rows))

    def found(self, order: Sequence[int] | rates.Integers) -> list[int]:
        return [int(self.faulty[list(order[:depth])].sum()) for depth in self.depths]


def _depths(rows: Sequence[object]) -> tuple[int, ...]:
    return round(0.05 * len(rows)), round(0.1 * len(rows))


@dataclass(frozen=True)
class Run:
    reviewed: list[int]  # in order, the random share included
    targeted: list[int]
    at_random: rates.Integers
    chances: rates.Array  # as for like instances with no review
    remaining: Estimate
    next_yield: Estimate
    truly_remaining: int
    truly_next: int


class Simulation:
    """The product's statistics without its database, so that a hunt can be repeated many times."""

    def __init__(self, table: Table) -> None:
        self.table, size = table, len(table.rows)
        given = [
            (at, number, votes.KEY if row[model] == row["answer"] else 1 + table.options.index(row[model]))
            for at, row in enumerate(table.rows)
            for number, model in enumerate(table.models)
            if row[model]
        ]
        tasks = np.unique([row["task"] for row in table.rows], return_inverse=True)[1]
        answers = votes.Votes(*np.array(given, np.int64).reshape(-1, 3).T)
        labels = rates.number_labels([(row["question"], row["answer"]) for row in table.rows])
        spreads = probabilities.Spreads.of([], [], [])
        if table.shares is not None:
            is_label = np.array([[each == row["answer"] for each in table.options] for row in table.rows])
            others = table.shares[~is_label].reshape(size, -1)
            spreads = probabilities.Spreads(np.arange(size), table.shares[is_label], others)
        choices = np.full(size, float(len(table.options)))
        self.weighed = probabilities.weigh(answers, spreads, tasks=tasks, choices=choices)
        self.clues = rates.Clues(tasks, labels, self.weighed.ratios, np.zeros(size), np.ones(size))

    def belief(self, said: dict[int, Said]) -> rates.Belief:
        seen, counts = np.fromiter(said, np.int64), np.eye(len(Said))[list(said.values())]
        return rates.learn(
            self.weighed.by_rate, rates.Reviewed(self.clues.of(seen), counts, np.zeros(len(seen)))
        )

    def run(self, seed: int, *, reviewer_right: float = 1) -> Run:
        rng, table = np.random.default_rng(seed), self.table
        order = rng.permutation(len(table.rows))
        apart, left = np.split(order, [round(RANDOM_SHARE * table.budget)])
        said: dict[int, Said] = {}
        targeted: list[int] = []
        while len(said) < table.budget:
            drawn = len(said) - len(targeted)
            sizes = hunt.round_sizes(Budget(table.budget, RANDOM_SHARE, len(said), drawn, len(apart) - drawn))
            places = hunt.likeliest(self.belief(said), self.clues.of(left), sizes[0])
            targeted += left[places].tolist()
            for at in [*left[places], *apart[drawn : drawn + sizes[1]]]:
                said[at] = review_of(table.rows[at], mistaken=rng.random() > reviewer_right)
            left = np.delete(left, places)
        chances, faulty = self.belief(said).chances(self.clues), table.faulty
        flagged = np.array([said[at] != Said.VALID_MATCHING for at in apart])
        sample = hunt.RandomShare(flagged, chances[apart], np.ones(len(apart)))
        following = left[np.argsort(-chances[left], kind="stable")[: hunt.NEXT]]
        return Run(
            list(said),
            targeted,
            apart,
            chances,
            hunt.remaining(chances[left], sample, reached=chances[left].max()),
            hunt.next_yield(chances[left]),
            int(faulty[left].sum()),
            int(faulty[following].sum()),
        )


def review_of(row: dict[str, str], *, mistaken: bool) -> Said:
    if (row["truth"] == row["answer"]) != mistaken:
        return Said.VALID_MATCHING
    other_answer = mistaken or row["truth"] != UNCLEAR
    return Said.FLAGGED_DIFFERING if other_answer else Said.FLAGGED_MATCHING
