"""Every state of an instance, through every way out of the product."""

import csv
import json

import pytest

from pixelproof.apps.catalog.models import Dataset, Instance, Standing
from pixelproof.apps.catalog.services.final_label import Purpose
from pixelproof.apps.catalog.services.images import store_image
from pixelproof.apps.catalog.services.importing import storing
from pixelproof.apps.catalog.services.labels import Labels
from pixelproof.apps.catalog.services.standings import standing_of, subject_of
from pixelproof.formats.writing import WRITERS
from review.adjudication.errata import errata_of
from tests.support.factories import make_dataset, make_instance, png
from tests.support.replies import answer
from tests.support.rulings import rule_instance, rule_world
from tests.support.samples import catalogue

OUT, UNSCORED = "left out of all but scores", "left out of all"
# Each was recorded as "yes". This is its final answer, or what becomes of it.
STATES = {
    "plain": "yes",
    "ruled valid": "yes",
    "corrected": "no",
    "world corrected": "no",
    "valid in a corrected world": "yes",
    "follows its scene": "no",
    "restyled and valid": "yes",
    "rewrite": "yes",
    "invalid": UNSCORED,
    "defective": UNSCORED,
    "superseded": UNSCORED,
    "world rejected": UNSCORED,
    "beside an invalid question": UNSCORED,
    "does not follow its scene": UNSCORED,
    "restyled from a rejected world": UNSCORED,
    "restyled from a corrected draft": UNSCORED,
    "restyled and valid before its draft was corrected": UNSCORED,
    "restyled and corrected like its draft": "no",
    "world suspect": OUT,
    "restyled and unreviewed": OUT,
}
KEPT = {key: state for key, state in STATES.items() if state not in (OUT, UNSCORED)}


def rule(instance, ruling, **said):
    rule_instance(instance=instance, ruling=ruling, actor="judge", **said)
    return instance


def scene(dataset, key, decision="touching", **fields):
    """Two questions of one picture that ask opposite things."""
    shared = {
        "image": store_image(data=png()),
        "scene_key": key,
        "decision": decision,
        "task": "circles",
    } | fields
    return [
        make_instance(
            dataset,
            key=name,
            family=family,
            question=f"Are they {family}?",
            answer="yes" if family == decision else "no",
            **shared,
        )
        for name, family in ((key, "touching"), (f"other of {key}", "apart"))
    ]


@pytest.fixture
def states(db):
    dataset, drafts = Dataset.objects.create(name="states"), Dataset.objects.create(name="drafts")

    def make(key, **fields):
        return make_instance(dataset, key=key, **{"task": key} | fields)

    make("plain")
    make("defective", defect="Its image is missing.")
    rule(make("ruled valid"), "valid")
    rule(make("corrected"), "corrected", answer="no")
    rule(make("invalid"), "invalid")
    rule(make("superseded"), "rewritten", question="Is it a disc?")
    dataset.instances.exclude(supersedes=None).update(key="rewrite")
    rule_world(instance=make("world corrected"), ruling="corrected", corrections={"yes": "no"}, actor="judge")
    rule(make("valid in a corrected world", task="world corrected"), "valid")
    rule_world(instance=make("world rejected"), ruling="invalid", actor="judge")
    Standing.objects.filter(pk=standing_of(subject_of(make("world suspect"))).pk).update(audit="suspect")

    scene(dataset, "other scene", "apart")
    rule(scene(dataset, "follows its scene")[1], "corrected", answer="yes")
    rule(scene(dataset, "beside an invalid question")[1], "invalid")
    rule(
        scene(dataset, "does not follow its scene", task="only one decision known")[1],
        "corrected",
        answer="yes",
    )

    rejected = make_instance(drafts, task="rejected")
    rule(make("restyled and valid", draft=make_instance(drafts)), "valid")
    rule(make("restyled from a rejected world", draft=rejected), "valid")
    rule_world(instance=rejected, ruling="invalid", actor="judge")
    make("restyled from a corrected draft", draft=rule(make_instance(drafts), "corrected", answer="no"))
    before = rule(
        make("restyled and valid before its draft was corrected", draft=make_instance(drafts)), "valid"
    )
    rule(before.draft, "corrected", answer="no")
    rule(make("restyled and corrected like its draft", draft=before.draft), "corrected", answer="no")
    make("restyled and unreviewed", draft=make_instance(drafts))
    return dataset


def labels_in(command, folder):
    """What another user gets from these files, as their `answer` column."""
    assert command("import", folder, "--name", folder.name).code == 0
    rows = Instance.objects.filter(dataset__name=folder.name, key__in=STATES)
    return dict(rows.values_list("key", "answer"))


