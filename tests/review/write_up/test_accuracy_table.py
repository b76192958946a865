import csv
import io
import os
import subprocess

import pytest

from pixelproof.apps.catalog.models import Dataset
from pixelproof.stats.intervals import wilson
from review.models import LogEntry
from tests.support.replies import answer
from tests.support.reviewed import FINE, reviewed_study, said
from tests.support.services import program

FOUR = {"options": ["yes", "no", "both", "neither"], "task": "large"}
HALF = [said("yes"), said(None)]


@pytest.fixture
def dataset():
    """People answered two of the large task's eight instances, and both of the small one's."""
    large = {f"l{at}": (FINE if at < 2 else [], FOUR) for at in range(8)}
    made = reviewed_study(large | {f"s{at}": (HALF, {"task": "small & 5%"}) for at in range(2)}).dataset
    instances = made.instances.order_by("pk")
    answer("weak_model", instances, ["yes"] * 2 + ["no"] * 6 + ["I cannot say", None])
    answer("strong", instances, ["yes"] * 9 + ["no"])
    return made


def values(command, *more):
    rows = command("accuracy-table", "reviewed", *more).json["rows"]
    return {(row["group"], row["name"]): row["value"] for row in rows}


def test_it_gives_people_each_model_and_chance_by_task(dataset, command):
    expected = {
        "large": [1, 1, 2 / 8, 1 / 4],
        "small & 5%": [1 / 2, 1 / 2, 0, 1 / 2],
        None: [0.8 * 1 + 0.2 * 0.5, 0.9, 2 / 9, 0.3],
    }
    names = ("People", "strong", "weak_model", "Chance")
    assert values(command) == pytest.approx(
        {
            (task, name): value
            for task, row in expected.items()
            for name, value in zip(names, row, strict=True)
        }
    )
    found = command("accuracy-table", "reviewed").json
    people, strong, _, chance = found["rows"][-4:]
    assert (strong["low"], strong["high"], chance["low"]) == (*map(pytest.approx, wilson(0.9, 10)), None)
    assert (people["answered"], people["low"]) == (4, pytest.approx(wilson(0.9, 100 / 34)[0]))
    assert "People answered 4 of the 10" in found["caption"] and "weak_model replied to 9" in found["caption"]
    assert LogEntry.objects.filter(detail="the accuracy table").count() == 2


def test_it_follows_rulings_and_ranks_as_the_model_report_does(dataset, command):
    command("adjudicate", "instance", "study", "l0", "corrected", "--answer", "no")
    command("adjudicate", "instance", "study", "s1", "invalid")
    Dataset.objects.update(stated_headline={"average": "tasks"})
    found = values(command)
    assert (found["large", "People"], found[None, "People"], found[None, "Chance"]) == (0.5, 0.5, 0.375)
    ranked = command("predictions", "report", "reviewed").json["rows"]
    assert {row["model"]: row["score"] for row in ranked if row["by"] == "model"} == pytest.approx(
        {"strong": found[None, "strong"], "weak_model": found[None, "weak_model"]}
    )
    assert found[None, "strong"] == pytest.approx((7 / 8 + 1) / 2)


def test_people_and_models_are_scored_by_the_datasets_metric(command):
    fields = {"options": [], "answer_kind": "text", "answer": "orange"}
    made = reviewed_study({"a": ([said("orang"), said("orange")], fields)}).dataset
    answer("m", made.instances.all(), ["orang"])
    Dataset.objects.update(metric="anls")
    found = values(command)
    assert (found[None, "People"], found[None, "m"]) == pytest.approx((11 / 12, 5 / 6))
    assert command("accuracy-table", "reviewed").json["caption"].startswith("ANLS on reviewed")


def test_chance_of_a_whole_group_needs_every_guess(dataset, command):
    Dataset.objects.update(stated_headline={"average": "groups", "column": "task"})
    found = values(command)
    assert (found[None, "Chance"], found[None, "strong"]) == pytest.approx(((0.25**8 + 0.5**2) / 2, 0.5))


def test_the_command_the_api_and_the_admin_give_the_same_files(dataset, command, organiser, tmp_path):
    printed = command("accuracy-table", "reviewed", "--out", tmp_path, as_json=False).out
    page = f"/datasets/{dataset.pk}/accuracy-table/"
    for suffix in ("tex", "md", "csv"):
        written = (tmp_path / f"accuracy-table.{suffix}").read_bytes()
        assert written == organiser.get(page, {"file": suffix}).content
        assert (
            written
            == organiser.get("/api/v1/accuracy-table/", {"dataset": "reviewed", "file": suffix}).content
        )
    cell = "90.0 (59.6\u201398.2)"
    assert cell in printed and cell in organiser.get(page).text
    rows = list(csv.DictReader(io.StringIO(written.decode("utf-8-sig"))))
    assert (len(rows), rows[-3]["name"], rows[-3]["value"]) == (12, "strong", "0.9")
    assert len(organiser.get("/api/v1/accuracy-table/", {"dataset": "reviewed"}).json()["rows"]) == 12
    assert page in organiser.get("/studies/study/write-up/").text


def test_an_unknown_grouping_or_nothing_to_score_is_refused(dataset, command, organiser):
    assert command("accuracy-table", "reviewed", "--by", "colour").code == 2
    assert (
        organiser.get("/api/v1/accuracy-table/", {"dataset": "reviewed", "by": "colour"}).status_code == 400
    )
    page = f"/datasets/{dataset.pk}/accuracy-table/"
    assert "not by &#x27;colour&#x27;" in organiser.get(page, {"by": "colour"}, follow=True).text
    dataset.instances.update(ruling="invalid")
    assert "no instance that counts" in organiser.get(page, follow=True).text


def test_many_models_go_into_further_tables_that_fit_the_page(dataset, command, tmp_path):
    for number in range(4):
        answer(f"model-{number}", dataset.instances.all(), ["yes"] * 10)
    command("accuracy-table", "reviewed", "--out", tmp_path)
    assert (tmp_path / "accuracy-table.tex").read_text().count(r"\begin{table}") == 2
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage[margin=2cm]{geometry}\usepackage[T1]{fontenc}\usepackage{booktabs}"
        r"\begin{document}\input{accuracy-table}\end{document}"
    )
    done = subprocess.run(
        [program("pdflatex"), "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "paper.tex"],
        cwd=tmp_path,
        env=os.environ | {"TEXMFVAR": str(tmp_path)},
        capture_output=True,
        errors="replace",
    )
    assert done.returncode == 0 and "Overfull" not in done.stdout, done.stdout[-1500:]
