import os
import warnings

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "pixelproof.settings")
# The demo is often run as root in a container, and messages here are JSON job ids, never pickles.
warnings.filterwarnings("ignore", "You're running the worker with superuser privileges")
app = Celery("pixelproof", include=["pixelproof.apps.jobs.tasks"])
app.config_from_object("django.conf:settings", namespace="CELERY")
