"""Says in plain lines how a source is read, and shows one row as a reviewer would see it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from string import ascii_uppercase

from pixelproof.answers.metrics import Metric
from pixelproof.errors import first_few
from pixelproof.formats.inference.planning import Plan
from pixelproof.formats.reading.questions import QuestionTable
from pixelproof.formats.recipes import FIELDS, Keys, TableRecipe
from pixelproof.markup import counted
from pixelproof.stats.headline import Headline

_LISTS = {
    "accepted": "A list holds several accepted answers.",
    "sequence": "A list is one answer, whose order counts.",
    "set": "A list is one answer, in any order.",
}
_MOST = 3  # files, values or kinds of table that are named
_MOST_COLUMNS = 12


@dataclass(frozen=True)
class Example:
    file: str
    row: int
    images: int
    question: str
    options: Sequence[str]
    wanted: str  # what a reviewer is asked to give
    answer: str

    def lines(self) -> Iterator[str]:
        yield f"Row {self.row} of {self.file}, as a reviewer sees it:"
        yield f"  [{counted(self.images, 'image') if self.images else 'no image'}]"
        yield from (f"  {line}" for line in self.question[:600].splitlines())
        yield from (
            f"    {letter}. {text[:200]}" for letter, text in zip(ascii_uppercase, self.options, strict=False)
        )
        yield f"  Give {self.wanted}."
        yield f"Its recorded answer: {self.answer[:200]}" if self.answer else "It has no label."


def read_as(recipe: TableRecipe) -> dict[str, str]:
    """Each field's column, template or constant."""
    fields = recipe.fields | (recipe.questions or [{}])[0]
    if recipe.images.panels:
        fields["image"] = ",".join(recipe.images.panels.columns)
    fields["answer"] = fields.get("answer") or fields.get("accepted_answers", "")
    return {name: fields[name] for name in FIELDS if fields.get(name)}


def account(plan: Plan) -> list[str]:
    if not plan.tables or plan.doubts:
        return []
    recipe, kinds = plan.recipe, dict[tuple[str, ...], list[QuestionTable]]()
    if recipe.name:
        title = f" ({recipe.title})" if recipe.title else ""
        lines = [
            f"Read by the recipe {recipe.name}{title}{'' if plan.is_named else ', which fits its columns'}."
        ]
    elif plan.is_inherited:
        lines = ["Read by the dataset's own recipe."]
    else:
        lines = [
            "Read by the recipe that was given."
            if plan.is_named
            else "Read by a recipe inferred from its columns."
        ]
    for table in plan.tables:
        kinds.setdefault(tuple(_table_lines(table)), []).append(table)
    for said, tables in list(kinds.items())[:_MOST]:
        names = ", ".join(first_few([each.table.name for each in tables], _MOST))
        lines += [f"In {names}: {' '.join(said)}"] if len(kinds) > 1 else said
    if len(kinds) > _MOST:
        lines.append("The recipe says how its other tables are read.")
    if others := list(dict.fromkeys(name for table in plan.tables for name in _other_columns(table))):
        lines.append(f"Reviewers and models are not shown {', '.join(first_few(others, _MOST_COLUMNS))}.")
    if recipe.metric not in (None, Metric.ACCURACY) or recipe.headline:
        score = [(recipe.metric or Metric.ACCURACY).label, Headline.of(recipe.headline).wording]
        lines.append(f"Its score: {', '.join(filter(None, score))}.")
    if len(plan.splits) > 1 and not plan.split:
        lines.append(f"The splits are {', '.join(plan.splits[:20])}; --split takes one of them alone.")
    return lines


def _table_lines(table: QuestionTable) -> Iterator[str]:
    recipe, fields = table.recipe, read_as(table.recipe)
    if recipe.exported:
        yield "It is our own export, so its rulings and terms are read too."
        return
    if recipe.class_folders:
        yield "Each image is a question. Its folder is its answer, and its path is its id."
        return
    for join, joined in zip(recipe.joins, table.joined, strict=True):
        names = first_few([other.name for other in joined.tables], _MOST)
        yield f"Each row is joined on `{join.on}` to {', '.join(names)}."
    if recipe.conversation:
        yield f"Each pair of turns in {recipe.conversation.column} is a question."
    elif recipe.each:
        yield f"Each object in {recipe.each} is a question."
    elif recipe.questions:
        yield f"Each row holds {counted(len(recipe.questions), 'question')}."
    sources = (f"the {name.replace('_', ' ')} from `{said}`" for name, said in fields.items())
    yield f"It takes {', '.join(sources)}."
    if not table.has_images:
        yield "No column is read as an image, so its rows are text alone."
    if recipe.options_in_question:
        yield "Lettered options are taken out of the question."
    if recipe.shuffle:
        yield "The options are shuffled, as their order gives the answer away."
    yield from _key_lines(recipe.keys)


def _other_columns(table: QuestionTable) -> list[str]:
    """They are named, since one of them may be a part of the question: a passage, or a second image."""
    if table.recipe.exported or table.table.files:
        return []
    read = table.columns.union(*(origin.sources for own in table.origins for origin in own.values()))
    return [f"`{name[:40]}`" for key, name in table.names.items() if key not in read]


def _key_lines(keys: Keys) -> Iterator[str]:
    if keys.values:
        meanings = first_few([f"{code} is {meaning}" for code, meaning in keys.values.items()], _MOST)
        yield f"In a key, {', '.join(meanings)}."
    elif keys.written_as:
        yield f"The answers were read as the options' {keys.written_as}."
    if keys.any_of:
        yield f"{keys.any_of} stands between accepted answers."
    if keys.all_of:
        yield f"{keys.all_of} stands between parts that are all needed."
    if keys.lists in _LISTS:
        yield _LISTS[keys.lists]
    if keys.commas == "decimal":
        yield "A comma in a number is a decimal comma."
