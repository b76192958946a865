from django.apps import AppConfig


class CampaignsConfig(AppConfig):
    name = "pixelproof.apps.campaigns"
    verbose_name = "Coding agents"  # the campaigns themselves are listed in the catalogue
