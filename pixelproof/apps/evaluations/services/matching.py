"""Finds the instance that each prediction is about, and checks that the file and the dataset mean the same."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from pixelproof.answers import AnswerForm, Kind, Target, read_reply
from pixelproof.apps.catalog.models import Dataset, LeftOutRow
from pixelproof.apps.catalog.services.versions import in_source_order
from pixelproof.apps.evaluations.services.scored_instances import ScoredInstance
from pixelproof.errors import InputError
from pixelproof.formats.predictions.records import POSITION, Prediction, Predictions
from pixelproof.formats.recipes import KeyReading, Keys, parse_recipe
from pixelproof.markup import counted

# What files hold in place of a hidden answer. lmms-eval writes the column's name where a task has no such column.
_NO_TARGET = ("", "?", "answer", "answers", "nan", "None")
_FEW_CONTRADICTIONS = 0.1  # above this share, it is likelier that the ids are wrong than that the answers are
_CODES = ("0", "1")
_YES_OR_NO = Target(AnswerForm(Kind.TEXT, question="Yes or no?"), ("yes", "no"))


class Match:
    """The file's rows, matched to instances in one of the possible ways.

    `by_id` has None for a row that the dataset's import left out. `keys` are the ways in which its source writes a key.
    `asked` holds the questions of every version, by which a row is known whose id has gone to another question.
    """

    def __init__(
        self,
        predictions: Predictions,
        column: str,
        by_id: Mapping[str, ScoredInstance | None],
        keys: Sequence[Keys],
        asked: Collection[str],
        split: str = "",
    ) -> None:
        self._keys, self._format = keys, predictions.format
        self.by_position = column == POSITION
        self.name = ("position" + (f" in the split {split}" if split else "")) if self.by_position else column
        self.pairs: list[tuple[Prediction, ScoredInstance]] = []
        self.unknown: list[tuple[Prediction, str]] = []
        self.never_imported = 0
        self._outdated: set[str] = set()  # the ids of unknown rows that now stand for another question
        for row in predictions.rows:
            given = row.ids[column]
            # pandas writes the id 7 as 7.0 in a column that has an empty cell.
            key = next(
                (each for each in (given, given.strip(), given.strip().removesuffix(".0")) if each in by_id),
                None,
            )
            if key is not None and (item := by_id[key]):
                if (question := row.question.strip()) in asked and question not in item.label.form.question:
                    self._outdated.add(given)
                    self.unknown.append((row, given))
                else:
                    self.pairs.append((row, item))
            elif key is not None:
                self.never_imported += 1
            else:
                self.unknown.append((row, given))

    @cached_property
    def _agreements(self) -> list[tuple[bool | None, bool | None]]:
        """For each pair, whether the file's right answer is ours: with letters as text, and as positions."""
        return [
            (_agrees(row, item, self._keys, lettered=False), _agrees(row, item, self._keys, lettered=True))
            for row, item in self.pairs
        ]

    @cached_property
    def contradictions(self) -> list[tuple[Prediction, ScoredInstance]]:
        """A file that names other right answers is about other instances, or about these in another order."""
        pairs = zip(self.pairs, self._agreements, strict=True)
        return [pair for pair, ways in pairs if False in ways and True not in ways]

    @property
    def confirmed(self) -> int:
        return sum(True in ways for ways in self._agreements)

    @property
    def letters_are_positions(self) -> bool:
        """Where the options are letters, the file's right answers show how the model's letters are meant.

        Failing that, a benchmark whose own keys are the letters of positions was answered in them.
        """
        counts = Counter(self._agreements)
        as_positions, as_texts = counts[False, True] + counts[None, True], counts[True, False]
        if as_positions or as_texts or self._format == "inspect":  # its log says whether it lettered them
            return as_positions > as_texts
        return bool(self._keys) and all(
            keys.written_as == KeyReading.LETTER and not keys.own_letters for keys in self._keys
        )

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
            why = f" that asks {row.question[:80]!r}; the file may be for another version"
            yield (
                f"{row.where}: {dataset.name!r} has no instance with the {what} {given[:80]!r}"
                + why * (given in self._outdated)
            )
        for row, item in () if ignore_targets else self.contradictions:
            yield (
                f"{row.where}: its right answer is {row.target[:80]!r}, but that of {item.key!r} is "
                f"{item.label.recorded.answer[:80]!r}"
            )

    def is_about_others(self, ignore_targets: bool) -> bool:
        wrong = 0 if ignore_targets else len(self.contradictions)
        few = wrong <= _FEW_CONTRADICTIONS * (wrong + self.confirmed)
        return bool(self.unknown and not self.pairs) or not (few or self.same_questions == len(self.pairs))

    def refuse_coded_keys(self, items: Sequence[ScoredInstance]) -> None:
        """Keys that are all 0 or 1 may stand for no and yes, or the reverse. Only the dataset's recipe can say."""
        counting = {item.subject for item in items if item.label.recorded.answer not in _CODES}
        coded = [
            (row, row.reply.text, item)
            for row, item in self.pairs
            if row.reply and row.verdict is None and item.subject not in counting
        ]
        worded = [each for each in coded if _YES_OR_NO.accepts(read_reply(each[1], _YES_OR_NO.form))]
        if 2 * len(worded) >= len(coded) > 0:
            row, text, item = worded[0]
            raise InputError(
                f"Nothing was imported. The keys are bare 0 and 1, and the replies are yes and no: {row.where} replies "
                f"{text[:40]!r} where the key is {item.label.recorded.answer}. Which stands for which?\n"
                "If 1 is yes, import the dataset again with a recipe that says so, or with "
                "`--set keys.values.1=yes --set keys.values.0=no`. If 1 is no, swap them."
            )

    def advice(self, ignore_unknown: bool, ignore_targets: bool) -> list[str]:
        """--ignore-targets would file replies under the wrong questions, so it is named only where the ids fit."""
        wrong = 0 if ignore_targets else len(self.contradictions)
        if self.is_about_others(ignore_targets):
            return [
                f"Matched by {self.name}, the rows do not seem to be about these instances. Check the dataset, or "
                "name the column of ids (--id-column) or the split (--split)."
            ]
        if self.unknown and not ignore_unknown:
            return [
                f"To import the {counted(len(self.pairs), 'row')} that the dataset has, use --ignore-unknown."
            ]
        return (
            ["If the file's right answers are simply other than ours, use --ignore-targets."] if wrong else []
        )


