from django.apps import AppConfig


class JobsConfig(AppConfig):
    name = "pixelproof.apps.jobs"
