from functools import cached_property
from typing import Any

from rest_framework import serializers

from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.evaluations.models import Evaluator, Response
from pixelproof.apps.evaluations.params import Averaged
from pixelproof.apps.evaluations.services.leaderboard import GROUPINGS
from pixelproof.apps.evaluations.services.scored_instances import ScoredInstance, scored_by_id
from pixelproof.apps.jobs.api import serializer_for
from pixelproof.vlm.replies import Status


def _named(model: Any, field: str = "name", **options: Any) -> Any:
    return serializers.SlugRelatedField(slug_field=field, queryset=model.objects.all(), **options)


class EvaluatorSerializer(serializers.ModelSerializer[Evaluator]):
    class Meta:
        model = Evaluator
        fields = "__all__"


class ResponseSerializer(serializers.ModelSerializer[Response]):
    evaluator = serializers.CharField(source="evaluator.name")
    instance_key = serializers.CharField(source="instance.key")
    status = serializers.CharField(help_text=", ".join(Status))
    final_answer = serializers.SerializerMethodField()
    final_correct = serializers.SerializerMethodField()

    class Meta:
        model = Response
        exclude = ["request", "reader_version"]

    def get_final_answer(self, response: Response) -> str:
        """The right answer after corrections."""
        return self._scored[response.instance_id].label.answer

    def get_final_correct(self, response: Response) -> bool | None:
        """What reports count; `correct` is by the recorded answer. Null where the instance is left out."""
        label = self._scored[response.instance_id].label
        return None if label.left_out else label.accepts(response.answer, as_recorded=response.correct)

    @cached_property
    def _scored(self) -> dict[int, ScoredInstance]:
        shown: Any = self.parent.instance if self.parent else [self.instance]
        return scored_by_id([response.instance for response in shown])


class ResponseFilterSerializer(serializers.Serializer[Any]):
    dataset = _named(Dataset, required=False, source="instance__dataset")
    evaluator = _named(Evaluator, required=False)
    instance = serializers.IntegerField(required=False, min_value=0, max_value=2**63 - 1)
    status = serializers.ChoiceField([status.value for status in Status], required=False)


class DryRunSerializer(serializers.Serializer[Any]):
    evaluator = serializers.CharField()
    instances = serializers.IntegerField()
    calls = serializers.IntegerField()
    estimated_cost = serializers.FloatField(allow_null=True)
    warnings = serializers.ListField(child=serializers.CharField())


class ComparisonQuerySerializer(serializers.Serializer[Any]):
    dataset = _named(Dataset)


class ReportQuerySerializer(serializers.Serializer[Any]):
    dataset = _named(Dataset)
    by = serializers.ListField(
        child=serializers.CharField(),
        required=False,
        help_text=f"{', '.join(GROUPINGS)}, or an imported column.",
    )
    panel = _named(Evaluator, many=True, required=False)

    def get_fields(self) -> dict[str, Any]:
        return super().get_fields() | serializer_for(Averaged)().get_fields()
