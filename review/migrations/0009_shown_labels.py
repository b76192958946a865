from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("review", "0008_shortlists"),
    ]

    operations = [
        migrations.AddField(
            model_name="item",
            name="shown_added",
            field=models.JSONField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="item",
            name="shown_answer",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="study",
            name="labels",
            field=models.CharField(
                choices=[("final", "Final"), ("recorded", "Recorded")],
                default="recorded",
                editable=False,
                max_length=10,
                verbose_name="labels shown",
            ),
        ),
        # The studies that exist keep what they showed. Only new ones show final labels.
        migrations.AlterField(
            model_name="study",
            name="labels",
            field=models.CharField(
                choices=[("final", "Final"), ("recorded", "Recorded")],
                default="final",
                editable=False,
                max_length=10,
                verbose_name="labels shown",
            ),
        ),
    ]
