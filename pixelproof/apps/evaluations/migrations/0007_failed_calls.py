from typing import Any

from django.db import migrations
from django.db.models import F, Q
from django.db.models.functions import Length


def mark_as_failed(apps: Any, schema_editor: Any) -> None:
    """lmms-eval's failed calls, and replies that an xlsx cell cut short, were stored as answers. Their text stays."""
    imported = apps.get_model("evaluations", "Response").objects.filter(evaluator__provider="imported")
    failed = {"status": "failed", "answer": "", "correct": False}
    marked = Q(reply__startswith="[LMMS_EVAL_REQUEST_FAILED") | Q(
        reply__startswith="[LMMS_EVAL_BUDGET_EXCEEDED]"
    )
    imported.filter(marked).update(error=F("reply"), **failed)
    cut = imported.alias(length=Length("reply")).filter(length=32_767, verdict=None)
    cut.update(error="An xlsx cell cut the reply at 32,767 characters.", **failed)


class Migration(migrations.Migration):
    dependencies = [("evaluations", "0006_earlier_temperatures")]

    operations = [migrations.RunPython(mark_as_failed, migrations.RunPython.noop)]
