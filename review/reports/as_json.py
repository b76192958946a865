"""The report as JSON, for the command and the API."""

from dataclasses import asdict
from typing import Any

from pixelproof.stats.agreement import PairAgreement
from review.reports.report import StudyReport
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
