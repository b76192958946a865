import pytest
from django.contrib.auth.models import User

from pixelproof.apps.catalog.models import Dataset, Instance, Standing
from pixelproof.apps.catalog.services.final_label import Purpose
from pixelproof.apps.catalog.services.labels import Labels
from pixelproof.apps.console.logins import create_login
from review.adjudication.queue import cases
from review.models import Assignment, Ruling, Verdict
from review.services.studies import set_status
from tests.support.factories import make_dataset, make_instance
from tests.support.forms import form_in
from tests.support.reviewed import AGAINST, FINE, FLAGGED, reviewed_study, said
from tests.support.reviewing import cast, open_study
from tests.support.rulings import rule_instance


@pytest.fixture
def study():
    return reviewed_study({"a": AGAINST, "b": FLAGGED, "c": FINE})


def test_a_run_of_digits_is_refused_with_both_ways_to_write_it(command):
    make_dataset(size=1, key="a", options=[], answer="1, 2", answer_kind="sequence")
    refused = command("adjudicate", "instance", "sample", "a", "corrected", "--answer", "21")
    assert refused.code == 2 and "as in 2, 1, or write [21]" in refused.err


def test_a_ruling_is_made_changed_and_withdrawn_and_the_log_keeps_each(study, command):
    def rule(*words):
        assert command("adjudicate", "instance", "study", "a", *words).code == 0
        instance, labels = Instance.objects.get(key="a"), Labels(study.dataset)
        return (
            instance.answer,
            labels.final(instance).answer,
            labels.final(instance, Purpose.RELEASE).left_out,
        )

    assert rule("corrected", "--answer", " No. ", "--note", "a square") == ("yes", "no", "")
    assert rule("invalid") == rule("invalid") == ("yes", "yes", "ruled invalid")
    assert rule("withdrawn") == ("yes", "yes", "")
    assert list(study.rulings.values_list("kind", "answer", "category", "note")) == [
        ("corrected", "no", "wrong_key", "a square"),
        ("invalid", "", "", ""),
        ("withdrawn", "", "", ""),
    ]
    assert [entry.detail for entry in study.log.filter(action="ruled on an instance").order_by("pk")] == [
        "a: corrected to no. a square",
        "a: invalid.",
        "a: withdrawn.",
    ]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["instance", "study", "a", "corrected"], "needs the right answer"),
        (["instance", "study", "a", "corrected", "--answer", "maybe"], "The options are: yes, no"),
        (["instance", "study", "a", "corrected", "--answer", "YES"], "is the recorded answer"),
        (["instance", "study", "a", "valid", "--answer", "no"], "Only a correction"),
        (["instance", "study", "z", "valid"], "no instance with the id 'z'"),
        (["world", "study", "nowhere", "valid"], "no task or instance"),
        (["world", "study", "shapes", "corrected", "--correct", "up", "no"], "is recorded as 'up'"),
        (["world", "study", "shapes", "corrected", "--correct", "yes", "up"], "not a possible answer"),
        (["world", "study", "shapes", "corrected", "--correct", "yes", "yes"], "change no answer"),
        (
            ["world", "study", "shapes", "corrected", *("--correct", "yes", "no", "--correct", "yes", "a")],
            "twice",
        ),
    ],
)
def test_a_bad_ruling_is_refused_and_leaves_nothing(study, command, words, cause):
    done = command("adjudicate", *words)
    assert done.code == 2 and cause in done.err
    assert not (
        Ruling.objects.exists() or Standing.objects.exists() or Instance.objects.exclude(ruling="").exists()
    )


def test_reviews_and_their_statistics_never_change(command):
    study = open_study()
    first, second = cast(study)
    first.review(answer="no", flags=["answer"], note="square")
    first.review_all(), second.review_all(answer="no")

    def everything():
        report = command("study", "report", "study").json
        rows = [list(model.objects.order_by("pk").values()) for model in (Assignment, Verdict)]
        return [report[name] for name in ("validity", "answers", "accuracy", "flagged_by_one")], rows

    before = everything()
    rulings = (["valid"], ["invalid"], ["corrected", "--answer", "no"])
    for instance, ruling in zip(study.dataset.instances.all(), rulings, strict=False):
        assert command("adjudicate", "instance", "study", instance.key, *ruling).code == 0
    for ruling in (["invalid"], ["corrected", "--correct", "yes", "no"]):
        assert command("adjudicate", "world", "study", "shapes", *ruling).code == 0
        assert everything() == before


