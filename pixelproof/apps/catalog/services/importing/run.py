from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from itertools import count
from pathlib import Path

from django.conf import settings

from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.catalog.services.datasets import check_dataset_name, check_metric, check_new_name
from pixelproof.apps.catalog.services.importing.report import ImportReport
from pixelproof.apps.catalog.services.importing.staging import stage
from pixelproof.apps.catalog.services.importing.storing import store
from pixelproof.apps.jobs.registry import JobStopped, Progress, no_progress
from pixelproof.formats.reading.archives import open_source
from pixelproof.formats.reading.benchmark import Benchmark
from pixelproof.formats.reading.problems import Problem
from pixelproof.formats.reading.settings import ReadSettings
from pixelproof.formats.records import Terms
from pixelproof.infrastructure.locks import named_lock


def import_dataset(
    *,
    path: Path,
    name: str,
    mapping: Mapping[str, str] | None = None,
    terms: Terms | None = None,
    dry_run: bool = False,
    progress: Progress = no_progress,
    reading: ReadSettings | None = None,
    metric: str = "",
    may_add: bool = True,
) -> ImportReport:
    """Stores nothing where the report is `blocked`. A licence or credit in `terms` replaces the source's.

    Without a `metric`, a new dataset gets the one that the source asks for. Without `may_add`, a dataset
    that has the name already is refused.

    Progress counts each row twice: as it is checked, and as it is stored.
    """
    check_dataset_name(name)
    check_metric(metric)
    alive = partial(progress, 0, 0)  # so that a job which is only waiting or looking can be cancelled
    with open_source(path, scratch=settings.HOME) as source:
        benchmark = Benchmark(source, mapping or {}, on_table=alive, settings=reading)
        total, steps = benchmark.size * (1 if dry_run else 2), count(1)

        def tick() -> None:
            progress(min(next(steps), total), total)

        readings = benchmark.readings(task=name, scratch=settings.HOME)
        with (
            named_lock(f"import {name}", waiting=alive),
            stage(name=name, readings=readings, tick=tick) as staged,
        ):
            if not may_add:
                check_new_name(name)
            problems = benchmark.problems + staged.problems
            if not (staged.instances or staged.already_there or any(each.blocking for each in problems)):
                problems.append(Problem(benchmark.tables[0].name, None, "no row is left to import"))
            is_asked = (
                benchmark.metric in Dataset.Metric.values and not Dataset.objects.filter(name=name).exists()
            )
            given, found = terms or Terms(), benchmark.terms
            order = {table.name: position for position, table in enumerate(benchmark.tables)}
            report = ImportReport(
                dataset=name,
                layouts=sorted({table.layout.value for table in benchmark.tables if table.size}),
                new=len(staged.instances),
                already_there=staged.already_there,
                problems=sorted(problems, key=lambda p: (order[p.file], p.row or 0)),
                ignored_files=benchmark.ignored,
                terms=Terms(
                    given.licence or found.licence,
                    given.credit or found.credit,
                    given.not_for_training or found.not_for_training,
                ),
                dry_run=dry_run,
                notes=list(benchmark.notes()),
                answers_read_as=benchmark.key_readings,
                encodings=benchmark.encodings,
                metric=metric or (benchmark.metric if is_asked else ""),
                faulty=staged.faulty,
                defective=staged.defective,
                skipped=staged.faulty - staged.defective if reading and reading.faulty else 0,
            )
            if not report.blocked and not dry_run:
                # One at a time, or a failed import could remove a file that another has just found in place.
                with named_lock("store", waiting=alive):
                    store(name=name, terms=report.terms, staged=staged, tick=tick, metric=report.metric)
                with suppress(JobStopped):  # it is too late to cancel
                    progress(total, total)
    return report
