"""Queues the imports and exports that the admin and the API ask for."""

from collections.abc import Mapping
from dataclasses import asdict

from pixelproof.apps.catalog.services.datasets import check_dataset_name, check_metric, check_new_name
from pixelproof.apps.jobs import uploads
from pixelproof.apps.jobs.models import Job
from pixelproof.apps.jobs.queue import enqueue
from pixelproof.formats.reading.columns import check_mapping
from pixelproof.formats.reading.settings import ReadSettings
from pixelproof.formats.records import Terms

IMPORT = "import"


def queue_import(
    *,
    token: str,
    name: str,
    mapping: Mapping[str, str],
    terms: Terms,
    dry_run: bool,
    may_retry: bool,
    reading: Mapping[str, str] | None = None,
    metric: str = "",
    may_add: bool = True,
) -> Job:
    """With `may_retry`, an upload that was not imported is kept for another try.

    `reading` is for `read_settings`. Without `may_add`, a dataset that has the name already is refused.
    """
    (check_dataset_name if may_add else check_new_name)(name)
    check_metric(metric)
    read_settings(reading or {})
    check_mapping(mapping)
    params = {"token": token, "name": name, "mapping": dict(mapping), "terms": asdict(terms)}
    params |= {"reading": dict(reading or {}), "metric": metric}
    return enqueue(
        kind=IMPORT,
        label=f"{'Check' if dry_run else 'Import'} {uploads.name_of(token)} for {name}",
        params=params | {"dry_run": dry_run, "may_retry": may_retry, "may_add": may_add},
    )


def read_settings(chosen: Mapping[str, str]) -> ReadSettings:
    """An upload may name no file outside itself."""
    return ReadSettings(
        split=chosen.get("split", ""),
        encoding=chosen.get("encoding", ""),
        faulty=chosen.get("faulty", ""),
        image_folder=chosen.get("image_folder", ""),
        look_beside=False,
    )


def last_import(token: str) -> Job | None:
    return Job.objects.filter(kind=IMPORT, params__token=token).order_by("pk").last()
