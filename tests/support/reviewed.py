"""Studies whose reviews are already in."""

from django.utils import timezone

from pixelproof.apps.catalog.models import Dataset
from review.models import Assignment, Study
from review.reports.account import Account
from review.reports.output import report_json
from review.reports.report import StudyReport
from tests.support.factories import make_instance
from tests.support.reviewing import open_study


def account_of(study):
    return Account(Study.objects.get(pk=study.pk), pseudonyms=False)


def report_of(study):
    return report_json(StudyReport(account_of(study)))


def said(answer, *flags, **more):
    return {"answer": answer, "valid": not flags, **{f"flag_{flag}": True for flag in flags}, **more}


FINE = [said("yes"), said("yes")]
FLAGGED = [said("yes", "image"), said("yes")]
AGAINST = [said("no"), said("no")]


def reviewed_study(rows, name="reviewed", **settings):
    """`rows` gives each instance's key its reviews, or its reviews and its fields."""
    rows = {key: row if isinstance(row, tuple) else (row, {}) for key, row in rows.items()}
    dataset = Dataset.objects.create(name=name)
    for key, (_, fields) in rows.items():
        make_instance(dataset, key=key, **fields)
    study = open_study(dataset=dataset, **settings)
    reviewers, now = list(study.reviewers.all()), timezone.now()
    Assignment.objects.bulk_create(
        Assignment(
            item=item,
            reviewer=reviewer,
            state="done",
            answered_at=now,
            submitted_at=now,
            **{"answer_matches": review["answer"] == item.instance.answer} | review,
        )
        for item in study.items.select_related("instance")
        for reviewer, review in zip(reviewers, rows[item.instance.key][0], strict=False)
    )
    return study
