from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from pixelproof.apps.catalog.models import Dataset
from pixelproof.formats.reading.problems import Cause, Problem, by_cause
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
    notes: Sequence[str] = ()  # the decisions that were taken, in sentences
    answers_read_as: Mapping[str, str] = field(default_factory=dict)  # by file, where it has options
    encodings: Mapping[str, str] = field(default_factory=dict)  # by file, where it is not UTF-8
    metric: str = ""  # empty where the import leaves the dataset's as it is
    faulty: int = 0  # rows that are defective in themselves
    defective: int = 0  # those of them that are kept
    skipped: int = 0  # those of them that are left out

    @property
    def causes(self) -> list[Cause]:
        return by_cause(self.problems)

    @property
    def advice(self) -> str:
        """What to do about defective rows that block the import."""
        if not (blocking := self.faulty - self.defective - self.skipped):
            return ""
        return (
            f"{counted(blocking, 'row is', 'rows are')} defective: --faulty keep stores such rows for a "
            "ruling, and --faulty skip leaves them out."
        )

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
            return f"Nothing was imported: {counted(count, 'problem')} must be mended first. {self.advice}".strip()
        verb = "Would import" if self.dry_run else "Imported"
        sentences = [f"{verb} {counted(self.new, 'instance')} into {self.dataset!r}."]
        if self.already_there:
            sentences.append(f"Already there: {self.already_there:,}.")
        if self.defective:
            sentences.append(f"Defective, and kept out until they are ruled on: {self.defective:,}.")
        if self.skipped:
            sentences.append(f"Left out as faulty: {self.skipped:,}.")
        if warned := len({(p.file, p.row) for p in self.problems if p.row}) - self.faulty:
            sentences.append(f"Kept with a warning: {warned:,}.")
        sentences += self.notes
        if self.metric not in ("", "accuracy"):
            sentences.append(
                f"Model reports will also give its own score, {Dataset.Metric(self.metric).label}."
            )
        if self.ignored_files:
            more = " and more" * (len(self.ignored_files) > 10)
            sentences.append(
                f"Ignored, as they hold no questions: {', '.join(self.ignored_files[:10])}{more}."
            )
        if self.terms.not_for_training:
            sentences.append("It is marked as not for training.")
        return " ".join(sentences)

    def as_json(self) -> dict[str, Any]:
        causes = [asdict(cause) for cause in self.causes]
        return {"imported": self.imported, **asdict(self), "causes": causes, "advice": self.advice}
