from concurrent.futures import ThreadPoolExecutor

import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.test import Client

from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.evaluations.models import Evaluator
from review.models import Study
from review.services.studies import update_study
from tests.support.factories import make_dataset
from tests.support.forms import form_in
from tests.support.reviewing import open_study


@pytest.fixture
def study(db):
    return open_study(slug="s", dataset=make_dataset(4), reviewers=["a", "b"], guidelines="One.\nTwo.")


def test_stale_settings_keep_what_was_typed_and_what_the_other_person_saved(organiser, study):
    url = f"/admin/review/study/{study.pk}/change/"
    mine = form_in(organiser.get(url)) | {"title": "Mine"}
    update_study(study=study, actor="other", guidelines="Count twice.")
    refused = organiser.post(url, mine)
    assert "Guidelines is now “Count twice.”" in refused.text
    assert Study.objects.values_list("title", "guidelines").get() == ("", "Count twice.")
    assert organiser.post(url, form_in(refused)).status_code == 302
    assert Study.objects.values_list("title", "guidelines").get() == ("Mine", "Count twice.")


def test_a_typing_error_does_not_make_an_old_page_new(organiser, study):
    url = f"/admin/review/study/{study.pk}/change/"
    again = form_in(organiser.post(url, form_in(organiser.get(url)) | {"claim_minutes": "soon"}))
    update_study(study=study, actor="other", title="Theirs")
    assert "Nothing was saved" in organiser.post(url, again | {"claim_minutes": "5"}).text


def test_djangos_own_forms_are_guarded(organiser):
    evaluator = Evaluator.objects.create(name="m", model="m", base_url="http://model.invalid/v1")
    url = f"/admin/evaluations/evaluator/{evaluator.pk}/change/"
    mine = form_in(organiser.get(url)) | {"timeout": "77"}
    Evaluator.objects.update(no_image=True, input_price=2.5, output_price=3)
    refused = organiser.post(url, mine)
    assert "Nothing was saved" in refused.text
    assert organiser.post(url, form_in(refused)).status_code == 302
    assert Evaluator.objects.values_list("timeout", "no_image", "input_price").get() == (77, True, 2.5)


def test_an_old_page_does_not_bring_back_a_login(organiser):
    user = User.objects.create_user("eve", is_staff=True, is_superuser=True)
    url = f"/admin/auth/user/{user.pk}/change/"
    mine = form_in(organiser.get(url)) | {"first_name": "Eve"}
    User.objects.filter(pk=user.pk).update(is_active=False)
    assert organiser.post(url, form_in(organiser.post(url, mine))).status_code == 302
    assert User.objects.values_list("first_name", "is_active").get(pk=user.pk) == ("Eve", False)


def test_a_repeated_form_gets_the_first_reply_and_its_message_once(organiser, study):
    form = {"csrfmiddlewaretoken": "page", "action": "add", "name": "Cy"}
    organiser.post("/studies/s/manage/", form)
    shown = organiser.post("/studies/s/manage/", form, follow=True).context["messages"]
    assert [str(each) for each in shown] == ["Cy can now review: send them their link."]
    organiser.post("/studies/s/manage/", form | {"name": "Di"})
    assert study.reviewers.count() == 4


def test_two_clicks_at_once_are_carried_out_once(transactional_db, admin_user):
    dataset = make_dataset(4)
    clients = [Client(), Client()]
    for client in clients:
        client.force_login(admin_user)
    url = f"/datasets/{dataset.pk}/settings/"
    form = form_in(clients[0].get(url)) | {"action": "save", "name": "new"}

    def click(client):
        try:
            return client.post(url, form).status_code
        finally:
            connection.close()

    with ThreadPoolExecutor() as pool:
        assert list(pool.map(click, clients)) == [302, 302]
    assert Dataset.objects.get().name == "new"


def test_an_old_page_neither_reopens_a_study_nor_revives_a_link(organiser, study):
    page = organiser.get(study.get_absolute_url())
    renew, pause = form_in(page) | {"action": "renew"}, form_in(page, number=-1) | {"action": "paused"}
    for action in ("revoke", "closed"):
        organiser.post("/studies/s/manage/", {"action": action, "name": "a"})
    for form in (renew, pause):
        assert "Nothing was saved" in organiser.post("/studies/s/manage/", form, follow=True).text
    assert Study.objects.get().status == "closed" and study.reviewers.get(name="a").revoked_at
    again = form_in(organiser.get(study.get_absolute_url()), number=-1) | {"action": "open"}
    assert "The study is open" in organiser.post("/studies/s/manage/", again, follow=True).text
