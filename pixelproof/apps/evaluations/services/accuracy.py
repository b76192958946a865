"""Accuracy by model and by group, beside chance and the human reviewers."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from pixelproof import answers
from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.catalog.services.standings import Subject
from pixelproof.apps.evaluations.models import Response
from pixelproof.apps.evaluations.services.items import Item
from pixelproof.apps.evaluations.services.tally import ANSWERED, Tally
from pixelproof.stats.intervals import Estimate, clustered_proportion, proportion

GROUPINGS: dict[str, Callable[[Item], str]] = {
    "model": lambda item: "all",
    "profile": lambda item: item.profile,
    "experiment": lambda item: item.experiment,
    "agent": lambda item: item.agent,
    "difficulty": lambda item: "" if item.difficulty is None else str(item.difficulty),
    "world": lambda item: item.subject.task,
}
UNKNOWN = "(none)"


@dataclass(frozen=True)
class Row:
    """One model on one group. Chance and the human figure are for the instances that it answered."""

    by: str
    group: str
    model: str
    worlds: int
    instances: int
    scored: int
    correct: int
    unparseable: int
    refused: int
    failed: int
    accuracy: Estimate
    accuracy_unparseable_wrong: Estimate
    chance: float | None
    human_accuracy: Estimate


@dataclass(slots=True)
class _Cell:
    """One model on one world within one group."""

    tally: Tally = field(default_factory=Tally)
    chance: float = 0
    human_right: int = 0
    human_answers: int = 0


def accuracy_rows(
    *, dataset: Dataset, items: Sequence[Item], humans: Iterable[tuple[int, bool]], groupings: Sequence[str]
) -> list[Row]:
    # Instances of one world with the same labels fall into the same groups, so they are counted together.
    labels = {item.id: (item.subject.task, *(GROUPINGS[by](item) for by in groupings)) for item in items}
    cells = _count(dataset, items, humans, labels)
    rows = []
    for position, by in enumerate(groupings, 1):
        sizes = Counter(label[position] for label in labels.values())
        groups: dict[tuple[str, str], dict[str, list[_Cell]]] = defaultdict(lambda: defaultdict(list))
        for (model, label), cell in cells.items():
            groups[label[position], model][label[0]].append(cell)
        for group, model in sorted(groups, key=lambda key: (len(key[0]) if by == "difficulty" else 0, key)):
            worlds = list(groups[group, model].values())
            rows.append(_row(by, group or UNKNOWN, model, sizes[group], worlds))
    return rows


def _count(
    dataset: Dataset,
    items: Sequence[Item],
    humans: Iterable[tuple[int, bool]],
    labels: dict[int, tuple[str, ...]],
) -> dict[tuple[str, tuple[str, ...]], _Cell]:
    by_id, chance, human = {item.id: item for item in items}, _chances(items), Counter(humans)
    cells: dict[tuple[str, tuple[str, ...]], _Cell] = defaultdict(_Cell)
    responses = Response.objects.filter(instance__dataset=dataset).values_list(
        "evaluator__name", "instance", "status", "answer", "correct"
    )
    for model, pk, status, answer, correct in responses.iterator(chunk_size=5000):
        if (item := by_id.get(pk)) is None:
            continue
        cell = cells[model, labels[pk]]
        cell.tally.add(status, correct=item.is_right(answer, as_recorded=correct))
        if status in ANSWERED:
            cell.chance += 1 / len(item.options) if item.options else chance[item.subject]
            cell.human_right += human.get((pk, True), 0)
            cell.human_answers += human.get((pk, True), 0) + human.get((pk, False), 0)
    return cells


def _chances(items: Sequence[Item]) -> dict[Subject, float]:
    """Without options, chance is a uniform guess among the answers that the world has in this dataset."""
    seen: dict[Subject, set[tuple[str, str]]] = defaultdict(set)
    for item in items:
        if not item.options:
            seen[item.subject].add((item.right, item.kind))
    return {about: 1 / len({answers.key(*pair) for pair in pairs}) for about, pairs in seen.items()}


def _row(by: str, group: str, model: str, instances: int, worlds: list[list[_Cell]]) -> Row:
    def estimate(part: Callable[[_Cell], int], whole: Callable[[_Cell], int]) -> Estimate:
        clusters = [(sum(map(part, cells)), sum(map(whole, cells))) for cells in worlds]
        return proportion(*clusters[0]) if len(clusters) == 1 else clustered_proportion(clusters)

    cells = [cell for world in worlds for cell in world]
    total = Tally.sum([cell.tally for cell in cells])
    return Row(
        by,
        group,
        model,
        len(worlds),
        instances,
        total.scored,
        total.correct,
        total.unparseable,
        total.refused,
        total.failed,
        accuracy=estimate(lambda cell: cell.tally.correct, lambda cell: cell.tally.scored),
        accuracy_unparseable_wrong=estimate(
            lambda cell: cell.tally.correct, lambda cell: cell.tally.answered
        ),
        chance=sum(cell.chance for cell in cells) / total.answered if total.answered else None,
        human_accuracy=estimate(lambda cell: cell.human_right, lambda cell: cell.human_answers),
    )
