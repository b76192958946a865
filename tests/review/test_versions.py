"""What a row keeps through an update, and what an update leaves as it was."""

import json
import shutil

import pytest

from pixelproof.apps.catalog.models import Instance
from pixelproof.apps.catalog.services.labels import Labels, defective
from pixelproof.apps.evaluations.models import Response
from review.adjudication.errata import errata_of
from review.models import Study
from review.reports.progress import Stage, progress
from review.suspects.listing import Suspects
from tests.support.auditing import work
from tests.support.factories import png
from tests.support.importing import write_rows
from tests.support.releasing import files, lines
from tests.support.replies import answer
from tests.support.reviewing import cast, open_study
from tests.support.rulings import rule_instance, rule_world
from tests.support.versions import Source, counts, reviewed
from tests.support.writing_back import written_back

NO, PARTLY, REWORDED = {"answer": "no"}, {"answer": "partly"}, {"question": "Is the left shape round?"}
TURNED = {"options": ["no", "yes", "partly"]}
GROWN, GROWN_AGAIN = ({"options": ["yes", "no", "partly", *more]} for more in (["oval"], ["flat", "oval"]))


@pytest.fixture
def source(command, tmp_path):
    return Source(command, tmp_path / "source")


def states(source):
    return {key: (row["answer"], row["verification"]) for key, row in source.exported().items()}


def waiting(source):
    return [case["key"] for case in source.command("adjudicate", "queue", "s").json["cases"]]


def replies(dataset):
    rows = Response.objects.filter(instance__in=dataset.instances.all())
    return dict(rows.values_list("instance__key", "correct"))


def test_each_kind_of_row_keeps_and_needs_what_it_should(source):
    dataset = source.first({name: {} for name in ("same", "rekeyed", "changed", "reordered", "removed")})
    reviewed(dataset)
    answer("m", dataset.instances.all(), ["yes"] * 5)
    report = source.update({"same": {}, "rekeyed": NO, "changed": REWORDED, "reordered": TURNED, "added": {}})
    assert counts(report) == (1, 1, 2, 1, 1)
    assert source.unreviewed() == {"rekeyed", "changed", "reordered", "added"}
    assert [key for key, (_, state) in states(source).items() if state == "passed"] == ["same"]
    assert replies(dataset) == {"same": True, "rekeyed": False}
    suspects = Suspects(dataset)
    heard = {suspects.found.rows[place].key: each for place, each in suspects.heard.items()}
    assert [(each.answer, each.matches, each.valid) for each in heard.pop("rekeyed").reviews] == [
        ("yes", False, None)
    ] * 2
    assert list(heard) == ["same"]


def test_a_ruling_that_a_new_key_contradicts_goes_back_to_the_queue(source):
    rulings = {"adopted": NO, "ignored": NO, "overruled": NO, "valid": {}, "invalid": {}}
    dataset = source.first({key: {} for key in rulings})
    reviewed(dataset)
    for key, said in rulings.items():
        rule_instance(dataset.instances.get(key=key), "corrected" if said else key, **said)
    assert source.command("study", "status", "s", "closed").code == 0
    source.update({"adopted": NO, "ignored": {}, "overruled": PARTLY, "valid": NO, "invalid": NO})
    assert states(source) == {
        "adopted": ("no", "passed"),
        "ignored": ("no", "corrected"),
        "overruled": ("partly", "disputed"),
        "valid": ("no", "disputed"),
    }
    assert (waiting(source), source.unreviewed()) == (
        ["overruled", "valid", "invalid"],
        {"overruled", "valid"},
    )

    for words in (["overruled", "corrected", "--answer", "no"], ["valid", "valid"], ["invalid", "valid"]):
        assert source.command("adjudicate", "instance", "s", *words).code == 0
    assert waiting(source) == []
    assert [states(source)[key] for key in ("overruled", "valid", "invalid")] == [
        ("no", "corrected"),
        *[("no", "passed")] * 2,
    ]


