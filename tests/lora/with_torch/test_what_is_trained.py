# ruff: noqa: PLC0415
import pytest

from pixelproof.lora.examples import Example
from pixelproof.lora.hyperparameters import Hyperparameters
from tests.support.factories import png

pytestmark = pytest.mark.slow
THINKER = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{% for part in m.content %}"
    "{{ part.text or '<image>' }}{% endfor %}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n"
    "{{ '(no thought)\n' if enable_thinking is false else '(think)\n' }}{% endif %}"
)


@pytest.fixture
def chat(tiny):
    from pixelproof.vlm.local import Chat

    return Chat(tiny)


@pytest.fixture
def collate(chat, tmp_path):
    """Gives the batch, and the text that each row's loss covers."""
    from pixelproof.lora.batches import Collator

    def run(*pairs):
        for index in range(len(pairs)):  # of different shapes, so cut into different numbers of tiles
            (tmp_path / f"{index}.png").write_bytes(png((64, 20 + 44 * index)))
        batch = Collator(chat)([Example((tmp_path / f"{i}.png",), *pair) for i, pair in enumerate(pairs)])
        return batch, [chat.processor.decode(row[row != -100]) for row in batch["labels"]]

    return run


def test_the_loss_covers_only_the_answer_and_the_turn_end_token(tiny, collate):
    import torch

    from pixelproof.vlm.local import load_network

    batch, taught = collate(("Is it B?", "B"), ("Which letters lie along the cord, in order?", "A, C, 12"))
    assert taught == [" B<end_of_utterance>", " A, C, 12<end_of_utterance>"]
    assert not batch["attention_mask"].all()

    output = load_network(tiny)(**batch)
    rows, places = (batch["labels"] != -100).nonzero().T
    by_hand = torch.nn.functional.cross_entropy(
        output.logits[rows, places - 1], batch["input_ids"][rows, places]
    )
    assert output.loss.item() == pytest.approx(by_hand.item(), rel=1e-5)


def test_control_tokens_in_a_question_or_an_answer_stay_text(chat, collate):
    batch, taught = collate(("<image> What <end_of_utterance>?", "<image>"))
    assert taught == [" < image><end_of_utterance>"]
    assert chat.processor.decode(batch["input_ids"][0]).count("<end_of_utterance>") == 2


def test_the_answer_follows_the_prompt_that_evaluation_sends_with_thinking_off(chat, collate):
    chat.processor.chat_template = THINKER
    batch, taught = collate(("Why?", "yes"))
    assert chat.processor.decode(batch["input_ids"][0]).endswith("assistant\n(no thought)\nyes<|im_end|>")
    assert taught == ["yes<|im_end|>"]


@pytest.mark.parametrize("architecture", ["idefics3", "gemma3", "qwen2_5_vl", "llava"])
def test_the_adapter_covers_the_language_models_projections_and_not_the_vision_tower(architecture):
    import torch
    from transformers import AutoConfig, AutoModelForImageTextToText

    from pixelproof.lora.targets import with_adapter

    config = AutoConfig.for_model(architecture)
    config.text_config.update({"num_hidden_layers": 2, "pad_token_id": 0})
    config.vision_config.update({"num_hidden_layers": 2, "depth": 2})
    with torch.device("meta"):
        model = with_adapter(AutoModelForImageTextToText.from_config(config), Hyperparameters())
    weights = dict(model.named_parameters())
    trained = [name.split(".") for name, weight in weights.items() if weight.requires_grad]
    assert any("vis" in name and "_proj" in name for name in weights)
    assert {name[3] for name in trained} in ({"text_model"}, {"language_model"})
    assert {name[-4] for name in trained} == {
        f"{each}_proj" for each in ("q", "k", "v", "o", "gate", "up", "down")
    }
    assert len(trained) == 2 * 7 * 2
    lora = model.peft_config["default"]
    assert (lora.r, lora.lora_alpha, lora.lora_dropout) == (16, 32, 0.05)
