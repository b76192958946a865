"""Decides how a whole source is read, before any of it is stored."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from tempfile import TemporaryFile

from pixelproof.answers.metrics import Metric
from pixelproof.errors import InputError
from pixelproof.formats.inference.doubts import Doubt
from pixelproof.formats.inference.fields import check_complete, with_fields
from pixelproof.formats.inference.fitting import Fit, Fitter, holds_replies, joined_names
from pixelproof.formats.inference.survey import Survey, survey
from pixelproof.formats.reading import source_tables
from pixelproof.formats.reading.archives import open_source
from pixelproof.formats.reading.problems import Problem
from pixelproof.formats.reading.questions import QuestionTable
from pixelproof.formats.reading.settings import ReadSettings
from pixelproof.formats.reading.source_tables import SourceTable
from pixelproof.formats.recipes import KeyReading, Recipe
from pixelproof.formats.recipes.schema import matches
from pixelproof.formats.tables import SUFFIXES
from pixelproof.formats.tables.jsons import NOT_A_ROW


@dataclass
class Plan:
    recipe: Recipe = field(default_factory=Recipe)  # complete, unless there are doubts or problems
    tables: list[QuestionTable] = field(default_factory=list)  # those that can be read, each with its recipe
    sources: list[SourceTable] = field(default_factory=list)  # all that were taken for tables of questions
    size: int = 0  # in questions
    doubts: list[Doubt] = field(default_factory=list)  # nothing may be read until each is settled
    problems: list[Problem] = field(default_factory=list)  # of whole files, and of rows that cannot be parsed
    malformed: int = 0  # the rows that cannot be parsed
    ignored: list[str] = field(default_factory=list)  # tables that hold no questions
    splits: list[str] = field(default_factory=list)  # all that the source has
    split: str = ""  # the only one that is read
    is_named: bool = False  # its recipe was given, and not found
    is_inherited: bool = False  # from the dataset that it updates


@contextmanager
def open_plan(
    path: Path,
    *,
    recipe: Recipe | None = None,
    changes: Mapping[str, str] | None = None,
    settings: ReadSettings | None = None,
    limit: int | None = None,
    scratch: Path | None = None,
    on_table: Callable[[], None] = lambda: None,
) -> Iterator[Plan]:
    """Without a `recipe`, a built-in one that fits is taken, or else one is inferred.

    `changes` override single lines of it, such as `fields.answer`. `limit` looks at only so many rows of each table.
    """
    settings = settings or ReadSettings()
    with open_source(path, scratch=scratch) as source, TemporaryFile(dir=scratch) as file:
        fitter = Fitter(source, recipe, changes or {}, settings=settings, limit=limit, scratch=file)
        plan = Plan(split=settings.split, is_named=recipe is not None)
        fits = _choose_tables(plan, fitter, settings, on_table)
        surveys = []
        for position, fit in enumerate(fits):
            on_table()
            _report_unreadable(plan, fit.reading, is_lenient=bool(settings.faulty))
            if not fit.reading.table.size:
                continue
            try:
                _check_joins(fit.reading)
                reading, doubts = with_fields(fit.reading)
                fits[position] = fit._replace(reading=reading)
                plan.doubts += doubts
                if not doubts:
                    check_complete(reading, settings)
                    surveys.append(survey(reading, with_ids=len(fits) > 1))
            except InputError as error:
                plan.problems.append(Problem(fit.reading.table.name, None, str(error)))
        plan.problems += [_hidden(plan, found, settings) for found in surveys if found.is_hidden]
        surveys = [found for found in surveys if not found.is_hidden]
        _settle(plan, surveys, changes or {})
        _write_recipe(plan, fits, surveys)
        yield plan


def _choose_tables(
    plan: Plan, fitter: Fitter, settings: ReadSettings, on_table: Callable[[], None]
) -> list[Fit]:
    if not (names := fitter.candidates()):
        raise InputError(
            f"No table was found, nor a folder of images for each class. A table's name ends in {', '.join(SUFFIXES)}."
        )
    found: list[Fit] = []
    for name in names:
        on_table()
        found += filter(None, [fitter.fit(name)])
    if not found:
        raise InputError(
            f"The recipe's `files` match none of the tables, which are: {', '.join(names[:20])}."
        )
    beside = tuple({pattern for fit in found for pattern in fit.reading.recipe.ignore})
    found = [fit for fit in found if not matches(fit.reading.table.name, beside)] or found
    wanted = [fit for fit in found if _is_broken(fit.reading.table) or fitter.holds_questions(fit)]
    joined = joined_names(fit.reading for fit in wanted)
    wanted = [fit for fit in wanted if fit.reading.table.name not in joined] or wanted
    wanted = [fit for fit in wanted if not holds_replies(fit.reading.table)] or wanted or found
    tables = [fit.reading.table for fit in wanted]
    used = joined | {table.name for table in tables}
    plan.ignored = [name for name in names if name not in used]
    plan.splits = sorted({split for table in tables for split in table.splits or [table.split] if split})
    if settings.split:
        wanted = _in_split(wanted, settings.split, plan.splits)
    plan.sources = [fit.reading.table for fit in wanted]
    if sum(table.size for table in plan.sources) > source_tables.MAX_ROWS:
        raise InputError(f"There are over {source_tables.MAX_ROWS:,} rows. Import them in parts.")
    return wanted


def _is_broken(table: SourceTable) -> bool:
    """A table that cannot be read may hold questions. A JSON list of names or numbers holds none."""
    return any(table.size or problem.message != NOT_A_ROW for problem in table.unreadable)


def _in_split(fits: list[Fit], split: str, splits: list[str]) -> list[Fit]:
    parts = [(fit, fit.reading.table.in_split(split)) for fit in fits]
    chosen = [fit._replace(reading=replace(fit.reading, table=part)) for fit, part in parts if part]
    if chosen := chosen or [fit for fit in fits if fit.reading.table.unreadable]:
        return chosen
    known = f"There are: {', '.join(splits[:20])}." if splits else "The source names none."
    raise InputError(f"There is no split {split!r}. {known}")


def _check_joins(reading: QuestionTable) -> None:
    for join, joined in zip(reading.recipe.joins, reading.joined, strict=True):
        if not joined.tables:
            columns = ", ".join([join.to or join.on, *join.columns])
            raise InputError(
                f"the recipe joins it on {join.on!r} to a table that is not there; "
                f"it looked for {' or '.join(join.files)}, with the columns {columns}"
            )


def _hidden(plan: Plan, found: Survey, settings: ReadSettings) -> Problem:
    table = found.reading.table
    others = ", ".join(split for split in plan.splits if split not in (table.split, table.only_split))
    advice = f"choose another with --split ({others})" if others else "import one that has its answers"
    advice += ", or give --unlabelled"
    message = f"this split's answers are hidden; {'left out' if settings.faulty else advice}"
    return Problem(table.name, None, message, blocking=not settings.faulty)


def _report_unreadable(plan: Plan, reading: QuestionTable, *, is_lenient: bool) -> None:
    """A row that cannot be parsed is a defective row, though nothing of it can be kept."""
    if not (reading.table.size or reading.table.unreadable):
        plan.problems.append(Problem(reading.table.name, None, "it has no rows below a header"))
    reported = {problem.file for problem in plan.problems}
    for table in [reading.table, *(other for joined in reading.joined for other in joined.tables)]:
        for problem in () if table.name in reported else table.unreadable:
            is_a_row = problem.row is not None and table.size > 0
            plan.malformed += is_a_row
            if is_a_row and is_lenient:
                problem = replace(problem, message=f"{problem.message}; left out", blocking=False)
            plan.problems.append(problem)


def _settle(plan: Plan, surveys: list[Survey], changes: Mapping[str, str]) -> None:
    """Tables with the same columns are parts of one benchmark, so one that cannot tell follows the others."""
    shown: dict[frozenset[str], set[KeyReading]] = {}
    for found in surveys:
        if reading := found.clear_reading:
            shown.setdefault(frozenset(found.reading.names), set()).add(reading)
    for found, prefix in zip(surveys, _id_prefixes(surveys), strict=True):
        others = shown.get(frozenset(found.reading.names), set())
        table, doubts = found.settle(next(iter(others)) if len(others) == 1 else None)
        plan.tables.append(_with_prefix(table, prefix) if prefix and "fields.id" not in changes else table)
        plan.doubts += doubts
        plan.size += found.size
    distinct: dict[tuple[str, ...], Doubt] = {}  # one option settles the same doubt in every table
    for doubt in plan.doubts:
        distinct.setdefault(tuple(choice.line for choice in doubt.choices), doubt)
    plan.doubts = list(distinct.values())
    asked = [way for way in KeyReading if way is not KeyReading.TEXT and changes.get(f"fields.{way.field}")]
    if asked and surveys and not any(found.named.rows or found.reading.recipe.exported for found in surveys):
        message = f"the answers are {asked[0]}, but no row has options"
        plan.problems.append(Problem(surveys[0].reading.table.name, None, message))


def _id_prefixes(surveys: list[Survey]) -> list[str]:
    """Where tables each count their ids from the start, a name that tells each table from the others."""
    ids = [found.ids for found in surveys if found.ids]
    shared = sum(map(len, ids)) - len(set[int]().union(*ids))
    if 2 * shared <= min(map(len, ids), default=0):  # a few are only repeats
        return [""] * len(surveys)
    readings = [found.reading for found in surveys]
    for names in (
        [_constant(reading.recipe.fields.get("task", "")) for reading in readings],
        [reading.table.stem for reading in readings],
        [reading.table.task for reading in readings],
    ):
        if all(names) and len(set(names)) == len(names):
            return names
    return [reading.table.name.rpartition(".")[0] for reading in readings]


def _constant(said: str) -> str:
    return said[1:-1] if said[:1] == said[-1:] == '"' and "{" not in said else ""


def _with_prefix(reading: QuestionTable, prefix: str) -> QuestionTable:
    if not (said := reading.recipe.fields.get("id")):
        return reading
    template = f"{{{said}}}" if reading.origins[0]["id"].columns else said.strip('"')
    fields = reading.recipe.fields | {"id": f"{prefix.replace('{', '').replace('}', '')}-{template}"}
    return replace(reading, recipe=reading.recipe.replace(fields=fields))


def _write_recipe(plan: Plan, fits: list[Fit], surveys: list[Survey]) -> None:
    """One recipe for all the tables. Where several fit parts of a source, that of the most rows names it."""
    sizes: Counter[str] = Counter()
    for fit in fits:
        sizes[fit.recipe.name] += fit.reading.table.size
    recipe = max((fit.recipe for fit in fits), key=lambda each: sizes[each.name])
    asked: Counter[Metric | None] = Counter()
    for found in surveys:
        asked[found.metric] += found.size
    recipe = recipe.replace(
        metric=recipe.metric or max(asked, key=asked.__getitem__, default=None),
        not_for_training=any(fit.recipe.not_for_training for fit in fits),
    )
    by_file = {fit.reading.table.name: fit.reading.recipe for fit in fits}
    by_file |= {each.table.name: each.recipe for each in plan.tables}
    chosen = [table.files for table in recipe.tables]
    rest = tuple(dict.fromkeys(chain(*chosen))) if all(chosen) else ()
    plan.recipe = recipe.with_files(by_file, rest=rest)