def test_every_look_is_logged_until_the_study_closes(study, organiser, command):
    pk = Instance.objects.get(key="a").pk
    tails = ("adjudication/", f"adjudication/{pk}/", f"adjudication/{pk}/world/", "write-up/")
    paths = [f"{root}/studies/study/{tail}" for root in ("", "/api/v1") for tail in tails]
    paths += ["/studies/study/write-up.zip", "/api/v1/studies/study/write-up/zip/"]
    commands = [
        ("adjudicate", "queue", "study"),
        ("adjudicate", "proposal", "study", "a"),
        ("write-up", "study"),
    ]
    for status in ("paused", "closed"):
        set_status(study=study, status=status, actor="organiser")
        assert {organiser.get(path).status_code for path in paths} == {200}
        assert {command(*words).code for words in commands} == {0}
        assert study.log.filter(action="looked at results").count() == len(paths) + len(commands)


def test_a_stale_tab_overrules_nothing_and_keeps_its_note(study, organiser):
    path = f"/studies/study/adjudication/{Instance.objects.get(key='a').pk}/"
    seen = seen_on(organiser, path)
    assert organiser.post(path, {"ruling": "invalid", "seen": seen}).status_code == 302
    reply = organiser.post(path, {"ruling": "valid", "seen": seen, "note": "<b>mine</b>"})
    assert reply.status_code == 409 and "&lt;b&gt;mine" in reply.text
    assert Instance.objects.get(key="a").ruling == "invalid"


def test_the_api_lists_shows_and_rules(study, organiser):
    root = "/api/v1/studies/study/adjudication/"

    def post(path, **body):
        return organiser.post(path, body, content_type="application/json")

    path = f"{root}{organiser.get(root).json()['results'][0]['id']}/"
    assert [review["answer"] for review in organiser.get(path).json()["reviews"]] == ["no", "no"]
    assert post(path, ruling="corrected", answer="up").status_code == 400
    assert post(path, ruling="corrected", answer="no").json()["corrected_answer"] == "no"
    assert [case["key"] for case in organiser.get(root).json()["results"]] == ["b"]
    assert post(f"{path}world/", ruling="corrected", corrections={"yes": "No"}).json()["corrections"] == {
        "yes": "no"
    }
    assert organiser.get(root).json()["count"] == 0
    assert organiser.get(f"{root}{open_study(slug='other').items.first().instance_id}/").status_code == 404


def seen_on(client, path):
    return form_in(client.get(path))["seen"]


def test_a_page_is_stale_whatever_has_changed(organiser):
    count = {"options": [], "answer_kind": "integer", "answer": "3"}
    study = reviewed_study({"a": ([], count)})
    case = f"/studies/study/adjudication/{study.dataset.instances.get().pk}/"
    organiser.post(case, {"answer": "4"})
    organiser.post(f"{case}world/", {"ruling": "corrected", "recorded": "3", "right": "4"})
    of_case, of_world = seen_on(organiser, case), seen_on(organiser, f"{case}world/")

    assert organiser.post(case, {"answer": "5", "seen": of_case}).status_code == 302
    assert organiser.post(case, {"answer": "5", "seen": of_case}).status_code == 302  # a double click
    assert organiser.post(case, {"answer": "6", "seen": of_case}).status_code == 409
    of_case = seen_on(organiser, case)
    for right, status in (("7", 302), ("8", 409)):
        sent = {"ruling": "corrected", "recorded": "3", "right": right, "seen": of_world}
        assert organiser.post(f"{case}world/", sent).status_code == status
    assert organiser.post(case, {"ruling": "valid", "seen": of_case}).status_code == 409
    assert (Instance.objects.get().corrected_answer, Standing.objects.get().corrections) == ("5", {"3": "7"})


def test_a_same_answer_is_a_case_and_can_be_accepted_without_changing_the_review(organiser):
    text = {"options": [], "answer_kind": "text", "answer": "Acme Company"}
    study = reviewed_study({"a": ([said("acme co", same_answer=True), said("Acme Company")], text)})
    (case,) = cases(study)
    assert case.same_answers == ("acme co",)
    path = f"/studies/study/adjudication/{case.id}/"
    assert "Accept acme co too" in organiser.get(path).text
    organiser.post(path, {"accept": "acme co"})
    organiser.post(path, {"accept": "", "further": "ACME"})

    instance = Instance.objects.get()
    assert Labels(study.dataset).final(instance).target.accepted == ("Acme Company", "acme co", "ACME")
    assert not instance.target.accepts("acme co") and not cases(study)[0].waiting
    assert Assignment.objects.get(same_answer=True).answer_matches is False


