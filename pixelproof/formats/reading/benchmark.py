"""A whole source, read question by question as its recipe says."""

from collections.abc import Generator, Sequence
from pathlib import Path
from tempfile import TemporaryFile

from pixelproof.errors import InputError
from pixelproof.formats.reading import companions
from pixelproof.formats.reading.details import check_storable
from pixelproof.formats.reading.problems import Problem
from pixelproof.formats.reading.questions import QuestionTable
from pixelproof.formats.reading.rows import Reading, RowReader
from pixelproof.formats.reading.settings import ReadSettings
from pixelproof.formats.records import Terms


class Benchmark:
    """`terms` and `problems` are complete once `readings` is exhausted."""

    def __init__(self, tables: Sequence[QuestionTable], settings: ReadSettings) -> None:
        self._tables, self._settings = tables, settings
        self.terms = Terms()
        self.problems: list[Problem] = []  # of whole files

    def readings(self, *, task: str, scratch: Path | None = None) -> Generator[Reading]:
        """`task` is for rows whose file has no telling name."""
        known_images: set[str] = set()
        for reading in self._tables:
            is_export = reading.recipe.exported
            if not is_export:
                self.terms |= companions.terms_around(reading.table)
            try:
                with TemporaryFile(dir=scratch) as file:
                    reader = RowReader(reading, task=task, scratch=file, settings=self._settings)
                    for question in reading.questions():
                        if is_export:
                            self.terms |= companions.terms_in_row(question.row)
                        yield reader.read(question, known_images)
                check_storable([self.terms.licence, self.terms.credit])
            except InputError as error:
                self.problems.append(Problem(reading.table.name, None, str(error)))
