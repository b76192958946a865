"""Checks and stores a classifier's probabilities. The file is read a row at a time, and little of each row is kept."""

import json
import shlex
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice
from typing import Any

import numpy as np

from pixelproof.answers import Kind
from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.evaluations.models import Evaluator, Response
from pixelproof.apps.evaluations.params import ImportPredictions
from pixelproof.apps.evaluations.services import responses
from pixelproof.apps.evaluations.services.file_names import FileNames
from pixelproof.apps.evaluations.services.scored_instances import ScoredInstance
from pixelproof.apps.jobs.registry import Progress
from pixelproof.errors import InputError, first_few
from pixelproof.formats.predictions import probabilities as table
from pixelproof.formats.predictions.option_columns import Columns, OptionColumns
from pixelproof.formats.tables import Row, column_key
from pixelproof.infrastructure.batches import in_batches
from pixelproof.vlm.replies import Status

_HEAD, _WRITTEN_AT_ONCE = 200, 2000
_TARGETS = ("target", "recorded_answer", "answer", "true_label", "given_label", "label")
_COUNTERS = ("index", table.UNNAMED)  # a number there may be only the row's own
_WHICH_SCALE = (
    "If they are a model's raw outputs, --scale logits takes their softmax. If they are scores or counts, or the "
    "model has classes that the dataset lacks, --scale shares divides each by the row's sum."
)


class ProbabilityFile:
    """One model's file, matched to a dataset."""

    def __init__(self, params: ImportPredictions, dataset: Dataset, items: Sequence[ScoredInstance]) -> None:
        self._params, self._dataset = params, dataset
        self._items = _in_split(dataset, items, params.split)
        self._left_out = set(dataset.left_out_rows.exclude(key="").values_list("key", flat=True))
        self._names = FileNames(self._items.keys() | self._left_out)
        self._problems: list[str] = []
        self._advice: dict[str, None] = {}
        self.kept: dict[str, str] = {}  # by key: the probabilities as JSON, the likeliest first
        self.scales: Counter[str] = Counter()
        self.id_column = self.columns = ""
        self.unknown = self.never_imported = 0

    def read(self, progress: Progress) -> None:
        """Raises with all that is wrong."""
        params = self._params
        rows = table.read_rows(params.file, params.reading, self._refuse)
        head = list(islice(rows, _HEAD))  # JSON may leave an empty cell out
        names = {key: name for row in head for key, name in row.names.items()}
        if head:
            column = self._choose_id_column(head, names)
            finder = OptionColumns(names, params.reading.columns)
            columns_of = lru_cache(maxsize=64)(finder.of)
            for done, row in enumerate(chain(head, rows)):
                progress(min(done, len(self._items) - 1), len(self._items))
                if item := self._item(row, column):
                    try:
                        columns = columns_of(item.label.form.options)
                    except InputError as error:
                        raise InputError(f"{params.file.name}: {error}") from None
                    self._add(row, item, columns)
            self.id_column, self.columns = names[column], ", ".join(finder.patterns)
        if self._problems:
            raise InputError("\n".join(["Nothing was imported.", *first_few(self._problems), *self._advice]))
        if not self.kept:
            raise InputError(f"{params.file.name}: it holds no probabilities for {self._dataset.name!r}")
        if params.reading.scale == "logits" and set(self.scales) == {"probabilities"}:
            raise InputError("Every row adds up to 1, so these are probabilities. Leave out --scale logits.")

    def store(self, evaluator: Evaluator) -> int:
        """Says how many are new. Importing a file again adds nothing."""
        earlier = responses.stored_replies(dataset_id=self._dataset.pk).filter(evaluator=evaluator.pk)
        new = dict(self.kept)
        for key, stored in earlier.filter(instance__retired_in=0).values_list(
            "instance__key", "probabilities"
        ):
            if key in new and _differ(json.loads(new.pop(key)), stored or {}):
                raise InputError(
                    f"Nothing was imported. {evaluator.name!r} already has another prediction for {key!r}. "
                    "To keep both runs, give this one a model name of its own (--name). To replace the first, delete "
                    "its predictions."
                )
        evaluator.save()
        for batch in in_batches(new.items(), _WRITTEN_AT_ONCE):
            rows = (self._fields(evaluator, self._items[key], text) for key, text in batch)
            responses.store_fields(rows, [self._dataset.pk])
        return len(new)

    def items(self) -> Iterator[ScoredInstance]:
        return (self._items[key] for key in self.kept)

    def _fields(self, evaluator: Evaluator, item: ScoredInstance, text: str) -> dict[str, Any]:
        probabilities = json.loads(text)
        likeliest = next(iter(probabilities))
        return {
            "evaluator_id": evaluator.pk,
            "instance_id": item.id,
            "status": Status.SCORED,
            "reply": likeliest,
            "answer": likeliest,
            "correct": item.label.recorded.accepts(likeliest),
            "scored_by": self._params.scoring,
            "probabilities": probabilities,
        }

    def _refuse(self, row: int, problem: str, advice: str = "") -> None:
        self._problems.append(f"row {row}: {problem}")
        self._advice |= dict.fromkeys(filter(None, [advice]))

    def _fitting(self, row: Row, column: str) -> Sequence[str]:
        is_sure = column not in _COUNTERS or bool(self._params.reading.id_column)
        if column == table.UNNAMED and not is_sure and row.text(column).strip().isdecimal():
            return []
        return self._names.fitting(row.text(column), bare_numbers=is_sure)

    def _choose_id_column(self, head: Sequence[Row], names: dict[str, str]) -> str:
        """The one that names most instances. Another that names as many must name the same."""
        file, chosen = self._params.file.name, self._params.reading.id_column
        possible = [each for each in ([column_key(chosen)] if chosen else table.ID_COLUMNS) if each in names]
        found = {each: [self._fitting(row, each) for row in head] for each in possible}
        sizes = {each: sum(len(keys) == 1 for keys in found[each]) for each in possible}
        best = max(possible, key=lambda each: (sizes[each], sum(map(bool, found[each]))), default="")
        if not best or (best == table.UNNAMED and not any(found[best]) and not chosen):
            listed = ", ".join(first_few([name[:40] for name in names.values()]))
            raise InputError(
                f"{file}: name the column of ids or file names (--id-column); its columns are: {listed}"
            )
        for rival in possible:
            for row, ours, theirs in zip(head, found[best], found[rival], strict=True):
                if sizes[rival] == sizes[best] and len(ours) == len(theirs) == 1 and ours != theirs:
                    readings = (
                        f"  --id-column {shlex.quote(names[column])} reads row {row.number} as {keys[0]!r}"
                        for column, keys in ((best, ours), (rival, theirs))
                    )
                    raise InputError("\n".join([f"{file}: two columns name different instances.", *readings]))
        return best

    def _item(self, row: Row, column: str) -> ScoredInstance | None:
        given, keys = row.text(column)[:200], self._fitting(row, column)
        if len(keys) > 1:
            advice = "Give each picture's path with its folders, or name the file's one split (--split)."
            self._refuse(row.number, f"{given!r} could be {' or '.join(sorted(keys)[:3])}", advice)
        elif not keys and self._params.ignore_unknown:
            self.unknown += 1
        elif not keys:
            advice = "Check the column of ids (--id-column). To pass over such rows, use --ignore-unknown."
            place = f"its split {self._params.split}" if self._params.split else repr(self._dataset.name)
            self._refuse(row.number, f"{place} has no instance with the id or file name {given!r}", advice)
        elif not (item := self._items.get(keys[0])):
            self.never_imported += 1
        elif item.label.form.kind != Kind.CHOICE or not any(item.label.form.options):
            self._refuse(row.number, f"{item.key!r} is no choice of one among options")
        else:
            return item
        return None

    def _add(self, row: Row, item: ScoredInstance, columns: Columns) -> None:
        try:
            numbers = table.numbers_in(row.cells, list(columns))
            if np.isnan(numbers).all():
                return  # the model gave none
            shares, scale = table.as_probabilities(numbers, self._params.reading.scale)
        except InputError as error:
            self._refuse(row.number, str(error), _WHICH_SCALE * isinstance(error, table.ScaleError))
            return
        self.scales[scale] += 1
        kept = _likeliest(shares, list(columns.values()), item.label.recorded.answer)
        text = json.dumps(kept, ensure_ascii=False)
        if self.kept.setdefault(item.key, text) != text:
            self._refuse(row.number, f"{item.key!r} has a second, different prediction")
        if not self._params.ignore_targets:
            self._check_target(row, item, likeliest=next(iter(kept)))

    def _check_target(self, row: Row, item: ScoredInstance, *, likeliest: str) -> None:
        """A file that names another right answer is about another instance. `label` may be the model's own, though."""
        label = item.label
        stated = next((row.text(column).strip() for column in _TARGETS if column in row.cells), "")
        known = (*label.recorded.accepted, *label.target.accepted, likeliest)
        if stated and label.recorded.answer and stated not in known and stated in label.form.options:
            self._refuse(
                row.number,
                f"its right answer is {stated[:80]!r}, but that of {item.key!r} is {label.recorded.answer[:80]!r}",
                "Check the ids. If the file's right answers are simply other than ours, use --ignore-targets.",
            )


