import pytest
from django.contrib import admin
from django.core.exceptions import FieldDoesNotExist

from benchmarks.scale import pages
from pixelproof.apps.catalog.admin.datasets import DatasetAdmin
from pixelproof.apps.console import read_only
from tests.support.factories import make_dataset

pytestmark = pytest.mark.django_db
DATASETS = "/admin/catalog/dataset/"


@pytest.fixture
def keys(organiser, monkeypatch):
    monkeypatch.setattr(DatasetAdmin, "list_per_page", 2)
    for name, size in {"a ring": 3, "b maze": 1, "c ring": 4, "d clock": 0, "e ring": 2}.items():
        make_dataset(name, size, images=0)
    return lambda query: "".join(
        each.name[0] for each in organiser.get(DATASETS + query).context["cl"].result_list
    )


def test_the_pages_of_a_sorted_list_follow_each_other(keys):
    assert [keys(f"?o=-1&p={page}") for page in (1, 2, 3)] == ["ca", "eb", "d"]


@pytest.mark.parametrize("many", [2, 3, 4])
def test_a_search_finds_the_same_whether_or_not_its_results_are_kept(keys, monkeypatch, many):
    monkeypatch.setattr(read_only, "_MANY", many)
    assert [keys("?q=RING"), keys("?q=RING&p=2"), keys("?q=nowhere")] == ["ac", "e", ""]


def test_the_benchmark_finds_a_lists_searches_orders_and_end(keys, organiser):
    found = {path.removeprefix(DATASETS) for path in pages.variations(organiser, DATASETS)}
    assert {"?q=nowhere", "?o=-0", "?p=3"} <= found


def test_no_column_is_named_after_a_relation_to_many():
    """The admin would sort by the relation, in place of the column, and join every related row."""
    for model, listed in admin.site._registry.items():
        for name in listed.list_display:
            try:
                field = model._meta.get_field(name)
            except FieldDoesNotExist:
                continue
            assert not (field.one_to_many or field.many_to_many), (model, name)
