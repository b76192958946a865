import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext

from benchmarks.scale import filling, pages
from pixelproof.apps.catalog.models import Campaign
from pixelproof.apps.catalog.services import proofs
from pixelproof.apps.evaluations.models import Evaluator
from pixelproof.infrastructure.kept import forget_all
from review.models import Item
from tests.support.factories import make_instance
from tests.support.reviewed import FLAGGED, reviewed_study
from tests.support.rulings import rule_instance

# Emptied afterwards: so many rolled-back rows would mislead PostgreSQL's planner in later tests.
pytestmark = pytest.mark.django_db(transaction=True)


def rule_in_every_way(times):
    """On instances of both studies. Each has a copy, which its ruling reaches."""
    for slug in (filling.STUDY, filling.PILOT):
        items = Item.objects.filter(study__slug=slug, instance__ruling="").order_by("instance")
        for at, item in enumerate(items[: 3 * times]):
            one = item.instance
            same = {
                name: getattr(one, name) for name in ("image", "question", "options", "answer", "answer_kind")
            }
            make_instance(one.dataset, **same)
            ruling, said = [
                ("rewritten", {"question": f"Where does line {at} end?"}),
                ("corrected", {"answer": next((each for each in one.options if each != one.answer), "77")}),
                ("invalid", {}),
            ][at % 3]
            rule_instance(one, ruling, study=item.study, **said)


def queries_by_page(client, *, worlds, others):
    """`others` adds to the kinds of record of which the benchmark has a fixed number."""
    with transaction.atomic():
        filling.fill(worlds)
        for number in range(others):
            reviewed_study({"a": FLAGGED}, name=f"other-{number}", slug=f"other-{number}")
            Evaluator.objects.create(name=f"other-{number}")
            Campaign.objects.create(name=f"other-{number}")
        rule_in_every_way(others)
        counts = []
        for path in [*pages.reports(), *pages.records(), *pages.lists(), *pages.api_lists()]:
            proofs._has_proof.cache_clear()  # or a count would depend on the clock, and on earlier tests
            forget_all()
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
