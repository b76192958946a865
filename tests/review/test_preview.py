import re

from pixelproof.apps.catalog.services import proofs
from review.models import Assignment, Item, LogEntry, Reviewer, Verdict
from review.services.studies import set_status
from tests.support.reviewing import cast, open_study, study_with_a_proof


def stored():
    return [list(model.objects.values()) for model in (Item, Reviewer, Assignment, Verdict, LogEntry)]


def test_an_organiser_goes_through_a_finished_study_to_its_code_and_nothing_is_stored(organiser, client):
    study = open_study(
        size=4, practice_items=1, max_items_per_reviewer=2, reviewers="ABC", completion_code="C0DE"
    )
    for reviewer in cast(study):
        reviewer.review_all()
    set_status(study=study, status="closed", actor="organiser")
    before = stored()
    link = organiser.post("/studies/study/manage/", {"action": "preview"}).url
    page, seen = organiser.post(f"{link}next/", follow=True).text, 0
    while found := re.search(rf'action="({link}[-\w]+/)answer/"', page):
        assert organiser.get(f"{found[1]}image/").status_code == 200
        organiser.post(f"{found[1]}answer/", {"answer": "yes"})
        page, seen = organiser.post(f"{found[1]}verdict/", follow=True).text, seen + 1
    assert (seen, "C0DE" in page, stored()) == (3, True, before)
    assert client.get(link).status_code == 404


def test_a_previewed_proof_is_made_after_the_previews_transaction(organiser, monkeypatch):
    study = study_with_a_proof(size=1)
    monkeypatch.setattr(proofs, "proof_of", lambda _: [{"reviewers": study.reviewers.count()}])
    link = organiser.post("/studies/study/manage/", {"action": "preview"}).url
    here = re.search(rf'action="({link}[-\w]+/)answer/"', organiser.post(f"{link}next/", follow=True).text)[1]
    assert organiser.post(f"{here}proof/").status_code == 409
    organiser.post(f"{here}answer/", {"cannot_tell": "1"})
    assert organiser.post(f"{here}proof/").json() == {"marks": [{"reviewers": 2}]}
