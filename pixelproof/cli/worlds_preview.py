"""`pixelproof worlds preview`"""

from contextlib import closing
from itertools import islice
from pathlib import Path

import click

from pixelproof.cli.output import Result, prints_result, progress_bar
from pixelproof.cli.world_options import describe_failures, find_world, trust_option
from pixelproof.engine import seeds
from pixelproof.engine.generate import Scene, generate
from pixelproof.engine.results import Failure, to_json
from pixelproof.errors import InputError
from pixelproof.formats import scene_sheet

_SHEETS = {".html": scene_sheet.as_page, ".png": scene_sheet.as_picture}


@click.command("preview")
@click.argument("world")
@click.option(
    "--out", required=True, type=click.Path(dir_okay=False, path_type=Path), help="A .html or .png file."
)
@click.option("--scenes", type=click.IntRange(1, 100), default=12, show_default=True, help="How many.")
@click.option("--seed", type=int, default=0, show_default=True, help="The same seed gives the same scenes.")
@click.option("--difficulty", type=click.IntRange(min=0), help="By default, the world's own.")
@trust_option
@prints_result
def preview_world(
    *, world: str, out: Path, scenes: int, seed: int, difficulty: int | None, trust: bool
) -> Result:
    """Write a sheet of scenes of WORLD, an id or a folder, with their questions and answers."""
    if not (sheet := _SHEETS.get(out.suffix.lower())):
        raise InputError(f"--out must end in {' or '.join(_SHEETS)}, and {out.name!r} does not.")
    source = find_world(world)
    first = seeds.first_seed("checks", seed)  # no dataset draws on these, so the sheet gives no answer away
    with progress_bar(f"Drawing {source.id}") as progress:
        drawing = generate(
            source, first_seed=first, count=scenes, difficulty=difficulty, trust=trust, progress=progress
        )
        with closing(drawing):
            drawn = list(islice(drawing, scenes))
    out.parent.mkdir(parents=True, exist_ok=True)
    out.write_bytes(sheet(f"Scenes of {source.id}", drawn))
    fit = [
        {"seed": each.seed, "questions": to_json(each.questions)} for each in drawn if isinstance(each, Scene)
    ]
    failures = [to_json(each) for each in drawn if isinstance(each, Failure)]
    lines = [f"Wrote {out}.", *describe_failures([each | {"image": None} for each in failures])]
    data = {"world": source.id, "out": str(out.resolve()), "scenes": fit, "failures": failures}
    return Result(data, "\n".join(lines), exit_code=1 if failures else 0)
