"""How an adapter is trained. The defaults are the method's."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

from pixelproof.errors import InputError

MAX_SEED = 2**31 - 1


def require_range(name: str, value: float, low: float, high: float) -> None:
    if not low <= value <= high:  # false for NaN too
        raise InputError(f"{name} must be from {low:,} to {high:,}, not {value}.")


def part(kind: type, settings: Mapping[str, Any]) -> dict[str, Any]:
    """Those of the settings that are fields of a dataclass."""
    return {field.name: settings[field.name] for field in fields(kind) if field.name in settings}


@dataclass(frozen=True)
class Recipe:
    """All that decides the result, on any hardware."""

    rank: int = 16
    alpha: int = 32
    dropout: float = 0.05
    epochs: int = 1
    learning_rate: float = 1e-4  # with cosine decay
    warmup: float = 0.03  # a share of the steps
    batch_size: int = 2
    accumulation: int = 8  # batches to a step, over all processes together
    split_images: bool = True
    seed: int = 0

    def __post_init__(self) -> None:
        require_range("The rank", self.rank, 1, 1024)
        require_range("Alpha", self.alpha, 1, 65_536)
        require_range("The dropout", self.dropout, 0, 0.9)
        require_range("The number of epochs", self.epochs, 1, 1000)
        require_range("The learning rate", self.learning_rate, 1e-9, 1)
        require_range("The warm-up share", self.warmup, 0, 0.9)
        require_range("The batch size", self.batch_size, 1, 4096)
        require_range("The accumulation", self.accumulation, 1, 4096)
        require_range("The seed", self.seed, 0, MAX_SEED)


@dataclass(frozen=True)
class Setup:
    """How one attempt uses its machine. A run may be resumed with another."""

    processes: int = 0  # 0: one for each GPU, as far as they divide the accumulation
    checkpoint_steps: int = 50
    background: bool = False  # it gives way to the machine's other work

    def __post_init__(self) -> None:
        require_range("The number of processes", self.processes, 0, 64)
        require_range("The steps between checkpoints", self.checkpoint_steps, 1, 1_000_000)

    def processes_for(self, recipe: Recipe, *, gpus: int = 0) -> int:
        """They share a step's batches, so that more of them change the speed and not the recipe."""
        if not self.processes:
            return max(count for count in range(1, max(gpus, 1) + 1) if recipe.accumulation % count == 0)
        if recipe.accumulation % self.processes:
            raise InputError(
                f"{self.processes} processes cannot share an accumulation of {recipe.accumulation} evenly."
            )
        if 0 < gpus < self.processes:
            raise InputError(f"{self.processes} processes need as many GPUs, and this machine has {gpus}.")
        return self.processes
