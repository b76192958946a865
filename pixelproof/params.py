"""Declares a piece of work once: its parameters, with their types, limits and help.

The command's options (`cli/declared.py`), the API's serializer (`apps/jobs/api.py`), the admin's form
(`apps/jobs/forms.py`) and a stored job all come from the declaration. It imports no Django, so `--help` is quick.

    class Export(Params):
        kind = "export"
        dataset: DatasetName = required(argument=True)
        labels: str = option("final", "Which labels to write.", choices=("final", "recorded"))

A parameter is a str, int, float, bool or Path, one of those or None, a tuple of one of those, or a Mapping from
text. A field that is itself a Params is a group: every interface offers its parameters beside the others.
"""

import math
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import MISSING, dataclass, field, fields, replace
from enum import Flag, auto
from inspect import get_annotations
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, ClassVar, Literal, Self, Union, dataclass_transform, get_args, get_origin

from pixelproof.errors import InputError


class Interface(Flag):
    COMMAND = auto()
    API = auto()
    FORM = auto()


@dataclass(frozen=True)
class Ref:
    """Marks a parameter that names a row of the database."""

    model: str
    field: str = "name"
    listed: bool = True  # False where there can be too many rows for a form to list
    exclude: tuple[tuple[str, object], ...] = ()  # rows that a form does not offer


DATASET = Ref("catalog.Dataset")
DatasetName = Annotated[str, DATASET]


class ParameterError(InputError):
    """A fault of one parameter. A form shows it at that field, and the API under that key."""

    def __init__(self, parameter: str, message: str) -> None:
        super().__init__(message)
        self.parameter = parameter


@dataclass(frozen=True)
class Option:
    """One parameter. A declaration gives the first block to `option` or `required`."""

    help: str = ""
    command_help: str = ""  # a further sentence, for `--help` alone
    label: str = ""  # in a form. By default its name in words
    flag: str = ""  # by default its name, as in --cost-cap. "--on/--off" gives a bool both
    also_flag: str = ""  # another spelling that a command takes
    argument: bool = False  # a command takes it by position
    metavar: str | None = None
    choices: Collection[str] = ()  # a Mapping gives each its words in a form, which lists none without
    low: float | None = None
    high: float | None = None
    long: bool = False  # text of several lines
    from_file: Callable[..., Any] | None = None  # a command takes a file, which this reads
    is_table: bool = (
        False  # that file may be a table: the command gains --encoding, which `from_file` is given
    )
    only: Interface = Interface.COMMAND | Interface.API | Interface.FORM
    section: str = ""  # its heading in a form

    name: str = ""
    default: Any = ...  # where it is required
    type: Any = str  # of one value. A Path is a path for a command, and an upload elsewhere
    shape: Any = None  # tuple or Mapping, where it has several values
    ref: Ref | None = None

    @property
    def required(self) -> bool:
        return self.default is ...

    @property
    def spelled(self) -> str:
        """How a message names it."""
        return self.flag.partition("/")[0]

    def each(self, value: Any) -> list[Any]:
        """The single values that it was given."""
        if self.shape:
            return list(value.values() if self.shape is Mapping else value or ())
        return [] if value in (None, "") else [value]

    def check(self, value: Any) -> None:
        given = self.each(value)
        if self.required and not given:
            self.refuse("is needed.")
        for one in given if value != self.default else ():
            if self.choices and one not in self.choices:
                self.refuse(f"must be one of {', '.join(self.choices)}, not {one!r}.")
            if isinstance(one, float) and not math.isfinite(one):
                self.refuse(f"must be a number, not {one}.")
            if (self.low is not None and one < self.low) or (self.high is not None and one > self.high):
                self.refuse(f"must be {self.limits}, not {one}.")

    @property
    def limits(self) -> str:
        if self.low is None:
            return "" if self.high is None else f"at most {self.high:,}"
        return f"at least {self.low:,}" if self.high is None else f"from {self.low:,} to {self.high:,}"

    def refuse(self, fault: str) -> None:
        raise ParameterError(self.name, f"{self.spelled} {fault}")

    def pairs(self, texts: Collection[str]) -> dict[str, Any]:
        """Reads a Mapping from texts of the form KEY=VALUE."""
        found: dict[str, Any] = {}
        for text in texts:
            # A number cannot hold the sign, so then a key may.
            key, sign, value = text.partition("=") if self.type is str else text.rpartition("=")
            if key.strip() in found:
                self.refuse(f"names {key.strip()!r} twice.")
            try:
                found[key.strip()] = self.type(value.strip())
            except ValueError:
                sign = ""
            if not sign:
                self.refuse(f"takes {self.metavar or 'KEY=VALUE'}, not {text!r}.")
        return found


def option(default: Any, help: str = "", **how: Any) -> Any:
    """A parameter with a default. `how` takes the fields of Option."""
    metadata = {Option: Option(help, default=default, **how)}
    if isinstance(default, dict):
        return field(default_factory=default.copy, metadata=metadata)
    return field(default=default, metadata=metadata)


def required(help: str = "", **how: Any) -> Any:
    return field(metadata={Option: Option(help, **how)})


