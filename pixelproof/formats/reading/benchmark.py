"""A whole source, read question by question as its recipe says."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryFile

from pixelproof.errors import InputError
from pixelproof.formats.reading import companions
from pixelproof.formats.reading.decoding import Decoder, finished
from pixelproof.formats.reading.details import check_storable
from pixelproof.formats.reading.problems import Problem
from pixelproof.formats.reading.questions import Question, QuestionTable
from pixelproof.formats.reading.rows import Reading, RowReader
from pixelproof.formats.reading.settings import ReadSettings
from pixelproof.formats.records import Terms


class Benchmark:
    """`terms` and `problems` are complete once `readings` is exhausted."""

    def __init__(self, tables: Sequence[QuestionTable], settings: ReadSettings) -> None:
        self._tables, self._settings = tables, settings
        self.terms = Terms()
        self.problems: list[Problem] = []  # of whole files

    def readings(
        self, *, task: str, scratch: Path | None = None, known_images: Iterable[str] = ()
    ) -> Generator[Reading]:
        """`task` is for rows whose file has no telling name."""
        with Decoder(known_images) as decoder:
            for reading in self._tables:
                try:
                    with TemporaryFile(dir=scratch) as file:
                        reader = RowReader(reading, task=task, scratch=file, settings=self._settings)
                        yield from finished(reader.begin(each, decoder) for each in self._questions(reading))
                    check_storable([self.terms.licence, self.terms.credit])
                except InputError as error:
                    self.problems.append(Problem(reading.table.name, None, str(error)))

    def _questions(self, reading: QuestionTable) -> Iterator[Question]:
        """It gathers the terms on the way."""
        if not reading.recipe.exported:
            self.terms |= companions.terms_around(reading.table)
        for question in reading.questions():
            if reading.recipe.exported:
                self.terms |= companions.terms_in_row(question.row)
            yield question
