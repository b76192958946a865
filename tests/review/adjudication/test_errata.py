import csv

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from pixelproof.apps.catalog.models import Dataset, Instance
from pixelproof.apps.catalog.services.labels import Labels, Purpose
from review.models import Ruling
from tests.support.factories import make_instance
from tests.support.forms import form_in

TABLE = """\
ID,Ruling,answer,accepted,question,options,category,reason,note,source
key,Corrected,B,,,,Wrong key,<b>It is</b> square: $x^2$,private words,a reader
open,corrected,=y,"[""1/2""]",,,several-right,,,
vague,rewritten,oval,,Which shape is it?,"['round', 'oval']",unclear question,,,
blur,invalid,,,,,bad_image,,,
fine,valid,yes,,Is it round?,,,,,
"""


def benchmark(name):
    dataset = Dataset.objects.create(name=name)
    for key in ("key", "vague", "blur", "fine"):
        make_instance(dataset, key=key, images=2 if key == "vague" else 1)
    make_instance(dataset, key="open", images=0, options=[], answer_kind="text", answer="x")
    return dataset


def outcome(dataset):
    labels = Labels(dataset)
    return {
        each.key: labels.final(each, Purpose.RELEASE).left_out
        or (each.question, labels.final(each).target.accepted, labels.verification(each))
        for each in dataset.instances.all()
    }


@pytest.fixture
def table(db, tmp_path):
    (path := tmp_path / "known.csv").write_text(TABLE)
    return path


def test_known_faults_come_in_once_and_go_out_again_without_private_notes(command, table, tmp_path):
    dataset, twin = benchmark("bench"), benchmark("twin")
    assert command("errata", "import", "bench", table, "--dry-run").json["rulings"] == 5
    assert not Ruling.objects.exists()
    assert [command("errata", "import", "bench", table).json["rulings"] for _ in range(2)] == [5, 0]
    assert outcome(dataset) == {
        "key": ("Is it round?", ("no",), "corrected"),
        "open": ("Is it round?", ("=y", "1/2"), "corrected"),
        "vague": "superseded by a rewritten question",
        "vague-rewritten": ("Which shape is it?", ("oval",), "unreviewed"),
        "blur": "ruled invalid",
        "fine": ("Is it round?", ("yes",), "passed"),
    }
    assert (
        Instance.objects.get(key="vague-rewritten").image_ids == dataset.instances.get(key="vague").image_ids
    )

    assert command("errata", "export", "bench", "--out", tmp_path / "out").json["errata"] == 4
    page, sheet = ((tmp_path / "out" / f"errata.{kind}").read_text("utf-8-sig") for kind in ("html", "csv"))
    assert "private words" not in page + sheet
    assert "&lt;b&gt;It is" in page and "<math" in page and page.count("data:image/jpeg") == 4
    assert {row["id"]: row["answer"] for row in csv.DictReader(sheet.splitlines())}["open"] == "'=y"

    command("errata", "import", "twin", tmp_path / "out" / "errata.csv")
    assert outcome(twin) == outcome(dataset) | {"fine": ("Is it round?", ("yes",), "unreviewed")}


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("nowhere,invalid,,,,,,,,", "no instance with the id 'nowhere'"),
        ("key,invalid,,,,,,,,", "Row 2 rules otherwise"),
        ("more,wrong,,,,,,,,", "A ruling is one of"),
        ("more,corrected,maybe,,,,,,,", "not a possible answer"),
        ("more,invalid,,,,,typo,,,", "no category 'typo'"),
        ("more,rewritten,,,,round or oval,,,,", "as a list"),
        ("more,rewritten,,,,\"['round', 'oval']\",,,,", "Give the right answer too"),
        ("more,rewritten,,,Is <image 2> round?,,,,,", "has 1 image"),
        ("more,rewritten,no,,,,,,,", "needs a new question"),
    ],
)
def test_one_bad_row_stops_all(command, table, row, cause):
    make_instance(benchmark("bench"), key="more")
    table.write_text(f"{TABLE}{row}\n")
    done = command("errata", "import", "bench", table)
    assert done.code == 2 and "Row 7" in done.err and cause in done.err
    assert not Ruling.objects.exists() and Instance.objects.count() == 6


def test_a_rewrite_counts_once_it_is_seen_and_goes_when_it_is_withdrawn(command, db):
    dataset = benchmark("bench")

    def rule(key, *words):
        assert command("adjudicate", "instance", "bench", key, *words).code == 0
        return outcome(dataset)

    rule("vague", "rewritten", "--question", "Is it a disc?")
    assert rule("vague-rewritten", "valid")["vague-rewritten"] == ("Is it a disc?", ("yes",), "rewritten")
    again = rule("vague", "rewritten", "--question", "Is it a circle?")
    assert (again["vague-rewritten"], again["vague-rewritten-2"][0]) == (
        "a rewrite that was withdrawn",
        "Is it a circle?",
    )
    back = rule("vague", "withdrawn")
    assert (back["vague"][0], back["vague-rewritten-2"]) == ("Is it round?", "a rewrite that was withdrawn")


def test_the_page_previews_before_it_rules_and_the_api_does_the_same(organiser, table):
    first, second = benchmark("bench"), benchmark("twin")
    path = f"/adjudication/datasets/{first.pk}/errata/"
    preview = organiser.post(path, {"file": SimpleUploadedFile("known.csv", TABLE.encode())})
    assert "Would make 5 rulings" in preview.text and not Ruling.objects.exists()
    assert "Made 5 rulings" in organiser.post(path, form_in(preview) | {"apply": ""}, follow=True).text

    path = f"/api/v1/adjudication/datasets/{second.pk}/errata/"
    assert (
        organiser.post(path, {"file": SimpleUploadedFile("known.csv", TABLE.encode())}).json()["rulings"] == 5
    )
    assert organiser.get(path).json()["count"] == 4 and outcome(first) == outcome(second)
