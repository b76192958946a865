from typing import Any

from django import forms

from pixelproof.errors import InputError
from review.models import Study
from review.services.sampling import parse_quotas
from review.services.studies import EDITABLE, FIXED, TARGETED_DEFAULTS

_SHORT = forms.Textarea(attrs={"rows": 4, "class": "vLargeTextField"})

SECTIONS = {
    "Study": ["slug", "title", "dataset", "reviewers", "guidelines"],
    "Sample": ["sample", "seed", "stratify_by", "quotas"],
    "Targeting": ["budget", "random_share"],
    "Reviewing": ["reviews_per_item", "reveal_batch", "claim_minutes", "practice_items", "attention_checks"],
    "Crowd": [
        "max_participants",
        "max_items_per_reviewer",
        "consent_text",
        "completion_url",
        "completion_code",
    ],
}


class SettingsForm(forms.ModelForm):  # type: ignore[type-arg]
    completion_url = forms.URLField(
        label="Completion link",
        required=False,
        assume_scheme="https",
        help_text="Offered when a participant finishes.",
    )

    class Meta:
        model = Study
        fields = list(EDITABLE)
        widgets = {"guidelines": _SHORT, "consent_text": _SHORT}


class NewStudyForm(SettingsForm):
    reviewers = forms.CharField(widget=_SHORT, required=False, help_text="One name a line. Each gets a link.")
    quotas = forms.CharField(
        label="Size of each stratum",
        widget=_SHORT,
        required=False,
        help_text="One NAME=SIZE a line. Left empty, the sample is split evenly between the strata.",
    )

    class Meta(SettingsForm.Meta):
        fields = ["slug", "dataset", *FIXED, *EDITABLE]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, if_targeted in TARGETED_DEFAULTS.items():
            field = self.fields[name]
            field.help_text = f"{field.help_text} Empty means {field.initial}, or {if_targeted} if targeted."
            field.required, self.initial[name] = False, None

    def clean_reviewers(self) -> list[str]:
        return [
            name for name in self.cleaned_data["reviewers"].replace(",", "\n").splitlines() if name.strip()
        ]

    def clean_quotas(self) -> dict[str, int]:
        try:
            return parse_quotas(self.cleaned_data["quotas"].splitlines())
        except InputError as error:
            raise forms.ValidationError(str(error)) from None
