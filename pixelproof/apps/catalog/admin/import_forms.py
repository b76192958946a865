from typing import Any

from django import forms

from pixelproof.apps.catalog.services.datasets import check_dataset_name
from pixelproof.errors import InputError
from pixelproof.formats.reading.columns import FIELDS
from pixelproof.formats.records import Terms

_MAIN_FIELDS = ("image", "question", "options", "answer", "id", "task")
_NOTHING = "-"


class UploadForm(forms.Form):
    file = forms.FileField(label="File")


class ImportForm(forms.Form):
    name = forms.CharField(label="Dataset", max_length=200)
    licence = forms.CharField(required=False)
    credit = forms.CharField(required=False)
    not_for_training = forms.BooleanField(required=False)

    def __init__(self, data: Any) -> None:
        super().__init__(data, label_suffix="")
        for name in FIELDS:
            widget = forms.TextInput({"list": "columns", "autocomplete": "off"})
            self.fields[f"map_{name}"] = forms.CharField(label=name, required=False, widget=widget)

    @classmethod
    def from_params(cls, params: dict[str, Any]) -> "ImportForm":
        """Filled in as it was for an earlier job."""
        mapped = {f"map_{name}": text or _NOTHING for name, text in params["mapping"].items()}
        return cls({"name": params["name"], **params["terms"], **mapped})

    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        try:
            check_dataset_name(name)
        except InputError as error:
            raise forms.ValidationError(str(error)) from None
        return name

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
