"""What a study holds out, and how often."""

from pixelproof.errors import InputError
from pixelproof.lora.hyperparameters import MAX_SEED
from pixelproof.params import Params, option

_MOST = 1_000_000


class Examples(Params):
    """How the instances on the training side become examples."""

    section = "Examples"

    train_per_world: int = option(
        0,
        "The most training instances of a task. By default, all.",
        label="Train per task",
        flag="--train-per-task",
        also_flag="--train-per-world",
        metavar="N",
        low=1,
        high=_MOST,
    )
    validation: float = option(
        0.1, "The share of the training side's scenes that is kept for validation.", low=0, high=0.5
    )
    seed: int = option(0, "The same seed gives the same split and training.", low=0, high=MAX_SEED)
    balance: bool = option(False, "Reorder options, so that every position is right equally often.")


class Design(Examples):
    """With nothing held out, everything is for training and validation."""

    section = "What to hold out"

    hold_out_worlds: int = option(
        0,
        "Test on this many tasks, drawn by the seed.",
        label="Tasks to hold out",
        flag="--hold-out-tasks",
        also_flag="--hold-out-worlds",
        metavar="N",
        low=1,
        high=_MOST,
    )
    hold_out_profiles: tuple[str, ...] = option(
        (),
        "Test on this profile. Each one named gets a split.",
        label="Or profiles to leave out",
        flag="--hold-out-profile",
    )
    each_profile: bool = option(False, "Leave out every profile in turn.", label="Or each profile")
    test_experiment: str = option("", "Test on this experiment's tasks.", label="Or an experiment to test on")
    train_experiment: str = option(
        "",
        "Train on this experiment's tasks alone. By default, on all others.",
        label="Experiment to train on",
    )
    repeats: int = option(
        1,
        "How many splits to make. Each has its own seed and folder.",
        label="Splits",
        flag="--splits",
        low=1,
        high=100,
    )
    test_per_world: int = option(
        0,
        "The most test instances of a task. By default, all.",
        label="Test per task",
        flag="--test-per-task",
        also_flag="--test-per-world",
        metavar="N",
        low=1,
        high=_MOST,
    )

    def check(self) -> None:
        ways = (self.hold_out_worlds, self.hold_out_profiles, self.each_profile, self.test_experiment)
        if sum(map(bool, ways)) > 1:
            raise InputError(
                "Hold out tasks, named profiles, each profile or an experiment: only one of these."
            )
        if self.train_experiment and self.train_experiment == self.test_experiment:
            raise InputError(f"The experiment {self.test_experiment!r} cannot be on both sides.")

    @property
    def held_out(self) -> str:
        """Empty where nothing is."""
        if self.hold_out_profiles or self.each_profile:
            return "profile"
        return "worlds" if self.hold_out_worlds else "experiment" if self.test_experiment else ""
