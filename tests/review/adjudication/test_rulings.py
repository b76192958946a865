import pytest

from pixelproof.apps.catalog.models import Instance, Standing
from pixelproof.apps.catalog.services.labels import Labels
from review.models import Assignment, Verdict
from review.services.studies import set_status
from tests.support.reviewed import AGAINST, FINE, FLAGGED, reviewed_study
from tests.support.reviewing import cast, open_study


@pytest.fixture
def study():
    return reviewed_study({"a": AGAINST, "b": FLAGGED, "c": FINE})


def test_a_ruling_is_made_changed_and_withdrawn_and_the_log_keeps_each(study, command):
    def rule(*words):
        assert command("adjudicate", "instance", "study", "a", *words).code == 0
        instance, standings = Instance.objects.get(key="a"), Labels(study.dataset)
        return instance.answer, standings.answer(instance), standings.exclusion(instance)

    assert rule("corrected", "--answer", " No. ", "--note", "a square") == ("yes", "no", "")
    assert rule("invalid") == rule("invalid") == ("yes", "yes", "ruled invalid")
    assert rule("withdrawn") == ("yes", "yes", "")
    assert [(entry.detail, entry.data["was"]["ruling"]) for entry in study.log.order_by("pk")] == [
        ("a: corrected to no. a square", ""),
        ("a: invalid.", "corrected"),
        ("a: withdrawn.", "invalid"),
    ]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["instance", "study", "a", "corrected"], "needs the right answer"),
        (["instance", "study", "a", "corrected", "--answer", "maybe"], "The options are: yes, no"),
        (["instance", "study", "a", "corrected", "--answer", "YES"], "is the recorded answer"),
        (["instance", "study", "a", "valid", "--answer", "no"], "Only a correction"),
        (["instance", "study", "z", "valid"], "no instance with the id 'z'"),
        (["world", "study", "nowhere", "valid"], "no world, task or instance"),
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
        study.log.exists() or Standing.objects.exists() or Instance.objects.exclude(ruling="").exists()
    )


def test_reviews_and_their_statistics_never_change(command, tmp_path):
    study = open_study()
    first, second = cast(study)
    first.review(answer="no", flags=["answer"], note="square")
    first.review_all(), second.review_all(answer="no")

    def everything():
        command("study", "export", "study", "--out", tmp_path, "--activity")
        files = [(tmp_path / f"{name}.csv").read_bytes() for name in ("reviews", "agreement", "activity")]
        rows = [list(model.objects.order_by("pk").values()) for model in (Assignment, Verdict)]
        return command("study", "report", "study").json, files, rows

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
    assert organiser.post(path, {"ruling": "invalid", "seen": ""}).status_code == 302
    reply = organiser.post(path, {"ruling": "valid", "seen": "", "note": "<b>mine</b>"})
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
