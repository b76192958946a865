"""A Hugging Face model in this process. Importing this module loads PyTorch."""

import io
import sys
from pathlib import Path
from typing import Any

from PIL import Image

from pixelproof.vlm.calls import CallError, FatalError
from pixelproof.vlm.replies import Reply

try:
    import torch
    from peft import PeftModel
    from transformers import AutoModelForImageTextToText, AutoProcessor
    from transformers.utils.logging import disable_progress_bar
except ImportError as missing:
    raise FatalError(
        f"A local model needs the extra `local`: pip install 'pixelproof[local]' ({missing})."
    ) from None


class LocalModel:
    """Decodes greedily, on a GPU where there is one. It never runs code from the model's repository."""

    def __init__(
        self, model: str, *, adapter: str = "", split_images: bool = True, max_tokens: int, timeout: float
    ) -> None:
        self._max_tokens, self._timeout = max_tokens, timeout
        # PEFT would take a missing folder for the name of a repository.
        if adapter and not (Path(adapter) / "adapter_config.json").is_file():
            raise FatalError(f"{adapter} is not a PEFT adapter's folder: it has no adapter_config.json.")
        if not sys.stderr.isatty():  # or a worker's log fills with it
            disable_progress_bar()
        gpu = torch.cuda.is_available()
        try:
            self._processor: Any = AutoProcessor.from_pretrained(model, trust_remote_code=False)
            network: Any = AutoModelForImageTextToText.from_pretrained(
                model,
                trust_remote_code=False,
                dtype="auto" if gpu else torch.float32,  # most CPUs are far slower in half precision
                device_map="auto" if gpu else None,
            )
            self._network = (PeftModel.from_pretrained(network, adapter) if adapter else network).eval()
        except (OSError, ValueError, RuntimeError, ImportError) as error:
            cause = " ".join(str(error).split())[:500]
            raise FatalError(f"The vision-language model {model!r} cannot be loaded: {cause}") from None
        if not split_images:
            if not hasattr(self._processor.image_processor, "do_image_splitting"):
                raise FatalError(f"The model {model!r} has no image splitting to turn off.")
            self._processor.image_processor.do_image_splitting = False

    def ask(self, prompt: str, image: bytes, media_type: str) -> Reply:
        message = {"role": "user", "content": [{"type": "image"}, {"type": "text", "text": prompt}]}
        text = self._processor.apply_chat_template([message], add_generation_prompt=True)
        picture = Image.open(io.BytesIO(image)).convert("RGB")
        try:
            inputs = self._processor(text=[text], images=[[picture]], return_tensors="pt")
            with torch.inference_mode():
                output = self._network.generate(
                    **inputs.to(self._network.device, self._network.dtype),
                    max_new_tokens=self._max_tokens,
                    max_time=self._timeout,
                    do_sample=False,
                )
        except (ValueError, RuntimeError) as error:  # such as no memory for a large image
            raise CallError(f"{type(error).__name__}: {str(error)[:500]}") from None
        asked = inputs["input_ids"].shape[1]
        tokens = output[0, asked:]
        return Reply(
            self._processor.decode(tokens, skip_special_tokens=True).strip(),
            "length" if len(tokens) >= self._max_tokens else "stop",
            input_tokens=asked,
            output_tokens=len(tokens),
            cost=0,
        )
