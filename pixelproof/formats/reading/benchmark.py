"""A whole source, read row by row."""

from collections import Counter
from collections.abc import Callable, Generator, Iterator, Mapping
from itertools import islice
from pathlib import Path
from tempfile import TemporaryFile

from pixelproof.errors import InputError
from pixelproof.formats.reading import columns, companions, layouts
from pixelproof.formats.reading.details import check_storable
from pixelproof.formats.reading.keys import KeyReading
from pixelproof.formats.reading.layouts import SourceTable
from pixelproof.formats.reading.problems import Problem
from pixelproof.formats.reading.rows import Reading, RowReader
from pixelproof.formats.reading.settings import ReadSettings
from pixelproof.formats.reading.sources import Source
from pixelproof.formats.reading.survey import KeyCells, Survey, survey
from pixelproof.formats.records import Terms
from pixelproof.formats.tables import SUFFIXES
from pixelproof.formats.tables.encoding import UTF8
from pixelproof.markup import counted

_RESULT_FOLDERS = {"outputs", "output", "results", "predictions"}
_RESULT_COLUMNS = {"response", "prediction", "model_answer", "model_output"}


class Benchmark:
    """Finds the tables and decides how to read each at once. Reads their images as `readings` is consumed."""

    def __init__(
        self,
        source: Source,
        mapping: Mapping[str, str],
        *,
        limit: int | None = None,
        on_table: Callable[[], None] = lambda: None,
        settings: ReadSettings | None = None,
    ) -> None:
        """`limit` looks at only so many rows of each table."""
        columns.check_mapping(mapping)
        self._source, self._mapping = source, mapping
        self._settings = settings = settings or ReadSettings()
        found = []
        for name in layouts.table_names(source, settings.encoding):
            on_table()
            found.append(layouts.scan(source, name, mapping, limit=limit, encoding=settings.encoding))
        if not found:
            raise InputError(f"No table was found. Its name must end in {', '.join(SUFFIXES)}.")
        wanted = [t for t in found if t.unreadable or columns.holds_questions(t.names, mapping)]
        wanted = [table for table in wanted if not _holds_replies(table)] or wanted or found
        self.ignored = [table.name for table in found if table.name not in {t.name for t in wanted}]
        self.splits = sorted({split for t in wanted for split in t.splits or [t.split] if split})
        self.tables = self._in_split(wanted) if settings.split else wanted
        self.size = sum(table.size for table in self.tables)
        if self.size > layouts.MAX_ROWS:
            raise InputError(f"There are over {layouts.MAX_ROWS:,} rows. Import them in parts.")
        # These three are complete once `readings` is exhausted.
        self.terms = Terms()
        self.problems: list[Problem] = []  # of whole files, and of rows that cannot be parsed
        self._metrics: Counter[str] = Counter()
        self._surveys: dict[str, Survey] = {}  # of the tables that can be read
        for table in self.tables:
            on_table()
            self._survey(table)
        self._settle_keys()

    def readings(self, *, task: str, scratch: Path | None = None) -> Generator[Reading]:
        """`task` is for rows whose file has no telling name."""
        known_images: set[str] = set()
        for table in self.tables:
            if table.name not in self._surveys:
                continue
            is_export = table.is_export
            if not is_export:
                self.terms |= companions.terms_around(self._source, table)
            try:
                with TemporaryFile(dir=scratch) as file:
                    reader = RowReader(
                        self._source,
                        table,
                        self._mapping,
                        task=task,
                        scratch=file,
                        settings=self._settings,
                        survey=self._surveys[table.name],
                    )
                    # No further than the scan came: it has reported whatever stopped it.
                    for row in islice(table.rows(), table.size):
                        if is_export:
                            self.terms |= companions.terms_in_row(row)
                        reading = reader.read(row, known_images)
                        if reading.record:
                            self._metrics[companions.metric_of(table, reading.record, row)] += 1
                        yield reading
                check_storable([self.terms.licence, self.terms.credit])
            except InputError as error:
                self.problems.append(Problem(table.name, None, str(error)))

    @property
    def metric(self) -> str:
        """The score that most rows ask for. Empty for plain accuracy."""
        return max(self._metrics, key=self._metrics.__getitem__, default="")

    @property
    def key_readings(self) -> dict[str, str]:
        """For each table with options, how its answers name them."""
        return {name: found.reading.value for name, found in self._surveys.items() if found.keys.rows}

    @property
    def encodings(self) -> dict[str, str]:
        """Of the tables that are text, but not UTF-8."""
        return {table.name: table.encoding for table in self.tables if table.encoding not in ("", UTF8)}

    def notes(self) -> Iterator[str]:
        """The decisions that the user should know of, in sentences."""
        for reading, files in _grouped(self.key_readings, of=len(self.tables)):
            yield f"The answers{files} were read as the options' {reading}."
        for encoding, files in _grouped(self.encodings, of=len(self.tables)):
            advice = "" if self._settings.encoding else " If it looks wrong, name another with --encoding."
            yield f"The text{files} was read as {_ENCODING_NAMES.get(encoding, encoding)}.{advice}"
        if len(self.splits) > 1 and not self._settings.split:
            yield f"The splits are {', '.join(self.splits[:20])}; --split takes one of them alone."

    def _in_split(self, tables: list[SourceTable]) -> list[SourceTable]:
        if chosen := [part for table in tables if (part := table.in_split(self._settings.split))]:
            return chosen
        if any(table.unreadable for table in tables):
            return [table for table in tables if table.unreadable]
        known = f"There are: {', '.join(self.splits[:20])}." if self.splits else "The source names none."
        raise InputError(f"There is no split {self._settings.split!r}. {known}")

    def _survey(self, table: SourceTable) -> None:
        self.problems += table.unreadable
        if not table.size:
            if not table.unreadable:
                self.problems.append(Problem(table.name, None, "it has no rows below a header"))
            return
        try:
            self._check_images(table)
            found = survey(table, table.origins(self._mapping))
        except InputError as error:
            self.problems.append(Problem(table.name, None, str(error)))
            return
        if not found.all_hidden:
            self._surveys[table.name] = found
            return
        is_skipped = bool(self._settings.faulty)
        others = ", ".join(split for split in self.splits if split not in (table.split, table.only_split))
        advice = f"choose another with --split ({others})" if others else "import one that has its answers"
        message = f"this split's answers are hidden; {'left out' if is_skipped else advice}"
        self.problems.append(Problem(table.name, None, message, blocking=not is_skipped))

    def _check_images(self, table: SourceTable) -> None:
        """A table with no image column is text alone, unless images lie with it that it must mean."""
        origins = columns.find_origins(table.names, self._mapping, stem=table.stem)
        if table.is_export or not {*origins, *self._mapping}.isdisjoint(("image", "images")):
            return
        if self._settings.image_root or self._source.has_images():
            raise table.lacks(["image", *table.missing(origins)])
        if not table.missing(origins):
            message = "no column holds an image, so its rows are text alone; if one does, map image=COLUMN"
            self.problems.append(Problem(table.name, None, message, blocking=False))

    def _settle_keys(self) -> None:
        """Warns where two readings fit. The Parquet files of one dataset settle it for each other."""
        chosen = [
            (t, found) for t in self.tables if (found := self._surveys.get(t.name)) and not found.strict
        ]
        clear: dict[frozenset[str], set[KeyReading]] = {}
        for table, found in chosen:
            if table.is_parquet and found.keys.tied() == [found.reading]:
                clear.setdefault(frozenset(table.names), set()).add(found.reading)
        for table, found in chosen:
            shown = clear.get(frozenset(table.names), set())
            if len(shown) == 1 and shown <= set(found.keys.tied()):
                [found.reading] = shown
            column = KeyCells(table, table.origins(self._mapping)).column
            if doubt := found.keys.doubt(found.reading, column):
                self.problems.append(Problem(table.name, *doubt, blocking=False))


_ENCODING_NAMES = {"cp1252": "Windows-1252 (cp1252)"}


def _holds_replies(table: SourceTable) -> bool:
    """A benchmark's repository may publish models' replies, each with a copy of its question."""
    folders = table.name.lower().split("/")[:-1]
    return not (_RESULT_FOLDERS.isdisjoint(folders) or _RESULT_COLUMNS.isdisjoint(table.names))


def _grouped(by_file: Mapping[str, str], *, of: int) -> Iterator[tuple[str, str]]:
    """Each value, with words for the files that have it. They are empty where all files do."""
    for value in dict.fromkeys(by_file.values()):
        files = [name for name, each in by_file.items() if each == value]
        more = f" and {counted(len(files) - 3, 'other file')}" * (len(files) > 3)
        yield value, "" if len(files) == of else f" of {', '.join(files[:3])}{more}"
