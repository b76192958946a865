"""A training process, which `launch` starts. With several GPUs, it starts one of itself for each."""

import os
import sys
import threading
from pathlib import Path

from pixelproof.errors import InputError
from pixelproof.lora.task import Task


def _end_with_input() -> None:
    """Every process shares one pipe from the run, which closes when the run is cancelled or killed."""
    os.read(0, 1)
    os._exit(1)


def _work(task: Task) -> None:
    import torch  # noqa: PLC0415 (it takes seconds, in which a cancellation must be heard)

    processes = task.setup.processes_for(task.recipe, gpus=torch.cuda.device_count())
    if processes > 1 and "LOCAL_RANK" not in os.environ:
        # What `accelerate launch` calls for GPUs. Called directly, it needs no MPI on a CPU.
        from torch.distributed.run import main  # noqa: PLC0415

        here = ["--standalone", "--local-addr=127.0.0.1", f"--nproc-per-node={processes}"]
        main([*here, "--module", "pixelproof.lora", str(task.folder)])
        return
    from pixelproof.lora.trainer import train  # noqa: PLC0415

    try:
        train(task, processes=processes)
    except torch.OutOfMemoryError:
        raise InputError(
            "The GPU ran out of memory. Lower the batch size and raise the accumulation, "
            "or lay the model over all the GPUs with one process."
        ) from None
    finally:
        if torch.distributed.is_initialized():
            torch.distributed.destroy_process_group()


if __name__ == "__main__":
    threading.Thread(target=_end_with_input, daemon=True).start()
    given = Task.load(Path(sys.argv[1]))
    if given.setup.background and "LOCAL_RANK" not in os.environ:
        os.nice(15)
    try:
        _work(given)
    except InputError as error:
        given.tell("error", message=str(error))
        sys.exit(2)
    except Exception as error:
        given.tell("error", message=f"Training failed with {type(error).__name__}: {str(error)[:1000]}")
        raise
