"""A study's CSV files, each as a stream of rows with its header first."""

from collections.abc import Callable, Iterator, Sequence

from pixelproof.stats.agreement import NAMES
from pixelproof.stats.intervals import Estimate
from review.models import Assignment, Study
from review.reports.as_json import OUTCOME_KEYS
from review.reports.report import StudyReport
from review.reports.results import outcome, outcome_names, results
from review.reports.slices import Slice

Rows = Iterator[Sequence[object]]
_OTHER_ACCURACIES = ("accuracy_with_same_answers", "final_accuracy")


def reviews_rows(study: Study, pseudonyms: bool) -> Rows:
    yield (
        *("item_id", "world", "group", "reviewer", "answer", "recorded_answer", "answer_matches", "valid"),
        *("flag_instructions", "flag_image", "flag_answer", "note", "seconds", "submitted_at"),
        *("targeted", "same_answer", "category", "proof_shown", "final_answer", "final_matches"),
    )
    for item in results(study, pseudonyms=pseudonyms, times=True):
        for review in item.reviews:
            yield (
                *(item.key, item.world, item.group, review.reviewer, review.answer, item.recorded_answer),
                *(review.answer_matches, review.valid),
                *(review.flag_instructions, review.flag_image, review.flag_answer),
                *(review.note, review.seconds and round(review.seconds, 1), review.submitted_at),
                *(item.targeted, review.same_answer, review.category, review.proof_shown),
                *(item.final_answer, item.finally_matches(review)),
            )


def items_rows(study: Study, pseudonyms: bool) -> Rows:
    own = ("reviewer", "answer", "answer_matches", "valid", "flags")
    most = study.reviews_per_item + study.second_on_doubt
    yield (
        *("item_id", "world", "group", "profile", "experiment", "question", "recorded_answer"),
        *(f"{name}_{number + 1}" for number in range(most) for name in own),
        *("reviews", "skips", "outcome", "targeted", "ruling", "world_ruling", "final_answer", "left_out"),
    )
    names = outcome_names(study)
    for item in results(study, pseudonyms=pseudonyms):
        cells = [
            cell
            for each in item.reviews
            for cell in (each.reviewer, each.answer, each.answer_matches, each.valid, " ".join(each.flags))
        ]
        yield (
            *(
                item.key,
                item.world,
                item.group,
                item.profile,
                item.experiment,
                item.question,
                item.recorded_answer,
            ),
            *cells,
            *[None] * (len(own) * most - len(cells)),
            *(len(item.reviews), item.skips),
            f"flagged_by_{names[outcome(item)]}" if item.complete else "unfinished",
            *(item.targeted, item.ruling, item.world_ruling, item.final_answer),
            item.final and item.final.left_out,
        )


def agreement_rows(study: Study, pseudonyms: bool) -> Rows:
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
    report = StudyReport(study)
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


def activity_rows(study: Study, pseudonyms: bool) -> Rows:
    """All that the other files leave out: skips, practice, checks, excluded reviewers, pins and old verdicts."""
    reviewers = {each.pk: each for each in study.reviewers.all()}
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
    assignments = Assignment.objects.filter(reviewer__study=study).order_by("pk", "verdicts__pk")
    for reviewer_id, *cells in assignments.values_list("reviewer_id", *columns.values()).iterator(2000):
        who = reviewers[reviewer_id]
        name, prolific_pid = (who.pseudonym, "") if pseudonyms else (who.name, who.prolific_pid)
        yield (name, who.status, prolific_pid, *cells)


def _estimates(part: Slice) -> list[Estimate]:
    return [
        *vars(part.validity).values(),
        part.flag_agreement,
        *vars(part.answer_agreement).values(),
        part.accuracy,
    ]


FILES: dict[str, Callable[[Study, bool], Rows]] = {
    "reviews": reviews_rows,
    "items": items_rows,
    "agreement": agreement_rows,
    "activity": activity_rows,
}
