"""The admin's form. The rules for a campaign's settings are those of its file, and stay in its parser."""

import shlex
from typing import Any

from django import forms

from pixelproof.agents.spec import FURTHER, Agent, CampaignSpec
from pixelproof.apps.campaigns.services.profiles import every_profile, spec_of
from pixelproof.apps.console.guard import GuardedForm
from pixelproof.apps.evaluations.models import Evaluator
from pixelproof.apps.jobs.forms import form_field
from pixelproof.params import options_of

_OPTIONS = options_of(CampaignSpec)


class Words(forms.CharField):
    """A list, split as a shell would split it. No shell is run."""

    def prepare_value(self, value: Any) -> Any:
        return shlex.join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        try:
            return shlex.split(super().clean(value))
        except ValueError as error:
            raise forms.ValidationError(f"{error}.") from None


class CampaignForm(GuardedForm, forms.Form):
    def __init__(self, data: Any, *, settings: dict[str, Any]) -> None:
        """With a campaign's stored settings, it changes that campaign, which keeps its own copy of its profile."""
        self.kept = settings.get("profile", {})
        initial = settings | settings.get("agent", {})
        if initial.get("command") == [
            initial.get("kind")
        ]:  # the default, which must follow a change of program
            del initial["command"]
        super().__init__(data, initial=initial, label_suffix="")
        titles = {profile.id: profile.title for profile in every_profile()}
        titles |= {self.kept["id"]: self.kept["title"]} if self.kept else {}
        askable = Evaluator.objects.exclude(provider=Evaluator.Provider.IMPORTED)
        for name, each in _OPTIONS.items():
            how: dict[str, Any] = {"label": each.label, "help_text": each.help, "required": False}
            if name == "profile":
                self.fields[name] = forms.ChoiceField(choices=[*titles.items(), ("", "None")], **how)
            elif name == "evaluators":
                how["choices"] = list(askable.values_list("name", "name"))
                self.fields[name] = forms.MultipleChoiceField(widget=forms.CheckboxSelectMultiple, **how)
            else:
                self.fields[name] = Words(**how) if each.shape else form_field(each)
        self.fields["name"].disabled = bool(settings)
        self.initial["profile"] = self.kept.get("id", "") if settings else next(iter(titles))

    @property
    def sections(self) -> list[tuple[str, list[forms.BoundField]]]:
        found: dict[str, list[forms.BoundField]] = {}
        for each in sorted(_OPTIONS.values(), key=lambda each: each.section == FURTHER):
            found.setdefault(each.section, []).append(self[each.name])
        return list(found.items())

    def spec(self) -> CampaignSpec:
        values = {name: value for name, value in self.cleaned_data.items() if value not in (None, "", [])}
        if self.kept and values.get("profile") == self.kept["id"]:
            values["profile"] = self.kept
        agent = {name: values.pop(name) for name in options_of(Agent) if name in values}
        return spec_of(values | {"agent": agent})
