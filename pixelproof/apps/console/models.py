from django.db import models


class Worker(models.Model):
    """A worker's last sign of life, and what it is connected to."""

    name = models.TextField(primary_key=True)
    queues = models.JSONField()
    version = models.TextField()
    broker = models.TextField()  # empty while it does not answer
    store = models.TextField()  # its identity; likewise
    seen_at = models.DateTimeField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.name
