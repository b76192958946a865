import pytest

from benchmarks.scale import filling
from pixelproof.apps.catalog.models import Dataset, Instance
from pixelproof.apps.evaluations.services.hardness import hardness_of_instances
from pixelproof.apps.evaluations.services.report import model_report
from pixelproof.apps.evaluations.services.scored_instances import scored_instances

# Emptied afterwards: so many rolled-back rows would mislead PostgreSQL's planner in later tests.
pytestmark = pytest.mark.django_db(transaction=True)


def test_the_report_on_all_worlds_at_once_agrees_with_the_hard_rule_on_each(organiser):
    filling.fill(50)
    Instance.objects.filter(seed__in=range(0, 600, 7)).update(ruling="invalid")
    Instance.objects.filter(seed__in=range(3, 600, 7)).update(ruling="corrected", corrected_answer="3")
    Instance.objects.filter(dataset__name=filling.SMALL).update(task="one task")
    for dataset in Dataset.objects.filter(name__in=[Dataset.FIXED, filling.SMALL]):
        each = hardness_of_instances(items=scored_instances(dataset), instances=dataset.instances.all())
        rows = model_report(dataset=dataset, actor="test").worlds
        assert {row.world: (row.status, row.responses, tuple(row.wrong)) for row in rows} == {
            about.task: (found.status, found.present, found.wrong) for about, found in each.items()
        }
    listed = organiser.get("/admin/evaluations/datasetreport/").context["cl"].result_list
    assert [each.response_counts for each in listed] == [[], [250] * 3, [], [20] * 3]
