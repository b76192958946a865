from django import forms

from pixelproof.apps.catalog.models import Campaign, Dataset, World
from pixelproof.apps.evaluations.models import Evaluator, Scoring

_ASKABLE = Evaluator.objects.exclude(provider=Evaluator.Provider.IMPORTED)


def _scoring() -> forms.Field:
    return forms.TypedChoiceField(choices=Scoring.choices, required=False, empty_value=Scoring.READ.value)


class EvaluateForm(forms.Form):
    evaluators = forms.ModelMultipleChoiceField(_ASKABLE, widget=forms.CheckboxSelectMultiple)
    dataset = forms.ModelChoiceField(Dataset.objects.all(), required=False)
    five = forms.BooleanField(label="Only five instances of each world or task", required=False)
    campaign = forms.ModelChoiceField(
        Campaign.objects.all(),
        label="Or a campaign",
        required=False,
        help_text="Each of its worlds is evaluated on five fixed instances.",
    )
    # Typed, as a list of every world could have 25,000 entries.
    worlds = forms.CharField(label="Or worlds", required=False, help_text="Their ids, separated by spaces.")
    cost_cap = forms.FloatField(
        min_value=0, required=False, help_text="US dollars, for all the evaluators together."
    )
    scoring = _scoring()

    def clean_worlds(self) -> list[World]:
        slugs = self.cleaned_data["worlds"].replace(",", " ").split()
        worlds = World.objects.in_bulk(slugs, field_name="slug")
        if unknown := [slug for slug in slugs if slug not in worlds]:
            raise forms.ValidationError(f"The catalogue has no world {', '.join(unknown)}.")
        return list(worlds.values())


class ImportForm(forms.Form):
    dataset = forms.ModelChoiceField(Dataset.objects.all())
    file = forms.FileField(
        help_text="A table of ids and answers, VLMEvalKit results, lmms-eval samples or an Inspect log."
    )
    name = forms.CharField(
        label="Model", max_length=200, required=False, help_text="Needed unless the file names its model."
    )
    id_column = forms.CharField(required=False, help_text="Only where the usual names do not fit.")
    answer_column = forms.CharField(required=False)
    verdict_column = forms.CharField(
        required=False,
        help_text="A column, or an Inspect scorer, whose right or wrong counts in place of ours.",
    )
    split = forms.CharField(required=False, help_text="For lmms-eval: the split of the dataset that was run.")
    epoch = forms.IntegerField(initial=1, min_value=1, help_text="Which epoch of an Inspect log to take.")
    ignore_targets = forms.BooleanField(
        label="Accept a file whose right answers differ from ours", required=False
    )
    ignore_unknown = forms.BooleanField(label="Pass over ids that the dataset does not have", required=False)
    lettered = forms.BooleanField(
        label="A letter in a reply is a position, even where the options are letters", required=False
    )
    scoring = _scoring()


class RescoreForm(forms.Form):
    dataset = forms.ModelChoiceField(Dataset.objects.all(), required=False, empty_label="Every dataset")
    judge = forms.ModelChoiceField(
        _ASKABLE,
        required=False,
        empty_label="None",
        help_text="A model that reads the replies that no rule could. It never sees the recorded answer.",
    )
    cost_cap = forms.FloatField(min_value=0, required=False, help_text="US dollars, for the judge.")
    ignore_verdicts = forms.BooleanField(
        label="Use our own scoring in place of imported verdicts", required=False
    )
    scoring = _scoring()
