"""A whole source, read row by row."""

from collections.abc import Callable, Generator, Mapping
from pathlib import Path
from tempfile import TemporaryFile

from pixelproof.errors import InputError
from pixelproof.formats.reading import columns, companions, layouts
from pixelproof.formats.reading.details import check_storable
from pixelproof.formats.reading.problems import Problem
from pixelproof.formats.reading.rows import Reading, RowReader
from pixelproof.formats.reading.sources import Source
from pixelproof.formats.records import Terms
from pixelproof.formats.tables import SUFFIXES


class Benchmark:
    """Finds the tables at once, and reads their images as `readings` is consumed."""

    def __init__(
        self,
        source: Source,
        mapping: Mapping[str, str],
        *,
        limit: int | None = None,
        on_table: Callable[[], None] = lambda: None,
    ) -> None:
        """`limit` looks at only so many rows of each table, for a preview."""
        columns.check_mapping(mapping)
        self._source, self._mapping = source, mapping
        found = []
        for name in layouts.table_names(source):
            on_table()
            found.append(layouts.scan(source, name, mapping, limit=limit))
        if not found:
            raise InputError(f"No table was found. Its name must end in {', '.join(SUFFIXES)}.")
        wanted = [t for t in found if t.unreadable or columns.holds_questions(t.names, mapping)]
        self.tables = wanted or found
        self.size = sum(table.size for table in self.tables)
        if self.size > layouts.MAX_ROWS:
            raise InputError(f"There are over {layouts.MAX_ROWS:,} rows. Import them in parts.")
        names = {table.name for table in self.tables}
        self.ignored = [table.name for table in found if table.name not in names]
        # These two are complete once `readings` is exhausted.
        self.terms = Terms()
        self.problems: list[Problem] = []  # of whole files, and of rows that cannot be parsed

    def readings(self, *, task: str, scratch: Path | None = None) -> Generator[Reading]:
        """`task` is for rows whose file has no telling name."""
        known_images: set[str] = set()
        for table in self.tables:
            self.problems += table.unreadable
            if not table.size:
                if not table.unreadable:
                    self.problems.append(Problem(table.name, None, "it has no rows below a header"))
                continue
            is_export = table.is_export
            if not is_export:
                self.terms |= companions.terms_around(self._source, table)
            try:
                with TemporaryFile(dir=scratch) as file:
                    reader = RowReader(self._source, table, self._mapping, task=task, scratch=file)
                    # No further than the scan came: it has reported whatever stopped it.
                    for _, row in zip(range(table.size), table.rows(), strict=False):
                        if is_export:
                            self.terms |= companions.terms_in_row(row)
                        yield reader.read(row, known_images)
                check_storable([self.terms.licence, self.terms.credit])
            except InputError as error:
                self.problems.append(Problem(table.name, None, str(error)))
