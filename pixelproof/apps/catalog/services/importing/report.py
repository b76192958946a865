from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from pixelproof.apps.catalog.services.importing.changes import Changes
from pixelproof.formats.inference import Doubt
from pixelproof.formats.inference.account import Example
from pixelproof.formats.reading.problems import Cause, Problem, by_cause
from pixelproof.formats.records import Terms
from pixelproof.markup import counted

_NO_ANSWER = ("the answer is empty", "the answer is hidden")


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
    recipe: str | None  # its name, if it has one
    recipe_text: str  # complete, as TOML
    read_as: Mapping[str, str]  # each field's column, in most of the tables
    notes: Sequence[str]  # what was read from where, in sentences
    example: Example | None
    doubts: Sequence[Doubt]  # each is among the problems too
    answers_read_as: Mapping[str, str]  # by file, where it has options
    encodings: Mapping[str, str]  # by file, where it is not UTF-8
    metric: str  # empty where the import leaves the dataset's as it is
    faulty: int  # rows that are defective in themselves
    defective: int  # those of them that are kept
    skipped: int  # those of them that are left out
    unlabelled: int  # new rows that have no answer
    repeats: int  # questions whose answer an earlier one gives away
    changes: Changes | None = None  # of an update

    @property
    def causes(self) -> list[Cause]:
        return by_cause(self.problems)

    @property
    def advice(self) -> str:
        """What to do about defective rows that block the import."""
        if not (blocking := self.faulty - self.defective - self.skipped):
            return ""
        return (
            f"{counted(blocking, 'row is', 'rows are')} defective: --faulty skip leaves such rows out, "
            "and --faulty keep stores those that a ruling can mend."
            + " Rows that have no answer yet need --unlabelled."
            * any(each.blocking and each.message.startswith(_NO_ANSWER) for each in self.problems)
        )

    @property
    def blocked(self) -> bool:
        return any(problem.blocking for problem in self.problems)

    @property
    def imported(self) -> int:
        return 0 if self.blocked or self.dry_run else self.new

    @property
    def summary(self) -> str:
        if self.doubts:
            return "Nothing was imported: the source can be read in several ways, so choose one."
        if self.blocked:
            count = sum(problem.blocking for problem in self.problems)
            return f"Nothing was imported: {counted(count, 'problem')} must be mended first. {self.advice}".strip()
        verb = "Would import" if self.dry_run else "Imported"
        sentences = [f"{verb} {counted(self.new, 'instance')} into {self.dataset!r}."]
        if self.changes:
            sentences = [self.changes.summary(self.dataset, dry_run=self.dry_run)]
        elif self.already_there:
            sentences.append(f"Already there: {self.already_there:,}.")
        if self.defective:
            sentences.append(f"Defective, and kept out until they are ruled on: {self.defective:,}.")
        if self.unlabelled:
            sentences.append(
                f"Without a label, and kept out until a study gives them one: {self.unlabelled:,}."
            )
        if self.skipped:
            sentences.append(f"Left out as faulty: {self.skipped:,}.")
        if (warned := len({(p.file, p.row) for p in self.problems if p.row}) - self.faulty) > 0:
            sentences.append(f"Kept with a warning: {warned:,}.")
        if self.repeats:
            sentences.append(
                f"Repeats of an earlier question, which a study draws only once: {self.repeats:,}."
            )
        if self.ignored_files:
            more = " and more" * (len(self.ignored_files) > 10)
            sentences.append(
                f"Ignored, as they hold no questions: {', '.join(self.ignored_files[:10])}{more}."
            )
        if self.terms.not_for_training:
            sentences.append("It is marked as not for training.")
        return " ".join(sentences)

    @property
    def text(self) -> str:
        example = self.example.lines() if self.example else ()
        return "\n".join([self.summary, *self.notes, *(() if self.changes else example)])

    def as_json(self) -> dict[str, Any]:
        causes = [asdict(cause) for cause in self.causes]
        own = asdict(replace(self, changes=None))
        del own["changes"]
        changes = self.changes.as_json() if self.changes else {}
        return {"imported": self.imported, **own, **changes, "causes": causes, "advice": self.advice}
