from typing import Any

from django.db import migrations

from pixelproof.formats.records import content_hash


def fill_content_hashes(apps: Any, schema_editor: Any) -> None:
    rows = apps.get_model("catalog", "Instance").objects.order_by("pk")
    left = every = rows.values_list("pk", "image__pixels_sha256", "question", "options")
    with schema_editor.connection.cursor() as cursor:
        while part := list(left[:2000]):
            cursor.executemany(
                "UPDATE catalog_instance SET content_hash = %s WHERE id = %s",
                [(content_hash([pixels], question, options), pk) for pk, pixels, question, options in part],
            )
            left = every.filter(pk__gt=part[-1][0])


def fill_accepted_answers(apps: Any, schema_editor: Any) -> None:
    """An import kept a list of accepted answers among the row's other columns, where it stays too."""
    rows = apps.get_model("catalog", "Instance").objects
    for pk, extra in list(
        rows.filter(extra__has_key="accepted_answers", options=[]).values_list("pk", "extra")
    ):
        if isinstance(listed := extra["accepted_answers"], list) and len(listed) > 1:
            rows.filter(pk=pk).update(accepted_answers=[str(each) for each in listed])


class Migration(migrations.Migration):
    dependencies = [("catalog", "0003_real_questions")]

    operations = [
        migrations.RunPython(fill_content_hashes, migrations.RunPython.noop),
        migrations.RunPython(fill_accepted_answers, migrations.RunPython.noop),
    ]
