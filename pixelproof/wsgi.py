import gc
import os

from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "pixelproof.settings")
application = get_wsgi_application()

from pixelproof.apps.jobs.registry import load_handlers  # noqa: E402 - it needs Django started

# Loading the views now, before the server forks, spares each process's first visitor the wait.
get_resolver().check()
load_handlers()

# A report builds hundreds of thousands of small objects, and the collector would walk them all again and again.
gc.freeze()
gc.set_threshold(50_000)
