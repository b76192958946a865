"""The settings that the forms and the API take. Their defaults and limits are lora's own."""

from dataclasses import asdict
from typing import Any, NamedTuple

from django.template.defaultfilters import yesno

from pixelproof.apps.finetunes.models import Finetune, Transfer
from pixelproof.lora.design import Design
from pixelproof.lora.recipe import Recipe, Setup

_DEFAULTS = asdict(Design()) | asdict(Recipe()) | asdict(Setup())


class Setting(NamedTuple):
    name: str
    label: str
    help: str = ""

    @property
    def default(self) -> Any:
        return _DEFAULTS[self.name]


HOLD_OUT = (
    Setting("hold_out_worlds", "Worlds to hold out", "They are drawn by the seed."),
    Setting("hold_out_profiles", "Or profiles to leave out", "Each one named gets a split."),
    Setting("each_profile", "Or leave out every profile in turn"),
    Setting("test_experiment", "Or an experiment to test on"),
    Setting("train_experiment", "Experiment to train on", "Empty for all the others."),
    Setting("repeats", "Splits", "Each has its own seed. A study has 4 by default, or 1 for each profile."),
    Setting("test_per_world", "Most test instances of a world", "Empty for all."),
)
EXAMPLES = (
    Setting("train_per_world", "Most training instances of a world", "Empty for all."),
    Setting("validation", "Validation share"),
    Setting("balance", "Reorder options, so that every position is right equally often"),
    Setting("seed", "Seed", "Empty for 0."),
)
RECIPE = (
    Setting("rank", "Rank"),
    Setting("alpha", "Alpha"),
    Setting("dropout", "Dropout"),
    Setting("epochs", "Epochs"),
    Setting("learning_rate", "Learning rate"),
    Setting("warmup", "Warm-up share"),
    Setting("batch_size", "Batch size"),
    Setting("accumulation", "Accumulation", "Batches to a step, over all processes."),
    Setting("processes", "Processes", "Empty for one on each GPU."),
    Setting("checkpoint_steps", "Steps between checkpoints"),
    Setting("split_images", "Cut images into tiles, where the model does"),
)


def shown(work: Finetune | Transfer) -> list[tuple[str, object]]:
    """Each label with its value, but for those that are off, as they are by default."""
    if isinstance(work, Transfer):
        stored = work.design | work.recipe
    else:
        stored = work.recipe | {each.name: work.design[each.name] for each in EXAMPLES if work.dataset_id}
        stored["seed"] = work.recipe["seed"]
    rows = []
    for each in (*HOLD_OUT, *EXAMPLES, *RECIPE):
        if (value := stored.get(each.name)) is not None and (value or each.default or each.name == "seed"):
            text = (
                ", ".join(value)
                if isinstance(value, list)
                else yesno(value)
                if isinstance(value, bool)
                else value
            )
            rows.append((each.label.removeprefix("Or "), text))
    return rows
