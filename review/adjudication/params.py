"""How a table of errata is to be read, as every interface asks for it."""

from pathlib import Path

from pixelproof.params import Interface, Params, option, required


class ImportErrata(Params):
    file: Path = required("A table with the columns id and ruling.", argument=True, label="Table")
    dry_run: bool = option(
        False, "Show what would change, and change nothing.", only=Interface.COMMAND | Interface.API
    )
    ignore_column: tuple[str, ...] = option(
        (), "A column of your own, which is not to be read.", label="Columns to ignore", metavar="NAME"
    )
    overrule: bool = option(False, "Apply a row even where a later ruling has replaced it.")
    encoding: str = option("", "The file's encoding, such as cp1251, if it is not Unicode.", metavar="NAME")
