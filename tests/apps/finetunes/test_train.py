import sys
from contextlib import suppress

import pytest

from pixelproof.apps.catalog.models import Dataset, Instance
from pixelproof.apps.evaluations.models import Evaluator
from pixelproof.apps.finetunes.models import Finetune
from pixelproof.apps.jobs.registry import JobStopped
from pixelproof.errors import InputError
from pixelproof.infrastructure.storage import store
from tests.support.finetuning import colours

TRAIN = ("train", "mine", "--model", "base", "--checkpoint-steps", 5)
ON_ALL = (*TRAIN, "--dataset", "colours", "--validation", 0)


@pytest.fixture(autouse=True)
def dataset(db):
    store.delete_folder("finetunes")
    return colours()


@pytest.fixture
def stop(machine, command):
    """Runs a command, which is cut short at step 13, after checkpoints at 5 and 10."""

    def run(*words):
        machine.stop_at, machine.stop_with = 13, JobStopped
        with suppress(JobStopped):
            command(*words)

    return run


def test_the_result_is_an_adapter_and_an_evaluator(machine, command, tmp_path):
    done = command(*ON_ALL, "--out", tmp_path).json
    assert (done["status"], done["evaluator"], done["examples"]) == ("done", "mine", 16)
    assert (tmp_path / "adapter_config.json").is_file()
    assert command("evaluate", "colours", "--model", "mine").json["accuracy"] == 1
    assert (command(*ON_ALL).code, len(machine.runs)) == (0, 1)


def test_it_resumes_from_the_store_alone_and_keeps_one_checkpoint_there(machine, command, stop):
    stop(*ON_ALL)
    finetune = Finetune.objects.get()
    assert (finetune.status, finetune.step, machine.runs[0][2].folder.exists()) == ("unfinished", 12, False)
    assert [name for name, _ in store.walk("finetunes")] == [finetune.checkpoint]
    assert command("train", "mine").code == 0
    finetune.refresh_from_db()
    assert [start for start, *_ in machine.runs] == [0, 10]
    assert list(finetune.losses.values_list("step", flat=True)) == list(range(1, 17))
    assert [name for name, _ in store.walk("finetunes")] == [finetune.adapter]


def test_a_ruling_since_the_checkpoint_starts_the_run_afresh_without_that_instance(machine, command, stop):
    stop(*ON_ALL)
    Instance.objects.filter(key="w0-0").update(ruling="invalid")
    command("train", "mine")
    assert [(start, len(examples)) for start, examples, _ in machine.runs] == [(0, 16), (0, 15)]
    assert Finetune.objects.get().losses.count() == 15


def test_a_dataset_that_has_since_been_barred_is_not_resumed(command, stop):
    stop(*ON_ALL)
    Dataset.objects.update(not_for_training=True)
    assert "not for training" in command("train", "mine").err


def test_a_folder_whose_examples_changed_is_not_mixed_with_its_checkpoint(command, stop, tmp_path):
    command("export", "colours", "--format", "sft", "--out", tmp_path)
    stop(*TRAIN, "--data", tmp_path)
    (tmp_path / "train.jsonl").write_text((tmp_path / "train.jsonl").read_text().partition("\n")[2])
    assert "other settings (examples)" in command(*TRAIN, "--data", tmp_path).err
    assert "have changed" in command("train", "mine").err
    assert Finetune.objects.get().checkpoint_step == 10


def test_settings_can_be_mended_until_there_is_a_checkpoint(machine, command):
    machine.stop_at, machine.stop_with = 1, InputError("The model cannot be loaded.")
    assert command(*ON_ALL, "--model", "bsae").code == 2
    assert (Finetune.objects.get().status, Finetune.objects.get().error) == (
        "failed",
        "The model cannot be loaded.",
    )
    assert command(*ON_ALL).json["model"] == "base"
    assert "other settings (rank)" in command(*ON_ALL, "--rank", 8).err


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ((*ON_ALL, "--learning-rate", "nan"), "--learning-rate must be"),
        ((*ON_ALL, "--processes", 3), "cannot share"),
        ((*ON_ALL, "--data", "."), "either a dataset or a folder"),
        ((*TRAIN, "--data", "nowhere"), "has no train.jsonl"),
        (("train", "mine", "--dataset", "colours"), "--model is needed"),
        (("train", "mine"), "no fine-tune named 'mine'"),
        (("train", "../up", *ON_ALL[2:]), "A name has"),
        (("train", "taken", *ON_ALL[2:]), "evaluator 'taken', which exists"),
    ],
)
def test_bad_input_is_named(machine, command, words, message):
    Evaluator.objects.create(name="taken", model="other")
    done = command(*words)
    assert (done.code, message in done.err, machine.runs) == (2, True, [])


def test_without_the_extra_the_message_names_it(command, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    done = command(*ON_ALL)
    assert (done.code, "the extra `train`" in done.err) == (2, True)
