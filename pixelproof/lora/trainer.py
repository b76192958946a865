"""The training loop: transformers' Trainer, which spreads over processes through Accelerate."""

import math
from importlib.metadata import version
from typing import Any

import torch
from accelerate import PartialState
from transformers import PrinterCallback, Trainer, TrainerCallback, TrainingArguments, set_seed

from pixelproof.errors import InputError
from pixelproof.lora.batches import Collator
from pixelproof.lora.examples import read_examples
from pixelproof.lora.targets import with_adapter
from pixelproof.lora.task import Task
from pixelproof.vlm.local import Chat, load_network

_VALIDATIONS = 4  # in a run, after the one before the first step


def train(task: Task, *, processes: int = 1) -> None:
    examples, gpu = read_examples(task.examples), torch.cuda.is_available()
    half = gpu and torch.cuda.is_bf16_supported(including_emulation=False)
    arguments = _arguments(task, processes=processes, gpu=gpu, half=half)
    # Not `evaluate()` before `train()`: Accelerate would then leave the processes' gradients unshared.
    arguments.eval_on_start = bool(examples.validation) and not task.resume.is_dir()
    chat = Chat(task.model, split_images=task.recipe.split_images)
    network = load_network(
        task.model,
        dtype=torch.bfloat16 if half else torch.float32,
        # One process lays a large model over all the GPUs. Several hold a copy each.
        device_map=None if not gpu else "auto" if processes == 1 else {"": arguments.local_process_index},
    )
    set_seed(task.recipe.seed)
    trainer = Trainer(
        model=with_adapter(network, task.recipe),
        args=arguments,
        data_collator=Collator(chat),
        train_dataset=examples.train,
        eval_dataset=examples.validation or None,
        callbacks=[_Reporter(task, validates=bool(examples.validation))],
    )
    trainer.remove_callback(PrinterCallback)
    trainer.train(resume_from_checkpoint=str(task.resume) if task.resume.is_dir() else None)
    if trainer.is_world_process_zero():
        trainer.model.save_pretrained(task.adapter, save_embedding_layers=False)
    PartialState().wait_for_everyone()


def _arguments(task: Task, *, processes: int, gpu: bool, half: bool) -> Any:
    recipe = task.recipe
    # Memory is what a GPU lacks, and time is what a CPU lacks.
    recompute = {"gradient_checkpointing": True, "gradient_checkpointing_kwargs": {"use_reentrant": False}}
    return TrainingArguments(
        output_dir=str(task.folder),
        num_train_epochs=recipe.epochs,
        learning_rate=recipe.learning_rate,
        lr_scheduler_type="cosine",
        warmup_steps=recipe.warmup,  # below 1, it is a share
        per_device_train_batch_size=recipe.batch_size,
        per_device_eval_batch_size=recipe.batch_size,
        gradient_accumulation_steps=recipe.accumulation // processes,
        seed=recipe.seed,
        use_cpu=not gpu,
        bf16=half,
        ddp_find_unused_parameters=False,
        save_steps=task.setup.checkpoint_steps,
        logging_steps=1,
        logging_nan_inf_filter=False,
        label_names=["labels"],
        prediction_loss_only=True,
        remove_unused_columns=False,
        dataloader_pin_memory=gpu,
        disable_tqdm=True,
        report_to="none",
        **(recompute if gpu else {}),
    )


class _Reporter(TrainerCallback):
    def __init__(self, task: Task, *, validates: bool) -> None:
        self._task, self._validates = task, validates

    def _tell(self, state: Any, kind: str, **facts: Any) -> None:
        if state.is_world_process_zero:
            self._task.tell(kind, step=state.global_step, **facts)

    def on_train_begin(self, args: Any, state: Any, control: Any, model: Any, **_: Any) -> None:
        if args.gradient_checkpointing:  # or the backward pass would go through the frozen vision tower too
            model.disable_input_require_grads()
        device = torch.cuda.get_device_name() if args.device.type == "cuda" else "CPU"
        libraries = ", ".join(f"{name} {version(name)}" for name in ("torch", "transformers", "peft"))
        processes = f"{args.world_size} process{'es' * (args.world_size > 1)}"
        machine = f"{device}, {processes}, {'bfloat16' if args.bf16 else 'float32'}; {libraries}"
        self._tell(state, "started", steps=state.max_steps, machine=machine)

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        last = state.global_step >= state.max_steps
        due = last or state.global_step % math.ceil(state.max_steps / _VALIDATIONS) == 0
        control.should_evaluate = self._validates and due
        # A resumed Trainer would keep the interval of the run that wrote the checkpoint.
        control.should_save = not last and state.global_step % args.save_steps == 0

    def on_log(self, args: Any, state: Any, control: Any, logs: dict[str, float], **_: Any) -> None:
        for key, part in (("loss", "train"), ("eval_loss", "validation")):
            if key in logs:
                if not math.isfinite(logs[key]):
                    raise InputError(
                        f"The loss is {logs[key]} at step {state.global_step}. Try a lower learning rate."
                    )
                self._tell(state, "loss", part=part, value=logs[key])

    def on_save(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        PartialState().wait_for_everyone()  # each process writes its own random state
        self._tell(state, "checkpoint")
