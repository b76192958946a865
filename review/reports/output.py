"""The report as JSON and as plain text, for the command and the API."""

from dataclasses import asdict
from typing import Any

from pixelproof.markup import counted
from pixelproof.stats.agreement import PairAgreement
from pixelproof.stats.wording import agreement_lines, with_interval
from review.reports.report import RARE_FLAGS, StudyReport
from review.reports.slices import FLAGGED, VALID, Slice

# These keep their names with any number of reviews per instance, where they mean none, some and all.
OUTCOME_KEYS = ("flagged_by_neither", "flagged_by_one", "flagged_by_both")


def report_json(report: StudyReport) -> dict[str, Any]:
    return {
        "study": report.study.slug,
        "status": report.study.status,
        "reviews_per_item": report.study.reviews_per_item,
        **_full(report.total),
        "targeted": report.targeted,
        "random_sample": report.study.is_random_sample,
        "quick": report.study.quick,
        "without_verdict": report.arrays.without_verdict,
        "caveats": report.caveats,
        "progress": report.progress.as_json(),
        "hunt": report.account.hunt and report.account.hunt.as_json(),
        "categories": report.categories,
        "groups": [{"group": part.name, **_full(part)} for part in report.groups],
        "experiments": [{"experiment": part.name, **_brief(part)} for part in report.experiments],
        "profiles": [{"profile": part.name, **_brief(part)} for part in report.profiles],
        "worlds": [{"world": part.name, **_brief(part)} for part in report.worlds],
        "pairs": [_pair(pair) for pair in report.pairs],
        "flags": [asdict(use) for use in report.flags],
        "reviewers": [asdict(quality) for quality in report.account.reviewers],
    }


def two_by_two(pair: PairAgreement) -> list[list[int]]:
    """Rows are the first reviewer's verdict and columns the second's: valid, then flagged."""
    return [[pair.table.get((first, second), 0) for second in (VALID, FLAGGED)] for first in (VALID, FLAGGED)]


def _brief(part: Slice) -> dict[str, Any]:
    return {
        "instances": part.instances,
        **dict(zip(OUTCOME_KEYS, part.outcomes, strict=True)),
        "skipped": part.skipped,
        "unfinished": part.unfinished,
        "flagged_share": vars(part.flagged_share),
        "percent_agreement": vars(part.percent_agreement),
        "accuracy": vars(part.accuracy),
    }


def _full(part: Slice) -> dict[str, Any]:
    return _brief(part) | {
        "validity": part.validity.as_json(),
        "flag_agreement": vars(part.flag_agreement),
        "answers": part.answer_agreement.as_json(),
        "cannot_tell": part.cannot_tell,
        "same_answers": part.same_answers,
        "accuracy_with_same_answers": vars(part.accuracy_with_same_answers),
        "final_accuracy": vars(part.final_accuracy),
    }


def _pair(pair: PairAgreement) -> dict[str, Any]:
    return {
        "reviewers": pair.reviewers,
        "table": two_by_two(pair),
        "cohen_kappa": vars(pair.cohen_kappa),
        "p_value": pair.p_value,
    }


def report_text(report: StudyReport) -> str:
    total = report.total
    width = max(len(part.name) for part in (*report.groups, total)) + 2
    heads = ["instances", *(f"by {name}" for name in report.account.outcome_names), "skipped", "unfinished"]
    lines = [f"{'Flagged':<{width}}" + "".join(f"{head:>12}" for head in heads)]
    for part in (*report.groups, total):
        counts = (part.instances, *part.outcomes, part.skipped, part.unfinished)
        lines.append(f"{part.name:<{width}}" + "".join(f"{count:>12}" for count in counts))
    return "\n".join(
        [
            f"{report.progress.label}: {report.progress}.",
            *(report.account.hunt.findings if report.account.hunt else ()),
            *report.caveats,
            "",
            *lines,
            *_agreement(report),
            "",
            *(
                f"Accuracy {way[0].lower()}{way[1:]}: {with_interval(estimate, percent=True)}"
                for way, estimate in report.accuracies
            ),
            *(f"{label}: {counted(count, 'review')}" for label, count in report.category_labels),
        ]
    )


def _agreement(report: StudyReport) -> list[str]:
    total = report.total
    on_answers = ["\nAgreement on answers", *agreement_lines(total.answer_agreement)]
    if total.answer_agreement.percent_agreement.value is None:
        on_answers = []
    if total.validity.percent_agreement.value is None:
        return [
            f"\nAgreement on validity is undefined. {total.validity.percent_agreement.reason}",
            *on_answers,
        ]
    return [
        "\nAgreement on validity",
        *agreement_lines(total.validity),
        f"  {'Agreement on flags':<22}{with_interval(total.flag_agreement, percent=True)}",
        f"\n{RARE_FLAGS}",
        *on_answers,
    ]
