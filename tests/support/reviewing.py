"""A reviewer as a script would be one: through the API, with a token."""

from datetime import timedelta

from django.db.models import F
from django.test import Client

from pixelproof.apps.catalog.services.admission import admit
from pixelproof.apps.catalog.services.worlds import open_campaign
from review.models import Assignment, Reviewer
from review.services.studies import create_study
from review.study_params import NewStudy
from tests.support import tiny
from tests.support.factories import make_dataset
from tests.support.samples import generated


def open_study(size=4, reviewers=("A", "B"), slug="study", dataset=None, **settings):
    dataset = dataset or make_dataset(f"for-{slug}", size)
    return create_study(NewStudy(slug=slug, dataset=dataset.name, reviewers=tuple(reviewers), **settings))


def study_with_a_proof(size=2, **settings):
    """On a tiny world whose proof is one dot, labelled "red"."""
    world = admit(source=tiny.world(proof=tiny.PROOF), campaign=open_campaign(name="Proved")).world
    return open_study(dataset=generated(name="proved", worlds=[world], per_world=size).dataset, **settings)


def crowd(**settings):
    codes = {"completion_code": "C0DE", "incomplete_code": "SH0RT"}
    usual = {"size": 10, "reviews_per_item": 1, "max_participants": 2, "max_items_per_reviewer": 5}
    return open_study(slug="crowd", reviewers=[], **usual | codes | settings)


def an_hour_passes():
    for model, names in (
        (Reviewer, ["joined_at", "active_at"]),
        (Assignment, ["shown_at", "answered_at", "expires_at"]),
    ):
        model.objects.update(**{name: F(name) - timedelta(hours=1) for name in names})


def cast(study):
    return [ApiReviewer(reviewer) for reviewer in study.reviewers.all()]


class ApiReviewer:
    def __init__(self, reviewer):
        self.row, self.link = reviewer, reviewer.invite_path
        self.client = Client(headers={"Authorization": f"Token {reviewer.token}"}, enforce_csrf_checks=True)

    def next(self):
        return self.client.post(f"/api/v1/studies/{self.row.study.slug}/next/")

    def take(self):
        """The next assignment's id, or None."""
        reply = self.next()
        assert reply.status_code in (200, 204), reply.content
        return reply.json()["assignment"] if reply.status_code == 200 else None

    def answer(self, key, answer="yes"):
        return self._post(key, "answer", answer=answer)

    def read(self, key, answer):
        return self._post(key, "reading", answer=answer)

    def proof(self, key):
        return self._post(key, "proof")

    def verdict(self, key, flags=(), **more):
        return self._post(key, "verdict", flags=list(flags), **more)

    def skip(self, key, reason="cannot load it"):
        return self._post(key, "skip", reason=reason)

    def review(self, answer="yes", flags=(), **more):
        """One whole review. Returns its id, or None where there was nothing to review."""
        if key := self.take():
            assert self.answer(key, answer).status_code == 200
            assert self.verdict(key, flags, **more).status_code == 200
        return key

    def review_all(self, **verdict):
        return list(iter(lambda: self.review(**verdict), None))

    def _post(self, key, step, **body):
        return self.client.post(f"/api/v1/assignments/{key}/{step}/", body, content_type="application/json")
