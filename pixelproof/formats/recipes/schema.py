"""What a recipe can say. Whatever it leaves unsaid is inferred from the source, or asked."""

from collections.abc import Mapping
from enum import StrEnum
from fnmatch import fnmatchcase
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from pixelproof.answers.metrics import Metric
from pixelproof.errors import InputError
from pixelproof.stats.headline import Headline

IMAGE_FIELDS = ("image", "images")
FIELDS = (
    *IMAGE_FIELDS,
    *("question", "options", "answer", "accepted_answers", "id", "task", "hint"),
    *("unit", "precision", "tolerance", "answer_kind", "profile", "experiment", "difficulty"),
    *("scene_id", "prompt_family", "seed", "scene", "decision", "image_sha256"),
)


class KeyReading(StrEnum):
    """How a key names one of its row's options."""

    TEXT = "texts"
    LETTER = "letters"
    INDEX = "positions from 0"
    NUMBER = "positions from 1"

    @property
    def field(self) -> str:
        """The short way to say both where the key is and how it is written, as in `answer_letter=COLUMN`."""
        return f"answer_{self.name.lower()}"


def _known_fields(fields: dict[str, str]) -> dict[str, str]:
    if unknown := [name for name in fields if name not in FIELDS]:
        names = ", ".join([*FIELDS, *(reading.field for reading in KeyReading)])
        raise InputError(f"There is no field {unknown[0]!r} to map. The fields are: {names}.")
    return fields


Texts = Annotated[tuple[str, ...], BeforeValidator(lambda said: [said] if isinstance(said, str) else said)]
# Each field's column, template or constant, as `reading.columns` reads them. An empty text means none.
Fields = Annotated[dict[str, str], AfterValidator(_known_fields)]


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True, defer_build=True)

    def replace(self, **said: object) -> Self:
        return self.model_copy(update=said)


class Keys(_Part):
    written_as: KeyReading | None = None
    mixed: bool = False  # a key that does not have that shape may name its option in another way
    own_letters: bool = False  # a letter is the one that an option starts with, as "(B) a square" does
    several: bool = False  # a question that says "select all" takes several options, even if its key is one
    values: dict[str, str] = {}  # what a key stands for, such as 1 for yes
    hidden: Texts = ()  # what stands in place of a key that is withheld
    unlabelled: bool = False  # a question whose key is empty or withheld is stored without a label
    any_of: str | None = None  # the marker between accepted answers
    all_of: str | None = None  # the marker between parts that are all needed
    lists: Literal["accepted", "sequence", "set", "text"] | None = None  # what an open key's list means
    commas: Literal["decimal", "list"] | None = None  # what the comma in 2,5 means


class Join(_Part):
    """Another table, whose row adds its columns to each row that has the same value."""

    files: Texts = ("*",)
    on: str  # in the table of questions
    to: str = ""  # in the other table, if it has another name there
    columns: Texts = ()  # which the other table must have
    into: str = ""  # one column that takes the whole row, which a question may then lack


class Conversation(_Part):
    """A list of turns. Each pair of them gives the columns `question` and `answer`."""

    column: str
    role: str
    text: str
    asks: Texts
    answers: Texts


class Panels(_Part):
    """Pictures that are drawn as one: a square matrix that lacks its last panel, then lettered choices."""

    columns: Texts
    shape: tuple[Annotated[int, Field(gt=0)], ...] = ()  # an array is reshaped to this
    matrix: Literal[3, 8, 15] = 8  # how many of them make the matrix


class Images(_Part):
    places: Texts = ()  # where else to look: `*` is the path in the row, and `{name}` its last part
    endings: Texts = ()  # which the file may have in place of the path's own
    of_row: str = ""  # a column by whose value a short image cell names the row that holds the image
    panels: Panels | None = None


class Fits(_Part):
    """How a table is recognised, beside its name and the columns that the fields need."""

    columns: Texts = ()
    first_row: dict[str, Texts] = {}  # patterns, of which each column's first value must match one


