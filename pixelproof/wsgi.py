import os

from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "pixelproof.settings")
application = get_wsgi_application()

# Loading the views now, before the server forks, spares each process's first visitor the wait.
get_resolver().check()
