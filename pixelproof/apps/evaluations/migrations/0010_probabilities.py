from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("evaluations", "0009_responses_changed"),
    ]

    operations = [
        migrations.AddField(
            model_name="response",
            name="probabilities",
            field=models.JSONField(blank=True, null=True),
        ),
    ]
