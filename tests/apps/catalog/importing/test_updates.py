"""`import --update`: how rows are paired, and what is stored."""

import json
import random
import shutil

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from pixelproof.apps.catalog.models import Dataset, Instance
from pixelproof.apps.catalog.params import Import
from pixelproof.apps.catalog.services.importing import import_dataset
from pixelproof.apps.catalog.services.labels import Labels
from pixelproof.apps.evaluations.models import Response
from pixelproof.apps.jobs.models import Job
from tests.support.factories import png
from tests.support.importing import image_files, stored, write_rows, zipped
from tests.support.replies import answer
from tests.support.rulings import rule_instance
from tests.support.versions import Source, counts, reviewed

FIRST = {name: {} for name in ("same", "rekeyed", "reworded", "redrawn", "gone")}
FIRST["redrawn"] = {"question": "Is the roof red?"}
SECOND = {
    "new": {"question": "Is it night?"},
    "same": {},
    "rekeyed": {"answer": "no"},
    "reworded": {"question": "Is the left shape round?"},
    "redrawn": FIRST["redrawn"] | {"image": "another"},
}


@pytest.fixture
def source(command, tmp_path):
    return Source(command, tmp_path / "source")


@pytest.mark.parametrize("has_ids", [True, False])
def test_each_kind_of_row_is_told_apart_and_comes_out_under_its_id(source, has_ids):
    source.has_ids = has_ids
    dataset = source.first(FIRST)
    before = dict(zip(FIRST, stored("key"), strict=True))
    report = source.update(SECOND, name="quiz_v2.jsonl")
    assert (counts(report), report["version"]) == ((1, 1, 2, 1, 1), 2)
    ids = before | {"new": "new" if has_ids else "quiz-6"}
    rows = source.exported()
    assert list(rows) == [ids[name] for name in SECOND]
    assert (rows[ids["rekeyed"]]["answer"], rows[ids["reworded"]]["question"]) == (
        "no",
        "Is the left shape round?",
    )
    assert {row["task"] for row in rows.values()} == {"quiz"}
    assert list(dataset.instances.order_by("source_row").values_list("source_file", "source_row")) == [
        ("quiz_v2.jsonl", row) for row in range(1, 6)
    ]
    again = source.update(SECOND, name="quiz_v2.jsonl")
    assert (counts(again), again["version"], Instance.objects.count()) == ((5, 0, 0, 0, 0), 2, 9)
    history = source.command("datasets", "versions", "d").json
    assert [(each["source"], counts(each)) for each in history] == [
        ("quiz.jsonl", (0, 0, 0, 5, 0)),
        ("quiz_v2.jsonl", (1, 1, 2, 1, 1)),
    ]


def test_a_dry_run_shows_the_difference_and_changes_nothing(source):
    source.first(FIRST)
    rows, files = list(Instance.objects.values()), image_files()
    shown = source.command(
        "import", source.write(SECOND), "--name", "d", "--update", "--dry-run", as_json=False
    )
    assert (
        "Would update 'd' to version 2: 1 unchanged, 1 rekeyed, 2 changed, 1 added, 1 removed." in shown.out
    )
    assert "rekeyed 'rekeyed': answers 'yes' -> 'no'" in shown.err
    assert "changed 'redrawn': another image" in shown.err
    assert (list(Instance.objects.values()), image_files()) == (rows, files)


@pytest.mark.parametrize("seed", range(3))
def test_rows_that_are_numbered_anew_stay_the_instances_they_were(source, seed):
    names = [f"q{number}" for number in range(30)]
    dataset = source.first({name: {"id": number} for number, name in enumerate(names)})
    before = dict(zip(names, stored("pk"), strict=True))
    random.Random(seed).shuffle(names)
    names = [*names[seed:], *["z"] * bool(seed)]  # the new row gets an id that an old one had
    report = source.update(
        {
            name: {"id": number} | ({"question": "Who?"} if name == "z" else {})
            for number, name in enumerate(names)
        }
    )
    assert counts(report) == (30 - seed, 0, 0, bool(seed), seed)
    now = dict(dataset.instances.values_list("key", "pk"))
    assert all(now[str(number)] == before[name] for number, name in enumerate(names) if name != "z")


