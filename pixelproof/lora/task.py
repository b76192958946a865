"""What passes between a run and its training processes: files in one folder."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

from pixelproof.lora.hyperparameters import Hyperparameters, Setup


@dataclass(frozen=True)
class Task:
    folder: Path
    model: str
    examples: Path
    recipe: Hyperparameters
    setup: Setup

    @property
    def resume(self) -> Path:
        """The checkpoint to go on from, if the folder is there."""
        return self.folder / "resume"

    @property
    def adapter(self) -> Path:
        return self.folder / "adapter"

    @property
    def events(self) -> Path:
        return self.folder / "events.jsonl"

    def checkpoint(self, step: int) -> Path:
        return self.folder / f"checkpoint-{step}"

    def tell(self, kind: str, **facts: Any) -> None:
        with self.events.open("a") as file:
            file.write(f"{json.dumps({'kind': kind} | facts)}\n")

    def save(self) -> None:
        (self.folder / "task.json").write_text(json.dumps(asdict(self), default=str))

    @classmethod
    def load(cls, folder: Path) -> Self:
        kept = json.loads((folder / "task.json").read_text())
        return cls(
            folder,
            kept["model"],
            Path(kept["examples"]),
            Hyperparameters(**kept["recipe"]),
            Setup(**kept["setup"]),
        )
