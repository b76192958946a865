from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("review", "0011_declared_settings"),
    ]

    operations = [
        migrations.AddField(
            model_name="study",
            name="unreviewed",
            field=models.BooleanField(default=False, editable=False),
        ),
    ]
