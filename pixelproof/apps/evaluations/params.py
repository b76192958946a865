"""The work on models' answers, as every interface asks for it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from pixelproof.apps.catalog.params import CampaignName, WorldId
from pixelproof.errors import InputError
from pixelproof.formats.predictions.settings import PredictionReading
from pixelproof.params import DatasetName, Interface, Params, Ref, option, required
from pixelproof.stats.headline import Average, Headline

EvaluatorName = Annotated[str, Ref("evaluations.Evaluator")]
AskableName = Annotated[str, Ref("evaluations.Evaluator", exclude=(("provider", "imported"),))]
SCORINGS = {
    "read": "Find the answer that a reply commits to",
    "strict": "Take only a reply that is an answer and nothing else",
}


def _scoring() -> Any:
    help = "By default, the answer is sought anywhere in a reply. Strict scoring never searches prose."
    return option("read", help, choices=SCORINGS)


class Evaluate(Params):
    kind = "evaluate"

    # A command describes its one model with options of its own.
    evaluators: tuple[AskableName, ...] = required(only=Interface.API | Interface.FORM)
    dataset: DatasetName = option("", argument=True)
    five: bool = option(False, label="Only five instances of each task")
    campaign: CampaignName = option(
        "", "In place of a dataset: five fixed instances of each of its worlds.", label="Or a campaign"
    )
    worlds: tuple[WorldId, ...] = option(
        (), "In place of a dataset: a world's five fixed instances.", flag="--world", label="Or worlds"
    )
    cost_cap: float | None = option(None, "The most US dollars that this run may spend.", low=0)
    scoring: str = _scoring()

    def check(self) -> None:
        if bool(self.dataset) == bool(self.campaign or self.worlds):
            raise InputError("Choose either a dataset, or worlds to evaluate on their five fixed instances.")

    def __str__(self) -> str:
        subject = self.dataset or self.campaign or ", ".join(self.worlds[:5])
        return f"Evaluate {', '.join(self.evaluators)} on {subject}"


class ImportPredictions(Params):
    kind = "import predictions"

    file: Path = required(
        "A table of ids and replies, VLMEvalKit results, lmms-eval samples, an Inspect log, or a zip of them.",
        argument=True,
    )
    dataset: DatasetName = required("The dataset that the predictions are about.")
    name: str = option(
        "", "The evaluator to file them under. Needed unless the file names its model.", label="Model"
    )
    probabilities: bool = option(
        False, "The file has an id or a file name, and a probability for each option."
    )
    split: str = option(
        "",
        "The dataset's split that the file covers, where it names rows by file name or by "
        "lmms-eval's doc_id.",
    )
    scoring: str = _scoring()
    ignore_targets: bool = option(False, "Accept a file whose right answers differ from ours.")
    ignore_unknown: bool = option(False, "Pass over ids that the dataset does not have.")
    lettered: bool = option(False, "A letter in a reply is a position, even where the options are letters.")
    reading: PredictionReading = PredictionReading()

    def check(self) -> None:
        if not self.probabilities and (self.reading.columns or self.reading.scale):
            raise InputError("--columns and --scale are for a file of --probabilities.")
        if self.probabilities and (
            self.reading.answer_column or self.reading.verdict_column or self.lettered
        ):
            raise InputError(
                "--answer-column, --verdict-column and --lettered are for replies, and not for --probabilities."
            )
        if self.probabilities and not self.name:
            raise InputError("Give the model that made the probabilities a name (--name).")

    def __str__(self) -> str:
        return f"Import {self.file.name} for {self.dataset}"


class DeletePredictions(Params):
    dataset: DatasetName = required(argument=True)
    model: EvaluatorName = required("The evaluator whose responses are deleted.", metavar="NAME")
    with_paid_replies: bool = option(False, label="Also replies that may have cost money")


class Averaged(Params):
    """How one report averages, where not as its dataset does."""

    average: str = option(
        "",
        "How to average the score, in place of the dataset's own way.",
        choices={
            "instances": "Every instance weighs alike",
            "tasks": "The mean over tasks",
            "weighted": "A weighted mean",
            "groups": "The share of groups that are wholly right",
        },
    )
    average_by: str = option("", "The imported column that names the tasks or groups.", metavar="COLUMN")
    weight: Mapping[str, float] = option(
        {}, "The weight of one of that column's values.", metavar="VALUE=WEIGHT"
    )

    def headline(self) -> Headline | None:
        if not (self.average or self.average_by or self.weight):
            return None
        average = self.average or (Average.WEIGHTED if self.weight else Average.TASKS)
        return Headline(Average(average), self.average_by, self.weight)


class ScoreAgain(Params):
    kind = "score again"

    dataset: DatasetName = option("", "By default, every dataset.", argument=True)
    evaluators: tuple[EvaluatorName, ...] = option((), "Only this evaluator's replies.", flag="--model")
    scoring: str = _scoring()
    judge: AskableName = option(
        "",
        "A model that reads the replies that no rule could. It never sees the recorded answer.",
        metavar="EVALUATOR",
    )
    cost_cap: float | None = option(None, "The most US dollars that the judge may spend.", low=0)
    ignore_verdicts: bool = option(False, "Use our own scoring in place of imported verdicts.")
    dry_run: bool = option(False, "Count the scores that would change, and change none.")

    def check(self) -> None:
        if self.judge and self.scoring == "strict":
            raise InputError("Strict scoring takes no judge's reading. Leave out one of the two.")
        if self.judge and self.dry_run:
            raise InputError(
                "A dry run calls no judge. The report counts the unparseable replies that it would read."
            )

    def __str__(self) -> str:
        return "Score stored replies again"
