"""What the longer runs have found, kept as examples."""

import json
import zipfile

import pytest

from review.models import Assignment
from tests.support.reviewing import open_study

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize("path", ["/admin/jobs/job/?q=a%00b", "/api/v1/worlds/a%00b/"])
def test_a_nul_in_an_address_is_refused(organiser, path):
    reply = organiser.get(path)
    assert (reply.status_code, "NUL" in reply.text) == (400, True)


def test_a_nul_in_a_reason_is_refused_and_excludes_nobody(organiser):
    study = open_study()
    form = {"name": "A", "action": "exclude", "reason": "a\0b", "confirmed": ""}
    assert "NUL" in organiser.post("/studies/study/manage/", form, follow=True).text
    assert not study.reviewers.exclude(excluded_at=None).exists()


@pytest.mark.parametrize(("path", "chosen"), [("auth/group", "one"), ("authtoken/tokenproxy", "a\0b")])
def test_an_action_on_something_that_is_no_id_is_refused(organiser, path, chosen):
    reply = organiser.post(f"/admin/{path}/", {"action": "delete_selected", "_selected_action": chosen})
    assert reply.status_code == 400


def test_a_rating_whose_note_ends_in_half_an_emoji_is_imported(command, tmp_path):
    rating = {
        "item": open_study().items.first().instance.key,
        "reviewer": "C",
        "label": "valid",
        "note": "Fine \ud83d",
    }
    (tmp_path / "ratings.jsonl").write_text(json.dumps(rating))
    assert command("study", "import-ratings", "study", tmp_path / "ratings.jsonl").code == 0
    assert Assignment.objects.get().note == "Fine ?"


def test_an_inspect_log_that_has_lost_bytes_is_called_damaged(command, tmp_path):
    with zipfile.ZipFile(log := tmp_path / "log.eval", "w") as archive:
        archive.writestr("header.json", "{}" + " " * 100)
    log.write_bytes(log.read_bytes().replace(b" " * 100, b""))
    assert "damaged" in command("predictions", "import", log, "--dataset", open_study().dataset.name).err
