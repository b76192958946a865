"""The catalogue's data as Arrow tables. Django and Arrow are loaded by the first call."""

# ruff: noqa: PLC0415
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pyarrow

_Rows = Iterable[Sequence[Any]]  # the header comes first


def instances(dataset: str, *, images: bool = False) -> "pyarrow.Table":
    """A row for each instance. `answer` is as recorded, and `final_answer` is after every ruling.

    `left_out` says why scores do not count the instance, and is empty if they do. With `images`, a column of
    that name holds each image file's bytes.
    """
    return _table(lambda: _instance_rows(dataset, images))


def reviews(study: str, *, pseudonyms: bool = False) -> "pyarrow.Table":
    """A row for each review, as in `reviews.csv`, with the final label beside the recorded one.

    The study's log notes the look, as it does for an export.
    """
    return _table(lambda: _review_rows(study, pseudonyms))


def responses(dataset: str) -> "pyarrow.Table":
    """A row for each model's reply to each instance, as in `responses.csv`."""
    return _table(lambda: _response_rows(dataset))


def _instance_rows(name: str, with_images: bool) -> Iterator[Sequence[Any]]:
    from pixelproof.apps.catalog.services.datasets import get_dataset
    from pixelproof.apps.catalog.services.entries import in_order
    from pixelproof.apps.catalog.services.images import images_of, shown_bytes
    from pixelproof.apps.catalog.services.labels import Labels
    from pixelproof.formats.writing.rows import to_json

    dataset = get_dataset(name=name)
    labels = Labels(dataset)
    plain = (
        *("task", "question", "options", "answer", "accepted_answers", "answer_kind", "unit", "precision"),
        *("tolerance", "profile", "experiment", "difficulty", "seed", "decision", "defect", "ruling"),
    )
    yield (
        *("id", *plain, "scene_id", "prompt_family", "image_sha256s", "extra"),
        *("final_answer", "final_accepted_answers", "left_out", "verification"),
        *("corrected_answer", "added_answers", "metric", *["images"] * with_images),
    )
    for each in in_order(dataset.instances.defer("scene")):
        label = labels.final(each)
        corrected, added = label.changes
        yield (
            *(each.key, *(getattr(each, column) for column in plain), each.scene_key, each.family),
            *(list(each.image_ids), to_json(each.extra), label.answer, list(label.target.accepted)),
            *(label.left_out, str(labels.verification(each)), corrected, list(added), dataset.metric),
            *([list(map(shown_bytes, images_of(each)))] if with_images else []),
        )


def _review_rows(slug: str, pseudonyms: bool) -> Iterator[Sequence[Any]]:
    from review.models import Study
    from review.reports.account import Account
    from review.reports.csv_files import reviews_rows
    from review.services import log

    study = Study.named(slug)
    log.record_look(study=study, actor=log.COMMAND_LINE, what="the reviews, from Python")
    yield from reviews_rows(Account(study, pseudonyms=pseudonyms))


def _response_rows(name: str) -> _Rows:
    from pixelproof.apps.catalog.services.datasets import get_dataset
    from pixelproof.apps.evaluations.services.report_files import response_table

    return response_table(get_dataset(name=name))


def _table(read: Callable[[], _Rows]) -> "pyarrow.Table":
    import asyncio

    loop = None
    with suppress(RuntimeError):
        loop = asyncio.get_running_loop()
    if loop is None:
        return _build(read)
    # A notebook runs its cells in an event loop, from whose thread Django refuses to query.
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(_build, read).result()


def _build(read: Callable[[], _Rows]) -> "pyarrow.Table":
    import pyarrow

    from pixelproof.cli.database import open_database
    from pixelproof.infrastructure.moments import one_moment

    open_database()
    with one_moment():
        header, *rows = read()
    columns = {name: [row[at] for row in rows] for at, name in enumerate(header)}
    return pyarrow.table({name: pyarrow.array(cells, _type(name, cells)) for name, cells in columns.items()})


def _type(column: str, cells: Sequence[Any]) -> "pyarrow.DataType | None":
    """Stated, so that a column has its type even where it holds nothing. Any other is text, or as Arrow finds it."""
    import pyarrow

    if column.startswith("flag_") or column.endswith(("correct", "_matches", "valid", "_verdict")):
        return pyarrow.bool_()
    if column in ("targeted", "same_answer", "proof_shown"):
        return pyarrow.bool_()
    if column.endswith(("_tokens", "precision", "difficulty", "seed")):
        return pyarrow.int64()
    if column in ("tolerance", "seconds", "cost"):
        return pyarrow.float64()
    if column.endswith("_at"):
        return pyarrow.timestamp("us", "UTC")
    if column.endswith(("options", "_answers", "image_sha256s")):
        return pyarrow.list_(pyarrow.string())
    if column == "images":
        return pyarrow.list_(pyarrow.large_binary())
    return pyarrow.string() if all(cell is None for cell in cells) else None
