import pytest
from django.utils import timezone

from pixelproof.apps.evaluations.services.report import model_report
from review.models import Assignment, Item, LogEntry, Reviewer, Study
from tests.support.factories import make_dataset, make_instance
from tests.support.replies import answer

pytestmark = pytest.mark.django_db


def test_the_model_report_shows_the_blind_answers_that_count_and_logs_the_look():
    dataset = make_dataset(size=0)
    study = Study.objects.create(slug="s", dataset=dataset)
    ann = Reviewer.objects.create(study=study, name="ann", number=1)
    excluded = Reviewer.objects.create(study=study, name="bob", number=2, excluded_at=timezone.now())

    def review(said, *, reviewer=ann, item=None, **instance):
        Assignment.objects.create(
            item=Item.objects.create(study=study, instance=make_instance(dataset, **instance), **item or {}),
            reviewer=reviewer,
            state="answered",
            answer=said,
            answer_matches=said == "yes",
            answered_at=timezone.now(),
        )

    review("yes")
    review("no", ruling="corrected", corrected_answer="no")
    review("no")
    review(None)
    review("no", reviewer=excluded)
    review("no", item={"targeted": True})
    review("no", item={"role": "practice"})
    answer("m", dataset.instances.all(), ["yes"] * 7)
    review("no")  # the model was not asked this one

    humans = model_report(dataset=dataset, actor="olga").rows[0].human_accuracy
    assert (humans.value, humans.n) == (0.5, 4)
    assert LogEntry.objects.values_list("actor", "action").get() == ("olga", "looked at results")
