"""A folder for each class holds no table, so its mends are moves of files."""

import posixpath
from collections.abc import Callable, Collection, Sequence
from itertools import count
from pathlib import Path

from pixelproof.formats.editing import patches
from pixelproof.formats.reading.choices import tidy
from pixelproof.formats.spreadsheet import write_csv
from pixelproof.formats.writeback.questions import Mend
from pixelproof.formats.writeback.source import Written

MOVES = "moves.csv"


def write_moves(
    mends: Sequence[Mend], files: Collection[str], image: Callable[[str], bytes], out: Path, written: Written
) -> None:
    """`files` are all of the source's. In the table, a file that is to be removed has nowhere to go."""
    taken, moves = {name.casefold() for name in files}, [("from", "to")]
    for mend in mends:
        if mend.final and (mend.kind == "rewritten" or mend.final.answer == mend.recorded.answer):
            written.refuse(mend, "a folder says no more than an image's one class")
            continue
        to = _moved(mend.file, mend.recorded.answer, mend.final.answer, taken) if mend.final else ""
        if mend.final and (others := mend.final.accepted[1:]):
            written.unwritten[mend.id] = f"Also right: {', '.join(others)}. An image lies in one folder only."
        moves.append((mend.file, to))
        written.mends.append(mend)
        if to:
            written.patches[mend.file] = [patches.moved_file(mend.file, to)]
        elif mend.image:
            written.patches[mend.file] = [patches.removed_file(mend.file, image(mend.image))]
    write_csv(out / MOVES, moves)


def _moved(name: str, old: str, new: str, taken: set[str]) -> str:
    """Classes often number their files alike, so the name gets a number where it is taken."""
    *folders, file = name.split("/")
    tidied = [tidy(each) for each in folders]
    folders[len(tidied) - 1 - tidied[::-1].index(old) if old in tidied else -1] = new
    stem, ending = posixpath.splitext("/".join([*folders, file]))
    names = (f"{stem}{f'-{number}' * (number > 1)}{ending}" for number in count(1))
    free = next(each for each in names if each.casefold() not in taken)
    taken.add(free.casefold())
    return free
