"""Runs `pixelproof evaluate` against `transformers serve`, a server that we did not write, on this machine.

It asks a few questions twice, as two evaluators. It fails unless every call gets a reply, and the same one both times.
"""

import csv
import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click
from huggingface_hub import snapshot_download
from PIL import Image

MODEL = "HuggingFaceTB/SmolVLM-256M-Instruct"
PICTURES = {"red": "png", "blue": "jpg", "green": "webp", "yellow": "bmp"}
START_SECONDS = 300


def untiled_model(folder: Path) -> Path:
    """A copy that sees each image once. With its 17 tiles, a question takes a minute on one thread."""
    snapshot_download(MODEL, local_dir=folder, ignore_patterns=["onnx/*"])
    settings = folder / "preprocessor_config.json"
    settings.write_text(json.dumps(json.loads(settings.read_text()) | {"do_image_splitting": False}))
    return folder


def questions(folder: Path) -> Path:
    folder.mkdir()
    rows = ["image,question,answer"]
    for colour, extension in PICTURES.items():
        Image.new("RGB", (64, 64), colour).save(folder / f"{colour}.{extension}")
        rows.append(f"{colour}.{extension},What colour is this?,{colour}")
    (folder / "questions.csv").write_text("\n".join(rows))
    return folder


@contextmanager
def served(model: Path) -> Iterator[str]:
    """The base URL, once the server listens."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [str(Path(sys.executable).with_name("transformers")), "serve", str(model), "--device", "cpu"]
    command += ["--dtype", "float32", "--host", "127.0.0.1", "--port", str(port)]
    with subprocess.Popen(
        command, env=os.environ | {"OMP_NUM_THREADS": "1", "HF_HUB_OFFLINE": "1"}
    ) as server:
        try:
            deadline = time.monotonic() + START_SECONDS
            while not _listens(port):
                if server.poll() is not None or time.monotonic() > deadline:
                    raise click.ClickException("The server did not start.")
                time.sleep(1)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.terminate()


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def pixelproof(*arguments: str | Path) -> None:
    subprocess.run([sys.executable, "-m", "pixelproof", *arguments], check=True)


@click.command()
def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name in ("DATABASE_URL", "REDIS_URL", "PIXELPROOF_STORE"):
            os.environ.pop(name, None)
        os.environ["PIXELPROOF_HOME"] = str(folder / "home")
        pixelproof("import", questions(folder / "questions"), "--name", "colours")
        model = untiled_model(folder / "model")
        with served(model) as url:
            for name in ("first", "second"):
                asking = ("--prompt", "short", "--max-tokens", "24", "--concurrency", "1")
                pixelproof(
                    "evaluate", "colours", "--model", model, "--name", name, "--base-url", url, *asking
                )
        pixelproof("predictions", "report", "colours", "--out", folder / "report")
        with (folder / "report" / "responses.csv").open(encoding="utf-8-sig", newline="") as file:
            rows = list(csv.DictReader(file))
    first, second = ([row["reply"] for row in rows if row["model"] == name] for name in ("first", "second"))
    click.echo(f"First:  {first}\nSecond: {second}")
    if len(first) != len(PICTURES) or not all(first) or first != second:
        raise click.ClickException("A call failed, or the two runs differ.")


if __name__ == "__main__":
    main()
