"""What a release promises to programs: commands, flags, JSON keys, API routes, and the documented Python names.

`python -m tests.stored.interface VERSION` writes interfaces/VERSION.json. Run it once for each release, after
`tests.stored.make`. `python -m tests.stored.interface VERSION --check` prints what this checkout no longer offers.
"""

import dataclasses
import inspect
import json
import os
import pkgutil
import re
import sys
import tempfile
from enum import EnumType
from importlib import import_module
from pathlib import Path

import click

from pixelproof.cli.database import open_database
from pixelproof.cli.main import main
from tests.stored import kept
from tests.support.commands import Command

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
# Besides the API: the links that reviewers were given, and those that monitors poll.
PROMISED_ROUTES = re.compile(r"/api/.*|/healthz.*|/(r|join)/<>/")
ANSWERS = ("AnswerForm", "Target", "read_reply")

# They run in this order on the release's stored data. OUT is a new path each time, and LAST the one before.
COMMANDS = """
worlds list
worlds new OUT
verify LAST --trust
worlds add LAST --trust
replay tiny --scenes 2 --seed 1 --trust
generate more --world tiny --per-world 2 --trust
audit imported
adjudicate queue study --ruled
adjudicate proposal study Shapes
adjudicate world study Shapes valid
study status study
study report study
study report targeted
study export study --out OUT
write-up study --out OUT
study create new --dataset imported --reviewers A,B
study reviewer new add C
predictions report imported
predictions rescore imported
evaluate imported --model other --base-url http://127.0.0.1:9/v1 --dry-run
export imported --format jsonl --out OUT
import LAST --name again
release imported --version 9.0.0 --out OUT
restyle drawn --model other --base-url http://127.0.0.1:9/v1 --prompt style --dry-run
campaign profiles
campaign report
transfer transfer --report
organiser another
backup OUT
restore LAST --dry-run --replace
datasets list
suspects imported
predictions compare imported
errata export imported --out OUT
errata offers imported
instances imported
accuracy-table imported
adjudicate task study Shapes valid
datasets versions imported
recipes list
export imported --format jsonl --labels recorded --out OUT
import LAST --name newer
import LAST --name newer --update
export newer --format source --out OUT
"""


def flags(command=main, path="pixelproof"):
    yield path
    names = (name for each in command.params for name in (*each.opts, *each.secondary_opts))
    yield from (f"{path} {name}" for name in names if name.startswith("-"))
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from flags(command.get_command(context, name), f"{path} {name}")


def routes():
    found = (re.sub(r"<[^>]*>", "<>", route) for route in import_module("tests.support.routes").patterns())
    return filter(PROMISED_ROUTES.fullmatch, found)


def key_paths(value, path=""):
    if isinstance(value, dict):
        for key, inner in value.items():
            yield f"{path}.{key}"
            yield from key_paths(inner, f"{path}.{key}")
    elif isinstance(value, list):
        for inner in value:
            yield from key_paths(inner, f"{path}[]")


def command_keys(scratch):
    paths = {}
    for number, line in enumerate(COMMANDS.strip().splitlines()):
        if " OUT" in line:
            paths = dict.fromkeys(("OUT", "LAST"), scratch / f"out{number}")
        done = Command()(*(paths.get(word, word) for word in line.split()))
        assert done.code == 0, (line, done.out, done.err)
        yield from (f"{line}: {path}" for path in key_paths(done.json))


def operations():
    """Each operation of the OpenAPI schema, with its parameters and the keys of its request and replies."""
    schema = import_module("drf_spectacular.generators").SchemaGenerator().get_schema(public=True)

    def keys(shape, path):
        if reference := shape.get("$ref"):
            shape = schema["components"]["schemas"][reference.rpartition("/")[2]]
        for part in (*shape.get("allOf", ()), *shape.get("oneOf", ())):
            yield from keys(part, path)
        if "items" in shape:
            yield from keys(shape["items"], f"{path}[]")
        for name, inner in shape.get("properties", {}).items():
            yield f"{path}.{name}"
            yield from keys(inner, f"{path}.{name}")

    for path, methods in schema["paths"].items():
        for method, operation in methods.items():
            name = f"{method.upper()} {path}"
            yield f"{name} is {operation['operationId']}"
            yield from (f"{name} takes {each['name']}" for each in operation.get("parameters", ()))
            for part, body in {"request": operation.get("requestBody", {}), **operation["responses"]}.items():
                for media in body.get("content", {}).values():
                    yield from keys(media.get("schema", {}), f"{name} {part} ")


