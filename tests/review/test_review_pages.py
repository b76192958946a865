import re

import pytest
from django.test import Client

from review.models import Assignment, Verdict
from review.services import reviewers
from review.services.studies import set_status
from tests.support.factories import make_dataset
from tests.support.reviewing import cast, open_study


@pytest.fixture
def htmx():
    return Client(headers={"HX-Request": "true"})


def shown():
    return Assignment.objects.get(state__in=["shown", "answered"]).key


def test_a_link_preview_claims_nothing_and_leaves_the_link_working(first, client):
    assert client.head(first.link).status_code == 200
    assert "Reviewing as <strong>A</strong>" in client.get(first.link).text
    assert not Assignment.objects.exists()


def test_a_whole_review_works_without_script(first, client):
    assert "Step 1 of 2" in client.post(f"{first.link}next/", follow=True).text
    key = shown()
    assert "They match" in client.post(f"{first.link}{key}/answer/", {"answer": "yes"}, follow=True).text
    assert "1 of 4" in client.post(f"{first.link}{key}/verdict/", follow=True).text


def test_the_clock_of_the_reserved_assignment_starts_when_it_is_shown(first, htmx):
    panel = htmx.post(f"{first.link}next/").text
    reserved = Assignment.objects.get(state="reserved")
    assert f'data-following="{first.link}{reserved.key}/image/"' in panel
    assert reserved.shown_at is None
    done = Assignment.objects.get(key=first.review())
    assert first.take() == str(reserved.key)
    reserved.refresh_from_db()
    assert reserved.shown_at >= done.submitted_at


def test_a_mismatch_needs_my_mistake_or_a_flag_and_keeps_the_note(first, htmx):
    first.answer(key := first.take(), "no")
    refused = htmx.post(f"{first.link}{key}/verdict/", {"note": "half written"})
    assert refused.status_code == 400
    assert "The two answers differ" in refused.text and "half written" in refused.text
    assert htmx.post(f"{first.link}{key}/verdict/", {"my_mistake": "1"}).status_code == 200
    assert Verdict.objects.get().valid


def test_a_stale_tab_cannot_undo_a_verdict(first, htmx):
    key = first.review(flags=["image"])
    stale = htmx.post(f"{first.link}{key}/verdict/", {"revision": 0})
    assert (stale.status_code, "Not saved" in stale.text) == (409, True)
    assert Assignment.objects.get(key=key).flags == ["image"]
    assert htmx.post(f"{first.link}{key}/verdict/", {"revision": 1})["HX-Redirect"] == first.link
    assert Assignment.objects.get(key=key).flags == []


@pytest.mark.parametrize(
    "form", [{"pin_x": "left"}, {"pin_x": "nan", "pin_y": "0"}, {"flags": "x"}, {"note": "\0"}]
)
def test_a_mangled_form_is_refused(first, htmx, form):
    first.answer(key := first.take())
    assert htmx.post(f"{first.link}{key}/verdict/", form).status_code == 400


def test_a_blank_option_keeps_its_place_and_cannot_be_chosen(htmx):
    reviewer, _ = cast(open_study(dataset=make_dataset(size=1, options=["yes", "", "no"])))
    panel = htmx.post(f"{reviewer.link}next/").text
    assert "(blank)" in panel and 'value="no" data-key="3"' in panel
    assert htmx.post(f"{reviewer.link}{shown()}/answer/", {"answer": ""}).status_code == 400


def test_a_reload_keeps_the_completion_code_in_sight(client):
    study = open_study(size=2, reviewers=["A", "B"], reviews_per_item=1, completion_code="DONE42")
    holder, waiter = cast(study)
    study.reviewers.update(joined_at=study.created_at)
    holder.take()
    waiter.review_all()
    assert "DONE42" in client.get(waiter.link).text


def test_a_post_needs_the_csrf_token(first):
    assert Client(enforce_csrf_checks=True).post(f"{first.link}next/").status_code == 403


def test_the_last_page_says_whether_more_may_come(htmx, client):
    holder, waiter = cast(open_study(size=1, reviews_per_item=1))
    holder.take()
    assert "The rest are held by others" in htmx.post(f"{waiter.link}next/").text
    holder.review()
    assert "You are finished" in htmx.post(f"{waiter.link}next/").text
    assert "You are finished" in client.get(holder.link).text


def test_a_revoked_link_stops_and_a_new_one_resumes(first, client):
    first.answer(key := first.take())
    reviewers.revoke(reviewer=first.row, actor="test")
    assert (client.get(first.link).status_code, first.next().status_code) == (404, 401)
    reviewers.renew_link(reviewer=first.row, actor="test")
    assert client.get(first.link).status_code == 404
    assert key in client.get(first.row.invite_path).text


def test_markup_in_users_text_stays_text(client, organiser):
    script = "<script>alert(1)</script>"
    dataset = make_dataset(size=2, question=script, options=[script, "b"], answer=script, task=script)
    study = open_study(dataset=dataset, reviewers=[script, "B"], title=script, guidelines=script)
    first, second = cast(study)
    second.review_all(answer=script)
    key = first.review(script, ["image"], note=script)
    first.skip(first.take(), script)
    pages = [client.get(first.link + end) for end in ("", "reviews/", f"{key}/")]
    pages += [organiser.get(f"/studies/study/{end}") for end in ("", "report/")]
    for page in pages:
        assert "&lt;script&gt;" in page.text and script not in page.text


def test_a_note_that_can_no_longer_be_saved_is_quoted(study, first, htmx):
    first.answer(key := first.take())
    set_status(study=study, status="closed", actor="test")
    refused = htmx.post(f"{first.link}{key}/verdict/", {"note": "long <thought>"})
    assert (refused.status_code, "long &lt;thought&gt;" in refused.text) == (409, True)


def test_my_reviews_names_each_verdict_as_it_was_given(client):
    reviewer, _ = cast(open_study(dataset=make_dataset(options=[], answer_kind="text")))
    reviewer.review("yes")
    reviewer.review("no")
    reviewer.review("aye", same_answer=True)
    reviewer.review("aye", ["image"], same_answer=True)
    tags = re.findall(r'class="tag \w+">(.*?)<', client.get(f"{reviewer.link}reviews/").text)
    assert tags == ["Flagged: image · Same answer", "Same answer", "My mistake", "Valid"]


def test_a_reviewer_is_told_to_keep_their_link_at_the_start_and_at_the_end(first, client):
    pages = [client.get(first.link).text]
    first.review_all()
    for page in [*pages, client.get(first.link).text]:
        assert "Keep this link" in page and f">http://testserver{first.link}<" in page


@pytest.mark.parametrize(
    ("recorded", "typed", "status", "said"),
    [("3, 1, 2", "312", 400, "as in 3, 1, 2"), ("D, A, C, B, E, F", "dac-bef", 200, "They match")],
)
def test_a_run_of_items_is_read_or_asked_about_and_never_locked_as_wrong(htmx, recorded, typed, status, said):
    reviewer, _ = cast(open_study(dataset=make_dataset(options=[], answer_kind="sequence", answer=recorded)))
    reply = htmx.post(f"{reviewer.link}{reviewer.take()}/answer/", {"answer": typed})
    assert (reply.status_code, said in reply.text) == (status, True)
    assert not Assignment.objects.filter(answer_matches=False).exists()
