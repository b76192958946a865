from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from itertools import count

from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.catalog.params import Import
from pixelproof.apps.catalog.services.datasets import check_dataset_name, check_new_name, get_dataset
from pixelproof.apps.catalog.services.importing.changes import Changes, changes_in
from pixelproof.apps.catalog.services.importing.comparing import Comparison, Difference, looks_like_a_version
from pixelproof.apps.catalog.services.importing.left_out import SkippedRow
from pixelproof.apps.catalog.services.importing.planning import changes_of, plan_of, recipe_of, settings_of
from pixelproof.apps.catalog.services.importing.report import ImportReport
from pixelproof.apps.catalog.services.importing.staging import Staged, stage
from pixelproof.apps.catalog.services.importing.storing import About, store
from pixelproof.apps.catalog.services.importing.updating import update
from pixelproof.apps.catalog.services.kept_tables import TableKeeper, name_in_source, reading_of
from pixelproof.apps.catalog.services.versions import is_imported
from pixelproof.apps.console.hooks import after_new_metric
from pixelproof.apps.jobs.registry import Progress, no_progress
from pixelproof.errors import ConflictError, InputError
from pixelproof.formats.inference import Plan
from pixelproof.formats.inference.account import account, read_as
from pixelproof.formats.reading.benchmark import Benchmark
from pixelproof.formats.reading.problems import Problem
from pixelproof.formats.recipes import Recipe, changed, parse_recipe, recipe_text
from pixelproof.formats.records import Terms
from pixelproof.formats.tables.encoding import UTF8
from pixelproof.infrastructure.locks import named_lock

_NEW_VERSION = (
    "it looks like a new version of the dataset, and adding it would keep the old rows beside the new; "
    "give --update to replace them, or --append to add it anyway"
)


def check_import(params: Import) -> None:
    """What can be told of an upload without reading it."""
    _earlier(params)
    changed(recipe_of(params, is_local=False) or Recipe(), changes_of(params))
    settings_of(params, is_local=False)


def import_dataset(
    params: Import,
    progress: Progress = no_progress,
    *,
    is_local: bool = False,
    confirm: Callable[[Changes], None] = lambda changes: None,
) -> ImportReport:
    """Stores nothing where the report is `blocked`. Only with `is_local` may `params` name other files.

    `confirm` is shown what an update would do before it is done, and raises to stop it.
    Progress counts each question twice: as it is checked, and as it is stored.
    """
    name = params.name
    _earlier(params)
    alive = partial(progress, 0, 0)  # so that a job which is only waiting or looking can be cancelled
    with plan_of(params, is_local=is_local, on_table=alive) as plan:
        total, steps = plan.size * (1 if params.dry_run else 2), count(1)

        def tick() -> None:
            progress(min(next(steps), total - 1), total)

        benchmark = Benchmark([] if plan.doubts else plan.tables, settings_of(params, is_local=is_local))
        with ExitStack() as stack:
            stack.enter_context(named_lock(f"import {name}", waiting=alive))
            earlier = _earlier(params)
            untasked = {each.table.name for each in plan.tables if "task" not in each.origins[0]}
            comparison = Comparison(earlier, untasked=untasked) if earlier and params.update else None
            recognise = comparison.recognise if comparison else None
            staged = stack.enter_context(stage(benchmark, name=name, recognise=recognise, tick=tick))
            _earlier(params)  # it may have been made or renamed during the reading
            report = _report(params, plan, benchmark, staged, is_new=not earlier)
            write: Callable[..., None] = partial(store, name=name)
            if earlier and comparison and not report.blocked:
                difference = comparison.finish(staged)
                report = _with_changes(
                    report, earlier, staged, difference, with_thumbnails=params.dry_run and not is_local
                )
                report = _refused(report, plan, _against_update(earlier, difference))
                write = partial(update, dataset=earlier, difference=difference)
            elif earlier and staged.instances and not (report.blocked or params.append):
                report = _refused(report, plan, _NEW_VERSION * looks_like_a_version(earlier, staged))
            if report.blocked or params.dry_run:
                return report
            if report.changes:
                confirm(report.changes)
            staged.skipped += [SkippedRow(each.file, each.row) for each in plan.problems if each.row]
            is_whole = params.update or not earlier
            about = About(
                report.terms,
                report.metric,
                headline={} if earlier else plan.recipe.headline,
                recipe=_with_earlier_files(plan, earlier) if earlier and not is_whole else report.recipe_text,
                source=params.file.resolve().name,
                tables=TableKeeper(
                    plan.tables,
                    earlier,
                    is_whole=is_whole,
                    came_again=staged.there,
                    adds_rows=bool(staged.instances),
                ),
            )
            # One at a time, or a failed import could remove a file that another has just found in place.
            with named_lock("store", waiting=alive):
                write(about=about, staged=staged, tick=tick, finish=partial(progress, total, total))
            if earlier and report.metric not in ("", earlier.metric):
                after_new_metric(dataset=earlier)
    return report


