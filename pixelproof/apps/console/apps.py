from django.contrib.admin import apps


class ConsoleAdminConfig(apps.SimpleAdminConfig):
    """The admin's modules load with the URLs, and not at start-up: most commands need neither."""

    default = False
    default_site = "pixelproof.apps.console.login.GuardedSite"
