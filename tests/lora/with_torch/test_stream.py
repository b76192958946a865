"""The stream under PyTorch and TRL."""

# ruff: noqa: PLC0415
import psutil
import pytest

from pixelproof import sdk
from tests.support import tiny as tiny_world

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_a_data_loaders_workers_share_out_the_stream_and_leave_no_process(tmp_path, start):
    from torch.utils.data import DataLoader

    stream = sdk.stream(tiny_world.write(tmp_path), size=8, trust=True)
    ids = [item.id for item in stream]
    stream[0]  # the workers must not use the processes that this starts
    before, started = set(psutil.Process().children(recursive=True)), set()
    settings = {"batch_size": 2, "num_workers": 2, "collate_fn": list, "multiprocessing_context": start}
    seen = []
    for batch in DataLoader(stream, **settings):
        seen += [item.id for item in batch]
        started |= {
            each for each in psutil.Process().children(recursive=True) if "boot.py" in str(each.cmdline())
        }
    assert seen == ids
    assert started - before
    _, alive = psutil.wait_procs(started - before, timeout=10)
    assert not [each for each in alive if each.status() != psutil.STATUS_ZOMBIE]
    assert stream[1].id == ids[1]
    if start == "fork":
        rows = DataLoader(stream.to_dataset(shards=2), **settings)
        assert sorted(row["id"] for batch in rows for row in batch) == sorted(ids)


@pytest.mark.parametrize("shards", [1, 2, 4])
def test_a_grpo_group_that_spans_two_ranks_has_one_question(tmp_path, monkeypatch, shards):
    from accelerate.data_loader import prepare_data_loader
    from torch.utils.data import DataLoader
    from trl.trainer.utils import repeat_iterable_dataset

    monkeypatch.setenv("WORLD_SIZE", "2")
    stream = sdk.stream(tiny_world.write(tmp_path), size=4, trust=True, workers=1)

    def read(rank):
        rows = repeat_iterable_dataset(stream.to_dataset(shards=shards), mini_repeat_count=4)
        loader = DataLoader(rows, batch_size=2, collate_fn=lambda batch: [row["id"] for row in batch])
        return list(prepare_data_loader(loader, num_processes=2, process_index=rank, dispatch_batches=False))

    assert read(0) == read(1) == [[item.id] * 2 for item in stream]


def test_grpo_takes_a_step_on_the_stream_and_its_reward(tiny, tmp_path):
    import torch
    from transformers import AutoTokenizer
    from trl import GRPOConfig, GRPOTrainer

    # A random model would never earn a reward, so it chooses between the letters of the two options.
    tokenizer = AutoTokenizer.from_pretrained(tiny)
    letters = tokenizer.convert_tokens_to_ids(["A", "B"])
    settings = GRPOConfig(
        tmp_path,
        max_steps=1,
        per_device_train_batch_size=16,
        num_generations=8,
        max_completion_length=1,
        temperature=100.0,
        generation_kwargs={
            "suppress_tokens": [each for each in range(len(tokenizer)) if each not in letters]
        },
        learning_rate=1e-3,
        logging_steps=1,
        use_cpu=True,
        bf16=False,
        save_strategy="no",
    )
    questions = sdk.stream(["circles_touch", "acute_angle"], seed=0, size=4)
    trainer = GRPOTrainer(tiny, sdk.reward, settings, train_dataset=questions.to_dataset())
    before = torch.nn.utils.parameters_to_vector(trainer.model.parameters()).clone()
    trainer.train()
    step = trainer.state.log_history[0]
    assert 0 < step["rewards/reward/mean"] < 1
    assert step["grad_norm"] > 0
    assert not torch.equal(before, torch.nn.utils.parameters_to_vector(trainer.model.parameters()))