def test_no_export_split_or_release_holds_a_label_known_to_be_wrong(states, command, tmp_path):
    for format in WRITERS:
        assert (
            command(
                "export", "states", "--format", format, "--labels", "final", "--out", tmp_path / format
            ).code
            == 0
        )
        assert labels_in(command, tmp_path / format) == KEPT, format

    assert command("release", "states", "--version", "1", "--out", tmp_path / "release").code == 0
    assert labels_in(command, tmp_path / "release") == KEPT

    assert command("split", "states", "--hold-out-worlds", 1, "--out", tmp_path / "split").code == 0
    parts = [(tmp_path / "split" / f"{part}.jsonl").read_text() for part in ("train", "validation", "test")]
    rows = map(json.loads, "".join(parts).splitlines())
    assert {row["id"]: row["answer"] for row in rows if row["id"] in STATES} == KEPT


@pytest.mark.parametrize("back_in", ["at once", "in batches", "in batches, to a dataset that exists"])
def test_recorded_labels_come_with_a_warning_and_keep_what_is_known(
    states, command, tmp_path, monkeypatch, back_in
):
    if back_in != "at once":
        monkeypatch.setattr(storing, "_ROWS_AT_ONCE", 5)
    if back_in.endswith("exists"):
        make_dataset("recorded", 1)
    done = command(
        "export", "states", "--format", "jsonl", "--labels", "recorded", "--out", tmp_path / "recorded"
    ).json
    # The counts include the ruled questions of the three scenes.
    assert (done["corrected"], done["unfit"]) == (6, len(STATES) - len(KEPT) + 1)
    assert labels_in(command, tmp_path / "recorded") == dict.fromkeys(STATES, "yes")

    back = Dataset.objects.get(name="recorded")
    labels = Labels(back)
    usable = [
        each
        for each in back.instances.filter(key__in=STATES)
        if not labels.final(each, Purpose.RELEASE).left_out
    ]
    assert {each.key: labels.final(each).answer for each in usable} == KEPT


def test_reports_score_by_the_final_labels(states, command, tmp_path):
    asked = list(states.instances.filter(key__in=STATES))
    answer("says yes", asked, ["yes"] * len(asked))
    report = command("predictions", "report", "states", "--out", tmp_path).json
    scored = {key: state != "no" for key, state in STATES.items() if state != UNSCORED}
    total = report["rows"][0]
    assert (total["scored"], total["correct"]) == (len(scored), sum(scored.values()))
    with (tmp_path / "responses.csv").open(encoding="utf-8-sig") as file:
        rows = [row for row in csv.DictReader(file) if row["final_correct"]]
    assert {row["id"]: row["final_correct"] == "1" for row in rows} == scored


def test_a_source_that_is_not_for_training_binds_what_was_restyled_from_it(states, command, tmp_path):
    Dataset.objects.filter(name="drafts").update(not_for_training=True)
    for words in (["export", "states", "--format", "sft"], ["split", "states", "--hold-out-worlds", 1]):
        done = command(*words, "--out", tmp_path / "out")
        assert done.code == 2 and "restyled from 'drafts'" in done.err
    command("export", "states", "--format", "jsonl", "--out", tmp_path / "out")
    assert json.loads((tmp_path / "out" / "manifest.jsonl").read_text().splitlines()[0])["not_for_training"]


def test_an_adjudicator_is_told_when_a_ruling_does_not_let_an_instance_in(states, command):
    told = command(
        "adjudicate", "instance", "states", "restyled from a corrected draft", "valid", as_json=False
    )
    assert "It is still kept out: restyled, and its answer is no longer its draft's." in told.out


def final(dataset, *instances):
    labels = Labels(dataset)
    fresh = [Instance.objects.get(pk=each.pk) for each in instances]
    return [
        labels.final(each, Purpose.RELEASE).left_out
        or (labels.final(each).answer, labels.final(each).decision)
        for each in fresh
    ]


def test_a_ruling_reaches_its_scene_in_every_dataset_and_contradictions_are_kept_out(db, organiser):
    version, (first, second) = catalogue("circles").current, [make_dataset(name, size=0) for name in "ab"]
    touching, apart = scene(first, "s", version=version)
    twins = scene(second, "s", version=version, image=touching.image)
    scene(first, "t", "apart", version=version)
    assert (
        "Correcting this one to yes makes it no" in organiser.get(f"/adjudication/instances/{apart.pk}/").text
    )

    rule(apart, "corrected", answer="yes")
    assert final(first, touching, apart) == final(second, *twins) == [("no", "apart"), ("yes", "apart")]
    rule(touching, "valid")
    assert final(first, touching, apart) == ["the rulings on its scene contradict each other"] * 2
    assert all(isinstance(each, str) for each in final(second, *twins))


