from collections import Counter

import pytest

from pixelproof.apps.catalog.models import Dataset
from pixelproof.errors import InputError
from review.models import Item, Study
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
        ({"sample": 18}, "17 distinct instances"),
        ({"sample": 0}, "sample"),
        ({"reviewers": ["A"]}, "2 different reviewers"),
        ({"reviewers": ["A", "a "]}, "both be named"),
        ({"slug": "no spaces"}, "slug"),
        ({"seed": -1}, "seed"),
        ({"ids": ["nope"]}, "lacks 1 id of those given: .nope."),
        ({"ids": []}, "empty"),
        ({"ids": ["nope"], "sample": 2}, "exactly those"),
        ({"hunt": "instances"}, "needs a budget"),
        ({"budget": 9, "second_on_doubt": True}, "single wrong labels"),
        ({"quotas": {"profile": 2}}, "stratify by"),
        ({"stratify_by": "experiment", "quotas": {"nope": 1}}, "It has: feedback, profile, spatial"),
        ({"stratify_by": "experiment", "quotas": {"feedback": 3}}, "from 1 to 2"),
        ({"sample": 17, "practice_items": 1}, "needed for practice"),
        ({"completion_url": "javascript:alert(1)"}, "--completion-url"),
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
        "opened",
    ]


def test_in_the_admin_an_error_keeps_the_form(organiser, experiments):
    initial = organiser.get("/admin/review/study/add/").context["form"]
    form = {field.name: "" if field.value() is None else field.value() for field in initial}
    form |= {"slug": "s", "dataset": experiments.pk, "reviewers": "A\r\nB", "guidelines": "Look twice."}
    refused = organiser.post("/admin/review/study/add/", form | {"sample": 99})
    assert "too large" in refused.text and "Look twice." in refused.text
    assert organiser.post("/admin/review/study/add/", form | {"sample": 5}).url == "/studies/s/"
    assert Study.objects.get().item_count == 5


def test_a_superseded_instance_is_never_drawn_and_those_without_images_are_told_apart():
    dataset = Dataset.objects.create(name="d")
    old = make_instance(dataset, ruling="rewritten")
    make_instance(dataset, key="new", image=old.image, question="Is it a circle?", supersedes=old)
    for key, options in (("a", ["yes", "no"]), ("b", ["always", "never"])):
        make_instance(dataset, key=key, images=0, options=options, answer=options[0])
    assert drawn(open_study(dataset=dataset), "instance__key") == ["a", "b", "new"]


@pytest.fixture
def scenes():
    dataset = Dataset.objects.create(name="scenes")
    for key, scene in (("007", "one"), ("b, c", "one"), ("d", "one"), ("e", "two")):
        make_instance(dataset, key=key, scene_key=scene)
    return dataset


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("ids.txt", "\ufeff007\r\n\r\nb, c \r\n007\r\n"),
        ("ids.csv", 'rank;ID\n1;007\n2;"b, c"\n'),
        ("ids.csv", 'id\n007\n"b, c"\n'),
        ("ids.json", '["007", "b, c"]'),
        ("ids.json", '{"instances": [{"id": "007"}, {"id": "b, c"}]}'),
        ("ids.jsonl", '{"id": "007"}\n{"id": "b, c"}\n'),
    ],
)
def test_ids_choose_exactly_those_instances(scenes, command, tmp_path, name, text):
    (tmp_path / name).write_text(text)
    words = ("study", "create", "s", "--dataset", "scenes", "--reviewers", "A,B", "--practice-items", "1")
    assert command(*words, "--ids", tmp_path / name).json["items"] == 2
    assert sorted(Item.objects.values_list("instance__key", "role", "targeted")) == [
        ("007", "regular", True),
        ("b, c", "regular", True),
        ("e", "practice", False),
    ]


