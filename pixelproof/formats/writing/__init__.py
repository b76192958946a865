"""Writes datasets for other people's tools. The same entries give the same bytes."""

from collections.abc import Callable, Iterable
from pathlib import Path

from pixelproof.formats.records import Entry, Terms
from pixelproof.formats.writing.huggingface import write_imagefolder, write_parquet
from pixelproof.formats.writing.manifests import write_activevision, write_jsonl
from pixelproof.formats.writing.sft import write_sft, write_sft_completion
from pixelproof.formats.writing.vlmevalkit import write_vlmevalkit

# Each writer takes the entries, their terms and a folder that exists. It may return warnings.
WRITERS: dict[str, Callable[[Iterable[Entry], Terms, Path], list[str] | None]] = {
    "jsonl": write_jsonl,
    "imagefolder": write_imagefolder,
    "parquet": write_parquet,
    "vlmevalkit": write_vlmevalkit,
    "activevision": write_activevision,
    "sft": write_sft,
    "sft-completion": write_sft_completion,
}
