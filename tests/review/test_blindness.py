"""Markers are planted in all that a reviewer must not see, and then every route of the site is searched."""

import base64
import io
import json
import re

import pytest
from django.test import Client
from PIL import Image, PngImagePlugin

from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.catalog.services.images import store_image
from review.models import Assignment, Study
from tests.support.factories import make_instance
from tests.support.reviewing import cast, open_study, study_with_a_proof
from tests.support.routes import every_path, whole_reply

MARK = "PLANTED"


def marked_image(shade, form):
    image, buffer = Image.new("RGB", (40, 30), (shade, 0, 0)), io.BytesIO()
    text, exif = PngImagePlugin.PngInfo(), Image.Exif()
    text.add_text("answer", f"{MARK}-chunk")
    exif[0x010E] = f"{MARK}-exif"
    image.save(buffer, form, pnginfo=text, exif=exif, comment=f"{MARK}-comment")
    assert MARK.encode() in buffer.getvalue()
    return store_image(data=buffer.getvalue() + f"{MARK}-trailer".encode())


def marked_study(accepted=True, **settings):
    dataset = Dataset.objects.create(name=f"{MARK}-dataset")
    for number, form in enumerate(["PNG", "JPEG", "WEBP"]):
        fields = ("key", "task", "profile", "experiment", "scene_key", "family", "decision", "answer")
        make_instance(
            dataset,
            image=marked_image(number * 80, form),
            more_images=[marked_image(number * 80 + 40, form).pk],
            accepted_answers=[f"{MARK}-accepted"] if accepted else [],
            options=[],
            answer_kind="text",
            scene=f'{{"answer": "{MARK}-scene"}}',
            extra={"solution": f"{MARK}-extra"},
            **{name: f"{MARK}-{name}-{number}" for name in fields},
        )
    study = open_study(dataset=dataset, reviewers=["A", f"{MARK}-reviewer"], **settings)
    mine, other = cast(study)
    for key in iter(other.take, None):
        other.answer(key, f"{MARK}-their-answer")
        other.verdict(key, ["image"], note=f"{MARK}-their-note")
    return study, mine, other


def leaks(study, reviewer, key, *, methods=("get", "post")):
    """The routes whose reply to this reviewer holds a marker."""
    instance = Assignment.objects.get(key=key).item.instance
    paths = every_path(
        token=reviewer.row.token,
        key=key,
        slug=study.slug,
        name="reviews",
        number=2,
        sha256=instance.image_id,
        pk=instance.pk,
    )
    assert len(paths) > 50
    browser = Client(headers={"Authorization": f"Token {reviewer.row.token}"})
    secrets = [MARK.encode(), MARK.lower().encode(), base64.b64encode(MARK.encode())[:8]]
    secrets += [sha256.encode() for sha256 in instance.image_ids]
    found = set()
    for path in paths:
        for method in methods:
            for headers in ({}, {"HX-Request": "true"}):
                reply = whole_reply(getattr(browser, method)(path, headers=headers))
                if any(secret in reply and secret not in path.encode() for secret in secrets):
                    found.add(path)
    return found


def test_no_route_leaks_before_the_answer_is_locked():
    study, mine, _ = marked_study()
    assert leaks(study, mine, mine.take()) == set()


def test_a_reserved_assignment_gives_its_image_and_nothing_else(client):
    study, mine, _ = marked_study()
    client.post(f"{mine.link}next/")
    key = Assignment.objects.get(state="reserved").key
    assert client.get(f"{mine.link}{key}/image/").status_code == 200
    assert mine.answer(key, "guess").status_code == 409
    assert leaks(study, mine, key) == set()


def test_no_route_leaks_while_the_second_step_is_held_back():
    study, mine, _ = marked_study(reveal_batch=3)
    assert MARK.encode() not in mine.answer(key := mine.take(), "guess").content
    assert leaks(study, mine, key) == set()


def test_after_the_lock_the_recorded_answer_is_all_that_is_added(client):
    study, mine, _ = marked_study(accepted=False)
    recorded = mine.answer(key := mine.take(), "guess").json()["recorded_answer"]
    assert mine.link in leaks(study, mine, key, methods=["get"]), "the search must be able to find a marker"
    page = client.get(mine.link).content.decode()
    assert recorded in page
    assert MARK not in page.replace(recorded, "")


