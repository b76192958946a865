"""Puts an adapter on the language model's attention and feed-forward projections."""

import re
from typing import Any

import torch
from peft import LoraConfig, get_peft_model

from pixelproof.errors import InputError
from pixelproof.lora.hyperparameters import Hyperparameters

_BLOCK = re.compile(r"attn|attention|mlp|feed_forward|ffn")
_ROUTER = re.compile(r"router|[._]gate$")  # of a mixture of experts


def with_adapter(network: Any, recipe: Hyperparameters) -> Any:
    config = LoraConfig(
        task_type="CAUSAL_LM",
        r=recipe.rank,
        lora_alpha=recipe.alpha,
        lora_dropout=recipe.dropout,
        target_modules=_pattern(network),
    )
    return get_peft_model(network, config)


def _pattern(network: Any) -> str:
    """By whole paths: a vision tower has layers named q_proj too."""
    decoder = network.get_decoder()
    prefix = next(name for name, module in network.named_modules() if module is decoder)
    paths = {
        re.sub(r"(?<=\\\.)\d+(?=\\\.)", r"\\d+", re.escape(f"{prefix}.{name}"))
        for name, module in decoder.named_modules()
        if isinstance(module, torch.nn.Linear) and _BLOCK.search(name) and not _ROUTER.search(name)
    }
    if not paths or decoder is network or decoder is network.base_model:
        raise InputError(f"The language model inside {type(network).__name__} cannot be told from the rest.")
    return "|".join(sorted(paths))