def best_match(
    dataset: Dataset, items: Sequence[ScoredInstance], predictions: Predictions, split: str
) -> Match:
    """Of several columns that could hold the id, the one that fits best. An id outranks a position."""
    columns, left_out = predictions.id_columns, list(dataset.left_out_rows.order_by("pk"))
    keys = [table.keys for table in parse_recipe(dataset.recipe).tables] if dataset.recipe else []
    by_key: dict[str, ScoredInstance | None] = {row.key: None for row in left_out if row.key}
    by_key |= {item.key: item for item in items}
    if predictions.format == "vlmevalkit":  # its pandas turns 007 into 7
        numbers = [(key.lstrip("0") or "0", item) for key, item in by_key.items() if key.isdecimal()]
        counts = Counter(number for number, _ in numbers)
        by_key = {number: item for number, item in numbers if counts[number] == 1} | by_key
    is_needed = dataset.version_number > 1 and any(row.question for row in predictions.rows)
    asked = set(dataset.every_instance.values_list("question", flat=True)) if is_needed else set()
    own = [Match(predictions, column, by_key, keys, asked) for column in columns if column != POSITION]
    for match in own:  # a row that could not be parsed has no id to know it by
        if match.pairs and len(match.unknown) <= sum(not row.key for row in left_out):
            match.never_imported, match.unknown = match.never_imported + len(match.unknown), []
    best = min(own, key=lambda match: match.misfit, default=None)
    if best and (POSITION not in columns or (best.pairs and not best.contradictions)):
        return best

    splits = _splits(dataset, items, left_out)
    if split and split not in splits:
        raise InputError(
            f"{dataset.name!r} has no split {split!r}. It has: {', '.join(filter(None, splits)) or 'none'}."
        )
    positions = [
        Match(
            predictions,
            POSITION,
            {str(at): item for at, item in enumerate(members)},
            keys,
            asked,
            name * (len(splits) > 1),
        )
        for name, members in splits.items()
        if split in ("", name)
    ]
    fitting = [match for match in positions if match.confirmed and not match.misfit[0]]
    # The samples' own ids are not this dataset's, so only their right answers can vouch for the order.
    if best:
        return fitting[0] if len(fitting) == 1 else best
    if len(positions) > 1 and len(fitting) != 1:
        raise InputError(
            f"The file's doc_id counts within one split, and {dataset.name!r} holds {', '.join(filter(None, splits))}. "
            "Name the one that was run (--split)."
        )
    return (fitting or positions)[0]


