"""What ranks models: the dataset's metric, its headline, and every reply."""

from pathlib import Path

import pytest

from pixelproof import sdk
from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.catalog.services.datasets import set_metric
from pixelproof.apps.evaluations.models import DatasetReport, Response
from tests.support.factories import make_instance

pytestmark = pytest.mark.django_db
CASES = Path(__file__).parents[2] / "cases" / "predictions"
PARTS = "aaaabc"


@pytest.fixture
def load(command, tmp_path):
    def run(name, *replies):
        rows = (f"{at},{reply},{'length' * (reply == 'cut')}" for at, reply in enumerate(replies) if reply)
        (tmp_path / "p.csv").write_text("\n".join(["id,reply,finish_reason", *rows]))
        return command("predictions", "import", tmp_path / "p.csv", "--dataset", "d", "--name", name).json

    return run


def six(**headline):
    dataset = Dataset.objects.create(name="d", stated_headline=headline)
    for at, part in enumerate(PARTS):
        make_instance(dataset, key=str(at), task=part, extra={"source": part.upper(), "expected": "no"})
    return dataset


def ranking(command, dataset="d", *options):
    rows = command("predictions", "report", dataset, *options).json["rows"]
    return {row["model"]: (row["rank"], pytest.approx(row["score"])) for row in rows if row["by"] == "model"}


def compared(command, dataset="d"):
    rows = command("predictions", "compare", dataset).json["models"]
    return {row["model"]: (row["rank_verified"], row["verified"]) for row in rows}


@pytest.mark.parametrize(
    ("headline", "large", "small"),
    [
        ({}, (1, 4 / 6), (2, 3 / 6)),
        ({"average": "tasks"}, (2, 1.75 / 3), (1, 2.25 / 3)),
        (
            {"average": "weighted", "column": "source", "weights": {"A": 1, "B": 1, "C": 2}},
            (2, 1.75 / 4),
            (1, 3.25 / 4),
        ),
        ({"average": "groups", "column": "source"}, (2, 1 / 3), (1, 2 / 3)),
    ],
)
def test_the_headline_ranks_everywhere(command, load, headline, large, small):
    six(**headline)
    assert load("large", "yes", "yes", "yes", "no", "yes", "no")["score"] == pytest.approx(large[1])
    load("small", "yes", "no", "no", "no", "yes", "yes")
    assert (
        ranking(command)
        == {"large": large, "small": small}
        == {name: (rank, pytest.approx(score)) for name, (rank, score) in compared(command).items()}
    )


def test_a_group_counts_only_once_all_of_it_has_replies(load):
    six(average="groups", column="source")
    assert load("m", "yes", "yes", "yes", "", "yes", "no")["score"] == 0.5


def test_one_report_can_average_in_another_way(command, load, organiser):
    url = DatasetReport.url_of(six().pk)
    load("m", "yes", "yes", "yes", "no", "yes", "no")
    assert ranking(command, "d", "--average", "tasks") == {"m": (1, 1.75 / 3)}
    assert "no weight for the task 'b'" in command("predictions", "report", "d", "--weight", "a=1").err
    query = {"dataset": "d", "by": "model", "average_by": "source", "weight": ["A=1", "B=1", "C=2"]}
    assert organiser.get("/api/v1/evaluations/report/", query).json()["rows"][0]["score"] == 1.75 / 4
    assert "58.3%" in organiser.get(url, {"average": "tasks"}).text
    assert "needs the column" in organiser.get(url, {"average": "groups"}).text


@pytest.mark.parametrize(
    ("column", "options"), [("Topic", ("--map", "task=Topic")), ("category", ()), ("subject", ())]
)
def test_the_column_that_became_the_task_still_names_it(command, load, tmp_path, column, options):
    rows = (f"{at},Is {at} even?,yes,{part}" for at, part in enumerate(PARTS))
    (tmp_path / "test.csv").write_text("\n".join([f"id,question,answer,{column}", *rows]))
    command("import", tmp_path / "test.csv", "--name", "d", *options)
    load("m", "yes", "yes", "yes", "no", "yes", "no")
    for option in ("--average-by", column.lower()), ("--average-by", column, "--by", column):
        assert ranking(command, "d", *option) == {"m": (1, 1.75 / 3)}
    assert "not by 'colour'" in command("predictions", "report", "d", "--average-by", "colour").err


