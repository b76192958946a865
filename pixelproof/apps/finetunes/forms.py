from collections.abc import Sequence
from typing import Any

from django import forms

from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.finetunes.settings_fields import EXAMPLES, HOLD_OUT, RECIPE, Setting

_MODEL = "A hub id, or a folder on the worker's machine."


class _Lines(forms.CharField):
    def __init__(self, *, help_text: str, **options: Any) -> None:
        super().__init__(widget=forms.Textarea({"rows": 2}), help_text=f"{help_text} One a line.", **options)

    def clean(self, value: Any) -> list[str]:
        return [line.strip() for line in super().clean(value).splitlines() if line.strip()]


def _field(setting: Setting) -> forms.Field:
    options: dict[str, Any] = {"label": setting.label, "help_text": setting.help, "required": False}
    if isinstance(setting.default, tuple):
        return _Lines(**options)
    kinds: dict[type, type[forms.Field]] = {
        bool: forms.BooleanField,
        int: forms.IntegerField,
        float: forms.FloatField,
        str: forms.CharField,
    }
    initial = (
        None if setting.name == "repeats" else setting.default or None
    )  # its default depends on the rest
    return kinds[type(setting.default)](initial=initial, **options)


class SplitForm(forms.Form):
    groups: dict[str, Sequence[Setting]] = {"What to hold out": HOLD_OUT, "Examples": EXAMPLES}
    dataset = forms.ModelChoiceField(Dataset.objects.filter(not_for_training=False))

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.label_suffix = ""
        self._own = list(self.fields)
        self.fields |= {each.name: _field(each) for group in self.groups.values() for each in group}

    def sections(self) -> list[tuple[str, list[forms.BoundField]]]:
        names = {"Data": self._own} | {
            title: [each.name for each in group] for title, group in self.groups.items()
        }
        return [(title, [self[name] for name in group]) for title, group in names.items()]

    @property
    def given(self) -> dict[str, Any]:
        """A number that is left empty takes its default."""
        return {name: value for name, value in self.cleaned_data.items() if value is not None}


class FinetuneForm(SplitForm):
    groups = {"Examples": EXAMPLES, "Recipe": RECIPE}
    field_order = ["name", "dataset"]
    name = forms.CharField(help_text="Also the name of the evaluator that the adapter becomes.")
    model = forms.CharField(label="Base model", help_text=_MODEL)


class TransferForm(SplitForm):
    groups = SplitForm.groups | {"Recipe": RECIPE}
    field_order = ["name", "dataset"]
    name = forms.CharField()
    models = _Lines(label="Base models", help_text=_MODEL)
    benchmarks = forms.ModelMultipleChoiceField(
        Dataset.objects.all(), required=False, help_text="Other datasets to test on."
    )
    anls = forms.ModelMultipleChoiceField(
        Dataset.objects.all(),
        required=False,
        label="Benchmarks to score by ANLS",
        help_text="DocVQA and its kin always are.",
    )
