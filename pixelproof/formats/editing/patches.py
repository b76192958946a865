"""Writes changes in the form that `git apply` takes."""

import hashlib
import io
import re
from collections import deque
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from pixelproof.formats.editing.text import ByteSplice

_CONTEXT = 3  # lines around a change
_ODD = re.compile(rb'[\x00-\x1f"\\\x7f]')


class _Change(NamedTuple):
    line: int  # the first, from 0
    old: list[bytes]
    new: list[bytes]

    @property
    def end(self) -> int:
        return self.line + len(self.old)


def changed_file(name: str, old: Path, splices: list[ByteSplice]) -> Iterator[bytes]:
    hunks: list[list[_Change]] = []
    for change in _changes(old, deque(splices)):
        if not hunks or change.line - hunks[-1][-1].end > 2 * _CONTEXT:
            hunks.append([])
        hunks[-1].append(change)
    if not hunks:
        return
    # Under Git's own heading, a name would start at the top of a repository, which the source's folder may not be.
    ending = b"\t\n" if " " in name else b"\n"
    yield b"--- " + _quoted(f"a/{name}") + ending + b"+++ " + _quoted(f"b/{name}") + ending
    with old.open("rb") as file:
        read = shift = 0
        for hunk in hunks:
            first = max(0, hunk[0].line - _CONTEXT)
            lines = list(islice(file, first - read, hunk[-1].end + _CONTEXT - read))
            grown = sum(len(each.new) - len(each.old) for each in hunk)
            yield b"@@ -%s +%s @@\n" % (_range(first, len(lines)), _range(first + shift, len(lines) + grown))
            at = first
            for change in hunk:
                yield from _marked(b" ", lines[at - first : change.line - first])
                yield from _marked(b"-", change.old)
                yield from _marked(b"+", change.new)
                at = change.end
            yield from _marked(b" ", lines[at - first :])
            read, shift = first + len(lines), shift + grown


def moved_file(name: str, to: str) -> bytes:
    return _heading(name, to) + b"similarity index 100%%\nrename from %s\nrename to %s\n" % (
        _quoted(name),
        _quoted(to),
    )


def removed_file(name: str, data: bytes) -> bytes:
    """Git removes it only if it still has this content, which the patch names by its hash."""
    blob = hashlib.sha1(b"blob %d\0%s" % (len(data), data), usedforsecurity=False).hexdigest().encode()
    said = b"deleted file mode 100644\nindex %s..%s\nBinary files %s and /dev/null differ\n"
    return _heading(name, name) + said % (blob, b"0" * len(blob), _quoted(f"a/{name}"))


def _changes(old: Path, splices: deque[ByteSplice]) -> Iterator[_Change]:
    """Each run of lines that splices touch, without the lines at its ends that stay the same."""
    with old.open("rb") as file:
        number = start = 0
        while splices and (line := file.readline()):
            lines, end = [line], start + len(line)
            own: list[ByteSplice] = []
            while splices and (splices[0].start < end or not lines[-1].endswith(b"\n")):
                own.append(splices.popleft())
                while own[-1].end >= end and (line := file.readline()):
                    lines.append(line)
                    end += len(line)
            if own:
                yield from _trimmed(number, lines, _applied(b"".join(lines), start, own))
            number, start = number + len(lines), end


def _applied(data: bytes, start: int, splices: list[ByteSplice]) -> list[bytes]:
    new, at = io.BytesIO(), 0
    for each in splices:
        new.write(data[at : each.start - start] + each.data)
        at = each.end - start
    new.write(data[at:])
    new.seek(0)
    return new.readlines()


def _trimmed(line: int, old: list[bytes], new: list[bytes]) -> Iterator[_Change]:
    shorter, tail = min(len(old), len(new)), 0
    head = next((n for n in range(shorter) if old[n] != new[n]), shorter)
    while tail < shorter - head and old[-1 - tail] == new[-1 - tail]:
        tail += 1
    if old != new:
        yield _Change(line + head, old[head : len(old) - tail], new[head : len(new) - tail])


def _marked(mark: bytes, lines: list[bytes]) -> Iterator[bytes]:
    for line in lines:
        yield mark + line + (b"" if line.endswith(b"\n") else b"\n\\ No newline at end of file\n")


def _range(first: int, lines: int) -> bytes:
    return b"%d,%d" % (first + bool(lines), lines)


def _heading(name: str, to: str) -> bytes:
    return b"diff --git %s %s\n" % (_quoted(f"a/{name}"), _quoted(f"b/{to}"))


def _quoted(name: str) -> bytes:
    plain = name.encode(errors="surrogateescape")
    escaped = _ODD.sub(lambda odd: b"\\%03o" % odd[0][0], plain)
    return plain if escaped == plain else b'"%s"' % escaped
