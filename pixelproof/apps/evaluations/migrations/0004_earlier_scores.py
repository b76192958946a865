from typing import Any

from django.db import migrations


def mark_as_strict(apps: Any, schema_editor: Any) -> None:
    """Until now every reply was scored strictly. The scores themselves stay."""
    replies = apps.get_model("evaluations", "Response").objects.exclude(status="failed")
    replies.update(scored_by="strict", reader_version=0)


class Migration(migrations.Migration):
    dependencies = [("evaluations", "0003_scorers_and_judges")]

    operations = [migrations.RunPython(mark_as_strict, migrations.RunPython.noop)]
