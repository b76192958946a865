"""Builds a release's folder from a dataset as it stands."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from importlib import metadata
from pathlib import Path
from typing import Any, NamedTuple

from django.db.models import F, Prefetch, Q

from pixelproof.apps.catalog.models import Dataset, Instance
from pixelproof.apps.catalog.services.entries import Entries, columns_left_out, in_order
from pixelproof.apps.catalog.services.final_label import Purpose, Verification
from pixelproof.apps.catalog.services.labels import Labels
from pixelproof.apps.jobs.registry import Progress
from pixelproof.apps.releases.services.figures import (
    generator_figures,
    hunt_accounts,
    study_figures,
    task_audits,
)
from pixelproof.apps.releases.services.since import write_changes
from pixelproof.errors import InputError
from pixelproof.formats.records import Entry
from pixelproof.formats.release import prose
from pixelproof.formats.release.edition import Edition
from pixelproof.formats.release.facts import Counts, Facts, Generator
from pixelproof.formats.release.folder import seal, write_instances, write_source
from pixelproof.formats.writing.rows import write_lines
from pixelproof.infrastructure.moments import one_moment
from review.adjudication.errata import export_errata
from review.audit.auditing import refresh


class _Seed(NamedTuple):
    id: str
    version_id: int
    seed: int | None
    difficulty: int | None
    restyled: bool


def build(
    *, dataset: Dataset, edition: Edition, folder: Path, actor: str, progress: Progress
) -> tuple[Facts, str]:
    """Fills an empty folder. Returns what it says about itself, and its checksums."""
    _bring_audits_up_to_date(dataset)
    with one_moment():
        return _build(Dataset.objects.get(pk=dataset.pk), edition, folder, actor, progress)


def _build(
    dataset: Dataset, edition: Edition, folder: Path, actor: str, progress: Progress
) -> tuple[Facts, str]:
    unpublished = columns_left_out(dataset, named=edition.columns)
    walk = _Walk(dataset, edition, progress)
    terms = walk.labels.terms | edition.terms
    studies = study_figures(dataset=dataset, actor=actor, what=f"release {edition.version}")
    write_instances(walk.entries(), terms, folder, step=walk.step)
    if not walk.counts.tasks:
        reasons = "; ".join(f"{count:,} ({reason})" for reason, count in walk.counts.excluded.items())
        raise InputError(f"Every instance of {dataset.name!r} would be left out: {reasons}.")
    write_lines(folder / "exclusions.jsonl", walk.exclusions)
    write_lines(folder / "corrections.jsonl", walk.corrections)
    title = f"{dataset.name} {edition.version}"
    walk.counts.errata = export_errata(dataset=dataset, out=folder, title=title, labels=walk.labels)
    walk.counts.missing_scenes = sum(max(draw.wanted - draw.stored, 0) for draw in dataset.draws.all())
    generators = _write_generators(walk, folder)
    audits = [audit for task, audit in sorted(walk.audits.items()) if walk.counts.tasks[task]]
    version, hunts = metadata.version("pixelproof"), hunt_accounts(dataset)
    facts = Facts(
        dataset.name, edition, terms, walk.counts, generators, studies, version, audits, unpublished, hunts
    )
    facts = replace(
        facts,
        since=write_changes(dataset=dataset, version=edition.version, folder=folder, size=facts.instances),
    )
    return facts, seal(facts, folder, tick=walk.tick)


def _bring_audits_up_to_date(dataset: Dataset) -> None:
    """An open study may have shown a world to be wrong since anyone last ran the audit."""
    sources = Dataset.objects.filter(Q(pk=dataset.pk) | Q(pk__in=dataset.instances.values("draft__dataset")))
    for source in sources.exclude(studies=None):
        refresh(dataset=source, models=False)


class _Walk:
    """One pass over the dataset, which notes what it leaves out and changes."""

    def __init__(self, dataset: Dataset, edition: Edition, progress: Progress) -> None:
        self._dataset, self._edition, self._progress = dataset, edition, progress
        self._purpose = Purpose.REVIEWED_ONLY if edition.reviewed_only else Purpose.RELEASE
        # Each row is written twice. The last step stays open, since a job asks the database about that one.
        self._done, self._total = 0, 2 * dataset.instances.count() + 1
        self.labels, self.counts = Labels(dataset), Counts()
        self.audits = task_audits(dataset, self.labels)
        self.exclusions: list[dict[str, Any]] = []
        self.corrections: list[dict[str, Any]] = []
        self.seeds: list[_Seed] = []

    def tick(self) -> None:
        self._progress(self._done, self._total)

    def step(self) -> None:
        self._done += 1
        self.tick()

    def entries(self) -> Iterator[Entry]:
        edition = self._edition
        made = Entries(self.labels, original=edition.images == "original", columns=edition.columns)
        drafts = Prefetch("draft", Instance.objects.defer("scene", "extra"))
        rows = self._dataset.instances.prefetch_related(drafts).annotate(replaced=F("supersedes__key"))
        for instance in in_order(rows):
            self.step()
            named = {"id": instance.key, "task": instance.task}
            label = self.labels.final(instance, self._purpose)
            if reason := label.left_out:
                self.step()  # it has no second pass
                self.counts.excluded[reason] += 1
                self.exclusions.append(named | {"reason": reason})
                continue
            if label.is_corrected:
                self.counts.corrected[label.correction] += 1
                change = {"recorded": instance.answer, "corrected": label.answer, "reason": label.correction}
                further = {"accepted": label.target.accepted} if label.target.accepted[1:] else {}
                self.corrections.append(named | change | further)
            tally = self.labels.tally(instance)
            audit = None if instance.version_id else self.audits.get(instance.task)
            entry = made.of(
                instance,
                label,
                reviews=tally.reviews,
                flags=tally.flags,
                supersedes=vars(instance)["replaced"] or "",
                task_faulty_share=audit.faulty_share if audit else "",
            )
            self._count(instance, entry.record.columns["verification"])
            yield entry

    def _count(self, instance: Instance, verification: str) -> None:
        counts, restyled, drawn = self.counts, instance.is_restyled, instance.draft or instance
        counts.tasks[instance.task] += 1
        counts.origins["restyled" if restyled else "generated" if instance.version_id else "imported"] += 1
        counts.verification[verification] += 1
        counts.reviewed += self.labels.tally(instance).complete
        counts.unseen += not self.labels.is_seen(instance)
        counts.disputed += verification == Verification.DISPUTED
        if drawn.version_id:
            self.seeds.append(_Seed(instance.key, drawn.version_id, drawn.seed, drawn.difficulty, restyled))


def _write_generators(walk: _Walk, folder: Path) -> list[Generator]:
    generators = {}
    for version, generator in generator_figures(Counter(seed.version_id for seed in walk.seeds)):
        walk.tick()
        fault = {"FAULT.txt": f"{prose.corrected_generator(generator)}\n"} if generator.corrections else {}
        write_source(version.files | fault, folder / generator.folder)
        generators[version.pk] = generator
    if generators:
        rows = (
            {
                "id": key,
                "generator": generators[pk].folder,
                "seed": seed,
                "difficulty": level,
                "restyled": restyled,
            }
            for key, pk, seed, level, restyled in walk.seeds
        )
        write_lines(folder / "seeds.jsonl", rows)
    return sorted(generators.values(), key=lambda generator: generator.folder)