def _splits(
    dataset: Dataset, items: Sequence[ScoredInstance], left_out: Sequence[LeftOutRow]
) -> dict[str, list[ScoredInstance | None]]:
    """The rows of each split, in their source's order. One that the import left out keeps its place, as None."""
    rows = in_source_order(dataset.instances.filter(supersedes=None), "extra__split")
    names = {row[0]: row[-1] for row in rows}
    by_id = {item.id: item for item in items}
    imported = {by_id[pk].key: by_id[pk] for pk in names if pk in by_id}
    following = defaultdict(list)
    for row in left_out:  # one that was mended and imported later goes back to its place
        following[row.after].append((row.split, imported.pop(row.key, None)))
    splits: dict[str, list[ScoredInstance | None]] = defaultdict(list)
    for item in (None, *imported.values()):
        if item:
            splits[str(names[item.id] or "")].append(item)
        for split, mended in following[item.key if item else ""]:
            splits[split].append(mended)
    return splits


def _agrees(row: Prediction, item: ScoredInstance, keys: Sequence[Keys], *, lettered: bool) -> bool | None:
    """None where the file states no right answer that could be one of this instance's."""
    texts = [text for text in (row.target, *row.targets) if text not in _NO_TARGET]
    if not texts or (lettered and not item.label.form.options) or not item.label.recorded.is_possible:
        return None
    form = replace(item.label.form, options=tuple(shown_options(row, item)))
    meant = [each for text in texts for way in keys for each in _meanings(text, way, item.label.form.options)]
    if any(map(item.label.recorded.matches, meant)):
        return True
    read = (read_reply(text, form, scoring="strict", letters_are_positions=lettered) for text in texts)
    stated = [answer for answer in read if answer is not None]
    ours = (item.label.recorded, item.label.target)
    return any(target.accepts(answer) for target in ours for answer in stated) if stated else None


def _meanings(key: str, keys: Keys, options: Sequence[str]) -> Iterator[str]:
    """A harness copies a key as its source writes it: 1 for yes, a position, or several answers with markers."""
    key = key.strip()
    if key in keys.values:
        yield keys.values[key]
    if keys.written_as in (KeyReading.INDEX, KeyReading.NUMBER):
        places = enumerate(options, keys.written_as == KeyReading.NUMBER)
        yield from (option for place, option in places if str(place) == key)
    if keys.any_of or keys.all_of:
        for one in key.split(keys.any_of) if keys.any_of else [key]:
            yield "; ".join(part.strip() for part in (one.split(keys.all_of) if keys.all_of else [one]))


def shown_options(row: Prediction, item: ScoredInstance) -> Sequence[str]:
    """Spreadsheets rewrite options such as 007 and drop `None`, so only a plain reordering is trusted.

    A blank stands for a letter that the model was not shown.
    """
    if not row.options:
        return item.label.form.options
    ours = {option.strip(): option for option in item.label.form.options if option}
    theirs = [option.strip() for option in row.options]
    if sorted(filter(None, theirs)) != sorted(option.strip() for option in item.label.form.options if option):
        return item.label.form.options
    return [ours.get(option, "") for option in theirs]
