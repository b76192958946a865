import gc

import pytest

from pixelproof.apps.catalog.models import Dataset, Standing
from pixelproof.apps.catalog.services import labels
from pixelproof.apps.evaluations.services import scored_instances
from pixelproof.infrastructure.collector import collector_paused
from tests.support.factories import make_instance

pytestmark = pytest.mark.django_db


def test_many_instances_are_read_as_a_few_are(monkeypatch):
    dataset = Dataset.objects.create(name="mixed")
    asked = {"options": ["a cat", "a dog"], "answer": "a cat"}
    for task in ("plain", "doubted", "rejected"):
        make_instance(dataset, key=task, task=task, **asked)
    make_instance(dataset, key="fixed", task="plain", ruling="corrected", corrected_answer="a dog", **asked)
    Standing.objects.create(dataset=dataset, task="doubted", audit="suspect")
    Standing.objects.create(dataset=dataset, task="rejected", ruling="rejected")
    few = scored_instances.scored_instances(dataset)
    assert [(item.standing, item.label.answer, bool(item.label.left_out)) for item in few] == [
        ("open", "a cat", False),
        ("suspect", "a cat", False),
        ("rejected", "a cat", True),
        ("open", "a dog", False),
    ]
    monkeypatch.setattr(labels, "_FEW", 1)
    assert scored_instances.scored_instances(dataset) == few


def test_the_collector_runs_again_after_a_pause_that_failed_or_was_nested():
    with pytest.raises(KeyError), collector_paused():
        with collector_paused():
            pass
        assert not gc.isenabled()
        raise KeyError
    assert gc.isenabled()
