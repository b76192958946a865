from collections.abc import Callable
from typing import Any

from django import forms

from pixelproof.apps.catalog.forms import DatasetNameForm
from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.catalog.services.datasets import check_dataset_name
from pixelproof.errors import InputError
from pixelproof.formats.reading.columns import FIELDS
from pixelproof.formats.records import Terms
from pixelproof.formats.tables.encoding import check_encoding

_MAIN_FIELDS = ("image", "question", "options", "answer", "id", "task")
_READING_FIELDS = ("split", "faulty", "image_folder", "encoding")
_NOTHING = "-"


class UploadForm(forms.Form):
    file = forms.FileField(label="File")


class ImportForm(DatasetNameForm):
    name = forms.CharField(label="Dataset", max_length=200)
    licence = forms.CharField(required=False)
    credit = forms.CharField(required=False)
    not_for_training = forms.BooleanField(required=False)
    metric = forms.ChoiceField(
        label="Score", required=False, choices=[("", "As the source asks"), *Dataset.Metric.choices]
    )
    split = forms.CharField(required=False, widget=forms.TextInput({"list": "splits", "placeholder": "all"}))
    image_folder = forms.CharField(
        label="Image root", required=False, widget=forms.TextInput({"placeholder": "a folder in the zip"})
    )
    encoding = forms.CharField(required=False, widget=forms.TextInput({"placeholder": "guessed"}))
    faulty = forms.ChoiceField(
        label="Faulty rows",
        required=False,
        choices=[("", "Block the import"), ("keep", "Keep them for a ruling"), ("skip", "Leave them out")],
    )

    def __init__(self, data: Any) -> None:
        super().__init__(data, label_suffix="")
        for name in FIELDS:
            widget = forms.TextInput({"list": "columns", "autocomplete": "off"})
            self.fields[f"map_{name}"] = forms.CharField(label=name, required=False, widget=widget)

    @classmethod
    def from_params(cls, params: dict[str, Any]) -> "ImportForm":
        """Filled in as it was for an earlier job."""
        mapped = {f"map_{name}": text or _NOTHING for name, text in params["mapping"].items()}
        others = {"metric": params.get("metric", ""), **params.get("reading", {})}
        return cls({"name": params["name"], **params["terms"], **mapped, **others})

    def clean_name(self) -> str:
        return self._checked("name", check_dataset_name)

    def clean_encoding(self) -> str:
        return self._checked("encoding", lambda name: name and check_encoding(name))

    def _checked(self, field: str, check: Callable[[str], object]) -> str:
        text: str = self.cleaned_data[field]
        try:
            check(text)
        except InputError as error:
            raise forms.ValidationError(str(error)) from None
        return text

    def reading(self) -> dict[str, str]:
        """For `upload_jobs.read_settings`."""
        return {name: self.cleaned_data.get(name, "") for name in _READING_FIELDS}

    def reading_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in _READING_FIELDS]

    def mapping(self) -> dict[str, str]:
        typed = {name: self.cleaned_data.get(f"map_{name}") for name in FIELDS}
        return {name: "" if text == _NOTHING else text for name, text in typed.items() if text}

    def terms(self) -> Terms:
        return Terms(*(self.cleaned_data[name] for name in ("licence", "credit", "not_for_training")))

    def suggest(self, detected: dict[str, str], terms: Terms) -> None:
        """Shows in each empty field what will be used."""
        found = {f"map_{name}": columns for name, columns in detected.items()}
        for name, text in (found | {"licence": terms.licence, "credit": terms.credit}).items():
            self.fields[name].widget.attrs["placeholder"] = text

    def main_fields(self) -> list[forms.BoundField]:
        return [self[f"map_{name}"] for name in _MAIN_FIELDS]

    def other_fields(self) -> list[forms.BoundField]:
        return [self[f"map_{name}"] for name in FIELDS if name not in _MAIN_FIELDS]
