import io

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from PIL import Image

from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.catalog.services.images import store_image
from pixelproof.apps.catalog.services.labels import Labels
from pixelproof.formats.images import png_bytes
from pixelproof.infrastructure.kept import forget_all
from review import demo_dataset
from review.gallery import grid
from review.gallery.facets import Facets, state_of
from review.models import Assignment
from review.services.studies import set_status
from tests.support.factories import make_dataset, make_instance
from tests.support.replies import answer
from tests.support.reviewed import AGAINST, FINE, FLAGGED, reviewed_study
from tests.support.reviewing import cast, open_study
from tests.support.rulings import rule_instance, rule_world
from tests.support.versions import Source

pytestmark = pytest.mark.django_db


@pytest.fixture
def dataset():
    rows = {
        "a": (FINE, {"question": "Is the Éclair round?", "extra": {"meta": {"split": "test"}, "year": 2020}}),
        "b": (FLAGGED, {"question": "Is 100% of it round?", "task": "other", "extra": {"year": 2021}}),
        "c": AGAINST,
        "d": AGAINST,
        "e": [],
        "f": [],
        "g": [],
    }
    dataset = reviewed_study(rows).dataset
    make_instance(dataset, key="h", answer="E", defect="the key is no option", images=0)
    named = {each.key: each for each in dataset.instances.all()}
    rule_instance(named["d"], "corrected", answer="no")
    rule_instance(named["e"], "invalid")
    rule_instance(named["f"], "rewritten", question="Is it square?")
    dataset.instances.filter(supersedes=named["f"]).update(key="F")
    for model, texts in {"one": "yes no no no", "two": "yes no no no", "three": "yes yes no no"}.items():
        answer(model, [named[key] for key in "abcd"], texts.split())
    return dataset


def page(client, dataset, query=""):
    return client.get(f"/datasets/{dataset.pk}/gallery/?{query}")


def keys(reply):
    return "".join(tile.instance.key for tile in reply.context["tiles"])


FOUND = {
    "": "abcdeghF",
    "state=unreviewed": "gF",
    "state=passed": "a",
    "state=disputed": "bc",
    "state=corrected": "d",
    "state=left-out": "eh",
    "state=superseded": "f",
    "label=no": "d",
    "task=other": "b",
    "flag=any": "b",
    "flag=image": "b",
    "flag=answer": "",
    "flag=defect": "h",
    "models=most-disagree": "bc",
    "models=all-disagree": "c",
    "models=some-disagree": "bc",
    "models=all-agree": "ad",
    "models=no-answer": "eghF",
    "models_answer=no": "bcd",
    "column=meta.split&value=test": "a",
    "column=year&value=2021": "b",
    "words=ROUND éclair": "a",
    "words=%": "b",
    "state=disputed&models_answer=no&task=shapes&label=yes&words=round": "c",
}


def test_the_page_the_command_and_the_api_find_the_same(dataset, organiser, command):
    for query, wanted in FOUND.items():
        given = dict(pair.split("=") for pair in query.split("&") if pair)
        flags = [word for name, text in given.items() for word in (f"--{name.replace('_', '-')}", text)]
        listed = command("instances", dataset.name, *flags).json
        assert "".join(row["id"] for row in listed["instances"]) == wanted, query
        assert organiser.get("/api/v1/gallery/", given | {"dataset": dataset.name}).json() == listed
        assert keys(organiser.get(f"/datasets/{dataset.pk}/gallery/", given)) == wanted, query


def test_each_state_is_what_its_labels_say_also_after_a_ruling_on_a_task(dataset, organiser):
    page(organiser, dataset)
    rule_world(dataset.instances.get(key="b"), "invalid")
    labels, tiles = Labels(dataset), page(organiser, dataset).context["tiles"]
    for tile in tiles:
        instance = dataset.instances.get(pk=tile.instance.pk)
        label = labels.final(instance)
        assert (tile.label, tile.state) == (label.answer, state_of(label, labels.verification(instance)))
    assert [(tile.state, tile.models_answer) for tile in tiles[1:3]] == [
        ("left-out", "no"),
        ("disputed", "no"),
    ]


