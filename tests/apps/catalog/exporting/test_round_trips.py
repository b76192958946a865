import pytest

from pixelproof.apps.catalog.models import Dataset, Instance, Standing
from pixelproof.apps.catalog.services.datasets import terms_of
from pixelproof.apps.catalog.services.exporting import FORMATS
from pixelproof.apps.catalog.services.labels import Labels
from pixelproof.formats.writing import FOR_TRAINING
from tests.support.factories import make_instance
from tests.support.importing import stored

CORE = ("key", "image", "question", "options", "answer", "answer_kind", "task", "profile")
DETAILS = ("experiment", "difficulty", "seed", "scene", "scene_key", "family", "decision", "extra")


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("format", FORMATS)
def test_import_reads_an_export_back_and_that_exports_to_the_same_bytes(command, awkward, export, format):
    awkward.not_for_training = format not in FOR_TRAINING
    awkward.save()
    first = export(format)
    assert command("import", first, "--name", "back").json["problems"] == []
    fields = CORE if format in FOR_TRAINING else CORE + DETAILS
    assert stored(*fields, dataset="back") == stored(*fields)
    assert terms_of(Dataset.objects.get(name="back")) == terms_of(awkward)
    assert contents(export(format, "back", "again")) == contents(first)


@pytest.mark.parametrize("format", [format for format in FORMATS if format not in FOR_TRAINING])
def test_a_plain_export_leaves_nothing_out_and_carries_the_rulings(command, export, format):
    dataset = Dataset.objects.create(name="d")
    make_instance(dataset, ruling="invalid")
    make_instance(dataset, ruling="corrected", corrected_answer="no")
    make_instance(dataset, task="doubted")
    make_instance(dataset, task="flipped")
    Standing.objects.create(dataset=dataset, task="doubted", audit="suspect")
    Standing.objects.create(dataset=dataset, task="flipped", ruling="corrected", corrections={"yes": "no"})
    command("import", export(format), "--name", "back")
    standings = Labels(Dataset.objects.get(name="back"))
    back = Instance.objects.filter(dataset__name="back").order_by("pk")
    assert [(each.answer, standings.answer(each), standings.exclusion(each)) for each in back] == [
        ("yes", "yes", "ruled invalid"),
        ("yes", "no", ""),
        ("yes", "yes", "its world is suspect"),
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
