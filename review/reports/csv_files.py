"""A study's CSV files, each as a stream of rows with its header first."""

from collections.abc import Callable, Iterator, Sequence
from itertools import compress, groupby
from operator import itemgetter
from typing import Any

from pixelproof.apps.catalog.services.final_label import Label
from pixelproof.apps.catalog.services.standings import subject
from pixelproof.stats.agreement import NAMES
from pixelproof.stats.intervals import Estimate
from review.models import Assignment
from review.models.assignments import FLAGS
from review.reports.account import Account
from review.reports.output import OUTCOME_KEYS
from review.reports.report import StudyReport
from review.reports.review_arrays import PROOF_SHOWN
from review.reports.slices import Slice

Rows = Iterator[Sequence[object]]
State = Assignment.State
_CHUNK = 2000
_FLAGS = tuple(f"flag_{flag}" for flag in FLAGS)
_OTHER_ACCURACIES = ("accuracy_with_same_answers", "final_accuracy")


def reviews_rows(account: Account) -> Rows:
    yield (
        *("item_id", "world", "group", "reviewer", "answer", "recorded_answer", "answer_matches", "valid"),
        *(*_FLAGS, "note", "seconds", "submitted_at"),
        *("targeted", "same_answer", "category", "proof_shown", "final_answer", "final_matches", "left_out"),
        *("shown_answer", "has_verdict"),
    )
    more = ("note", "seconds", "submitted_at", "same_answer", "category", PROOF_SHOWN)
    for (pk, key, task, group, recorded, targeted), reviews, _ in _by_item(account, (), more):
        label = account.rulings.finals.get(pk)
        final, left_out = _final(label, recorded)
        shown = _shown(account, pk, recorded)
        for reviewer, answer, matches, *verdict, note, seconds, at, same, category, proof in reviews:
            right = label.accepts(answer) if label and matches is not None else matches
            yield (
                *(key, task, group, reviewer, answer, recorded, matches, *verdict),
                *(note, seconds and round(seconds, 1), at, targeted, same, category, proof),
                *(final, None if left_out else right, left_out, shown, verdict[0] is not None),
            )


def items_rows(account: Account) -> Rows:
    study, rulings = account.study, account.rulings
    own = ("reviewer", "answer", "answer_matches", "valid", "flags")
    most = study.reviews_per_item + study.second_on_doubt
    yield (
        *("item_id", "world", "group", "profile", "experiment", "question", "recorded_answer"),
        *(f"{name}_{number + 1}" for number in range(most) for name in own),
        *("reviews", "skips", "outcome", "targeted", "ruling", "world_ruling", "final_answer", "left_out"),
        "shown_answer",
    )
    outcomes = [f"flagged_by_{name}" for name in account.outcome_names]
    more = [f"instance__{name}" for name in ("version", "dataset", "profile", "experiment", "question")]
    for item, reviews, skips in _by_item(account, more, ()):
        pk, key, task, group, recorded, targeted, version, dataset, *described = item
        cells, flagged = [], 0
        for reviewer, answer, matches, valid, *raised in reviews:
            cells += [reviewer, answer, matches, valid, " ".join(compress(FLAGS, raised))]
            flagged += valid is False
        complete = len(reviews) >= study.reviews_per_item
        outcome = outcomes[(flagged > 0) + (flagged == len(reviews))] if complete else "unfinished"
        world, label = subject(version_id=version, dataset_id=dataset, task=task), rulings.finals.get(pk)
        yield (
            *(key, task, group, *described, recorded, *cells, *[None] * (len(own) * most - len(cells))),
            *(len(reviews), skips, outcome, targeted),
            *(label.ruling if label else "", rulings.on_worlds.get(world, "")),
            *(*_final(label, recorded), _shown(account, pk, recorded)),
        )


