from typing import Any

from django.db import migrations


def record_what_was_sent(apps: Any, schema_editor: Any) -> None:
    """Local models decoded greedily. Endpoints were sent no temperature, so one with replies goes on without."""
    evaluator, response = (apps.get_model("evaluations", name) for name in ("Evaluator", "Response"))
    replies = response.objects.exclude(status="failed")
    replies.filter(evaluator__provider="local").update(temperature=0)
    evaluator.objects.filter(provider="endpoint", pk__in=replies.values("evaluator")).update(temperature=None)
    evaluator.objects.filter(provider="imported").update(temperature=None)


class Migration(migrations.Migration):
    dependencies = [("evaluations", "0005_temperature")]

    operations = [migrations.RunPython(record_what_was_sent, migrations.RunPython.noop)]
