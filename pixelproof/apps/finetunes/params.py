"""Splits, fine-tunes and transfer studies, as every interface asks for them."""

from pathlib import Path
from typing import Annotated

from pixelproof.errors import InputError
from pixelproof.lora.design import Design, Examples
from pixelproof.lora.hyperparameters import Hyperparameters, Setup
from pixelproof.params import DATASET, DatasetName, Interface, Params, Ref, option, required

TrainableName = Annotated[str, Ref(DATASET.model, exclude=(("not_for_training", True),))]
_MODEL = "A hub id, or a folder on the machine that trains."


class SplitDataset(Params):
    kind = "split"

    dataset: TrainableName = required(argument=True)
    design: Design

    def check(self) -> None:
        if not self.design.held_out:
            raise InputError("Say what to hold out: a number of tasks, a profile or an experiment.")

    def __str__(self) -> str:
        return f"Split {self.dataset}"


class NewFinetune(Params):
    name: str = required("Also the name of the evaluator that the adapter becomes.", argument=True)
    dataset: TrainableName = option("", "Train on all of this dataset.")
    data: Path | None = option(
        None, "In place of a dataset: a folder from `split`, or an sft export.", only=Interface.COMMAND
    )
    model: str = required(_MODEL, label="Base model")
    examples: Examples
    recipe: Hyperparameters
    setup: Setup

    def check(self) -> None:
        if bool(self.dataset) == bool(self.data):
            raise InputError("Train on either a dataset or a folder of examples.")
        if self.data and self.examples != Examples(seed=self.examples.seed):
            raise InputError("A folder is split already: give the validation share and such to `split`.")
        self.setup.processes_for(self.recipe)


class _StudyDesign(Design):
    repeats: int = option(
        0,
        "How many adapters to train, each with its own seed. By default 4, or 1 for each profile.",
        label="Splits",
        flag="--splits",
        low=1,
        high=100,
    )


class NewTransfer(Params):
    name: str = required(argument=True)
    dataset: TrainableName = required("The dataset to split and train on.")
    models: tuple[str, ...] = required(_MODEL, label="Base models", flag="--model")
    benchmarks: tuple[DatasetName, ...] = option((), "Also test on this dataset.", flag="--benchmark")
    anls: tuple[DatasetName, ...] = option(
        (),
        "Also test on this dataset, and score it by ANLS whatever its metric.",
        label="Benchmarks to score by ANLS",
        metavar="DATASET",
    )
    asked: _StudyDesign
    recipe: Hyperparameters
    setup: Setup

    @property
    def design(self) -> Design:
        """Four checkpoints unless told otherwise, as the method's studies have, or one for each profile."""
        usual = 1 if self.asked.held_out == "profile" else 4
        return Design.of(self.asked.values() | {"repeats": self.asked.repeats or usual})

    def check(self) -> None:
        if not (self.asked.held_out or self.benchmarks or self.anls):
            raise InputError(
                "A study needs a test: hold out tasks, a profile or an experiment, or name a benchmark."
            )
        if self.dataset in (*self.benchmarks, *self.anls):
            raise InputError(f"{self.dataset!r} cannot be both the training data and a benchmark.")
        self.setup.processes_for(self.recipe)


class RunFinetune(Params):
    """Whatever is left to do of one that is recorded."""

    kind = "train"

    pk: int
    setup: Setup


class RunTransfer(RunFinetune):
    kind = "transfer"
