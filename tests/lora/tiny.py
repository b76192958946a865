"""SmolVLM's architecture, processor and chat template, shrunken, with random weights."""

import importlib.util
import os

import pytest

SMOLVLM = "HuggingFaceTB/SmolVLM-256M-Instruct"
# Where CI_TORCH is set, a missing PyTorch fails these tests.
needs_torch = pytest.mark.skipif(
    not (importlib.util.find_spec("peft") or os.environ.get("CI_TORCH")),
    reason="The extra `train` is absent.",
)


def save_tiny_model(folder):
    torch, transformers = map(importlib.import_module, ("torch", "transformers"))
    torch.manual_seed(0)
    config = transformers.AutoConfig.from_pretrained(SMOLVLM)
    small = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    config.vision_config.update(small | {"image_size": 64, "initializer_range": 0.2})
    config.text_config.update(small | {"num_key_value_heads": 1, "head_dim": 16, "initializer_range": 0.2})
    config.initializer_range = 0.2
    model = transformers.AutoModelForImageTextToText.from_config(config, dtype=torch.float32)
    # No adapter reaches the output layer, so it must be wide enough from the start to be sure of a token.
    torch.nn.init.normal_(model.lm_head.weight, std=1)
    model.generation_config = transformers.GenerationConfig.from_pretrained(SMOLVLM)
    model.save_pretrained(folder)
    processor = transformers.AutoProcessor.from_pretrained(SMOLVLM)
    processor.image_seq_len = 1
    processor.image_processor.size = {"longest_edge": 128}
    processor.image_processor.max_image_size = {"longest_edge": 64}
    processor.save_pretrained(folder)
