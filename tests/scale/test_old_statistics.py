"""PostgreSQL plans by statistics, which may still say that a table is empty."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from pixelproof.apps.catalog.models import Instance
from pixelproof.apps.catalog.services.copies import find_copies
from pixelproof.infrastructure.planning import one_of
from tests.support.factories import make_dataset, make_instance
from tests.support.importing import write_rows

pytestmark = pytest.mark.django_db
on_postgresql = pytest.mark.skipif(connection.vendor != "postgresql", reason="SQLite keeps no statistics.")


def plan_of(sql):
    with connection.cursor() as cursor:
        cursor.execute(f"EXPLAIN (FORMAT JSON) {sql}")
        return cursor.fetchone()[0][0]["Plan"]


def test_one_of_takes_any_text_and_more_values_than_a_query_has_slots():
    texts = ['a "b", {c}', "NULL", "it's 100%s \\", "07", "é😀"]
    dataset = make_dataset(size=1, question="7")
    ids = {make_instance(dataset, images=0, question=text).pk for text in texts}
    assert {each.pk for each in Instance.objects.filter(one_of("question", texts))} == ids
    assert Instance.objects.filter(one_of("pk", [*ids, *range(-260_000, 0)])).count() == len(ids)
    assert not Instance.objects.filter(one_of("pk", []))


@on_postgresql
def test_the_search_for_copies_has_no_join_that_a_plan_could_get_wrong():
    dataset = make_dataset(size=2)
    first = make_instance(dataset)
    copy = make_instance(dataset, image=first.image)
    with CaptureQueriesContext(connection) as made:
        found = find_copies(of=Instance.objects.filter(pk=first.pk), among=dataset.instances.all())
    assert found == {copy.pk: [first.pk]}
    assert not any("Join Type" in str(plan_of(query["sql"])) for query in made.captured_queries)


@on_postgresql
def test_the_planner_knows_of_a_large_import_at_once(command, tmp_path):
    rows = [{"question": f"What is {number} + 1?", "answer": str(number + 1)} for number in range(1000)]
    command("import", write_rows(tmp_path / "sums.jsonl", rows), "--name", "d")
    home = Instance.objects.latest("pk").dataset_id
    assert plan_of(f"SELECT * FROM catalog_instance WHERE dataset_id = {home}")["Plan Rows"] == 1000