def test_other_columns_follow_the_source_and_a_row_may_move_to_another_task(source):
    dataset = source.first({"a": {"task": "x", "note": "old"}, "b": {"task": "x", "note": "old"}})
    reviewed(dataset)
    report = source.update({"a": {"task": "x", "note": "new"}, "b": {"task": "y", "note": "old"}})
    rows = source.exported()
    assert (counts(report), source.unreviewed()) == ((2, 0, 0, 0, 0), set())
    assert dataset.instances.get(key="a").extra == {"note": "new"}
    assert (rows["b"]["task"], rows["b"]["verification"]) == ("y", "passed")


@pytest.mark.parametrize("has_ids", [True, False])
@pytest.mark.parametrize(
    "second", [SECOND, {"same": {}, "rekeyed": {}, "reworded": {}, "new": SECOND["new"]}]
)
def test_a_new_version_is_never_appended_by_default(source, has_ids, second):
    source.has_ids = has_ids
    source.first(FIRST)
    finished = source.command("import", source.write(second), "--name", "d")
    assert (finished.code, Instance.objects.count()) == (2, 5)
    assert "--update" in finished.err
    if not has_ids:
        added = source.command("import", source.write(second), "--name", "d", "--append").json["imported"]
        assert (added > 0, Instance.current.count()) == (True, 5 + added)


def test_what_is_no_version_of_the_dataset_is_refused(source):
    other = source.write({"same": {"image": "x", "question": "Who?"}}, "other.jsonl")
    assert "no dataset named 'd'" in source.command("import", other, "--name", "d", "--update").err
    source.first(FIRST)
    finished = source.command("import", other, "--name", "d", "--update")
    assert (finished.code, "no row in common" in finished.err, Instance.current.count()) == (2, True, 5)


def test_an_update_that_fails_at_its_last_step_leaves_nothing(source):
    dataset = source.first(FIRST)
    answer("m", dataset.instances.all(), ["yes"] * 5)
    before = list(Instance.objects.values()), list(Response.objects.values()), image_files()

    def cancel(done, total):
        if done == total > 0:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        import_dataset(Import(file=source.write(SECOND), name="d", update=True), cancel, is_local=True)
    assert (list(Instance.objects.values()), list(Response.objects.values()), image_files()) == before
    assert (Dataset._base_manager.count(), dataset.version_number) == (1, 1)


def test_an_update_is_read_as_the_first_version_was(source):
    row = {"options": ["2", "1", "3"], "answer": "1"}
    source.first({"a": row, "b": row}, "--map", "answer_text=answer")
    assert counts(source.update({"a": row, "b": row | {"answer": "2"}})) == (1, 1, 0, 0, 0)
    assert [row["answer"] for row in source.exported().values()] == ["1", "2"]


def test_a_dataset_without_a_source_gains_one_from_an_update_that_changes_nothing(source):
    dataset = source.first(FIRST)
    recipe, places = dataset.recipe, stored("pk", "source_file", "source_row", "source_part")
    Dataset.objects.update(recipe="")
    dataset.versions.all().delete()
    Instance.objects.update(source_file="", source_row=None, source_part=None)
    assert counts(source.update(FIRST)) == (5, 0, 0, 0, 0)
    assert (Dataset.objects.get().recipe, stored("pk", "source_file", "source_row", "source_part")) == (
        recipe,
        places,
    )


def test_a_dataset_with_versions_can_be_deleted(source):
    others = image_files()
    source.first(FIRST)
    source.update(SECOND)
    assert source.command("datasets", "delete", "d").code == 0
    assert (Instance.objects.count(), image_files()) == (0, others)


def test_the_admin_shows_both_sides_before_it_updates(source, organiser, run_jobs):
    dataset = source.first(FIRST)
    source.write(SECOND)
    file = SimpleUploadedFile("v2.zip", zipped(source.folder))
    preview = organiser.post("/datasets/import/?update=d", {"file": file}).url
    assert "Show what would change" in organiser.get(preview).text
    organiser.post(preview, {"name": "d", "update": "on", "action": "import"})
    run_jobs()
    compared, report = Job.objects.get(), f"{preview.partition('?')[0]}report/"
    page = organiser.get(report).text
    assert ("Is the left shape round?" in page, page.count("data:image/"), dataset.version_number) == (
        True,
        2,
        1,
    )

    organiser.post(report, {"compared": compared.pk})
    organiser.post(report, {"compared": compared.pk})
    run_jobs()
    assert (Job.objects.count(), dataset.version_number) == (2, 2)
    page = organiser.get(f"/datasets/{dataset.pk}/versions/?version=2&kind=changed").text
    assert "Is the left shape round?" in page
    assert counts(organiser.get(f"/api/v1/datasets/{dataset.pk}/versions/").json()[-1]) == (1, 1, 2, 1, 1)


