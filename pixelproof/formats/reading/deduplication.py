"""Gives each incoming record its key, and tells new records from repeats and from those already there."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from sys import intern
from typing import NamedTuple

from pixelproof.answers.repeats import Repeats
from pixelproof.formats.reading.problems import Problem, quoted
from pixelproof.formats.records import Record, content_hash


class _First(NamedTuple):
    file: str  # empty for an instance that the dataset has already
    row: int | str  # or that instance's key
    answer: str
    scene: str = ""


class Deduplicator:
    def __init__(self) -> None:
        self.problems: list[Problem] = []
        self.there: set[str] = set()  # the keys of the dataset's instances that came again
        self.repeats = 0  # questions whose answer an earlier one gives away
        self._repeats = Repeats()
        self._stored: dict[str, bytes] = {}  # key to the digest of its content hash and answer
        self._unclaimed: dict[bytes, list[str]] = {}
        self._taken: set[str] = set()
        self._serials: Counter[str] = Counter()
        self._tasks: dict[str, set[str]] = {}  # the spellings of each
        self._asked: dict[str | int, _First] = {}  # by content hash, or by a quicker one within this import

    def add_known(self, key: str, content: str, answer: str) -> None:
        """Notes an instance of the dataset by its content hash."""
        self._stored[key] = whole = _digest(content, answer)
        self._unclaimed.setdefault(whole, []).append(key)
        self._asked.setdefault(content, _First("", key, answer))

    def is_free(self, key: str) -> bool:
        return key not in self._taken

    def pass_over(self, stated: str, key: str) -> None:
        """Notes a record that is known to be there, by its own id if it has one, and by its key."""
        self.there.add(key)
        if stated:
            self._taken.add(stated)

    def admit(self, record: Record, pixels: Sequence[str], *, file: str, row: int) -> str | None:
        """The record's key, which is in `there` if the dataset has it already. None if it is refused.

        `pixels` holds the pixel hash of each of its images.
        """
        # Most imports make a new dataset, and then there is nothing to compare this with.
        own = content_hash(pixels, record.question, record.options) if self._stored else ""
        content = _digest(own, record.answer) if own else b""
        key = record.id
        while key in self._taken:
            self._serials[f"{record.id}~"] += 1
            key = f"{record.id}~{self._serials[f'{record.id}~'] + 1}"
        if key in self._stored:
            self._taken.add(key)
            if self._stored[key] == content:
                self.there.add(key)
                return key
            message = (
                f"the dataset has the id {quoted(key)} with another image, question or answer; "
                "give --update if this is its next version, import into a new dataset, "
                "or map id to a template such as new-{id}"
            )
            self.problems.append(Problem(file, row, message))
            return None
        if not key and self._unclaimed.get(content):
            self.there.add(key := self._unclaimed[content].pop())
            return key
        if record.id and key != record.id:
            message = f"the id {quoted(record.id)} is repeated; kept as {quoted(key)}"
            self.problems.append(Problem(file, row, message, blocking=False))
        while not key or key in self._taken or key in self._stored:
            self._serials[f"{record.task}-"] += 1
            key = f"{record.task}-{self._serials[f'{record.task}-']}"
        self._taken.add(key)
        self._note_spelling(record.task, file, row)
        # With its options in any order, it is a repeat.
        asked = own if own in self._asked else hash((*pixels, record.question, *sorted(record.options)))
        is_repeat = self._repeats.is_repeat(pixels, record.question, record.options, record.answer)
        self.repeats += is_repeat
        if is_repeat and asked not in self._asked:
            message = "it asks an earlier row's question of the same images, with other options; kept"
            self.problems.append(Problem(file, row, message, blocking=False))
        self._note_repeat(asked, _First(file, row, intern(record.answer), record.scene_id))
        return key

    def _note_spelling(self, task: str, file: str, row: int) -> None:
        spellings = self._tasks.setdefault(task.casefold(), {task})
        if task not in spellings:
            message = (
                f"the task {quoted(task)} differs from {quoted(min(spellings))} only in case; kept apart"
            )
            self.problems.append(Problem(file, row, message, blocking=False))
            spellings.add(task)

    def _note_repeat(self, content: str | int, this: _First) -> None:
        first = self._asked.setdefault(content, this)
        # One scene may be asked with its options in several orders on purpose.
        if first is this or (this.scene and (first.scene, first.answer) == (this.scene, this.answer)):
            return
        place = f"row {first.row}" if first.file else f"the dataset's instance {first.row!r}"
        place += f" of {first.file}" if first.file not in ("", this.file) else ""
        if first.answer == this.answer:
            message = f"it repeats {place}; kept"
        else:
            message = (
                f"it repeats the image and question of {place}, but their answers conflict: "
                f"{quoted(this.answer)} here and {quoted(first.answer)} there; kept"
            )
        self.problems.append(Problem(this.file, int(this.row), message, blocking=False))


def _digest(*texts: str) -> bytes:
    return hashlib.blake2b("\0".join(texts).encode(), digest_size=16).digest()
