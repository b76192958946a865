"""Stores predictions that were made elsewhere: finds the instance that each is about, and scores it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from string import ascii_lowercase
from typing import Any

from django.db import transaction

from pixelproof.answers import read_reply
from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.evaluations.models import Evaluator, Response, Scoring
from pixelproof.apps.evaluations.services import responses
from pixelproof.apps.evaluations.services.evaluation import standing
from pixelproof.apps.evaluations.services.evaluators import evaluator_with
from pixelproof.apps.evaluations.services.items import Item, items_of
from pixelproof.apps.evaluations.services.results import Evaluation
from pixelproof.errors import InputError, first_few
from pixelproof.formats.predictions import Prediction, Predictions
from pixelproof.formats.predictions.records import POSITION
from pixelproof.formats.reading.choices import letter_in
from pixelproof.infrastructure.batches import in_batches
from pixelproof.markup import counted
from pixelproof.vlm.calls import Spending
from pixelproof.vlm.replies import Status

# What files hold in place of a hidden answer. lmms-eval writes the column's name where a task has no such column.
_NO_TARGET = ("", "?", "answer", "answers", "nan", "None")
_WRITTEN_AT_ONCE, _UPDATED_AT_ONCE = 1000, 400
_FEW_CONTRADICTIONS = 0.1  # above this share, it is likelier that the ids are wrong than that the answers are


@dataclass(frozen=True)
class Imported:
    format: str
    added: int
    other_epochs: tuple[int, ...]
    evaluation: Evaluation
    matched_by: str = "id"
    unknown: int = 0  # rows that were passed over, as the dataset has no such id
    left_out: int = 0  # stored, but about instances that are left out of scores
    verdicts: int = 0
    verdicts_differ: int = 0  # from our own scoring
    letters_in_doubt: int = 0  # replies that would name another option if their letters were positions

    def as_json(self) -> dict[str, Any]:
        facts = {"format": self.format, "imported": self.added, "other_epochs": list(self.other_epochs)}
        more = ("matched_by", "unknown", "left_out", "verdicts", "verdicts_differ", "letters_in_doubt")
        return facts | {name: getattr(self, name) for name in more} | self.evaluation.as_json()

    def __str__(self) -> str:
        lines = [
            f"Imported {self.added:,} new predictions ({self.format}), matched by {self.matched_by}.",
            str(self.evaluation),
        ]
        if self.verdicts:
            lines.append(
                f"The file's own verdict scores {self.verdicts:,} of them. Ours differs on {self.verdicts_differ:,}."
            )
        if self.letters_in_doubt:
            lines.append(
                f"In {counted(self.letters_in_doubt, 'reply', 'replies')}, a letter was read as an option's own "
                "text, and would be another option as a position. If the model saw the options lettered from A, "
                "import the file under a new --name with --lettered."
            )
        if self.unknown:
            lines.append(
                f"Passed over: {counted(self.unknown, 'row')} with an id that the dataset does not have."
            )
        if self.left_out:
            lines.append(
                f"Stored but not counted: {self.left_out:,} on instances that are left out of scores."
            )
        if self.other_epochs:
            lines.append(
                f"Left out: epoch {', '.join(map(str, self.other_epochs))}. Each needs its own name."
            )
        return "\n".join(lines)


def import_predictions(
    *,
    dataset: Dataset,
    predictions: Predictions,
    name: str = "",
    ignore_targets: bool = False,
    scoring: str = Scoring.READ,
    ignore_unknown: bool = False,
    lettered: bool = False,
    split: str = "",
) -> Imported:
    """All of them or none. Importing a file again adds nothing but verdicts, and no stored reply is replaced."""
    if not (name := name or predictions.model):
        raise InputError("The file does not name its model. Give it a name (--name).")
    evaluator = evaluator_with(
        name=name, settings={"provider": Evaluator.Provider.IMPORTED}, defaults={"temperature": None}
    )
    if not (items := items_of(dataset)):
        raise InputError(f"The dataset {dataset.name!r} has no instances.")
    match = _best_match(dataset, items, predictions, split)
    earlier = Response.objects.filter(evaluator=evaluator.pk, instance__dataset=dataset)
    stored = dict(earlier.exclude(status=Status.FAILED).values_list("instance", "reply"))
    failed_before = set(earlier.filter(status=Status.FAILED).values_list("instance", flat=True))

    problems = [*predictions.problems, *match.problems(dataset, ignore_unknown, ignore_targets)]
    found: dict[int, tuple[Prediction, Item]] = {}
    answered = []  # otherwise than this model did before
    for row, item in match.pairs:
        if _text(found.setdefault(item.id, (row, item))[0]) != _text(row):
            problems.append(f"{row.where}: {item.key!r} has a second, different prediction")
        elif row.reply and stored.get(item.id, _text(row)) != _text(row):
            answered.append(item.key)
    if answered:
        problems.insert(
            0,
            f"{name!r} already has another reply to {counted(len(answered), 'instance')}, such as {answered[0]!r}. "
            "To keep both runs, give this one a model name of its own (--name).",
        )
    if problems:
        advice = match.advice(ignore_unknown, ignore_targets)
        raise InputError("\n".join(["Nothing was imported.", *first_few(problems), *advice]))

    lettered = lettered or match.targets_are_positions
    instances = dataset.instances.defer("scene", "extra").in_bulk()
    new = [
        responses.replied(
            evaluator,
            instances[pk],
            row.reply,
            shown_options=_shown_options(row, item) if lettered or row.options else (),
            scoring=scoring,
            verdict=row.verdict,
        )
        if row.reply
        else responses.failed(evaluator, instances[pk], row.error)
        for pk, (row, item) in found.items()
        if pk not in stored and (row.reply or pk not in failed_before)
    ]
    verdicts = {pk: row.verdict for pk, (row, _) in found.items() if row.reply and row.verdict is not None}
    again = _with_verdicts(evaluator, dataset, {pk: verdicts[pk] for pk in stored if pk in verdicts}, scoring)
    evaluator.save()
    # All is checked by now. If the writing is cut short, importing the file again stores the rest.
    for batch in in_batches(new, _WRITTEN_AT_ONCE):
        responses.store(batch)
    for batch in in_batches(again, _UPDATED_AT_ONCE):
        with transaction.atomic():
            for verdict in (True, False):
                ids = [each.pk for each in batch if each.verdict is verdict]
                Response.objects.filter(pk__in=ids).update(verdict=verdict)
            responses.save_scores(batch, batch)
    counting = [item for item in items if not item.label.left_out]
    judged = [row for row in (*new, *again) if row.verdict is not None]
    return Imported(
        predictions.format,
        len(new),
        predictions.other_epochs,
        standing(evaluator=evaluator, dataset=dataset, items=counting, spending=Spending()),
        matched_by=match.name,
        unknown=len(match.unknown),
        left_out=sum(bool(item.label.left_out) for _, item in found.values()),
        verdicts=len(judged),
        verdicts_differ=sum(row.verdict != responses.right_by_reading(row) for row in judged),
        letters_in_doubt=sum(_letter_in_doubt(row, scoring) for row in new),
    )


def _letter_in_doubt(response: Response, scoring: str) -> bool:
    options = response.instance.options
    is_misplaced = any(
        letter_in(option) not in ("", letter)
        for letter, option in zip(ascii_lowercase, options, strict=False)
    )
    if response.shown_options or not (response.answer and is_misplaced):
        return False
    placed = read_reply(response.reply, response.instance.form, scoring=scoring, letters_are_positions=True)
    return placed not in (None, response.answer)


def _with_verdicts(
    evaluator: Evaluator, dataset: Dataset, verdicts: Mapping[int, bool], scoring: str
) -> list[Response]:
    """Stored responses, scored by the verdicts for their instances, and not yet saved."""
    own = Response.objects.filter(evaluator=evaluator.pk, instance__dataset=dataset)
    ids = (
        [pk for pk, instance in own.values_list("pk", "instance") if instance in verdicts] if verdicts else []
    )
    rows = [row for batch in responses.loaded(ids) for row in batch]
    for row in rows:
        row.verdict = verdicts[row.instance_id]
        responses.score(row, scoring)
    return rows


def _text(row: Prediction) -> str:
    return responses.storable(row.reply.text) if row.reply else ""


def _shown_options(row: Prediction, item: Item) -> Sequence[str]:
    """Spreadsheets rewrite options such as 007 and drop `None`, so only a plain reordering is trusted.

    A blank stands for a letter that the model was not shown.
    """
    ours = {option.strip(): option for option in item.label.form.options if option}
    theirs = [option.strip() for option in row.options]
    if sorted(filter(None, theirs)) != sorted(option.strip() for option in item.label.form.options if option):
        return item.label.form.options
    return [ours.get(option, "") for option in theirs]


# Which instance each row is about


class _Match:
    """The file's rows, matched to instances in one of the possible ways."""

    def __init__(
        self, predictions: Predictions, column: str, by_id: Mapping[str, Item], split: str = ""
    ) -> None:
        self.by_position = column == POSITION
        self.name = ("position" + (f" in the split {split}" if split else "")) if self.by_position else column
        self.pairs: list[tuple[Prediction, Item]] = []
        self.unknown: list[tuple[Prediction, str]] = []
        for row in predictions.rows:
            given = row.ids.get(column, row.id)
            if item := by_id.get(given) or by_id.get(given.strip()):
                self.pairs.append((row, item))
            else:
                self.unknown.append((row, given))

    @cached_property
    def _agreements(self) -> list[tuple[bool | None, bool | None]]:
        """For each pair, whether the file's right answer is ours: with letters as text, and as positions."""
        return [
            (_agrees(row, item, lettered=False), _agrees(row, item, lettered=True))
            for row, item in self.pairs
        ]

    @cached_property
    def contradictions(self) -> list[tuple[Prediction, Item]]:
        """A file that names other right answers is about other instances, or about these in another order."""
        pairs = zip(self.pairs, self._agreements, strict=True)
        return [pair for pair, ways in pairs if False in ways and True not in ways]

    @property
    def confirmed(self) -> int:
        return sum(True in ways for ways in self._agreements)

    @property
    def targets_are_positions(self) -> bool:
        """Where the options are letters, the file's right answers show how the model's letters are meant."""
        counts = Counter(self._agreements)
        return counts[False, True] + counts[None, True] > counts[True, False]

    @cached_property
    def same_questions(self) -> int:
        return sum(
            bool(row.question) and row.question.strip() in item.label.form.question
            for row, item in self.pairs
        )

    @property
    def misfit(self) -> tuple[int, int]:
        repeated = len(self.pairs) - len({item.id for _, item in self.pairs})
        return len(self.unknown) + len(self.contradictions) + repeated, -self.same_questions

    def problems(self, dataset: Dataset, ignore_unknown: bool, ignore_targets: bool) -> Iterator[str]:
        what = "position" if self.by_position else "id"
        for row, given in () if ignore_unknown and self.pairs else self.unknown:
            yield f"{row.where}: {dataset.name!r} has no instance with the {what} {given[:80]!r}"
        for row, item in () if ignore_targets else self.contradictions:
            yield (
                f"{row.where}: its right answer is {row.target[:80]!r}, but that of {item.key!r} is "
                f"{item.label.recorded.answer[:80]!r}"
            )

    def advice(self, ignore_unknown: bool, ignore_targets: bool) -> list[str]:
        """--ignore-targets would file replies under the wrong questions, so it is named only where the ids fit."""
        wrong, unknown = (
            0 if ignore_targets else len(self.contradictions),
            0 if ignore_unknown else len(self.unknown),
        )
        few = wrong <= _FEW_CONTRADICTIONS * (wrong + self.confirmed)
        if (self.unknown and not self.pairs) or not (few or self.same_questions == len(self.pairs)):
            return [
                f"Matched by {self.name}, the rows do not seem to be about these instances. Check the dataset, or "
                "name the column of ids (--id-column) or the split (--split)."
            ]
        if unknown:
            return [
                f"To import the {counted(len(self.pairs), 'row')} that the dataset has, use --ignore-unknown."
            ]
        return (
            ["If the file's right answers are simply other than ours, use --ignore-targets."] if wrong else []
        )


