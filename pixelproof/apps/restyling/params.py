"""A restyling, as every interface asks for it."""

from collections.abc import Mapping
from pathlib import Path

from pixelproof.formats.style_prompts import read_prompts
from pixelproof.params import DatasetName, Interface, Params, option, required
from pixelproof.vlm.edits import Editor
from pixelproof.vlm.styles import check_prompts


class Scope(Params):
    """Which instances to restyle, and the dataset that takes the results."""

    dataset: DatasetName = required("The name of the drafts' dataset.", argument=True)
    into: str = option(
        "", "The dataset that takes the results. By default, DATASET-restyled.", label="Into the dataset"
    )
    tasks: tuple[str, ...] = option((), "Only this task.", flag="--task")
    ids: tuple[str, ...] = option((), "Only this instance.", flag="--id", label="Instances")

    @property
    def target(self) -> str:
        return self.into or f"{self.dataset[:190]}-restyled"


class _Restyling(Params):
    scope: Scope
    dry_run: bool = option(
        False,
        "Count the calls or check the files, and store nothing.",
        only=Interface.COMMAND | Interface.API,
    )

    @property
    def fills(self) -> str:
        return self.scope.target


class Restyle(_Restyling):
    kind = "restyle"

    prompts: Mapping[str, str] = option(
        {},
        "Your own prompt for each task.",
        command_help='The file is TOML, with task = "prompt" lines.',
        label="Prompts by task",
        metavar="TASK=PROMPT",
        from_file=read_prompts,
    )
    prompt: str = option(
        "", "One prompt for every task that has none of yours. It replaces the built-in ones.", long=True
    )
    take: int = option(1, "Which attempt this is. A new number pays for new images.", low=1)
    editor: Editor
    cost_cap: float | None = option(
        None, "The most US dollars that this run may spend.", low=0, section="Cost"
    )

    def check(self) -> None:
        check_prompts({**self.prompts, **({"every task": self.prompt} if self.prompt else {})})

    def __str__(self) -> str:
        return f"Restyle {self.scope.dataset}"


class AddRestyled(_Restyling):
    kind = "restyle-upload"

    file: Path = required(
        "A zip of images restyled elsewhere, each named after its draft's id or image hash.",
        command_help="A folder will do too.",
        flag="--from",
        label="Zip",
    )

    def __str__(self) -> str:
        return f"Add restyled images of {self.scope.dataset}"
