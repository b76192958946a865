"""Jobs over HTTP, and the serializer that comes from the declaration of a piece of work."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from pixelproof.apps.console.api import validated
from pixelproof.apps.jobs import queue, uploads
from pixelproof.apps.jobs.models import Job
from pixelproof.apps.jobs.registry import spelled_for
from pixelproof.apps.jobs.usage import check_known
from pixelproof.errors import InputError
from pixelproof.params import Interface, Option, Params, offered, spell

P = TypeVar("P", bound=Params)
_serializers: dict[type[Params], type[serializers.Serializer[Any]]] = {}
_PLAIN: dict[type, Any] = {
    bool: serializers.BooleanField,
    int: serializers.IntegerField,
    float: serializers.FloatField,
    str: serializers.CharField,
    Path: serializers.FileField,
}


class JobSerializer(serializers.ModelSerializer[Job]):
    summary = serializers.SerializerMethodField()
    waiting_note = serializers.SerializerMethodField(help_text="Why a queued job has not started.")

    class Meta:
        model = Job
        exclude = ["params", "attempt", "heartbeat_at", "fingerprint", "form_url"]

    def get_summary(self, job: Job) -> str:
        return spelled_for(job.kind, job.summary, Interface.API)

    def get_waiting_note(self, job: Job) -> str:
        return queue.waiting_note(job)


def accepted(job: Job) -> Response:
    """The reply to a request that queued a job."""
    return Response(JobSerializer(job).data, status=202)


class JobViewSet(viewsets.ReadOnlyModelViewSet[Job]):
    queryset = Job.objects.all()
    serializer_class = JobSerializer

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def cancel(self, request: Request, pk: str) -> Response:
        queue.cancel(job=self.get_object())
        return Response(JobSerializer(self.get_object()).data)


def queues(declaration: type[Params]) -> Any:
    """Describes a view that returns `queued(request, declaration)` in the OpenAPI schema."""
    return extend_schema(request=serializer_for(declaration), responses={202: JobSerializer})


def queued(request: Request, declaration: type[Params]) -> Response:
    with asked(request, declaration) as params:
        return accepted(queue.submit(params, actor=request.user.get_username()))


@contextmanager
def asked(request: Request, declaration: type[P]) -> Iterator[P]:
    """What the request asks for. An error within names parameters by their keys, and keeps no upload."""
    sent = request.query_params if request.method in ("GET", "HEAD") else request.data
    given, tokens = dict(validated(serializer_for(declaration), sent)), []
    try:
        for each in offered(declaration, Interface.API):
            if (value := given.get(each.name)) in (None, ""):
                given.pop(each.name, None)
            elif each.type is Path:
                tokens.append(uploads.receive(file=value))
                given[each.name] = uploads.path_of(tokens[-1])
        check_known(params := declaration.of(given))
        yield params
    except InputError as error:
        for token in tokens:
            uploads.discard(token)
        error.args = (spell(str(error), Interface.API, declaration),)
        raise


class _Strict(serializers.Serializer[Any]):
    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        # A mistyped key would otherwise take its default: no cost cap, or hours of the wrong training.
        if unknown := set(self.initial_data) - {*self.fields, "csrfmiddlewaretoken"}:
            raise InputError(f"There is no setting {min(unknown)!r}. There are: {', '.join(self.fields)}.")
        return attrs


class _Pairs(serializers.DictField):
    """An object, or texts of the form KEY=VALUE, which is how a request with a file can send one."""

    def __init__(self, option: Option, **how: Any) -> None:
        super().__init__(**how)
        self.option = option

    def get_value(self, dictionary: Any) -> Any:
        if hasattr(dictionary, "getlist") and self.field_name in dictionary:
            return dictionary.getlist(self.field_name)
        return super().get_value(dictionary)

    def to_internal_value(self, data: Any) -> Any:
        return super().to_internal_value(
            self.option.pairs(list(map(str, data))) if isinstance(data, list) else data
        )


def serializer_for(declaration: type[Params]) -> type[serializers.Serializer[Any]]:
    """Always the same class, since the schema names each one once."""

    def get_fields(self: object) -> dict[str, Any]:
        return {each.name: api_field(each) for each in offered(declaration, Interface.API)}

    if declaration not in _serializers:
        name = f"{declaration.__name__}OrderSerializer"
        _serializers[declaration] = type(name, (_Strict,), {"get_fields": get_fields})
    return _serializers[declaration]


def api_field(each: Option) -> Any:
    how: dict[str, Any] = {"help_text": spell(each.help, Interface.API) or None}
    if not each.required:
        how |= {"required": False, "allow_null": True}
        if not each.shape and each.default not in (None, ""):
            how["default"] = each.default
    one: dict[str, Any] = {} if each.shape else how
    if each.type is str and not (each.shape or each.required):
        one["allow_blank"] = True
    single = serializers.ChoiceField(list(each.choices), **one) if each.choices else _PLAIN[each.type](**one)
    if each.shape is Mapping:
        return _Pairs(each, child=single, **how)
    return serializers.ListField(child=single, **how) if each.shape else single