def _in_split(dataset: Dataset, items: Sequence[ScoredInstance], split: str) -> dict[str, ScoredInstance]:
    if not split:
        return {item.key: item for item in items}
    splits = {pk: str(name or "") for pk, name in dataset.instances.values_list("pk", "extra__split")}
    if split not in splits.values():
        known = ", ".join(sorted(set(splits.values()) - {""})) or "none"
        raise InputError(f"{dataset.name!r} has no split {split!r}. It has: {known}.")
    return {item.key: item for item in items if splits.get(item.id) == split}


def _likeliest(shares: table.Numbers, options: list[str], recorded: str) -> dict[str, float]:
    """What `Response.probabilities` keeps. An option that is offered twice has the sum of its two."""
    places = np.argsort(-shares, kind="stable")[: Response.KEPT_OPTIONS].tolist()
    if recorded in options and options.index(recorded) not in places:
        places.append(options.index(recorded))
    sums: dict[str, float] = defaultdict(float)
    for place in places:
        sums[options[place]] += shares.item(place)
    return {
        option: float(f"{share:.6g}")
        for option, share in sorted(sums.items(), key=lambda each: -each[1])
        if share
    }


def _differ(first: dict[str, float], second: dict[str, float]) -> bool:
    """Since an update may have changed the recorded answer, one option may be kept in only one of them."""
    return len(first.keys() ^ second.keys()) > 2 * (len(second) >= Response.KEPT_OPTIONS) or any(
        first[option] != second[option] for option in first.keys() & second.keys()
    )
