from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("review", "0013_bulk_rulings")]

    operations = [migrations.AddField("item", "withdrawn", models.BooleanField(default=False))]
