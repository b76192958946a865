"""Finds the instance that each row of errata is about: by its fingerprint, or else by its id."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from pixelproof.apps.catalog.models import Dataset, Instance
from pixelproof.apps.catalog.services.contents import fingerprints, is_complete
from pixelproof.apps.catalog.services.reach import INSTANCE
from pixelproof.formats.spreadsheet import as_typed
from pixelproof.formats.tables import Row
from pixelproof.infrastructure.batches import batched


def cell(row: Row, column: str) -> str:
    return as_typed(row.text(column))


class Matches:
    """A row with a fingerprint is never paired with an instance that asks something else."""

    def __init__(self, dataset: Dataset, rows: Sequence[Row]) -> None:
        self._instances = dataset.instances.defer("scene")
        self.pairs: list[tuple[Row, Instance | None]] = []  # with None where there is only an unknown id
        self.differing: list[str] = []  # the ids under which the dataset asks something else
        self.absent: list[str] = []
        self.covered = 0  # rows that say no more than another row does
        self._by_key, groups = self._named(rows), defaultdict(list)
        for row in rows:
            if fingerprint := _fingerprint(row):
                groups[fingerprint].append(row)
            else:
                self.pairs.append((row, self._with_id(row)))
        holders = self._holders(groups) if groups else {}
        for fingerprint, group in groups.items():
            if holders.get(fingerprint):
                self._pair(group, holders[fingerprint], is_known=is_complete(fingerprint))
                continue
            for row in group:
                rewritten = _fingerprint(row, "new_fingerprint")
                if holders.get(rewritten) and rewritten not in groups:
                    self._pair([_as_correction(row)], holders[rewritten], is_known=is_complete(rewritten))
                elif holders.get(rewritten) or cell(row, "rewrite_of"):
                    self.covered += 1
                else:
                    self._pass_over(row)
        self.pairs.sort(key=lambda pair: pair[0].number)

    def _named(self, rows: Iterable[Row]) -> dict[str, Instance]:
        wanted = {spelling for row in rows for key in [cell(row, "id")] for spelling in (key, key.strip())}
        return {each.key: each for keys in batched(wanted) for each in self._instances.filter(key__in=keys)}

    def _with_id(self, row: Row) -> Instance | None:
        return self._by_key.get(key := cell(row, "id")) or self._by_key.get(key.strip())

    def _holders(self, groups: dict[str, list[Row]]) -> dict[str, list[Instance]]:
        wanted = {
            *groups,
            *(_fingerprint(row, "new_fingerprint") for rows in groups.values() for row in rows),
        }
        found = {pk: each for pk, each in fingerprints(self._instances) if each in wanted}
        loaded = {each.pk: each for each in self._by_key.values()}
        loaded |= self._instances.in_bulk([pk for pk in found if pk not in loaded])
        holders = defaultdict(list)
        for pk, fingerprint in found.items():
            holders[fingerprint].append(loaded[pk])
        return holders

    def _pair(self, rows: list[Row], copies: list[Instance], *, is_known: bool) -> None:
        """The rows and the copies all ask the same. A copy that gets no row follows the others' rulings."""
        free, unpaired = {each.pk: each for each in copies}, []
        for row in rows:
            if (same := self._with_id(row)) and same in copies:
                self.pairs.append((row, free.pop(same.pk, same)))
            elif is_known:
                unpaired.append(row)
            else:
                self._pass_over(row)
        for row in sorted(unpaired, key=_only_follows):
            recorded = cell(row, "original_answer")
            if best := min(free.values(), key=lambda each: each.answer != recorded, default=None):
                self.pairs.append((row, free.pop(best.pk)))
            elif _only_follows(row):
                self.covered += 1
            else:  # it must then agree with the row that this copy has already
                self.pairs.append((row, copies[0]))
        # Where one copy has adopted a correction, no ruling is made that the others could follow.
        first = min(rows, key=_only_follows)
        if is_known and any(each.answer == cell(first, "answer") for each in copies if each.pk not in free):
            recorded = cell(first, "original_answer")
            self.pairs += [
                (first, each) for each in free.values() if each.answer == recorded and not each.ruling
            ]

    def _pass_over(self, row: Row) -> None:
        (self.differing if self._with_id(row) else self.absent).append(cell(row, "id"))


def _fingerprint(row: Row, column: str = "fingerprint") -> str:
    return cell(row, column).strip().lower()


def _only_follows(row: Row) -> bool:
    return cell(row, "ruled_on").strip() not in ("", INSTANCE)


def _as_correction(row: Row) -> Row:
    """For a copy that has the rewritten question already, of which only the answer can be in doubt."""
    return Row(row.number, {**row.cells, "ruling": "corrected", "question": "", "options": ""}, row.names)
