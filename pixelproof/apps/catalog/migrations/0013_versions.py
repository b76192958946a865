import django.db.models.deletion
import django.db.models.manager
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0012_unlabelled_instances"),
    ]

    operations = [
        migrations.CreateModel(
            name="DatasetVersion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("source", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("unchanged", models.PositiveIntegerField(default=0)),
                ("rekeyed", models.PositiveIntegerField(default=0)),
                ("changed", models.PositiveIntegerField(default=0)),
                ("added", models.PositiveIntegerField(default=0)),
                ("removed", models.PositiveIntegerField(default=0)),
                ("former_ids", models.JSONField(blank=True, default=dict)),
            ],
            options={
                "ordering": ["number"],
            },
        ),
        migrations.AlterModelOptions(
            name="instance",
            options={"default_manager_name": "current"},
        ),
        migrations.AlterModelManagers(
            name="instance",
            managers=[
                ("current", django.db.models.manager.Manager()),
            ],
        ),
        migrations.RemoveConstraint(
            model_name="instance",
            name="one_instance_per_key",
        ),
        migrations.RemoveIndex(
            model_name="instance",
            name="catalog_ins_dataset_fdf46f_idx",
        ),
        migrations.AddField(
            model_name="instance",
            name="added_in",
            field=models.PositiveIntegerField(db_default=1, default=1),
        ),
        migrations.AddField(
            model_name="instance",
            name="change",
            field=models.CharField(
                blank=True,
                choices=[("unchanged", "Unchanged"), ("rekeyed", "Rekeyed"), ("changed", "Changed")],
                db_default="",
                default="",
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="instance",
            name="previous",
            field=models.ForeignKey(
                blank=True,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="catalog.instance",
            ),
        ),
        migrations.AddField(
            model_name="instance",
            name="retired_in",
            field=models.PositiveIntegerField(db_default=0, default=0),
        ),
        migrations.AddField(
            model_name="standing",
            name="ruled_in",
            field=models.PositiveIntegerField(db_default=1, default=1),
        ),
        migrations.AddIndex(
            model_name="instance",
            index=models.Index(fields=["dataset", "task", "retired_in"], name="instances_by_task"),
        ),
        migrations.AddIndex(
            model_name="instance",
            index=models.Index(
                condition=models.Q(("previous__isnull", False)), fields=["previous"], name="successors"
            ),
        ),
        migrations.AddConstraint(
            model_name="instance",
            constraint=models.UniqueConstraint(
                fields=("dataset", "key", "retired_in"), name="one_instance_per_key"
            ),
        ),
        migrations.AddField(
            model_name="datasetversion",
            name="dataset",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="versions", to="catalog.dataset"
            ),
        ),
        migrations.AddConstraint(
            model_name="datasetversion",
            constraint=models.UniqueConstraint(fields=("dataset", "number"), name="one_version_per_number"),
        ),
    ]
