"""Inspect AI's logs: one JSON file, or an .eval archive with a file for each sample."""

import json
import re
import sys
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from pixelproof.errors import InputError
from pixelproof.formats.predictions.records import Prediction, Predictions, verdict_in
from pixelproof.formats.predictions.settings import PredictionReading
from pixelproof.formats.tables.encoding import open_text
from pixelproof.vlm.replies import CUT_OFF, REFUSAL, Reply, dollars, token_count

if sys.version_info >= (3, 14):
    import zipfile

    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError, zipfile

MAX_MEMBER_BYTES = 500_000_000
_HEADERS = ("header.json", "_journal/start.json")  # a run that was cut short has only the second
_JSON_LOG = re.compile(rb'"eval"\s*:\s*\{')
_FINISH_REASONS = {"content_filter": REFUSAL, "max_tokens": CUT_OFF, "model_length": CUT_OFF}


def is_inspect_log(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(4096).replace(b"\0", b"")  # UTF-16 too
    if path.suffix.lower() == ".eval":
        return True
    if start.startswith(b"PK\x03\x04"):
        return any(name.encode() in start for name in _HEADERS)
    return bool(_JSON_LOG.search(start))


def read_inspect_log(path: Path, reading: PredictionReading) -> Predictions:
    """Its `verdict_column` names a scorer."""
    epoch, scorer = reading.epoch, reading.verdict_column
    try:
        if path.suffix.lower() == ".eval" or zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                header = next(name for name in _HEADERS if name in archive.namelist())
                return _predictions(_member(archive, header), _samples(archive), epoch, scorer)
        with open_text(path, reading.encoding) as file:
            log = json.loads(file.read().lstrip("\ufeff"))
        return _predictions(log, log.get("samples") or [], epoch, scorer)
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from None
    except (zipfile.BadZipFile, ZstdError, zlib.error, EOFError, OSError, ValueError, RuntimeError) as error:
        raise InputError(f"{path.name}: the Inspect log is damaged ({error})") from None
    except (LookupError, TypeError, AttributeError, StopIteration) as error:
        raise InputError(f"{path.name}: it is not laid out as an Inspect log ({error!r})") from None


def _samples(archive: zipfile.ZipFile) -> Iterator[Any]:
    # A sample that was run again is written again under its name, and the name leads to the last.
    for name in dict.fromkeys(archive.namelist()):
        if name.startswith("samples/") and name.endswith(".json"):
            yield _member(archive, name)


def _member(archive: zipfile.ZipFile, name: str) -> Any:
    if archive.getinfo(name).file_size > MAX_MEMBER_BYTES:
        raise InputError(f"{name} is over {MAX_MEMBER_BYTES:,} bytes")
    with archive.open(name) as member:
        return json.loads(member.read(MAX_MEMBER_BYTES))


def _predictions(header: Any, samples: Iterable[Any], epoch: int, scorer: str) -> Predictions:
    rows, epochs = [], set()
    for sample in samples:
        epochs.add(int(sample["epoch"]))
        if sample["epoch"] == epoch:
            rows.append(_prediction(sample, scorer))
    if epochs and epoch not in epochs:
        raise InputError(f"it has no epoch {epoch}, only {', '.join(map(str, sorted(epochs)))}")
    model = str(header["eval"]["model"])
    return Predictions(
        "inspect", rows, column="output.completion", model=model, other_epochs=tuple(sorted(epochs - {epoch}))
    )


def _prediction(sample: Any, scorer: str) -> Prediction:
    output, target = sample.get("output") or {}, sample.get("target")
    answered = output.get("choices") or output.get("completion")
    return Prediction(
        where=f"sample {sample['id']}",
        ids={"id": str(sample["id"])},
        reply=_reply(output, sample.get("attachments") or {}) if answered else None,
        error="" if answered else str((sample.get("error") or {}).get("message") or "The log has no reply."),
        target=target if isinstance(target, str) else ", ".join(map(str, target or ())),
        options=tuple(map(str, sample.get("choices") or ())),
        targets=tuple(map(str, target)) if isinstance(target, list) else (),
        verdict=_verdict(sample.get("scores") or {}, scorer) if scorer else None,
    )


def _verdict(scores: Any, scorer: str) -> bool | None:
    """A sample that ended in an error has no scores."""
    if scores and scorer not in scores:
        raise InputError(f"it has no scorer {scorer!r}, only {', '.join(scores)}")
    return verdict_in(scores[scorer]["value"]) if scores else None


def _reply(output: Any, attachments: dict[str, str]) -> Reply:
    choice, usage = (output.get("choices") or [{}])[0], output.get("usage") or {}
    content = output.get("completion") or choice.get("message", {}).get("content") or ""
    parts = [content] if isinstance(content, str) else [p["text"] for p in content if p["type"] == "text"]
    stop = str(choice.get("stop_reason") or "")
    return Reply(
        "\n".join(attachments.get(p[13:], p) if p.startswith("attachment://") else p for p in parts),
        _FINISH_REASONS.get(stop, stop),
        input_tokens=token_count(usage.get("input_tokens")),
        output_tokens=token_count(usage.get("output_tokens")),
        cost=dollars(usage.get("total_cost")),
    )
