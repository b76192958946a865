"""Makes a command's options from the declaration of its work."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from pixelproof.cli.database import open_database, spare_the_collector
from pixelproof.cli.output import Progress, Result, prints_result, progress_bar
from pixelproof.params import Interface, Option, Params, offered

_Command = Callable[..., Result]


def runs(declaration: type[Params], doing: str) -> Callable[[_Command], Callable[..., None]]:
    """Makes a command of `function(params, progress, **its_own_options)`, which runs while `working`."""

    def decorate(function: _Command) -> Callable[..., None]:
        @wraps(function)
        def command(given: dict[str, Any], **own: Any) -> Result:
            with working(params := declaration.of(given), doing) as progress:
                return function(params, progress, **own)

        return takes(declaration)(command)

    return decorate


def takes(*declarations: type[Params]) -> Callable[[_Command], Callable[..., None]]:
    """Makes a command of `function(given, **its_own_options)`, with `--json`. `given` holds what was typed.

    With several declarations, the command has the options of all, and the function chooses one.
    """
    offers = [{each.name: each for each in offered(one, Interface.COMMAND)} for one in declarations]
    options = {name: each for offer in offers for name, each in offer.items()}

    def decorate(function: _Command) -> Callable[..., None]:
        @wraps(function)
        def command(**values: Any) -> Result:
            source = click.get_current_context().get_parameter_source
            typed = [name for name in options if source(name) != ParameterSource.DEFAULT]
            encoding = values.pop("table_encoding", "")
            own = {name: value for name, value in values.items() if name not in options}
            return function({name: _value(options[name], values[name], encoding) for name in typed}, **own)

        made = prints_result(command)
        for name, each in reversed(options.items()):
            if each.is_table:
                words = f"The encoding of the {each.flag} file, such as cp1251, if it is not Unicode."
                made = click.option("--encoding", "table_encoding", default="", metavar="NAME", help=words)(
                    made
                )
            made = _parameter(each, required=each.required and all(name in offer for offer in offers))(made)
        return made

    return decorate


@contextmanager
def working(params: Params, doing: str) -> Iterator[Progress]:
    """Opens the database and shows a progress bar. The datasets that the work rests on cannot be deleted meanwhile."""
    open_database()
    spare_the_collector()
    from pixelproof.apps.jobs.usage import using

    with using(params), progress_bar(doing) as progress:
        yield progress


def _parameter(each: Option, *, required: bool) -> Callable[[Any], Any]:
    how: dict[str, Any] = {"type": _type(each), "required": required}
    how["metavar"] = None if each.from_file else each.metavar
    if each.argument:
        return click.argument(each.name, **how)
    if each.type is bool:
        how = {"is_flag": True, "default": each.default, "show_default": "/" in each.flag}
    elif each.shape and not each.from_file:
        how["multiple"] = True
    elif not each.required and each.default and not each.from_file:
        how |= {"default": each.default, "show_default": True}
    sentences = (each.help or f"{each.label}.", each.command_help, "Repeatable." * ("multiple" in how))
    flags = filter(None, (each.flag, each.also_flag))
    return click.option(*flags, each.name, help=" ".join(filter(None, sentences)), **how)


def _type(each: Option) -> Any:
    if each.from_file:
        return click.Path(exists=True, dir_okay=False, path_type=Path)
    if each.type is Path:
        return click.Path(exists=each.argument, path_type=Path)
    if each.choices:
        return click.Choice(list(each.choices))
    return str if each.shape is Mapping else each.type


def _value(each: Option, given: Any, encoding: str) -> Any:
    if each.from_file:
        return each.from_file(given, encoding) if each.is_table else each.from_file(given)
    return each.pairs(given) if each.shape is Mapping else given
