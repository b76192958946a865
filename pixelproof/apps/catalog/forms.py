"""What the forms that fill a dataset share."""

from functools import wraps
from typing import Any

from django import forms

from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.catalog.services.datasets import check_new_name
from pixelproof.errors import InputError


class DatasetNameForm(forms.Form):
    """Never merges into a dataset by accident: for a name that is taken, a box appears that must be ticked."""

    name_field = "name"

    @wraps(forms.Form.__init__)  # type: ignore[misc]
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        name = str(self.data.get(self.name_field, "")).strip()
        if name.isprintable() and Dataset.objects.filter(name=name).exists():
            self.fields["add"] = forms.BooleanField(label=f"Add to the dataset {name}", required=False)
            names = list(self.fields)
            self.order_fields([*names[: names.index(self.name_field) + 1], "add"])

    def check_addable(self, name: str) -> None:
        """Raises InputError where ticking the box would not help either."""

    def clean(self) -> dict[str, Any]:
        """`add` is left out of the cleaned data, and becomes `self.adds`."""
        self.adds = bool(self.cleaned_data.pop("add", False))
        if (name := self.cleaned_data.get(self.name_field)) and not self.adds:
            try:
                self.check_addable(name)
                check_new_name(name, "Choose another name, or tick the box to add to it.")
            except InputError as error:
                self.add_error(self.name_field, str(error))
        return self.cleaned_data
