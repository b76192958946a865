from collections.abc import Mapping
from pathlib import Path
from typing import Any, cast

from django import forms

from pixelproof.apps.catalog.params import Import
from pixelproof.apps.catalog.services.importing.preview import Preview
from pixelproof.apps.jobs.forms import ParamsForm
from pixelproof.apps.jobs.registry import check
from pixelproof.formats.recipes import FIELDS
from pixelproof.params import Option

_MAIN_FIELDS = ("image", "question", "options", "answer", "id", "task")
_NOTHING = "-"
_UNSET = {"faulty": "Block the import", "metric": "As the recipe says"}


class UploadForm(forms.Form):
    file = forms.FileField(label="File")


class ImportForm(ParamsForm[Import]):
    """Has a box for each field's column, in place of lines of FIELD=COLUMN."""

    def __init__(self, data: Mapping[str, Any], file: Path) -> None:
        super().__init__(Import, data, fixed={"file": file})
        self.fields["split"].widget.attrs |= {"list": "splits", "placeholder": "all"}
        self.fields["recipe"].widget.attrs |= {"rows": min(24, 3 + data.get("recipe", "").count("\n"))}
        for name, unset in _UNSET.items():
            select = cast(forms.Select, self.fields[name].widget)
            select.choices = [(value, words if value else unset) for value, words in select.choices]
        self.fields["set"].widget.attrs["rows"] = 2
        for name in FIELDS:
            widget = forms.TextInput({"list": "columns", "autocomplete": "off"})
            self.fields[f"map_{name}"] = forms.CharField(label=name, required=False, widget=widget)

    def _value(self, each: Option) -> Any:
        if each.name != "map":
            return super()._value(each)
        typed = {name: self.cleaned_data[f"map_{name}"] for name in FIELDS}
        return {name: "" if text == _NOTHING else text for name, text in typed.items() if text}

    def _ask_before_adding(self, name: str) -> None:
        if self.params.update:
            check(self.params)
        else:
            super()._ask_before_adding(name)

    def suggest(self, shown: Preview) -> None:
        """Shows in each empty field what will be used."""
        found = {f"map_{name}": columns for name, columns in shown.read_as.items()}
        for name, text in (found | {"licence": shown.terms.licence, "credit": shown.terms.credit}).items():
            self.fields[name].widget.attrs["placeholder"] = text

    def main_fields(self) -> list[forms.BoundField]:
        return [self[f"map_{name}"] for name in _MAIN_FIELDS]

    def other_fields(self) -> list[forms.BoundField]:
        return [self[f"map_{name}"] for name in FIELDS if name not in _MAIN_FIELDS]

    def reading_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in ("split", "faulty", "unlabelled", "image_root", "encoding")]

    def terms_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in ("name", "licence", "credit", "metric")]


def as_typed(params: Import) -> dict[str, Any]:
    """The form's data for what an earlier job was asked."""
    data = params.values() | {"map": "", "set": ""}
    lines = {f"fields.{name}": said for name, said in params.map.items()} | dict(params.set)
    for name, value in lines.items():
        data = with_line(data, f"{name}={value}")
    return data


def with_line(data: Mapping[str, Any], line: str) -> dict[str, Any]:
    """The form's data with one line of the recipe changed: in its field's box, if it has one."""
    name, _, value = line.partition("=")
    if (field := name.removeprefix("fields.")) != name and field in FIELDS:
        return {**data, f"map_{field}": value or _NOTHING}
    others = [each for each in data.get("set", "").splitlines() if each.partition("=")[0].strip() != name]
    return {**data, "set": "\n".join([*others, line]).strip()}


def with_recipe(data: Mapping[str, Any], recipe: str) -> dict[str, Any]:
    """The form's data with the whole recipe to edit. The boxes are emptied, as they would override it."""
    kept = {name: value for name, value in data.items() if not name.startswith("map_")}
    return kept | {"recipe": recipe, "set": "", "metric": ""}
