import csv
import json
from contextlib import suppress

import pytest

from pixelproof.apps.catalog.models import Dataset, Instance, Standing
from pixelproof.apps.finetunes.models import Finetune
from pixelproof.apps.jobs.registry import JobStopped
from pixelproof.vlm.calls import CallError
from tests.support.factories import make_instance, png
from tests.support.finetuning import colours

STUDY = ("transfer", "study", "--dataset", "colours", "--model", "base")
TWO_SPLITS = (*STUDY, "--hold-out-worlds", 2, "--splits", 2, "--checkpoint-steps", 2)


@pytest.fixture(autouse=True)
def dataset(machine):
    return colours()


def table(done, name, *columns):
    return [tuple(row[column] for column in columns) for row in done.json["rows"] if row["table"] == name]


def test_a_study_reports_base_mean_sd_and_change_over_four_splits(machine, command):
    # Its adapters learn nothing of the world w3.
    machine.reply = lambda prompt, colour, tuned: "AB"[tuned and colour[2] > colour[0] and colour[1] != 24]
    done = command(*STUDY, "--hold-out-worlds", 1)
    ((*figures, low, high),) = table(
        done, "worlds", "base", "mean", "sd", "change", "checkpoints", "low", "high"
    )
    assert figures == [50, 87.5, 25, 37.5, 4]
    assert (low, high) == pytest.approx((37.5 - 3.18245 * 12.5, 37.5 + 3.18245 * 12.5), abs=1e-3)
    assert [task.recipe.seed for *_, task in machine.runs] == [0, 1, 2, 3]
    assert "50.0  87.5 ± 25.0   +37.5  \u22122.3 to +77.3" in command("transfer", "study", as_json=False).out


def test_no_checkpoint_is_trained_on_what_it_is_tested_on(machine, command):
    command(*TWO_SPLITS)
    for finetune, (_, examples, _) in zip(Finetune.objects.order_by("pk"), machine.runs, strict=True):
        trained = Instance.objects.filter(image__in=[each.images[0].stem for each in examples])
        worlds = set(trained.values_list("task", flat=True))
        assert sorted([*worlds, *finetune.scores.get().clusters]) == ["w0", "w1", "w2", "w3"]


def test_a_study_that_was_cut_short_repeats_nothing(machine, command):
    machine.stop_at, machine.stop_with = 6, JobStopped
    with suppress(JobStopped):
        command(*TWO_SPLITS)
    early = command("transfer", "study", "--report")
    assert (early.code, "has not finished" in early.json["notes"][0]) == (1, True)
    assert command(*TWO_SPLITS).code == 0
    assert ([start for start, *_ in machine.runs], machine.calls) == ([0, 4, 0], 32)
    assert "other settings (hold_out_worlds)" in command(*TWO_SPLITS, "--hold-out-worlds", 1).err


def test_each_profile_is_left_out_for_each_model(command):
    done = command(*STUDY, "--model", "second", "--each-profile")
    assert table(done, "profile", "model", "test", "change") == [
        (model, test, 50) for model in ("base", "second") for test in ("topology", "tracing", "Average")
    ]


def test_one_experiment_is_set_against_another(command):
    Instance.objects.update(experiment="steered")
    Instance.objects.filter(task="w0").update(experiment="feedback")
    done = command(*STUDY, "--train-experiment", "steered", "--test-experiment", "feedback", "--splits", 2)
    assert table(done, "experiment", "test", "clusters", "pairs", "low") == [
        ("steered to feedback", 1, 8, None)
    ]


@pytest.mark.parametrize(("metric", "flag"), [("anls", "--benchmark"), ("accuracy", "--anls")])
def test_benchmarks_weigh_alike_and_get_anls_where_they_ask(machine, command, metric, flag):
    colours("large", worlds=2, per_world=6)
    forms = Dataset.objects.create(name="forms", metric=metric, not_for_training=True)
    accepted = ["The Coca-Cola Company", "Coca Colas"]
    text = {"options": [], "answer_kind": "text", "answer": accepted[0], "accepted_answers": accepted}
    make_instance(forms, question="Who?", **text)
    usual = machine.reply
    machine.reply = lambda prompt, colour, tuned: (
        ("Pepsi", "coca cola")[tuned] if "Who?" in prompt else usual(prompt, colour, tuned)
    )
    done = command(*STUDY, "--benchmark", "large", flag, "forms", "--splits", 2)
    assert table(done, "benchmarks", "test", "metric", "base", "mean") == [
        ("large", "accuracy", 50, 100),
        ("forms", "ANLS", 0, pytest.approx(90)),
        ("Average", "mixed", 25, pytest.approx(95)),
    ]


def test_an_unreadable_reply_is_wrong_and_a_failed_call_is_in_no_figure_until_it_is_retried(machine, command):
    def reply(prompt, colour, tuned):
        if tuned and colour[:2] == (250, 0):
            raise CallError("No memory.")
        return usual(prompt, colour, tuned) if tuned else "It is hard to say"

    usual, machine.reply = machine.reply, reply
    done = command(*TWO_SPLITS)
    assert table(done, "worlds", "base", "mean", "pairs", "base_unanswered") == [(0, 100, 15, 15)]
    assert (done.code, "calls failed on 1 instances" in done.json["notes"][0]) == (1, True)
    machine.reply = usual
    assert table(command("transfer", "study"), "worlds", "pairs") == [(16,)]


def test_running_a_finished_study_again_applies_new_rulings(machine, command, dataset):
    command(*TWO_SPLITS)
    Standing.objects.create(dataset=dataset, task="w0", ruling="rejected")
    assert table(command("transfer", "study"), "worlds", "clusters", "pairs") == [(3, 12)]
    assert (len(machine.runs), machine.calls) == (2, 32)


def test_names_stay_text_in_csv_and_latex(command, tmp_path):
    colours("=50%_of {all}", worlds=1)
    command(*STUDY, "--benchmark", "=50%_of {all}", "--splits", 1, "--out", tmp_path)
    (row,) = csv.DictReader((tmp_path / "transfer.csv").open(encoding="utf-8-sig"))
    assert (row["test"], row["change"], row["sd"]) == ("'=50%_of {all}", "50.0", "")
    assert (
        r"=50\%\_of \{all\} & 50.0 & 100.0 & +50.0 & $-$41.9 to +100.0 & 1 \\"
        in (tmp_path / "transfer.tex").read_text()
    )


def test_a_design_that_failed_can_be_mended_under_the_same_name(command):
    assert "needs a test" in command(*STUDY).err
    assert "both the training data and a benchmark" in command(*STUDY, "--benchmark", "colours").err
    assert "leaves none to train on" in command(*STUDY, "--hold-out-worlds", 9).err
    assert command(*TWO_SPLITS).code == 0


@pytest.mark.parametrize("answers", [["Coca-Cola Co", "Coca Colas"], '["Coca-Cola Co", "Coca Colas"]'])
def test_docvqa_as_the_hub_has_it_is_scored_against_each_accepted_answer(machine, command, tmp_path, answers):
    (tmp_path / "a.png").write_bytes(png())
    (tmp_path / "rows.jsonl").write_text(
        json.dumps({"image": "a.png", "question": "Who?", "answers": answers})
    )
    command("import", tmp_path / "rows.jsonl", "--name", "docvqa", "--metric", "anls")
    assert Instance.objects.get(dataset__name="docvqa").answer == "Coca-Cola Co"
    machine.reply = lambda prompt, colour, tuned: "Coca Cola."
    done = command(*STUDY, "--benchmark", "docvqa", "--splits", 1)
    assert table(done, "benchmarks", "base") == [(pytest.approx(90),)]
