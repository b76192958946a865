"""Awkward labels go through every report, queue, export, release, split and reward, and all must agree."""

import csv
import json
from typing import NamedTuple

import pyarrow.parquet
import pytest

from pixelproof import sdk
from pixelproof.apps.catalog.models import Dataset, Instance
from pixelproof.apps.catalog.params import FOR_TRAINING
from pixelproof.apps.catalog.services.labels import Labels
from pixelproof.apps.evaluations.services.report import model_report
from pixelproof.apps.evaluations.services.scored_instances import scored_instances
from pixelproof.apps.finetunes.models import Finetune
from pixelproof.apps.finetunes.services import scoring
from pixelproof.formats.writing import WRITERS
from review.adjudication.queue import cases
from tests.support.auditing import work
from tests.support.factories import make_instance
from tests.support.replies import answer
from tests.support.reviewed import report_of
from tests.support.reviewing import cast, open_study
from tests.support.rulings import rule_instance, rule_world
from tests.support.versions import Source, reviewed


class Row(NamedTuple):
    fields: dict
    given: str  # by a model, and by the first reviewer
    score: float | None  # what that earns in the end. None where the row is left out
    final: str = ""  # its answer in the end, if that is not the recorded one
    ruling: dict | None = None
    case: bool = False  # whether the two reviewers open one
    spelt: str = ""  # the same answer, as the second reviewer types it
    copy_of: str = ""  # it has that row's image and question. Nobody reviews it


def number(key, **more):
    return {"options": [], "answer_kind": "number", "answer": key} | more


def text(key, *votes):
    return {"options": [], "answer_kind": "text", "answer": key, "accepted_answers": list(votes)}


def several(options, key):
    return {"options": list(options), "answer_kind": "multiple", "answer": key}


YES, TURNED = {"answer": "yes"}, {"options": ["no", "yes"], "answer": "yes"}
NO = {"ruling": "corrected", "answer": "no"}
VOTES = text("red", *["red"] * 6, *["pink"] * 3, "navy")
ANGLE = {"question": "What is the angle, in degrees?"}
TABLES = {
    "accuracy": {
        "plain": Row(YES, "yes", 1),
        "unit": Row(number("12", unit="cm"), "12 cm", 1, spelt="12"),
        "decimals": Row(number("3.0", precision=1), "2.46", 0, case=True, spelt="2.5"),
        "decimals, corrected": Row(
            number("3.0", precision=1), "2.46", 1, "2.5", NO | {"answer": "2.5"}, case=True, spelt="2.5"
        ),
        "degrees": Row(number("60", **ANGLE), "120°", 0, case=True, spelt="120"),
        "tolerance": Row(number("100", tolerance=0.05), "103", 1),
        "formula": Row(text("x"), "(x+1)^2", 1, "x^2+2x+1", NO | {"answer": "x^2+2x+1"}, case=True),
        "several": Row(
            several(["ant", "bee", "cat"], "ant"),
            "ant, cat",
            1,
            "ant, cat",
            NO | {"answer": "cat, ant"},
            case=True,
        ),
        "several, copied": Row(
            several(["cat", "bee", "ant"], "ant"), "ant, cat", 1, "cat, ant", copy_of="several"
        ),
        "valid": Row(YES, "no", 0, ruling={"ruling": "valid"}, case=True),
        "valid, copied": Row(YES | {"answer": "no"}, "no", 0, "yes", copy_of="valid"),
        "widened": Row(YES, "no", 1, ruling={"ruling": "valid", "accepted": ["no"]}, case=True),
        "corrected": Row(YES, "yes", 0, "no", NO),
        "corrected, copied": Row(TURNED, "no", 1, "no", copy_of="corrected"),
        "invalid": Row(YES, "yes", None, ruling={"ruling": "invalid"}),
        "invalid, copied": Row(TURNED, "yes", None, copy_of="invalid"),
        "rewritten": Row(YES, "yes", None, ruling={"ruling": "rewritten", "question": "Is it a disc?"}),
        "rewritten, copied": Row(YES, "yes", None, copy_of="rewritten"),
        "withdrawn": Row(YES, "yes", 1, ruling={"ruling": "withdrawn"}),
        "world": Row(YES | {"task": "flipped"}, "no", 1, "no", case=True),
        "disputed": Row(YES, "no", 0, case=True),
        "disputed, copied": Row(TURNED, "no", 0, copy_of="disputed"),
    },
    "vqa": {
        "most votes": Row(VOTES, "red", 1),
        "three votes": Row(VOTES, "pink", 0.9),
        "one vote": Row(VOTES, "navy", 0.3, ruling={"ruling": "valid", "accepted": ["rose"]}, case=True),
        "one vote, copied": Row(VOTES, "rose", 1, copy_of="one vote"),
        "one vote, accepted": Row(
            VOTES, "navy", 1, ruling={"ruling": "valid", "accepted": ["navy"]}, case=True
        ),
        "outvoted": Row(VOTES, "red", 0, "blue", NO | {"answer": "blue"}),
    },
    "anls": {
        "exact": Row(text("Acme"), "acme", 1),
        "a slip": Row(text("Acme"), "Acne", 0.75, ruling={"ruling": "valid"}, case=True),
        "a slip, corrected": Row(text("Oboe"), "Acne", 0.75, "Acme", NO | {"answer": "Acme"}, case=True),
    },
    "relaxed": {
        "near": Row(number("1000"), "1040", 1),
        "near, corrected": Row(number("10"), "1040", 1, "1000", NO | {"answer": "1000"}, case=True),
    },
}
# Each has the answer "yes" while it is reviewed and ruled on. An update then gives it these fields.
UPDATED = {
    "unchanged": Row(YES, "yes", 1),
    "unchanged, corrected": Row(YES, "no", 1, "no", NO),
    "adopted": Row({"answer": "no"}, "no", 1, ruling=NO),
    "adopted, copied": Row(YES, "yes", 0, "no", copy_of="adopted"),
    "widened and adopted": Row({"answer": "no"}, "yes", 1, ruling={"ruling": "valid", "accepted": ["no"]}),
    "contested": Row({"answer": "partly"}, "no", 0, ruling=NO),
    "moved": Row(YES | {"task": "task 2"}, "no", 1, "no", NO),
    "moved, disputed": Row(YES | {"task": "task 2"}, "no", 0),
    "reordered": Row({"options": ["partly", "no", "yes"], "answer": "yes"}, "no", 1, "no", NO),
    "invalid, rekeyed": Row({"answer": "no"}, "yes", None, ruling={"ruling": "invalid"}),
    "copy of a removed one": Row(YES, "no", 1, "no", copy_of="ruled and removed"),
}
DISPUTED = {"decimals", "degrees", "disputed", "disputed, copied", "contested", "moved, disputed"}