@dataclass_transform(kw_only_default=True, frozen_default=True, field_specifiers=(required,))
class Params:
    """A subclass is a frozen dataclass. A field without `option` or `required` is stored, and offered nowhere."""

    kind: ClassVar[str]  # of its jobs. Stored data, so it never changes
    section: ClassVar[str] = ""  # the heading of its parameters in a form

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, kw_only=True)(cls)

    def __post_init__(self) -> None:
        values = self.values()
        for each in options_of(type(self)).values():
            each.check(values[each.name])
        self.check()

    def check(self) -> None:
        """Raises InputError for parameters that do not go together. It needs no database."""

    @property
    def fills(self) -> str:
        """The dataset that the work makes or adds to. A form asks before it adds to one."""
        return ""

    def datasets(self) -> set[str]:
        """The names of those that the work rests on. They cannot be deleted or renamed under it."""
        values = self.values()
        refs = [
            each for each in options_of(type(self)).values() if each.ref and each.ref.model == DATASET.model
        ]
        return {self.fills, *(name for each in refs for name in each.each(values[each.name]))} - {""}

    def values(self) -> dict[str, Any]:
        """Every parameter by name, with the groups' among them."""
        found: dict[str, Any] = {}
        for name, value in vars(self).items():
            found |= value.values() if isinstance(value, Params) else {name: value}
        return found

    def files(self) -> dict[str, Path]:
        return {name: value for name, value in self.values().items() if isinstance(value, Path)}

    def as_json(self) -> dict[str, Any]:
        return {name: _plain(value) for name, value in self.values().items()}

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Self:
        """The reverse of `values` and `as_json`. What is missing or None takes its default."""
        given: dict[str, Any] = {}
        for each in fields(cls):  # type: ignore[arg-type]
            if group := _group(each.type):
                given[each.name] = group.of(values)
                continue
            declared, value = options_of(cls)[each.name], values.get(each.name)
            if value is None:
                if declared.required:
                    declared.refuse("is needed.")
            elif declared.shape is tuple:
                given[each.name] = tuple(map(declared.type, value))
            else:
                given[each.name] = dict(value) if declared.shape else declared.type(value)
        return cls(**given)

    def but(self, **changes: Any) -> Self:
        return self.of(self.values() | changes)


_known: dict[type[Params], dict[str, Option]] = {}


def options_of(declaration: type[Params]) -> dict[str, Option]:
    """By name, in the order of the declaration. Groups that have a name in common share that parameter."""
    if declaration not in _known:
        found: dict[str, Option] = {}
        for each in _options(declaration):
            found.setdefault(each.name, each)
        _known[declaration] = found
    return _known[declaration]


def offered(declaration: type[Params], interface: Interface) -> list[Option]:
    return [each for each in options_of(declaration).values() if interface in each.only]


def _options(declaration: type[Params]) -> Iterator[Option]:
    for each in fields(declaration):  # type: ignore[arg-type]
        if group := _group(each.type):
            yield from _options(group)
            continue
        given = each.metadata.get(Option) or Option(
            default=... if each.default is MISSING else each.default, only=Interface(0)
        )
        yield replace(
            given,
            name=each.name,
            label=given.label or each.name.replace("_", " ").capitalize(),
            flag=given.flag or f"--{each.name.replace('_', '-')}",
            section=given.section or _declarer(declaration, each.name).section,
            **_typed(each.type),
        )


def _declarer(declaration: type[Params], name: str) -> type[Params]:
    """The class that has the parameter as its own, and not from a base."""
    return next(each for each in declaration.__mro__ if name in get_annotations(each))


def _group(annotation: Any) -> type[Params] | None:
    is_class = isinstance(annotation, type) and not get_origin(annotation)
    return annotation if is_class and issubclass(annotation, Params) else None


def _typed(annotation: Any) -> dict[str, Any]:
    origin, parts = get_origin(annotation), get_args(annotation)
    if origin in (Union, UnionType):
        return _typed(next(part for part in parts if part is not NoneType))
    if origin is Annotated:
        return {"type": parts[0], "ref": parts[1]}
    if origin in (tuple, Mapping):
        return _typed(parts[0] if origin is tuple else parts[1]) | {"shape": origin}
    return {"type": str if origin is Literal else annotation}


def _plain(value: Any) -> Any:
    if isinstance(value, tuple | list):
        return [_plain(each) for each in value]
    return str(value) if isinstance(value, Path) else value


# A whole command in backticks and a user's own text in quotes stay as they are.
_QUOTED = r"`[^`\n]*`|(?<!\w)'[^'\n]*'(?!\w)|(?<!\w)\"[^\"\n]*\"(?!\w)"
_FLAG = re.compile(rf"{_QUOTED}|(?<![\w/.-])(?P<flag>--[a-z]+(?:-[a-z]+)*)(?: (?P<word>[\w-]+))?")


def spell(message: str, interface: Interface, declaration: type[Params] | None = None) -> str:
    """A message names a parameter by its flag, as in `--faulty keep`. This gives it in an interface's own words.

    A form's word for it is the field's label, and the API's is the key.
    """
    known = {each.spelled: each for each in options_of(declaration).values()} if declaration else {}

    def respelled(match: re.Match[str]) -> str:
        if not (flag := match["flag"]):
            return match[0]
        words = flag.removeprefix("--").split("-")
        each = known.get(flag) or Option(name="_".join(words), label=" ".join(words).capitalize())
        after = "" if match["word"] == each.metavar else match[0].removeprefix(flag)
        value, after = (f":{after}", "") if match["word"] in each.choices else ("", after)
        return (f"“{each.label}{value}”" if interface is Interface.FORM else f"`{each.name}{value}`") + after

    return message if interface is Interface.COMMAND else _FLAG.sub(respelled, message)
