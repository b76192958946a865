from django.apps import AppConfig


class FinetunesConfig(AppConfig):
    name = "pixelproof.apps.finetunes"
    verbose_name = "Training"
