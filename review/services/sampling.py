"""Draws a study's instances from its dataset."""

import random
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

from django.db.models import QuerySet

from pixelproof.answers.repeats import Repeats
from pixelproof.apps.catalog.models import Dataset, Instance
from pixelproof.apps.catalog.services.labels import Labels
from pixelproof.errors import InputError, first_few
from pixelproof.infrastructure.batches import in_batches
from pixelproof.markup import counted
from review.models import Item, Study

UNNAMED = "(none)"
_GONE = (Instance.Ruling.INVALID, Instance.Ruling.REWRITTEN)


class Candidate(NamedTuple):
    instance_id: int
    stratum: str
    group: str


@dataclass(frozen=True)
class Sample:
    chosen: list[Candidate]
    spare: list[Candidate]  # eligible and not chosen, in a seeded random order
    strata: dict[str, dict[str, int]]
    repeats: Sequence[str] = ()  # the chosen ids that were left out
    faulty: Sequence[str] = ()  # and those that were left out as invalid or superseded


class _Row(NamedTuple):
    key: str
    pk: int
    task: str
    profile: str
    experiment: str
    scene_key: str
    family: str
    image__pixels_sha256: str | None
    more_images: list[str]
    question: str
    options: list[str]
    answer: str


class _Distinct:
    """Admits no two instances of which one gives away the other's answer: a repeated question, or one scene."""

    def __init__(self) -> None:
        self._scenes: set[tuple[str, str]] = set()
        self._repeats = Repeats()

    def admits(self, row: _Row, *, named: bool = False) -> bool:
        """An instance that was `named` by its id may share a scene, unless it only rewords the scene's question."""
        scene, images = (row.task, row.scene_key), (row.image__pixels_sha256 or "", *row.more_images)
        if scene in self._scenes and (row.family or not named):
            return False
        if self._repeats.is_repeat(images, row.question, row.options, row.answer):
            return False
        if row.scene_key and row.answer:  # Without a label, nothing is shown that could give an answer away.
            self._scenes.add(scene)
        return True


def _rows(instances: QuerySet[Instance]) -> list[_Row]:
    return sorted(map(_Row._make, instances.values_list(*_Row._fields)))


def candidates(
    study: Study, *, among: QuerySet[Instance] | None = None, besides: QuerySet[Instance] | None = None
) -> list[Candidate]:
    """The dataset's distinct instances in a seeded random order, less those that rulings keep out.

    `among` stands in for the dataset, and `besides` holds instances that the study has already.
    """
    distinct = _Distinct()
    for row in () if besides is None else _rows(besides):
        distinct.admits(row)
    return _candidates(study, study.dataset.instances.all() if among is None else among, distinct)[0]


def _candidates(
    study: Study, pool: QuerySet[Instance], distinct: _Distinct
) -> tuple[list[Candidate], list[Candidate]]:
    """Those that may be drawn, and those that rulings keep out. A superseded instance is neither."""
    if study.budget:  # It seeks wrong labels.
        pool = pool.exclude(Instance.UNLABELLED, ruling="")
    ruled_out, rows = _ruled_out(study.dataset), _rows(pool.exclude(ruling=Instance.Ruling.REWRITTEN))
    random.Random(study.seed).shuffle(rows)
    rows.sort(key=lambda row: row.pk in ruled_out)  # so that none takes the place of a sound one
    found: tuple[list[Candidate], list[Candidate]] = [], []
    for row in filter(distinct.admits, rows):
        named = {"world": row.task, "profile": row.profile, "experiment": row.experiment}
        stratum = (named[study.stratify_by] or UNNAMED) if study.stratify_by else ""
        found[row.pk in ruled_out].append(Candidate(row.pk, stratum, stratum or row.experiment or row.task))
    return found


def _ruled_out(dataset: Dataset) -> dict[int, str]:
    """By id, with the ruling on each or on its copy. A defective row that nobody has ruled on stays: reviews help."""
    labels = Labels(dataset)
    return {
        row.id: label.ruling
        for row, label in labels.each(labels.affected())
        if label.left_out and (label.ruled_on or row.supersedes_id or row.draft_id)
    }


def show_final_labels(study: Study, instances: QuerySet[Instance] | None = None) -> None:
    """Notes on the study's new items, or on those of these instances, what rulings have changed."""
    if study.labels != Study.Shown.FINAL:
        return
    labels, alike = Labels(study.dataset, instances), defaultdict(list)
    for row, label in labels.each(labels.affected().filter(items__study=study)):
        alike[label.changes].append(row.id)
    alike.pop(("", ()), None)
    for (answer, added), ids in alike.items():
        for batch in in_batches(ids, 5000):
            items = Item.objects.filter(study=study, instance__in=batch)
            items.update(shown_answer=answer, **{"shown_added": list(added)} if added else {})


def choose(*, study: Study, ids: Sequence[str], keep_back: int) -> Sample:
    """These instances, less the invalid and superseded ones, and each that repeats one listed before it."""
    wanted, instances = list(dict.fromkeys(ids)), study.dataset.instances.all()
    if not wanted:
        raise InputError("The list of ids is empty.")
    found = {
        row.key: row for batch in in_batches(wanted, 900) for row in _rows(instances.filter(key__in=batch))
    }
    if missing := [repr(key) for key in wanted if key not in found]:
        raise InputError(
            f"The dataset {study.dataset.name!r} lacks {counted(len(missing), 'id')} of those given: "
            f"{', '.join(first_few(missing))}."
        )
    distinct, ruled_out = _Distinct(), _ruled_out(study.dataset)
    faulty = [key for key in wanted if ruled_out.get(found[key].pk) in _GONE]
    if len(faulty) == len(wanted):
        raise InputError("Each of these instances is ruled invalid or superseded, so none can be reviewed.")
    for key in faulty:
        del found[key]
    repeats = [key for key in wanted if key in found and not distinct.admits(found[key], named=True)]
    kept = [found[key] for key in sorted(found.keys() - repeats)]
    return replace(_exactly(study, kept, distinct, keep_back), repeats=repeats, faulty=faulty)


