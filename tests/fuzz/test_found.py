"""What the longer runs have found, kept as examples."""

import pytest

from tests.reviewing import open_study

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize("path", ["/admin/jobs/job/?q=a%00b", "/api/v1/worlds/a%00b/"])
def test_a_nul_in_an_address_is_refused(organiser, path):
    reply = organiser.get(path)
    assert (reply.status_code, "NUL" in reply.text) == (400, True)


def test_a_nul_in_a_reason_is_refused_and_excludes_nobody(organiser):
    study = open_study()
    form = {"name": "A", "action": "exclude", "reason": "a\0b"}
    assert "NUL" in organiser.post("/studies/study/manage/", form, follow=True).text
    assert not study.reviewers.exclude(excluded_at=None).exists()


@pytest.mark.parametrize(("path", "chosen"), [("auth/group", "one"), ("authtoken/tokenproxy", "a\0b")])
def test_an_action_on_something_that_is_no_id_is_refused(organiser, path, chosen):
    reply = organiser.post(f"/admin/{path}/", {"action": "delete_selected", "_selected_action": chosen})
    assert reply.status_code == 400
