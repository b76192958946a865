import os

from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

from pixelproof.infrastructure.collector import collect_rarely

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "pixelproof.settings")
application = get_wsgi_application()

from pixelproof.apps.jobs.registry import load_handlers  # noqa: E402 - it needs Django started

# Loading the views now, before the server forks, spares each process's first visitor the wait.
get_resolver().check()
load_handlers()
collect_rarely()