def unreviewed(*, study: Study, keep_back: int) -> Sample:
    """The distinct instances that nobody has judged as they now are: all of them, or `study.sample` at most."""
    dataset, distinct = study.dataset, _Distinct()
    passed_over = Labels(dataset).judged().union(_ruled_out(dataset))
    rows = [row for row in _rows(dataset.instances.all()) if row.pk not in passed_over]
    random.Random(study.seed).shuffle(rows)
    if not (kept := list(islice(filter(distinct.admits, rows), study.sample))):
        raise InputError(
            f"Nothing in {dataset.name!r} is left to review: someone has judged all that is in use."
        )
    return _exactly(study, kept, distinct, keep_back)


def _exactly(study: Study, kept: Sequence[_Row], distinct: _Distinct, keep_back: int) -> Sample:
    return Sample(
        chosen=[Candidate(row.pk, "", row.experiment or row.task) for row in kept],
        spare=_candidates(study, study.dataset.instances.all(), distinct)[0] if keep_back else [],
        strata={"": {"population": len(kept), "sampled": len(kept)}},
    )


def spoilt_reserves(study: Study) -> dict[int, bool]:
    """By instance id, those that must no longer be served: True if a ruling dropped it, and False if an update did."""
    labels = Labels(study.dataset)
    rows = labels.each(labels.affected().filter(reserves__study=study))
    found = {row.id: True for row, label in rows if label.ruling in _GONE}
    if study.dataset.version_before_updates(study.created_at):
        retired = study.reserves.filter(instance__retired_in__gt=0).values_list("instance", flat=True)
        found |= dict.fromkeys(retired, False)
    return found


def draw(*, study: Study, quotas: Mapping[str, int], keep_back: int) -> Sample:
    """`quotas` gives each stratum's size. Without it, `study.sample` is split evenly between the strata.

    Of a targeted study, the sample is the most that its random share can come to.
    """
    eligible, ruled_out = _candidates(study, study.dataset.instances.all(), _Distinct())
    left_out = Counter(candidate.stratum for candidate in ruled_out)
    if len(eligible) <= keep_back:
        raise InputError(
            f"The dataset {study.dataset.name!r} has {len(eligible)} distinct instances: too few for a study"
            + (f" with {keep_back} practice items and attention checks." if keep_back else ".")
        )
    strata: dict[str, list[Candidate]] = defaultdict(list)
    for candidate in eligible:
        strata[candidate.stratum].append(candidate)
    available = {name: len(members) for name, members in strata.items()}
    if quotas:
        _check_quotas(study, quotas, available)
    size = sum(quotas.values()) or study.sample or _default_size(study, len(eligible) - keep_back)
    if size + keep_back > len(eligible):
        raise InputError(
            f"A sample of {size} is too large: the dataset {study.dataset.name!r} has "
            f"{len(eligible)} distinct instances"
            + (f", and {keep_back} are needed for practice and attention checks." if keep_back else ".")
        )
    sizes = quotas or _even_split(size, available, seed=study.seed)
    chosen = {candidate for name, count in sizes.items() for candidate in strata[name][:count]}
    return Sample(
        chosen=[candidate for candidate in eligible if candidate in chosen],
        spare=[candidate for candidate in eligible if candidate not in chosen],
        strata={
            name: {"population": available[name], "sampled": sizes.get(name, 0)}
            | ({"left_out": left_out[name]} if left_out[name] else {})
            for name in sorted(strata)
        },
    )


def _default_size(study: Study, available: int) -> int:
    if not study.budget:
        return available
    # The rest is left for targeting, which needs less of it where fresh instances can be drawn.
    generated = (
        study.hunt == Study.Hunt.WORLDS and study.dataset.instances.filter(version__isnull=False).exists()
    )
    most = available * max(study.random_share, 0.5 if generated else 0)
    return round(min(study.random_share * (study.budget // study.reviews_per_item), most))


def _check_quotas(study: Study, quotas: Mapping[str, int], available: Mapping[str, int]) -> None:
    if not study.stratify_by:
        raise InputError("Sizes per stratum need something to stratify by: experiment, profile or task.")
    for name, size in quotas.items():
        if name not in available:
            known = ", ".join(sorted(available)[:20])
            raise InputError(f"The dataset has no {study.stratum_noun} named {name!r}. It has: {known}.")
        if not 1 <= size <= available[name]:
            raise InputError(f"The size for {name!r} must be from 1 to {available[name]}, not {size}.")
    if study.sample and study.sample != sum(quotas.values()):
        raise InputError(
            f"The strata's sizes add up to {sum(quotas.values())}, not the sample's {study.sample}."
        )


def _even_split(size: int, available: Mapping[str, int], *, seed: int) -> dict[str, int]:
    """Equal shares. What a small stratum cannot fill goes to the larger ones, and odd places go by lot."""
    names = sorted(available)
    random.Random(seed).shuffle(names)
    sizes: dict[str, int] = {}
    for name in sorted(names, key=available.__getitem__):
        sizes[name] = min(available[name], size // (len(names) - len(sizes)))
        size -= sizes[name]
    return sizes
