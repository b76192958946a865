"""Makes a command's options from the declaration of its work."""

from collections.abc import Callable, Mapping
from functools import wraps
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from pixelproof.cli.database import open_database
from pixelproof.cli.output import Result, prints_result, progress_bar
from pixelproof.params import Interface, Option, Params, offered

_Command = Callable[..., Result]


def runs(declaration: type[Params], doing: str) -> Callable[[_Command], Callable[..., None]]:
    """Makes a command of `function(params, progress, **its_own_options)`, with `--json` and a progress bar.

    The database is open meanwhile, and the datasets that the work rests on cannot be deleted.
    """
    options = offered(declaration, Interface.COMMAND)

    def decorate(function: _Command) -> Callable[..., None]:
        @wraps(function)
        def command(**given: Any) -> Result:
            params = declaration.of({each.name: _value(each, given.pop(each.name)) for each in options})
            open_database()
            from pixelproof.apps.jobs.usage import using

            with using(params), progress_bar(doing) as progress:
                return function(params, progress, **given)

        made = prints_result(command)
        for each in reversed(options):
            made = _parameter(each)(made)
        return made

    return decorate


def typed() -> set[str]:
    """The names of the parameters that the user gave to the command that is running."""
    context = click.get_current_context()
    return {name for name in context.params if context.get_parameter_source(name) != ParameterSource.DEFAULT}


def _parameter(each: Option) -> Callable[[Any], Any]:
    how: dict[str, Any] = {"type": _type(each), "required": each.required, "metavar": each.metavar}
    if each.argument:
        return click.argument(each.name, **how)
    if each.type is bool:
        how = {"is_flag": True, "default": each.default, "show_default": "/" in each.flag}
    elif each.shape and not each.from_file:
        how["multiple"] = True
    elif not each.required and each.default and not each.from_file:
        how |= {"default": each.default, "show_default": True}
    repeatable = " Repeatable." if how.get("multiple") else ""
    return click.option(each.flag, each.name, help=f"{each.help}{repeatable}".strip(), **how)


def _type(each: Option) -> Any:
    if each.from_file:
        return click.Path(exists=True, dir_okay=False, path_type=Path)
    if each.type is Path:
        return click.Path(path_type=Path)
    if each.choices:
        return click.Choice(list(each.choices))
    return str if each.shape is Mapping else each.type


def _value(each: Option, given: Any) -> Any:
    if given in (None, ()):
        return None
    if each.from_file:
        return each.from_file(given)
    return each.pairs(given) if each.shape is Mapping else given
