"""Reads one file of predictions, or all those in a folder or a zip."""

from collections.abc import Container
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from pixelproof.errors import InputError
from pixelproof.formats.predictions.inspect_logs import is_inspect_log, read_inspect_log
from pixelproof.formats.predictions.records import Predictions
from pixelproof.formats.predictions.settings import PredictionReading
from pixelproof.formats.predictions.tabular import OtherTableError, read_prediction_table
from pixelproof.formats.reading.archives import open_source
from pixelproof.formats.tables import SUFFIXES


@dataclass(frozen=True)
class PredictionFiles:
    found: list[Predictions]  # one for each file, or for each column of a table that has several models
    is_folder: bool = False
    others: tuple[str, ...] = ()  # a folder's other tables, such as a harness's summary of its scores


def read_predictions(path: Path, reading: PredictionReading, keys: Container[str]) -> PredictionFiles:
    """A file's format is told from its content. `keys` are the dataset's ids."""
    if not path.is_dir() and (path.suffix.lower() != ".zip" or is_inspect_log(path)):
        return PredictionFiles(_read_file(path, path.name, reading, keys))
    found, others = [], []
    with open_source(path) as source:
        for name in sorted(source.files((*SUFFIXES, ".eval"))):
            file = source.path(name)
            try:
                read = _read_file(file, name, reading, keys)
            except OtherTableError:
                others.append(name)
                continue
            except InputError as error:
                raise InputError(f"{name}: {str(error).removeprefix(f'{file.name}: ')}") from None
            place = PurePosixPath(path.resolve().name if path.is_dir() else path.stem, name)
            found += [replace(each, model=each.model or _model_at(place, each.format)) for each in read]
    if not found:
        raise InputError(
            f"{path.name} holds no predictions. If the ids have an unusual name, use --id-column."
        )
    return PredictionFiles(found, is_folder=True, others=tuple(others))


def _read_file(path: Path, name: str, reading: PredictionReading, keys: Container[str]) -> list[Predictions]:
    found = (
        [read_inspect_log(path, reading)]
        if is_inspect_log(path)
        else read_prediction_table(path, reading, keys)
    )
    for each in found:
        if not (each.problems or any(row.is_filled for row in each.rows)):
            raise InputError(
                f"{path.name}: it holds no predictions" + f" in {each.column!r}" * (len(found) > 1)
            )
    return [replace(each, file=name) for each in found]


def _model_at(place: PurePosixPath, format: str) -> str:
    """lmms-eval writes MODEL/DATE_samples_TASK.jsonl, and VLMEvalKit MODEL/MODEL_DATASET.xlsx."""
    if format == "lmms-eval" and "samples_" in place.stem:
        return place.parent.name
    folders = place.parts[:-1]
    own = (name for name in folders if format == "vlmevalkit" and place.stem.startswith(f"{name}_"))
    return next(own, "/".join([*folders[1:], place.stem]))
