"""`pixelproof worlds add`"""

import textwrap
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pixelproof.cli.catalogue import DEFAULT_CAMPAIGN
from pixelproof.cli.database import open_database
from pixelproof.cli.output import Result, prints_result, progress_bar
from pixelproof.cli.world_options import trust_option
from pixelproof.engine.library import bundled_world
from pixelproof.engine.source import WorldSource
from pixelproof.errors import InputError

if TYPE_CHECKING:
    from pixelproof.apps.catalog.services.admission import Admission

_EXIT_CODES = {"failed": 1, "duplicate": 1, "error": 2}


@click.command("add")
@click.argument("folders", nargs=-1, required=True, type=click.Path(path_type=Path, readable=False))
@click.option(
    "--campaign",
    "name",
    default=DEFAULT_CAMPAIGN,
    show_default=True,
    help="The campaign that takes them. It is made if need be.",
)
@click.option(
    "--allow-duplicates", is_flag=True, help="Add a world even if it repeats a question or an image."
)
@trust_option
@prints_result
def add_worlds(folders: tuple[Path, ...], name: str, allow_duplicates: bool, trust: bool) -> Result:
    """Check the world in each of FOLDERS, and catalogue those that pass and repeat no other."""
    open_database()
    from pixelproof.apps.catalog.services.admission import admit, check_open
    from pixelproof.apps.catalog.services.library import sync_library
    from pixelproof.apps.catalog.services.worlds import open_campaign

    check_open(campaign_name=name)
    campaign = open_campaign(name=name)
    sync_library()
    rows: list[dict[str, Any]] = []
    placed: set[int] = set()  # two folders of one name are two worlds, not two versions
    with progress_bar("Adding worlds") as progress:
        for folder in folders:
            progress(len(rows), len(folders))
            row: dict[str, Any] = {"folder": click.format_filename(folder), "id": None, "duplicate_of": None}
            try:
                source = WorldSource.from_folder(folder)
                admission = admit(
                    source=source,
                    campaign=campaign,
                    revise=True,
                    spare=placed,
                    allow_duplicate=allow_duplicates,
                    trust=trust,
                    progress=lambda done, total: progress(len(rows), len(folders)),
                )
            except (InputError, OSError) as error:
                rows.append(row | {"status": "error", "reason": click.format_filename(str(error))})
                continue
            if admission.world:
                placed.add(admission.world.pk)
            rows.append(row | _outcome(admission, source, name))
    counts = Counter(row["status"] for row in rows)
    summary = f"{name}: " + ", ".join(f"{count} {status}" for status, count in counts.items()) + "."
    return Result(
        {"campaign": name, "added": counts["added"] + counts["revised"], "worlds": rows},
        "\n".join([*map(_describe, rows), summary]),
        exit_code=max(_EXIT_CODES.get(status, 0) for status in counts),
    )


def _outcome(admission: "Admission", source: WorldSource, campaign: str) -> dict[str, Any]:
    original, reason = admission.duplicate_of, admission.reason
    if (
        original
        and original.slug == source.id
        and original.campaign.name != campaign
        and not bundled_world(source.id)
    ):
        reason += " To revise a world, name its own campaign with --campaign."
    if admission.status == "failed":
        reason += "\n`pixelproof verify` shows the images and tracebacks."
    return {
        "id": admission.world.slug if admission.world else None,
        "status": admission.status,
        "duplicate_of": original.slug if original else None,
        "reason": reason,
    }


def _describe(row: dict[str, Any]) -> str:
    line = f"{row['status']:<11}{row['folder']}" + (f" as {row['id']}" if row["id"] else "")
    return f"{line}\n{textwrap.indent(row['reason'], ' ' * 11)}".rstrip()