def _best_match(dataset: Dataset, items: Sequence[Item], predictions: Predictions, split: str) -> _Match:
    """Of several columns that could hold the id, the one that fits best. An id outranks a position."""
    columns = predictions.id_columns or (POSITION if predictions.by_position else "id",)
    by_key = {item.key: item for item in items}
    if predictions.format == "vlmevalkit":  # its pandas turns 007 into 7
        numbers = [(item.key.lstrip("0") or "0", item) for item in items if item.key.isdecimal()]
        counts = Counter(number for number, _ in numbers)
        by_key = {number: item for number, item in numbers if counts[number] == 1} | by_key
    own = [_Match(predictions, column, by_key) for column in columns if column != POSITION]
    best = min(own, key=lambda match: match.misfit, default=None)
    if best and (POSITION not in columns or (best.pairs and not best.contradictions)):
        return best

    splits = _splits(dataset, items)
    if split and split not in splits:
        raise InputError(
            f"{dataset.name!r} has no split {split!r}. It has: {', '.join(filter(None, splits)) or 'none'}."
        )
    positions = [
        _Match(
            predictions,
            POSITION,
            {str(at): item for at, item in enumerate(members)},
            name * (len(splits) > 1),
        )
        for name, members in splits.items()
        if split in ("", name)
    ]
    fitting = [match for match in positions if match.confirmed and not match.misfit[0]]
    if (
        best
    ):  # the samples' own ids are not this dataset's, so only their right answers can vouch for the order
        return fitting[0] if len(fitting) == 1 else best
    if len(positions) > 1 and len(fitting) != 1:
        raise InputError(
            f"The file's doc_id counts within one split, and {dataset.name!r} holds {', '.join(filter(None, splits))}. "
            "Name the one that was run (--split)."
        )
    return (fitting or positions)[0]


def _splits(dataset: Dataset, items: Sequence[Item]) -> dict[str, list[Item]]:
    """The instances of each split, in the order in which they were imported."""
    names = dict(dataset.instances.filter(supersedes=None).values_list("pk", "extra__split"))
    splits = defaultdict(list)
    for item in items:
        if item.id in names:
            splits[str(names[item.id] or "")].append(item)
    return splits


def _agrees(row: Prediction, item: Item, *, lettered: bool) -> bool | None:
    """None where the file states no right answer that could be one of this instance's."""
    if (lettered and not item.label.form.options) or not item.label.recorded.is_possible:
        return None
    form = replace(item.label.form, options=tuple(_shown_options(row, item)))
    stated = [
        answer
        for text in (row.target, *row.targets)
        if text not in _NO_TARGET
        and (answer := read_reply(text, form, scoring="strict", letters_are_positions=lettered)) is not None
    ]
    ours = (item.label.recorded, item.label.target)
    return any(target.accepts(answer) for target in ours for answer in stated) if stated else None
