"""How an adapter is trained. The defaults are the method's."""

from pixelproof.errors import InputError
from pixelproof.params import Params, option

MAX_SEED = 2**31 - 1


class Hyperparameters(Params):
    """All that decides the result, on any hardware."""

    section = "Hyperparameters"

    rank: int = option(16, "The rank of the LoRA matrices.", low=1, high=1024)
    alpha: int = option(32, "LoRA's scale.", low=1, high=65_536)
    dropout: float = option(0.05, "LoRA's dropout.", low=0, high=0.9)
    epochs: int = option(1, "Passes over the examples.", low=1, high=1000)
    learning_rate: float = option(1e-4, "The peak rate, which then decays along a cosine.", low=1e-9, high=1)
    warmup: float = option(
        0.03, "The share of the steps over which the learning rate rises.", label="Warm-up", low=0, high=0.9
    )
    batch_size: int = option(2, "Examples in each batch.", low=1, high=4096)
    accumulation: int = option(8, "Batches in each step, over all processes together.", low=1, high=4096)
    split_images: bool = option(
        True,
        "Let a model that can do so cut each image into tiles. Otherwise it sees one small copy.",
        label="Cut images into tiles",
        flag="--image-splitting/--no-image-splitting",
    )
    seed: int = option(0, low=0, high=MAX_SEED)


class Setup(Params):
    """How one attempt uses its machine. A run may be resumed with another."""

    section = "Machine"

    processes: int = option(
        0,
        "How many processes train. By default one for each GPU, or fewer, as their number must "
        "divide the accumulation.",
        metavar="N",
        low=1,
        high=64,
    )
    checkpoint_steps: int = option(
        50, "Steps between the checkpoints that a run resumes from.", low=1, high=1_000_000
    )
    background: bool = False  # it gives way to the machine's other work

    def processes_for(self, recipe: Hyperparameters, *, gpus: int = 0) -> int:
        """They share a step's batches, so that more of them change the speed and not the result."""
        if not self.processes:
            return max(count for count in range(1, max(gpus, 1) + 1) if recipe.accumulation % count == 0)
        if recipe.accumulation % self.processes:
            raise InputError(
                f"{self.processes} processes cannot share an accumulation of {recipe.accumulation} evenly."
            )
        if 0 < gpus < self.processes:
            raise InputError(f"{self.processes} processes need as many GPUs, and this machine has {gpus}.")
        return self.processes
