"""The catalogue's work, as every interface asks for it."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated

from pixelproof.answers.metrics import Metric
from pixelproof.formats.release.edition import IMAGES
from pixelproof.params import DatasetName, Interface, ParameterError, Params, Ref, option, required

CampaignName = Annotated[str, Ref("catalog.Campaign")]
WorldId = Annotated[str, Ref("catalog.World", "slug", listed=False)]
SOURCE = "source"
FORMATS = {
    "jsonl": "JSON Lines manifest (lossless)",
    SOURCE: "The source's own tables, mended, with a patch",
    "imagefolder": "Hugging Face image folder",
    "parquet": "Hugging Face Parquet",
    "vlmevalkit": "VLMEvalKit TSV",
    "activevision": "ActiveVision",
    "sft": "Conversations for fine-tuning (sft)",
    "sft-completion": "Prompts and completions for fine-tuning",
}
FOR_TRAINING = ("sft", "sft-completion")
_FOR_MODELS = ("vlmevalkit", *FOR_TRAINING)


def ids_in(path: Path, encoding: str) -> Sequence[str]:
    """Every command loads this module, so the readers of files load only when they are needed."""
    from pixelproof.formats.id_lists import read_ids  # noqa: PLC0415

    return read_ids(path, encoding)


class Export(Params):
    kind = "export"

    dataset: DatasetName = required("The dataset's name.", argument=True)
    format: str = required("jsonl is the lossless one.", choices=FORMATS)
    labels: str = option(
        "final",
        "Final labels apply corrections and leave unfit rows out. The sft formats always have final labels.",
        choices={
            "final": "Final: corrected, without unfit rows",
            "recorded": "Recorded: every row, with its ruling",
        },
    )
    images: str = option(
        "",
        "The images as reviewers saw them, or the original files. The default is shown for "
        "vlmevalkit and the sft formats, and original for the others.",
        choices=IMAGES,
    )
    ids: tuple[str, ...] | None = option(
        None,
        "Only these instances.",
        command_help="The file holds a list, or a table with an id column.",
        from_file=ids_in,
        is_table=True,
        only=Interface.COMMAND | Interface.API,
    )

    @property
    def has_originals(self) -> bool:
        return self.images == "original" if self.images else self.format not in _FOR_MODELS

    def check(self) -> None:
        if self.format == SOURCE and self.ids is not None:
            raise ParameterError(
                "ids", "The source goes back whole. For some instances, choose another format."
            )
        if self.format == SOURCE and self.images == "shown":
            raise ParameterError("images", "The source keeps its own images. Choose another format.")
        if self.labels == "recorded" and self.format in FOR_TRAINING:
            raise ParameterError(
                "labels",
                f"The format {self.format} is for training, so it cannot hold labels that were ruled wrong. "
                "Use --labels final, or another format.",
            )

    def __str__(self) -> str:
        return f"Export {'part of ' * bool(self.ids)}{self.dataset} as {self.format}"


class Import(Params):
    kind = "import"

    file: Path = required("A zip, or a table that holds its images.", argument=True, metavar="PATH")
    name: str = required("The dataset to make, add to or update.", label="Dataset", metavar="DATASET")
    recipe: str = option(
        "",
        "A built-in recipe's name, or your own in TOML. By default, the one that fits.",
        metavar="NAME|FILE",
        long=True,
    )
    map: Mapping[str, str] = option(
        {},
        "Where a field is: a column, or a template such as image=images/{id}.png.",
        label="Columns",
        metavar="FIELD=COLUMN",
    )
    set: Mapping[str, str] = option(
        {}, "Changes a line of the recipe, as in keys.values.1=yes.", label="Changes", metavar="NAME=VALUE"
    )
    split: str = option("", "Read only this split, such as validation.", metavar="NAME")
    image_root: str = option(
        "", "The folder that holds the images. In an upload, one inside it.", metavar="DIR"
    )
    encoding: str = option("", "The encoding of text that is not Unicode, such as cp1251.", metavar="NAME")
    faulty: str = option(
        "",
        "What becomes of defective rows. By default they block the import.",
        label="Faulty rows",
        choices={"keep": "Keep them for a ruling", "skip": "Leave them out"},
    )
    unlabelled: bool = option(False, "Rows may have no answer. A study then gives them their first labels.")
    metric: str = option(
        "",
        "What an answer earns. By default, what the recipe says.",
        choices=Metric.choices(),
    )
    licence: str = option("", "The licence, in place of the source's.")
    credit: str = option("", "Who made the data, in place of the source's credit.")
    not_for_training: bool = option(False, "Bar the dataset from training exports.")
    update: bool = option(
        False,
        "The source is the dataset's next version: rows that differ are replaced, and rows that it lacks are removed.",
    )
    append: bool = option(
        False, "Add the rows even if they look like a new version of the dataset.", label="Add anyway"
    )
    from_version: int | None = option(
        None, "Refuse the update unless the dataset is still at this version.", low=1, only=Interface.API
    )
    dry_run: bool = option(
        False, "Check every row and store nothing.", only=Interface.COMMAND | Interface.API
    )
    only_new: bool = option(False, "Refuse to add to a dataset that exists.", only=Interface.API)

    def check(self) -> None:
        if self.update and (self.append or self.only_new):
            raise ParameterError(
                "update",
                "An update replaces the rows of a dataset that exists, so it cannot also add or make one.",
            )

    @property
    def fills(self) -> str:
        return self.name

    def __str__(self) -> str:
        if self.update:
            return f"{'Compare' if self.dry_run else 'Update'} {self.name} with {self.file.name}"
        return f"{'Check' if self.dry_run else 'Import'} {self.file.name} for {self.name}"