def test_a_worlds_correction_leaves_no_scene_contradicting_itself(db):
    dataset = make_dataset(size=0)
    touching, apart = scene(dataset, "s")
    scene(dataset, "t", "apart")
    rule_world(instance=apart, ruling="corrected", corrections={"yes": "no", "no": "yes"}, actor="judge")
    assert final(dataset, touching, apart) == [("no", "apart"), ("yes", "apart")]
    rule_world(instance=apart, ruling="corrected", corrections={"yes": "no"}, actor="judge")
    assert final(dataset, touching, apart)[1].startswith("its world's correction")
    rule(touching, "valid")
    assert final(dataset, touching, apart) == [("yes", "touching"), ("no", "touching")]


def test_a_parity_says_nothing_of_the_count_but_the_count_says_the_parity(db):
    dataset, asked = make_dataset(size=0), {}
    for count, even in (("3", "no"), ("4", "yes")):
        shared = {"image": store_image(data=png()), "scene_key": count, "decision": count}
        number = {"options": [], "answer_kind": "integer", "question": "How many?"}
        asked[count] = (
            make_instance(dataset, family="count", answer=count, **number, **shared),
            make_instance(dataset, family="even", answer=even, **shared),
        )
    rule(asked["3"][0], "corrected", answer="4")
    rule(asked["4"][1], "corrected", answer="no")
    assert final(dataset, *asked["3"]) == [("4", "4"), ("yes", "4")]
    assert "does not follow" in final(dataset, *asked["4"])[0]


def test_accepting_a_further_answer_keeps_the_correction_of_its_world(db, organiser):
    dataset = make_dataset(size=0)
    count = make_instance(dataset, options=[], answer_kind="integer", answer="5")
    rule_world(instance=count, ruling="corrected", corrections={"5": "6"}, actor="judge")
    assert organiser.post(f"/adjudication/instances/{count.pk}/", {"accept": "7"}).status_code == 302
    count.refresh_from_db()
    assert Labels(dataset).final(count).target.accepted == ("6", "7")


def test_a_rewrite_does_not_carry_a_label_past_the_correction_of_its_world_or_scene(db):
    dataset, version = make_dataset(size=0), catalogue("circles").current
    touching, apart = scene(dataset, "s", version=version)
    scene(dataset, "t", "apart", version=version)
    new = rule(touching, "rewritten", question="Do the circles touch?").rewrite
    assert final(dataset, new, apart) == [("yes", ""), ("no", "touching")]

    rule(apart, "corrected", answer="yes")
    assert "the question that it rewrites" in final(dataset, new)[0]
    rule(apart, "withdrawn")
    rule_world(instance=apart, ruling="corrected", corrections={"yes": "no", "no": "yes"}, actor="judge")
    assert "the question that it rewrites" in final(dataset, new)[0]
    rule(new, "corrected", answer="no")
    assert final(dataset, new, apart) == [("no", ""), ("yes", "apart")]


def test_a_rewrite_with_another_answer_reaches_its_scene(db):
    dataset = make_dataset(size=0)
    touching, apart = scene(dataset, "s", version=catalogue("circles").current)
    new = rule(touching, "rewritten", question="Do the circles touch?", answer="no").rewrite
    kept_out = "another question of its scene was rewritten with another answer"
    assert final(dataset, new, apart) == [("no", ""), kept_out]
    assert apart in Labels(dataset).affected()


def test_no_row_looks_more_verified_than_it_is(states, command):
    labels = Labels(states)
    faulty = states.instances.filter(key__in=["invalid", "superseded"])
    assert [labels.verification(each) for each in faulty] == ["faulty"] * 2
    # The plain one, the rewrite, the two of the other scene, and two that were corrected from elsewhere.
    caveats = command("release", "states", "--version", "1").json["caveats"]
    assert "Instances that no person has seen: 6." in caveats


def test_the_errata_give_a_rewrites_final_answer(db):
    dataset = make_dataset(size=0)
    old = rule(make_instance(dataset), "rewritten", question="Is it a disc?")
    rule(old.rewrite, "corrected", answer="no")
    assert [each.answer for each in errata_of(dataset)] == ["no", "no"]
