"""Makes the admin's form, and its page, from the declaration of a piece of work."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Generic, TypeVar

from django import forms
from django.apps import apps
from django.core.files import File
from django.db.models import Model
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from pixelproof.apps.console.access import render_in_admin
from pixelproof.apps.jobs import queue, uploads
from pixelproof.apps.jobs.models import Job
from pixelproof.apps.jobs.registry import check, params_of
from pixelproof.apps.jobs.usage import check_known
from pixelproof.errors import InputError
from pixelproof.markup import counted
from pixelproof.params import DATASET, Interface, Option, ParameterError, Params, offered, spell

P = TypeVar("P", bound=Params)
_PLAIN: dict[type, type[forms.Field]] = {
    bool: forms.BooleanField,
    int: forms.IntegerField,
    float: forms.FloatField,
    str: forms.CharField,
}


class _Lines(forms.CharField):
    """A browser sends every line end as CR LF, which would make an untouched text look changed."""

    def to_python(self, value: Any) -> str:
        return str(super().to_python(value)).replace("\r\n", "\n")

    def has_changed(self, initial: Any, data: Any) -> bool:
        return self.to_python(initial) != self.to_python(data)


class ParamsForm(forms.Form, Generic[P]):
    """Once it is valid, `params` holds what was asked. `fixed` has the values that the page itself decides."""

    params: P

    def __init__(
        self, declaration: type[P], *args: Any, fixed: Mapping[str, Any] | None = None, **kwargs: Any
    ) -> None:
        super().__init__(*args, **kwargs)
        self.label_suffix = ""
        self.declaration, self.fixed = declaration, dict(fixed or {})
        self.options = [each for each in offered(declaration, Interface.FORM) if each.name not in self.fixed]
        self.fields.update({each.name: form_field(each) for each in self.options})
        self.kept: dict[str, str] = {}  # the token of each file that the form has already
        for each in self.options:
            if each.type is Path:
                self._keep(each.name, self.data.get(f"{each.name}_kept", ""))

    def fill(self, params: P) -> None:
        """Shows what an earlier job was asked."""
        values = params.values()
        for each in self.options:
            if each.type is Path:
                self._keep(each.name, uploads.token_in(values[each.name]))
            else:
                self.initial[each.name] = _shown(each, values[each.name])

    def clean(self) -> None:
        for name, value in self.cleaned_data.items():
            if isinstance(value, File):  # kept even if another field is wrong, as a browser forgets it
                try:
                    self._keep(name, uploads.receive(file=value))
                except InputError as error:
                    self.add_error(name, str(error))
                    return
        if self.errors:
            return
        try:
            self.params = self.declaration.of(
                {each.name: self._value(each) for each in self.options} | self.fixed
            )
            check_known(self.params)
            self._ask_before_adding(self.params.fills)
        except InputError as error:
            self.refuse(error)

    def refuse(self, error: InputError) -> None:
        name = error.parameter if isinstance(error, ParameterError) else None
        self.add_error(
            name if name in self.fields else None, spell(str(error), Interface.FORM, self.declaration)
        )

    def sections(self) -> list[tuple[str, list[forms.BoundField]]]:
        found: dict[str, list[forms.BoundField]] = {"": [self["add"]] if "add" in self.fields else []}
        for each in self.options:
            found.setdefault(each.section, []).append(self[each.name])
        return list(found.items())

    def _value(self, each: Option) -> Any:
        value = self.cleaned_data[each.name]
        if each.type is Path:
            return uploads.path_of(self.kept[each.name]) if each.name in self.kept else None
        if each.ref and each.ref.listed:
            names = [getattr(row, each.ref.field) for row in (value if each.shape else [value]) if row]
            value = names if each.shape else next(iter(names), None)
        elif each.shape:
            # An id holds no space or comma, so those part ids too.
            parts = value.replace(",", " ").split() if each.ref else value.splitlines()
            lines = [line.strip() for line in parts if line.strip()]
            value = each.pairs(lines) if each.shape is Mapping else lines
        return None if value in ("", [], {}) else value

    def _keep(self, name: str, token: str) -> None:
        with suppress(InputError):  # there was none, or it has expired
            self.fields[
                name
            ].help_text = f"{uploads.name_of(token)} is kept. Choose a file only to replace it."
            self.fields[name].required, self.kept[name] = False, token

    def _ask_before_adding(self, name: str) -> None:
        datasets = apps.get_model(DATASET.model).objects
        if not (name and (dataset := datasets.filter(name=name).first())):
            return
        # A tick for one dataset must not be taken for another, whose name was typed since.
        is_ticked = "add" in self.data and self.data.get("add_to", name) == name
        if not is_ticked:
            check(self.params)  # where ticking would not help, say so at once
        box = forms.CheckboxInput(check_test=lambda _: is_ticked)
        self.fields["add"] = forms.BooleanField(
            label=f"Add to the dataset {name}", required=False, widget=box
        )
        if not is_ticked and "dry_run" not in self.data:
            size = counted(dataset.instances.count(), "instance")
            advice = "Choose another name, or tick the box to add to it."
            self.add_error("add", f"There is a dataset named {name!r} already, with {size}. {advice}")


def job_page(
    request: HttpRequest,
    declaration: type[P],
    template: str = "jobs/form.html",
    *,
    dataset: Model | None = None,
    fixed: Mapping[str, Any] | None = None,
    initial: Mapping[str, Any] | None = None,
    preview: Callable[[P], object] | None = None,
    start: Callable[[P], Any] | None = None,
    **context: Any,
) -> HttpResponse:
    """Shows the form, and queues its work. `context` needs a `title`, and `dataset` is the one whose page it is.

    Work that is not one job gives `start`, which returns the record to show next.
    The button named dry_run shows what `preview` returns. A link fills the form in, with fields or with
    `?job=ID`, and so does a POST with `prefill`.
    """
    is_link = request.method != "POST" or "prefill" in request.POST
    sent, linked = (
        ((), request.POST or request.GET) if is_link else ((request.POST, request.FILES), request.GET)
    )
    fixed = {**(fixed or {}), **({"dataset": getattr(dataset, DATASET.field)} if dataset else {})}
    form = ParamsForm(declaration, *sent, fixed=fixed)
    for each in form.options:
        if each.name in linked:
            listed = each.shape and each.ref and each.ref.listed
            given = linked.getlist(each.name)
            form.initial[each.name] = given if listed else "\n".join(given)
    form.initial.update(initial or {})
    if not sent and (earlier := _job_in(request, declaration)):
        form.fill(earlier)
    if form.is_valid():
        try:
            if preview and "dry_run" in request.POST:
                context["preview"] = preview(form.params)
            elif start:
                return redirect(start(form.params))
            else:
                actor = request.user.get_username()
                return redirect(queue.submit(form.params, actor=actor, form_url=request.path))
        except InputError as error:
            form.refuse(error)
    return render_in_admin(request, template, form=form, dataset=dataset or _dataset_in(linked), **context)


def _dataset_in(query: Mapping[str, Any]) -> Model | None:
    """The one from whose page the form was opened, so that its tabs stay."""
    with suppress(ValueError):
        found: Model | None = apps.get_model(DATASET.model).objects.filter(pk=query.get("dataset")).first()
        return found
    return None


def _job_in(request: HttpRequest, declaration: type[P]) -> P | None:
    with suppress(ValueError, Job.DoesNotExist, InputError):
        params = params_of(Job.objects.get(pk=int(request.GET.get("job", ""))))
        return params if isinstance(params, declaration) else None
    return None


def form_field(each: Option) -> forms.Field:
    how: dict[str, Any] = {"label": each.label, "required": each.required}
    how["help_text"] = spell(each.help, Interface.FORM)
    if each.type is Path:
        return forms.FileField(**how)
    if each.ref and each.ref.listed:
        rows = apps.get_model(each.ref.model).objects.exclude(**dict(each.ref.exclude))
        if each.shape:
            return forms.ModelMultipleChoiceField(rows, widget=forms.CheckboxSelectMultiple, **how)
        return forms.ModelChoiceField(rows, **how)
    how["initial"] = None if each.required else _shown(each, each.default)
    if each.shape:
        how["help_text"] += (
            f" One {each.metavar or 'KEY=VALUE'} per line." if each.shape is Mapping else " One per line."
        )
    if each.shape or each.long:
        return _Lines(widget=forms.Textarea({"rows": 3}), **how)
    if each.choices:
        words = each.choices if isinstance(each.choices, Mapping) else {one: one for one in each.choices}
        unset = {} if each.required or each.default else {"": "Default"}
        return forms.ChoiceField(choices=[each for each in (unset | dict(words)).items() if each[1]], **how)
    return _PLAIN[each.type](**how)


def _shown(each: Option, value: Any) -> Any:
    """A parameter's value as its field holds it."""
    if each.ref and each.ref.listed:
        rows = apps.get_model(each.ref.model).objects.filter(**{f"{each.ref.field}__in": each.each(value)})
        return list(rows) if each.shape else rows.first()
    if each.shape is Mapping:
        return "\n".join(f"{key}={one}" for key, one in value.items())
    if each.shape:
        return "\n".join(map(str, each.each(value)))
    return None if each.low and value == 0 else value  # 0 stands for no number where none can be typed
