from typing import Any

from django.db import migrations


def turn_aids_off(apps: Any, schema_editor: Any) -> None:
    """These studies began with no scratch layer and no proofs, and their write-ups must say so."""
    apps.get_model("review", "Study").objects.update(scratch_layer=False, proofs=False)


class Migration(migrations.Migration):
    dependencies = [("review", "0003_aids_and_categories")]

    operations = [migrations.RunPython(turn_aids_off, migrations.RunPython.noop)]
