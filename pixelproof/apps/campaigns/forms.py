"""The admin's forms. The rules for a campaign's settings are those of its file, and stay in its parser."""

import shlex
from typing import Any

from django import forms

from pixelproof.agents.spec import CampaignSpec
from pixelproof.apps.campaigns.services.profiles import every_profile, spec_of
from pixelproof.apps.console.guard import GuardedForm
from pixelproof.apps.evaluations.models import Evaluator

SECTIONS = {
    "Campaign": ["name", "steering", "profile", "experiment", "reviewer_notes"],
    "Agent": ["kind", "model", "effort", "command", "env", "read"],
    "Limits": ["agent_seconds", "episode_seconds", "max_episodes"],
    "Model feedback": ["starting_worlds", "evaluators", "cost_cap"],
    "Further settings of the agent": ["args", "input_price", "cached_price", "output_price"],
}
_OF_THE_AGENT = (*SECTIONS["Agent"], *SECTIONS["Further settings of the agent"])
_PRICE = "US dollars for a million tokens, if the program reports no cost."


class Words(forms.CharField):
    """A list, split as a shell would split it. No shell is run."""

    def __init__(self, **options: Any) -> None:
        super().__init__(required=False, **options)

    def prepare_value(self, value: Any) -> Any:
        return shlex.join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        try:
            return shlex.split(super().clean(value))
        except ValueError as error:
            raise forms.ValidationError(f"{error}.") from None


class CampaignForm(GuardedForm, forms.Form):
    name = forms.CharField(max_length=200)
    steering = forms.ChoiceField(
        choices=[
            ("profile", "By a profile"),
            ("spatial", "By spatial patterns"),
            ("feedback", "By model feedback"),
        ]
    )
    profile = forms.ChoiceField(required=False, help_text="Only steering by a profile needs one.")
    experiment = forms.CharField(
        required=False, help_text="Studies group by it. Empty: the kind of steering."
    )
    reviewer_notes = forms.BooleanField(
        label="Pass on reviewers' notes", required=False, help_text="The agent's provider then reads them."
    )
    kind = forms.ChoiceField(
        label="Program",
        choices=[
            ("codex", "Codex"),
            ("claude", "Claude Code"),
            ("opencode", "OpenCode"),
            ("command", "Any command"),
        ],
    )
    model = forms.CharField(required=False)
    effort = forms.CharField(label="Reasoning effort", required=False)
    command = Words(help_text="On the worker. For the three known programs, leave it empty to use PATH.")
    env = Words(
        label="Variables", help_text="The worker's variables that the agent gets: names, never values."
    )
    read = Words(
        label="Readable paths", help_text="Such as a login file. It can read no other file of yours."
    )
    agent_seconds = forms.FloatField(label="Budget in seconds", initial=CampaignSpec.agent_seconds)
    episode_seconds = forms.FloatField(label="Seconds for an episode", initial=CampaignSpec.episode_seconds)
    max_episodes = forms.IntegerField(label="Most episodes", required=False)
    starting_worlds = Words(
        help_text="Their ids. Empty: up to ten that the evaluators are known to find hard."
    )
    evaluators = forms.MultipleChoiceField(
        required=False, widget=forms.CheckboxSelectMultiple, help_text="Three, or none for the usual panel."
    )
    cost_cap = forms.FloatField(required=False, help_text="US dollars, for the evaluators.")
    args = Words(label="Further arguments")
    input_price = forms.FloatField(required=False, help_text=_PRICE)
    cached_price = forms.FloatField(required=False)
    output_price = forms.FloatField(required=False)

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
        fields: dict[str, Any] = self.fields
        fields["profile"].choices = [*titles.items(), ("", "None")]
        fields["evaluators"].choices = list(askable.values_list("name", "name"))
        fields["name"].disabled = bool(settings)
        self.initial["profile"] = self.kept.get("id", "") if settings else next(iter(titles))

    @property
    def sections(self) -> list[tuple[str, list[forms.BoundField]]]:
        return [(title, [self[name] for name in names]) for title, names in SECTIONS.items()]

    def spec(self) -> CampaignSpec:
        values = {name: value for name, value in self.cleaned_data.items() if value not in (None, "", [])}
        if self.kept and values.get("profile") == self.kept["id"]:
            values["profile"] = self.kept
        agent = {name: values.pop(name) for name in _OF_THE_AGENT if name in values}
        return spec_of(values | {"agent": agent})
