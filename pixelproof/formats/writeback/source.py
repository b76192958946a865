"""Writes a source's files with its mends, and reads each changed row back before it believes it."""

import shutil
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from pixelproof.formats.editing.edits import Steps
from pixelproof.formats.editing.tables import edit_table
from pixelproof.formats.reading.fields import FieldReader
from pixelproof.formats.reading.questions import Home
from pixelproof.formats.writeback.kept import KeptReading, Scan
from pixelproof.formats.writeback.questions import Content, Mend, content_of
from pixelproof.formats.writeback.rows import (
    NOT_THERE,
    Place,
    RowChange,
    RowPlanner,
    rows_of,
    with_key_column,
)


@dataclass
class Written:
    """What became of a source's mends."""

    mends: list[Mend] = field(default_factory=list)  # those that changed a file
    unwritten: dict[str, str] = field(default_factory=dict)  # by id: what the source cannot express
    patches: dict[str, Iterable[bytes] | None] = field(
        default_factory=dict
    )  # by changed file; None if not text

    def refuse(self, mend: Mend, why: str) -> None:
        self.unwritten[mend.id] = f"{mend.in_words} That cannot be written, as {why}."


def write_tables(
    readings: Sequence[KeptReading], mends: Sequence[Mend], old: Path, new: Path, tick: Callable[[], None]
) -> Written:
    """`old` holds the source's files, and must do so until the patches have been read."""
    written, scans = (
        Written(),
        {name: scan for each in readings for scan in each.scans for name in scan.files},
    )
    tables = {name: position for position, each in enumerate(readings) for name in each.scan.files}
    placed: dict[int, dict[Place, list[Mend]]] = defaultdict(lambda: defaultdict(list))
    for mend in mends:
        if mend.file in tables:
            placed[tables[mend.file]][Place(mend.file, mend.row)].append(mend)
        else:
            written.refuse(mend, NOT_THERE)
    with TemporaryFile(dir=old) as scratch:
        work = [_Table(readings[position], own, old, scratch, tick) for position, own in placed.items()]
        # A row that fails is left as it was, and the files are written again. That is rare.
        while True:
            refused = _write(scans, [each.cells() for each in work], old, new, written)
            if not any([each.withdraw_failed(refused, new, scratch) for each in work]):  # noqa: C419 (all must run)
                break
    for each in work:
        each.account(written)
    return written


class _Table:
    def __init__(
        self,
        kept: KeptReading,
        mends: Mapping[Place, list[Mend]],
        old: Path,
        scratch: IO[bytes],
        tick: Callable[[], None],
    ) -> None:
        self._kept, self._mends, self._tick = kept, mends, tick
        self._planner = RowPlanner(with_key_column(kept.open(old, scratch)), mends, tick)
        self._changes = dict(self._planner.changes)

    def cells(self) -> dict[Home, object]:
        own = {home: cell for change in self._changes.values() for home, cell in change.cells.items()}
        return own | self._planner.handed_on(self._changes)

    def withdraw_failed(self, refused: Mapping[Place, str], new: Path, scratch: IO[bytes]) -> bool:
        failed = {
            place: why
            for place, change in self._changes.items()
            for home in change.cells
            if (why := refused.get(Place(home.file, home.row)))
        }
        if not failed:
            misread = self._misread(new, scratch)
            failed = dict.fromkeys(misread, "its row would not be read back as it was ruled")
        for place, why in failed.items():
            self._planner.refused |= {mend.id: why for mend in self._changes.pop(place).mends}
        return bool(failed)

    def account(self, written: Written) -> None:
        for mend in (mend for each in self._mends.values() for mend in each):
            if why := self._planner.refused.get(mend.id):
                written.refuse(mend, why)
        for change in self._changes.values():
            written.mends += change.mends if change.cells else []
            written.unwritten |= {key: why for key, why in change.lacking.items() if why}

    def _misread(self, new: Path, scratch: IO[bytes]) -> list[Place]:
        due: dict[int, tuple[Place, RowChange]] = {}
        dropped = 0
        for place, change in self._changes.items():
            if not change.reads:
                dropped += 1
            elif change.cells:
                due[change.position - dropped] = place, change
        if not due:
            return []
        table = with_key_column(self._kept.open(new, scratch))
        fields, misread = FieldReader(table, task=""), []
        for position, (_, questions) in enumerate(islice(rows_of(table), max(due) + 1)):
            self._tick()
            if position in due:
                place, change = due.pop(position)
                found = [content_of(fields, each) for each in questions]
                if len(found) != len(change.reads) or not all(map(Content.reads_as, found, change.reads)):
                    misread.append(place)
        return misread + [place for place, _ in due.values()]


def _write(
    scans: Mapping[str, Scan], cells: Iterable[Mapping[Home, object]], old: Path, new: Path, written: Written
) -> dict[Place, str]:
    """Returns the rows whose edits their format refused."""
    edits: dict[str, dict[int, dict[Steps, object]]] = defaultdict(lambda: defaultdict(dict))
    for home, cell in (each for table in cells for each in table.items()):
        edits[home.file][home.row][home.path] = cell
    refused: dict[Place, str] = {}
    written.patches = {}
    for name, scan in scans.items():
        (new / name).parent.mkdir(parents=True, exist_ok=True)
        if name not in edits:
            shutil.copyfile(old / name, new / name)
            continue
        own = dict(edits[name])
        edited = edit_table(name, old / name, new / name, own, encoding=scan.encoding, expected=scan.expected)
        refused |= {Place(name, row): why for row, why in edited.refused.items()}
        written.patches[name] = edited.patch
    return refused
