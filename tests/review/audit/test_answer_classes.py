"""An answer's class follows from the whole form of its own question."""

import pytest

from pixelproof.answers import AnswerForm, common_key
from pixelproof.apps.catalog.models import Dataset
from review.audit.gathering import gather
from review.models import Shortlist
from review.targeting import world_hunt
from tests.support.auditing import add_world, work
from tests.support.replies import answer
from tests.support.reviewing import ApiReviewer, open_study

pytestmark = pytest.mark.django_db
ANGLE = {"options": [], "answer_kind": "text", "question": "What is the angle?"}


def test_people_and_models_who_mean_one_wrong_answer_are_in_one_class():
    dataset = Dataset.objects.create(name="angles")
    instances = add_world(dataset, "angle", ["119°", "119"], each=1, **ANGLE)
    given = dict(zip(instances, ["120", "120°"], strict=True))
    answer("m", instances, list(given.values()))
    study = open_study(dataset=dataset, reviewers=["A"], reviews_per_item=1)
    work(ApiReviewer(study.reviewers.get()), given.get)
    (found,) = gather(dataset).values()
    assert found.labels.shares == {"119": 1.0}
    for looks in (found.looks, found.model_looks):
        assert [(*look[:2], look.slip) for look in looks] == [("119", "120", "one more than")] * 2


def test_a_hunt_stocks_the_same_classes_and_reads_an_earlier_releases_shortlist():
    dataset = Dataset.objects.create(name="angles")
    add_world(dataset, "angle", ["30°", "30", "Right"], each=12, **ANGLE)
    study = open_study(dataset=dataset, reviewers=["A"], budget=20)
    (world,) = Shortlist.objects.get(study=study).contents["worlds"]
    assert set(world["stock"]) == {row[2] for row in world["keyed_classes"]} == {"30", "right"}
    earlier = {"classes": [["", "text", "Right", 12], ["", "number", "2.50", 1]]}
    assert [row[2] for row in world_hunt._stored_classes(earlier)] == ["right", "2.5"]


@pytest.mark.parametrize(
    "text", ["Red", "ice cream", "7", "007", "2.46", "1.10", "3 cm", "50%", "True", "AB"]
)
def test_a_common_key_is_that_of_every_form(text):
    questions = ("", "Is it red?", "Which formula holds?", "What is the version?", "What is the probability?")
    forms = [AnswerForm("text", question=each) for each in questions]
    keys = {form.key(text) for form in (*forms, AnswerForm("text", unit="cm", precision=1))}
    assert common_key(text, "text") is None or keys == {common_key(text, "text")}
    assert (common_key(text, "text") is None) == (text not in ("Red", "ice cream", "7"))
