"""The shapes of a campaign's requests and replies."""

from dataclasses import replace
from typing import Any

from rest_framework import serializers

from pixelproof.agents.spec import Agent, CampaignSpec
from pixelproof.apps.campaigns.models import STOP_REASONS
from pixelproof.apps.campaigns.services import reports
from pixelproof.apps.catalog.models import Campaign
from pixelproof.apps.jobs.api import api_field
from pixelproof.params import options_of

_SETTINGS, _AGENT = options_of(CampaignSpec), options_of(Agent)
_KIND = replace(_AGENT["kind"], default="command")


class AgentSettingsSerializer(serializers.Serializer[Any]):
    def get_fields(self) -> dict[str, Any]:
        return {name: api_field(each) for name, each in (_AGENT | {"kind": _KIND}).items()}


class LimitsSerializer(serializers.Serializer[Any]):
    """A limit that is left out stays as it is."""

    def get_fields(self) -> dict[str, Any]:
        names = ("agent_seconds", "episode_seconds", "max_episodes", "cost_cap")
        return {name: api_field(replace(_SETTINGS[name], default=None)) for name in names}


class CampaignSettingsSerializer(serializers.Serializer[Any]):
    """The keys of a campaign file, whose parser checks them."""

    agent = AgentSettingsSerializer()
    profile = serializers.JSONField(required=False, help_text="An id, or a whole profile.")

    def get_fields(self) -> dict[str, Any]:
        own = _SETTINGS.keys() - {*_AGENT, "profile"}
        return {
            name: api_field(each) for name, each in _SETTINGS.items() if name in own
        } | super().get_fields()


class StopSerializer(serializers.Serializer[Any]):
    now = serializers.BooleanField(default=False, help_text="Otherwise, after this episode.")


class CampaignStatusSerializer(serializers.Serializer[Any]):
    """What `pixelproof campaign status --json` prints, with the campaign's id and its latest job."""

    id = serializers.IntegerField()
    job = serializers.IntegerField(allow_null=True)
    campaign = serializers.CharField()
    episodes = serializers.IntegerField()
    accepted = serializers.IntegerField()
    stop_reason = serializers.ChoiceField(list(STOP_REASONS), allow_null=True)
    state = serializers.ChoiceField(["running", "stopping", "stopped", "finished", "interrupted", "imported"])
    explanation = serializers.CharField()
    agent_seconds = serializers.FloatField()
    evaluation_cost = serializers.FloatField(allow_null=True)
    results = serializers.DictField(child=serializers.IntegerField())
    worlds = serializers.ListField(child=serializers.CharField())


class ComparisonFilters(serializers.Serializer[Any]):
    by = serializers.ChoiceField(list(reports.GROUPS), default="campaign")
    campaign = serializers.PrimaryKeyRelatedField(
        queryset=Campaign.objects.all(), many=True, required=False, help_text="Default: all."
    )
