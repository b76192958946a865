from django.apps import AppConfig


class CatalogConfig(AppConfig):
    name = "pixelproof.apps.catalog"
    verbose_name = "Catalogue"