def test_anothers_assignment_is_not_found(client):
    study, mine, other = marked_study()
    key = other.row.assignments.first().key
    assert [step(key).status_code for step in (mine.answer, mine.verdict, mine.skip)] == [404] * 3
    assert mine.client.get(f"/api/v1/assignments/{key}/image/").status_code == 404
    assert [client.get(f"{mine.link}{key}/{end}").status_code for end in ("", "image/")] == [404] * 2
    assert leaks(study, mine, key) == set()


@pytest.mark.parametrize("form", ["PNG", "JPEG", "WEBP"])
def test_served_images_keep_their_pixels_and_lose_their_metadata(form):
    dataset = Dataset.objects.create(name="one")
    make_instance(dataset, image=marked_image(200, form))
    reviewer, _ = cast(open_study(dataset=dataset))
    served = reviewer.client.get(reviewer.next().json()["image_url"]).content
    assert MARK.encode() not in served
    assert Image.open(io.BytesIO(served)).getpixel((5, 5))[0] == pytest.approx(200, abs=3)


def test_a_token_opens_no_other_study(first):
    open_study(slug="other")
    assert first.client.post("/api/v1/studies/other/next/").status_code == 404


def test_an_admin_login_grants_nothing_as_a_reviewer(organiser, study):
    assert organiser.post(f"/api/v1/studies/{study.slug}/next/").status_code == 401


def test_nothing_that_a_reviewer_gets_may_be_cached(first, client):
    key = first.review()
    pages = [client.get(first.link + end) for end in ("", "reviews/", f"{key}/", f"{key}/image/")]
    for reply in [
        *pages,
        first.next(),
        first.answer(key),
        first.client.get(first.next().json()["image_url"]),
    ]:
        assert reply.status_code == 200
        assert "no-store" in reply["Cache-Control"]


def test_a_proof_leaves_only_after_the_reveal_and_on_request(client):
    study = study_with_a_proof(size=5, sample=2, attention_checks=1, reveal_batch=3)
    mine, other = cast(study)
    looked = Assignment.objects.exclude(proof_shown_at=None)

    def replies(key):
        return [mine.proof(key), client.post(f"{mine.link}{key}/proof/")]

    keys = []
    for _ in range(3):
        keys.append(mine.take())
        assert [reply.status_code for reply in replies(keys[-1])] == [409, 409]
        assert "proof_url" not in mine.answer(keys[-1], None).json()
        assert [reply.status_code for reply in replies(keys[-1])] == [409, 409]
    mine.take()
    assert other.proof(keys[0]).status_code == 404
    assert client.get(f"{mine.link}{keys[0]}/proof/").status_code == 405

    assert Assignment.objects.filter(key__in=keys, item__role="check").count() == 1
    for done, key in enumerate(keys):  # The check is among them, and is treated alike.
        page = client.get(mine.link).text
        scene = json.loads(Assignment.objects.get(key=key).item.instance.scene)
        assert "Show the proof" in page and str(scene["red"]) not in page
        assert mine.answer(key, None).json()["proof_url"].endswith(f"{key}/proof/")
        assert looked.count() == done
        assert [reply.json()["marks"][0]["at"] for reply in replies(key)] == [scene["red"]] * 2
        assert looked.count() == done + 1
        mine.verdict(key)

    Study.objects.update(proofs=False)
    assert [reply.status_code for reply in replies(keys[0])] == [409, 409]
    assert "Show the proof" not in client.get(f"{mine.link}{keys[0]}/").text


def test_nothing_marks_a_suspect(client):
    study = open_study(size=2, reviews_per_item=1, reviewers=["A"])
    study.items.filter(pk=study.items.first().pk).update(targeted=True, group="suspect")
    (reviewer,), seen = cast(study), []
    for key in iter(reviewer.take, None):
        shown = [reviewer.next().text, client.get(reviewer.link).text, reviewer.answer(key).text]
        shown = "".join([*shown, client.get(reviewer.link).text]).replace(key, "")
        seen.append(re.sub(r'(?s)<div id="progress">.*?</div>|csrfmiddlewaretoken" value="\w+', "", shown))
        reviewer.verdict(key)
    assert seen[0] == seen[1]