class TableRecipe(_Part):
    """How one kind of table is read."""

    files: Texts = ()  # patterns for the end of its path; without any, every table
    fits: Fits = Fits()
    ignore: Texts = ()  # patterns for other tables of the source, which are not read beside this one
    class_folders: bool = False  # the rows are images, each in the folder of its class
    exported: bool = False  # we wrote it, so its rulings and terms are believed
    empty: Texts = ()  # what stands in a cell that holds nothing
    joins: tuple[Join, ...] = ()
    each: str = ""  # a column that lists objects, each of which is a question
    conversation: Conversation | None = None
    questions: tuple[Fields, ...] = ()  # where a row holds several: the fields in which they differ
    fields: Fields = {}
    keys: Keys = Keys()
    images: Images = Images()
    options_in_question: bool | None = None
    shuffle: bool = False  # the source's order of options gives the answer away
    remove: Texts = ()  # from the question
    rotation: int = Field(default=0, ge=0)  # ids that differ by a multiple of this are one scene

    @model_validator(mode="before")
    @classmethod
    def _spell_out_the_key(cls, said: Any) -> Any:
        """`answer_letter = "x"` is short for `answer = "x"` with keys that are written as letters."""
        if not (isinstance(said, dict) and isinstance(fields := said.get("fields"), dict)):
            return said
        short = {reading.field: reading for reading in KeyReading}
        if fields.get("answer") in [
            fields[name] for name in (*short, "accepted_answers") if fields.get(name)
        ]:
            said = said | {
                "fields": (fields := fields | {"answer": ""})
            }  # the other says more of that column
        if len(named := [name for name in ("answer", *short) if fields.get(name)]) > 1:
            raise InputError(f"Map only one of {' and '.join(named)}.")
        said = said | {"fields": {name: text for name, text in fields.items() if name not in short}}
        if named and named[0] in short and isinstance(keys := said.get("keys", {}), dict):
            said["fields"]["answer"] = fields[named[0]]
            said["keys"] = keys | {"written_as": short[named[0]]}
        return said

    @model_validator(mode="after")
    def _one_way_to_several_questions(self) -> Self:
        if sum(map(bool, (self.each, self.conversation, self.questions))) > 1:
            raise InputError("A table takes only one of each, conversation and questions.")
        return self

    @property
    def structure(self) -> list[str]:
        """The columns that it reads beside the fields': a list of questions or turns, and panels."""
        listed = self.conversation.column if self.conversation else self.each
        return [*filter(None, [listed]), *(self.images.panels.columns if self.images.panels else ())]

    def takes(self, path: str) -> bool:
        return not self.files or matches(path, self.files)


class Recipe(_Part):
    name: str = ""
    title: str = ""
    metric: Metric | None = None
    headline: Annotated[dict[str, Any], AfterValidator(lambda said: Headline.of(said).as_json())] = {}
    not_for_training: bool = False
    tables: tuple[TableRecipe, ...] = Field(default=(TableRecipe(),), min_length=1)

    def for_file(self, name: str) -> list[TableRecipe]:
        """Those of its tables that may be this file."""
        listed = [table for table in self.tables if name in table.files]
        return listed or [table for table in self.tables if table.takes(name)]

    def with_files(self, by_file: Mapping[str, TableRecipe], *, rest: tuple[str, ...] = ()) -> Self:
        """Reads each file as given. The commonest way also takes new files: all, or those that match `rest`."""
        groups: dict[str, tuple[TableRecipe, list[str]]] = {}
        for name, table in by_file.items():
            plain = table.replace(files=(), fits=Fits())
            groups.setdefault(plain.model_dump_json(), (plain, []))[1].append(name)
        if not groups:
            return self
        by_size = sorted(groups.values(), key=lambda group: len(group[1]))
        *others, usual = (table.replace(files=tuple(names)) for table, names in by_size)
        return self.replace(tables=(*others, usual.replace(files=rest)))


def matches(path: str, patterns: tuple[str, ...]) -> bool:
    """Whether the path ends as one of the patterns does, in any letter case."""
    return any(fnmatchcase(f"/{path}".lower(), f"*/{pattern}".lower()) for pattern in patterns)
