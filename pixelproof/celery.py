import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "pixelproof.settings")
app = Celery("pixelproof", include=["pixelproof.apps.jobs.tasks"])
app.config_from_object("django.conf:settings", namespace="CELERY")