def agreement_rows(account: Account) -> Rows:
    names = [*NAMES, "flag_agreement", *(f"answer_{name}" for name in NAMES), "accuracy"]
    yield (
        *("group", "instances", *OUTCOME_KEYS),
        *(f"{name}{end}" for name in names for end in ("", "_low", "_high")),
        *("skipped", "unfinished"),
        *(f"{name}_clustered_{end}" for name in names for end in ("low", "high")),
        "undefined",
        "same_answers",
        *(f"{name}{end}" for name in _OTHER_ACCURACIES for end in ("", "_low", "_high")),
    )
    report = StudyReport(account)
    for part in (*report.groups, report.total):
        estimates = _estimates(part)
        yield (
            *(part.name, part.instances, *part.outcomes),
            *(number for each in estimates for number in (each.value, each.low, each.high)),
            *(part.skipped, part.unfinished),
            *(number for each in estimates for number in (each.clustered_low, each.clustered_high)),
            " ".join(
                f"{name}: {each.reason}" for name, each in zip(names, estimates, strict=True) if each.reason
            ),
            part.same_answers,
            *(
                getattr(getattr(part, name), end)
                for name in _OTHER_ACCURACIES
                for end in ("value", "low", "high")
            ),
        )


def activity_rows(account: Account) -> Rows:
    """All that the other files leave out: skips, practice, checks, excluded reviewers, pins and old verdicts."""
    reviewers = {each.pk: each for each in account.people}
    columns = {
        "item_id": "item__instance__key",
        "role": "item__role",
        **{name: name for name in ("state", "skip_reason", "answer", "answer_matches", "imported")},
        **{name: name for name in ("shown_at", "answered_at", "revealed_at")},
        **{name: f"verdicts__{name}" for name in ("valid", "flag_instructions", "flag_image", "flag_answer")},
        **{name: f"verdicts__{name}" for name in ("note", "pin_x", "pin_y", "submitted_at")},
        **{name: f"verdicts__{name}" for name in ("same_answer", "category", "pin_image")},
        "proof_shown_at": "proof_shown_at",
        "targeted": "item__targeted",
    }
    yield ("reviewer", "reviewer_status", "prolific_pid", *columns)
    assignments = Assignment.objects.filter(reviewer__in=list(reviewers)).order_by("pk", "verdicts__pk")
    ids, rows = (
        account.study.former_ids,
        assignments.values_list("reviewer", "item__instance", *columns.values()),
    )
    for reviewer_id, instance, key, *cells in rows.iterator(_CHUNK):
        who = reviewers[reviewer_id]
        pid = "" if account.pseudonyms else who.prolific_pid
        yield (account.names[who.pk], who.status, pid, ids.get(instance, key), *cells)


def _final(label: Label | None, recorded: str) -> tuple[str | None, str]:
    """The final answer, or else why there is none."""
    if label is None:
        return recorded, ""
    return (None if label.left_out else label.answer), label.left_out


def _shown(account: Account, instance: int, recorded: str) -> str:
    changed = account.rulings.shown.get(instance)
    return changed.answer if changed else recorded


def _by_item(
    account: Account, of_item: Sequence[Any], of_review: Sequence[Any]
) -> Iterator[tuple[Sequence[Any], list[Sequence[Any]], int]]:
    """Streams each item with its reviews and its number of skips. The arguments name further columns."""
    names = {each.pk: account.names[each.pk] for each in account.included}
    items = account.items.order_by("pk").values_list(
        "pk", "instance", "instance__key", "instance__task", "group", "instance__answer", "targeted", *of_item
    )
    work = (
        account.work.filter(state__in=[State.DONE, State.SKIPPED])
        .order_by("item_id", "reviewer_id")
        .values_list("item", "state", "reviewer", "answer", "answer_matches", "valid", *_FLAGS, *of_review)
    )
    groups = groupby(work.iterator(_CHUNK), itemgetter(0))
    at, group = next(groups, (None, iter(())))
    ids = account.study.former_ids
    for pk, instance, key, *others in items.iterator(_CHUNK):
        while at is not None and at < pk:
            at, group = next(groups, (None, iter(())))
        own = [row for row in group if row[2] in names] if at == pk else []
        reviews: list[Sequence[Any]] = [(names[row[2]], *row[3:]) for row in own if row[1] == "done"]
        yield [instance, ids.get(instance, key), *others], reviews, len(own) - len(reviews)


def _estimates(part: Slice) -> list[Estimate]:
    return [
        *vars(part.validity).values(),
        part.flag_agreement,
        *vars(part.answer_agreement).values(),
        part.accuracy,
    ]


FILES: dict[str, Callable[[Account], Rows]] = {
    "reviews": reviews_rows,
    "items": items_rows,
    "agreement": agreement_rows,
    "activity": activity_rows,
}
