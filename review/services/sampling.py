"""Draws a study's instances from its dataset."""

import random
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import QuerySet

from pixelproof.apps.catalog.models import Instance
from pixelproof.errors import InputError, first_few
from pixelproof.markup import counted
from review.models import Study

UNNAMED = "(none)"
_IDENTITY = ("scene_key", "content_hash")


class Candidate(NamedTuple):
    instance_id: int
    stratum: str
    group: str


@dataclass(frozen=True)
class Sample:
    chosen: list[Candidate]
    spare: list[Candidate]  # eligible and not chosen, in a seeded random order
    strata: dict[str, dict[str, int]]


def candidates(
    study: Study, *, among: QuerySet[Instance] | None = None, besides: QuerySet[Instance] | None = None
) -> list[Candidate]:
    """The dataset in a seeded random order, with one instance per scene and per content, and none superseded.

    A second question about a scene would be asked of someone who has already seen its recorded answer.
    `among` stands in for the dataset, and `besides` holds instances that the study has already.
    """
    columns = ("key", "pk", "task", "profile", "experiment", *_IDENTITY)
    pool = study.dataset.instances.all() if among is None else among
    rows = sorted(pool.exclude(ruling=Instance.Ruling.REWRITTEN).values_list(*columns))
    random.Random(study.seed).shuffle(rows)
    held = () if besides is None else besides.values_list("task", *_IDENTITY)
    seen = {identity for row in held for identity in _identities(*row)}
    eligible = []
    for _, pk, task, profile, experiment, scene, content in rows:
        identities = _identities(task, scene, content)
        if seen.isdisjoint(identities):
            seen |= identities
            named = {"world": task, "profile": profile, "experiment": experiment}
            stratum = (named[study.stratify_by] or UNNAMED) if study.stratify_by else ""
            eligible.append(Candidate(pk, stratum, stratum or experiment or task))
    return eligible


def _identities(task: str, scene: str, content: str) -> set[tuple[str, ...]]:
    """Two instances that share any of these must not both be drawn."""
    return {(content,), (task, scene)} if scene else {(content,)}


def choose(*, study: Study, ids: Sequence[str], keep_back: int) -> Sample:
    """Exactly these instances, even several of one scene. Practice items and checks share no scene with them."""
    wanted = set(ids)
    rows = study.dataset.instances.values_list("key", "pk", "experiment", "task", *_IDENTITY)
    found = sorted(row for row in rows.iterator(2000) if row[0] in wanted)
    if missing := wanted - {row[0] for row in found}:
        listed = ", ".join(first_few([repr(key) for key in dict.fromkeys(ids) if key in missing]))
        raise InputError(
            f"The dataset {study.dataset.name!r} lacks {counted(len(missing), 'id')} of those given: {listed}."
        )
    if not found:
        raise InputError("The list of ids is empty.")
    spare = []
    if keep_back:
        taken = {identity for row in found for identity in _identities(*row[3:])}
        alike = {row[1] for row in rows if not taken.isdisjoint(_identities(*row[3:]))}
        spare = [each for each in candidates(study) if each.instance_id not in alike]
    chosen = [Candidate(pk, "", experiment or task) for _, pk, experiment, task, *_ in found]
    return Sample(chosen, spare, strata={"": {"population": len(chosen), "sampled": len(chosen)}})


def draw(*, study: Study, quotas: Mapping[str, int], keep_back: int) -> Sample:
    """`quotas` gives each stratum's size. Without it, `study.sample` is split evenly between the strata.

    Of a targeted study, the sample is the most that its random share can come to.
    """
    eligible = candidates(study)
    if len(eligible) <= keep_back:
        raise InputError(
            f"The dataset {study.dataset.name!r} has {len(eligible)} distinct scenes: too few for a study"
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
            f"A sample of {size} is too large: the dataset {study.dataset.name!r} has {len(eligible)} distinct scenes"
            + (f", and {keep_back} are needed for practice and attention checks." if keep_back else ".")
        )
    sizes = quotas or _even_split(size, available, seed=study.seed)
    chosen = {candidate for name, count in sizes.items() for candidate in strata[name][:count]}
    return Sample(
        chosen=[candidate for candidate in eligible if candidate in chosen],
        spare=[candidate for candidate in eligible if candidate not in chosen],
        strata={
            name: {"population": available[name], "sampled": sizes.get(name, 0)} for name in sorted(strata)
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
        raise InputError("Sizes per stratum need something to stratify by: experiment, profile or world.")
    for name, size in quotas.items():
        if name not in available:
            known = ", ".join(sorted(available)[:20])
            raise InputError(f"The dataset has no {study.stratify_by} named {name!r}. It has: {known}.")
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


def parse_quotas(entries: Iterable[str]) -> dict[str, int]:
    """From NAME=SIZE entries."""
    quotas = {}
    for entry in filter(str.strip, entries):
        name, _, size = (part.strip() for part in entry.rpartition("="))
        if not (name and size.isdecimal()) or name in quotas:
            raise InputError(f"Give each stratum once, as NAME=SIZE, unlike {entry!r}.")
        quotas[name] = int(size)
    return quotas
