from collections.abc import Sequence
from typing import Any

from rest_framework import serializers

from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.finetunes.models import Finetune, Loss, Transfer
from pixelproof.apps.finetunes.settings_fields import EXAMPLES, HOLD_OUT, RECIPE, Setting

_WORK = ["id", "name", "status", "error", "job", "dataset", "design", "recipe", "created_at", "finished_at"]


def _dataset(**options: Any) -> Any:
    return serializers.SlugRelatedField(slug_field="name", queryset=Dataset.objects.all(), **options)


def _field(setting: Setting) -> Any:
    options: dict[str, Any] = {"label": setting.label, "help_text": setting.help or None, "required": False}
    kinds: dict[type, Any] = {
        bool: serializers.BooleanField,
        int: serializers.IntegerField,
        float: serializers.FloatField,
        str: serializers.CharField,
        tuple: serializers.ListField,
    }
    if isinstance(setting.default, tuple):
        options["child"] = serializers.CharField()
    if setting.default is True:  # in a form's body, a missing boolean would be false
        options["default"] = True
    return kinds[type(setting.default)](**options)


class _Order(serializers.Serializer[Any]):
    settings: Sequence[Setting] = ()

    def get_fields(self) -> dict[str, Any]:
        return super().get_fields() | {each.name: _field(each) for each in self.settings}

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        # A mistyped setting would otherwise cost hours of training with its default.
        if unknown := set(self.initial_data) - set(self.fields):
            raise serializers.ValidationError(f"There is no setting {min(unknown)!r}.")
        return attrs


class SplitOrderSerializer(_Order):
    settings = (*HOLD_OUT, *EXAMPLES)
    dataset = _dataset()


class FinetuneOrderSerializer(_Order):
    settings = (*EXAMPLES, *RECIPE)
    name = serializers.CharField()
    dataset = _dataset()
    model = serializers.CharField(help_text="A hub id, or a folder on the worker's machine.")


class TransferOrderSerializer(_Order):
    settings = (*HOLD_OUT, *EXAMPLES, *RECIPE)
    name = serializers.CharField()
    dataset = _dataset()
    models = serializers.ListField(child=serializers.CharField(), max_length=20)
    benchmarks = _dataset(many=True, required=False)
    anls = _dataset(many=True, required=False, help_text="Benchmarks to score by ANLS.")


class FinetuneSerializer(serializers.ModelSerializer[Finetune]):
    status = serializers.CharField()
    dataset = _dataset(allow_null=True)
    evaluator: Any = serializers.SlugRelatedField(slug_field="name", read_only=True, allow_null=True)

    class Meta:
        model = Finetune
        fields = [*_WORK, "model", "transfer", "examples", "step", "steps", "machine", "evaluator"]


class LossSerializer(serializers.ModelSerializer[Loss]):
    class Meta:
        model = Loss
        fields = ["step", "train", "validation"]


class TransferSerializer(serializers.ModelSerializer[Transfer]):
    status = serializers.CharField()
    dataset = _dataset()

    class Meta:
        model = Transfer
        fields = [*_WORK, "base_models", "finetunes"]
