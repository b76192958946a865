from typing import Any

from django.db import migrations

_KINDS = {"": "withdrawn", "rejected": "invalid"}


def copy_rulings(apps: Any, schema_editor: Any) -> None:
    """Rulings were kept only as JSON in the studies' logs. Those entries stay as they are."""
    ruling, standings = apps.get_model("review", "Ruling"), apps.get_model("catalog", "Standing").objects
    entries = apps.get_model("review", "LogEntry").objects.select_related("study").order_by("pk")
    for entry in entries.filter(action__in=["ruled on an instance", "ruled on a world"]).iterator():
        data = entry.data
        if "instance" in data:
            subject = {"instance_id": data["instance"], "answer": data["corrected_answer"]}
        elif "world" in data:
            task = {"dataset": entry.study.dataset_id, "task": data["world"]}
            standing = standings.get(**({"version": data["version"]} if data["version"] else task))
            subject = {"standing": standing, "corrections": data["corrections"]}
        else:
            continue
        kind = _KINDS.get(data["ruling"], data["ruling"])
        ruling.objects.create(
            study_id=entry.study_id, kind=kind, note=data["note"], actor=entry.actor, at=entry.at, **subject
        )


class Migration(migrations.Migration):
    dependencies = [("review", "0006_rulings")]

    operations = [migrations.RunPython(copy_rulings, migrations.RunPython.noop)]