def test_pages_offer_only_the_groupings_that_a_dataset_has_values_for(load, organiser):
    dataset = six()
    load("m", "yes")

    def offered():
        return organiser.get(DatasetReport.url_of(dataset.pk)).context["groupings"]

    assert offered() == ["model", "task", "source", "expected"]
    dataset.instances.filter(key="0").update(difficulty=0, profile="counting")
    assert offered() == ["model", "task", "profile", "difficulty", "source", "expected"]


def test_the_share_of_replies_that_give_a_columns_value(command, load):
    six(bias_column="expected")
    load("m", "No.", "B", "yes", "cut")
    assert command("predictions", "report", "d").json["rows"][0]["bias_share"] == 0.5


def test_a_model_gains_nothing_from_replies_that_were_cut_off(command, load):
    six()
    done = load("rambler", "yes", *["cut"] * 5)
    assert (done["accuracy"], done["accuracy_all_replies"], done["score"]) == (1, 1 / 6, 1 / 6)
    load("steady", "yes", "yes", "yes", "no", "no", "no")
    assert ranking(command) == {"steady": (1, 0.5), "rambler": (2, 1 / 6)}
    assert compared(command) == {"steady": (1, 0.5), "rambler": (2, 1 / 6)}


@pytest.mark.parametrize(
    ("name", "options", "score", "accuracy"), [("vqa", (), 0.3, 0), ("chart", ("--metric", "relaxed"), 1, 1)]
)
def test_a_benchmark_is_scored_by_its_own_metric(command, name, options, score, accuracy):
    command("import", CASES / f"{name}.jsonl", "--name", name, *options)
    done = command(
        "predictions", "import", CASES / f"{name}-replies.jsonl", "--dataset", name, "--name", "m"
    ).json
    assert (done["score"], done["accuracy"]) == (pytest.approx(score), accuracy)
    assert ranking(command, name) == {"m": (1, score)}
    assert compared(command, name) == {"m": (1, pytest.approx(score))}


@pytest.mark.parametrize(
    ("metric", "kind", "key", "reply", "score"),
    [
        ("anls", "integer", "1,000", "<answer>1000</answer>", 0.8),
        ("anls", "integer", "1,000", "1,000", 1),
        ("anls", "text", "ITC Ltd.", "ITC Ltd.", 1),
        ("relaxed", "number", "0.57", "58%", 1),
        ("relaxed", "number", "41.5", "The bar is 41.", 1),
        ("parts", "text", "-1; -5", "-5 and -1", 1),
    ],
)
def test_a_report_and_the_reward_score_the_answer_as_written(
    command, tmp_path, metric, kind, key, reply, score
):
    make_instance(
        Dataset.objects.create(name="d", metric=metric), key="a", options=[], answer_kind=kind, answer=key
    )
    (tmp_path / "p.csv").write_text(f'id,reply\na,"{reply}"')
    done = command("predictions", "import", tmp_path / "p.csv", "--dataset", "d", "--name", "m").json
    (reward,) = sdk.reward(completions=[reply], answer=[key], answer_kind=[kind], metric=[metric])
    assert done["score"] == reward == pytest.approx(score)


def test_stored_replies_follow_a_change_of_the_metric(command, django_capture_on_commit_callbacks):
    command("import", CASES / "chart.jsonl", "--name", "d", "--metric", "accuracy")
    command("predictions", "import", CASES / "chart-replies.jsonl", "--dataset", "d", "--name", "m")
    for metric, right in (("relaxed", 4), ("accuracy", 1)):
        with django_capture_on_commit_callbacks(execute=True):
            set_metric(dataset=Dataset.objects.get(), metric=metric)
        assert Response.objects.filter(correct=True).count() == right


@pytest.mark.parametrize("url", ["/api/v1/evaluations/delete/", "/evaluations/delete/"])
def test_predictions_are_deleted_over_http(load, organiser, url):
    dataset = six()
    load("kept", "yes")
    load("wrong", "no")
    model = Response.objects.get(answer="no").evaluator
    form = {"dataset": dataset.pk, "model": model.pk}
    reply = organiser.post(url, {"dataset": "d", "model": "wrong"} if "api" in url else form, follow=True)
    assert (reply.status_code, Response.objects.get().evaluator.name) == (200, "kept")