def reviewed_and_ruled(metric):
    table, dataset, made = TABLES[metric], Dataset.objects.create(name="d", metric=metric), {}
    for key, row in table.items():
        same = {"image": made[row.copy_of].image} if row.copy_of else {}
        made[key] = make_instance(dataset, key=key, **{"task": f"task {len(made) % 2}"} | row.fields | same)
    asked = [key for key, row in table.items() if not row.copy_of]
    study = open_study(slug="s", dataset=dataset, reviewers=["A", "B"], ids=asked)
    study.items.update(targeted=False)  # so that the model report counts them
    first, second = cast(study)
    work(first, lambda instance: table[instance.key].given)
    work(second, lambda instance: table[instance.key].spelt or table[instance.key].given)
    answer("model", made.values(), [row.given for row in table.values()])
    assert {case.key for case in cases(study)} == {key for key, row in table.items() if row.case}

    for key, row in table.items():
        if key == "withdrawn":
            rule_instance(made[key], **NO)
        if key == "world":
            rule_world(made[key], "corrected", corrections={"yes": "no"})
        if row.ruling:
            rule_instance(made[key], **row.ruling)
    return study


def rows_in(path):
    if path.suffix == ".parquet":
        return pyarrow.parquet.read_table(path).to_pylist()
    content = path.read_text("utf-8-sig")
    if path.suffix in (".csv", ".tsv"):
        return list(csv.DictReader(content.splitlines(), delimiter="\t" if path.suffix == ".tsv" else ","))
    return json.loads(content) if path.suffix == ".json" else list(map(json.loads, content.splitlines()))


def exported(command, folder, format, labels):
    assert command("export", "d", "--format", format, "--labels", labels, "--out", folder).code == 0
    names = ("manifest.json*", "metadata.*", "data.parquet", "data*.tsv", "train.jsonl")
    (path,) = [path for name in names for path in folder.rglob(name)]
    return rows_in(path)


@pytest.mark.parametrize("metric", TABLES)
def test_every_way_out_agrees_on_every_label(db, command, tmp_path, metric):
    study, table = reviewed_and_ruled(metric), TABLES[metric]
    right = {key: row.score >= 0.9 for key, row in table.items() if row.score is not None}
    disputed = DISPUTED & table.keys()

    # The queue and the study's report
    assert {case.key for case in cases(study) if case.waiting} == {key for key in disputed if table[key].case}
    by_people = {key: each for key, each in right.items() if not table[key].copy_of}
    command("study", "export", "s", "--out", tmp_path / "study")
    reviews = [row for row in rows_in(tmp_path / "study" / "reviews.csv") if row["final_matches"]]
    assert {(row["item_id"], row["final_matches"] == "1") for row in reviews} == set(by_people.items())
    people = pytest.approx(sum(by_people.values()) / len(by_people))
    total = report_of(study)
    assert (total["final_accuracy"]["value"], total["answers"]["percent_agreement"]["value"]) == (people, 1)
    check_every_way_out(command, tmp_path, table, people)


