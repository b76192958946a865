import json
import os
import re

import pytest
from django.urls import reverse

from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.jobs.models import Job
from review.models import BulkRuling, Ruling, Study
from tests.support.factories import make_instance
from tests.support.forms import form_in
from tests.support.reviewing import cast, open_study
from tests.support.rulings import rule_instance

pytestmark = pytest.mark.django_db


@pytest.fixture
def pets():
    dataset = Dataset.objects.create(name="pets")
    for key, label in zip("abcd", ["cat", "cat", "cat", "dog"], strict=True):
        make_instance(dataset, key=key, options=["cat", "dog", "fox"], answer=label)
    return dataset


def in_force(dataset):
    return list(dataset.instances.order_by("pk").values_list("ruling", "corrected_answer", "added_answers"))


def address(dataset, action, query="", pick=""):
    picked = "".join(f"&pick={each.pk}" for each in dataset.instances.filter(key__in=list(pick)))
    return f"/datasets/{dataset.pk}/gallery/{action}/?{query}{picked}"


def test_relabelling_many_is_undone_as_one_and_brings_earlier_rulings_back(pets, command):
    rule_instance(
        pets.instances.get(key="a"), "corrected", answer="fox", accepted=["dog"], reason="a red tail"
    )
    pets.instances.filter(key="b").update(ruling="invalid")  # as an import brings it, with no record
    before, words = in_force(pets), ("adjudicate", "many", "pets", "corrected", "--answer", "dog")
    foreseen = command(*words, "--dry-run").json
    assert foreseen == {"matching": 4, "ruled": 4, "replaced": 2, "number": None} and in_force(pets) == before
    done = command(*words, "--reason", "they bark").json
    assert done == foreseen | {"number": BulkRuling.objects.get().pk}
    assert in_force(pets) == [("corrected", "dog", [])] * 3 + [("valid", "", [])]
    assert command(*words).json == {"matching": 4, "ruled": 0, "replaced": 0, "number": None}

    assert command("adjudicate", "undo", done["number"]).json == {"undone": 4, "ruled_since": 0}
    assert in_force(pets) == before
    assert pets.instances.get(key="a").rulings.last().reason == "a red tail"
    assert [command("adjudicate", "undo", number).code for number in (done["number"], 10**30)] == [2, 2]


def test_undoing_keeps_a_later_ruling_unless_that_was_undone_too(pets, organiser):
    def post(path="", **body):
        return organiser.post(f"/api/v1/bulk-rulings/{path}", body, content_type="application/json")

    first = post(dataset="pets", ruling="invalid", label="cat").json()["number"]
    second = post(dataset="pets", ruling="corrected", answer="fox", ids=["a", "b"]).json()["number"]
    rule_instance(pets.instances.get(key="b"), "valid")
    assert post(f"{second}/undo/").json() == {"undone": 1, "ruled_since": 1}
    assert [ruling for ruling, *_ in in_force(pets)] == ["invalid", "valid", "invalid", ""]
    assert post(f"{first}/undo/").json() == {"undone": 2, "ruled_since": 1}
    assert [ruling for ruling, *_ in in_force(pets)] == ["", "valid", "", ""]
    assert post(f"{first}/undo/").status_code == 409
    assert post(dataset="pets", ruling="invalid", lable="cat").status_code == 400


def test_passing_keeps_a_correction_and_settles_a_later_doubt(pets, command):
    rule_instance(pets.instances.get(key="a"), "corrected", answer="fox")
    (reviewer,) = cast(open_study(dataset=pets, reviewers=["A"], reviews_per_item=1, ids=("a",)))
    reviewer.review("cat", flags=["answer"])
    assert command("adjudicate", "many", "pets", "valid", "--state", "disputed").json["ruled"] == 1
    (row,) = command("instances", "pets", "--top", 1).json["instances"]
    assert (row["label"], row["state"]) == ("fox", "corrected")


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["corrected", "--answer", "fox"], "does not fit 1 instance (e)"),
        (["corrected"], "Give --answer"),
        (["invalid", "--answer", "cat"], "Give --answer"),
        (["invalid", "--task", "nowhere"], "No instance is selected"),
        (["invalid", "--column", "split"], "go together"),
    ],
)
def test_a_ruling_that_does_not_fit_all_is_made_on_none(pets, command, words, said):
    make_instance(pets, key="e")
    refused = command("adjudicate", "many", "pets", *words)
    assert refused.code == 2 and said in refused.err + refused.out
    assert not Ruling.objects.exists() and not BulkRuling.objects.exists()


def test_the_page_rules_on_all_that_match_but_one_and_offers_to_undo_it(pets, organiser):
    url = address(pets, "rule", f"ruling=corrected&label=cat&all=1&but={pets.instances.get(key='b').pk}")
    form = form_in(organiser.get(url)) | {"answer": "fox"}
    after = organiser.post(url, form, follow=True)
    assert [answer for _, answer, _ in in_force(pets)] == ["fox", "", "fox", ""]
    assert "Relabelled as “fox”: 2 instances" in after.text and after.context["view"] == {"label": "cat"}
    assert organiser.post(url, form).url == after.redirect_chain[0][0] and BulkRuling.objects.count() == 1
    undone = organiser.post(f"/bulk-rulings/{BulkRuling.objects.get().pk}/undo/?label=cat", follow=True)
    assert "Undid the ruling on 2 instances" in undone.text and undone.context["total"] == 3


