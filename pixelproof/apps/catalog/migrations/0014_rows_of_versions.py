import django.db.models.deletion
import django.db.models.manager
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0013_versions"),
    ]

    operations = [
        migrations.AlterModelOptions(
            name="instance",
            options={"base_manager_name": "objects", "default_manager_name": "current"},
        ),
        migrations.AlterModelManagers(
            name="instance",
            managers=[
                ("objects", django.db.models.manager.Manager()),
                ("current", django.db.models.manager.Manager()),
            ],
        ),
        migrations.AddField(
            model_name="datasetversion",
            name="rows",
            field=models.JSONField(blank=True, default=dict),
        ),
        migrations.AlterField(
            model_name="instance",
            name="previous",
            field=models.ForeignKey(
                blank=True,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="catalog.instance",
            ),
        ),
    ]
