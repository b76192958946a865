import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from pixelproof.apps.catalog.models import Dataset
from review.models import Assignment, Verdict
from review.services import outside_ratings
from tests.support.factories import make_instance
from tests.support.reviewing import cast, open_study

GOOD = "item;reviewer;label;answer\none;X;valid;yes\none;Y;Image, answer;can't tell\ntwo;X;flagged;\n"


@pytest.fixture
def study():
    dataset = Dataset.objects.create(name="d")
    for key in ("one", "two"):
        make_instance(dataset, key=key)
    return open_study(dataset=dataset)


@pytest.fixture
def bring(command, tmp_path, study):
    def run(text, *options):
        (tmp_path / "ratings.csv").write_text(text)
        return command("study", "import-ratings", "study", tmp_path / "ratings.csv", *options)

    return run


def test_imported_ratings_count_once_and_fill_their_slots(bring, command, study):
    found = {"categories": ["valid", "Image, answer", "flagged"], "warnings": [], "layout": "long"}
    found["read_as"] = {name: name for name in ("item", "reviewer", "label", "answer")}
    assert bring(GOOD).json == {"imported": 3, "already_there": 0} | found
    assert bring(GOOD).json == {"imported": 0, "already_there": 3} | found
    assert len(cast(study)[0].review_all()) == 1
    report = command("study", "report", "study").json
    assert (report["instances"], report["flagged_by_one"], report["cannot_tell"]) == (2, 2, 1)
    assert report["answers"]["percent_agreement"]["n"] == 1, (
        "a rating without an answer is not “I can't tell”"
    )


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("three;X;valid;", "no instance with the id 'three'"),
        ("two;Y;1;", "the label '1'"),
        ("two;Y;valid;perhaps", "not a possible answer"),
        ("one;Z;valid;", "already has all its reviews"),
    ],
)
def test_one_bad_row_imports_nothing(bring, study, row, cause):
    refused = bring(f"{GOOD}{row}\n")
    assert (refused.code, "row 5" in refused.err, cause in refused.err) == (2, True, True)
    assert (Assignment.objects.count(), study.reviewers.count()) == (0, 2)


def test_a_column_for_each_reviewer_finds_them_in_any_spelling(bring, study):
    assert (
        bring("item,a,X\none,valid,image\n\uff54\uff57\uff4f,flagged,NA\n", "--missing", "NA").json[
            "imported"
        ]
        == 3
    )
    assert list(study.reviewers.values_list("name", "done_count")) == [("A", 2), ("B", 0), ("X", 1)]
    assert sorted(Verdict.objects.values_list("assignment__reviewer__name", "valid", "flag_image")) == [
        ("A", False, False),
        ("A", True, False),
        ("X", False, True),
    ]


def test_an_import_that_a_reviewer_overtakes_says_how_far_it_came(bring, study, monkeypatch):
    def overtaken(rows, size):
        for at, row in enumerate(rows):
            if at == 2:
                study.items.update(open_slots=0)
            yield [row]

    monkeypatch.setattr(outside_ratings, "in_batches", overtaken)
    assert "stopped after 2 reviews" in bring(GOOD).err
    assert (Assignment.objects.count(), study.log.first().detail) == (2, "2 reviews")


@pytest.mark.parametrize("path", ["/studies/study/ratings/", "/api/v1/studies/study/ratings/"])
def test_by_upload(study, organiser, tmp_path, path):
    (tmp_path / "ratings.csv").write_text(GOOD)
    with (tmp_path / "ratings.csv").open() as file:
        organiser.post(path, {"file": file})
    assert Assignment.objects.filter(imported=True).count() == 3


def test_the_page_names_its_own_field_and_no_flag(study, organiser):
    file = SimpleUploadedFile("ratings.csv", GOOD.replace("X", "Zoë").encode("cp1252"))
    page = organiser.post("/studies/study/ratings/", {"file": file}, follow=True).text
    assert "encoding with “Encoding”" in page and "--encoding" not in page


def test_a_studys_own_reviews_come_into_another_unchanged(bring, command, study, tmp_path):
    bring(
        "item;reviewer;label;answer;note\none;=X;valid;yes;-dim\none;Y;Image, answer;can't tell;\ntwo;Y;flagged;;\n"
    )
    command("study", "export", "study", "--out", tmp_path / "out")
    again = open_study(dataset=study.dataset, slug="again")
    assert command("study", "import-ratings", "again", tmp_path / "out" / "reviews.csv").json["imported"] == 3
    said = (
        "item__instance",
        "reviewer__name",
        "valid",
        "flag_image",
        "flag_answer",
        "answer",
        "answer_matches",
        "note",
    )
    first, second = (
        set(Assignment.objects.filter(item__study=each).values_list(*said)) for each in (study, again)
    )
    assert first == second


def test_counts_cannot_become_reviews(bring):
    assert "who gave each rating" in bring("item,valid,flagged\none,2,0\n", "--layout", "counts").err