def test_rulings_follow_a_question_that_gains_options_over_several_updates(source):
    rows = {key: {} for key in ("corrected", "invalid", "thought over", "withdrawn", "swapped", "reviewed")}
    rows["copy"] = {"image": "corrected"}
    dataset = source.first(rows)
    reviewed(dataset)
    for key in ("corrected", "withdrawn", "swapped"):
        rule_instance(dataset.instances.get(key=key), "corrected", **NO)
    for key in ("invalid", "thought over"):
        rule_instance(dataset.instances.get(key=key), "invalid")

    def update(options):
        swapped = {"swapped": {"options": ["yes", "no", "oval", "flat"]}}
        source.update({key: row | options for key, row in rows.items()} | swapped)

    update(GROWN)
    expected = dict.fromkeys(("corrected", "copy", "withdrawn"), ("no", "corrected"))
    expected |= dict.fromkeys(("swapped", "reviewed"), ("yes", "unreviewed"))
    assert (states(source), waiting(source)) == (expected, ["invalid", "thought over"])

    rule_instance(dataset.instances.get(key="thought over"), "corrected", answer="oval")
    update({"options": GROWN["options"][::-1]})
    update(GROWN_AGAIN)
    assert source.command("adjudicate", "instance", "d", "withdrawn", "withdrawn").code == 0
    expected |= {"thought over": ("oval", "corrected"), "withdrawn": ("yes", "unreviewed")}
    assert (states(source), waiting(source)) == (expected, ["invalid"])
    alone = {each.key: Labels.of(each).final(each) for each in dataset.instances.all()}
    assert alone == {row.key: label for row, label in Labels(dataset).every()}
    report, written = written_back(source.command, source.folder)
    keys = {row["id"]: row["answer"] for row in map(json.loads, written["quiz.jsonl"].splitlines())}
    assert keys == {key: right for key, (right, _) in expected.items()} | {"invalid": "yes"}
    assert [each["id"] for each in report["not_written"]] == ["invalid"]


def test_a_new_class_undoes_no_ruling_on_a_folder_per_class(command, tmp_path):
    def take_in(names, *options):
        for name in names:
            (tmp_path / "pets" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "pets" / name).write_bytes(png())
        assert command("import", tmp_path / "pets", "--name", "d", *options).code == 0

    take_in(["cat/1.png", "cat/2.png", "cat/3.png", "dog/4.png"])
    wrong, blurred = (Instance.current.get(source_file=f"cat/{number}.png") for number in (1, 2))
    rule_instance(wrong, "corrected", answer="dog")
    rule_instance(blurred, "invalid")
    for name in ("hen/5.png", "ant/6.png"):
        take_in([name], "--update")
        labels = Labels(wrong.dataset)
        final = {row.key: label for row, label in labels.every()}
        assert (final[wrong.key].answer, bool(final[blurred.key].left_out)) == ("dog", True)
        assert [(row.key, ruled) for row, ruled in labels.contested()] == [(blurred.key, "invalid")]
    _, written = written_back(command, tmp_path / "pets")
    assert written["moves.csv"].decode().splitlines()[1:] == ["cat/1.png,dog/1.png"]


def test_a_ruling_goes_back_to_the_queue_once_the_missing_key_is_among_the_options(source):
    oval = {"answer": "oval"}
    dataset = source.first({"a": oval, "b": {}, "c": {}, "d": NO}, "--faulty", "keep")
    rule_instance(dataset.instances.get(key="a"), "corrected", **NO)
    source.update({"a": oval | GROWN, "b": {}, "c": {}, "d": NO})
    assert states(source)["a"] == ("oval", "disputed")


def test_a_ruling_does_not_reach_another_question_that_always_had_more_options(source):
    dataset = source.first({"short": {}, "long": {"image": "short"} | GROWN})
    rule_instance(dataset.instances.get(key="short"), "corrected", **NO)
    source.update({"short": TURNED, "long": {"image": "short"} | GROWN_AGAIN})
    assert states(source) == {"short": ("no", "corrected"), "long": ("yes", "unreviewed")}


def test_a_case_that_is_ruled_on_after_the_update_reaches_the_new_row(source):
    dataset = source.first({"a": {}, "b": {}})
    reviewed(dataset, lambda instance: "no")
    source.update({"a": NO | {"id": "b"}, "b": {"id": "a"}})
    assert (waiting(source), states(source)) == (
        ["a", "b"],
        {"b": ("no", "unreviewed"), "a": ("yes", "disputed")},
    )
    source.command("adjudicate", "instance", "s", "a", "corrected", "--answer", "no")
    source.command("adjudicate", "instance", "s", "b", "corrected", "--answer", "partly")
    assert states(source) == {"b": ("no", "passed"), "a": ("partly", "corrected")}