def parameters(thing):
    """Such as "a, *, b=": the positional ones in order, with = after those that may be left out."""
    try:
        listed = inspect.signature(thing).parameters.values()
    except (TypeError, ValueError):
        return ""
    named = [each for each in listed if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]

    def spell(keyword_only):
        chosen = (each for each in named if (each.kind is each.KEYWORD_ONLY) == keyword_only)
        return [each.name + "=" * (each.default is not each.empty) for each in chosen]

    return ", ".join([*spell(False), *(["*", *spell(True)] if spell(True) else [])])


def takes_every_call(old, new):
    """Whether a call that suited the old parameters suits the new ones."""
    old, new = (text.split(", ") if text else [] for text in (old, new))
    old_names, new_names = ([each.rstrip("=") for each in listed] for listed in (old, new))
    by_position = old_names[: old.index("*")] if "*" in old else old_names
    return (
        new_names[: len(by_position)] == by_position
        and set(old_names) - {"*"} <= set(new_names)
        and all(each in old for each in new if each != "*" and not each.endswith("="))
    )


def python_names():
    """All of `sdk` and `kit`, and of `answers` what its page in the manual imports and calls."""
    sdk, answers = import_module("pixelproof.sdk"), import_module("pixelproof.answers")
    for name in sdk.__all__:
        yield from described(sdk, name)
    manual = (ROOT / "docs" / "answers.md").read_text()
    for name in ANSWERS:
        first, *others = described(answers, name)
        yield first
        yield from (each for each in others if re.search(rf"\.{each[0].rpartition('.')[2]}\b", manual))
    for found in pkgutil.walk_packages([str(ROOT / "pixelproof" / "kit")], "pixelproof.kit."):
        if "._" not in found.name:
            module = import_module(found.name)
            for name, thing in vars(module).items():
                if name[0] != "_" and getattr(thing, "__module__", None) == found.name:
                    yield from described(module, name)


def described(module, name):
    thing = getattr(module, name)
    yield f"{module.__name__}:{name}", parameters(thing)
    for member in members(thing):
        yield f"{module.__name__}:{name}.{member}", parameters(getattr(thing, member))


def members(thing):
    """The public methods and properties that a class itself defines."""
    written = (inspect.isfunction, lambda each: isinstance(each, property | classmethod | staticmethod))
    found = vars(thing).items() if inspect.isclass(thing) else ()
    return [name for name, each in found if name[0] != "_" and any(test(each) for test in written)]


def still_offered(name, old):
    module, _, path = name.partition(":")
    try:
        thing = import_module(module)
        for part in path.split("."):
            if dataclasses.is_dataclass(thing) and part in thing.__dataclass_fields__:
                return not old  # a property may become a field
            thing = getattr(thing, part)
    except (ImportError, AttributeError):
        return False
    # How an enumeration is called is Python's own affair, and differs between its versions.
    return isinstance(thing, EnumType) or takes_every_call(old, parameters(thing))


def offered(scratch):
    return {
        "flags": sorted(flags()),
        "routes": sorted(set(routes())),
        "operations": sorted(set(operations())),
        "keys": sorted(set(command_keys(scratch))),
    }


def _run(version, check=None):
    file = HERE / "interfaces" / f"{version}.json"
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        os.environ["PIXELPROOF_HOME"] = str(kept.unpack(HERE / version, scratch / "home"))
        open_database()
        if not check:
            with file.open("x") as out:
                json.dump(offered(scratch) | {"python": dict(python_names())}, out, indent=0)
            return
        old = json.loads(file.read_text())
        gone = {part: sorted(set(old[part]) - set(now)) for part, now in offered(scratch).items()}
        gone["python"] = [
            f"{name}({each})" for name, each in old["python"].items() if not still_offered(name, each)
        ]
        print(json.dumps({part: names for part, names in gone.items() if names}, indent=1))


if __name__ == "__main__":
    _run(*sys.argv[1:])
