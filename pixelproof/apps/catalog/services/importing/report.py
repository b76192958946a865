from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from pixelproof.formats.reading.problems import Problem
from pixelproof.formats.records import Terms
from pixelproof.markup import counted


@dataclass(frozen=True)
class ImportReport:
    dataset: str
    layouts: Sequence[str]
    new: int  # sound rows that the dataset lacked
    already_there: int
    problems: Sequence[Problem]
    ignored_files: Sequence[str]  # tables that hold no questions
    terms: Terms
    dry_run: bool

    @property
    def blocked(self) -> bool:
        return any(problem.blocking for problem in self.problems)

    @property
    def imported(self) -> int:
        return 0 if self.blocked or self.dry_run else self.new

    @property
    def summary(self) -> str:
        if self.blocked:
            count = sum(problem.blocking for problem in self.problems)
            return f"Nothing was imported: {counted(count, 'problem')} must be mended first."
        verb = "Would import" if self.dry_run else "Imported"
        sentences = [f"{verb} {counted(self.new, 'instance')} into {self.dataset!r}."]
        if self.already_there:
            sentences.append(f"Already there: {self.already_there:,}.")
        if self.problems:
            sentences.append(f"Kept with a warning: {len({(p.file, p.row) for p in self.problems}):,}.")
        if self.ignored_files:
            more = " and more" * (len(self.ignored_files) > 10)
            sentences.append(
                f"Ignored, as they hold no questions: {', '.join(self.ignored_files[:10])}{more}."
            )
        if self.terms.not_for_training:
            sentences.append("It is marked as not for training.")
        return " ".join(sentences)

    def as_json(self) -> dict[str, Any]:
        return {"imported": self.imported, **asdict(self)}
