from collections import Counter

import pytest

from pixelproof.apps.catalog.models import Dataset
from pixelproof.errors import InputError
from review.models import Study
from tests.support.factories import make_dataset, make_instance
from tests.support.reviewing import open_study


@pytest.fixture
def experiments():
    dataset = Dataset.objects.create(name="mixed")
    for name, size in {"profile": 9, "spatial": 6, "feedback": 2}.items():
        for _ in range(size):
            make_instance(dataset, experiment=name)
    return dataset


def drawn(study, field="instance"):
    return sorted(study.items.values_list(field, flat=True))


def test_a_seed_fixes_the_sample(experiments):
    one, same, other = (
        open_study(slug=slug, dataset=experiments, sample=6, seed=seed)
        for slug, seed in zip("abc", (1, 1, 2), strict=True)
    )
    assert drawn(one) == drawn(same) != drawn(other)
    assert len(drawn(one)) == 6


def test_strata_share_the_sample_evenly_as_far_as_they_can(experiments):
    study = open_study(dataset=experiments, sample=12, stratify_by="experiment")
    assert Counter(drawn(study, "group")) == {"profile": 5, "spatial": 5, "feedback": 2}
    assert study.strata["profile"] == {"population": 9, "sampled": 5}


def test_one_instance_is_taken_per_scene_and_per_identical_image_and_question():
    dataset = Dataset.objects.create(name="twins")
    for question in ("Do they touch?", "Are they apart?"):
        make_instance(dataset, scene_key="scene", question=question)
    image = make_instance(dataset, question="Same?").image
    make_instance(dataset, image=image, question="Same?")
    make_instance(dataset, image=image, question="Different?")
    assert open_study(dataset=dataset).item_count == 3


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"sample": 18}, "17 distinct scenes"),
        ({"sample": 0}, "sample"),
        ({"reviewers": ["A"]}, "2 different reviewers"),
        ({"reviewers": ["A", "a "]}, "both be named"),
        ({"slug": "no spaces"}, "slug"),
        ({"seed": -1}, "seed"),
        ({"quotas": {"profile": 2}}, "stratify by"),
        ({"stratify_by": "experiment", "quotas": {"nope": 1}}, "It has: feedback, profile, spatial"),
        ({"stratify_by": "experiment", "quotas": {"feedback": 3}}, "from 1 to 2"),
        ({"sample": 17, "practice_items": 1}, "needed for practice"),
        ({"completion_url": "javascript:alert(1)"}, "completion_url"),
    ],
)
def test_bad_settings_name_their_cause_and_leave_nothing(experiments, settings, cause):
    with pytest.raises(InputError, match=cause):
        open_study(dataset=experiments, **settings)
    assert not Study.objects.exists()


def test_by_command(experiments, command, client):
    words = "study create paper --dataset mixed --reviewers A,B --stratify-by experiment".split()  # noqa: SIM905
    made = command(*words, "--stratum", "profile=4", "--stratum", "spatial=2").json
    assert (made["study"], made["items"], [each["name"] for each in made["reviewers"]]) == (
        "paper",
        6,
        ["A", "B"],
    )
    assert made["reviewers"][0]["token"] in made["reviewers"][0]["invite_url"]
    assert client.get(made["reviewers"][0]["invite_url"]).status_code == 200
    again = command(*words)
    assert (again.code, "already exists" in again.err) == (2, True)


def test_by_api(organiser):
    make_dataset("d")
    body = {"slug": "s", "dataset": "d", "reviewers": ["A", "B"], "sample": 3}
    made = organiser.post("/api/v1/studies/", body, content_type="application/json")
    assert (made.status_code, made.json()["items"]) == (201, 3)
    changes = {"status": "paused", "guidelines": "Look twice."}
    changed = organiser.patch("/api/v1/studies/s/", changes, content_type="application/json").json()
    assert changed.items() >= changes.items()
    assert [entry["action"] for entry in organiser.get("/api/v1/studies/s/log/").json()["results"]] == [
        "paused",
        "changed settings",
    ]


def test_in_the_admin_an_error_keeps_the_form(organiser, experiments):
    initial = organiser.get("/admin/review/study/add/").context["form"]
    form = {field.name: "" if field.value() is None else field.value() for field in initial}
    form |= {"slug": "s", "dataset": experiments.pk, "reviewers": "A\r\nB", "guidelines": "Look twice."}
    refused = organiser.post("/admin/review/study/add/", form | {"sample": 99})
    assert "too large" in refused.text and "Look twice." in refused.text
    assert organiser.post("/admin/review/study/add/", form | {"sample": 5}).url == "/studies/s/"
    assert Study.objects.get().item_count == 5
