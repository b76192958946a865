"""A Hugging Face model in this process. Importing this module loads PyTorch."""

import gc
import re
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from PIL import Image

from pixelproof.vlm.calls import CallError, FatalError
from pixelproof.vlm.images import ImageFile
from pixelproof.vlm.prompts import chat_content, with_thought_closed
from pixelproof.vlm.replies import CUT_OFF, Reply

try:
    import torch
    from peft import PeftModel
    from transformers import AutoModelForImageTextToText, AutoProcessor
    from transformers.utils.logging import disable_progress_bar
except ImportError as missing:
    raise FatalError(
        f"A local model needs the extra `local`. In the project's folder: pip install '.[local]' ({missing})."
    ) from None


@contextmanager
def _loading(model: str) -> Iterator[None]:
    if not sys.stderr.isatty():  # or a worker's log fills with it
        disable_progress_bar()
    try:
        yield
    except (OSError, ValueError, RuntimeError, ImportError) as error:
        cause = " ".join(str(error).split())[:500]
        raise FatalError(f"The vision-language model {model!r} cannot be loaded: {cause}") from None


def load_network(model: str, **placement: Any) -> Any:
    """It never runs code from the model's repository."""
    with _loading(model):
        return AutoModelForImageTextToText.from_pretrained(model, trust_remote_code=False, **placement)


class Chat:
    """A model's processor. Training and evaluation both go through it, so they word a question alike."""

    def __init__(self, model: str, *, split_images: bool = True) -> None:
        with _loading(model):
            self.processor: Any = AutoProcessor.from_pretrained(model, trust_remote_code=False)
            if not (hasattr(self.processor, "image_processor") and self.processor.chat_template):
                raise ValueError("it needs an image processor and a chat template.")
        if not split_images:
            if not hasattr(self.processor.image_processor, "do_image_splitting"):
                raise FatalError(f"The model {model!r} has no image splitting to turn off.")
            self.processor.image_processor.do_image_splitting = False
        tokenizer = self.processor.tokenizer
        tokenizer.padding_side = "right"
        added = {token.content for token in tokenizer.added_tokens_decoder.values() if token.special}
        self.special_tokens = sorted(added | set(tokenizer.all_special_tokens))
        self._special = re.compile("|".join(map(re.escape, self.special_tokens)))

    def plain(self, text: str) -> str:
        """Breaks up what the tokenizer would take for a control token, such as "<image>" in a question."""
        return self._special.sub(lambda token: f"{token[0][0]} {token[0][1:]}", text)

    def prompt(self, question: str, images: int = 1) -> str:
        return with_thought_closed(self._render([self._asking(question, images)], add_generation_prompt=True))

    def conversation(self, question: str, answer: str, images: int = 1) -> str:
        reply = {"role": "assistant", "content": [{"type": "text", "text": self.plain(answer)}]}
        return self._render([self._asking(question, images), reply])

    def encode(self, texts: Sequence[str], pictures: Sequence[Sequence[Image.Image]]) -> Any:
        """`pictures` has those of each text."""
        start = self.processor.tokenizer.bos_token
        lists = list(map(list, pictures))
        return self.processor(
            text=list(texts),
            images=lists if any(lists) else None,
            padding=len(texts) > 1,
            add_special_tokens=not (start and texts[0].startswith(start)),  # some templates write their own
            return_tensors="pt",
        )

    def _asking(self, question: str, images: int) -> dict[str, Any]:
        content = [
            part | {"text": self.plain(part["text"])} if "text" in part else part
            for part in chat_content(question, images)
        ]
        return {"role": "user", "content": content}

    def _render(self, messages: list[dict[str, Any]], **options: bool) -> str:
        if "enable_thinking" in str(self.processor.chat_template):
            options["enable_thinking"] = False
        return str(self.processor.apply_chat_template(messages, **options))


class LocalModel:
    """Thinking is off, and a temperature of 0 decodes greedily. It runs on a GPU where there is one."""

    def __init__(
        self,
        model: str,
        *,
        adapter: str = "",
        split_images: bool = True,
        temperature: float = 0,
        max_tokens: int,
        timeout: float,
    ) -> None:
        self._temperature, self._max_tokens, self._timeout = temperature, max_tokens, timeout
        # PEFT would take a missing folder for the name of a repository.
        if adapter and not (Path(adapter) / "adapter_config.json").is_file():
            raise FatalError(f"{adapter} is not a PEFT adapter's folder: it has no adapter_config.json.")
        gpu = torch.cuda.is_available()
        self._chat = Chat(model, split_images=split_images)
        # Most CPUs are far slower in half precision.
        network = load_network(
            model, dtype="auto" if gpu else torch.float32, device_map="auto" if gpu else None
        )
        with _loading(model):
            self._network: Any = (PeftModel.from_pretrained(network, adapter) if adapter else network).eval()

    def ask(self, prompt: str, images: Sequence[ImageFile]) -> Reply:
        pictures = [image.pixels() for image in images]
        deadline = time.monotonic() + self._timeout
        try:
            inputs = self._chat.encode([self._chat.prompt(prompt, len(pictures))], [pictures])
            with torch.inference_mode():
                output = self._network.generate(
                    **inputs.to(self._network.device, self._network.dtype),
                    max_new_tokens=self._max_tokens,
                    max_time=self._timeout,
                    do_sample=bool(self._temperature),
                    **({"temperature": self._temperature} if self._temperature else {}),
                )
        except (ValueError, RuntimeError) as error:  # such as no memory for a large image
            raise CallError(f"{type(error).__name__}: {str(error)[:500]}") from None
        asked = inputs["input_ids"].shape[1]
        tokens = output[0, asked:]
        ends = self._network.generation_config.eos_token_id
        finished = int(tokens[-1]) in (ends if isinstance(ends, list) else [ends])
        if not finished and len(tokens) < self._max_tokens and time.monotonic() > deadline:
            raise CallError(f"The reply was not finished within {self._timeout:g} s.")
        return Reply(
            self._chat.processor.decode(tokens, skip_special_tokens=True).strip(),
            CUT_OFF if len(tokens) >= self._max_tokens and not finished else "stop",
            input_tokens=asked,
            output_tokens=len(tokens),
            cost=0,
            temperature=self._temperature,
        )

    def close(self) -> None:
        """Gives the GPU's memory back, which a training process may need next."""
        self._network = None
        if torch.cuda.is_available():
            gc.collect()
            torch.cuda.empty_cache()
