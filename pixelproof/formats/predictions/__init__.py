"""Reads predictions made elsewhere: a plain table, VLMEvalKit results, lmms-eval samples, Inspect logs."""

from pathlib import Path

from pixelproof.errors import InputError
from pixelproof.formats.predictions.inspect_logs import is_inspect_log, read_inspect_log
from pixelproof.formats.predictions.records import Prediction, Predictions
from pixelproof.formats.predictions.tabular import read_prediction_table

__all__ = ["Prediction", "Predictions", "read_predictions"]


def read_predictions(
    path: Path, *, id_column: str = "", answer_column: str = "", epoch: int = 1, verdict_column: str = ""
) -> Predictions:
    """The format is told from the content. In an Inspect log, `verdict_column` names a scorer."""
    if is_inspect_log(path):
        found = read_inspect_log(path, epoch=epoch, scorer=verdict_column)
    else:
        found = read_prediction_table(
            path, id_column=id_column, answer_column=answer_column, verdict_column=verdict_column
        )
    if not found.problems and not any(
        row.error or (row.reply and (row.reply.text or row.reply.finish_reason)) for row in found.rows
    ):
        raise InputError(f"{path.name}: it holds no predictions")
    return found
