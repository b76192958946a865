"""Datasets are listed, renamed and deleted, and their pages show whatever an instance is."""

from unittest.mock import Mock

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from pixelproof.apps.catalog.models import Dataset, Instance, Standing, StoredImage
from pixelproof.apps.catalog.params import Export
from pixelproof.apps.catalog.services import deleting
from pixelproof.apps.catalog.services.images import images_of, shown_bytes
from pixelproof.apps.catalog.world_params import Generate
from pixelproof.apps.evaluations.models import Evaluator, Response
from pixelproof.apps.jobs.forms import ParamsForm
from pixelproof.apps.jobs.queue import submit
from pixelproof.errors import ConflictError
from tests.support.factories import make_dataset, make_instance
from tests.support.forms import form_in
from tests.support.importing import image_files
from tests.support.reviewing import open_study
from tests.support.samples import catalogue


def test_a_dataset_is_listed_and_renamed_but_never_onto_another(command):
    make_dataset("a", size=2), make_dataset("b", size=1)
    assert "already, with 1 instance" in command("datasets", "rename", "a", "b").err
    command("datasets", "rename", "a", "c")
    assert [(row["name"], row["instances"]) for row in command("datasets", "list").json] == [
        ("b", 1),
        ("c", 2),
    ]


def test_deleting_takes_its_own_images_and_leaves_those_that_another_uses(command):
    kept = make_instance(Dataset.objects.create(name="kept"), images=2)
    before, dataset = image_files(), make_dataset("d", images=2)
    make_instance(dataset, image=images_of(kept)[1])
    Standing.objects.create(dataset=dataset, task="shapes")
    assert command("datasets", "delete", "d").json["instances"] == 5
    assert (Instance.objects.get(), StoredImage.objects.count(), image_files()) == (kept, 2, before)
    assert all(map(shown_bytes, images_of(kept)))


def test_deleting_makes_no_query_per_instance(db):
    def queries(size):
        dataset = make_dataset("d", size=size)
        with CaptureQueriesContext(connection) as made:
            deleting.delete_dataset(dataset=dataset)
        return len(made)

    assert queries(2) == queries(12)


@pytest.mark.parametrize(
    ("use", "reason"),
    [
        (lambda d: open_study(slug="pilot", dataset=d, reviewers=["A", "B"]), "1 study (pilot)"),
        (lambda d: make_dataset("restyled", draft=d.instances.first()), "4 instances restyled from it"),
        (lambda d: submit(Export(dataset=d.name, format="jsonl")), "'Export d as jsonl' is using"),
    ],
)
def test_a_dataset_in_use_is_not_deleted(command, organiser, use, reason):
    use(dataset := make_dataset("d"))
    finished = command("datasets", "delete", "d")
    assert (finished.code, reason in finished.err) == (2, True), finished.err
    assert organiser.delete(f"/api/v1/datasets/{dataset.pk}/").status_code == 409
    organiser.post(f"/datasets/{dataset.pk}/settings/", {"action": "delete", "sure": "on"})
    assert dataset.instances.count() == 4


def test_a_released_dataset_keeps_its_name_and_its_rows(command, tmp_path):
    make_dataset("d")
    assert (
        command("release", "d", "--version", "1.0.0", "--licence", "CC0", "--out", tmp_path / "r").code == 0
    )
    assert "1 release" in command("datasets", "delete", "d").err
    assert "it has a release" in command("datasets", "rename", "d", "e").err


@pytest.mark.parametrize(
    ("provider", "cost", "asks"),
    [("endpoint", 0.01, True), ("endpoint", None, True), ("endpoint", 0, False), ("imported", None, False)],
)
def test_replies_that_may_have_cost_money_go_only_on_request(command, provider, cost, asks):
    evaluator = Evaluator.objects.create(name="m", model="m", provider=provider)
    Response.objects.create(instance=make_dataset("d").instances.first(), evaluator=evaluator, cost=cost)
    assert ("--with-paid-replies" in command("datasets", "delete", "d").err) == asks
    if asks:
        assert command("datasets", "delete", "d", "--with-paid-replies").json["replies"] == 1
    assert not Response.objects.exists()


def test_a_page_does_not_delete_replies_that_came_after_it(organiser):
    dataset = make_dataset("d")
    page = f"/datasets/{dataset.pk}/settings/"
    form = form_in(organiser.get(page), "seen", number=1) | {"action": "delete", "sure": "on"}
    Response.objects.create(instance=dataset.instances.first(), evaluator=Evaluator.objects.create(name="m"))
    refused = organiser.post(page, form)
    assert "Nothing was saved" in refused.text and Response.objects.exists()
    organiser.post(page, form | form_in(refused, "seen", number=1))
    assert not Dataset.objects.exists()