@pytest.mark.parametrize("query", ["state=good", "column=nowhere&value=1"])
def test_a_bad_filter_is_named(dataset, organiser, query):
    reply = page(organiser, dataset, query)
    assert reply.status_code == 400 and "Show every instance" in reply.text


def test_what_is_kept_follows_rows_reviews_and_responses(organiser, command):
    study = open_study(size=1, reviewers=["A"], reviews_per_item=1)
    dataset, (reviewer,) = study.dataset, cast(study)

    def total(query):
        return page(organiser, dataset, query).context["total"]

    assert (total("state=passed"), total("models=all-agree")) == (0, 0)
    (key,) = reviewer.review_all()
    assert total("state=passed") == 1
    reviewer.verdict(key, ["image"])
    assert (total("state=disputed"), total("flag=image")) == (1, 1)
    command("study", "reviewer", study.slug, "exclude", "A", "--reason", "careless")
    assert (total("state=unreviewed"), total("flag=image")) == (1, 0)
    for text, agreeing in (("yes", 1), ("no", 0)):
        answer("one", dataset.instances.all(), [text])
        assert (total("models=all-agree"), total("models=all-disagree")) == (agreeing, 1 - agreeing)
    for ruling, said, agreeing in (("corrected", {"answer": "no"}, 1), ("withdrawn", {}, 0)):
        rule_instance(dataset.instances.get(), ruling, **said)
        assert total("models=all-agree") == agreeing
    command("predictions", "delete", dataset.name, "--model", "one")
    make_instance(dataset)
    assert total("models=no-answer") == 2


def test_a_ruling_is_followed_wherever_it_reaches_without_reading_every_label(monkeypatch):
    dataset = Dataset.objects.create(name="d")
    one, doubted = make_instance(dataset, key="one", scene_key="s"), make_instance(dataset, key="doubted")
    copy = make_instance(dataset, key="copy", image=one.image, options=["no", "yes"])
    make_instance(dataset, key="sibling", image=one.image, scene_key="s", question="Is it flat?")
    make_instance(dataset, key="restyled", draft=one)
    twin = make_instance(dataset, key="twin", image=doubted.image)
    words, _ = (make_instance(dataset, images=0, options=[], answer_kind="text") for _ in range(2))
    rule_instance(vague := make_instance(dataset, key="vague"), "rewritten", question="Is it a disc?")
    (reviewer,) = cast(open_study(dataset=dataset, reviewers=["A"], reviews_per_item=1, ids=("doubted",)))
    reviewer.review("no", flags=["answer"])

    def shown():
        facets = Facets(dataset)
        return facets.labels.names, [
            (facets.labels.at(at), facets.states.at(at)) for at in range(len(facets.ids))
        ]

    before = shown()
    for instance, ruling, said in (
        (one, "corrected", {"answer": "no"}),
        (copy, "valid", {}),
        (copy, "withdrawn", {}),
        (one, "invalid", {}),
        (one, "withdrawn", {}),
        (twin, "valid", {}),
        (twin, "withdrawn", {}),
        (words, "corrected", {"answer": "oval"}),
        (words, "withdrawn", {}),
        (vague, "withdrawn", {}),
    ):
        rule_instance(dataset.instances.get(pk=instance.pk), ruling, **said)
        with monkeypatch.context() as patch:
            patch.delattr(Labels, "verifications")
            followed = shown()
        forget_all()
        assert before != followed == shown(), (instance.key, ruling)
        before = followed


def test_an_update_replaces_its_rows_and_columns_and_leaves_no_old_one_behind(organiser, command, tmp_path):
    source = Source(command, tmp_path / "source")
    dataset = source.first({"a": {"year": 1}, "b": {"year": 1}, "c": {"year": 1}})
    assert keys(page(organiser, dataset, "column=year&value=1")) == "abc"
    source.update({"a": {"year": 2}, "b": {"year": 1}, "c": {"year": 1}})
    assert keys(page(organiser, dataset, "column=year&value=1")) == "bc"
    rule_instance(dataset.instances.get(key="b"), "corrected", answer="no")
    source.update({"a": {"year": 2}, "b": {"year": 1, "answer": "partly"}})
    tiles = page(organiser, dataset, "sort=suspicion").context["tiles"]
    assert sorted((tile.instance.key, tile.state) for tile in tiles) == [
        ("a", "unreviewed"),
        ("b", "disputed"),
    ]