def test_any_instance_can_be_ruled_on_without_a_study(command, organiser):
    first, second = make_dataset(size=2).instances.all()
    several = make_instance(
        first.dataset, images=0, options=["a", "b", "c"], answer="a", answer_kind="multiple"
    )
    words = ("--answer", "no", "--reason", "It is square.", "--category", "Wrong key")
    done = command("adjudicate", "instance", "sample", first.key, "corrected", *words).json
    assert (done["corrected_answer"], done["reason"], done["category"]) == (
        "no",
        "It is square.",
        "wrong_key",
    )

    path = f"/api/v1/adjudication/instances/{second.pk}/"
    seen = organiser.get(path).json()["revision"]
    for ruling, status in (("invalid", 200), ("valid", 409)):
        assert organiser.post(path, {"ruling": ruling, "seen": seen}).status_code == status

    page = f"/adjudication/instances/{several.pk}/"
    assert organiser.post(page, {"chosen": ["c", "a"]}, follow=True).status_code == 200
    assert Instance.objects.get(pk=several.pk).corrected_answer == "a, c"
    assert organiser.get(f"{page}world/").status_code == 200
    organiser.post(page, {"ruling": "valid", "category": "wrong_key"})
    assert (several.rulings.last().kind, several.rulings.last().category) == ("valid", "")


def test_a_key_outside_the_options_cannot_be_ruled_valid(command):
    make_dataset(size=1, key="lost", answer="F", defect="The answer is not among the options.")
    done = command("adjudicate", "instance", "sample", "lost", "valid")
    assert done.code == 2 and "not among the options" in done.err


def test_an_adjudicator_always_has_the_proof_and_a_way_back_from_a_closed_page(command, client):
    command("generate", "d", "--world", "circles_touch", "--per-world", 1, "--trust")
    study = open_study(dataset=Dataset.objects.get(), proofs=False)
    create_login(name="judge", role="adjudicator")
    client.force_login(User.objects.get())
    proof_url = client.get(f"/studies/study/adjudication/{study.items.get().instance_id}/").context[
        "proof_url"
    ]
    assert client.get(proof_url).json()["marks"]
    refused = client.get(study.get_absolute_url())
    assert refused.status_code == 403 and 'href="/admin/"' in refused.text


def test_a_refused_world_page_keeps_both_peoples_corrections(organiser):
    count = {"options": [], "answer_kind": "integer"}
    study = reviewed_study({key: ([], count | {"answer": key}) for key in ("3", "5")})
    path = f"/studies/study/adjudication/{study.dataset.instances.first().pk}/world/"
    form = form_in(organiser.get(path)) | {"ruling": "corrected"}
    assert organiser.post(path, form | {"right": ["4", ""]}).status_code == 302
    refused = organiser.post(path, form | {"right": ["", "6"]})
    assert (refused.status_code, form_in(refused)["right"]) == (409, ["4", "6"])
    organiser.post(path, form_in(refused) | {"ruling": "corrected"})
    assert Standing.objects.get().corrections == {"3": "4", "5": "6"}


def test_a_ruling_on_a_copy_makes_a_page_stale_and_settles_its_case(organiser):
    study = reviewed_study({"a": AGAINST})
    (case,), asked = cases(study), study.dataset.instances.get()
    copy, path = make_instance(study.dataset, image=asked.image), f"/studies/study/adjudication/{case.id}/"
    page = organiser.get(path)
    rule_instance(copy, "corrected", answer="no")
    assert copy.key in page.text and not cases(study)[0].waiting
    assert organiser.post(path, form_in(page) | {"ruling": "valid"}).status_code == 409
    rule_instance(asked, "valid")
    assert "contradict" in Labels(study.dataset).final(copy).left_out


def test_the_api_takes_only_a_revision_for_what_was_seen(organiser):
    instance = rule_instance(make_dataset(size=1).instances.get(), "corrected", answer="no")
    path = f"/api/v1/adjudication/instances/{instance.pk}/"
    assert organiser.post(path, {"ruling": "valid", "seen": "corrected"}).status_code == 409
