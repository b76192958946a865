import importlib.util
import sys

import pytest

from pixelproof.apps.evaluations.models import Evaluator, Response
from tests.factories import make_dataset

pytestmark = pytest.mark.django_db
SMOLVLM = "HuggingFaceTB/SmolVLM-256M-Instruct"
needs_torch = pytest.mark.skipif(not importlib.util.find_spec("peft"), reason="The extra `local` is absent.")


def test_without_the_extra_the_message_names_it(command, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.delitem(sys.modules, "pixelproof.vlm.local", raising=False)
    make_dataset(size=1)
    done = command("evaluate", "sample", "--model", SMOLVLM, "--local")
    assert (done.code, "pixelproof[local]" in done.err, Evaluator.objects.count()) == (2, True, 0)


@pytest.fixture
def tiny_model(tmp_path):
    """SmolVLM's architecture and processor, shrunken, with random weights; and an adapter for it."""
    torch, transformers, peft = map(importlib.import_module, ("torch", "transformers", "peft"))
    torch.manual_seed(0)
    config = transformers.AutoConfig.from_pretrained(SMOLVLM)
    small = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 1}
    config.vision_config.update(small)
    config.text_config.update(small | {"num_key_value_heads": 1, "head_dim": 16, "initializer_range": 1.0})
    model = transformers.AutoModelForImageTextToText.from_config(config)
    model.save_pretrained(tmp_path / "base")
    transformers.AutoProcessor.from_pretrained(SMOLVLM).save_pretrained(tmp_path / "base")
    lora = peft.LoraConfig(target_modules=["down_proj"], lora_alpha=4096, init_lora_weights=False)
    peft.get_peft_model(model, lora).save_pretrained(tmp_path / "adapter")
    return tmp_path


@pytest.mark.slow
@needs_torch
def test_a_local_model_answers_and_its_adapter_and_splitting_take_effect(command, tiny_model):
    make_dataset(size=1)

    def run(name, *options, model=tiny_model / "base"):
        return command(
            "evaluate", "sample", "--model", model, "--name", name, "--local", "--max-tokens", 4, *options
        )

    run("tiled")
    run("base", "--no-image-splitting")
    run("tuned", "--no-image-splitting", "--adapter", tiny_model / "adapter")
    tiled, base, tuned = Response.objects.order_by("pk")
    assert (base.output_tokens, base.finish_reason, base.cost) == (4, "length", 0)
    assert tiled.input_tokens > base.input_tokens + 500
    assert tuned.reply != base.reply
    assert "not a PEFT adapter" in run("lost", "--adapter", tiny_model / "nothing").err
    assert "cannot be loaded" in run("empty", model=tiny_model).err