def test_the_api_refuses_an_update_from_a_version_that_has_passed(source, organiser, run_jobs):
    dataset = source.first(FIRST)
    source.write(SECOND)

    def post():
        file = SimpleUploadedFile("v2.zip", zipped(source.folder))
        return organiser.post(
            "/api/v1/imports/", {"name": "d", "update": True, "from_version": 1, "file": file}
        )

    assert post().status_code == 202
    run_jobs()
    assert (counts(Job.objects.get().result), post().status_code, dataset.version_number) == (
        (1, 1, 2, 1, 1),
        409,
        2,
    )


@pytest.mark.parametrize("is_renumbered", [False, True])
def test_repope_comes_in_as_an_update_of_pope(command, shared, tmp_path, is_renumbered):
    keys = {}
    for name in ("pope", "repope"):
        for path in (shared / "benchmarks" / name).glob("*.json"):
            rows = [json.loads(line) for line in path.read_text().splitlines()]
            task = path.stem.rpartition("_")[2]
            keys[name, task] = {row["question_id"]: row for row in rows}
            if is_renumbered:
                rows = [row | {"question_id": number} for number, row in enumerate(rows, 1)]
            shutil.move(write_rows(tmp_path / name / "rows.jsonl", rows), tmp_path / name / path.name)
    (images := tmp_path / "images").mkdir()
    for name in {row["image"] for rows in keys.values() for row in rows.values()}:
        (images / name).write_bytes(png())
    fates = {}
    for task in ("adversarial", "popular", "random"):
        now = {(row["image"], row["text"]): row["label"] for row in keys["repope", task].values()}
        for number, row in keys["pope", task].items():
            label = now.get((row["image"], row["text"]))
            fates[f"{task}-{number}"] = label and label == row["label"]

    assert command("import", tmp_path / "pope", "--name", "d", "--image-root", images).code == 0
    dataset = Dataset.objects.get()
    study = reviewed(dataset, sample=25, reviewers=["A"], reviews_per_item=1)
    seen = dict(study.items.values_list("instance__key", "instance"))
    rule_instance(dataset.instances.get(key=next(key for key in fates if fates[key] is None)), "invalid")
    report = command("import", tmp_path / "repope", "--name", "d", "--update", "--image-root", images).json
    expected = list(fates.values())
    assert counts(report) == (expected.count(True), expected.count(False), 0, 0, expected.count(None))
    labels = Labels(dataset)
    passed = {
        each.pk for each in dataset.instances.filter(pk__in=seen.values()) if labels.tally(each).complete
    }
    assert passed == {pk for key, pk in seen.items() if fates[key]} != set()
    assert dataset.instances.count() == sum(len(rows) for (name, _), rows in keys.items() if name == "repope")


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("A,B,answer\nx,y,A\nx,y,B", "A,B,C,answer\nx,y,,A\nx,y,z,B", (1, 0, 1, 0, 0)),
        ("A,B,answer\nx,y,A\nx,y,B", "A,B,answer\nx,y,x\nx,y,y", (2, 0, 0, 0, 0)),
        ("A,B,C,answer\nx,y,z,A\nx,y,z,B", "A,B,C,answer\nx,y,z,A\nx,y,z,A", (1, 1, 0, 0, 0)),
    ],
    ids=["a further option", "keys in another spelling", "a column that was passed over"],
)
def test_the_datasets_recipe_follows_its_source(command, tmp_path, first, second, expected):
    table = tmp_path / "quiz.csv"
    for text, options in ((first, ["--map", "options=A,B"]), (second, ["--update"])):
        lines = zip(["question", "One?", "Two?"], text.splitlines(), strict=True)
        table.write_text("\n".join(map(",".join, lines)))
        finished = command("import", table, "--name", "d", *options)
        assert finished.code == 0, finished.err
    assert (counts(finished.json), finished.json["notes"][0]) == (
        expected,
        "Read by the dataset's own recipe.",
    )


def test_the_preview_counts_the_rulings_on_rows_that_change(source):
    dataset = source.first(FIRST)
    for key in ("same", "reworded"):
        rule_instance(dataset.instances.get(key=key), "invalid")
    assert source.update(SECOND, "--dry-run")["ruled"] == 1
