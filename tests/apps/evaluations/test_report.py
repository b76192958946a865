import csv
from xml.etree import ElementTree

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from pixelproof.apps.catalog.models import Campaign, Dataset, World, WorldVersion
from pixelproof.apps.evaluations.services.report import model_report
from pixelproof.stats.intervals import clustered_proportion, proportion
from tests.support.factories import make_dataset, make_instance
from tests.support.replies import answer

pytestmark = pytest.mark.django_db


def rows_of(dataset, by="model"):
    return model_report(dataset=dataset, actor="test", groupings=[by]).rows


def test_both_rules_are_given_and_neither_counts_refusals_or_failures():
    dataset = make_dataset(size=7)
    answer("m", dataset.instances.all()[:6], ["yes", "yes", "no", "Hm", "I can't help with that", None])
    (row,) = rows_of(dataset)
    assert (row.instances, row.scored, row.unparseable, row.refused, row.failed) == (7, 3, 1, 1, 1)
    assert (row.accuracy, row.accuracy_unparseable_wrong) == (proportion(2, 3), proportion(2, 4))


def test_the_interval_widens_when_errors_cluster_by_world():
    dataset = Dataset.objects.create(name="d")
    instances = [make_instance(dataset, task=f"w{n // 6}", difficulty=n % 2) for n in range(24)]
    answer("m", instances, ["yes"] * 12 + ["no"] * 12)
    (row,) = model_report(dataset=dataset, actor="test", groupings=["model", "difficulty"]).rows[:1]
    assert row.accuracy == clustered_proportion([(6, 6), (6, 6), (0, 6), (0, 6)])
    assert row.accuracy.low < proportion(12, 24).low - 0.1


@pytest.mark.parametrize(
    ("by", "groups"),
    [
        ("profile", [("(none)", 0), ("tracing", 1)]),
        ("experiment", [("(none)", 0), ("steered", 1)]),
        ("agent", [("(none)", 0), ("Coder", 1)]),
        ("difficulty", [("2", 0), ("10", 1)]),
        ("world", [("maze", 1), ("shapes", 0)]),
    ],
)
def test_accuracy_is_split_by_each_grouping(by, groups):
    world = World.objects.create(slug="maze", campaign=Campaign.objects.create(name="c", agent="Coder"))
    version = WorldVersion.objects.create(world=world, digest="0", files={})
    dataset = make_dataset(size=1, difficulty=2)
    make_instance(
        dataset, task="maze", version=version, profile="tracing", experiment="steered", difficulty=10
    )
    answer("m", dataset.instances.order_by("pk"), ["no", "yes"])
    assert [(row.group, row.accuracy.value) for row in rows_of(dataset, by)] == groups


def test_chance_is_a_guess_among_the_options_or_among_the_worlds_answers():
    dataset = make_dataset(size=1)
    for count in "1234":
        make_instance(dataset, task="count", options=[], answer_kind="integer", answer=count)
    answer("m", dataset.instances.all(), ["1"] * 5)
    assert [row.chance for row in rows_of(dataset, "world")] == [0.25, 0.5]


def test_chance_counts_two_spellings_of_an_answer_once_where_its_question_makes_them_equal():
    dataset = Dataset.objects.create(name="lengths")
    for key in ("2.5", "2.46", "2.5 cm", "7"):
        make_instance(dataset, options=[], answer_kind="number", answer=key, unit="cm", precision=1)
    answer("m", dataset.instances.all(), ["1"] * 4)
    assert [row.chance for row in rows_of(dataset)] == [0.5]


def test_corrections_are_applied_and_invalid_instances_left_out():
    dataset = make_dataset(size=1, ruling="corrected", corrected_answer="no")
    make_instance(dataset, ruling="invalid")
    answer("m", dataset.instances.all(), ["no", "no"])
    report = model_report(dataset=dataset, actor="test")
    assert (report.ruled_out, report.rows[0].scored, report.rows[0].correct) == (1, 1, 1)


def test_the_queries_do_not_grow_with_the_dataset():
    def queries(worlds, models):
        dataset = Dataset.objects.create(name=models)
        instances = [make_instance(dataset, task=f"w{n}") for n in range(worlds)]
        for name in models:
            answer(name, instances, ["yes"] * worlds, tier="frontier")
        with CaptureQueriesContext(connection) as made:
            model_report(dataset=dataset, actor="test").as_json()
        return len(made)

    assert queries(1, "a") == queries(15, "bcd")


def test_the_command_writes_tables_and_charts_in_which_text_stays_text(command, tmp_path):
    dataset = make_dataset(size=5, task="<b>&")
    for name in ("=a()", "../b", "c"):
        answer(name, dataset.instances.order_by("pk"), ["yes", "yes", "no", "no", "=1+1"])
    panel = ["--panel", "=a()", "--panel", "../b", "--panel", "c"]
    done = command("predictions", "report", "sample", *panel, "--out", tmp_path)

    def table(name):
        return list(csv.DictReader((tmp_path / name).read_text("utf-8-sig").splitlines()))

    assert done.json["hard_counts"] == {"hard": 1, "not hard": 0, "incomplete": 0}
    row = table("accuracy.csv")[1]
    assert (row["model"], row["accuracy"], row["accuracy_unparseable_wrong"]) == ("'=a()", "0.5", "0.4")
    assert float(row["accuracy_low"]) == pytest.approx(0.150, abs=0.001)
    assert (table("hard-worlds.csv")[0]["wrong: c"], table("responses.csv")[-1]["reply"]) == ("3", "'=1+1")
    assert "<b>&" in ElementTree.parse(tmp_path / "charts/accuracy-by-world-1-b.svg").getroot().itertext()
    assert "40.0% (11.8% to 76.9%)" in command("predictions", "report", "sample", as_json=False).out
    assert command("predictions", "report", "sample", "--by", "colour").code == 2
    assert command("predictions", "report", "sample", "--panel", "c", "--panel", "c").code == 2


def test_a_report_groups_by_an_imported_column_and_charts_show_n_and_the_unread(command, organiser):
    dataset = make_dataset(size=0)
    for grade in (10, 2, 2, None):
        make_instance(dataset, extra={"metadata": {"Grade": grade}})
    answer("m", dataset.instances.order_by("pk"), ["yes", "no", "Hm", "yes"])
    assert [(row.group, row.correct) for row in rows_of(dataset, "metadata.grade")] == [
        ("(none)", 1),
        ("2", 0),
        ("10", 1),
    ]
    assert "metadata.Grade; not by 'grade'" in command("predictions", "report", "sample", "--by", "grade").err
    url = f"/admin/evaluations/datasetreport/{dataset.pk}/change/"
    assert "?by=metadata.Grade" in organiser.get(url).text
    assert "n = 2, 1 unread" in organiser.get(f"{url}?by=metadata.Grade").text


def test_chance_allows_for_several_right_options():
    dataset = make_dataset(
        size=1, answer_kind="multiple", options=["red", "green", "blue"], answer="red, blue"
    )
    answer("m", dataset.instances.all(), ["C, A"])
    assert [(row.correct, row.chance) for row in rows_of(dataset)] == [(1, 1 / 7)]