def test_a_corrected_task_is_not_corrected_twice_once_its_source_is_mended(source):
    dataset = source.first({"mended": {}, "left": {}, "removed": NO})
    reviewed(dataset)
    rule_world(dataset.instances.first(), "corrected", corrections={"yes": "no", "no": "yes"})
    source.update({"mended": NO, "left": {}, "added": NO})
    assert states(source) == {
        "mended": ("no", "unreviewed"),
        "left": ("no", "corrected"),
        "added": ("no", "disputed"),
    }
    assert waiting(source) == ["added"]


def test_a_removed_row_comes_back_with_all_that_was_said_about_it(source):
    rows = {"stays": {}, "passed": {}, "corrected": {}, "copy": {"image": "corrected"}}
    dataset = source.first(rows)
    reviewed(dataset, ids=["stays", "passed", "corrected"])
    rule_instance(dataset.instances.get(key="corrected"), "corrected", **NO)
    answer("m", dataset.instances.all(), ["yes"] * 4)
    before = states(source), replies(dataset)
    source.update({"stays": {}, "copy": rows["copy"]})
    assert states(source) == {"stays": ("yes", "passed"), "copy": ("no", "corrected")}
    report = source.update(rows)
    assert (counts(report), report["returned"]) == ((2, 0, 0, 2, 0), 2)
    assert (states(source), replies(dataset), source.unreviewed()) == (*before, set())


def test_a_rewrite_that_the_source_adopts_keeps_its_reviews_under_the_sources_id(source):
    dataset = source.first({"same": {}, "adopted": {}, "kept": {}, "removed": {}})
    for key in ("adopted", "kept", "removed"):
        rule_instance(dataset.instances.get(key=key), "rewritten", **REWORDED)
    reviewed(dataset)
    source.update({"same": {}, "adopted": REWORDED, "kept": {}})
    assert states(source) == {
        "same": ("yes", "passed"),
        "adopted": ("yes", "passed"),
        "kept-rewritten": ("yes", "rewritten"),
    }


def test_rewrites_and_the_ruling_on_a_task_outlast_its_new_name(source):
    rows = {"corrected": {}, "vague": {"answer": "partly"}}
    dataset = source.first({key: row | {"task": "old"} for key, row in rows.items()})
    vague = rule_instance(dataset.instances.get(key="vague"), "rewritten", reason="Which one?", **REWORDED)
    rule_instance(vague.rewrite, "corrected", **NO)
    rule_world(vague, "corrected", corrections={"yes": "no"})
    before = states(source)
    assert before == {"corrected": ("no", "corrected"), "vague-rewritten": ("no", "corrected")}
    assert counts(source.update({key: row | {"task": "new"} for key, row in rows.items()})) == (2, 0, 0, 0, 0)
    assert (states(source), Labels(dataset).contested()) == (before, [])
    assert {row["task"] for row in source.exported().values()} == {"new"}
    assert {each.id: each.reason for each in errata_of(dataset)}["vague"] == "Which one?"


def test_predictions_meet_the_new_rows_by_the_sources_ids(source, tmp_path):
    dataset = source.first({"a": {}, "b": {}, "c": {}})
    source.update({"b": REWORDED | NO, "a": NO, "c": {}})
    file = write_rows(tmp_path / "m.jsonl", [{"id": key, "prediction": "no"} for key in "abc"])
    assert source.command("predictions", "import", file, "--dataset", "d", "--name", "m").code == 0
    assert (replies(dataset), Response.objects.count()) == ({"a": True, "b": True, "c": False}, 3)


