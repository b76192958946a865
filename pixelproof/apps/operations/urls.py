from django.urls import path

from pixelproof.apps.operations import health

urlpatterns = [path("healthz", health.web), path("healthz/jobs", health.jobs)]
