"""`pixelproof pattern`"""

import click

from pixelproof.cli.catalogue import history_of
from pixelproof.cli.output import Result, prints_result, progress_bar
from pixelproof.cli.world_options import find_world, trust_option
from pixelproof.engine.masking import GRID
from pixelproof.engine.pattern import Pattern, measure_pattern
from pixelproof.engine.results import to_json


@click.command()
@click.argument("world")
@trust_option
@prints_result
def pattern(world: str, trust: bool) -> Result:
    """Measure where in the image the answer of WORLD, an id or a folder, lies."""
    source = find_world(world)
    with progress_bar(f"Masking {source.id}") as progress:
        measured = measure_pattern(source, trust=trust, progress=progress)
    if version := history_of(source):
        from pixelproof.apps.catalog.services.patterns import record_pattern

        record_pattern(version=version, measured=measured)
    return show_pattern(measured)


def show_pattern(measured: Pattern) -> Result:
    data = to_json(measured)
    data |= data.pop("provenance")
    lines = ["  ".join(f"seed {scene.seed}".ljust(2 * GRID) for scene in measured.scenes).rstrip()]
    for row in range(GRID):
        cells = ("".join("# " if active else ". " for active in scene.mask[row]) for scene in measured.scenes)
        lines.append("  ".join(cells).rstrip())
    label = f"{measured.extent}, {measured.shape}" if measured.extent else "no active cell"
    quality = f"{'' if measured.complete else 'in'}complete, {'' if measured.stable else 'un'}stable"
    return Result(data, "\n".join([*lines, f"\n{measured.provenance.world}: {label} ({quality})."]))