@pytest.mark.parametrize("settings", [{"sample": 8}, {"budget": 16, "hunt": "instances"}])
def test_a_closed_study_and_a_frozen_release_stay_exactly_as_they_were(source, tmp_path, settings):
    rows = {f"q{number}": {"task": f"t{number % 2}"} for number in range(12)}
    dataset = source.first(rows)
    answer("m", dataset.instances.all(), ["yes", "no", "yes"] * 4)
    study = reviewed(dataset, lambda instance: "no" if instance.key < "q3" else "yes", **settings)
    held = list(study.items.values_list("instance__key", flat=True))
    rule_instance(dataset.instances.get(key=held[0]), "corrected", study=study, **NO)
    rule_instance(dataset.instances.get(key=held[1]), "valid", study=study)
    assert source.command("study", "status", "s", "closed").code == 0
    source.command("release", "d", "--version", "1", "--out", tmp_path / "frozen")

    def account(name):
        assert source.command("study", "export", "s", "--out", tmp_path / name / "tables").code == 0
        assert source.command("write-up", "s", "--out", tmp_path / f"{name}.zip").code == 0
        shutil.unpack_archive(tmp_path / f"{name}.zip", tmp_path / name / "write-up")
        source.command("release", "d", "--version", "1", "--stored", "--out", tmp_path / name / "release")
        return source.command("study", "report", "s").json, files(tmp_path / name)

    before = account("before")
    edits = dict(zip(held, [NO, PARTLY, REWORDED, {"task": "t9"}, {"id": "renamed"}], strict=False))
    second = {key: row | edits.get(key, {}) for key, row in rows.items() if key != held[5]}
    assert counts(source.update(second | {"new": {"task": "t2"}})) == (8, 2, 1, 1, 1)
    assert account("after") == before
    for page in ("audit", "suspects"):
        assert source.command(page, "d").code == 0

    source.command("release", "d", "--version", "2", "--out", tmp_path / "next")
    since = json.loads((tmp_path / "next" / "release.json").read_text())["since"]
    assert (since["version"], counts(since["counts"]), since["renumbered"]) == ("1", (9, 1, 1, 1, 1), 1)
    assert "## Changes since 1" in (tmp_path / "next" / "README.md").read_text()
    changes = {(line["change"], line["earlier_id"]) for line in lines(tmp_path / "next" / "changes.jsonl")}
    assert {("rekeyed", held[1]), ("changed", held[2]), ("removed", held[5])} < changes
    assert source.command("release", "d", "--version", "2", "--out", tmp_path / "again").code == 0


@pytest.mark.parametrize("hunt", ["instances", "worlds"])
def test_a_hunt_serves_no_reserve_that_was_dropped_after_it_began(source, hunt):
    rows = {f"q{number}": {"task": f"t{number % 20}"} for number in range(60)}
    dataset = source.first(rows)
    study = open_study(
        slug="s", dataset=dataset, reviewers=["A"], reviews_per_item=1, budget=60, hunt=hunt, random_share=0.5
    )
    reserved = list(study.reserves.order_by("-at_random", "pk").values_list("instance__key", flat=True))
    invalid, removed = reserved[:-2:3], reserved[1:-2:3]
    for key in invalid:
        rule_instance(dataset.instances.get(key=key), "invalid")
    source.update({key: row for key, row in rows.items() if key not in removed})
    served = {item.instance.key for item in work(cast(study)[0], lambda instance: "yes")}
    assert served & set(reserved) and not served & {*invalid, *removed}
    sizes = Study.objects.get().strata[""]
    assert (sizes["population"], sizes["left_out"]) == (60 - len(invalid), len(invalid))


def test_a_defective_row_no_longer_waits_once_a_ruling_on_its_copy_mends_it(source):
    broken = {"answer": "maybe"}
    dataset = source.first(
        {"a": broken, "copy": broken | {"image": "a"}, "other": broken, "b": {}}, "--faulty", "keep"
    )
    rule_instance(dataset.instances.get(key="a"), "corrected", **NO)
    assert [each.key for each in defective(Instance.objects.all())] == ["other"]
    assert Labels(dataset).final(dataset.instances.get(key="copy")).answer == "no"


@pytest.mark.parametrize("mends_all", [False, True])
def test_estimates_outlast_an_update_that_mends_some_of_the_random_share(source, mends_all):
    """A quarter of the keys are wrong, and one model gives the true answers. It was right all along."""
    rows = {f"q{number}": {} if number % 4 else NO for number in range(80)}
    dataset = source.first(rows)
    answer("m", dataset.instances.all(), ["yes"] * 80)
    study = reviewed(dataset, lambda instance: "yes", sample=30, reviewers=["A"], reviews_per_item=1)
    mended = rows if mends_all else study.items.values_list("instance__key", flat=True)
    source.update(rows | {key: {} for key in mended})
    (model,) = source.command("predictions", "compare", "d").json["models"]
    assert (model["verified"] == 1) == mends_all
    assert model["estimated_low"] <= model["verified"] and model["estimated_high"] > 0.98
    assert model["estimated_low"] > 0.75


