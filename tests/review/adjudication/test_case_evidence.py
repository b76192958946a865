import pytest
from django.urls import reverse

from tests.support.factories import make_dataset, make_instance

pytestmark = pytest.mark.django_db


def test_a_case_shows_the_rows_other_columns(admin_client):
    extra = {"solution": "So $x^2 = 4$ <b>", "meta": {"grade": 7}, "hint": ""}
    instance = make_instance(make_dataset(size=0), extra=extra)
    html = admin_client.get(reverse("review:rule-instance", args=[instance.pk])).text
    shown = html.partition('id="columns"')[2].partition("</details>")[0]
    assert "<dt>solution</dt>" in shown and "<math" in shown and "&lt;b&gt;" in shown
    assert "<dt>meta.grade</dt>" in shown and "hint" not in shown


def test_messages_and_history_typeset_their_mathematics(admin_client):
    instance = make_instance(make_dataset(size=0), options=["$x^2$", "$x^3$"], answer="$x^2$")
    url = reverse("review:rule-instance", args=[instance.pk])
    html = admin_client.post(url, {"answer": "$x^3$"}, follow=True).text
    assert "<math" in html.partition('class="messagelist"')[2].partition("</ul>")[0]
    assert "<math" in html.partition('class="earlier"')[2].partition("</p>")[0]