def test_chosen_ids_hold_one_wording_of_a_scenes_question():
    dataset = make_dataset(size=0)
    for family in ("plain", "terse"):
        make_instance(dataset, key=family, scene_key="one", family=family, question=f"{family}?")
    assert drawn(open_study(dataset=dataset, ids=["terse", "plain"]), "instance__key") == ["terse"]


def test_the_form_takes_a_selection_whole_names_and_a_double_click(organiser, scenes):
    chosen = {"prefill": 1, "dataset": scenes.pk, "ids": ["007", "b, c"]}
    initial = organiser.post("/admin/review/study/add/", chosen).context["form"]
    form = {field.name: field.value() for field in initial if field.value() not in (None, False)}
    form |= {"csrfmiddlewaretoken": "page"}
    form |= {"slug": "s", "seed": 0, "reviewers": "Smith, Jane\r\nLee, Bo"}
    form |= dict.fromkeys(["practice_items", "attention_checks", "max_participants"], 0)
    assert [organiser.post("/admin/review/study/add/", form).url for _ in range(2)] == ["/studies/s/"] * 2
    study = Study.objects.get()
    assert drawn(study, "instance__key") == ["007", "b, c"]
    assert [each.name for each in study.reviewers.all()] == ["Smith, Jane", "Lee, Bo"]
    assert (study.scratch_layer, study.proofs, study.categories) == (True, True, False)
    assert (
        "already exists"
        in organiser.post("/admin/review/study/add/", form | {"csrfmiddlewaretoken": "other"}).text
    )


def test_the_command_sets_a_hunt_and_the_aids(scenes, command):
    words = "--budget 4 --hunt instances --second-on-doubt --no-scratch-layer --no-proofs --categories"
    command(
        "study", "create", "s", "--dataset", "scenes", "--reviewer", "A, a", "--reviewer", "B", *words.split()
    )
    names = (
        "hunt",
        "second_on_doubt",
        "reveal_batch",
        "reviews_per_item",
        "scratch_layer",
        "proofs",
        "categories",
    )
    assert Study.objects.values_list(*names).get() == ("instances", True, 1, 1, False, False, True)


def test_a_creation_that_was_killed_can_be_repeated(scenes):
    Item.objects.create(
        study=Study.objects.create(slug="study", dataset=scenes, status="creating"),
        instance=scenes.instances.first(),
    )
    assert (open_study(dataset=scenes).status, Item.objects.count()) == ("open", 2)


@pytest.mark.parametrize("settings", [{}, {"ids": ["q2", "q0", "other", "q1"]}, {"practice_items": 1}])
def test_a_question_with_other_distractors_is_asked_and_counted_once(settings):
    dataset = make_dataset(size=0)
    image = make_instance(dataset, key="other", question="What colour is it?").image
    for number in range(5):
        make_instance(dataset, key=f"q{number}", image=image, options=["cat", f"no {number}"], answer="cat")
    study = open_study(dataset=dataset, **settings)
    assert sorted(study.items.values_list("instance__answer", flat=True)) == ["cat", "yes"]
    assert study.strata[""]["population"] == 2
    if "ids" in settings:
        assert study.log.get(action="left out repeats").data == {"ids": ["q0", "q1"]}


@pytest.mark.parametrize("text", ["żółw\n", "id,why\nżółw,slow\n"])
def test_ids_that_are_not_unicode_need_their_encoding(command, tmp_path, text):
    make_instance(make_dataset(), key="żółw")
    (ids := tmp_path / "ids.csv").write_text(text, "cp1250")
    study = ("study", "create", "s", "--dataset", "sample", "--reviewers", "A,B", "--ids", ids)
    export = ("export", "sample", "--format", "jsonl", "--out", tmp_path / "out", "--ids", ids)
    for words, count in ((study, "items"), (export, "instances")):
        refused = command(*words)
        assert refused.code == 2
        assert (
            f"ids.csv: line {len(text.splitlines())} is not UTF-8" in refused.err
            and "--encoding" in refused.err
        )
        assert command(*words, "--encoding", "cp1250").json[count] == 1
