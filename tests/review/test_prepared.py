"""Prepared queries give what the ORM gives. CI runs this on SQLite and on PostgreSQL."""

import uuid
from contextlib import closing, nullcontext

import pytest
from django.core.exceptions import FieldDoesNotExist
from django.db import IntegrityError, connection, transaction
from django.db.backends.utils import CursorWrapper
from django.db.models import F
from django.forms.models import model_to_dict
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from review import prepared, queries
from review.models import Assignment, Item, Verdict
from tests.support.factories import make_dataset
from tests.support.reviewing import cast, open_study

QUERIES = {
    name: each for name, each in vars(queries).items() if isinstance(each, prepared.Select | prepared.Load)
}


@pytest.fixture(params=["as in production", "with queries logged"])
def path(request):
    """On SQLite, production goes round Django's cursor, and anything that watches queries does not."""
    assert not (connection.queries_logged or connection.execute_wrappers)
    with nullcontext() if request.param == "as in production" else CaptureQueriesContext(connection):
        yield


@pytest.fixture
def slots():
    """A value for every slot, in a study where every query finds something."""
    study = open_study(
        dataset=make_dataset(size=9, question="50% of '%s'?", extra={"a": [1, None]}),
        sample=6,
        practice_items=1,
        max_items_per_reviewer=4,
    )
    first, _ = cast(study)
    first.review()
    key = first.review(flags=["image"], note="né", pin={"x": 0.25, "y": 1})
    first.take()
    return {
        "study": study.pk,
        "reviewer": first.row.pk,
        "token": first.row.token,
        "key": uuid.UUID(key),
        "item": first.row.earmarks.first().item_id,
        "start": 0.0,
        "role": "regular",
    }


def by_the_orm(select, slots, monkeypatch):
    def as_a_value(slot, compiler, connection):
        return "%s", [slot.output_field.get_db_prep_value(slots[slot.name], connection)]

    with monkeypatch.context() as patch:
        patch.setattr(prepared.Slot, "as_sql", as_a_value)
        return [list(row) for row in select.queryset()]


def test_every_query_gives_the_orms_rows(path, slots, monkeypatch):
    for name, query in QUERIES.items():
        select = getattr(query, "select", query)
        expected = sorted(map(repr, by_the_orm(select, slots, monkeypatch)))
        assert expected, name
        for _ in range(2):  # PostgreSQL plans it on the first run only
            assert sorted(map(repr, select(**slots))) == expected, name


def test_loaded_models_equal_the_orms(path, slots):
    def check(row):
        stored = type(row).objects.get(pk=row.pk)
        loaded = {name: value for name, value in vars(row).items() if name != "_state"}
        assert loaded == {name: getattr(stored, name) for name in loaded}
        for linked in row._state.fields_cache.values():
            check(linked)

    for query in QUERIES.values():
        for row in query(**slots) if isinstance(query, prepared.Load) else ():
            check(row)


@pytest.mark.skipif(connection.vendor != "sqlite", reason="Only SQLite has a path of its own.")
def test_production_goes_round_djangos_cursor(slots, monkeypatch):
    with monkeypatch.context() as patch:
        patch.delattr(CursorWrapper, "execute")
        assert queries.BY_TOKEN(**slots)


@pytest.mark.parametrize("sketch", [{"marks": [[0.5, 1]]}, [1], "text", "null", 3, 0.5, True, None])
def test_update_and_insert_store_json_as_the_orm_does(path, first, sketch):
    row = Assignment.objects.get(key=first.take())
    now = timezone.now()
    assert prepared.update(row, {"sketch": sketch, "shown_at": now})
    stored = Assignment.objects.get(pk=row.pk)
    assert (repr(stored.sketch), stored.shown_at) == (repr(sketch), now) == (repr(row.sketch), row.shown_at)
    made = prepared.insert(Verdict(assignment=row, sketch=sketch, submitted_at=now))
    prepared.insert_many(Verdict, [{"sketch": sketch}], assignment_id=row.pk, submitted_at=now)
    Verdict.objects.create(assignment=row, sketch=sketch, submitted_at=now)
    one, many, orm = (model_to_dict(each, exclude=["id"]) for each in Verdict.objects.all())
    assert one == many == orm and Verdict.objects.first() == made
    assert Verdict.objects.filter(sketch__isnull=True).count() == 3 * (sketch is None)


def test_update_takes_a_foreign_key_by_either_name_and_refuses_the_rest(path, first):
    row = Assignment.objects.get(key=first.take())
    one, other = Item.objects.exclude(pk=row.item.pk)[:2]
    for fields, item in (({"item": one}, one), ({"item_id": other.pk}, other)):
        assert prepared.update(row, fields)
        assert row.item == Assignment.objects.get(pk=row.pk).item == item
    assert not prepared.update(row, {"note": "late"}, if_state=["done", "skipped"])
    assert row.note == Assignment.objects.get(pk=row.pk).note == ""
    with pytest.raises(TypeError, match="expression"):
        prepared.update(row, {"revision": F("revision") + 1})
    with pytest.raises(FieldDoesNotExist):
        prepared.update(row, {"nothing": 1})
    with pytest.raises(IntegrityError), transaction.atomic():
        prepared.insert(Assignment(item=row.item, reviewer=first.row, state="shown"))


@pytest.mark.django_db(transaction=True)
@pytest.mark.skipif(connection.vendor != "postgresql", reason="Only PostgreSQL keeps statements.")
@pytest.mark.parametrize("first", ["BY_TOKEN", "UNFINISHED"], ids=["a known query", "a new query"])
def test_a_connection_that_died_while_idle_is_replaced(slots, first):
    connection.close()
    queries.BY_TOKEN(**slots)
    with closing(connection.copy()) as other, other.cursor() as cursor:
        cursor.execute("SELECT pg_terminate_backend(%s, 5000)", [connection.connection.info.backend_pid])
    connection.health_check_done = False  # as at the start of a request
    for name in (first, *QUERIES):
        assert QUERIES[name](**slots), name
