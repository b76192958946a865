import pytest
from django.test import Client
from django.utils import timezone

from review.models import Assignment
from tests.support.reviewing import ApiReviewer, open_study

PROLIFIC = "?PROLIFIC_PID=5f1a&STUDY_ID=60aa&SESSION_ID=77c1"
AGREE = {"consent": "on"}


@pytest.fixture
def study():
    return open_study(
        reviewers=[],
        max_participants=2,
        max_items_per_reviewer=2,
        consent_text="We keep your answers.",
        completion_url="https://example.org/done?cc=C0DE",
        completion_code="C0DE",
    )


def test_nobody_joins_without_consent(study, client):
    assert "We keep your answers." in client.get(study.join_path).text
    assert client.post(study.join_path).status_code == 400
    assert not study.reviewers.exists()


def test_the_cap_holds_and_one_browser_is_one_participant(study, client):
    link = client.post(study.join_path, AGREE).url
    assert client.post(study.join_path, AGREE).url == client.get(study.join_path).url == link
    assert Client().post(study.join_path, AGREE).url != link
    assert Client().post(study.join_path, AGREE).status_code == 409
    assert study.reviewers.count() == 2


def test_a_prolific_participant_gets_the_completion_code_only_at_the_end(study, client):
    link = client.post(study.join_path + PROLIFIC, AGREE).url
    joined = study.reviewers.get()
    assert (joined.prolific_pid, joined.consented_to) == ("5f1a", "We keep your answers.")
    reviewer = ApiReviewer(joined)
    reviewer.review()
    assert "C0DE" not in client.get(link).text
    reviewer.review()
    assert 'href="https://example.org/done?cc=C0DE"' in client.get(link).text


def test_a_participants_id_alone_does_not_open_their_work(study):
    link = Client().post(study.join_path + PROLIFIC, AGREE).url
    assert Client().get(study.join_path + PROLIFIC).url == link
    assert Client().post(f"{study.join_path}?PROLIFIC_PID=5f1a", AGREE).status_code == 409


def test_an_unfilled_prolific_placeholder_is_named(study, client):
    assert "not filled in" in client.get(study.join_path + "?PROLIFIC_PID={{%25PROLIFIC_PID%25}}").text


def test_the_link_is_off_by_default(client):
    assert client.get(open_study(slug="private").join_path).status_code == 404


def test_sending_the_form_twice_makes_one_participant(study):
    form = AGREE | {"ticket": Client().get(study.join_path).context["ticket"]}
    assert Client().post(study.join_path, form).url == Client().post(study.join_path, form).url
    assert study.reviewers.count() == 1


def join(study):
    Client().post(study.join_path)
    return ApiReviewer(study.reviewers.last())


def test_an_abandoned_claim_does_not_shut_the_link():
    study = open_study(slug="one", size=1, reviewers=[], reviews_per_item=1, max_participants=5)
    join(study).take()
    assert Client().get(study.join_path).status_code == 409
    Assignment.objects.update(expires_at=timezone.now())
    assert join(study).review()


def test_a_participant_need_not_wait_on_anothers_claim_for_the_code(client):
    study = open_study(
        slug="two", size=2, reviewers=[], reviews_per_item=1, max_participants=2, completion_code="C0DE"
    )
    join(study).take()
    join(study).review()
    page = client.post(f"{study.reviewers.last().invite_path}next/").text
    assert "held by others" in page and "C0DE" in page


def test_a_crowd_of_exactly_the_right_size_finishes():
    study = open_study(slug="exact", size=12, reviewers=[], max_participants=6, max_items_per_reviewer=4)
    assert [len(join(study).review_all()) for _ in range(6)] == [4] * 6