def test_what_is_kept_follows_an_update_of_the_dataset_that_holds_its_drafts(organiser, command, tmp_path):
    source, restyled = Source(command, tmp_path / "source"), Dataset.objects.create(name="restyled")
    draft = source.first({"a": {}, "b": {}}).instances.get(key="a")
    make_instance(restyled, key="r", draft=draft, options=draft.options, answer=draft.answer)
    assert keys(page(organiser, restyled, "state=left-out")) == ""
    source.update({"b": {}})
    assert keys(page(organiser, restyled, "state=left-out")) == "r"


@pytest.mark.parametrize(
    ("questions", "captions"),
    [
        (["$5 buys " + "a" * 300], ["…" + "a" * 232 + "…"]),
        (["a" * 235 + r"\(x + y + z\) and so on", "b"], ["a" * 235 + r"\(x + y + z\)…", "b"]),
        ([r"Find \(x + 1\)", r"Find \(x + 2\)"], [r"…\(x + 1\)", r"…\(x + 2\)"]),
        (["Find $x + 1$", "Find $x + 2$"], ["…$x + 1$", "…$x + 2$"]),
    ],
)
def test_a_tile_cuts_no_formula_and_takes_no_price_for_one(organiser, questions, captions):
    dataset = make_dataset(size=0)
    for question in questions:
        make_instance(dataset, question=question)
    assert [tile.caption for tile in page(organiser, dataset).context["tiles"]] == captions


def test_suspicion_is_the_order_of_the_suspects_and_holds_still_on_a_large_dataset(
    organiser, command, monkeypatch
):
    dataset = demo_dataset.planted_dataset()

    def order(query=""):
        return [
            tile.instance.key for tile in page(organiser, dataset, f"sort=suspicion&{query}").context["tiles"]
        ]

    before = order()
    assert before == [row["id"] for row in command("suspects", dataset.name, "--top", 60).json["instances"]]
    monkeypatch.setattr(grid, "_QUICKLY_RANKED", 10)
    rule_instance(dataset.instances.get(key=before[0]), "invalid")
    assert order() == before and "Sort again" in page(organiser, dataset, "sort=suspicion").text
    assert order("afresh=1")[-1] == before[0]


def test_a_fault_that_a_row_shows_is_named_on_its_tile(organiser):
    dataset = make_dataset(size=2)
    make_instance(dataset, image=dataset.instances.earliest("pk").image, answer="no")
    signs = [bool(tile.sign) for tile in page(organiser, dataset, "sort=suspicion").context["tiles"]]
    assert signs == [True, True, False]


def test_the_next_page_skips_nothing_when_rulings_shrink_a_filter(organiser, monkeypatch):
    monkeypatch.setattr(grid, "PAGE_SIZE", 2)
    dataset = Dataset.objects.create(name="d")
    first, *_ = [make_instance(dataset, key=key) for key in "abcde"]
    following = page(organiser, dataset, "state=unreviewed").context["next"]
    rule_instance(first, "valid")
    second = organiser.get(following)
    assert [keys(second), *(keys(organiser.get(second.context[way])) for way in ("next", "previous"))] == [
        "cd",
        "e",
        "bc",
    ]
    assert keys(page(organiser, dataset, f"from={'9' * 30}")) == "ab"


@pytest.mark.parametrize("text", ["x", "-1", "²", "9" * 30])
def test_what_cannot_be_an_id_names_no_instance(organiser, text):
    dataset = make_dataset(size=2)
    assert page(organiser, dataset, f"from={text}").context["first"] == 1
    reply = organiser.get(f"/datasets/{dataset.pk}/gallery/export/?pick={text}", follow=True)
    assert "Select some instances first." in reply.text