def _earlier(params: Import) -> Dataset | None:
    """The dataset of that name, if there is one. It raises if the import may not go there."""
    if not params.update:
        (check_new_name if params.only_new else check_dataset_name)(params.name)
        if params.name == Dataset.FIXED:
            raise InputError(f"The hard rule keeps its instances in {params.name!r}. Choose another name.")
        return Dataset.objects.filter(name=params.name).first()
    dataset = get_dataset(name=params.name)
    if not is_imported(dataset):
        raise InputError(
            f"{dataset.name!r} was generated or restyled here, so it has no source to be updated from."
        )
    if params.from_version not in (None, number := dataset.version_number):
        raise ConflictError(
            f"{dataset.name!r} is at version {number} by now. Compare the source with it again."
        )
    return dataset


def _with_changes(
    report: ImportReport, dataset: Dataset, staged: Staged, difference: Difference, *, with_thumbnails: bool
) -> ImportReport:
    changes = changes_in(dataset, staged, difference, with_thumbnails=with_thumbnails)
    return replace(
        report, changes=changes, new=len(difference.successors), already_there=difference.unchanged
    )


def _against_update(dataset: Dataset, difference: Difference) -> str:
    if difference.clashes:
        return f"the id {difference.clashes[0]!r} belongs to another instance here, such as a rewrite"
    if difference.removed and not (
        difference.unchanged or any(each.previous for each in difference.successors.values())
    ):
        return f"it has no row in common with {dataset.name!r}, so it is no version of it; import it under another name"
    return ""


def _refused(report: ImportReport, plan: Plan, why: str) -> ImportReport:
    return (
        replace(report, problems=[Problem(plan.sources[0].name, None, why), *report.problems])
        if why
        else report
    )


def _report(
    params: Import, plan: Plan, benchmark: Benchmark, staged: Staged, *, is_new: bool
) -> ImportReport:
    problems = [
        *(doubt.problem for doubt in plan.doubts),
        *plan.problems,
        *benchmark.problems,
        *staged.problems,
    ]
    if not (staged.instances or staged.there or any(each.blocking for each in problems)):
        problems.append(Problem(plan.sources[0].name, None, "no row is left to import"))
    order = {table.name: position for position, table in enumerate(plan.sources)}
    recipe, found, faulty = plan.recipe, benchmark.terms, staged.faulty + plan.malformed
    return ImportReport(
        dataset=params.name,
        layouts=[recipe.title or "table"],
        new=len(staged.instances),
        already_there=len(staged.there),
        problems=sorted(problems, key=lambda each: (order.get(each.file, len(order)), each.row or 0)),
        ignored_files=plan.ignored,
        terms=Terms(
            params.licence or found.licence,
            params.credit or found.credit,
            params.not_for_training or recipe.not_for_training or found.not_for_training,
        ),
        dry_run=params.dry_run,
        recipe=recipe.name or None,
        recipe_text=recipe_text(recipe),
        read_as=read_as(recipe.tables[-1]),
        notes=account(plan),
        example=staged.example,
        doubts=plan.doubts,
        answers_read_as={
            each.table.name: each.recipe.keys.written_as.value
            for each in plan.tables
            if each.recipe.keys.written_as
        },
        encodings={table.name: table.encoding for table in plan.sources if table.encoding not in ("", UTF8)},
        metric=params.metric or (recipe.metric.value if recipe.metric and is_new else ""),
        faulty=faulty,
        defective=staged.defective,
        skipped=faulty - staged.defective if params.faulty else 0,
        unlabelled=staged.unlabelled,
        repeats=staged.repeats,
    )


def _with_earlier_files(plan: Plan, dataset: Dataset) -> str:
    """A recipe for a dataset that grows: each of its earlier files is still read as it was."""
    if not dataset.recipe:
        return recipe_text(plan.recipe)
    kept = map(reading_of, dataset.kept_tables.defer("files"))
    ways = {(each.source, name_in_source(each)): each.recipe for each in kept}
    ways |= {(each.table.source.name, each.table.name): each.recipe for each in plan.tables}
    # Where tables of one name are read differently, their folders tell them apart.
    last = {name: way for (_, name), way in ways.items()}
    unclear = {name for (_, name), way in ways.items() if way != last[name]}
    by_file = {f"{source}/{name}" if name in unclear else name: way for (source, name), way in ways.items()}
    return recipe_text(parse_recipe(dataset.recipe).with_files(by_file))
