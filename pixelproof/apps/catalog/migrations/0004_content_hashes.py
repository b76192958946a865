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


class Migration(migrations.Migration):
    dependencies = [("catalog", "0003_real_questions")]

    operations = [migrations.RunPython(fill_content_hashes, migrations.RunPython.noop)]
