"""Writes a release's folder: the instances first, and last what describes and seals them."""

import hashlib
import json
import pickle
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryFile

from pixelproof.formats.records import Entry, ImageFile, Terms
from pixelproof.formats.release.card import card
from pixelproof.formats.release.croissant import croissant
from pixelproof.formats.release.facts import Facts
from pixelproof.formats.writing.huggingface import write_imagefolder, write_parquet

CHECKSUMS = "SHA256SUMS"


def write_instances(
    entries: Iterable[Entry], terms: Terms, folder: Path, *, step: Callable[[], None]
) -> None:
    """Reads the entries once for both forms, so that the two cannot differ. Each is a `step` of the second."""
    image_folder, count = folder / "imagefolder", 0
    image_folder.mkdir()
    with TemporaryFile(dir=folder) as spool:

        def first_pass() -> Iterator[Entry]:
            nonlocal count
            for entry in entries:
                pickle.dump(entry.record, spool)
                count += 1
                yield entry

        def second_pass() -> Iterator[Entry]:
            files = {
                path.stem: ImageFile(path.stem, path.suffix[1:], path.read_bytes)
                for path in image_folder.glob("images*/*")
            }
            spool.seek(0)
            for _ in range(count):
                step()
                record = pickle.load(spool)
                yield Entry(record, tuple(files[each] for each in record.image_hashes))

        write_imagefolder(first_pass(), terms, image_folder)
        write_parquet(second_pass(), terms, folder)


def write_source(files: Mapping[str, str], folder: Path) -> None:
    folder.mkdir(parents=True)
    for name, text in files.items():
        (folder / name).write_bytes(text.encode())


def seal(facts: Facts, folder: Path, *, tick: Callable[[], None]) -> str:
    """Adds the card, the metadata and the checksums, whose text it returns."""
    (folder / "README.md").write_bytes(card(facts).encode())
    _write_json(folder / "release.json", _as_json(facts))
    checksums = {}
    for path in folder.rglob("*"):
        if path.is_file():
            tick()
            checksums[path.relative_to(folder).as_posix()] = _sha256(path)
    _write_json(folder / "croissant.json", croissant(facts, checksums))
    checksums["croissant.json"] = _sha256(folder / "croissant.json")
    text = "".join(f"{checksums[name]}  {name}\n" for name in sorted(checksums))
    (folder / CHECKSUMS).write_bytes(text.encode())
    return text


def differing_files(first: str, second: str) -> list[str]:
    """Between two texts of checksums."""
    return sorted({line.partition("  ")[2] for line in set(first.splitlines()) ^ set(second.splitlines())})


def _as_json(facts: Facts) -> dict[str, object]:
    counts = {
        name: dict(sorted(n.items())) if isinstance(n, dict) else n for name, n in vars(facts.counts).items()
    }
    return {
        "dataset": facts.dataset,
        **asdict(facts.edition),
        **asdict(facts.terms),
        "pixelproof": facts.pixelproof,
        "instances": facts.instances,
        **counts,
        "generators": [asdict(each) for each in facts.generators],
        "audits": [asdict(each) for each in facts.audits],
        "columns_left_out": facts.columns_left_out,
        "hunts": facts.hunts,
        "since": facts.since and asdict(facts.since),
        "studies": [asdict(each) for each in facts.studies],
    }


def _write_json(path: Path, value: object) -> None:
    path.write_bytes(f"{json.dumps(value, indent=2, ensure_ascii=False, allow_nan=False)}\n".encode())


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