@pytest.mark.parametrize(
    "meanwhile",
    [
        lambda pets: rule_instance(pets.instances.get(key="a"), "valid"),
        lambda pets: rule_instance(pets.instances.get(key="d"), "corrected", answer="cat"),
    ],
)
def test_a_ruling_on_many_is_refused_if_they_are_no_longer_what_the_page_showed(pets, organiser, meanwhile):
    url = address(pets, "rule", "ruling=invalid&label=cat&all=1")
    form = form_in(organiser.get(url)) | {"reason": "blurred"}
    meanwhile(pets)
    refused = organiser.post(url, form)
    assert "Nothing was saved" in refused.text and not BulkRuling.objects.exists()
    assert organiser.post(url, form_in(refused)).status_code == 302
    assert pets.instances.get(key="a").rulings.last().reason == "blurred"


def test_only_this_datasets_instances_can_be_selected(pets, organiser):
    other = make_instance(Dataset.objects.create(name="other"))
    reply = organiser.get(address(pets, "rule", f"ruling=invalid&pick={other.pk}&pick=x"), follow=True)
    assert "Select some instances first" in reply.text


def test_a_selection_becomes_a_study_or_an_export(pets, organiser, command, tmp_path):
    url = address(pets, "study", pick="ad")
    organiser.post(url, form_in(organiser.get(url), "slug") | {"slug": "two", "reviewers": "A\nB"})
    assert sorted(Study.objects.get().items.values_list("instance__key", flat=True)) == ["a", "d"]
    organiser.post(address(pets, "export", "all=1&label=cat"), {"format": "jsonl", "labels": "final"})
    assert Job.objects.get().params["ids"] == ["a", "b", "c"]

    ids = tmp_path / "ids.txt"
    ids.write_text(command("instances", "pets", "--label", "dog", "--only-ids", as_json=False).out)
    assert command("export", "pets", "--format", "jsonl", "--ids", ids, "--out", tmp_path / "out").code == 0
    (table,) = (tmp_path / "out").glob("*.jsonl")
    assert [json.loads(line)["id"] for line in table.read_text().splitlines()] == ["d"]
    ids.write_text("z")
    assert command("export", "pets", "--format", "jsonl", "--ids", ids, "--out", tmp_path / "no").code == 2


def test_a_file_of_ids_narrows_a_list_and_a_ruling(pets, command, tmp_path):
    (ids := tmp_path / "ids.csv").write_text("id,note\nb,café\nd,\n", encoding="cp1252")
    chosen = ("--ids", ids, "--encoding", "cp1252")
    assert command("instances", "pets", *chosen, "--only-ids", as_json=False).out.split() == ["b", "d"]
    assert command("adjudicate", "many", "pets", "invalid", *chosen, "--label", "cat").code == 0
    assert [ruling.instance.key for ruling in Ruling.objects.all()] == ["b"]


def test_ids_from_a_pipe_are_refused_and_not_read_in_part(pets, command):
    reading, writing = os.pipe()
    os.write(writing, b"a\n" * 5000 + b"b\n")
    os.close(writing)
    refused = command("adjudicate", "many", "pets", "invalid", "--ids", f"/dev/fd/{reading}")
    os.close(reading)
    assert refused.code == 2 and "pipe" in refused.err and not Ruling.objects.exists()


def test_the_open_instance_refuses_a_stale_or_an_impossible_ruling(pets, organiser):
    instance = pets.instances.get(key="a")
    url = f"/instances/{instance.pk}/closer/"
    form = form_in(organiser.get(url))
    assert organiser.post(url, form | {"answer": "hen"}).status_code == 400
    assert "recorded as cat" in organiser.post(url, form | {"answer": "dog"}).text
    stale = organiser.post(url, form | {"answer": "fox"})
    assert stale.status_code == 409 and in_force(pets)[0] == ("corrected", "dog", [])
    assert organiser.post(url, form_in(stale) | {"answer": "cat"}).status_code == 200
    assert in_force(pets)[0] == ("valid", "", [])


@pytest.mark.parametrize("route", ["review:gallery-closer", "review:rule-instance"])
@pytest.mark.parametrize(
    ("options", "digits"),
    [
        (list("0123456789"), {each: each for each in "123456789"}),
        (["4", "2", "30"], {}),
        (["<image 2>", "<image 1>"], {}),
        (["cat", "dog", "fox"], {"2": "dog", "3": "fox"}),
    ],
)
def test_a_digit_never_relabels_with_another_number(pets, organiser, route, options, digits):
    instance = make_instance(pets, options=options, answer=options[0])
    html = organiser.get(reverse(route, args=[instance.pk])).text
    buttons = re.findall(r'name="answer" value="([^"]*)" data-keys?="(\d)"', html)
    assert {key: option for option, key in buttons if option != instance.answer} == digits


def test_the_first_letter_of_a_class_is_not_taken_for_another_options_letter(pets, organiser, command):
    before, url = in_force(pets), f"/instances/{pets.instances.get(key='d').pk}/closer/"
    assert organiser.post(url, form_in(organiser.get(url)) | {"answer": "c"}).status_code == 400
    assert command("adjudicate", "many", "pets", "corrected", "--answer", "c").code == 2
    assert in_force(pets) == before
    letter = make_instance(pets, key="z", options=["C", "B", "A"], answer="A")
    command("adjudicate", "many", "pets", "corrected", "--answer", "c", "--label", "A")
    letter.refresh_from_db()
    assert letter.corrected_answer == "C"
