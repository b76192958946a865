from typing import Any

from rest_framework import serializers

from pixelproof.apps.console.access import public_link
from pixelproof.apps.console.api import validated
from review.models import LogEntry, Reviewer, Study
from review.services.reviewers import ACTIONS
from review.study_params import EDITABLE, FIXED


class ReviewerSerializer(serializers.ModelSerializer[Reviewer]):
    invite_url = serializers.SerializerMethodField()

    class Meta:
        model = Reviewer
        fields = [
            "name",
            "pseudonym",
            "status",
            "invite_url",
            "token",
            "done_count",
            "active_at",
            "prolific_pid",
        ]

    def get_invite_url(self, reviewer: Reviewer) -> str:
        return public_link(self.context["request"], reviewer.invite_path)


class StudySerializer(serializers.ModelSerializer[Study]):
    dataset = serializers.CharField(source="dataset.name")
    items = serializers.IntegerField(source="item_count")
    reviewers = ReviewerSerializer(many=True)
    open_link = serializers.SerializerMethodField()

    class Meta:
        model = Study
        fields = [
            "slug",
            "dataset",
            "status",
            "items",
            "strata",
            "reviewers",
            "open_link",
            "chosen_by_id",
            "unreviewed",
            "labels",
            *FIXED,
            *EDITABLE,
        ]

    def get_open_link(self, study: Study) -> str | None:
        return public_link(self.context["request"], study.join_path) if study.max_participants else None


class StudyChangeSerializer(serializers.ModelSerializer[Study]):
    status = serializers.ChoiceField(["open", "paused", "closed"], required=False)

    class Meta:
        model = Study
        fields = ["status", *EDITABLE]


class ReviewerActionSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    action = serializers.ChoiceField(ACTIONS, default="add")
    reason = serializers.CharField(default="", allow_blank=True)
    new_name = serializers.CharField(default="", help_text="With rename.")


class NamingSerializer(serializers.Serializer[Any]):
    pseudonyms = serializers.BooleanField(default=False, help_text="R1, R2 and so on in place of names.")

    def to_internal_value(self, data: Any) -> Any:
        """A bare `?pseudonyms` means yes, so that no name goes out by a slip."""
        given = dict(data.items())
        return super().to_internal_value(
            given | {"pseudonyms": True} if given.get("pseudonyms") == "" else given
        )


def wants_pseudonyms(query: Any) -> bool:
    """For the API and the pages alike."""
    return bool(validated(NamingSerializer, query)["pseudonyms"])


class LogEntrySerializer(serializers.ModelSerializer[LogEntry]):
    class Meta:
        model = LogEntry
        fields = ["at", "actor", "action", "detail", "data"]
