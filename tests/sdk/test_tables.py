import asyncio

import pytest

from pixelproof import sdk
from pixelproof.apps.catalog.models import Dataset, Instance
from pixelproof.apps.evaluations.models import Evaluator
from pixelproof.apps.evaluations.services import responses
from pixelproof.vlm.replies import Reply
from review.models import LogEntry
from tests.support.factories import make_dataset
from tests.support.reviewed import AGAINST, FINE, reviewed_study

pytestmark = pytest.mark.django_db


def cells(table, *columns):
    return [tuple(row.values()) for row in table.select(columns).to_pylist()]


def test_each_table_has_the_final_label_beside_the_recorded_one():
    study = reviewed_study(
        {key: (said, {"answer": "yes"}) for key, said in {"a": AGAINST, "b": FINE}.items()}
    )
    Instance.objects.filter(key="a").update(ruling="corrected", corrected_answer="no")
    Instance.objects.filter(key="b").update(ruling="invalid")
    model = Evaluator.objects.create(name="simulated")
    responses.store([responses.replied(model, each, Reply("no", "stop")) for each in Instance.objects.all()])

    assert cells(sdk.instances("reviewed"), "id", "answer", "final_answer", "left_out") == [
        ("a", "yes", "no", ""),
        ("b", "yes", "yes", "ruled invalid"),
    ]
    reviews = sdk.reviews(study.slug)
    assert set(cells(reviews, "item_id", "answer_matches", "final_answer", "final_matches")) == {
        ("a", False, "no", True),
        ("b", True, None, None),
    }
    assert set(cells(reviews, "item_id", "left_out")) == {("a", ""), ("b", "ruled invalid")}
    assert LogEntry.objects.filter(study=study, detail__contains="Python").count() == 1
    assert cells(sdk.responses("reviewed"), "id", "correct", "final_correct") == [
        ("a", False, True),
        ("b", False, None),
    ]
    assert len(reviews.to_pandas()) == 4


def test_images_come_on_request_and_an_empty_table_keeps_its_types():
    make_dataset("none", size=1, images=0)
    make_dataset("three", size=1, images=3)
    Dataset.objects.create(name="empty")
    none, three, empty = (sdk.instances(name, images=True) for name in ("none", "three", "empty"))
    assert none["images"].to_pylist() == [[]]
    assert [image[:4] for image in three["images"][0].as_py()] == [b"\x89PNG"] * 3
    assert empty.schema == three.schema


@pytest.mark.django_db(transaction=True)
def test_a_notebooks_event_loop_is_no_obstacle():
    async def cell():
        return sdk.instances("absent")

    with pytest.raises(sdk.InputError, match="no dataset named 'absent'"):
        asyncio.run(cell())


def test_an_unknown_dataset_is_named_with_no_other_error_before_it():
    with pytest.raises(sdk.InputError, match="no dataset named 'x'") as refusal:
        sdk.instances("x")
    assert refusal.value.__context__ is None


def test_the_reward_takes_a_tables_own_columns_and_refuses_a_bare_row():
    make_dataset("d", size=2, ruling="corrected", corrected_answer="no")
    table = sdk.instances("d")
    columns = dict(zip(table.column_names, table.columns, strict=True))
    assert sdk.reward(completions=["no", "yes"], **columns) == [1.0, 0.0]
    with pytest.raises(sdk.InputError, match="one entry for each completion"):
        sdk.reward(completions=["4", "2"], answer="42")