def test_every_way_out_agrees_after_an_update(db, command, tmp_path):
    source = Source(command, tmp_path / "source")
    first = {
        key: {"task": f"task {at % 2}"} | ({"image": row.copy_of} if row.copy_of else {})
        for at, (key, row) in enumerate(UPDATED.items())
    }
    dataset = source.first(first | {"removed": {"task": "task 0"}, "ruled and removed": {"task": "task 0"}})
    made = {each.key: each for each in dataset.instances.all()}
    given = dict.fromkeys(made, "yes") | {key: row.given for key, row in UPDATED.items()}
    ids = [key for key in made if "image" not in first.get(key, {})]
    reviewed(dataset, lambda instance: given[instance.key], ids=ids).items.update(targeted=False)
    answer("model", made.values(), given.values())
    rule_instance(made["ruled and removed"], **NO)
    for key, row in UPDATED.items():
        if row.ruling:
            rule_instance(made[key], **row.ruling)
    source.update({key: first[key] | row.fields for key, row in UPDATED.items()})
    reordered = dataset.instances.filter(change="changed")
    answer("model", reordered, [UPDATED[each.key].given for each in reordered])
    by_people = [
        row.score
        for row in UPDATED.values()
        if row.score is not None and not row.copy_of and "options" not in row.fields
    ]
    check_every_way_out(command, tmp_path, UPDATED, pytest.approx(sum(by_people) / len(by_people)))


def check_every_way_out(command, tmp_path, table, people):
    dataset = Dataset.objects.get(name="d")
    scores = {key: row.score for key, row in table.items() if row.score is not None}
    right = {key: score >= 0.9 for key, score in scores.items()}
    finals = {key: table[key].final or table[key].fields["answer"] for key in scores}
    disputed = DISPUTED & table.keys()

    labels = Labels(dataset)
    for instance in dataset.instances.filter(key__in=table):
        label, row = labels.final(instance), table[instance.key]
        assert label == Labels.of(instance).final(instance), instance.key
        assert (None if label.left_out else label.score(row.given)) == pytest.approx(row.score), instance.key
        assert label.agree(row.given, row.spelt or row.given), instance.key

    # The model report and a transfer study
    command("predictions", "report", "d", "--out", tmp_path / "models")
    replies = [row for row in rows_in(tmp_path / "models" / "responses.csv") if row["final_correct"]]
    assert {row["id"]: row["final_correct"] == "1" for row in replies} == right
    model = model_report(dataset=dataset, actor="a").rows[0]
    assert (model.human_accuracy.value, model.correct) == (people, sum(right.values()))
    tuned = Finetune.objects.create(name="f", evaluator=answer("model", [], []), dataset=dataset, recipe={})
    items = [item for item in scored_instances(dataset) if not item.label.left_out]
    scoring.score(finetune=tuned, base=tuned.evaluator, dataset=dataset, items=items, benchmark=None)
    assert sum(each[1] for each in tuned.scores.get().clusters.values()) == pytest.approx(
        sum(scores.values())
    )

    # Exports, releases and splits: which rows they hold, and what a reward makes of each
    def check(name, rows, keys, *, has_finals=True):
        rows = [row for row in rows if row["id"] in table]
        assert {row["id"] for row in rows} == set(keys), name
        assert {row["id"] for row in rows if row["verification"] == "disputed"} == disputed & set(keys), name
        if has_finals:
            assert all(row["answer"] == finals[row["id"]] for row in rows), name
        columns = {column: [row.get(column) for row in rows] for row in rows for column in row}
        rewards = sdk.reward(completions=[table[row["id"]].given for row in rows], **columns)
        earned = dict(zip(columns["id"], rewards, strict=True))
        assert earned == pytest.approx({key: table[key].score or 0 for key in keys}), name

    trainable = scores.keys() - disputed
    for format in WRITERS:
        rows = exported(command, tmp_path / format, format, "final")
        check(
            format, rows, trainable if format in FOR_TRAINING else scores, has_finals=format != "vlmevalkit"
        )
        if format not in FOR_TRAINING:
            rows = exported(command, tmp_path / f"recorded {format}", format, "recorded")
            check(f"recorded {format}", rows, table, has_finals=False)
    check("sdk.instances", sdk.instances("d").to_pylist(), table, has_finals=False)
    command("release", "d", "--version", "1", "--out", tmp_path / "release")
    check("release", rows_in(tmp_path / "release" / "data.parquet"), scores)
    command("release", "d", "--version", "2", "--reviewed-only", "--out", tmp_path / "reviewed")
    check("reviewed only", rows_in(tmp_path / "reviewed" / "data.parquet"), trainable)
    command("split", "d", "--hold-out-worlds", 1, "--out", tmp_path / "split")
    parts = [
        row
        for part in ("train", "validation", "test")
        for row in rows_in(tmp_path / "split" / f"{part}.jsonl")
    ]
    leaks = {row["id"] for row in rows_in(tmp_path / "split" / "excluded.jsonl") if row["id"] in trainable}
    assert all(table[key].copy_of or f"{key}, copied" in table for key in leaks)
    check("split", parts, trainable - leaks)

    # And what comes back in earns the same again
    for name in ("jsonl", "recorded jsonl"):
        assert command("import", tmp_path / name, "--name", name).code == 0
        back = Labels(Dataset.objects.get(name=name))
        found = {
            each.key: back.final(each) for each in Instance.objects.filter(dataset__name=name, key__in=scores)
        }
        assert {key: label.score(table[key].given) for key, label in found.items()} == pytest.approx(
            scores
        ), name