def test_a_deletion_that_is_cut_short_is_whole_and_the_next_clears_up(command, organiser, monkeypatch):
    first = make_instance(make_dataset("d", size=0), key="lost-row", defect="no answer")
    make_instance(first.dataset), make_dataset("e")
    for name in "mn":
        Response.objects.create(instance=first, evaluator=Evaluator.objects.create(name=name), cost=0)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(deleting, "_REPLIES_AT_ONCE", 1)
        patch.setattr(
            "pixelproof.infrastructure.batches.let_others_write", Mock(side_effect=KeyboardInterrupt)
        )
        deleting.delete_dataset(dataset=Dataset.objects.get(name="d"))
    assert [row["name"] for row in command("datasets", "list").json] == ["e"]
    assert Response.objects.get().instance == first
    for page in (
        "/api/v1/instances/",
        "/api/v1/responses/",
        "/admin/evaluations/response/",
        "/adjudication/",
    ):
        assert (shown := organiser.get(page)).status_code == 200 and "lost-row" not in shown.text
    command("datasets", "delete", "e")
    assert (Instance.objects.count(), Dataset._base_manager.count()) == (0, 0)


def test_a_study_that_loses_the_race_with_a_deletion_is_refused(transactional_db, monkeypatch):
    dataset = make_dataset("d")

    def delete(**given):
        deleting.delete_dataset(dataset=Dataset.objects.get())
        return []

    monkeypatch.setattr("review.services.studies.side_items", delete)
    with pytest.raises(ConflictError, match="has just been deleted"):
        open_study(slug="late", dataset=dataset, reviewers=["A", "B"])
    assert not Instance.objects.exists()


def test_the_hard_rules_dataset_keeps_its_name(command):
    make_dataset("d")
    assert "hard rule" in command("datasets", "rename", "d", "fixed-instances").err
    make_dataset("fixed-instances")
    assert "hard rule" in command("datasets", "rename", "fixed-instances", "e").err


def test_the_admin_and_the_api_rename_and_delete(organiser):
    first, second = make_dataset("a"), make_dataset("b")
    page, resource = f"/datasets/{first.pk}/settings/", f"/api/v1/datasets/{second.pk}/"
    organiser.post(page, {"action": "save", "name": "x", "metric": "vqa"})
    organiser.patch(resource, {"name": "y"}, content_type="application/json")
    assert list(Dataset.objects.values_list("name", "metric")) == [("x", "vqa"), ("y", "accuracy")]
    assert "This deletes 4 instances" in organiser.post(page, {"action": "delete"}).text
    organiser.post(page, {"action": "delete", "sure": "on"})
    assert (organiser.delete(resource).status_code, Dataset.objects.count()) == (204, 0)


def test_generating_into_a_dataset_that_exists_must_be_asked_for(db):
    make_dataset("d", size=0)
    fields = {"name": "d", "worlds": catalogue().slug, "per_world": 1, "purpose": "review", "seed": 0}
    assert "tick the box" in str(ParamsForm(Generate, fields).errors)
    assert ParamsForm(Generate, fields | {"add": "on"}).is_valid()


def test_pages_and_the_api_show_every_image_and_the_final_label(organiser):
    dataset = Dataset.objects.create(name="d")
    bare = make_instance(dataset, images=0, task="words", answer="E", defect="the key is lost", scene_key="s")
    rich = make_instance(dataset, images=3, question="$x^2$ <b>", ruling="corrected", corrected_answer="no")
    page = organiser.get(rich.get_absolute_url()).text
    assert all(f"/images/{sha256}/" in page for sha256 in rich.image_ids)
    assert "<msup>" in page and "<b>" not in page
    assert "The key is lost" in organiser.get(bare.get_absolute_url()).text
    assert "No image" in organiser.get(dataset.get_absolute_url()).text
    assert organiser.get(f"/datasets/{dataset.pk}/gallery/?flag=defect").context["total"] == 1
    first, second = organiser.get("/api/v1/instances/").json()["results"]
    assert (first["image_url"], first["image_urls"], len(second["image_urls"])) == (None, [], 3)
    assert (first["final"]["left_out"], second["final"]["answer"]) == ("defective and not ruled on", "no")
    assert organiser.get(f"/api/v1/instances/{rich.pk}/").json() == second


def test_an_import_cannot_take_the_name_of_the_hard_rules_dataset(command, tmp_path):
    (table := tmp_path / "t.csv").write_text("question,answer\n2+2?,4\n")
    refused = command("import", table, "--map", "image=", "--name", Dataset.FIXED)
    assert refused.code == 2 and "hard rule" in refused.err and not Dataset.objects.exists()
