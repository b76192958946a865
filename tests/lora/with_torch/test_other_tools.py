# ruff: noqa: PLC0415
import pytest

from pixelproof.apps.evaluations.models import Response
from tests.support.factories import make_dataset
from tests.support.finetuning import colours

pytestmark = pytest.mark.slow


def test_trl_trains_on_the_sft_export(tiny, command, tmp_path, monkeypatch):
    from datasets import Image, List, load_dataset
    from trl import SFTConfig, SFTTrainer

    colours(worlds=1, per_world=2)
    command("export", "colours", "--format", "sft", "--out", tmp_path / "sft")
    monkeypatch.chdir(tmp_path / "sft")
    rows = load_dataset("json", data_files="train.jsonl", split="train", cache_dir=tmp_path / "cache")
    settings = SFTConfig(
        tmp_path / "run", max_steps=1, use_cpu=True, bf16=False, max_length=None, save_strategy="no"
    )
    trainer = SFTTrainer(tiny, settings, train_dataset=rows.cast_column("images", List(Image())))
    batch = next(iter(trainer.get_train_dataloader()))
    endings = {
        text.partition("Assistant:")[2][:20]
        for text in trainer.processing_class.batch_decode(batch["input_ids"])
    }
    assert endings == {" A<end_of_utterance>", " B<end_of_utterance>"}
    assert len(batch["pixel_values"]) == 2
    assert trainer.train().training_loss > 0


def test_a_local_model_answers_and_a_foreign_adapter_and_splitting_take_effect(tiny, command, tmp_path):
    from peft import LoraConfig, get_peft_model

    from pixelproof.vlm.local import load_network

    lora = LoraConfig(target_modules=["down_proj"], lora_alpha=4096, init_lora_weights=False)
    get_peft_model(load_network(tiny), lora).save_pretrained(tmp_path / "adapter")
    make_dataset(size=1)

    def run(name, *options, model=tiny):
        return command(
            "evaluate", "sample", "--model", model, "--name", name, "--local", "--max-tokens", 4, *options
        )

    run("tiled")
    run("base", "--no-image-splitting")
    run("tuned", "--no-image-splitting", "--adapter", tmp_path / "adapter")
    tiled, base, tuned = Response.objects.order_by("pk")
    assert (base.output_tokens, base.finish_reason, base.cost) == (4, "length", 0)
    assert tiled.input_tokens > base.input_tokens + 10
    assert tuned.reply != base.reply
    assert "not a PEFT adapter" in run("lost", "--adapter", tmp_path / "nothing").err
    assert "cannot be loaded" in run("empty", model=tmp_path).err
