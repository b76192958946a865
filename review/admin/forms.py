from typing import Any

from django import forms

from pixelproof.apps.console.guard import GuardedForm
from pixelproof.errors import InputError
from review.models import Study
from review.services.sampling import parse_quotas
from review.services.studies import EDITABLE, FIXED, TARGETED_DEFAULTS

_SHORT = forms.Textarea(attrs={"rows": 4, "class": "vLargeTextField"})

SECTIONS = {
    "Study": ["slug", "title", "dataset", "reviewers", "guidelines"],
    "Sample": ["sample", "seed", "stratify_by", "quotas", "ids"],
    "Targeting": ["budget", "hunt", "second_on_doubt", "random_share"],
    "Reviewing": [
        "reviews_per_item",
        "quick",
        "reveal_batch",
        "claim_minutes",
        "practice_items",
        "attention_checks",
    ],
    "Aids": ["scratch_layer", "proofs", "categories"],
    "Crowd": ["max_participants", "max_items_per_reviewer", "consent_text"],
    "Completion": [
        "completion_url",
        "completion_code",
        "completion_percent",
        "max_failed_checks",
        "incomplete_url",
        "incomplete_code",
    ],
}


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.split("\n") if line.strip()]


class _LinkField(forms.URLField):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(assume_scheme="https", **kwargs)


class _TextField(forms.CharField):
    def to_python(self, value: Any) -> str:
        """A browser sends every line end as CR LF, which would make an untouched text look changed."""
        return str(super().to_python(value)).replace("\r\n", "\n")

    def has_changed(self, initial: Any, data: Any) -> bool:
        return self.to_python(initial) != self.to_python(data)


class _StudyForm(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = Study
        fields = list(EDITABLE)
        widgets = {"guidelines": _SHORT, "consent_text": _SHORT}
        field_classes = {
            "completion_url": _LinkField,
            "incomplete_url": _LinkField,
            "guidelines": _TextField,
            "consent_text": _TextField,
        }

    def clean_completion_percent(self) -> int:
        given = self.cleaned_data["completion_percent"]
        return int(self.fields["completion_percent"].initial if given is None else given)


class SettingsForm(GuardedForm, _StudyForm):
    pass


class NewStudyForm(_StudyForm):
    reviewers = forms.CharField(widget=_SHORT, required=False, help_text="One name a line. Each gets a link.")
    quotas = forms.CharField(
        label="Size of each stratum",
        widget=_SHORT,
        required=False,
        help_text="One NAME=SIZE a line. Left empty, the sample is split evenly between the strata.",
    )
    ids = forms.CharField(
        label="Only these instances",
        widget=_SHORT,
        required=False,
        help_text="One id a line, in place of a random sample. The report then describes these alone.",
    )

    class Meta(_StudyForm.Meta):
        fields = ["slug", "dataset", *FIXED, *EDITABLE]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, if_targeted in TARGETED_DEFAULTS.items():
            field = self.fields[name]
            field.help_text = f"{field.help_text} Empty means {field.initial}, or {if_targeted} if targeted."
            field.required, self.initial[name] = False, (kwargs.get("initial") or {}).get(name)
        self.fields["reveal_batch"].help_text = f"{self.fields['reveal_batch'].help_text[:-1]} at worlds."

    def validate_unique(self) -> None:
        """`create_study` checks the slug, since it replaces a study whose creation was cut short."""

    def clean_reviewers(self) -> list[str]:
        return _lines(self.cleaned_data["reviewers"])

    def clean_ids(self) -> list[str] | None:
        return _lines(self.cleaned_data["ids"]) or None

    def clean_quotas(self) -> dict[str, int]:
        try:
            return parse_quotas(self.cleaned_data["quotas"].splitlines())
        except InputError as error:
            raise forms.ValidationError(str(error)) from None
