"""What a study holds out, and how often."""

from collections.abc import Sequence
from dataclasses import dataclass

from pixelproof.errors import InputError
from pixelproof.lora.recipe import MAX_SEED, require_range


@dataclass(frozen=True)
class Design:
    """With nothing held out, everything is for training and validation."""

    hold_out_worlds: int = 0
    hold_out_profiles: Sequence[str] = ()  # one after another
    each_profile: bool = False
    train_experiment: str = ""  # empty: all but the test experiment
    test_experiment: str = ""
    repeats: int = 1  # each has its own seed and, where worlds are held out, its own worlds
    validation: float = 0.1  # a share of the training side's scenes
    balance: bool = False
    train_per_world: int = 0  # the most instances of a world; 0: all
    test_per_world: int = 0
    seed: int = 0

    def __post_init__(self) -> None:
        require_range("The number of held-out worlds", self.hold_out_worlds, 0, 1_000_000)
        require_range("The number of repeats", self.repeats, 1, 100)
        require_range("The validation share", self.validation, 0, 0.5)
        require_range("The training instances of a world", self.train_per_world, 0, 1_000_000)
        require_range("The test instances of a world", self.test_per_world, 0, 1_000_000)
        require_range("The seed", self.seed, 0, MAX_SEED)
        ways = (self.hold_out_worlds, self.hold_out_profiles, self.each_profile, self.test_experiment)
        if sum(map(bool, ways)) > 1:
            raise InputError(
                "Hold out worlds, named profiles, each profile or an experiment: only one of these."
            )
        if self.train_experiment and self.train_experiment == self.test_experiment:
            raise InputError(f"The experiment {self.test_experiment!r} cannot be on both sides.")

    @property
    def kind(self) -> str:
        """Empty where nothing is held out."""
        if self.hold_out_profiles or self.each_profile:
            return "profile"
        return "worlds" if self.hold_out_worlds else "experiment" if self.test_experiment else ""
