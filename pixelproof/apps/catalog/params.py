"""The catalogue's work, as every interface asks for it."""

from typing import Annotated

from pixelproof.formats.release.edition import IMAGES
from pixelproof.params import DatasetName, ParameterError, Params, Ref, option, required

CampaignName = Annotated[str, Ref("catalog.Campaign")]
WorldId = Annotated[str, Ref("catalog.World", "slug", listed=False)]
FORMATS = {
    "jsonl": "JSON Lines manifest (lossless)",
    "imagefolder": "Hugging Face image folder",
    "parquet": "Hugging Face Parquet",
    "vlmevalkit": "VLMEvalKit TSV",
    "activevision": "ActiveVision",
    "sft": "Conversations for fine-tuning (sft)",
    "sft-completion": "Prompts and completions for fine-tuning",
}
FOR_TRAINING = ("sft", "sft-completion")
_FOR_MODELS = ("vlmevalkit", *FOR_TRAINING)


class Export(Params):
    kind = "export"

    dataset: DatasetName = required("The dataset's name.", argument=True)
    format: str = required("jsonl is the lossless one.", choices=FORMATS)
    labels: str = option(
        "final",
        "Final labels apply corrections and leave unfit rows out. The sft formats take no others.",
        choices={
            "final": "Final: corrected, without unfit rows",
            "recorded": "Recorded: every row, with its ruling",
        },
    )
    images: str = option(
        "", "By default shown for vlmevalkit and the sft formats, and else original.", choices=IMAGES
    )

    @property
    def has_originals(self) -> bool:
        return self.images == "original" if self.images else self.format not in _FOR_MODELS

    def check(self) -> None:
        if self.labels == "recorded" and self.format in FOR_TRAINING:
            raise ParameterError(
                "labels",
                f"The format {self.format} is for training, so it cannot hold labels that were ruled wrong. "
                "Use --labels final, or another format.",
            )

    def __str__(self) -> str:
        return f"Export {self.dataset} as {self.format}"
