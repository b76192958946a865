"""`pixelproof datasets`."""

import click

from pixelproof.cli.database import open_database
from pixelproof.cli.output import Result, prints_result, progress_bar
from pixelproof.markup import counted


@click.group()
def datasets() -> None:
    """List, rename and delete datasets, and show their versions."""


@datasets.command("list")
@prints_result
def list_datasets() -> Result:
    """List the datasets."""
    open_database()
    from pixelproof.apps.catalog.api.datasets import DatasetSerializer
    from pixelproof.apps.catalog.services.overview import datasets_overview

    rows = DatasetSerializer(datasets_overview(), many=True).data
    width = max((len(row["name"]) for row in rows), default=0)
    lines = [
        f"{row['name']:<{width}}  {counted(row['instances'], 'instance'):>20}  {row['created_at'][:10]}"
        + "  incomplete" * (not row["complete"])
        + "  not for training" * row["not_for_training"]
        for row in rows
    ]
    return Result(rows, "\n".join(lines) or "There are no datasets yet.")


@datasets.command()
@click.argument("name")
@prints_result
def versions(*, name: str) -> Result:
    """Show a dataset's history."""
    open_database()
    from pixelproof.apps.catalog.api.datasets import DatasetVersionSerializer
    from pixelproof.apps.catalog.services.datasets import get_dataset
    from pixelproof.apps.catalog.services.versions import history

    found = history(get_dataset(name=name))
    lines = [
        f"{each.number}  {each.created_at:%Y-%m-%d}  "
        + ", ".join(f"{count:,} {kind}" for kind in each.COUNTS if (count := getattr(each, kind)))
        + f"  from {each.source}" * bool(each.source)
        for each in found
    ]
    return Result(DatasetVersionSerializer(found, many=True).data, "\n".join(lines))


@datasets.command()
@click.argument("old")
@click.argument("new")
@prints_result
def rename(*, old: str, new: str) -> Result:
    """Give a dataset another name."""
    open_database()
    from pixelproof.apps.catalog.services.datasets import get_dataset, rename_dataset

    rename_dataset(dataset=get_dataset(name=old), name=new)
    return Result({"name": new, "was": old}, f"{old!r} is now {new!r}.")


@datasets.command()
@click.argument("name")
@click.option("--with-paid-replies", is_flag=True, help="Delete it even if hosted models have replied to it.")
@prints_result
def delete(*, name: str, with_paid_replies: bool) -> Result:
    """Delete a dataset, with models' replies to it. One with a study or a release is refused."""
    open_database()
    from pixelproof.apps.catalog.services.datasets import get_dataset
    from pixelproof.apps.catalog.services.deleting import delete_dataset
    from pixelproof.apps.catalog.services.dependants import replies_to

    dataset = get_dataset(name=name)
    replies, _ = replies_to(dataset)
    with progress_bar("Deleting") as progress:
        size = delete_dataset(dataset=dataset, with_paid_replies=with_paid_replies, progress=progress)
    also = f" and {counted(replies, 'reply', 'replies')}" if replies else ""
    return Result(
        {"deleted": name, "instances": size, "replies": replies},
        f"Deleted {name!r}, with {counted(size, 'instance')}{also}.",
    )
