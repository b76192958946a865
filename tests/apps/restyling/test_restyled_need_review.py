import pytest

from pixelproof.apps.catalog.models import Dataset, Standing
from review.models import Assignment
from tests.support.factories import make_dataset
from tests.support.releasing import reasons, released
from tests.support.reviewing import cast, open_study


@pytest.fixture
def styled(mazes, restyle):
    restyle()
    return Dataset.objects.get(name="d-restyled")


def key_of(assignment):
    return Assignment.objects.get(key=assignment).item.instance.key


def test_only_a_full_review_without_a_flag_or_a_ruling_lets_one_in(styled, release, command):
    assert "restyled and not fully reviewed" in command("release", styled.name, "--version", "0").err
    first, second = cast(open_study(dataset=styled))
    flagged = key_of(first.review(flags=["image"]))
    first.review_all()
    assert command("release", styled.name, "--version", "0").code == 2  # one review each is not enough
    second.review_all()
    out = release(styled.name)
    assert reasons(out) == {flagged: "restyled, flagged and not ruled on"} and len(released(out)) == 2
    assert "No inverse program has read these images" in (out / "README.md").read_text()
    styled.instances.filter(key=flagged).update(ruling="valid")
    assert len(released(release(styled.name))) == 3


def test_what_is_found_out_about_a_draft_reaches_its_restyled_instance(mazes, styled, release, command):
    for reviewer in cast(open_study(dataset=styled)):
        reviewer.review_all()
    invalid, mended, _ = styled.instances.order_by("pk")
    mazes.instances.filter(pk=invalid.draft_id).update(ruling="invalid")
    mazes.instances.filter(pk=mended.draft_id).update(ruling="corrected", corrected_answer="no")
    Dataset.objects.filter(pk=mazes.pk).update(not_for_training=True)
    out = release(styled.name)
    assert reasons(out) == {
        invalid.key: "restyled from a draft that is left out: ruled invalid",
        mended.key: "restyled, and its answer is no longer its draft's",
    }
    assert released(out, "not_for_training") == [True]
    Standing.objects.create(dataset=mazes, task="maze", audit="suspect")
    assert "its task is suspect" in command("release", styled.name, "--version", "9").err


def test_an_export_and_an_import_are_no_way_round_review(styled, command, tmp_path):
    command("export", styled.name, "--format", "parquet", "--labels", "recorded", "--out", tmp_path / "out")
    command("import", tmp_path / "out", "--name", "back")
    assert "3 (restyled and not fully reviewed)" in command("release", "back", "--version", "1").err


@pytest.mark.parametrize("scene_key", ["", "scene"])
def test_a_study_never_holds_both_a_draft_and_its_restyled_instance(db, restyle, scene_key):
    dataset = make_dataset("d", 1, task="maze", scene_key=scene_key)
    restyle("--into", "d")
    restyle("--into", "d", "--take", 2)
    assert dataset.instances.count() == 3
    assert open_study(dataset=dataset).items.count() == 1
