import pytest

from pixelproof.apps.catalog.models import Dataset
from review.models import Assignment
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
    def run(text):
        (tmp_path / "ratings.csv").write_text(text)
        return command("study", "import-ratings", "study", tmp_path / "ratings.csv")

    return run


def test_imported_ratings_count_once_and_fill_their_slots(bring, command, study):
    assert bring(GOOD).json == {"imported": 3, "already_there": 0}
    assert bring(GOOD).json == {"imported": 0, "already_there": 3}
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


@pytest.mark.parametrize("path", ["/studies/study/manage/", "/api/v1/studies/study/ratings/"])
def test_by_upload(study, organiser, tmp_path, path):
    (tmp_path / "ratings.csv").write_text(GOOD)
    with (tmp_path / "ratings.csv").open() as file:
        organiser.post(path, {"action": "import", "file": file})
    assert Assignment.objects.filter(imported=True).count() == 3
