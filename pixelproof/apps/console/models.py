from django.contrib.messages.storage.cookie import MessageDecoder, MessageEncoder
from django.db import models
from django.utils import timezone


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


class Submission(models.Model):
    """A form that was carried out lately, and the reply that it got."""

    key = models.CharField(max_length=64, primary_key=True)
    location = models.TextField()
    messages = models.JSONField(encoder=MessageEncoder, decoder=MessageDecoder)
    at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.location