@pytest.mark.parametrize("meanwhile", ["open", "closed"])
def test_a_study_stops_serving_what_an_update_has_replaced_or_removed(source, meanwhile):
    dataset = source.first({key: {} for key in ("same", "renamed", "rekeyed", "changed", "removed")})
    study = open_study(slug="s", dataset=dataset, reviewers=["A", "B", "C"])
    first, *others = cast(study)
    work(first, lambda instance: "yes")
    source.command("study", "status", "s", meanwhile)
    source.update({"same": {}, "renamed": {"id": "new"}, "rekeyed": NO, "changed": REWORDED})
    source.command("study", "status", "s", "open")
    assert source.command("study", "reviewer", "s", "exclude", "A", "--reason", "Rushed", "--yes").code == 0
    for reviewer in others:
        assert {item.instance_id for item in work(reviewer, lambda instance: "yes")} == set(
            dataset.instances.filter(key__in=["same", "new"]).values_list("pk", flat=True)
        )
    assert progress(Study.objects.get()).stage == Stage.SETTLED
    assert "replaced or removed 3 of its instances" in source.command("write-up", "s").json["methods"]


def test_a_hunt_asks_no_second_opinion_on_a_row_that_has_gone(source):
    rows = {f"q{number}": {} for number in range(6)}
    study = open_study(dataset=source.first(rows), budget=12, hunt="instances", second_on_doubt=True)
    first, second = cast(study)
    (doubted,) = work(first, lambda instance: "no", most=1)
    source.update({key: row for key, row in rows.items() if key != doubted.instance.key})
    served = work(second, lambda instance: "yes")
    assert served and doubted not in served


def test_a_ruling_from_an_earlier_version_can_be_withdrawn(source):
    rule_instance(source.first({"a": {}, "b": {}}).instances.get(key="a"), "corrected", **NO)
    source.update({"a": TURNED, "b": {}})
    assert states(source)["a"] == ("no", "corrected")
    assert source.command("adjudicate", "instance", "d", "a", "withdrawn").code == 0
    assert states(source)["a"] == ("yes", "unreviewed")


def test_a_row_that_its_authors_have_mended_since_its_ruling_is_not_dropped_from_their_table(source):
    dataset = source.first({"invalid": {}, "rewritten": {}, "corrected": {}, "same": {}})
    for key, said in {"invalid": {}, "rewritten": REWORDED, "corrected": PARTLY}.items():
        rule_instance(dataset.instances.get(key=key), key, **said)
    source.update({"invalid": NO, "rewritten": NO, "corrected": NO, "same": {}})
    report, written = written_back(source.command, source.folder)
    assert written["quiz.jsonl"] == (source.folder / "quiz.jsonl").read_bytes()
    assert [each["id"] for each in report["not_written"]] == ["invalid", "rewritten", "corrected"]
    assert [(each.id, each.ruling) for each in errata_of(dataset)] == [("invalid", "invalid")]


def test_a_datasets_own_errata_undo_nothing_after_an_update(source, tmp_path):
    dataset = source.first({"kept": {}, "changed": {}, "contested": {}})
    for instance in dataset.instances.all():
        rule_instance(instance, "corrected", **NO)
    source.command("errata", "export", "d", "--out", tmp_path / "before")
    rule_instance(dataset.instances.get(key="changed"), "corrected", **PARTLY)
    source.update({"kept": TURNED, "changed": TURNED, "contested": PARTLY})
    source.command("errata", "export", "d", "--out", tmp_path / "after")
    for folder, expected in {"before": (0, 1, ["changed", "contested"]), "after": (0, 2, [])}.items():
        report = source.command("errata", "import", "d", tmp_path / folder / "errata.csv").json
        assert (report["rulings"], report["unchanged"], report["overtaken"]) == expected


def test_replies_to_an_earlier_version_are_not_filed_under_ids_that_have_moved(source, tmp_path):
    cat, dog, hen = ({"image": name, "question": f"Is the {name} round?"} for name in ("cat", "dog", "hen"))
    dataset = source.first({"1": cat, "2": dog, "3": hen})
    source.update({"1": cat, "2": hen})
    rows = [
        {"id": n, "question": each["question"], "prediction": "yes"} for n, each in (("1", cat), ("2", dog))
    ]
    words = "predictions", "import", write_rows(tmp_path / "old.jsonl", rows), "--dataset", "d", "--name", "m"
    assert "with the id '2' that asks 'Is the dog round?'" in source.command(*words).err
    assert source.command(*words, "--ignore-unknown").code == 0
    assert replies(dataset) == {"1": True}
