import csv
from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from pixelproof.apps.catalog.models import Dataset, Instance
from pixelproof.apps.catalog.services.final_label import Purpose
from pixelproof.apps.catalog.services.labels import Labels
from review.adjudication.errata import errata_of
from review.models import Ruling
from tests.support.factories import make_instance
from tests.support.forms import form_in
from tests.support.rulings import rule_instance, rule_world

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
    for each in dataset.instances.all():
        twin.instances.filter(key=each.key).update(image=each.image, more_images=each.more_images)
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


def finals(dataset):
    labels = Labels(dataset)
    return {
        each.key: labels.final(each).left_out or labels.final(each).answer for each in dataset.instances.all()
    }


def test_an_old_table_undoes_no_later_ruling_unless_it_is_told_to(command, table):
    dataset = benchmark("bench")
    table.write_text(f"{TABLE}idle,withdrawn,,,,,,,,\n")
    idle = make_instance(dataset, key="idle")
    command("errata", "import", "bench", table)
    as_imported, of = finals(dataset), {each.key: each for each in dataset.instances.all()}
    rule_instance(of["key"], "withdrawn")
    rule_instance(of["vague"], "rewritten", question="Is it a disc?")
    rule_instance(of["blur"], "invalid", category="unclear_question")
    rule_instance(idle, "invalid")
    later, count = finals(dataset), Ruling.objects.count()

    again = command("errata", "import", "bench", table).json
    assert (again["rulings"], again["overtaken"], "--overrule" in again["warnings"][0]) == (
        0,
        ["key", "vague", "idle"],
        True,
    )
    assert (finals(dataset), Ruling.objects.count()) == (later, count)
    assert command("errata", "import", "bench", table, "--overrule").json["rulings"] == 3
    assert [finals(dataset)[key] for key in ("key", "idle")] == [as_imported["key"], as_imported["idle"]]


def test_an_old_export_does_not_bring_back_what_followed_from_a_copy_or_a_world(command, db, tmp_path):
    dataset = Dataset.objects.create(name="bench")
    first, flipped = make_instance(dataset, key="first"), make_instance(dataset, key="flipped", task="other")
    make_instance(dataset, key="copy", image=first.image)
    rule_instance(first, "corrected", answer="no", reason="It is square.")
    rule_world(flipped, "corrected", corrections={"yes": "no"})
    assert [(each.ruled_on, each.reason) for each in errata_of(dataset)][::2] == [
        ("instance", "It is square."),
        ("copy", "It is square."),
    ]
    command("errata", "export", "bench", "--out", tmp_path)
    assert command("errata", "import", "bench", tmp_path / "errata.csv").json["unchanged"] == 3
    rule_instance(first, "valid")
    rule_world(flipped, "withdrawn")
    assert len(command("errata", "import", "bench", tmp_path / "errata.csv").json["overtaken"]) == 3
    assert set(finals(dataset).values()) == {"yes"}


def test_a_stale_preview_is_refused_and_drawn_anew(organiser):
    dataset = benchmark("bench")
    path, other = f"/adjudication/datasets/{dataset.pk}/errata/", make_instance(dataset)
    form = form_in(organiser.post(path, {"file": SimpleUploadedFile("known.csv", TABLE.encode())}))
    rule_instance(dataset.instances.get(key="key"), "invalid")
    refused = organiser.post(path, form | {"apply": ""})
    assert (refused.status_code, "in place of invalid" in refused.text, Ruling.objects.count()) == (
        409,
        True,
        1,
    )
    rule_instance(other, "invalid")  # the table does not name it
    assert organiser.post(path, form_in(refused) | {"apply": ""}).status_code == 302


def test_a_column_that_is_not_known_is_named(command, db):
    cases = Path(__file__).parents[2] / "cases" / "errata"
    command("import", cases / "sums.csv", "--name", "sums", "--map", "image=")
    words = ("errata", "import", "sums", cases / "other-column-name.csv")
    done = command(*words)
    assert (done.code, "'accepted_answers'" in done.err, Ruling.objects.exists()) == (2, True, False)
    assert command(*words, "--ignore-column", "Accepted answers").json["rulings"] == 1


def test_the_export_keeps_the_users_own_table(command, db, tmp_path):
    benchmark("bench")
    (mine := tmp_path / "errata.csv").write_text(TABLE)
    done = command("errata", "export", "bench", "--out", tmp_path)
    assert (done.code, mine.read_text(), (tmp_path / "errata.html").exists()) == (2, TABLE, False)


def test_the_pages_make_no_query_per_row(organiser):
    def queries(size):
        dataset, rows = Dataset.objects.create(name=str(size)), ["id,ruling,answer,accepted,question"]
        for number in range(size):
            for kind, said in {
                "a": "corrected,no,,",
                "b": "corrected,,no,",
                "c": "rewritten,,,A disc?",
                "d": "invalid,,,",
            }.items():
                ruled = make_instance(dataset, key=f"{kind}{number}", images=2, scene_key=f"{kind}{number}")
                make_instance(dataset, image=ruled.image, scene_key=ruled.scene_key, question="Is it flat?")
                rows.append(f"{ruled.key},{said}")
        root = f"/adjudication/datasets/{dataset.pk}/errata"
        with CaptureQueriesContext(connection) as made:
            for _ in range(2):
                preview = organiser.post(
                    f"{root}/", {"file": SimpleUploadedFile("a.csv", "\n".join(rows).encode())}
                )
                assert organiser.post(f"{root}/", form_in(preview) | {"apply": ""}).status_code == 302
            assert {organiser.get(root + end).status_code for end in ("/", ".csv", ".html")} == {200}
        assert len(errata_of(dataset)) == 6 * size
        return len(made)

    queries(2)  # so that both have another dataset's rulings to look through
    assert queries(1) >= queries(5)
