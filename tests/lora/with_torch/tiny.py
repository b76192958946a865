"""SmolVLM's architecture, processor and chat template, shrunken, with random weights."""

import torch
import transformers

SMOLVLM = "HuggingFaceTB/SmolVLM-256M-Instruct"
_WORDS = "User: Colour?\nOptions:\nA. red\nB. blue\nAnswer with the option's letter, and nothing else.\nAssistant: A B"


def save_tiny_model(folder):
    processor = transformers.AutoProcessor.from_pretrained(SMOLVLM)
    # The real vocabulary would be most of a step's work.
    tokenizer = processor.tokenizer = processor.tokenizer.train_new_from_iterator(
        [_WORDS], 600, show_progress=False
    )
    processor.image_seq_len = 1
    processor.image_processor.size = {"longest_edge": 128}
    processor.image_processor.max_image_size = {"longest_edge": 64}
    processor.save_pretrained(folder)

    config = transformers.AutoConfig.from_pretrained(SMOLVLM)
    small = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    small["initializer_range"] = config.initializer_range = 0.2
    ids = {"pad_token_id": tokenizer.pad_token_id, "eos_token_id": tokenizer.eos_token_id}
    config.vision_config.update(small | {"image_size": 64})
    config.text_config.update(
        small | ids | {"num_key_value_heads": 1, "head_dim": 16, "vocab_size": len(tokenizer)}
    )
    config.update(
        {"image_token_id": tokenizer.convert_tokens_to_ids("<image>"), "vocab_size": len(tokenizer)}
    )
    torch.manual_seed(0)
    model = transformers.AutoModelForImageTextToText.from_config(config, dtype=torch.float32)
    # No adapter reaches the output layer, so it must be able from the start to be sure of a token.
    torch.nn.init.normal_(model.lm_head.weight, std=0.7)
    model.generation_config = transformers.GenerationConfig(**ids)
    model.save_pretrained(folder)
