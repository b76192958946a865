import pytest

from pixelproof.apps.catalog.models import Dataset, Instance, Standing
from pixelproof.apps.catalog.params import FOR_TRAINING, Export
from pixelproof.apps.catalog.services.datasets import terms_of
from pixelproof.apps.catalog.services.exporting import export_dataset
from pixelproof.apps.catalog.services.final_label import Purpose
from pixelproof.apps.catalog.services.labels import Labels
from pixelproof.apps.jobs.earlier import upgraded
from pixelproof.formats.writing import WRITERS
from tests.support.factories import make_instance
from tests.support.importing import stored

CORE = ("key", "image__pixels_sha256", "question", "options", "answer", "answer_kind", "task", "profile")
CORE += (
    "more_images",
    "accepted_answers",
    "unit",
    "precision",
    "tolerance",
    "content_hash",
    "dataset__metric",
)
DETAILS = ("experiment", "difficulty", "seed", "scene", "scene_key", "family", "decision", "extra")


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("format", WRITERS)
def test_import_reads_an_export_back_and_that_exports_to_the_same_bytes(command, awkward, export, format):
    awkward.not_for_training = format not in FOR_TRAINING
    awkward.metric = "anls"
    awkward.save()
    first = export(format, "d", "out", "--images", "original")
    assert command("import", first, "--name", "back").json["problems"] == []
    fields = CORE if format in FOR_TRAINING else CORE + DETAILS
    assert stored(*fields, dataset="back") == stored(*fields)
    assert terms_of(Dataset.objects.get(name="back")) == terms_of(awkward)
    assert contents(export(format, "back", "again", "--images", "original")) == contents(first)


@pytest.mark.parametrize("format", [format for format in WRITERS if format not in FOR_TRAINING])
def test_a_recorded_export_leaves_nothing_out_and_carries_the_rulings(command, export, format):
    dataset = Dataset.objects.create(name="d")
    make_instance(dataset, ruling="invalid")
    make_instance(dataset, ruling="corrected", corrected_answer="no")
    make_instance(dataset, task="doubted")
    make_instance(dataset, task="flipped")
    Standing.objects.create(dataset=dataset, task="doubted", audit="suspect")
    Standing.objects.create(dataset=dataset, task="flipped", ruling="corrected", corrections={"yes": "no"})
    command("import", export(format, "d", "out", "--labels", "recorded"), "--name", "back")
    labels = Labels(Dataset.objects.get(name="back"))
    back = Instance.objects.filter(dataset__name="back").order_by("pk")
    assert [
        (each.answer, labels.final(each).answer, labels.final(each, Purpose.RELEASE).left_out)
        for each in back
    ] == [
        ("yes", "yes", "ruled invalid"),
        ("yes", "no", ""),
        ("yes", "yes", "its task is suspect"),
        ("yes", "no", ""),
    ]


def test_a_folder_that_holds_files_is_left_alone(command, awkward, tmp_path):
    (tmp_path / "mine.txt").write_text("keep")
    finished = command("export", "d", "--format", "jsonl", "--out", tmp_path)
    assert (finished.code, [path.name for path in tmp_path.iterdir()]) == (2, ["mine.txt"])


def test_a_failed_export_names_its_cause_and_leaves_no_folder(command, awkward, tmp_path):
    make_instance(awkward, key="wide", options=[f"o{n}" for n in range(27)], answer="o0")
    finished = command("export", "d", "--format", "vlmevalkit", "--out", tmp_path / "out")
    assert (finished.code, "'wide' has 27 options" in finished.err, (tmp_path / "out").exists()) == (
        2,
        True,
        False,
    )


@pytest.mark.parametrize("format", WRITERS)
def test_a_dataset_without_images_comes_back(command, export, format):
    make_instance(Dataset.objects.create(name="d"), images=0)
    assert command("import", export(format), "--name", "back").json["problems"] == []
    assert stored(*CORE, dataset="back") == stored(*CORE)


@pytest.mark.parametrize("format", [format for format in WRITERS if format not in FOR_TRAINING])
def test_a_row_stays_out_although_the_cause_does_not_travel_with_it(command, export, format):
    dataset = Dataset.objects.create(name="d")
    draft = make_instance(Dataset.objects.create(name="drafts"), ruling="invalid")
    make_instance(dataset, draft=draft, ruling="valid")
    make_instance(dataset, answer="E", defect="the answer is not among the options")
    make_instance(dataset, answer="E", defect="likewise", ruling="corrected", corrected_answer="no")
    make_instance(dataset, options=[], answer_kind="text", ruling="valid", added_answers=["yeah"])
    assert command("import", export(format, "d", "out", "--labels", "recorded"), "--name", "back").code == 0
    labels = Labels(Dataset.objects.get(name="back"))
    back = Instance.objects.filter(dataset__name="back").order_by("pk")
    assert [
        (bool(labels.final(each, Purpose.RELEASE).left_out), labels.final(each).target.accepted)
        for each in back
    ] == [
        (True, ("yes",)),
        (True, ("E",)),
        (False, ("no",)),
        (False, ("yes", "yeah")),
    ]


def test_an_export_under_way_shows_nothing_and_what_a_kill_left_is_cleared(awkward, tmp_path):
    out, seen = tmp_path / "out", set()
    (out / ".unfinished").mkdir(parents=True)
    (out / ".unfinished" / "stale.jsonl").write_text("{}")
    export_dataset(
        Export(dataset=awkward.name, format="jsonl"), out=out, progress=lambda *_: seen.update(out.iterdir())
    )
    assert seen == {out / ".unfinished"}
    assert sorted(path.name for path in out.iterdir()) == ["images", "manifest.jsonl"]


def test_recorded_labels_are_refused_for_training_unless_an_old_job_stored_them(command, awkward, tmp_path):
    done = command("export", "d", "--format", "sft", "--labels", "recorded", "--out", tmp_path / "out")
    assert (done.code, "--labels final" in done.err, (tmp_path / "out").exists()) == (2, True, False)
    old = {"name": "d", "format": "sft", "labels": "recorded"}
    assert [upgraded("export", old | {"format": each})["labels"] for each in ("sft", "jsonl")] == [
        "final",
        "recorded",
    ]


def test_an_export_that_would_hold_nothing_says_why(command, tmp_path):
    make_instance(Dataset.objects.create(name="d"), ruling="invalid")
    done = command("export", "d", "--format", "parquet", "--out", tmp_path / "out")
    assert (done.code, "1 (ruled invalid)" in done.err) == (2, True)
