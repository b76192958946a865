"""A pass over a table's questions, for what no single row can tell."""

from dataclasses import dataclass, field, replace

from pixelproof.answers.metrics import Metric
from pixelproof.errors import InputError
from pixelproof.formats.inference.doubts import Doubt
from pixelproof.formats.inference.open_keys import OpenTally
from pixelproof.formats.inference.option_keys import OptionTally
from pixelproof.formats.reading.choices import tidy, whole_number
from pixelproof.formats.reading.columns import Origin, cell_of
from pixelproof.formats.reading.details import texts_in
from pixelproof.formats.reading.image_cells import images_in
from pixelproof.formats.reading.keys import NO_OPTION, is_hidden, is_quoted_list
from pixelproof.formats.reading.questions import Question, QuestionTable
from pixelproof.formats.recipes import KeyReading
from pixelproof.formats.recipes.schema import IMAGE_FIELDS
from pixelproof.formats.tables import column_key

_VQA_PEOPLE = 10


@dataclass
class Survey:
    reading: QuestionTable
    size: int = 0  # in questions
    named: OptionTally = field(default_factory=OptionTally)
    open: OpenTally = field(default_factory=OpenTally)
    has_images: bool = False
    has_inline_options: bool = False
    has_rotations: bool = False
    has_faults: bool = False  # some key could not even be looked at
    voted: int = 0  # questions with ten people's answers
    ids: set[int] = field(default_factory=set)  # their hashes

    @property
    def is_hidden(self) -> bool:
        """Whether the table withholds all its keys, and so cannot be imported."""
        return self._withholds_keys and not self.reading.recipe.keys.unlabelled

    @property
    def _withholds_keys(self) -> bool:
        if self.reading.recipe.exported or self.has_faults or self.named.rows:
            return False
        return self.open.are_hidden(self.reading.key_column)

    @property
    def metric(self) -> Metric | None:
        """The one that the rows plainly ask for."""
        if self.reading.recipe.exported:
            stated = self.reading.table.first.text("metric").strip()
            return Metric(stated) if stated in list(Metric) else None
        return Metric.VQA if 2 * self.voted > self.size else None

    @property
    def clear_reading(self) -> KeyReading | None:
        """How its keys name options, if one reading outdoes all others."""
        tied = self.named.tied()
        return tied[0] if tied == self.named.best() and len(tied) == 1 and self.named.rows else None

    def settle(self, shown_by_others: KeyReading | None) -> tuple[QuestionTable, list[Doubt]]:
        """The table with all that its rows tell. Tables with the same columns may have shown a reading."""
        reading, recipe, tally = self.reading, self.reading.recipe, self.named
        if recipe.exported:
            is_lettered = len(reading.origins[0].get("options", Origin()).columns) > 1
            usual = KeyReading.LETTER if is_lettered else KeyReading.TEXT
            keys = recipe.keys.replace(written_as=recipe.keys.written_as or usual)
            return replace(reading, recipe=recipe.replace(keys=keys)), []
        fields, column = dict(recipe.fields), reading.key_column
        keys, doubts = recipe.keys, list[Doubt]()
        if self._withholds_keys and self.open.rows:
            keys = keys.replace(hidden=(*keys.hidden, *NO_OPTION))
        if reading.key_field == "answer":
            lists_accepted = keys.lists is None and _lists_answers(reading)
            keys, doubts = self.open.settle(keys, column, lists_accepted=lists_accepted)
            if lists_accepted and not doubts:
                fields |= {"answer": "", "accepted_answers": column}
        if tally.rows and not keys.written_as:
            is_shown = shown_by_others is not None and shown_by_others in tally.tied()
            chosen = shown_by_others if shown_by_others and is_shown else tally.best()[0]
            if not is_shown and (doubt := tally.doubt(chosen, reading.table.name, column)):
                doubts.append(doubt)
            else:
                own_letters = 2 * tally.self_lettered > tally.rows
                keys = keys.replace(
                    written_as=chosen, mixed=tally.fits[chosen] < tally.rows, own_letters=own_letters
                )
        if not self.has_images and not recipe.questions:
            fields |= {name: "" for name in IMAGE_FIELDS if name in fields}
        recipe = recipe.replace(
            fields=fields,
            keys=keys.replace(several=keys.several or tally.has_several),
            options_in_question=recipe.options_in_question
            or (True if self.has_inline_options else recipe.options_in_question),
            rotation=recipe.rotation * self.has_rotations,
        )
        return replace(reading, recipe=recipe), doubts


def survey(reading: QuestionTable, *, with_ids: bool) -> Survey:
    found, recipe = Survey(reading), reading.recipe
    if recipe.exported:  # it says all there is to know
        return replace(found, size=reading.table.size)
    nested = {
        column: name
        for name, origin in reading.origins[0].items()
        for column in origin.sources
        if column not in reading.names
    }
    first_ids: dict[tuple[int, int], int] = {}  # by scene
    for question in reading.questions():
        found.size += 1
        found.has_images = found.has_images or (reading.has_images and _names_an_image(question))
        found.has_faults |= bool(question.fault)
        nested = nested and {
            column: name for column, name in nested.items() if cell_of(question.row, column) is None
        }
        if with_ids and (own := tidy(question.cell("id"))):
            found.ids.add(hash(own))
        if recipe.rotation and (number := whole_number(question.cell("id"))) is not None:
            scene = number % recipe.rotation, hash(tidy(question.cell("question")))
            found.has_rotations |= first_ids.setdefault(scene, number) != number
        try:
            _count_key(found, question)
        except InputError:  # reading the row reports it
            found.has_faults = True
    for column, name in nested.items():
        raise InputError(f"{name} is mapped to {column!r}, which no row holds")
    return found


def _count_key(found: Survey, question: Question) -> None:
    reading = found.reading
    key = reading.key(question)
    listed = key if isinstance(key, list) or is_quoted_list(key) else question.cell("accepted_answers")
    if listed and len(votes := texts_in(listed) or ()) == _VQA_PEOPLE and _may_list_votes(reading):
        found.voted += len(set(votes)) < _VQA_PEOPLE
    if key is None or key == [] or not tidy(key):
        return
    options, rest = reading.options(question, key)
    found.has_inline_options |= bool(rest)
    if is_hidden(key, options, reading.recipe.keys):
        return
    if options.texts:
        found.named.add(question.number, key, options)
    else:
        found.open.add(question, key)


def _lists_answers(reading: QuestionTable) -> bool:
    return reading.key_field == "answer" and column_key(reading.key_column) == "answers"


def _may_list_votes(reading: QuestionTable) -> bool:
    """Ten things in a list may as well be one long sequence."""
    return reading.recipe.keys.lists in (None, "accepted") and "answer_kind" not in reading.origins[0]


def _names_an_image(question: Question) -> bool:
    origins = [question.origins[name] for name in IMAGE_FIELDS if name in question.origins]
    return any(
        each.templates or any(images_in(cell_of(question.row, c)) for c in each.columns) for each in origins
    )