def test_a_page_makes_no_query_for_each_tile(organiser):
    def queries(size):
        dataset = make_dataset(f"of-{size}", size)
        with CaptureQueriesContext(connection) as made:
            assert page(organiser, dataset).context["total"] == size
        return len(made)

    assert queries(2) == queries(12)


def test_a_deleted_dataset_leaves_nothing_kept(organiser, command, settings):
    page(organiser, make_dataset("gone"))
    assert any((settings.HOME / "cache").iterdir())
    command("datasets", "delete", "gone")
    assert not any((settings.HOME / "cache").iterdir())


def test_an_empty_dataset_has_its_pages(organiser):
    dataset = Dataset.objects.create(name="empty")
    assert "It has no instances" in page(organiser, dataset, "sort=suspicion").text
    assert "Import some" in organiser.get(dataset.get_absolute_url()).text


def test_a_look_is_logged_once_for_each_state_of_an_open_studys_results(organiser, command):
    study = open_study(size=2)
    dataset, looks = study.dataset, study.log.filter(action="looked at results")
    page(organiser, dataset)
    assert not looks.exists()
    for count, reviewer in enumerate(cast(study), 1):
        reviewer.review()
        assert "your look is in the log" in page(organiser, dataset).text
        page(organiser, dataset, "state=passed")
        assert looks.count() == count
    organiser.get(dataset.get_absolute_url())
    command("instances", dataset.name)
    assert looks.count() == 4
    cast(study)[0].review()
    organiser.get(f"/instances/{Assignment.objects.earliest('pk').item.instance_id}/closer/")
    assert looks.count() == 5
    set_status(study=study, status="closed", actor="olga")
    assert "your look" not in page(organiser, dataset).text and looks.count() == 5


def test_a_thumbnail_is_small_and_a_tiny_one_keeps_its_pixels(organiser):
    for side, shown in ((32, 32), (1000, 320)):
        picture = Image.effect_mandelbrot((side, side), (-2, -1.5, 1, 1.5), 50).convert("RGB")
        reply = organiser.get(f"/images/{store_image(data=png_bytes(picture)).pk}/thumbnail/")
        small = Image.open(io.BytesIO(reply.content)).convert("RGB")
        assert small.size == (shown, shown) and len(reply.content) < 10_000
        assert (small.tobytes() == picture.tobytes()) == (side == 32)
        assert "max-age=86400" in reply["Cache-Control"]


def test_the_datasets_page_counts_each_state_and_leads_from_step_to_step(dataset, organiser, command):
    def glance():
        context = organiser.get(dataset.get_absolute_url()).context
        assert organiser.get(context["step"].action.url).status_code == 200
        return [count for _, _, count, *_ in context["states"]], context["step"].action.label

    assert glance() == ([2, 1, 2, 1, 2], "Open the study")
    set_status(study=dataset.studies.get(), status="closed", actor="olga")
    assert glance()[1] == "Rule on them"
    command("adjudicate", "many", dataset.name, "valid", "--state", "disputed")
    assert glance() == ([2, 3, 0, 1, 2], "See them")
    command("adjudicate", "many", dataset.name, "invalid", "--flag", "defect")
    answer("one", dataset.instances.filter(key="g"), ["no"])
    assert glance()[1] == "Look at them"
    rule_instance(dataset.instances.get(key="g"), "valid")
    assert glance()[1] == "Make a release"


def test_every_tab_opens_a_page_on_which_it_is_the_current_one(dataset, organiser):
    tabs = organiser.get(dataset.get_absolute_url()).context["tabs"]
    for tab in tabs:
        for each in tab.pages:
            text = organiser.get(each.url).text
            assert f'aria-current="page">{tab.name}<' in text and f'aria-current="page">{each.name}<' in text
    for form in ("/evaluations/new/", "/evaluations/import/", "/admin/review/study/add/"):
        assert tabs[1].url in organiser.get(form, {"dataset": dataset.pk}).text
        assert tabs[1].url not in organiser.get(form, {"dataset": "none"}).text
