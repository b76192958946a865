import pytest

from pixelproof.apps.catalog.models import Dataset
from review.demo_training_set import PLANTED, training_set
from review.models import Assignment, Study
from review.suspects.listing import Suspects
from review.targeting import instance_hunt
from tests.support.factories import make_instance
from tests.support.reviewing import cast, open_study

pytestmark = pytest.mark.django_db


def test_the_demos_duplicates_and_wrong_labels_head_the_list_with_plain_reasons(command):
    dataset = training_set()
    listed = {
        each["id"]: each for each in command("suspects", "shapes", "--top", 5 + PLANTED).json["instances"]
    }
    assert {f"{n:03}.png" for n in range(1, PLANTED + 1)} < {key.rpartition("/")[2] for key in listed}
    assert listed["train/square/097.png"]["reasons"][0] == (
        "The same picture is also labelled “hexagon”, as train/hexagon/093.png."
    )
    assert listed["test/star/098.png"]["reasons"] == [
        "The same picture is also in the split train, as train/star/096.png.",
        "The model simulated-classifier gives the recorded answer 86%.",
    ]
    wrong = listed["train/star/005.png"]
    assert (wrong["suggested_answer"], wrong["reasons"]) == (
        "hexagon",
        ["The model simulated-classifier gives “hexagon” 99%, and the recorded answer under 1%."],
    )
    # A reviewer could not see that a picture is in two splits, so a hunt is not sent there.
    suspects = Suspects(dataset)
    assert (
        suspects.before_review[suspects.found.places([dataset.instances.get(key="test/star/098.png").pk])]
        < 0.1
    )


def test_one_studys_faults_under_a_label_lead_the_next_hunt_there(command):
    dataset = Dataset.objects.create(name="pets")
    for number in range(90):
        label = ("cat", "dog", "fox")[number % 3]
        make_instance(dataset, key=f"{label}/{number}", options=["cat", "dog", "fox"], answer=label)
    first = open_study(dataset=dataset, reviewers=["A"], reviews_per_item=1, sample=24, seed=0)
    (reviewer,) = cast(first)
    while key := reviewer.take():
        label = Assignment.objects.get(key=key).item.instance.answer
        reviewer.answer(key, "fox" if label == "dog" else label)
        reviewer.verdict(key, ["answer"] * (label == "dog"))
    unseen = command("suspects", "pets", "--unreviewed", "--top", 12).json["instances"]
    assert {each["answer"] for each in unseen} == {"dog"}
    assert unseen[0]["reasons"] == ["Reviews find the label “dog” wrong more often than most."]

    command(
        "study",
        "create",
        "next",
        "--dataset",
        "pets",
        "--reviewers",
        "A",
        "--budget",
        20,
        "--hunt",
        "instances",
    )
    study = Study.objects.get(slug="next")
    assert {item.instance.answer for item in study.items.filter(targeted=True)} == {"dog"}
    contents = study.shortlist.contents
    del contents["labels"]  # as version 0.3 stored it
    assert instance_hunt.plan(study, contents).instances
