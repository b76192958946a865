from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("evaluations", "0007_failed_calls"),
    ]

    operations = [
        migrations.AlterField(
            model_name="response",
            name="reader_version",
            field=models.PositiveSmallIntegerField(default=2),
        ),
    ]
