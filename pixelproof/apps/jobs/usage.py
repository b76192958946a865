"""What a piece of work rests on: it must exist, and a dataset must not be deleted or renamed under it."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from django.apps import apps

from pixelproof.apps.jobs.models import Job
from pixelproof.apps.jobs.registry import params_of
from pixelproof.errors import ConflictError, InputError
from pixelproof.infrastructure.locks import shared_lock, sole_lock
from pixelproof.params import ParameterError, Params, options_of


def check_known(params: Params) -> None:
    """Raises ParameterError for a name that no row has."""
    values = params.values()
    for each in options_of(type(params)).values():
        if each.ref and (names := each.each(values[each.name])):
            model = apps.get_model(each.ref.model)
            storable = [
                name for name in names if (name.isprintable() if each.type is str else 0 < name < 2**63)
            ]
            known = model.objects.only(each.ref.field).in_bulk(storable, field_name=each.ref.field)
            if unknown := [name for name in names if name not in known]:
                raise ParameterError(
                    each.name,
                    f"There is no {model._meta.verbose_name} {'named ' * (each.type is str)}{unknown[0]!r}.",
                )


@contextmanager
def using(params: Params) -> Iterator[None]:
    """Held by a worker or a command for as long as it does the work."""
    with ExitStack() as stack:
        for name in sorted(params.datasets()):
            stack.enter_context(shared_lock(f"use {name}"))
        yield


@contextmanager
def unused(dataset: str) -> Iterator[None]:
    """Raises ConflictError if a job or a command rests on the dataset of this name. None starts meanwhile."""
    with sole_lock(f"use {dataset}") as is_held:
        if job := _job_resting_on(dataset):
            raise ConflictError(f"The job {job.label!r} is using {dataset!r}. Wait for it, or cancel it.")
        if not is_held:
            raise ConflictError(
                f"A command, or a job that is still stopping, is using {dataset!r}. Wait for it to end."
            )
        yield


def _job_resting_on(dataset: str) -> Job | None:
    for job in Job.objects.filter(status__in=Job.ACTIVE).exclude(kind=Job.GROUP).order_by("pk").iterator():
        with suppress(InputError):  # a job whose parameters cannot be read will fail, and use nothing
            if dataset in params_of(job).datasets():
                return job
    return None
