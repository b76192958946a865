"""The shapes of a campaign's requests and replies."""

from typing import Any, get_args

from rest_framework import serializers

from pixelproof.agents.spec import AgentKind, Steering
from pixelproof.apps.campaigns.models.loops import STOP_REASONS
from pixelproof.apps.campaigns.services import reports
from pixelproof.apps.catalog.models import Campaign


def _texts(help_text: str | None = None) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), required=False, help_text=help_text)


class AgentSettingsSerializer(serializers.Serializer[Any]):
    kind = serializers.ChoiceField(get_args(AgentKind), default="command")
    command = _texts("On the worker.")
    model = serializers.CharField(required=False)
    effort = serializers.CharField(required=False)
    args = _texts()
    env = _texts("Names of the worker's variables, never their values.")
    read = _texts("Paths on the worker that the agent may read.")
    input_price = serializers.FloatField(required=False)
    cached_price = serializers.FloatField(required=False)
    output_price = serializers.FloatField(required=False)


class LimitsSerializer(serializers.Serializer[Any]):
    agent_seconds = serializers.FloatField(required=False)
    episode_seconds = serializers.FloatField(required=False)
    max_episodes = serializers.IntegerField(required=False, allow_null=True)
    cost_cap = serializers.FloatField(required=False, allow_null=True, help_text="US dollars.")


class CampaignSettingsSerializer(LimitsSerializer):
    """The keys of a campaign file, whose parser checks them."""

    name = serializers.CharField()
    agent = AgentSettingsSerializer()
    steering = serializers.ChoiceField(get_args(Steering), default="profile")
    profile = serializers.JSONField(required=False, help_text="An id, or a whole profile.")
    experiment = serializers.CharField(required=False)
    starting_worlds = _texts("Ids in the catalogue.")
    evaluators = _texts("Three names.")
    reviewer_notes = serializers.BooleanField(default=False, help_text="Pass them on to the agent.")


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
