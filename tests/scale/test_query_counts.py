import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext

from benchmarks.scale import filling, pages
from pixelproof.apps.catalog.models import Campaign
from pixelproof.apps.catalog.services import proofs
from pixelproof.apps.evaluations.models import Evaluator
from tests.support.reviewed import FLAGGED, reviewed_study

# Emptied afterwards: so many rolled-back rows would mislead PostgreSQL's planner in later tests.
pytestmark = pytest.mark.django_db(transaction=True)


def queries_by_page(client, *, worlds, others):
    """`others` adds to the kinds of record of which the benchmark has a fixed number."""
    with transaction.atomic():
        filling.fill(worlds)
        for number in range(others):
            reviewed_study({"a": FLAGGED}, name=f"other-{number}", slug=f"other-{number}")
            Evaluator.objects.create(name=f"other-{number}")
            Campaign.objects.create(name=f"other-{number}")
        counts = []
        for path in [*pages.reports(), *pages.records(), *pages.lists(), *pages.api_lists()]:
            proofs._has_proof.cache_clear()  # or a count would depend on the clock, and on earlier tests
            with CaptureQueriesContext(connection) as made:
                assert pages.get(client, path).status_code == 200, path
            counts.append((path, len(made)))
        transaction.set_rollback(True)
    return counts


def test_no_list_or_report_makes_more_queries_on_more_data(organiser):
    small = queries_by_page(organiser, worlds=30, others=1)
    large = queries_by_page(organiser, worlds=75, others=4)
    grown = {
        path: (before, after)
        for (_, before), (path, after) in zip(small, large, strict=True)
        if after > before
    }
    assert len(large) > 70 and grown == {}
